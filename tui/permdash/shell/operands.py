"""The files that well-known commands read and write, as far as the client looks."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from permdash.phrases import word_set
from permdash.shell.script import CACHED_COMMANDS

SED_PRINTING = re.compile(r"sed -n \d+(?:,\d+)?p(?:;\d+(?:,\d+)?p)*(?: [^-]\S*)*")
"""The one use of sed that the client takes for reading its files."""
# Each reader with its options that take a value.
_READERS = {
    **dict.fromkeys(word_set("cat head tail ls wc diff stat file strings hexdump od nl base64 md5sum"), ""),
    **dict.fromkeys(word_set("sha1sum sha256sum uniq cd tac rev cmp comm fold fmt pr expand"), ""),
    "cut": "-d -f -c -b",
    "paste": "-d",
    "column": "-s -o -c",
    "sort": "-k",
}
# These take a pattern or a program before their files.
_FILTERS = {
    **dict.fromkeys(("grep", "egrep", "fgrep"), "-A -B -C -m --include --exclude --exclude-dir --max-count"),
    "rg": "-A -B -C -m -g -t -T -r --glob --type --type-not --max-count --max-depth --replace",
    "awk": "-F -v",
    "gawk": "-F -v",
    "sed": "",
    "jq": "--indent",
}
_WRITERS = ("rm", "rmdir", "mkdir", "touch", "tee")
_STREAMS = ("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/tty")


class Operands(NamedTuple):
    reads: Sequence[str] = ()
    writes: Sequence[str] = ()


@lru_cache(CACHED_COMMANDS)
def operands(words: tuple[str, ...]) -> Operands:
    """The result is shared, so leave it unchanged."""
    name, arguments = (words[0], words[1:]) if words else ("", ())
    if name in _READERS:
        default = {"cd": ["-" if "-" in arguments else "~"], "ls": ["."]}.get(name, [])
        return Operands(_positional(arguments, _READERS[name]) or default)
    if name in _WRITERS:
        return Operands(
            writes=[path for path in _positional(arguments) if name != "tee" or path not in _STREAMS]
        )
    if name in ("cp", "mv"):
        paths = _positional(arguments)
        # The client's own checks take what cp copies for written too, unless it is given an absolute path.
        only_last = name == "cp" and len(paths) == len(arguments) and any(path[:1] == "/" for path in paths)
        return Operands(paths[:-1], paths[-1:] if only_last else paths)
    if name in _FILTERS:
        paths = _filtered(arguments, _FILTERS[name]) or (["."] if name == "rg" else [])
        return Operands(paths, paths if name == "sed" and not SED_PRINTING.fullmatch(" ".join(words)) else ())
    if name == "find":
        first_test = next((at for at, each in enumerate(arguments) if each[:1] in "-(!"), len(arguments))
        compared = [path for test, path in pairwise(arguments) if test in ("-path", "-newer")]
        return Operands([*(arguments[:first_test] or ["."]), *compared])
    if name == "git" and arguments[:1] == ("diff",):
        return Operands(_positional(arguments[1:]))
    if name == "git" and arguments[:1] == ("grep",):
        return Operands(_filtered(arguments[1:], _FILTERS["grep"]))
    return Operands()


def _positional(arguments: Sequence[str], valued: str = "") -> list[str]:
    found = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            found += list(remaining)
        elif argument in valued.split():
            next(remaining, None)
        elif argument.startswith(("--file=", "--from-file=")):
            found.append(argument.partition("=")[2])
        elif not argument.startswith("-"):
            found.append(argument)
    return found


def _filtered(arguments: Sequence[str], valued: str) -> list[str]:
    paths = _positional(arguments, f"{valued} -e --regexp --expression")
    given_as_option = any(re.match(r"-[ef]$|--(?:regexp|expression|file)(?:=|$)", each) for each in arguments)
    included = [
        each.removeprefix("--include=") for each in arguments if re.fullmatch("--include=[^/]+", each)
    ]
    return (paths if given_as_option else paths[1:]) + included
