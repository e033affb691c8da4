"""A suggested fix."""

from dataclasses import dataclass
from enum import StrEnum

from permdash.settings.places import Scope


class Place(StrEnum):
    """Those that loosen, narrowest first, then those that tighten."""

    ALLOW = "allow"
    AUTO_ALLOW = "auto_allow"
    ENVIRONMENT = "environment"
    ASK = "ask"
    DENY = "deny"
    SOFT_DENY = "soft_deny"
    HARD_DENY = "hard_deny"


@dataclass(frozen=True)
class Fix:
    title: str
    place: Place
    texts: tuple[str, ...]
    scope: Scope
    """Where it goes unless the person chooses otherwise."""
    note: str
    """What it does, and its catch."""
    lasts: str

    @property
    def loosens(self) -> bool:
        return self.place in (Place.ENVIRONMENT, Place.AUTO_ALLOW, Place.ALLOW)

    @property
    def trust(self) -> bool:
        """It holds for all projects, and is confirmed on its own."""
        return self.place is Place.ENVIRONMENT
