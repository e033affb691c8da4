"""The findings that the person has called deliberate."""

from permdash.checks.model import Finding
from permdash.state import State


class Dismissals:
    """Its methods raise `StateError`."""

    def __init__(self, state: State) -> None:
        self._shelf = state.shelf("dismissed findings", limit=2000)

    def keys(self) -> frozenset[str]:
        return frozenset(self._shelf.items())

    def set(self, finding: Finding, dismissed: bool) -> None:
        if dismissed:
            self._shelf.put(finding.key, True)
        else:
            self._shelf.remove(finding.key)


def is_hidden(finding: Finding, dismissed: frozenset[str]) -> bool:
    """An error is never hidden."""
    return finding.severity != "error" and finding.key in dismissed
