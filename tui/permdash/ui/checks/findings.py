"""The list of findings, worst first."""

from collections.abc import Sequence
from functools import partial

from permdash.checks.clean_up import clutter
from permdash.checks.folding import alike
from permdash.checks.model import tally
from permdash.phrases import count
from permdash.ui.checks.finding_list import Checked, FindingList
from permdash.ui.checks.picking import PickList, Selection
from permdash.ui.checks.rows import FindingRow
from permdash.ui.frame.page import Page
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import Para, Span, para
from permdash.ui.widgets.rows import Item


class Findings(FindingList):
    BINDINGS = [
        key("f", "fix", "fix", "Fix the finding, after showing the change"),
        key("d", "remove", "remove", "Remove an allow rule instead of correcting it"),
        key("enter", "open", "open", "Show the whole finding, or pick from those folded into it"),
        key("c", "clean_up", "clean up", "Remove the rules that do nothing, in one change"),
        key("P,p", "projects", "projects", "Check all projects, or only this one"),
        key("space", "dismiss", "dismiss", "Dismiss a deliberate choice, or bring it back"),
    ]

    def hints(self) -> Sequence[str]:
        always = ["projects", "turn(1)", "undo"]
        if not isinstance(row := self.rows.selected, FindingRow):
            return always
        finding = row.finding
        own = finding.file is not None and finding.file.scope.editable
        applies = {
            "fix": finding.fix,
            "remove": finding.removal,
            "open": finding.members and not row.dismissed,
            "clean_up": self.loaded and any(each.fix and each.fix.cleans_up for each in self.loaded.open),
            "projects": True,
            "edit": own and finding.rule,
            "dismiss": finding.severity != "error",
            "open_file": own,
        }
        return [*(action for action, does in applies.items() if does), *always[1:]]

    def items(self, loaded: Checked) -> Sequence[Item]:
        row = partial(FindingRow, names_project=loaded.projects is not None)
        return self.matching(
            [*map(row, loaded.open), *(row(each, dismissed=True) for each in loaded.dismissed)]
        )

    def placeholder(self) -> list[Para]:
        if self.app.checked is None:
            return [para("Checking…", "muted")]
        return [
            para("✓ Nothing found.", "good"),
            para("Settings that are ignored, or that lose protection, appear here."),
        ]

    def status(self) -> Sequence[Span]:
        checked = self.loaded or Checked([], [], None)
        unverified = self.app.snapshot and self.app.snapshot.setup.unverified
        return [
            Span(f"{count(checked.projects, 'project')} · " if checked.projects else "", "accent"),
            Span(tally(checked.open) or "no findings", "muted"),
            Span(" · loading unverified" if unverified else "", "warning"),
        ]

    async def action_fix(self) -> None:
        if not self.finding.fix:
            file = self.finding.file
            advice = " Press o to open its file." if file and file.scope.editable else ""
            raise Refusal(f"This one has no automatic fix.{advice}")
        await self.offer(self.finding.fix)

    async def action_remove(self) -> None:
        if not self.finding.removal:
            raise Refusal("Removal is offered only beside the correction of an allow rule.")
        await self.offer(self.finding.removal)

    async def action_open(self) -> None:
        row = self.chosen(FindingRow)
        if row.finding.members and not row.dismissed:
            first = row.finding.members[0]
            await self._pick(first.title, partial(alike, first), set())
        else:
            await super().action_open()

    async def action_clean_up(self) -> None:
        if not (found := clutter(self.loaded.open if self.loaded else ())):
            elsewhere = "" if self.all_projects else " P checks all projects."
            raise Refusal(f"No rule is dead, repeated or shadowed.{elsewhere}")
        picked = {each.key for each in found if each.file and not each.file.is_write_protected}
        await self._pick("Clean up", clutter, picked)

    async def _pick(self, title: str, selection: Selection, picked: set[str]) -> None:
        view = partial(PickList, all_projects=self.all_projects, selection=selection, picked=picked)
        await self.app.push_screen(Page.titled(title, view))

    def action_projects(self) -> None:
        self.all_projects = not self.all_projects
        self.reload(from_top=True)

    async def action_dismiss(self) -> None:
        row = self.chosen(FindingRow)
        await self.set_dismissed(row.finding, not row.dismissed)
