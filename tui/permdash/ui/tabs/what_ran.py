"""The last seven days' calls that were let through, read while they are looked at."""

import threading
import time
from collections.abc import Callable
from functools import partial

from permdash.history.ran import RanCalls
from permdash.live.services import WEEK
from permdash.ui.part import Part


class WhatRan:
    def __init__(self, owner: Part, grown: Callable[[], None]) -> None:
        self.calls = RanCalls()
        self.fraction: float | None = 0.0
        """None once everything is read."""
        self._grown = grown
        self._cancelled = threading.Event()
        since, progress = time.time() - WEEK, owner.from_thread(self._advance)
        reading = partial(self.calls.read, owner.services.config_dir, since, progress, self._cancelled)
        owner.in_background("ran", reading, self._advance)

    def _advance(self, fraction: float | None) -> None:
        if self.fraction is not None and not self._cancelled.is_set():
            self.fraction = fraction
            self._grown()

    def cancel(self) -> None:
        self._cancelled.set()
