"""What came of a retry, read from the transcript and never assumed."""

import time
from collections.abc import Container, Iterable, Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from permdash.denials.followup import Followup, Moment, What
from permdash.denials.model import Denial, Row
from permdash.state import State

# The client logs a note within 50 ms; a pasted approval waits for a person.
_NOTE_SECONDS = 10
_ENTER_SECONDS = 600
ROUNDING = 0.002


class Delivery(StrEnum):
    PASTE = "paste"
    CLIPBOARD = "clipboard"
    NOTE = "note"


class Attempt(NamedTuple):
    delivery: Delivery
    time: float
    cleared: bool = False
    """The approval has left the prompt box, sent or not."""


class Outcome(StrEnum):
    AWAITING_ENTER = "waiting for your Enter"
    COPIED = "copied, not sent"
    SENT = "sent"
    RUNNING = "tried again"
    RAN = "ran on retry"
    RAN_LATER = "ran later"
    RAN_SIMILAR = "ran a similar call"
    DENIED = "denied again"
    NOT_SENT = "cleared, not sent"
    NOT_RETRIED = "not retried"
    NOT_DELIVERED = "not delivered"

    @property
    def has_run(self) -> bool:
        return self in (Outcome.RAN, Outcome.RAN_LATER, Outcome.RAN_SIMILAR)

    @property
    def is_pending(self) -> bool:
        return self in (Outcome.AWAITING_ENTER, Outcome.COPIED, Outcome.SENT, Outcome.RUNNING)

    @property
    def tone(self) -> Literal["good", "bad", "warning", "accent"]:
        if self.is_pending:
            return "accent"
        if self.has_run:
            return "good"
        return "bad" if self is Outcome.DENIED else "warning"

    @property
    def mark(self) -> str:
        return {"accent": "↻", "good": "✓"}.get(self.tone, "✗")


class Tracked(NamedTuple):
    outcome: Outcome
    difference: str = ""
    """How a similar call that ran differs from the denied one. Masked."""
    ran: bool = False
    """The call itself has run since it was denied, whatever came of the latest attempt."""


_FIRST_OUTCOMES = {
    Delivery.PASTE: Outcome.AWAITING_ENTER,
    Delivery.CLIPBOARD: Outcome.COPIED,
    Delivery.NOTE: Outcome.SENT,
}


def outcome_of(
    moments: Sequence[Moment], attempt: Attempt | None, *, live: bool, now: float
) -> Outcome | None:
    native = [moment.time for moment in moments if moment.what is What.NATIVE_RETRY]
    if attempt and native and native[-1] > attempt.time:
        attempt = None
    since = attempt.time - ROUNDING if attempt else native[-1] if native else 0
    happened = [moment.what for moment in moments if moment.time >= since]
    arrivals = (What.NATIVE_RETRY, What.TYPED, What.PEER)
    arrived = next((index for index, what in enumerate(happened) if what in arrivals), None)
    for what in happened:
        if what is What.RAN:
            return Outcome.RAN if attempt or arrived is not None else Outcome.RAN_LATER
        if what is What.DENIED:
            return Outcome.DENIED
    if What.REPEATED in happened:
        return Outcome.RUNNING
    # A similar call from before the approval arrived is not what came of it.
    if What.SIMILAR_RAN in happened[arrived or 0 :]:
        return Outcome.RAN_SIMILAR
    if arrived is not None:
        if What.SIMILAR_DENIED in happened[arrived:]:
            return Outcome.DENIED
        return Outcome.SENT if live and What.TURN_ENDED not in happened[arrived:] else Outcome.NOT_RETRIED
    if attempt and live and What.QUEUED in happened:
        return Outcome.SENT
    return _before_arrival(attempt, live, now) if attempt else None


def _before_arrival(attempt: Attempt, live: bool, now: float) -> Outcome:
    if attempt.cleared:
        return Outcome.NOT_SENT
    patience = _NOTE_SECONDS if attempt.delivery is Delivery.NOTE else _ENTER_SECONDS
    if not live or now - attempt.time > patience:
        return Outcome.NOT_DELIVERED
    return _FIRST_OUTCOMES[attempt.delivery]


Carrier = Delivery
FIRST_OUTCOMES, _ROUNDING, _ATTEMPTS_KEPT = _FIRST_OUTCOMES, ROUNDING, 500


class Retries:
    """The attempts made with `r`, and the transcripts that they are followed in."""

    def __init__(self, state: State) -> None:
        self._attempts = state.shelf("retries", _ATTEMPTS_KEPT)
        self._followups: dict[str, Followup] = {}

    def record(self, row: Row, carrier: Delivery, started: float) -> None:
        """By row, not by denial, so that the row still knows when a repeat joins it."""
        self._attempts.put(str(row.key), [carrier, started])

    def outcomes(self, rows: Iterable[Row], live: Container[str]) -> dict[str, Outcome | None]:
        """By denial id. Call it from one thread at a time."""
        attempts, now = self._attempts.items(), time.time()
        earlier, self._followups = self._followups, {}
        outcomes = {}
        for row in rows:
            if isinstance(denial := row.event, Denial):
                followup = self._followups[denial.id] = earlier.get(denial.id) or Followup(denial)
                stored = attempts.get(str(row.key))
                attempt = Attempt(Carrier(stored[0]), stored[1]) if stored else None
                is_the_retry = attempt is not None and denial.time >= attempt.time - _ROUNDING
                followed = None if is_the_retry else attempt
                outcome = outcome_of(followup.moments(), followed, live=denial.session in live, now=now)
                outcomes[denial.id] = outcome or (Outcome.DENIED if is_the_retry else None)
        return outcomes
