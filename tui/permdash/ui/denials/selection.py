"""When the list may select a row by itself, and when a key may act on such a row."""

import time

from permdash.ui.widgets.keys import Refusal

STEERING_SECONDS = 30
"""After a key or a click, the selection stays the person's for this long."""
READING_SECONDS = 1.0


class SelectionGuard:
    def __init__(self) -> None:
        self._moved_at = float("-inf")

    @property
    def is_fresh(self) -> bool:
        return time.monotonic() < self._moved_at + READING_SECONDS

    def moved_by_itself(self) -> None:
        self._moved_at = time.monotonic()

    def moved_by_the_person(self) -> None:
        self._moved_at = float("-inf")

    def refuse_if_fresh(self) -> None:
        """The key was most likely meant for the row that was selected before."""
        if self.is_fresh:
            raise Refusal("Nothing done: another row has just been selected. Read it, then press again.")
