"""Ways in which a deny or ask rule for Bash misses commands that its author meant it to stop.

Each is only a suspicion. `leaks` puts its command to the matcher.
"""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from permdash.checks.examples import example_command
from permdash.phrases import word_set
from permdash.rules.syntax import SHELL_PARAMETERS, spell, with_wildcard
from permdash.shell.wrappers import unwrapped

_LONGEST = 300
_COMPLEX_SYNTAX = re.compile(r"""["'`(){}\\\n]""")
_REDIRECT = re.compile(r"(?P<command>.*?) ?[\d&]?(?P<operator>>>?) ?(?P<target>[^\s>&|]*)(?: \*)?")
_COLON = re.compile(r"([a-z][\w.-]*|(?:git|docker|kubectl|gh|npm|terraform|helm) [a-z-]+):(?!//)(\S.*| .+)")
_SQL = re.compile(r"(?:DROP|TRUNCATE|DELETE FROM|ALTER TABLE)\b|drop (?:table|database)\b")
_AWS_VERB = re.compile(r"aws (?!s3 )[\w-]+ (?:delete|terminate|create|put|update|modify|remove|stop|detach)")
_VARIANTS = {"mkfs": "mkfs.ext4", "fsck": "fsck.ext4", "newfs": "newfs_apfs"}
_BUNDLED = {"rm -r": "f", "rm -R": "f", "git clean -f": "d"}
_NEEDS_ARGUMENTS = re.compile(
    r"(?:sudo )?(?:sudo|su|dd|mkfs|fdisk|rm|rmdir|shred|curl|wget|ssh|scp|nc|kill|killall|pkill|eval|shutdown"
    r"|ch(?:mod|own)(?: -R)?(?: \d+)?|git (?:push|reset|rebase|clean|commit|merge)|(?:npm|yarn|pnpm) publish"
    r"|(?:kubectl|docker|helm|brew|apt|apt-get) (?:delete|rm|rmi|remove|uninstall|install)"
    r"|terraform (?:apply|destroy))"
)
# Whatever follows their operands belongs to another command, so a flag cannot move there.
_RUN_THEIR_OPERANDS = re.compile(r"(?:python[\d.]*|node|ruby|perl|php|(?:ba|z)?sh|pwsh|powershell|ssh|git)")
_HARMLESS = re.compile(r"[* ]*|(?:cd|pushd|popd|echo|true|exit|ls|pwd|sleep)(?:[ *].*)?")
_TASK_RUNNERS = re.compile(
    r"(?:(?:npm|yarn|pnpm|bun) run|(?:bundle exec |bin/)?(?:rake|rails)|php artisan) \w+"
)
_FLAGS_ANYWHERE = word_set("curl wget find rsync sed")
_NEVER_LAST = re.compile(
    r"^(?:docker (?:run|exec)|(?:sudo )?ch(?:mod|own)|ssh|sudo -)|^curl .* -[du] \*$"
    r"|(?:^| )(?:-[cemoCFHTX]|-exec(?: \w+)?|-i?name|--data\S*|--output|sudo|xargs|tee) \*$"
)


class Leak(NamedTuple):
    target: str
    """A command or a path that the rule should have stopped."""
    reason: str
    rules: tuple[str, ...] = ()
    """The rules that should stop it. Empty if no rule can."""
    minor: bool = False
    """The command is an unusual spelling of what the rule names."""
    spans_commands: bool = False
    """The pattern reaches across a redirect or a sequence."""
    tool: str = "Bash"


def command_leaks(content: str) -> Iterator[Leak]:
    if len(content) > _LONGEST or _COMPLEX_SYNTAX.search(content):
        return
    pattern = " ".join(with_wildcard(content).split())
    if _SQL.match(pattern):
        statement = pattern.removesuffix("*").rstrip()
        reason = "SQL is an argument of a command, so the pattern must have a * before it."
        yield _leak(reason, f"*{statement}*", f'psql -c "{example_command(statement)} x"')
    elif ">" in pattern:
        yield from _redirect(pattern)
    elif re.search(r"&&|;|\|\|", pattern):
        yield from _sequence(pattern)
    elif "|" in pattern:
        yield from _pipe(pattern)
    elif (colon := _COLON.fullmatch(pattern)) and colon[1] not in SHELL_PARAMETERS:
        yield _colon(colon[1], colon[2].strip())
    elif "*" not in pattern:
        yield from _exact(pattern)
    else:
        yield from _cut_word(pattern, content)
        yield from _variant(pattern)
        yield from _later_flag(pattern)
        yield from _later_operand(pattern)
        yield from _closing_star(pattern)


