"""A suggested fix."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from permdash.editing import auto_edits, permission_edits
from permdash.rules.permissions import BEHAVIORS, PermissionRule
from permdash.settings.edits import Edit, Insert, Remove
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

BLANK = "<say what it may do>"
"""What a starter leaves for the person to write."""


class Place(StrEnum):
    """The list that a fix goes to: those that loosen, narrowest first, then those that tighten."""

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
    Place.AUTO_ALLOW: "Tell auto mode it is routine",
    Place.ENVIRONMENT: "Trust the destination",
    Place.ASK: "Ask me each time",
    Place.DENY: "Never allow it",
    Place.SOFT_DENY: "Block it unless I ask for it",
    Place.HARD_DENY: "Block it even if I ask",
}
"""A fix bears its kind's title, unless it has a more exact one."""
WIDER_TITLES = {
    Place.AUTO_ALLOW: "Make others like it routine",
    Place.ASK: "Ask me about all of its kind",
    Place.DENY: "Never allow any of its kind",
}
"""For the steps after the first."""
LASTS = {
    Scope.LOCAL: "Until you remove it, in this project.",
    Scope.USER: "Until you remove it, in all projects.",
}


class Reach(StrEnum):
    """How far a step goes beyond the call, as the person reads it."""

    CALL = "this call"
    MESSAGE = "any message"
    SIMILAR = "others like it"
    """Its numbers, ids, dates or branch names are open."""
    KIND = "all of its kind"
    UNKNOWN = "in my own words"
    """A starter."""


class NoFix(Exception):
    """A kind of fix cannot be offered for this call. The message tells the person why."""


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
    warning: str | None = None
    """A risk that the person has to confirm with `y`."""
    removes: PermissionRule | None = None
    """An ask rule that it takes away, because no allow rule can beat one."""
    step: str = Reach.CALL
    """What sets it apart from the other fixes of its kind."""
    retries: bool = True
    """Whether the call is still worth making once the fix is saved."""

    @property
    def loosens(self) -> bool:
        return self.place in LOOSENING

    @property
    def trust(self) -> bool:
        """It holds for all projects, and is confirmed on its own."""
        return self.place is Place.ENVIRONMENT

    @property
    def is_starter(self) -> bool:
        """It has a blank, so it opens in the editor instead of being saved."""
        return any(BLANK in text for text in self.texts)

    @property
    def is_anchored(self) -> bool:
        return are_anchored(self.texts)

    @property
    def section(self) -> str:
        """The name of its list in the settings."""
        return self.place.removeprefix("auto_")

    def edit(self, setup: Setup) -> Edit:
        """Raises `CannotEdit`."""
        if self.place not in BEHAVIORS:
            edit = setup.edit(f"Add to {self.section}", *auto_edits.addition(setup, self.section, self.texts))
        elif rule := self.removes:
            file = setup.file_for(self.scope)
            additions = ((file, Insert(("permissions", self.section), text)) for text in self.texts)
            edit = setup.edit("Stop asking", *additions, (rule.file, Remove(rule.keys, rule.item)))
        else:
            edit = permission_edits.add(setup, self.scope, [(self.section, text) for text in self.texts])
        return replace(edit, cautions=(*edit.cautions, self.warning)) if self.warning else edit


def are_anchored(rules: Iterable[str]) -> bool:
    """Whether one has a path from the project, which means something else in the user's file."""
    return any(re.match(r"(?:Read|Edit)\(/(?!/)", text) for text in rules)
