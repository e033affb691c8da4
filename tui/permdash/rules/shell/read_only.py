"""The commands that the client runs without a rule, because they only read."""

from permdash.rules.shell.script import SimpleCommand
from permdash.rules.shell.wrappers import transparent_layers

_WITH_ANY_OPTIONS = frozenset(
    [
        "basename",
        "cal",
        "cat",
        "cd",
        "cmp",
        "column",
        "comm",
        "cut",
        "df",
        "diff",
        "dirname",
        "du",
        "echo",
        "expand",
        "expr",
        "false",
        "fmt",
        "fold",
        "free",
        "groups",
        "head",
        "hexdump",
        "id",
        "locale",
        "ls",
        "nl",
        "nproc",
        "numfmt",
        "od",
        "paste",
        "pr",
        "readlink",
        "realpath",
        "rev",
        "seq",
        "sleep",
        "stat",
        "strings",
        "tac",
        "tail",
        "test",
        "tr",
        "true",
        "tsort",
        "type",
        "uname",
        "unexpand",
        "uptime",
        "wc",
        "which",
    ]
)
_WITH_SOME_OPTIONS = frozenset(
    [
        "arch",
        "base64",
        "date",
        "docker",
        "egrep",
        "fd",
        "fgrep",
        "file",
        "find",
        "git",
        "grep",
        "help",
        "history",
        "hostname",
        "ifconfig",
        "ip",
        "jq",
        "lsof",
        "man",
        "md5sum",
        "netstat",
        "pgrep",
        "printf",
        "ps",
        "pwd",
        "rg",
        "sed",
        "sha1sum",
        "sha256sum",
        "sort",
        "ss",
        "tput",
        "tree",
        "uniq",
        "whoami",
        "xargs",
    ]
)


def read_only(command: SimpleCommand) -> bool | None:
    """None where that depends on options that permdash has no record of."""
    words = command.words[transparent_layers(command.words) :]
    if command.assignments or not words:
        return False
    if words[0] in _WITH_ANY_OPTIONS:
        return True
    return None if words[0] in _WITH_SOME_OPTIONS else False
