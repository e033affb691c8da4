"""What a carrier is: one way to put an approval before the person. None ever submits it."""

from typing import Protocol

from permdash.claude.sessions import Session
from permdash.retry.outcome import Delivery

PASTE_LIMIT = 699
"""From about this length the client wraps a paste, and it no longer counts as the person's word."""
IN_THE_BOX = "The approval is in the prompt box."


class Undeliverable(Exception):
    """Something stands in this way into the session; the message says what, in a few words."""


class Unavailable(Undeliverable):
    """The session has no such way in, which is normal. `advice` is a sentence worth saying once."""

    def __init__(self, reason: str, advice: str = "") -> None:
        super().__init__(reason)
        self.advice = advice


class Carrier(Protocol):
    delivery: Delivery
    limit: int
    """The longest text that it takes, in UTF-16 units."""

    def carry(self, session: Session, text: str, after: str) -> str:
        """Places the text and says so, or raises `Undeliverable`. The box may already hold `after`."""

    def holds(self, session: Session, text: str) -> bool:
        """Whether a text that it placed is still there. Raises `Undeliverable` if it cannot look."""
