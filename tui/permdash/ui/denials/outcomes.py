"""Follows what comes of the denials in view."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

from textual.widget import Widget

from permdash.denials.model import Row
from permdash.state import StateError
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.widgets.markup import Role

if TYPE_CHECKING:
    from permdash.retry.outcome import Tracked


class Outcomes:
    def __init__(
        self, app: BaseApp, owner: Widget, in_view: Callable[[], Sequence[Row]], changed: Callable[[], object]
    ) -> None:
        self._app, self._owner, self._in_view, self._changed = app, owner, in_view, changed
        self.by_id: dict[str, Tracked | None] = {}
        self._grown: frozenset[str] = frozenset()

    @property
    def any_pending(self) -> bool:
        return any(each and each.outcome.is_pending for each in self.by_id.values())

    def expect(self, row: Row) -> None:
        """The row is being retried, so its outcome is news even if it is the first one to be read."""
        self.by_id.setdefault(row.event.id, None)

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
        async with self._app.delivering:
            earlier, self.by_id = self.by_id, {row.event.id: tracked.get(row.event.id) for row in rows}
        self._grown = frozenset()
        news = [row.event for row in rows if self.by_id[row.event.id] != earlier.get(row.event.id)]
        for event in (each for each in news if each.id in earlier):
            was, now = earlier[event.id], self.by_id[event.id]
            if now and not now.outcome.is_pending and not (was and was.outcome is now.outcome):
                tone: Role = "good" if now.outcome.has_run else "warning"
                self._app.say(f"{event.project_name}: {now.outcome}.", tone)
        if news:
            self._changed()
