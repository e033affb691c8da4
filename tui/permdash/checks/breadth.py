"""How much further an allow rule or a directory reaches than it seems to."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from permdash.checks.examples import example_command
from permdash.checks.model import Severity
from permdash.checks.open_commands import CONTEXT_OPTIONS, open_ending, without_context
from permdash.claude.calls import SHELL_TOOLS
from permdash.denials.act.programs import CLOUD_CLIENTS, FILE_REMOVERS, WEB_CLIENTS, program_of
from permdash.rules.containment import has_path
from permdash.rules.permissions import PermissionRule
from permdash.rules.suspension import suspension
from permdash.rules.syntax import with_wildcard
from permdash.shell.wrappers import unwrapped

_ANY_GIT = "force-push, or run any code through git,"
_ANY_REQUEST = "change or delete what your account can"
_REACH = {
    **dict.fromkeys(FILE_REMOVERS - {"rmdir"}, "delete anything"),
    **dict.fromkeys(WEB_CLIENTS | {"scp", "rsync", "nc"}, "send data anywhere"),
    **dict.fromkeys(CLOUD_CLIENTS, _ANY_REQUEST),
    **dict.fromkeys(("docker", "podman"), "mount any folder"),
}
# Patterns that seem to name one action, with an ending that does another.
_OPEN_ACTIONS = (
    (r"git(?: --no-pager| -c \S+)*", _ANY_GIT, "push --force"),
    (r"git -c", _ANY_GIT, "alias.x=!sh x"),
    (r"git config(?: --global| --local)?", "set programs for git to run", "core.fsmonitor ./x.sh"),
    (r"(?:gh|glab) api", _ANY_REQUEST, "-X DELETE repos/x/x"),
    (r"(?:gh|glab) api (?:-X|--method)", _ANY_REQUEST, "DELETE repos/x/x"),
    (r"(?:gh|glab) api graphql", _ANY_REQUEST, "-f query=mutation"),
    (r"deno eval|java(?: -jar)?|(?:.*[ /])?(?:rails runner|manage\.py shell -c)", "run any code", "x"),
    (r"(?:.*[ /])?manage\.py shell", "run any code", "-c x"),
    (r"(?:.*[ /])?artisan tinker", "run any code", "--execute x"),
    (r"heroku run|fly(?:ctl)? ssh console -C", "run any code on your servers", "x"),
)
# These say how a request is sent or a file is deleted, and leave it open which one.
_MANNER_OPTIONS = re.compile(r"""(?: -[XH] (?:"[^"]*"|'[^']*'|\S+)| (?!--version|--help)-[\w-]+)*+""")
_ANY_CODE = re.compile(r"\*.*|& \*|[\w./-]+(?: -[ce]| exec| dlx)? ?\*")
_MOST_WORDS = 30
_DRIVE = r"(?:/mnt|/cygdrive)?/[a-z]:?|/volumes/[^/]+"
_HOME = rf"~|/root|(?:{_DRIVE})?/(?:home|users)(?:/[^/]+)?"
KEY_STORES = r"\.(?:ssh|aws|kube|gnupg|azure|config/(?:gcloud|gh)|netrc|pypirc|git-credentials)"
"""The files and folders in a home folder that hold keys."""
_KEYS = re.compile(
    rf".*/(?:{KEY_STORES})(?:/id_[^/.]*|/credentials|/hosts\.yml|(?<=kube)/config)?|.*/\.claude/\.credentials\.json"
    rf"|(?:{_HOME})/\.(?:config|docker(?:/config\.json)?|npmrc|claude)"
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
    if tool == "WebFetch" and re.fullmatch(r"\*|domain:\*(?:\.(?:com|net|org|io|dev|app))?", content):
        return Breadth("note", "reaches any host, and a URL can carry data out.")
    return None


def breadth_cautions(rules: Iterable[PermissionRule]) -> list[str]:
    """A sentence on each allow rule among these that the checks would warn of."""
    found = ((rule, breadth(rule)) for rule in rules if rule.behavior == "allow")
    return [f"{rule.text} {each.effect}" for rule, each in found if each and each.severity == "warning"]


def exposed_by(path: str) -> str | None:
    """What a folder or a path pattern from the root or the home folder opens, if that is too much."""
    names = [name for name in re.split(r"[/\\]", path.lower()) if name]
    while names and names[-1].strip("*") in ("", "."):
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
    if pattern.startswith("git -C * "):
        command = example_command(pattern.replace("*", ". -c core.fsmonitor=./x.sh", 1))
        return Breadth("warning", "lets any code run unasked, through git's options.", command)
    stem = pattern.removesuffix("*").rstrip()
    if "*" not in stem and (found := _open_prefix(stem)):
        return found
    if _ANY_CODE.fullmatch(pattern) and suspension(rule.text, False):
        return Breadth("warning", "lets any code run unasked.")
    return None


def _open_prefix(stem: str) -> Breadth | None:
    """For a command that any arguments may follow."""
    if stem.rpartition(" ")[2] in CONTEXT_OPTIONS:
        stem += " x"
    words = re.findall(r'"[^"]*"(?!\S)|\S+', stem.removeprefix("& "))
    if not 0 < len(words) < _MOST_WORDS:
        return None
    program, *arguments = without_context(unwrapped(words))
    name, rest = program_of(program), "".join(f" {word}" for word in arguments)
    for start, reach, ending in _OPEN_ACTIONS:
        if re.fullmatch(start, name + rest):
            return Breadth("warning", f"lets Claude {reach} unasked.", f"{stem} {ending}")
    takes_manner = name in WEB_CLIENTS or name in FILE_REMOVERS
    if name in _REACH and (not rest or (takes_manner and _MANNER_OPTIONS.fullmatch(rest))):
        return Breadth("warning", f"lets Claude {_REACH[name]} unasked.")
    if script := open_ending(words):
        return Breadth("warning", "lets any code run unasked.", f"{stem} {script}")
    return None
