"""A list of findings to pick from: those folded into one, or the rules that a clean-up would remove."""

from collections.abc import Callable, Container, Sequence

from permdash.checks.clean_up import picked_remedy
from permdash.checks.model import Finding, Remedy
from permdash.phrases import count
from permdash.ui.checks.finding_list import Checked, FindingList
from permdash.ui.checks.rows import FindingRow
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import Line, Span, para
from permdash.ui.widgets.rows import Item

Selection = Callable[[Sequence[Finding]], list[Finding]]
"""Gives the list's findings out of all the open ones."""


class PickRow(FindingRow):
    def __init__(self, finding: Finding, picked: Container[str], names_project: bool) -> None:
        super().__init__(finding, names_project=names_project)
        self._picked = picked
        self.ENTER_SHOWS_IT = False

    def lines(self) -> Sequence[Line]:
        box = Span("[x] ", "key") if self.key in self._picked else Span("[ ] ", "muted")
        subject = self.finding.rule.text if self.finding.rule else self.finding.message
        return [Line([box, Span(subject)], [Span(self.place, "muted")])]


class PickList(FindingList):
    BINDINGS = [
        key("space", "pick", "pick", "Pick the finding, or leave it out"),
        key("a", "pick_all", "all", "Pick all that are listed, or none"),
        key("enter,f", "fix", "fix", "Fix the picked findings, after showing the change"),
        key("d", "remove", "remove", "Remove the picked rules instead of correcting them"),
        key("x", "dismiss", "dismiss", "Dismiss the selected finding as deliberate"),
    ]
    PLACEHOLDER = (para("✓ None is left.", "good"),)

    def __init__(self, name: TabName, all_projects: bool, selection: Selection, picked: set[str]) -> None:
        super().__init__(name)
        self.all_projects, self._selection, self._picked = all_projects, selection, picked
        self._findings: list[Finding] = []

    def items(self, loaded: Checked) -> Sequence[Item]:
        self._findings = self._selection(loaded.open)
        return self.matching(
            [PickRow(each, self._picked, loaded.projects is not None) for each in self._findings]
        )

    def status(self) -> Sequence[Span]:
        picked = self._picked_findings()
        files = len({each.file.name for each in picked if each.file})
        where = f", in {count(files, 'file')}" if files > 1 else ""
        return [Span(f"{len(picked):,} of {len(self._findings):,} picked{where}", "muted")]

    def hints(self) -> Sequence[str]:
        if not isinstance(row := self.rows.selected, FindingRow):
            return ["undo"]
        applies = {"fix": row.finding.fix, "remove": row.finding.removal, "pick": True, "pick_all": True}
        return [*(action for action, does in applies.items() if does), "edit", "dismiss", "find"]

    def _picked_findings(self) -> list[Finding]:
        return [each for each in self._findings if each.key in self._picked]

    def action_pick(self) -> None:
        self._picked ^= {self.finding.key}
        self.action_move(1)
        self.post_message(self.Changed())

    def action_pick_all(self) -> None:
        listed = {str(row.key) for row in self.rows.items}
        if listed <= self._picked:
            self._picked -= listed
        else:
            self._picked |= listed
        self.rows.redraw()
        self.post_message(self.Changed())

    async def action_fix(self) -> None:
        await self._apply(lambda finding: finding.fix, "This has no automatic fix. Press e to edit the rule.")

    async def action_remove(self) -> None:
        await self._apply(lambda finding: finding.removal, "Removal is offered only beside a correction.")

    async def _apply(self, remedy_of: Callable[[Finding], Remedy | None], otherwise: str) -> None:
        """With none picked, the selected finding counts."""
        chosen = self._picked_findings() or [self.finding]
        if not (remedies := list(filter(None, map(remedy_of, chosen)))):
            raise Refusal(otherwise)
        is_last = len(chosen) == len(self._findings) or len(chosen) > 1
        await self.offer(picked_remedy(remedies), self.app.pop_screen if is_last else None)

    async def action_dismiss(self) -> None:
        await self.set_dismissed(self.finding, True)
