"""What became of a call, in permdash's terms."""

from dataclasses import dataclass
from enum import StrEnum


class Kind(StrEnum):
    CLASSIFIER = "classifier"
    NO_VERDICT = "no-verdict"
    RULE = "rule"
    HOOK = "hook"
    MODE = "mode"
    PERSON = "person"
    UNANSWERED = "unanswered"
    OTHER = "other"


class Obstacle(StrEnum):
    """Why a call was stopped without being judged."""

    OUTAGE = "outage"
    UNPARSED = "unparsed"
    REFUSAL = "refusal"
    """A safety check that is separate from auto mode."""
    OVERFLOW = "overflow"


@dataclass(frozen=True, slots=True)
class Rejected:
    kind: Kind
    label: str | None
    reason: str
    """Whole and raw."""
    obstacle: Obstacle | None


@dataclass(frozen=True, slots=True)
class Accepted:
    by: str


RecordedDecision = Rejected | Accepted
