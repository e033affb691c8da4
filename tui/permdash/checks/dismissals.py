"""The findings that the person has called deliberate."""

from collections.abc import Iterable

from permdash.checks.folding import fold
from permdash.checks.model import Finding
from permdash.state import State


class Dismissals:
    """The stored keys of the dismissed findings. The methods raise `StateError`."""

    def __init__(self, state: State) -> None:
        self._shelf = state.shelf("dismissed findings", limit=2000)

    def keys(self) -> frozenset[str]:
        return frozenset(self._shelf.items())

    def set(self, finding: Finding, dismissed: bool) -> None:
        if dismissed:
            self._shelf.put(finding.key, True)
        else:
            for key in self.keys() & {finding.key, *(each.key for each in finding.members)}:
                self._shelf.remove(key)


def is_hidden(finding: Finding, dismissed: frozenset[str]) -> bool:
    """Whether the finding, or all that it folds, was dismissed. An error is never hidden."""
    if finding.severity == "error" or not dismissed:
        return False
    return finding.key in dismissed or all(each.key in dismissed for each in finding.unfolded)


def sort_out(findings: Iterable[Finding], dismissed: frozenset[str]) -> tuple[list[Finding], list[Finding]]:
    """The open findings and the dismissed ones. One that was dismissed alone is taken out of its fold."""
    shown: list[Finding] = []
    hidden: list[Finding] = []
    for finding in findings:
        if is_hidden(finding, dismissed):
            hidden.append(finding)
        elif apart := [each for each in finding.members if is_hidden(each, dismissed)]:
            hidden += apart
            shown += fold(each for each in finding.members if not is_hidden(each, dismissed))
        else:
            shown.append(finding)
    return shown, hidden
