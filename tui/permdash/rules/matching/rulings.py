"""What the check of one file in a shell command can find."""

from itertools import pairwise
from typing import NamedTuple

from permdash.rules.permissions import PermissionRule


class Objection(NamedTuple):
    """Why a command needs approval although an allow rule matches it."""

    cause: str
    firm: bool = False
    """It stands even against a rule that allows all of Bash."""


Ruling = PermissionRule | Objection | None


def backtracking(path: str) -> Objection | None:
    names = [name for name in path.split("/") if name not in ("", ".")]
    doubles_back = any(before != ".." and name == ".." for before, name in pairwise(names))
    return Objection(f"the .. in {path} could lead anywhere through a link") if doubles_back else None


def strongest(rulings: list[Ruling]) -> Ruling:
    """A rule goes before a firm objection, and that before any other."""
    return max(rulings, key=_strength, default=None)


def _strength(ruling: Ruling) -> int:
    if isinstance(ruling, Objection):
        return 2 if ruling.firm else 1
    return 3 if ruling else 0
