"""Ask and deny rules for a shell command: first the act on its target, then all of its kind.

Every pattern has a wildcard, because an exact ask rule would beat a wildcard deny rule.
"""

import re
from collections.abc import Iterator
from itertools import takewhile

from permdash.denials.act.commands import Command
from permdash.denials.act.effect_tables import INERT, is_known, switches_off_a_check
from permdash.denials.act.effects import Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.paths import holds_credentials, is_own_settings
from permdash.denials.act.patterns import is_lasting_branch
from permdash.denials.act.programs import FILE_READERS, FILE_REMOVERS, FILE_WRITERS, WEB_CLIENTS
from permdash.denials.destinations import destinations_in
from permdash.fixes.queries import change_opening
from permdash.fixes.subject import Subject, is_over_ssh
from permdash.fixes.wording import Wording
from permdash.fixes.words import WordKind, is_plain
from permdash.rules.syntax import spell
from permdash.shell.outline import unquoted

GENERAL_PROGRAMS = (
    FILE_READERS | FILE_REMOVERS | FILE_WRITERS | INERT | {"ls", "find", "tar", "chmod", "chown"}
)
"""Their name alone says nothing of what they do."""
_MOST_PREFIXES = 4
_GOES_SOMEWHERE = effects("send fetch remote query publish foreign repoint")


def restrictions(subject: Subject, act: Act) -> list[list[str]]:
    """Two steps, each a list of rules to try, best first."""
    command = act.via if is_over_ssh(act) else act.command
    if not command:
        return []
    if command.runs_its_input and act.feeders and Effect.FETCH in act.feeders[0].effects:
        command = act.feeders[0]
    wording = subject.wording(command)
    if not wording.name:
        return [list(_for_files(subject, act)), []]
    narrow = _remote_command(subject, act, wording) if command is act.via else _on_its_target(wording)
    patterns = [[spell("Bash", each) for each in step] for step in (narrow, _of_its_kind(wording))]
    # One of several acts is not left out of the first step for want of a narrower rule.
    fallback = patterns[1] if len(subject.acts) > 1 else []
    return [[*_for_files(subject, act), *patterns[0], *fallback], patterns[1]]


def _for_files(subject: Subject, act: Act) -> Iterator[str]:
    """With `cat` or `echo`, what matters is the file."""
    if not act.command or act.via or (act.command.words and act.command.program not in GENERAL_PROGRAMS):
        return
    command, folder = subject.wording(act.command, act).command, subject.folder_of(act)
    written = [*command.outputs, *filter(None, [edited_file(command)])]
    if command.program in FILE_WRITERS and Effect.SELF in command.effects:
        written += filter(is_own_settings, command.operands[0 if command.program == "mv" else -1 :])
    edits = [subject.path_rule("Edit", path, folder) for path in written]
    reads = [subject.path_rule("Read", path, folder) for path in filter(None, [read_file(command)])]
    yield from filter(None, reads + edits if Effect.SECRET in command.effects else edits + reads)


def edited_file(command: Command) -> str | None:
    """The one file that `tee` or `sed -i` changes."""
    operands = [word for word in command.operands if word]
    if command.program == "tee" and len(operands) == 1:
        return operands[0]
    return operands[1] if command.program == "sed" and command.flags and len(operands) == 2 else None


def read_file(command: Command) -> str | None:
    """The file that it shows in full, or takes a credential from."""
    if command.program == "cp" and Effect.SECRET in command.effects:
        return next(iter(command.operands), None)
    if command.program not in FILE_READERS or edited_file(command):
        return None
    if Effect.WRITE in command.effects and Effect.SECRET not in command.effects:
        return None
    if command.program in ("cat", "head", "tail", "less", "base64"):
        return next(reversed(command.operands), None)
    if Effect.SECRET not in command.effects or len(command.operands) < 2:
        return None
    paths = command.operands[1:]
    named = (path for path in paths if holds_credentials(path) and ("/" in path or path == paths[-1]))
    return next(named, paths[-1] if re.search(r"\w\.\w+$", paths[-1]) else None)


def _name(wording: Wording) -> str:
    """With a * where options stand between its words, as in `git -C x push`."""
    command = wording.command
    words = [command.head[0]]
    if "/" in words[0] and command.program in GENERAL_PROGRAMS:
        words = [command.program]
    for before, place in zip(command.places, command.places[1:], strict=False):
        words += ["*"] * (place > before + 1) + [command.words[place]]
    return " ".join(words)


def _ended(pattern: str) -> str:
    """With further arguments allowed. Only a rule's sole wildcard may also match no argument at all."""
    pattern = re.sub(r"\*(?: \*)+", "*", pattern)
    if pattern.endswith("*"):
        return pattern
    return f"{pattern}*" if "*" in pattern else f"{pattern} *"


