"""Fits an act's text into a row, dropping the least telling words first so that verb and target stay."""

import re
from collections.abc import Callable
from enum import IntEnum

from permdash.denials.act.commands import read_command
from permdash.denials.act.knowledge import INERT
from permdash.denials.act.programs import takes_text
from permdash.shell.outline import word_matches

_GAP = "…"
_MOST_WORDS = 120
_SHORTEST_PIECE = 14
_HINT = re.compile(r"‹[^›]*›?")


class Role(IntEnum):
    """What a word is to the act. The higher, the longer it stays."""

    SETTING = 0
    """A wrapper, an assignment, or an option before the subcommand."""
    TEXT = 1
    OPTION = 2
    OPERAND = 3
    TARGET = 4
    VERB = 5


def roles_in(text: str) -> list[tuple[str, Role]]:
    """The words of an act's text, each with its role."""
    blanked = _HINT.sub(lambda found: "_" * len(found[0]), text)
    found = list(word_matches(blanked))[:_MOST_WORDS]
    words = [text[each.start() : each.end()] for each in found]
    roles: list[Role] = []
    stage: list[str] = []
    for word in (*(each[0] for each in found), "|"):
        if word in ("|", _GAP):
            roles += (*_roles_of_stage(stage), Role.VERB)
            stage = []
        else:
            stage.append(word)
    for place, word in enumerate(words):
        if word.startswith("‹"):
            roles[place] = Role.OPERAND if re.search(r"^‹[+-] |: |^‹[^\d+-]", word) else Role.TEXT
    return list(zip(words, roles, strict=False))


def _roles_of_stage(words: list[str]) -> list[Role]:
    end = next((at for at, word in enumerate(words) if re.fullmatch(r"[\d&]?[<>]+", word)), len(words))
    command = read_command(" ".join(words[:end]))
    roles = [Role.SETTING] * end + [Role.TARGET] * (len(words) - end)
    if not command.places or len(command.written) != end:
        return roles
    lead, flags, operands = command.lead, command.flags, []
    for place, word in enumerate(command.words):
        before = command.words[place - 1]
        if place in command.places or word in flags:
            role = Role.VERB
        elif place < command.places[-1] or (word[:1] == "-" and "://" in word):
            role = Role.TARGET if "://" in word else Role.SETTING
        elif word.startswith("-"):
            role = Role.OPTION
        elif command.program in INERT or (before.startswith("-") and takes_text(command.program, before)):
            role = Role.OPERAND if word.startswith(("@", "$")) else Role.TEXT
        elif set(word) == {"_"}:
            role = Role.TEXT
        else:
            role = Role.OPERAND
            operands.append(place)
        roles[lead + place] = role
    for place in _targets(command.words, operands, command.inner_start):
        roles[lead + place] = Role.TARGET
    return roles


def _targets(words: tuple[str, ...], operands: list[int], inner_start: int | None) -> list[int]:
    if inner_start is not None:
        return [place for place in (inner_start - 1, inner_start) if place in operands]
    if addresses := [place for place in operands if "://" in words[place]]:
        return addresses[-1:]
    free = [place for place in operands if not words[place - 1].startswith("-")] or operands
    if words[0] in ("cp", "mv", "scp", "rsync", "grep", "sed", "rg", "chmod", "chown", "ln", "awk", "jq"):
        return free[-1:]
    return free[:2] if words[0] == "git" else free[:1]


def shorten(text: str, width: int, measure: Callable[[str], int] = len) -> str:
    """`text` is an act's, already masked. `measure` gives the cells that a text takes."""
    if measure(text) <= width:
        return text
    line = _Line(roles_in(text[:4000]), width, measure)
    line.show(Role.VERB, 18, always=True)
    line.show(Role.TARGET, 12, always=True)
    line.widen(Role.TARGET, 20)
    line.show(Role.OPTION, 3, clip=False)
    line.show(Role.OPERAND, 10, clip=False)
    line.widen(Role.TARGET, width)
    line.show(Role.OPERAND, _SHORTEST_PIECE)
    line.show(Role.OPTION, width, clip=False)
    line.widen(Role.OPERAND, width)
    line.widen(Role.VERB, width)
    line.show(Role.TEXT, _SHORTEST_PIECE)
    line.widen(Role.TEXT, width)
    return _cut_middle(line.text(), width, measure, 0.6)


class _Line:
    """The words shown so far. Each run of the others is one ellipsis."""

    def __init__(self, words: list[tuple[str, Role]], width: int, measure: Callable[[str], int]) -> None:
        self._words, self._width, self._measure = words, width, measure
        self._shown = [_GAP] * len(words)

    def text(self) -> str:
        joined = re.sub(rf"(?<!\S){_GAP}(?: {_GAP}(?!\S))+", _GAP, " ".join(self._shown))
        # One ellipsis does for a gap and the cut word beside it.
        joined = re.sub(rf"(?<!\S){_GAP} (?={_GAP})|(?<={_GAP}) {_GAP}(?!\S)", "", joined)
        return joined.removeprefix(f"{_GAP} ")

    def _room(self) -> int:
        return self._width - self._measure(self.text())

    def show(self, role: Role, most: int, *, clip: bool = True, always: bool = False) -> None:
        """Adds each word of this role that fits, in at most `most` cells."""
        for at, (word, each) in enumerate(self._words):
            if each is role and self._shown[at] == _GAP and (clip or self._measure(word) <= most):
                self._shown[at] = _clipped(word, most, self._measure)
                if not always and self._room() < 0:
                    self._shown[at] = _GAP

    def widen(self, role: Role, most: int) -> None:
        for at, (word, each) in enumerate(self._words):
            if each is role and self._shown[at] not in (_GAP, word) and (room := self._room()) > 0:
                before = self._shown[at]
                self._shown[at] = _clipped(word, min(most, self._measure(before) + room), self._measure)
                if self._room() < 0:
                    self._shown[at] = before


def _clipped(word: str, width: int, measure: Callable[[str], int]) -> str:
    """A URL keeps its host, a path its end, and anything else mostly its start."""
    if measure(word) <= width:
        return word
    if " " in word and not re.match(r"""["'](?:[/~]|\w:)""", word):
        return _cut_middle(word, width, measure, 1)
    if "://" in word:
        return _cut_middle(word.strip("\"'").partition("://")[2].removeprefix("www."), width, measure, 1)
    if named := re.match(r"[\w.@-]{2,}[:=]", word):
        return _cut_middle(word, width, measure, min(0.5, named.end() / width))
    if not re.search(r"[/\\]", word):
        return _cut_middle(word, width, measure, 0.6)
    # Whole folder names read better than a few more letters.
    end = _cut_middle(word, width, measure, 0)
    return re.sub(rf"^{_GAP}[^/\\]{{0,9}}(?=[/\\].)", _GAP, end)


def _cut_middle(text: str, width: int, measure: Callable[[str], int], share: float) -> str:
    """`share` is how much of the room goes to the start."""
    if measure(text) <= width:
        return text
    room = max(0, width - 1)
    start = text[: round(room * share)]
    while measure(start) > round(room * share):
        start = start[:-1]
    room -= measure(start)
    end = text[len(text) - room :] if room else ""
    while measure(end) > room:
        end = end[1:]
    return f"{start}{_GAP}{end}" if width > 0 else ""
