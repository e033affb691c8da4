"""Fits an act's text into a row, dropping the least telling words first so that verb and target stay."""

import re
from collections.abc import Callable
from enum import IntEnum

from permdash.denials.act.commands import Command, read_command
from permdash.denials.act.effect_tables import (
    INERT,
    VERB,
    is_known,
    of_verbs,
    risky_start,
    switches_off_a_check,
)
from permdash.denials.act.effects import Effect
from permdash.denials.act.programs import FILE_READERS, takes_text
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
        if word not in ("|", _GAP):
            stage.append(word)
            continue
        is_filter = bool(roles and stage) and words[len(roles) - 1] == "|" and stage[0] in FILE_READERS
        if is_filter:
            roles[-1] = Role.OPERAND
        elif stage[:1] == ["xargs"]:
            # What lists the targets gives way to what is done to them.
            roles = [*(min(role, Role.OPERAND) for role in roles[:-1]), *roles[-1:]]
        roles += [Role.OPERAND] * len(stage) if is_filter else _roles_of_stage(stage)
        roles.append(Role.VERB)
        stage = []
    for place, word in enumerate(words):
        if word.startswith("‹"):
            roles[place] = _role_of_hint(word)
    return list(zip(words, roles, strict=False))


def _role_of_hint(hint: str) -> Role:
    """A bare size says little, an edit's gist more, and a script's riskiest line is what it does."""
    if re.match(r"‹[+-] ", hint):
        return Role.OPERAND
    return Role.TEXT if re.fullmatch(r"‹[+-]?[\d,]+ \w+›", hint) else Role.TARGET


def _roles_of_stage(words: list[str]) -> list[Role]:
    end = next((at for at, word in enumerate(words) if re.fullmatch(r"[\d&]?[<>]+", word)), len(words))
    command = read_command(" ".join(words[:end]))
    # A redirect is the target of `echo` or `cat`. For other programs it is mostly a log.
    redirect = Role.TARGET if command.effects <= {Effect.READ} or "<" in words else Role.TEXT
    roles = [Role.SETTING] * end + [redirect] * (len(words) - end)
    if not command.places or len(command.written) != end:
        return roles
    own = [_role_of_word(command, place) for place in range(len(command.words))]
    operands = [place for place, role in enumerate(own) if role is Role.OPERAND]
    for place in _targets(command.words, operands, command.inner_start):
        own[place] = Role.TARGET
    lead = command.written[: command.lead]
    roles[:end] = [*(Role.VERB if switches_off_a_check(word) else Role.SETTING for word in lead), *own]
    return roles


def _role_of_word(command: Command, place: int) -> Role:
    word, before = command.words[place], command.words[place - 1]
    # Unless the runner fetches it, a program with a subcommand or script says enough without its runner.
    is_needless = len(command.places) - command.runners > 1 and Effect.FOREIGN not in command.effects
    if is_needless and place in command.places[: command.runners]:
        return Role.OPTION
    if place in command.places or word in command.flags:
        return Role.VERB
    if place < command.places[-1] and switches_off_a_check(word):
        return Role.TARGET
    if place < max(command.places[-1], (command.inner_start or 0) - 1 if command.program == "ssh" else 0):
        return Role.TARGET if "://" in word else Role.SETTING
    if word.startswith("-"):
        return Role.TARGET if "://" in word else Role.OPTION
    if command.program in INERT or (before.startswith("-") and takes_text(command.program, before)):
        return Role.OPERAND if word.startswith(("@", "$")) else Role.TEXT
    is_a_count = (
        word.lstrip("+").isdigit() and len(before) > 2 and before[0] == "-" and before not in command.flags
    )
    return Role.TEXT if set(word) == {"_"} or is_a_count else Role.OPERAND


def _targets(words: tuple[str, ...], operands: list[int], inner_start: int | None) -> list[int]:
    if inner_start is not None:
        return [place for place in (inner_start - 1, inner_start) if place in operands]
    if "exec" in words[:5] and operands:
        # The container, and the program that runs in it.
        inner = words.index("--") + 1 if "--" in words else 0
        return [operands[0], inner] if inner in operands else operands[:2]
    if addresses := [place for place in operands if "://" in words[place]]:
        return addresses[-1:]
    free = [place for place in operands if not words[place - 1].startswith("-")]
    verbs = [place for place in free[:3] if VERB.fullmatch(words[place]) and of_verbs(words[place])]
    if verbs and not is_known(words[0]):
        return verbs[:1]
    free = free or [place for place in operands if not words[place].startswith("$")]
    if words[0] in ("cp", "mv", "scp", "rsync", "grep", "sed", "rg", "chmod", "chown", "ln", "awk", "jq"):
        return free[-1:]
    return free[:2] if words[0] == "git" else free[:1]


def shorten(text: str, width: int, measure: Callable[[str], int] = len) -> str:
    """`text` is an act's, already masked. `measure` gives the cells that a text takes."""
    if measure(text) <= width:
        return text
    line = _Line(roles_in(text[:4000]), width, measure)
    line.show(Role.VERB, 18, always=True)
    line.show(Role.TARGET, 5, always=True)
    line.complete_verbs()
    line.widen(Role.TARGET, 22)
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
        joined = joined.removeprefix(f"{_GAP} ")
        ends_cut = self._measure(joined) > self._width and _GAP in joined[:-2].rpartition(" ")[2]
        return joined.removesuffix(f" {_GAP}") if ends_cut else joined

    def _room(self) -> int:
        return self._width - self._measure(self.text())

    def show(self, role: Role, most: int, *, clip: bool = True, always: bool = False) -> None:
        """Adds each word of this role that fits, in at most `most` cells."""
        for at, (word, each) in enumerate(self._words):
            if each is role and self._shown[at] == _GAP and (clip or self._measure(word) <= most):
                self._shown[at] = _clipped(word, most, self._measure)
                if not always and self._room() < 0:
                    self._shown[at] = _GAP

    def complete_verbs(self) -> None:
        """A long subcommand says more than the ellipsis at the end, unlike a script's folder."""
        for at, (word, role) in enumerate(self._words):
            if role is Role.VERB and "/" not in word and (before := self._shown[at]) != word:
                self._shown[at] = word
                if self._room() < 0:
                    self._shown[at] = before

    def widen(self, role: Role, most: int) -> None:
        """Gives the room that is left to the cut words of this role."""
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
    if word.startswith("‹") and not re.match(r"‹[+-]", word):
        gist = re.sub(r"^‹(?:[\d,]+ \w+: )?|›$", "", word)
        return f"‹{_cut_middle(gist[risky_start(gist) :], width - 2, measure, 1)}›"
    if " " in word and not re.match(r"""["'](?:[/~]|\w:)""", word):
        return _cut_middle(word, width, measure, 1)
    if word.startswith("--") and "=" not in word:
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