def _leak(reason: str, pattern: str, command: str = "", *, minor: bool = False) -> Leak:
    return Leak(command or example_command(pattern), reason, _rules(pattern), minor)


def _rules(*patterns: str) -> tuple[str, ...]:
    completed = (each for pattern in patterns for each in (pattern, _without_closing_star(pattern)))
    return tuple(spell("Bash", each) for each in completed if each)


def _redirect(pattern: str) -> Iterator[Leak]:
    if not (found := _REDIRECT.fullmatch(pattern)):
        return
    command, target = found["command"], found["target"]
    reason = "Redirects are taken off before a command is matched. Only an Edit deny rule sees them,"
    reason += " and it stops the file tools too."
    if not command.strip(" *"):
        command = "echo *"
    elif "*" not in pattern:
        yield Leak(pattern, reason)
        return
    rules: tuple[str, ...] = ()
    if target.lstrip("*").strip("/"):
        rules = (spell("Edit", f"/{target}" if target.startswith("/") else target),)
    example = example_command(f"{command} {found['operator']} {target or '*'}")
    yield Leak(example, reason, rules, spans_commands=True)


def _sequence(pattern: str) -> Iterator[Leak]:
    """The fix stops the last command that does something, wherever it stands."""
    spaced = re.sub(r" ?(&&|;|\|\|) ?", r" \1 ", pattern).strip()
    commands = [each.strip() for each in re.split(r"&&|;|\|\|", pattern)]
    acting = [each for each in commands if not _HARMLESS.fullmatch(each)]
    example = example_command(spaced if commands[0] else f"* {spaced}").replace(" ;", ";")
    reason = "Each command of a sequence is matched alone, so a rule must stop one of them wherever it runs."
    yield Leak(example, reason, _rules(*acting[-1:]), spans_commands=True)


def _pipe(pattern: str) -> Iterator[Leak]:
    stages = [stage.strip() for stage in pattern.split("|")]
    if not all(stages[1:]):
        return
    spaced = " | ".join(stages)
    if not stages[0]:
        yield _leak("It leaves no room for the command before the pipe.", f"*{spaced}")
        return
    if re.fullmatch(r"curl|wget|iwr|irm|echo|cat", stages[0]):
        yield _leak("It leaves no room for arguments before the pipe.", spaced.replace(" |", " * |", 1))
    elif "*" not in pattern:
        return
    elif spaced != pattern:
        yield _leak("A pipe is matched with a space on either side.", spaced)
    else:
        reason = "A pattern is not tried across a pipe when each command is allowed or only reads."
        yield Leak(example_command(pattern), reason)
    yield from _closing_star(spaced)


def _colon(head: str, rest: str) -> Leak:
    reason = "A colon stands for arguments only in a closing :*; this one must be typed."
    rest = rest if rest.endswith("*") else f"{rest} *"
    patterns = [f"{head} {rest}"]
    if head == "git push" and not rest.startswith("*"):
        patterns.insert(0, f"{head} * {rest}")
    command = example_command(patterns[0].removesuffix(" *"))
    return Leak(command, reason, _rules(*patterns))


def _exact(command: str) -> Iterator[Leak]:
    ends_in_flag = re.search(r" (?:-[a-zA-Z]{1,3}|--force|--hard|--no-verify|--delete)$", command)
    if _NEEDS_ARGUMENTS.fullmatch(command) or (ends_in_flag and _NEEDS_ARGUMENTS.match(command)):
        yield _leak("Without a * it matches only this very command, with no argument.", f"{command} *")


