"""The rows of the Auto mode tab."""

from collections.abc import Sequence

from permdash.editing import auto_edits
from permdash.phrases import count
from permdash.rules.auto_mode import DEFAULTS, Entry, Section, label_of, looks_like_defaults
from permdash.settings.setup import Setup
from permdash.ui.editing.drafts import SECTION_MEANINGS
from permdash.ui.editing.rows import EntryRow, source_fields, source_tag
from permdash.ui.widgets.markup import GAP, Line, Para, Span, caution, field, para
from permdash.ui.widgets.rows import Item, PlainItem

_COPIED = "A copy of a built-in rule. It does not update with Claude Code."


def builtins_state(section: Section) -> str:
    if section.why_pinned:
        return section.why_pinned
    if section.markers:
        return f"On, because the list holds {DEFAULTS}. Press b to switch them off."
    if section.builtins_on:
        return "On, because the section is empty. Your first rule keeps them on."
    return f"OFF: a list without {DEFAULTS} replaces them all. Press b to switch them on."


class InSection(Item):
    section: Section


class HeadingRow(PlainItem, InSection):
    def __init__(self, setup: Setup, section: Section) -> None:
        self.section = section
        state = Span("built-ins on", "good") if section.builtins_on else Span("built-ins OFF", "bad")
        detail = [para(SECTION_MEANINGS[section.name]), GAP, para(f"Built-ins: {builtins_state(section)}")]
        detail += GAP, para(str(setup.policy), "muted")
        super().__init__(section.name, Line([Span(section.name, "strong")], [state]), detail)


class DefaultsRow(PlainItem, InSection):
    """The built-ins as one row, whether `$defaults` is written, implied or left out."""

    ENTER_SHOWS_IT = False

    def __init__(self, setup: Setup, section: Section, entry: Entry | None, opened: bool) -> None:
        self.section, self.entry = section, entry
        if section.builtins is None:
            size = "cannot be shown"
            about = caution(f"The built-in rules cannot be shown: {setup.unverified}.")
        else:
            nouns = ("entry", "entries") if section.name == "environment" else ("rule",)
            size = count(len(section.builtins), *nouns)
            about = para(f"The built-in rules of Claude Code {setup.release}. They update with it.")
        detail = [about, GAP, field("State", builtins_state(section))]
        tag = Span("" if section.builtins_on else "left out", "warning")
        if entry:
            detail += source_fields(setup, entry.file, None)
            tag = source_tag(entry.file)
        name = Span(DEFAULTS, "accent" if section.builtins_on else "gone")
        line = Line([Span("  ▾ " if opened else "  ▸ "), name, Span(f" · {size}", "muted")], [tag])
        super().__init__((section.name, DEFAULTS), line, detail)
        self.text = DEFAULTS


class BuiltinRow(PlainItem, InSection):
    def __init__(self, setup: Setup, section: Section, text: str) -> None:
        label = Span(label_of(text), "plain" if section.builtins_on else "gone")
        detail = [para(text), GAP, field("Source", f"built into Claude Code {setup.release}")]
        if not section.builtins_on:
            detail = [caution("Not in effect: the built-ins are off."), GAP, *detail]
        line = Line([Span("    "), label], [Span("built-in", "muted")])
        super().__init__((section.name, text), line, detail)
        self.section, self.text = section, text


class RuleRow(EntryRow, InSection):
    def __init__(self, setup: Setup, section: Section, entry: Entry) -> None:
        super().__init__(setup, entry.file, entry.keys, entry.item)
        self.section, self.entry = section, entry

    @property
    def is_copied(self) -> bool:
        return self._original == self.text

    @property
    def _original(self) -> str | None:
        return auto_edits.builtin_behind(self.section, self.text)

    def _warning(self) -> tuple[str, str] | None:
        if looks_like_defaults(self.text):
            return "misspelt", f"This is not {DEFAULTS}, so it is an ordinary rule and keeps no built-ins on."
        if not self.text.strip():
            return "blank", "A blank entry is a rule too: without $defaults it replaces all the built-ins."
        if self.entry in self.section.markers[1:]:
            return "repeat", f"Only the first {DEFAULTS} expands, but this one also keeps the built-ins on."
        return None

    def lines(self) -> Sequence[Line]:
        flag, _ = self._warning() or (None, None)
        if self.entry.ignored:
            flag = "ignored"
        line = self.line(Span("  "), flag, ignored=bool(self.entry.ignored))
        if flag or not self._original:
            return [line]
        origin = Span("copied ", "muted") if self.is_copied else Span("reworded ", "accent")
        return [Line(line.left, [origin, *line.right])]

    def detail(self) -> list[Para]:
        paragraphs = [para(self.text), GAP]
        if warning := self._warning():
            paragraphs += caution(warning[1]), GAP
        if self.is_copied:
            paragraphs += para(_COPIED, "muted"), GAP
        elif self._original:
            paragraphs += para(f"It stands in for this built-in rule: {self._original}", "muted"), GAP
        return [*paragraphs, *source_fields(self.setup, self.file, self.entry.ignored)]
