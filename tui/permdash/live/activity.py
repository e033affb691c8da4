"""The live sessions at one instant: which wait at a prompt, and which soon will."""

import threading
from collections.abc import Callable, Container, Mapping, Sequence
from typing import NamedTuple

from permdash.claude.sessions import Session
from permdash.denials.model import Event
from permdash.denials.waiting import Waiting
from permdash.history.streaks import Streak, Streaks
from permdash.history.waiting import WaitingPrompts
from permdash.live.services import Services


class Activity(NamedTuple):
    sessions: Mapping[str, Session]
    waiting: Sequence[Waiting]
    streaks: Mapping[str, Streak]


class ActivityWatch:
    """Joins what the registry and the transcripts say, and publishes each change. Any thread may call it."""

    def __init__(self, services: Services, publish: Callable[[Activity], object]) -> None:
        self._services, self._publish = services, publish
        self._prompts = WaitingPrompts(services.config_dir, self._has_ask_rule)
        self._streaks = Streaks(services.index)
        self._known: Activity | None = None
        self._lock = threading.Lock()

    def registry_read(self, sessions: Mapping[str, Session]) -> None:
        with self._lock:
            self._update(sessions, ())

    def transcripts_grew(self, grown: Container[str] | None) -> None:
        """`grown` holds the ids of the sessions with new rows; None means that any may have some."""
        with self._lock:
            if self._known:
                self._update(self._known.sessions, self._known.sessions if grown is None else grown)

    def _update(self, sessions: Mapping[str, Session], grown: Container[str]) -> None:
        now = Activity(sessions, self._prompts.of(sessions, grown), self._streaks.of(sessions, grown))
        if now != self._known:
            self._known = now
            self._publish(now)

    def _has_ask_rule(self, event: Event) -> bool:
        rule = self._services.inspect(event).explanation.permission_rule
        return rule is not None and rule.behavior == "ask"
