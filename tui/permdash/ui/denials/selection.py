"""Selects the newest row for a person who has left the pane alone, and guards the keys against that."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from permdash.ui.calls.rows import CallRow
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.rows import Rows

STEERING_SECONDS = 30
"""After a key or a click, the selection stays the person's for this long."""
READING_SECONDS = 1.0


class AutoSelection:
    def __init__(self, app: BaseApp, rows: Rows) -> None:
        self._app, self._rows = app, rows
        self._moved_at = float("-inf")
        self._newest_id: str | None = None
        self._was_filling = False
        self.user_has_moved = False
        """The person has moved in this list since it was opened."""

    @property
    def is_fresh(self) -> bool:
        """The selected row was selected by itself, too recently to have been read."""
        return time.monotonic() < self._moved_at + READING_SECONDS

    def moved_by_user(self) -> None:
        self._moved_at, self.user_has_moved = float("-inf"), True

    def refuse_if_fresh(self) -> None:
        if self.is_fresh:
            raise Refusal("Nothing done: another row has just been selected. Read it, then press again.")

    @contextmanager
    def noticing_a_move(self) -> Iterator[None]:
        before = self._rows.selected
        yield
        if before and self._rows.selected and before.key != self._rows.selected.key:
            self._moved_at = time.monotonic()

    def select_newest(self, *, is_filling: bool) -> bool:
        """Whether a new item was selected. A list that `is_filling` follows until the person moves in it."""
        # The load that ends the filling can still bring the newest row.
        is_filling, self._was_filling = is_filling or self._was_filling, is_filling
        is_steering = time.monotonic() < self._app.last_input + STEERING_SECONDS
        if not self._rows.screen.is_active or (is_steering and (self.user_has_moved or not is_filling)):
            return False
        first = (row for row in self._rows.items[: len(self._app.waiting) + 1] if isinstance(row, CallRow))
        newest = max(first, key=lambda row: row.event.time, default=None)
        if not newest or newest.event.id == self._newest_id:
            return False
        self._newest_id = newest.event.id
        with self.noticing_a_move():
            self._rows.show_from_top(newest.key)
        return True
