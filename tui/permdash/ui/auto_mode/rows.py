"""The rows of the Auto mode tab."""

from collections.abc import Hashable, Sequence

from permdash.editing import auto_edits
from permdash.phrases import count
from permdash.rules.auto_mode import DEFAULTS, Entry, Section, label_of, looks_like_defaults
from permdash.settings.setup import Setup
from permdash.ui.editing.drafts import SECTION_MEANINGS
from permdash.ui.editing.settings_tab import WrittenRow, source_fields, source_tag
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, caution, field, para
from permdash.ui.widgets.rows import Item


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


class HeadingRow(InSection):
    def __init__(self, setup: Setup, section: Section) -> None:
        self._setup, self.section = setup, section

    @property
    def key(self) -> Hashable:
        return self.section.name

    @property
    def text(self) -> str:
        return self.section.name

    def lines(self) -> Sequence[Line]:
        on = self.section.builtins_on
        state = Span("built-ins on", "good") if on else Span("built-ins OFF", "bad")
        return [Line([Span(self.section.name, "strong")], [state])]

    def detail(self) -> list[Para]:
        return [
            para(SECTION_MEANINGS[self.section.name]),
            GAP,
            para(f"Built-ins: {builtins_state(self.section)}"),
            GAP,
            para(str(self._setup.policy), "muted"),
        ]


class DefaultsRow(InSection):
    """The built-ins as one row, whether `$defaults` is written, implied or left out."""

    ENTER_SHOWS_IT = False

    def __init__(self, setup: Setup, section: Section, entry: Entry | None, opened: bool) -> None:
        self._setup, self.section, self.entry, self._opened = setup, section, entry, opened

    @property
    def key(self) -> Hashable:
        return self.section.name, DEFAULTS

    @property
    def text(self) -> str:
        return DEFAULTS

    def lines(self) -> Sequence[Line]:
        builtins, on = self.section.builtins, self.section.builtins_on
        nouns = ("entry", "entries") if self.section.name == "environment" else ("rule",)
        size = "cannot be shown" if builtins is None else count(len(builtins), *nouns)
        left = [Span(f"  {'▾' if self._opened else '▸'} "), Span(DEFAULTS, "accent" if on else "gone")]
        right = [source_tag(self.entry.file)] if self.entry else [Span("" if on else "left out", "warning")]
        return [Line([*left, Span(f" · {size}", "muted")], right)]

    def detail(self) -> list[Para]:
        setup = self._setup
        if self.section.builtins is None:
            about = caution(f"The built-in rules cannot be shown: {setup.unverified}.")
        else:
            about = para(f"The built-in rules of Claude Code {setup.release}. They update with it.")
        source = source_fields(setup, self.entry.file, None) if self.entry else []
        return [about, GAP, field("State", builtins_state(self.section)), *source]


class BuiltinRow(InSection):
    def __init__(self, setup: Setup, section: Section, text: str) -> None:
        self._release, self.section, self._text = setup.release, section, text

    @property
    def key(self) -> Hashable:
        return self.section.name, self._text

    @property
    def text(self) -> str:
        return self._text

    def lines(self) -> Sequence[Line]:
        role: Role = "plain" if self.section.builtins_on else "gone"
        return [Line([Span("    "), Span(label_of(self._text), role)], [Span("built-in", "muted")])]

    def detail(self) -> list[Para]:
        off = [] if self.section.builtins_on else [caution("Not in effect: the built-ins are off."), GAP]
        return [*off, para(self._text), GAP, field("Source", f"built into Claude Code {self._release}")]


class RuleRow(WrittenRow, InSection):
    def __init__(self, setup: Setup, section: Section, entry: Entry) -> None:
        super().__init__(setup, entry.file, entry.keys, entry.item)
        self.section, self.entry = section, entry

    @property
    def is_copied(self) -> bool:
        return self._original == self.text

    @property
    def _original(self) -> str | None:
        return auto_edits.builtin_behind(self.section, self.text)

    def _oddity(self) -> tuple[str, str] | None:
        if looks_like_defaults(self.text):
            return "misspelt", f"This is not {DEFAULTS}, so it is an ordinary rule and keeps no built-ins on."
        if not self.text.strip():
            return "blank", "A blank entry is a rule too: without $defaults it replaces all the built-ins."
        if self.entry in self.section.markers[1:]:
            return "repeat", f"Only the first {DEFAULTS} expands, but this one also keeps the built-ins on."
        return None

    def lines(self) -> Sequence[Line]:
        oddity = self._oddity()
        flag = "ignored" if self.entry.ignored else oddity[0] if oddity else None
        line = self.line(Span("  "), flag, ignored=bool(self.entry.ignored))
        if flag or not self._original:
            return [line]
        origin = Span("copied ", "muted") if self.is_copied else Span("reworded ", "accent")
        return [Line(line.left, [origin, *line.right])]

    def detail(self) -> list[Para]:
        paragraphs = [para(self.text), GAP]
        if oddity := self._oddity():
            paragraphs += caution(oddity[1]), GAP
        if self.is_copied:
            paragraphs += (
                para("A copy of a built-in rule. It does not update with Claude Code.", "muted"),
                GAP,
            )
        elif original := self._original:
            paragraphs += para(f"It stands in for this built-in rule: {original}", "muted"), GAP
        return [*paragraphs, *source_fields(self.setup, self.file, self.entry.ignored)]
