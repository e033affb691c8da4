"""Counting how often each rule would have decided a call, behind the lists that show it."""

import time
from contextlib import suppress
from functools import cache, partial

from textual.worker import get_current_worker

from permdash.history.recorded import Cancelled, RecordedCalls
from permdash.history.usage import USAGE_SECONDS, Usage, rule_use
from permdash.live.settings import Snapshot
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.messages import Announcement

_FRESH_SECONDS = 60


class UseProgressed(Announcement):
    """The count has come further."""


class UseCounted(Announcement):
    """The count is complete."""


class UseCounter:
    """Counts for every project at once, since the user's rules decide calls in all of them."""

    def __init__(self) -> None:
        self.usage: Usage | None = None
        """The latest complete count."""
        self.fraction: float | None = None
        """How far a count has come, while `usage` is missing or was made for other rules."""
        self._snapshot: Snapshot | None = None
        self._started = 0.0

    def refresh(self, app: BaseApp) -> None:
        """Counts anew if the settings were reread, or the last count is old."""
        if app.snapshot is None:
            return
        if app.snapshot is not self._snapshot:
            self.fraction = 0.0
        elif self.fraction is not None or time.monotonic() < self._started + _FRESH_SECONDS:
            return
        self._snapshot, self._started = app.snapshot, time.monotonic()
        app.run_worker(partial(self._count, app, app.snapshot), group="rule use", exclusive=True, thread=True)

    def _count(self, app: BaseApp, snapshot: Snapshot) -> None:
        services, cancelled = app.services, get_current_worker().cancelled_event

        def progress(fraction: float) -> None:
            services.give_way()
            if self.fraction is not None and not cancelled.is_set():
                self.fraction = fraction
                app.post_message(UseProgressed())

        since = time.time() - USAGE_SECONDS
        calls = RecordedCalls(services.config_dir, since, progress, cancelled, services.client.cache)
        with suppress(Cancelled):
            usage = rule_use(calls, cache(services.matcher_for))
            app.call_later(self._finish, app, snapshot, usage)

    def _finish(self, app: BaseApp, snapshot: Snapshot, usage: Usage) -> None:
        if snapshot is self._snapshot:
            self.usage, self.fraction = usage, None
            app.announce(UseCounted())
