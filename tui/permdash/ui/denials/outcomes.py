"""Follows what comes of the denials in view."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from permdash.denials.model import Row
from permdash.state import StateError
from permdash.ui.frame.base_app import BaseApp

if TYPE_CHECKING:
    from permdash.retry.outcome import Tracked


class Outcomes:
    def __init__(
        self, app: BaseApp, owner: Widget, in_view: Callable[[], Sequence[Row]], changed: Callable[[], object]
    ) -> None:
        self._app, self._owner, self._in_view, self._changed = app, owner, in_view, changed
        self.by_id: Mapping[str, Tracked | None] = {}
        self._grown: frozenset[str] = frozenset()

    @property
    def any_pending(self) -> bool:
        return any(each and each.outcome.is_pending for each in self.by_id.values())

    def update(self, grown: frozenset[str] = frozenset(), *, after: float = 0) -> None:
        """`grown` names the sessions whose transcripts must be read again."""
        self._grown |= grown
        self._owner.run_worker(partial(self._track, after), group="outcomes", exclusive=True)  # type: ignore[arg-type]

    async def _track(self, after: float) -> None:
        await asyncio.sleep(after)
        if not self._app.snapshot:
            return
        rows, grown, live, tracked = self._in_view(), self._grown, self._app.sessions, {}
        with suppress(StateError):
            tracked = await asyncio.to_thread(lambda: self._app.services.retries.track(rows, live, grown))
        earlier, self.by_id = self.by_id, {row.event.id: tracked.get(row.event.id) for row in rows}
        self._grown = frozenset()
        news = [row.event for row in rows if self.by_id[row.event.id] != earlier.get(row.event.id)]
        for event in news:
            was, now = earlier.get(event.id), self.by_id[event.id]
            was_open = event.id in earlier and (not was or was.outcome.is_pending)
            if was_open and now and not now.outcome.is_pending:
                self._app.say(
                    f"{event.project_name}: {now.outcome}.", "good" if now.outcome.has_run else "warning"
                )
        if news:
            self._changed()
