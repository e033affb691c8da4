"""What a carrier is."""

from typing import Protocol

from permdash.claude.sessions import Session
from permdash.retry.outcome import Delivery


class Undeliverable(Exception):
    """This way into the session cannot be used; the message says why, in a few words."""


class Carrier(Protocol):
    delivery: Delivery

    def carry(self, session: Session, text: str) -> str:
        """Puts an approval before the person and says where it is, or raises `Undeliverable`."""
