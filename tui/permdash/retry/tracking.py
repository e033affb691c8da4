"""Remembers the attempts made with `r`, and follows denials in their transcripts."""

import threading
import time
from collections.abc import Container, Iterable
from typing import Any

from permdash.denials.followup import Followup, Moment, What
from permdash.denials.model import Denial, Row
from permdash.retry.outcome import ROUNDING, Attempt, Delivery, Outcome, Tracked, outcome_of
from permdash.state import State

_ATTEMPTS_KEPT = 500


class Tracker:
    def __init__(self, state: State) -> None:
        self._state = state
        self._attempts = state.shelf("retries", _ATTEMPTS_KEPT)
        self._followed: dict[str, tuple[Followup, list[Moment]]] = {}
        self._lock = threading.Lock()

    def record(self, key: str, attempt: Attempt) -> None:
        """Stores an attempt under its row's key, not the denial's id, to outlast a repeated denial."""
        self._attempts.put(key, list(attempt))

    def attempt(self, key: str) -> Attempt | None:
        return _attempt(self._attempts.get(key))

    def record_cleared(self, key: str) -> None:
        if (attempt := self.attempt(key)) and attempt.delivery is Delivery.PASTE:
            self.record(key, attempt._replace(cleared=True))

    def read(self, rows: Iterable[Row], live: Container[str]) -> dict[str, Tracked]:
        """As `track`, but it neither uses nor changes what is being followed."""
        return Tracker(self._state).track(rows, live)

    def track(
        self, rows: Iterable[Row], live: Container[str], grown: Container[str] | None = None
    ) -> dict[str, Tracked]:
        """The outcomes by denial id. Rereads the transcripts of the `grown` sessions; None means all."""
        attempts, found = self._attempts.items(), {}
        with self._lock:
            earlier, self._followed = self._followed, {}
            for row in rows:
                if not isinstance(denial := row.event, Denial):
                    continue
                followup, moments = earlier.get(denial.id) or (Followup(denial), [])
                if grown is None or denial.session in grown or denial.id not in earlier:
                    moments = followup.moments()
                self._followed[denial.id] = followup, moments
                attempt = _attempt(attempts.get(row.key))
                if tracked := _tracked(denial, moments, attempt, denial.session in live):
                    found[denial.id] = tracked
        return found


def _attempt(stored: Any) -> Attempt | None:
    return Attempt(Delivery(stored[0]), *stored[1:4]) if stored else None


def _tracked(denial: Denial, moments: list[Moment], attempt: Attempt | None, live: bool) -> Tracked | None:
    if attempt and denial.time >= attempt.time - ROUNDING:
        # This denial is itself what came of the attempt.
        outcome: Outcome | None = outcome_of(moments, None, live=live, now=time.time()) or Outcome.DENIED
    else:
        outcome = outcome_of(moments, attempt, live=live, now=time.time())
    if outcome is None:
        return None
    similar = [moment.difference for moment in moments if moment.what is What.SIMILAR_RAN]
    if any(moment.what is What.RAN for moment in moments):
        return Tracked(outcome, ran=True)
    return Tracked(outcome, similar[-1] if similar else "")
