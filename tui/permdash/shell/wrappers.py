"""Programs that run another command, and how far the rules see through them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from permdash.shell.script import CACHED_COMMANDS, SimpleCommand

_LOCALE = r"(?:LANG|LC_ALL|LC_CTYPE)=(?:C|POSIX|[\w]+\.(?i:utf-?8))"
_HARMLESS_NAMES = (
    "CI NODE_ENV LANGUAGE LC_TIME CHARSET TERM COLORTERM NO_COLOR FORCE_COLOR TZ LS_COLORS LSCOLORS "
    "GREP_COLOR GREP_COLORS GCC_COLORS TIME_STYLE BLOCK_SIZE BLOCKSIZE GOEXPERIMENT GOOS GOARCH "
    "CGO_ENABLED GO111MODULE "
    "RUST_BACKTRACE RUST_LOG PYTHONUNBUFFERED PYTHONDONTWRITEBYTECODE PYTEST_DISABLE_PLUGIN_AUTOLOAD "
    "PYTEST_DEBUG ANTHROPIC_API_KEY COLUMNS LINES CLICOLOR CLICOLOR_FORCE DEBIAN_FRONTEND GIT_TERMINAL_PROMPT"
).replace(" ", "|")
HARMLESS_ASSIGNMENT = re.compile(rf"{_LOCALE}|(?:{_HARMLESS_NAMES})=[\w./:-]+", re.ASCII)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*\+?=")

# What allow rules see through: each pattern matches a wrapper's words, up to the command that it runs.
_TRANSPARENT = re.compile(
    r"(?:timeout(?: (?:--foreground|--preserve-status|--verbose|-v"
    r"|(?:-[ks] ?|--(?:kill-after|signal)[ =])[\w.+-]+))*"
    r" \d+(?:\.\d+)?[smhd]?|time|nohup|builtin|noglob|command(?: -p)?|nice(?: -n -?\d+| -\d+)?"
    r"|stdbuf(?: -[ioe]\w+)+) (?!-)"
)
_TRANSPARENT_NAMES = frozenset(("timeout", "time", "nohup", "builtin", "noglob", "command", "nice", "stdbuf"))
# What deny and ask rules also see through: the options that take a value, and how many operands follow.
_LAUNCHERS = {
    "sudo": ("-u -g -h -p -C -D -R -T -U -r -t --user --group", 0),
    "doas": ("-u -C", 0),
    "pkexec": ("--user", 0),
    "env": ("-u -C --unset --chdir", 0),
    "exec": ("-a", 0),
    "xargs": ("-I -n -P -L -d -E -s -a", 0),
    "watch": ("-n --interval", 0),
    "ionice": ("-c -n", 0),
    "strace": ("-e -o -p -s", 0),
    "ltrace": ("-e -o -p -s", 0),
    "time": ("-f -o", 0),
    "nice": ("-n", 0),
    "timeout": ("-k -s --kill-after --signal", 1),
    "flock": ("-w -E", 1),
    "taskset": ("", 1),
    "chrt": ("", 1),
    **dict.fromkeys(("setsid", "nohup", "unshare", "nsenter", "script"), ("", 0)),
}
_RUN_ONE_STRING = ("watch", "script", "flock", "env")
_MOST_LAYERS = 16


def _past_transparent(words: Sequence[str], start: int) -> int:
    if start >= len(words) or words[start] not in _TRANSPARENT_NAMES:
        return start
    found = _TRANSPARENT.match(" ".join(word.replace(" ", "_") for word in words[start : start + 12]))
    return start + found[0].count(" ") if found else start


def _past_launcher(words: Sequence[str], start: int) -> int:
    if _ASSIGNMENT.match(words[start]):
        return start + 1
    name = words[start].rpartition("/")[2]
    if name not in _LAUNCHERS:
        return start
    valued, operands = _LAUNCHERS[name]
    position = start + 1
    while position < len(words) and words[position].startswith("-"):
        position += 2 if words[position] in valued.split() else 1
    return position + operands


def transparent_layers(words: Sequence[str]) -> int:
    """How many leading words are wrappers such as `timeout 5`, which allow rules see through."""
    if not words or words[0] not in _TRANSPARENT_NAMES:
        return 0
    start = 0
    while (past := _past_transparent(words, start)) > start:
        start = past
    return start


def _layers(words: Sequence[str]) -> list[Sequence[str]]:
    layers: list[Sequence[str]] = []
    while words and len(layers) < _MOST_LAYERS:
        layers.append(words)
        past = _past_transparent(words, 0) or _past_launcher(words, 0)
        if not past:
            break
        inner = words[past:]
        words = [*inner[0].split(), *inner[1:]] if inner and words[0] in _RUN_ONE_STRING else inner
    return layers


def unwrapped(words: Sequence[str]) -> tuple[str, ...]:
    """The words of the command that finally runs, without `sudo`, `env A=1`, `timeout 5` and the like."""
    layers = _layers(words)
    return tuple(layers[-1] if layers else words)


def start_to_allow(command: SimpleCommand) -> int:
    """How many of its leading assignments and arguments an allow rule need not mention."""
    for position, assignment in enumerate(command.assignments):
        if not HARMLESS_ASSIGNMENT.fullmatch(assignment.raw):
            return position
    return len(command.assignments) + transparent_layers(command.words)


@lru_cache(CACHED_COMMANDS)
def spellings_to_allow(command: SimpleCommand) -> tuple[str, ...]:
    """The texts that an allow rule may match."""
    spellings = [command.spelling()]
    if start := start_to_allow(command):
        spellings.append(command.spelling(start))
    if not command.expands:
        spellings.append(command.text)
    return tuple(dict.fromkeys(spellings))


@lru_cache(CACHED_COMMANDS)
def spellings_to_restrict(command: SimpleCommand) -> tuple[str, ...]:
    """The texts that a deny or ask rule may match."""
    spellings = [*spellings_to_allow(command), command.spelling(len(command.assignments))]
    for name, *arguments in _layers(command.words):
        spellings += (" ".join((each, *arguments)) for each in (name, name.rpartition("/")[2]))
    return tuple(dict.fromkeys(spellings))


@lru_cache(CACHED_COMMANDS)
def raw_spellings(command: SimpleCommand) -> tuple[str, ...]:
    """The texts as typed, within each wrapper. The client tries these in some contexts only."""
    typed = [word.raw for word in command.arguments]
    texts = [command.text]
    for layer in _layers(command.words):
        start = max(len(typed) - len(layer), 0)
        texts.append(command.written(len(command.assignments) + start))
        if typed[start] != command.words[start]:
            texts.append(" ".join(typed[start:]))
    return tuple(dict.fromkeys(texts))
