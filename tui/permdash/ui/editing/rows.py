"""Rows that the settings tabs share: an entry of a file, and a file that does not load."""

from permdash.settings.entries import Keys, ListEntry
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui.widgets.markup import GAP, Line, Para, Span, caution, field, para
from permdash.ui.widgets.rows import Item, PlainItem

HOW_TO_MEND = "Press o to open it in your editor, or ! for a fix."


class EntryRow(Item):
    """An entry of a list in a file."""

    __slots__ = ("file", "item", "key", "keys", "setup", "text")

    def __init__(self, setup: Setup, file: SettingsFile, keys: Keys, item: ListEntry) -> None:
        self.setup, self.file, self.keys, self.item = setup, file, keys, item
        self.text = str(item.value)
        self.key = file.scope, file.name, keys, self.text, item.occurrence

    @property
    def is_copied(self) -> bool:
        """Whether it only repeats a built-in rule, so that it is not what the person wrote."""
        return False

    def line(self, mark: Span, flag: str | None, *, ignored: bool) -> Line:
        text = Span(self.text, "gone" if ignored else "plain")
        if not self.text.strip():
            text = Span("(blank)", "muted")
        flags = [Span(f"{flag} ", "warning")] if flag else []
        return Line([mark, text], [*flags, source_tag(self.file)])


def source_tag(file: SettingsFile) -> Span:
    return Span(file.scope, "muted") if file.scope.editable else Span(f"◆ {file.scope}", "accent")


def source_fields(setup: Setup, file: SettingsFile, ignored: str | None) -> list[Para]:
    paragraphs = [caution(f"Not in effect: {ignored}."), GAP] if ignored else []
    paragraphs.append(field("Source", file.brief_name))
    if file.scope is Scope.MANAGED:
        paragraphs.append(field("Access", "◆ read-only: your organisation sets it"))
        paragraphs.append(field("Policy", str(setup.policy)))
    elif file.scope is Scope.FLAG:
        paragraphs.append(field("Access", "◆ read-only: it comes from --settings"))
    return paragraphs


class BrokenFileRow(PlainItem):
    """A file that Claude Code does not load."""

    def __init__(self, setup: Setup, file: SettingsFile, owner: str) -> None:
        """`owner` tells the file from the others that are listed."""
        self.setup, self.file = setup, file
        detail = [para(f"Nothing in {file.brief_name} is in effect.", "bad"), para(str(file.problem))]
        if setup.refusal:
            detail.append(caution(f"Claude Code will not start: {setup.refusal}."))
        detail += GAP, para(HOW_TO_MEND if file.scope.editable else "Read-only.", "muted")
        line = Line([Span(f"✗ {owner} file not in effect: ", "bad"), Span(str(file.problem))])
        super().__init__(("trouble", file.scope, file.name), line, detail)
