"""The command patterns of Bash rules: exact, `prefix:*` and with wildcards."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import NamedTuple

from permdash.rules import wildcards
from permdash.rules.matching.literal_index import LiteralIndex
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import CACHED_RULES

_INDEXED_WORDS = 3
_BLANKS = re.compile(r"[ \t]+")
_STAR = re.compile(r"(?<!\\)\*")


class CommandPattern(NamedTuple):
    pieces: tuple[str, ...]
    """The literal text around the wildcards; one piece for an exact command."""
    stem: str | None = None
    """The command without arguments, where that matches too."""
    literal: str | None = None
    """The command for which the rule ranks as an exact one."""

    @property
    def exact(self) -> bool:
        return len(self.pieces) == 1

    def matches(self, command: str) -> bool:
        return command == self.stem or wildcards.fits(self.pieces, command)


@lru_cache(CACHED_RULES)
def command_pattern(content: str) -> CommandPattern:
    if content.endswith(":*") and len(content) > 2 and "\n" not in content:
        stem = _BLANKS.sub(" ", content[:-2])
        return CommandPattern((f"{stem} ", ""), stem, stem)
    pieces = _STAR.split(_BLANKS.sub(" ", content.strip()))
    if len(pieces) == 1:
        return CommandPattern((content,), literal=content)
    pieces = [piece.replace("\\*", "*").replace("\\\\", "\\") for piece in pieces]
    optional = len(pieces) == 2 and pieces[0].endswith(" ") and not pieces[1]
    return CommandPattern(tuple(pieces), pieces[0][:-1] if optional else None)


class CommandRules:
    """One list's patterns, indexed by their first whole words."""

    def __init__(self, rules: Iterable[PermissionRule]) -> None:
        self._exact: dict[str, PermissionRule] = {}
        self._verbatim: dict[str, PermissionRule] = {}
        self._prefixes: set[str] = set()
        self._programs: set[str] = set()
        self._wild: dict[tuple[str, ...], LiteralIndex[tuple[str, CommandPattern, PermissionRule]]] = {}
        for rule in rules:
            pattern = command_pattern(rule.parsed.content or "")
            if pattern.exact:
                self._verbatim.setdefault(pattern.pieces[0], rule)
            elif pattern.literal is not None:
                self._prefixes.add(pattern.literal)
            if pattern.literal is not None:
                self._exact.setdefault(pattern.literal, rule)
            if not pattern.exact:
                words = pattern.pieces[0].split(" ")[:-1][:_INDEXED_WORDS]
                hint = max(pattern.pieces, key=len).rstrip()
                self._programs.update(words[:1])
                literals = [piece.rstrip() for piece in pattern.pieces]
                self._wild.setdefault(tuple(words), LiteralIndex()).add((hint, pattern, rule), literals)

    def __bool__(self) -> bool:
        return bool(self._exact or self._wild)

    def exact(self, spellings: Iterable[str]) -> PermissionRule | None:
        for spelling in spellings:
            if spelling in self._exact:
                return self._exact[spelling]
        return None

    def match(self, spellings: Collection[str]) -> PermissionRule | None:
        return self.exact(spellings) or self.wildcard(spellings)

    def has_prefix(self, command: str) -> bool:
        """Whether a `prefix:*` rule spells out this command."""
        return command in self._prefixes

    def verbatim(self, command: str) -> PermissionRule | None:
        """The rule without any wildcard that spells out this command."""
        return self._verbatim.get(command)

    def wildcard(self, spellings: Iterable[str]) -> PermissionRule | None:
        for spelling in spellings if self._wild else ():
            command = _BLANKS.sub(" ", spelling) if "  " in spelling or "\t" in spelling else spelling
            if () not in self._wild and command.partition(" ")[0] not in self._programs:
                continue
            words = command.split(" ", _INDEXED_WORDS)[:_INDEXED_WORDS]
            for length in range(len(words), -1, -1):
                index = self._wild.get(tuple(words[:length]))
                for hint, pattern, rule in index.candidates(command) if index else ():
                    if hint in command and pattern.matches(command):
                        return rule
        return None
