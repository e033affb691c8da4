"""The rows of the fixes. A number always stands for one kind, so that a habit cannot save another."""

from collections.abc import Hashable

from permdash.editing.preview import Consequence, Preview, preview
from permdash.fixes.model import TITLES, Fix, Place
from permdash.rules.permissions import BEHAVIORS
from permdash.settings.edits import CannotEdit
from permdash.settings.setup import Setup
from permdash.ui.editing import drafts
from permdash.ui.editing.editor import Draft
from permdash.ui.editing.review import describe
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, caution, para
from permdash.ui.widgets.rows import PlainItem

ONCE = 1
NUMBERS = {place: number for number, place in enumerate(Place, ONCE + 1)}
_TRUST = Consequence(
    "Claude chose this destination, and may then send data to it, from all projects. "
    "Trust it only if all of it is yours.",
    needs_confirmation=True,
)


def draft_of(fix: Fix) -> Draft:
    text = "\n".join(fix.texts)
    draft: Draft
    if fix.place in BEHAVIORS:
        draft = drafts.Permission(fix.place, fix.scope, text=text)
    else:
        draft = drafts.AutoRule(fix.place.removeprefix("auto_"), text=text)
    draft.warnings = [_TRUST] if fix.trust else []
    return draft


class Numbered(PlainItem):
    ENTER_SHOWS_IT = False

    def __init__(
        self, number: int, title: str, remark: Span, detail: list[Para], role: Role = "plain"
    ) -> None:
        self.number = number
        line = Line([Span(f"{number} ", "key" if role == "plain" else "muted"), Span(title, role)], [remark])
        super().__init__(number, line, [para(title, "strong"), *detail])


class Once(Numbered):
    TITLE = "Just this once"

    def __init__(self) -> None:
        about = [para("Retry this one call, as r does. No rule changes.")]
        super().__init__(ONCE, self.TITLE, Span("no rule", "muted"), about)


class Withheld(Numbered):
    def __init__(self, place: Place | None, why: str) -> None:
        """Without a place, it stands for the retry."""
        self.why = f"Not offered. {why}"
        number, title = (NUMBERS[place], TITLES[place]) if place else (ONCE, Once.TITLE)
        super().__init__(number, title, Span("n/a", "muted"), [para(self.why)], "gone")


class Offer(Numbered):
    def __init__(self, fix: Fix, setup: Setup) -> None:
        effect = Span("loosens", "warning") if fix.loosens else Span("tightens", "good")
        super().__init__(NUMBERS[fix.place], fix.title, effect, [para(fix.note), para(fix.lasts, "muted")])
        self.fix, self.draft = fix, draft_of(fix)
        self.shown: Preview | CannotEdit
        try:
            self.shown = preview(setup, self.draft.edit(setup, self.draft.text))
        except CannotEdit as error:
            self.shown = error

    @property
    def key(self) -> Hashable:
        return self.fix

    def detail(self) -> list[Para]:
        change = describe(self.shown) if isinstance(self.shown, Preview) else [caution(str(self.shown))]
        return [*super().detail(), GAP, *change]