def _cut_word(pattern: str, content: str) -> Iterator[Leak]:
    """A prefix that ends where its last word would go on."""
    stem = pattern.removesuffix(" *")
    if "*" in stem:
        return
    reason, last = "A prefix matches whole words only.", stem.rpartition(" ")[2]
    if letter := _BUNDLED.get(stem.removeprefix("sudo ")):
        yield _leak(reason, f"{stem}*", f"{stem}{letter} x")
    if _AWS_VERB.fullmatch(stem):
        yield _leak(reason, f"{stem}-*", f"{stem}-x")
    if last.endswith("=") or (content.endswith(":*") and re.search(r"/$|\w[-_.:@]$", last)):
        yield _leak(reason, f"{stem}*", f"{stem}x")
    elif not content.endswith(":*") or " " not in stem:
        return
    elif last in ("http", "https", "s3", "gs"):
        yield _leak(reason, f"{stem}://*")
    elif "://" in last or re.search(r"(?:^| )rm -\w*[rR]\w* (?:~|\$HOME|/\w+)$", stem):
        yield _leak(reason, f"{stem}/*")
    elif last.rpartition("/")[2] == ".env":
        yield _leak(reason, f"{stem}.*", f"{stem}.local")
    elif _TASK_RUNNERS.fullmatch(stem):
        yield _leak("A closing :* stands for arguments, not for a colon.", f"{stem}:**", minor=True)


def _variant(pattern: str) -> Iterator[Leak]:
    """A program that is usually run under a longer name."""
    reason = "A program's name is matched as a whole word."
    found = re.fullmatch(r"(sudo )?(\w+) (.*)", pattern)
    lead, program, rest = found.groups("") if found else ("", "", "")
    if program in _VARIANTS and rest == "*":
        variant = _VARIANTS[program]
        yield _leak(reason, f"{lead}{variant[: len(program) + 1]}*", f"{lead}{variant} x")
    elif program in ("python", "pip"):
        yield _leak(reason, f"{lead}{program}3 {rest}")


def _later_flag(pattern: str) -> Iterator[Leak]:
    stem = pattern.removesuffix("*").rstrip()
    words = stem.split()
    head = list(takewhile(lambda word: not word.startswith("-"), words))
    flags, program = words[len(head) :], " ".join(unwrapped(head))
    if "*" in stem or not (program and flags) or _RUN_THEIR_OPERANDS.fullmatch(program):
        return
    start = " ".join(head)
    if program == "rm" and len(flags) == 1 and re.fullmatch(r"-\w\w", flags[0]):
        swapped = f"{start} -{flags[0][:0:-1]}{pattern[len(stem) :]}"
        reason = "Flags are matched only in the order written."
        yield _leak(reason, swapped, example_command(f"{swapped.rstrip(' *')} *"), minor=True)
    # A value may follow the flag, as in `-X DELETE`; an operand, such as a branch, may not.
    only_flags = all(re.fullmatch(r"--?\w\S*|[A-Z]+", word) for word in flags)
    if only_flags and (" " in program or flags[0].startswith("--") or program in _FLAGS_ANYWHERE):
        later = f"{start} *{pattern[len(start) :]}"
        command = example_command(later if _NEVER_LAST.search(later) else later.removesuffix(" *"))
        yield _leak("The flag can also come later in the command.", later, command)


def _later_operand(pattern: str) -> Iterator[Leak]:
    """An operand that the rule puts first, although others usually stand before it."""
    if found := re.fullmatch(r"((?:sudo )?dd) (of=\S*(?: \*)?)", pattern):
        command = example_command(f"{found[1]} if=x {found[2].removesuffix(' *')}")
        yield _leak("The operands can come in any order.", f"{found[1]} * {found[2]}", command)
    elif found := re.fullmatch(r"((?:sudo )?ch(?:mod|own)) ([\w+=]+ \*)", pattern):
        command = example_command(f"{found[1]} -R {found[2]}")
        yield _leak("A flag can come first.", f"{found[1]} -* {found[2]}", command, minor=True)


def _closing_star(pattern: str) -> Iterator[Leak]:
    if stem := _without_closing_star(pattern):
        yield _leak("Beside another *, a closing * needs at least one argument.", stem)


def _without_closing_star(pattern: str) -> str | None:
    """The pattern for a command that ends where the closing star starts, if one may and is not matched."""
    stem = pattern.removesuffix(" *")
    last = stem.rpartition(" ")[2]
    if stem == pattern or "*" not in stem or last.endswith(("*", "|")) or _NEVER_LAST.search(pattern):
        return None
    # `* sudo *` names a program, which does nothing without arguments.
    return stem if last.startswith("-") or "|" in stem or not stem.startswith("*") else None
