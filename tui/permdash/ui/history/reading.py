"""Reading recorded calls behind a list, for as long as the list is open."""

from collections.abc import Callable
from contextlib import suppress
from time import time
from typing import Any

from textual.worker import get_current_worker

from permdash.history.recorded import Cancelled, RecordedCalls
from permdash.ui.frame.browser import Browser


class BackgroundReading:
    def __init__(self, view: Browser[Any], seconds: float) -> None:
        self._view, self._seconds = view, seconds
        self._fraction = 0.0

    @property
    def status(self) -> str:
        return f"reading {self._fraction:.0%}"

    def start(self, read: Callable[[RecordedCalls], object]) -> None:
        """Calls `read` in a thread. An earlier reading is cancelled."""

        def run() -> None:
            config_dir, cancelled = self._view.services.config_dir, get_current_worker().cancelled_event
            with suppress(Cancelled):
                read(RecordedCalls(config_dir, time() - self._seconds, self._progress, cancelled))

        self._view.run_worker(run, group="reading", thread=True, exclusive=True)

    def _progress(self, fraction: float) -> None:
        self._fraction = fraction
        self._view.post_message(self._view.Changed())
