"""What each command in a shell call does, reduced to the words that are safe to put in a rule.

The model wrote the call, so a word is carried over only if it is plain, is no secret and is not free text.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from permdash.claude.calls import Call
from permdash.denials.addresses import Destination
from permdash.denials.destinations import destination_of
from permdash.fixes.programs import (
    DANGEROUS_FLAGS,
    DESTROYING_SQL,
    DESTROYING_VERBS,
    GENERAL_PROGRAMS,
    INTERPRETERS,
    OUTWARD_VERBS,
    QUERYING_PROGRAMS,
    READING_VERBS,
    RUNNERS,
    program_of,
    subcommand_depth,
    takes_text,
    takes_value,
)
from permdash.shell.parsing import simple_commands
from permdash.shell.read_only import read_only
from permdash.shell.script import SimpleCommand
from permdash.shell.wrappers import unwrapped
from permdash.text import secrets_in

_PLAIN = r"(?a)[\w@%+=:,./~^-]{1,160}"
_RANDOM = r"(?=[A-Za-z]{0,40}\d)(?=\d{0,40}[A-Za-z])[A-Za-z0-9]{20}|[A-Za-z]{32}"
_SENTENCE = r"(?:[A-Za-z]{2,30}[-_+,]){5}[A-Za-z]"
_SUBCOMMAND = r"[a-z][a-z0-9:_-]{0,39}"
_ABOUT_SECRETS = r"(?i)secret|passw|token|credential|vault|login|\bauth\b|\bkv\b"
_SETS = r"\b(?:set|put|create|add|update|write|login|chpasswd|htpasswd)\b"
_MOST_BARE_WORDS = 3
_MOST_RUNNERS = 20
_LONGEST = 240


@dataclass(frozen=True)
class Action:
    command: SimpleCommand
    head: tuple[str, ...]
    """The program and its subcommands or script, such as `git push`."""
    gap: int | None
    """Where in the head the command has options, as in `git -C x push`."""
    flag: str | None
    """The option that makes it dangerous, such as `--force`."""
    carried: tuple[str, ...]
    """Its leading words, up to the first that may not go into a rule."""
    destination: Destination | None

    @property
    def whole(self) -> bool:
        return len(self.carried) == len(self.command.assignments) + len(self.command.words)

    @property
    def program(self) -> str:
        return program_of(self.head[0])

    @property
    def name(self) -> str:
        return " ".join((*self.head, *filter(None, [self.flag])))

    @property
    def verbs(self) -> set[str]:
        return {part for word in (self.program, *self.head[1:]) for part in re.split("[-:_./]", word)}

    @property
    def destroys(self) -> bool:
        return bool(
            self.flag or self.verbs & DESTROYING_VERBS or re.search(DESTROYING_SQL, self.command.text)
        )

    @property
    def only_reads(self) -> bool:
        """Whatever its further arguments are."""
        reads = self.program in QUERYING_PROGRAMS and self.head[-1].partition("-")[0] in READING_VERBS
        return reads and not re.search(_ABOUT_SECRETS, self.command.text)

    @property
    def runs_its_input(self) -> bool:
        return program_of(self.head[-1]) in INTERPRETERS or "xargs" in self.command.words[:2]

    @property
    def is_general(self) -> bool:
        """Its name alone says nothing of what it does."""
        return len(self.head) == 1 and not self.flag and self.program in GENERAL_PROGRAMS

    @property
    def weight(self) -> int:
        """How likely it is the part that mattered."""
        if self.destination or self.destroys or self.verbs & OUTWARD_VERBS:
            return 3
        if read_only(self.command) or self.program in ("cd", "pushd", "export", "set", "source"):
            return 0
        return 1 if self.is_general or self.only_reads else 2


def actions_of(call: Call) -> list[Action]:
    """A command whose program cannot be named is left out."""
    secrets = secrets_in(call.target[:20_000])
    found = (_action(command, secrets) for command in simple_commands(call.target).commands[:40])
    return [action for action in found if action]


def culprits(actions: Sequence[Action]) -> list[Action]:
    """The parts that a denial was most likely about."""
    top = max((action.weight for action in actions), default=0)
    heaviest = [action for action in actions if action.weight == top]
    if top == 0:
        heaviest = [each for each in heaviest if each.program != "cd"][:1]
    return heaviest[-3:] if top == 3 else heaviest[-1:]


def is_plain(word: str) -> bool:
    return bool(re.fullmatch(_PLAIN, word)) and not (
        re.search(_RANDOM, word) or re.search(_SENTENCE, word) or secrets_in(word)
    )


def _action(command: SimpleCommand, secrets: list[str]) -> Action | None:
    def safe(word: str) -> bool:
        return is_plain(word) and not any(secret in word for secret in secrets)

    words = unwrapped(command.words)
    if not words or not safe(words[0]):
        return None
    places = [place for place in _head_places(words) if safe(words[place])]
    head = tuple(words[place] for place in places)
    gap = next((at for at, place in enumerate(places) if place != at), None)
    program = program_of(words[0])
    dangerous = DANGEROUS_FLAGS.get(" ".join((program, *head[1:2]))) or DANGEROUS_FLAGS.get(program)
    flags = (
        word for word in words[1:] if re.fullmatch(dangerous or DANGEROUS_FLAGS[""], word) and safe(word)
    )
    written = [word.raw for word in (*command.assignments, *command.arguments)]
    head_ends = max(0, len(written) - len(words)) + places[-1] + 1
    carried = written[: _carried(written, head_ends, " ".join((program, *head[1:])))]
    carried = carried[: next((at for at, word in enumerate(carried) if not safe(_unquoted(word))), None)]
    destination = destination_of(Call("Bash", {"command": command.text}))
    return Action(command, head, gap, next(flags, None), tuple(carried), destination)


def _unquoted(word: str) -> str:
    return word[1:-1] if len(word) > 2 and word[0] == word[-1] and word[0] in "'\"" else word


def _head_places(words: Sequence[str], start: int = 0) -> Iterator[int]:
    yield start
    head, place = [program_of(words[start])], start + 1
    if head[0] in INTERPRETERS and words[place : place + 1] != ("-m",):
        if words[place:] and not words[place].startswith("-") and start < _MOST_RUNNERS:
            yield from _head_places(words, place)
        return
    while place < len(words) and start < _MOST_RUNNERS:
        word, runner = words[place], " ".join(head) in RUNNERS
        if not runner and len(head) > subcommand_depth(head):
            return
        if word.startswith("-") and head != ["python"]:
            # Past the first subcommand, what follows an option is no longer part of the name.
            if len(head) > 1 and not runner and head[0] not in ("docker", "podman"):
                return
            place += 2 if takes_value(head[0], word) else 1
        elif runner:
            yield from _head_places(words, place)
            return
        elif re.fullmatch(_SUBCOMMAND, word) or word == "-m":
            yield place
            head.append(word)
            place += 1
        else:
            return


def _carried(written: Sequence[str], head_ends: int, name: str) -> int:
    """How many leading words are neither free text nor a secret's value."""
    if re.search(_SETS, name) and re.search(_ABOUT_SECRETS, " ".join(written)):
        return head_ends
    bare = length = 0
    for at, word in enumerate(written):
        length += len(word) + 1
        if length > _LONGEST:
            return at
        if at < head_ends:
            continue
        before = written[at - 1]
        option = re.match(r"--[^=]+(?==)|-[a-zA-Z](?=[a-zA-Z]{2}|[^a-zA-Z])", word)
        setting = "=" in word and not word.startswith("-") and re.search(_SETS, name)
        if takes_text(name, before) or (option and takes_text(name, option[0])) or setting:
            return at
        bare += _unquoted(word).isalpha() and not before.startswith("-")
        if bare > _MOST_BARE_WORDS or (name in ("echo", "printf") and not word.startswith("-")):
            return head_ends
    return len(written)
