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


LOOSENING = (Place.ALLOW, Place.AUTO_ALLOW, Place.ENVIRONMENT)
TITLES = {
    Place.ALLOW: "Allow it by a rule",
    Place.AUTO_ALLOW: "Tell the classifier it is routine",
    Place.ENVIRONMENT: "Trust the destination",
    Place.ASK: "Ask me each time",
    Place.DENY: "Never allow it",
    Place.SOFT_DENY: "Block it unless I ask for it",
    Place.HARD_DENY: "Block it even if I ask",
}
"""A fix bears its kind's title, unless it has a more exact one."""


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
        return self.place in LOOSENING

    @property
    def trust(self) -> bool:
        """It holds for all projects, and is confirmed on its own."""
        return self.place is Place.ENVIRONMENT