def _on_its_target(wording: Wording) -> Iterator[str]:
    command, name = wording.command, _name(wording)
    destination = next(destinations_in(command), None)
    if destination and (
        command.program in WEB_CLIENTS or not command.effects.isdisjoint(_GOES_SOMEWHERE | {Effect.PUSH})
    ):
        yield f"{name} *{destination.name}*"
    if command.runs_its_input:
        return
    if change := next(filter(None, map(change_opening, wording.queries)), None):
        yield f"{name} *{change} *"
    settings = [
        word.exact for word in wording.words[: command.lead] if word.kind is WordKind.PLAIN and word.exact
    ]
    if Effect.BYPASS in command.effects and not command.flags and len(settings) == command.lead > 0:
        yield _ended(f"{' '.join(settings)} {name}")
    for word in wording.words[command.lead : command.lead + command.places[-1]]:
        if word.exact and switches_off_a_check(word.exact):
            yield f"{command.program} *{word.exact}*"
    words = _leading_arguments(wording)
    if command.name == "git push" and not command.flags:
        words = _push_target(words)
        gap = "*" if words and command.arguments[0].startswith("-") else ""
        yield _ended(f"{name} {gap}{' '.join(words)}".strip())
    if len(words) < len(command.arguments):
        yield from (f"{name} *{mark}*" for mark in _later_marks(wording, len(words)))
    yield from _prefixes(command, name, words)


def _prefixes(command: Command, name: str, words: list[str]) -> Iterator[str]:
    """Its leading words up to each that tells something, longest first, and then its last path alone."""
    targets = [word for word in words if word[:1] != "-" and re.search(r"\w", word)]
    if not targets and command.program in GENERAL_PROGRAMS:
        return
    ends = [at for at, word in enumerate(words, 1) if word in targets or word in command.flags]
    if not ends and not command.operands:
        yield _ended(name)
    for end in ends[::-1][:_MOST_PREFIXES]:
        # Without the flag that makes it dangerous, the rule would stop harmless calls too.
        later = [flag for flag in command.flags if flag not in command.arguments[:end]][:1]
        if all(map(is_plain, later)):
            yield _ended(" ".join((name, *words[:end], *(f"*{flag}" for flag in later))))
        if end == ends[-1]:
            yield from (f"{name} *{word}*" for word in targets[-1:] if "/" in word)


def _later_marks(wording: Wording, skipped: int) -> Iterator[str]:
    """What tells it from others of its kind, where the arguments that can be spelt in a row do not."""
    command = wording.command
    telling = [*command.operands, *(() if command.program in GENERAL_PROGRAMS else command.flags)]
    if any(word and word in telling for word in command.arguments[:skipped]):
        return
    arguments = list(zip(command.arguments, wording.words[-len(command.arguments) :], strict=True))
    plain = [value for value, word in arguments if word.kind is WordKind.PLAIN]
    yield from (flag for flag in command.flags if flag in plain and flag.startswith("--"))
    yield from (value for value, word in arguments if word.exact and re.fullmatch(r"\$\w+", value))
    paths = (value for value in reversed(command.operands) if re.search(r"\w[./]\w", value))
    yield from (path for path in paths if path in plain)


def _push_target(arguments: list[str]) -> list[str]:
    """The remote and the branch. A push to another remote than `origin` is about that remote."""
    operands = [word for word in arguments if not word.startswith("-")]
    if operands[:1] == ["origin"] or is_lasting_branch("".join(operands[1:2])):
        return operands[:2]
    return operands[:1]


def _leading_arguments(wording: Wording) -> list[str]:
    """Opened and unquoted, up to the first that a rule cannot spell."""
    words = []
    for word in wording.words[len(wording.words) - len(wording.command.arguments) :]:
        if word.kind not in (WordKind.PLAIN, WordKind.ID) or not word.opened:
            break
        # Another count or port should not get past a rule that tightens.
        is_a_count = word.opened.isdigit() and word.opened not in wording.command.flags
        words.append("*" if is_a_count else unquoted(word.opened))
    return words


def _remote_command(subject: Subject, act: Act, wording: Wording) -> Iterator[str]:
    destination = next(destinations_in(wording.command), None)
    inner = subject.wording(act.command) if act.command else None
    if destination and inner and inner.name:
        yield f"{wording.name} *{destination.name} *{_name(inner)}{' ' * bool(inner.command.arguments)}*"


def _of_its_kind(wording: Wording) -> Iterator[str]:
    command, name = wording.command, _name(wording)
    spelt = {word.exact for word in wording.words}
    for flag in [each for each in command.flags if each in spelt][:1]:
        if flag[0] in ":+":
            yield f"{name} * {flag[0]}*"
        yield f"{name} *{flag.partition('=')[0]}*" if re.match(r"--.", flag) else _ended(f"{name} {flag}")
        yield f"{name} * {flag}*"
    if command.program in GENERAL_PROGRAMS:
        return
    if (destination := next(destinations_in(command), None)) and command.program in WEB_CLIENTS | {"ssh"}:
        yield f"{name} *{destination.name}*"
    if command.runs_its_input and command.arguments[:1] in (("-c",), ("-e",), ("-",)):
        yield f"{name} {command.arguments[0]} *"
    if command.runs_its_input:
        return
    if command.name == "git push" and command.operands[:1] == ["origin"] and "origin" in spelt:
        yield f"{name} *origin *"
    if not is_known(command.program) and len(command.places) == 1:
        # Its first bare words are most likely subcommands.
        bare = takewhile(lambda word: word in spelt and word.isalpha(), command.arguments[:2])
        name = " ".join((name, *bare))
    yield _ended(name)
