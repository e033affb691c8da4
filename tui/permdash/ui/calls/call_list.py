"""A list of calls from the transcripts, each explained once it is selected."""

import asyncio
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING

from textual import work

from permdash.denials.model import Event
from permdash.ui import messages
from permdash.ui.calls.detail import detail
from permdash.ui.calls.rows import CallRow
from permdash.ui.frame.browser import Browser, Loaded
from permdash.ui.frame.dialogs import TextDialog
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Para
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.live.call_detail import CallDetail

_DETAILS_KEPT = 16


def rule_request(event: Event, found: "CallDetail") -> messages.FeatureRequest:
    """The request that goes to the rule that decided a call."""
    if permission := found.explanation.permission_rule:
        return messages.ShowPermissionRule(permission, event.project)
    if prose := found.explanation.auto_rule:
        return messages.ShowAutoRule(prose)
    raise Refusal("No rule is known to have decided this call.")


class CallList(Browser[Loaded]):
    ROW_HEIGHT = 2

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.details: dict[Event, CallDetail] = {}
        self._up_to_date: set[Event] = set()
        """The calls inspected since the settings last changed."""
        self._inspecting = False
        self._prepared: dict[Item, list[Para]] = {}
        """The detail of the row that was inspected last, until the rows are made anew."""

    def show_items(self, *, select: Hashable = None, from_top: bool = False) -> None:
        self._prepared.clear()
        super().show_items(select=select, from_top=from_top)

    def detail_of(self, item: Item, *, whole: bool = False) -> list[Para]:
        if not isinstance(item, CallRow):
            return item.detail()
        if item in self._prepared and not whole:
            return self._prepared[item]
        state = "ended"
        if session := self.app.sessions.get(item.event.session):
            state = " · ".join(filter(None, (session.state, self.app.streaks[item.event.session].warning)))
        return detail(item, self.details.get(item.event), state, whole=whole)

    def announced(self, news: messages.Announcement) -> None:
        if isinstance(news, messages.SettingsChanged):
            self._up_to_date.clear()
            self.show_detail()

    def show_detail(self) -> None:
        super().show_detail()
        if not self._inspecting and self._next_to_inspect():
            self._inspecting = True
            # After the paint, so that the thread does not slow it.
            self.call_after_refresh(self._inspect_nearby)

    def rows_to_inspect(self) -> Sequence[Item]:
        """The selected row, then its neighbours, so that the next key finds its detail ready."""
        rows, cursor = self.rows.items, self.rows.cursor
        return *rows[cursor : cursor + 2], *rows[max(0, cursor - 1) : cursor]

    def _next_to_inspect(self) -> CallRow | None:
        for row in self.rows_to_inspect() if self.app.snapshot else ():
            if isinstance(row, CallRow) and row.event not in self._up_to_date:
                return row
        return None

    @work
    async def _inspect_nearby(self) -> None:
        while row := self._next_to_inspect():
            self._up_to_date.add(row.event)
            with self.app.explaining_refusals():
                found = await asyncio.to_thread(self.services.inspect, row.event, wait_for_client=True)
                self._keep(row.event, found)
                self._prepared = {row: self.detail_of(row)}
                self.prose.prepare(self._prepared[row])
                self.rows.prepare_next()
        self._inspecting = False

    def _keep(self, event: Event, found: "CallDetail") -> None:
        self._prepared.clear()
        self.details.pop(event, None)
        self.details[event] = found
        for old in list(self.details)[:-_DETAILS_KEPT]:
            del self.details[old]
            self._up_to_date.discard(old)
        if self.is_attached:
            self.show_detail()

    async def inspect_selected(self) -> tuple[CallRow, "CallDetail"]:
        """The selected row, as things stand at this instant."""
        row = self.chosen(CallRow)
        found = await self.app.in_thread("Reading the transcript", self.services.inspect, row.event)
        self._keep(row.event, found)
        return row, found

    async def action_open(self) -> None:
        row, _ = await self.inspect_selected()
        await self.app.push_screen(TextDialog(self.tab_name.full, self.detail_of(row, whole=True)))

    async def action_copy(self) -> None:
        row, found = await self.inspect_selected()
        self.app.say(await self.app.copy(found.context.call.target if found.context.call else row.text))
