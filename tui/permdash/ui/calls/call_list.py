"""A list of calls from the transcripts, each explained once it is selected."""

import asyncio
from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING

from permdash.denials.model import Event
from permdash.ui.calls.rows import EventRow
from permdash.ui.frame.browser import Browser
from permdash.ui.tabs.knowledge import Knowledge
from permdash.ui.widgets.header import TabName

if TYPE_CHECKING:
    from permdash.live.services import CallDetail

_STUDIES_KEPT = 16


class Events(Browser):
    ROW_HEIGHT = 2

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.known = Knowledge()
        self._current: set[Event] = set()
        """The studies made since the settings last changed."""

    def settings_changed(self) -> None:
        self._current.clear()
        super().settings_changed()

    def reload(self, *, select: Hashable = None, from_top: bool = False) -> None:
        self.known.sessions = self.pane.sessions
        super().reload(select=select, from_top=from_top)

    def selection_moved(self) -> None:
        super().selection_moved()
        # After the paint, so that the thread does not slow it.
        self.call_after_refresh(self._study_nearby)

    def _study_nearby(self) -> None:
        """The selected row, then its neighbours, so that the next key finds its detail ready."""
        rows, cursor = self.rows.items, self.rows.cursor
        for index in (cursor, cursor + 1, cursor - 1) if self.pane.snapshot else ():
            row = rows[index] if 0 <= index < len(rows) else None
            if isinstance(row, EventRow) and row.event not in self._current:
                self.in_background(
                    "study",
                    partial(self.services.inspect, row.event, wait_for_client=True),
                    partial(self._learn, row.event),
                )
                return

    def _learn(self, event: Event, study: "CallDetail") -> None:
        studies = self.known.studies
        studies.pop(event, None)
        studies[event] = study
        self._current.add(event)
        for old in list(studies)[:-_STUDIES_KEPT]:
            del studies[old]
            self._current.discard(old)
        self.selection_moved()

    def is_selected(self, row: EventRow) -> bool:
        return isinstance(self.rows.selected, EventRow) and self.rows.selected.event == row.event

    async def studied(self, row: EventRow | None = None) -> tuple[EventRow, "CallDetail"]:
        """A row, by default the selected one, as things stand at this instant."""
        row = row or self.chosen(EventRow)
        study = await asyncio.to_thread(self.services.inspect, row.event)
        self._learn(row.event, study)
        return row, study

    async def action_open(self) -> None:
        await self.studied()
        await super().action_open()

    async def action_copy(self) -> None:
        await self.studied()
        await super().action_copy()
