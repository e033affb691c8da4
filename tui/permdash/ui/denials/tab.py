"""The Recently denied tab: what can be done with its rows."""

import asyncio
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from permdash.denials.model import Denial
from permdash.denials.waiting import Waiting
from permdash.ui import messages
from permdash.ui.calls.call_list import rule_request
from permdash.ui.calls.detail import detail_head
from permdash.ui.calls.marks import mark_seen
from permdash.ui.calls.rows import CallRow
from permdash.ui.denials.listing import DenialList
from permdash.ui.denials.view import AUTO_MODE_KINDS
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.live.call_detail import CallDetail

_NEARBY = 8


class DeniedTab(DenialList):
    BINDINGS = [
        key("r", "retry", "retry", "Retry the call"),
        key("R", "retry(True)", "all", "Retry all the open blocks of its request"),
        key("f", "fix", "fix", "Explain the cause and offer fixes"),
        key("o", "session", "session", "Go to the call's session"),
        key("space", "seen", "seen", "Mark the row seen or unseen"),
        key("S", "all_seen", "all seen", "Mark the whole list seen"),
        key("e", "rule", "rule", "Go to the rule that decided it"),
        key("a", "kinds", "kinds", "Show all kinds of denial; again for auto mode's alone"),
        key("p", "project", "project", "Show this project alone, or all"),
        key("g", "groups", "group", "Group by rule, destination, project or session"),
        key("w", "ran", "what ran", "Show what ran in the last 7 days; again for the denials"),
        key("n", "alerts", "alerts", "Choose the alert: bell, notification or silence"),
    ]

    def hints(self) -> Sequence[str]:
        if self.view.ran:
            return ["fix", "back", "find", "groups"]
        views = ["find", "kinds", "project", "groups", "ran"]
        if not isinstance(row := self.rows.selected, CallRow):
            return [*views[1:], "test"]
        if isinstance(row.event, Waiting):
            return ["session", "fix", *views]
        found = self.details.get(row.event)
        rule = ["rule"] if found and found.names_a_rule else []
        if row.has_run or (found and found.is_hopeless):
            return ["fix", *rule, "seen", "session", *views]
        several = ["retry(True)"] if found and self._has_open_blocks_beside(found) else []
        return ["retry", *several, "fix", "session", "seen", *views, *rule]

    def _of_its_session(self, items: Iterable[Item]) -> Iterator[CallRow]:
        """Those of the items that are other denials of the selected row's session, and have not run."""
        selected = self.chosen(CallRow)
        rows = (row for row in items if isinstance(row, CallRow) and row is not selected and not row.has_run)
        denials = (row for row in rows if isinstance(row.event, Denial))
        return (row for row in denials if row.event.session == selected.event.session)

    def _nearest_of_its_session(self) -> list[CallRow]:
        """The unseen one below the selected row, and the one above. A request's blocks follow each other."""
        rows, cursor = self.rows.items, self.rows.cursor
        below, above = rows[cursor : cursor + _NEARBY], rows[max(0, cursor - _NEARBY) : cursor][::-1]
        nearest = (row for side in (below, above) if side for row in islice(self._of_its_session(side), 1))
        return [row for row in nearest if not (row.row.seen or row.outcome)]

    def rows_to_inspect(self) -> Sequence[Item]:
        return *super().rows_to_inspect(), *self._nearest_of_its_session()

    def _has_open_blocks_beside(self, selected: "CallDetail") -> bool:
        """Whether `R` is sure to take more than the selected call."""
        others = filter(None, (self.details.get(row.event) for row in self._nearest_of_its_session()))
        return any(each.context.prompt == selected.context.prompt and not each.is_hopeless for each in others)

    def _denial(self) -> CallRow:
        self.selection.refuse_if_fresh()
        row = self.chosen(CallRow)
        if isinstance(row.event, Waiting):
            raise Refusal("Answer this in its session: press o to go there. permdash never answers a prompt.")
        if not isinstance(row.event, Denial):
            raise Refusal("This call ran. Press f for a rule against it, or w for the denials.")
        return row

    async def action_retry(self, with_others: bool = False) -> None:
        row = self._denial()
        self.outcomes.expect(row.row)
        shown = self.details.get(row.event)
        if shown and shown.context.call:
            in_view = self.prose.has_in_view(detail_head(row, shown)) and (
                not shown.command or shown.command.is_whole
            )
            calls = [shown.context.call] if in_view else []
        else:
            # Its detail has not come yet, but the row may hold all of it.
            _, found = await self.inspect_selected()
            call = found.context.call
            calls = [call] if call and row.shows_whole(call, self.rows.size.width) else []
        others = self._of_its_session(self.rows.items[: self.rows.cursor + 100] if with_others else ())
        self.app.request(messages.RetryCalls([row.row, *(each.row for each in others)], calls))

    def action_session(self) -> None:
        self.app.request(messages.GoToSession(self.chosen(CallRow).event))

    def action_fix(self) -> None:
        self.selection.refuse_if_fresh()
        self.app.request(messages.OpenFixes(self.chosen(CallRow).row))

    async def action_copy(self) -> None:
        self.selection.refuse_if_fresh()
        await super().action_copy()

    async def action_seen(self) -> None:
        row = self._denial().row
        self.action_move(0 if row.seen else 1)
        await mark_seen(self.app, row, seen=not row.seen)

    async def action_all_seen(self) -> None:
        if self.view.ran:
            raise Refusal("Only denials are marked. Press w to go back to them.")
        await mark_seen(self.app, self.view.query)

    async def action_rule(self) -> None:
        row, found = await self.inspect_selected()
        self.app.request(rule_request(row.event, found))

    def action_kinds(self) -> None:
        if self.view.ran:
            raise Refusal("Kinds belong to denials. Press w to go back to them.")
        self.change_view(self.view.narrowed(kinds=None if self.view.query.kinds else AUTO_MODE_KINDS))

    def action_project(self) -> None:
        project = None if self.view.query.project else str(self.services.places.project)
        self.change_view(self.view.narrowed(project=project))

    async def action_alerts(self) -> None:
        self.app.say(await asyncio.to_thread(self.app.terminal.cycle_alerts))

    def action_groups(self) -> None:
        groups = (self.view.ran or self.services.index).groups
        self.app.request(messages.OpenGroups(partial(groups, replace(self.view.query, group=None))))
