"""What a shell command's output says that the sandbox stopped."""

import re
from enum import Enum, auto
from typing import NamedTuple

REPORT_START, REPORT_END = "<sandbox_violations>", "</sandbox_violations>"
READ_ONLY = "ead-only file system"
"""Without its first letter, which some programs write in lower case."""
_MOST_LINES = 5
_LONGEST_LINE = 1000
# macOS also reports probes that do no harm, such as `sysctl-read` and `mach-lookup`.
_REPORTED = re.compile(
    r"deny(?:\(\d+\))? (?P<action>network-outbound|file-read|file-write)\S* (?P<target>.+?)"
    r"(?: \((?P<why>[^()]*)\))?$"
)
_PATH = re.compile(r"""['"\u2018]([^'"\u2018\u2019]+)['"\u2019]|(?<!\S)([^\s:]*[/.][^\s:]*): [Rr]ead-only""")


class Access(Enum):
    HOST = auto()
    DENIED_HOST = auto()
    """A host that the settings deny by name."""
    SOCKET = auto()
    READ = auto()
    WRITE = auto()


class Violation(NamedTuple):
    access: Access
    target: str
    """The host or path; empty if the line does not name it."""


def violation_in(line: str) -> Violation | None:
    line = line[:_LONGEST_LINE]
    if found := _REPORTED.search(line):
        target = found["target"]
        if found["action"] != "network-outbound":
            return Violation(Access.READ if found["action"] == "file-read" else Access.WRITE, target)
        if target.startswith("/"):
            return Violation(Access.SOCKET, target)
        access = Access.DENIED_HOST if "deny list" in (found["why"] or "") else Access.HOST
        return Violation(access, re.sub(r":\d+$", "", target))
    if READ_ONLY not in line:
        return None
    named = _PATH.search(line)
    return Violation(Access.WRITE, named[1] or named[2] if named else "")


def stopped_by_sandbox(output: str, *, failed: bool, sandboxed: bool | None) -> str:
    """The lines that say what was stopped; empty if nothing was. Older releases do not record `sandboxed`."""
    if sandboxed is False:
        return ""
    lines = []
    if output.endswith(f"\n{REPORT_END}"):
        _, opened, report = output.rpartition(f"{REPORT_START}\n")
        lines = [line for line in report.split("\n") if opened and violation_in(line)]
    if failed and sandboxed and not lines and READ_ONLY in output:
        # On Linux the client reports no file: a write just meets a read-only mount.
        lines = [line for line in output.split("\n") if READ_ONLY in line]
    return "\n".join(list(dict.fromkeys(lines))[:_MOST_LINES])
