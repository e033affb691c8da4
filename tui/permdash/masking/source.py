"""The text under search, and where a shell would see quoted strings in it."""

import re
from functools import cache, cached_property
from typing import NamedTuple

Span = tuple[int, int]

regex = cache(re.compile)
"""Compiles on first use, since masking is imported before the pane's first paint."""

_SYNTAX = r"""\\++["'$()#]?|["'()\n]|\$['(]|(?<![^\s;&|(])#|(?<!<)<<-? ?\\?(["']?)([A-Za-z_][\w-]*)\1"""
_DEEPEST = 12
_VARIABLE_RUN = (
    r"(?:^|[;&|(\n]|://|>|\b(?:eval|exec|sudo|env|xargs|source|then|do|(?:ba|z)?sh -c|curl|wget|ssh|nc|rm|cd)"
    r"""(?: -[fsSLr]+)*) {0,20}["']?\$\{?(\w+)"""
)


@cache
def _ending(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{pattern})\Z")


class Source:
    def __init__(self, text: str) -> None:
        self.text = text
        self._last_positions: dict[str, int] = {}
        self.arguments_read: dict[str, int] = {}
        """By program, how far its arguments have been searched, so that none is searched twice."""
        self.secret_variables: set[str] = set()
        """The variables that were met where a secret belongs."""

    def match(self, pattern: str, position: int) -> re.Match[str] | None:
        return regex(pattern).match(self.text, position)

    def before(self, pattern: str, position: int, reach: int = 60) -> re.Match[str] | None:
        """A match that ends at `position`, and starts at most `reach` characters earlier."""
        return _ending(pattern).search(self.text, max(0, position - reach), position)

    def last_position(self, character: str) -> int:
        if character not in self._last_positions:
            self._last_positions[character] = self.text.rfind(character)
        return self._last_positions[character]

    @cached_property
    def closing_quotes(self) -> dict[int, int]:
        """By the position of each quote that opens a string, where the string's content ends.

        Strings inside strings count too, as in `ssh host "A='b c' run"`.
        """
        return _QuoteReader(self.text).read()

    @cached_property
    def variables_run(self) -> set[str]:
        """The variables that stand where a command or its destination does."""
        return set(regex(_VARIABLE_RUN).findall(self.text))


class _Opening(NamedTuple):
    mark: str
    position: int
    backslashes: int = 0


class _QuoteReader:
    """Pairs quotes as nested shells do: the outermost string that a quote can close wins."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._open: list[_Opening] = []
        self._closing: dict[int, int] = {}
        self._heredoc: str | None = None

    def read(self) -> dict[int, int]:
        self._read(0, len(self._text), nested=False)
        return self._closing

    def _read(self, position: int, end: int, *, nested: bool) -> None:
        while found := regex(_SYNTAX).search(self._text, position, end):
            token, position = found[0], found.end()
            in_code = not self._open or self._open[-1].mark == "("
            if found[2]:
                self._heredoc = found[2] if in_code and not nested else None
            elif token == "\n" and self._heredoc and in_code:
                position = self._read_apart(position, end, rf"(?m)^\t*{self._heredoc}$")
            elif token == "#" and in_code and not nested:
                position = self._read_apart(position, end, r"\n")
            elif token[-1] in "\"'":
                self._quote(token, position - 1)
            elif token == "$(" or (token == "(" and in_code):
                self._push(_Opening("(", position))
            elif token == ")" and self._open and in_code:
                self._open.pop()
            elif token == "\n" and nested:
                self._open.clear()

    def _read_apart(self, start: int, end: int, terminator: str) -> int:
        """Read a comment or a here-document, whose quotes pair within a line or not at all."""
        found = re.compile(terminator).search(self._text, start, end)
        stop = found.start() if found else end
        outer, heredoc = self._open, self._heredoc if terminator == r"\n" else None
        self._open, self._heredoc = [], None
        self._read(start, stop, nested=True)
        self._open, self._heredoc = outer, heredoc
        return stop

    def _quote(self, token: str, position: int) -> None:
        mark, backslashes = token[-1], token.count("\\")
        closed = self._closed_by(mark, backslashes)
        if closed is not None:
            opening = self._open[closed]
            self._closing[opening.position] = position - opening.backslashes
            del self._open[closed:]
        elif mark == "'" and backslashes % 2 == 0:
            self._push(_Opening(token.lstrip("\\"), position))
        elif mark == '"' and backslashes == 2 ** sum(each.mark == '"' for each in self._innermost()) - 1:
            self._push(_Opening(mark, position, backslashes))

    def _closed_by(self, mark: str, backslashes: int) -> int | None:
        innermost = len(self._open) - len(self._innermost())
        for depth, opening in enumerate(self._open):
            if mark == "'" and opening.mark in ("'", "$'"):
                return depth if opening.mark == "'" or backslashes % 2 == 0 else None
            escaped_alike = backslashes % (2 * opening.backslashes + 2) == opening.backslashes
            if mark == opening.mark == '"' and depth >= innermost and escaped_alike:
                return depth
        return None

    def _innermost(self) -> list[_Opening]:
        """The strings that are open inside the latest substitution, where quoting starts afresh."""
        starts = [depth + 1 for depth, opening in enumerate(self._open) if opening.mark == "("]
        return self._open[starts[-1] if starts else 0 :]

    def _push(self, opening: _Opening) -> None:
        if len(self._open) < _DEEPEST:
            self._open.append(opening)
