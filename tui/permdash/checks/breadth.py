"""How much further an allow rule or a directory reaches than it seems to."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from permdash.checks.examples import example_command
from permdash.checks.model import Severity
from permdash.checks.open_commands import open_ending
from permdash.claude.calls import SHELL_TOOLS
from permdash.phrases import word_set
from permdash.rules.containment import has_path
from permdash.rules.permissions import PermissionRule
from permdash.rules.suspension import suspension
from permdash.rules.syntax import with_wildcard

_ANY_GIT = "run any git command, and through it any code,"
_ANY_REQUEST = "change or delete what your account can"
_REACH = {
    program: reach
    for programs, reach in (
        ("rm", "delete anything"),
        ("curl wget scp rsync nc", "send data anywhere"),
        ("git", "force-push and discard work"),
        ("docker podman", "mount any folder"),
        ("aws gcloud az kubectl terraform helm gh", _ANY_REQUEST),
    )
    for program in word_set(programs)
}
# Patterns that seem to name one action, with an ending that does another.
_OPEN_ACTIONS = (
    (r"git -C", _ANY_GIT, ". push --force"),
    (r"git -C \S+|git --no-pager", _ANY_GIT, "push --force"),
    (r"git -c", _ANY_GIT, "alias.x=!sh x"),
    (r"git config(?: --global| --local)?", "set programs for git to run", "core.fsmonitor ./x.sh"),
    (r"(?:gh|glab) api", _ANY_REQUEST, "-X DELETE repos/x/x"),
    (r"(?:gh|glab) api (?:-X|--method)", _ANY_REQUEST, "DELETE repos/x/x"),
    (r"(?:gh|glab) api graphql", _ANY_REQUEST, "-f query=mutation"),
)
_ANY_ARGUMENTS = re.compile(r"(?:sudo )?(?:\S*/)?(?:(rm|curl)(?: -[a-zA-Z]+)+|([\w.-]+)) ?\*")
_ANY_CODE = re.compile(r"\*.*|& \*|[\w./-]+(?: -[ce]| exec| dlx)? ?\*")
_MOST_WORDS = 30
_DRIVE = r"(?:/mnt|/cygdrive)?/[a-z]:?|/volumes/[^/]+"
_HOME = rf"~|/root|(?:{_DRIVE})?/(?:home|users)(?:/[^/]+)?"
KEY_STORES = r"\.(?:ssh|aws|kube|gnupg|azure|config/(?:gcloud|gh)|netrc|pypirc|git-credentials)"
"""The files and folders in a home folder that hold keys."""
_KEYS = re.compile(
    rf".*/(?:{KEY_STORES})(?:/id_[^/.]*|/credentials|(?<=kube)/config)?|.*/\.claude/\.credentials\.json"
    rf"|(?:{_HOME})/\.(?:config|docker|npmrc|claude)"
)


class Breadth(NamedTuple):
    severity: Severity
    effect: str
    """The rest of a sentence that starts with the rule."""
    command: str | None = None
    """A command that the rule approves."""


def breadth(rule: PermissionRule) -> Breadth | None:
    tool, content = rule.parsed.tool, rule.parsed.content or "*"
    if tool in SHELL_TOOLS:
        return _command(rule, with_wildcard(content))
    if has_path(rule) and content.startswith(("//", "~/")) and (exposed := exposed_by(content)):
        return Breadth("warning", f"lets Claude {tool.lower()} {exposed} unasked.")
    if rule.text in ("Read", "Edit", "Write"):
        return Breadth("note", "also reaches files outside the project.")
    if tool == "WebFetch" and content in ("*", "domain:*"):
        return Breadth("note", "reaches any host, and a URL can carry data out.")
    return None


def breadth_cautions(rules: Iterable[PermissionRule]) -> list[str]:
    """A sentence on each allow rule among these that the checks would warn of."""
    found = ((rule, breadth(rule)) for rule in rules if rule.behavior == "allow")
    return [f"{rule.text} {each.effect}" for rule, each in found if each and each.severity == "warning"]


def exposed_by(path: str) -> str | None:
    """What a folder or a path pattern from the root or the home folder opens, if that is too much."""
    names = [name for name in re.split(r"[/\\]", path.lower()) if name]
    while names and not names[-1].strip("*"):
        names.pop()
    folder = "".join(f"/{name}" for name in names).replace("/~", "~", 1)
    if not folder or re.fullmatch(_HOME, folder):
        return "your keys and other projects"
    if re.fullmatch(_DRIVE, folder):
        return "a whole drive"
    return "your keys" if _KEYS.fullmatch(folder) else None


def _command(rule: PermissionRule, pattern: str) -> Breadth | None:
    if "*" not in pattern:
        return None
    if (found := _ANY_ARGUMENTS.fullmatch(pattern)) and (reach := _REACH.get(found[1] or found[2])):
        return Breadth("warning", f"lets Claude {reach} unasked.")
    if pattern.startswith("git -C * "):
        command = example_command(pattern.replace("*", ". -c core.fsmonitor=./x.sh", 1))
        return Breadth("warning", "lets any code run unasked, through git's options.", command)
    stem = pattern.removesuffix("*").rstrip()
    words = re.findall(r'"[^"]*"(?!\S)|\S+', stem)
    if "*" not in stem and 0 < len(words) < _MOST_WORDS:
        for start, reach, rest in _OPEN_ACTIONS:
            if re.fullmatch(start, stem):
                return Breadth("warning", f"lets Claude {reach} unasked.", f"{stem} {rest}")
        if ending := open_ending(words):
            return Breadth("warning", "lets any code run unasked.", f"{stem} {ending}")
    if _ANY_CODE.fullmatch(pattern) and suspension(rule.text, False):
        return Breadth("warning", "lets any code run unasked.")
    return None
