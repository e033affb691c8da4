"""What came of a retry, read from the transcript and never assumed."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Literal, NamedTuple

from permdash.denials.followup import Moment, What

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
    carrier: str = ""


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
    timeout = _NOTE_SECONDS if attempt.delivery is Delivery.NOTE else _ENTER_SECONDS
    if not live or now - attempt.time > timeout:
        return Outcome.NOT_DELIVERED
    return _FIRST_OUTCOMES[attempt.delivery]
