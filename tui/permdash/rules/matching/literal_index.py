"""Finding, among many patterns, the few whose literal text occurs in a given text."""

from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

Pattern = TypeVar("Pattern")
_FRAGMENT_LENGTH = 8


class LiteralIndex(Generic[Pattern]):
    """A look-up costs about the length of the text, however many patterns there are and however alike."""

    def __init__(self) -> None:
        self._patterns: list[Pattern] = []
        self._literals: list[Sequence[str]] = []
        self._by_length: dict[int, dict[str, list[int]]] | None = None

    def add(self, pattern: Pattern, literals: Sequence[str]) -> None:
        """Every text that the pattern matches contains each of the literals."""
        self._patterns.append(pattern)
        self._literals.append(literals)
        self._by_length = None

    def candidates(self, text: str) -> Sequence[Pattern]:
        """All the patterns that match the text, and some that do not, in the order they were added."""
        if len(self._patterns) <= len(text):
            return self._patterns
        if self._by_length is None:
            self._by_length = self._indexed()
        positions: list[int] = []
        for length, filed in self._by_length.items():
            for fragment in {text[start : start + length] for start in range(len(text) - length + 1)}:
                positions += filed.get(fragment, ())
        return [self._patterns[position] for position in sorted(positions)]

    def _indexed(self) -> dict[int, dict[str, list[int]]]:
        """Each pattern is filed under the fragment of its literals that the fewest others are under."""
        by_length: dict[int, dict[str, list[int]]] = {}
        for position, literals in enumerate(self._literals):
            rarest, fewest = "", len(self._literals)
            for fragment in _fragments(literals):
                others = len(by_length.get(len(fragment), {}).get(fragment, ()))
                if others < fewest:
                    rarest, fewest = fragment, others
                if not others:
                    break
            by_length.setdefault(len(rarest), {}).setdefault(rarest, []).append(position)
        return by_length


def _fragments(literals: Sequence[str]) -> Iterator[str]:
    # From the end, where patterns that share a prefix differ.
    for literal in filter(None, reversed(literals)):
        for start in range(max(0, len(literal) - _FRAGMENT_LENGTH), -1, -1):
            yield literal[start : start + _FRAGMENT_LENGTH]
