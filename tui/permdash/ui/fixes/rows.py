"""The rows of the fixes. A number always stands for one kind, so that a habit cannot save another."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from permdash.denials.model import Denial, Event
from permdash.editing.preview import Preview, preview
from permdash.fixes.model import TITLES, Fix, Place
from permdash.phrases import count
from permdash.settings.edits import CannotEdit
from permdash.settings.setup import Setup
from permdash.ui.editing.preview_text import describe
from permdash.ui.widgets.markup import GAP, Line, Para, Role, Span, caution, para
from permdash.ui.widgets.rows import PlainItem

ONCE = 1
NUMBERS = {place: number for number, place in enumerate(Place, ONCE + 1)}


class Numbered(PlainItem):
    ENTER_SHOWS_IT = False

    def __init__(
        self, number: int, title: str, remarks: Sequence[Span], detail: list[Para], role: Role = "plain"
    ) -> None:
        self.number = number
        line = Line([Span(f"{number} ", "key" if role == "plain" else "muted"), Span(title, role)], remarks)
        super().__init__(number, line, detail)


class Once(Numbered):
    TITLE = "Just this once"

    def __init__(self) -> None:
        about = [para("Retry this one call, as r does. Your rules stay as they are.")]
        super().__init__(ONCE, self.TITLE, [Span("same as r", "muted")], about)


class Withheld(Numbered):
    def __init__(self, place: Place | None, why: str) -> None:
        """Without a place, it stands for the retry."""
        self.why = f"Not offered. {why}"
        number, title = (NUMBERS[place], TITLES[place]) if place else (ONCE, Once.TITLE)
        super().__init__(number, title, [Span("n/a", "muted")], [para(self.why)], "gone")


class PreviewedFix(NamedTuple):
    fix: Fix
    shown: Preview | CannotEdit

    @classmethod
    def of(cls, fix: Fix, setup: Setup) -> "PreviewedFix":
        try:
            return cls(fix, preview(setup, fix.edit(setup)))
        except CannotEdit as error:
            return cls(fix, error)


class Offer(Numbered):
    """One kind of fix, at one of its steps from narrow to broad."""

    def __init__(
        self, steps: Sequence[PreviewedFix], at: int, counts: Mapping[Fix, int], event: Event
    ) -> None:
        """`counts` say how many recorded blocks a step would have covered, where that is known."""
        self.steps, self.at, self._counts = steps, at, counts
        self.fix, self.shown = steps[at]
        self.retries = self.fix.loosens and self.fix.retries and isinstance(event, Denial)
        effect = Span("loosens", "warning") if self.fix.loosens else Span("tightens", "good")
        position = Span(f"{at + 1}/{len(steps)} " if len(steps) > 1 else "", "muted")
        super().__init__(NUMBERS[self.fix.place], self.fix.title, [position, effect], [])
        self.text = "\n".join(self.fix.texts) or self.fix.title

    def detail(self) -> list[Para]:
        fix = self.fix
        if fix.is_starter:
            change = [para(fix.texts[0], "code")]
        elif isinstance(self.shown, Preview):
            change = describe(self.shown)
        else:
            change = [caution(str(self.shown))]
        catch = Para([Span(f"{fix.note} "), Span(fix.lasts, "muted")])
        if len(self.steps) > 1:
            return [*self._step_lines(), GAP, *change, GAP, catch]
        covered = [para(f"It {self._covered(fix)}.", "muted")] if fix in self._counts else []
        return [*change, GAP, *covered, catch]

    def _step_lines(self) -> list[Para]:
        """The steps, each with its count."""
        width = max(len(fix.step) for fix, _ in self.steps) + 2
        return [
            Para(
                [
                    Span(fix.step.ljust(width), "strong" if at == self.at else "muted"),
                    Span(self._covered(fix), "muted"),
                ],
                Span("▸ " if at == self.at else "  ", "key"),
            )
            for at, (fix, _) in enumerate(self.steps)
        ]

    def _covered(self, fix: Fix) -> str:
        return f"covers {count(self._counts[fix], 'block')}" if fix in self._counts else ""
