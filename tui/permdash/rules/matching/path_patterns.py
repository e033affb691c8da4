"""The path patterns of Read and Edit rules: gitignore's, from one of four starting points."""

import os
import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import NamedTuple

from permdash.rules.matching.literal_index import LiteralIndex
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import CACHED_RULES
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_WINDOWS = os.name == "nt"
_GIT_BASH_DRIVE = re.compile(r"^/(?:cygdrive/)?([A-Za-z])(?:/|$)")
_ANY_DEPTH = "**"
_SPECIAL = re.compile(r"\[[^\[]*\]|[*?/\[\\]")


class PathPattern(NamedTuple):
    start: str
    """`//`, `~/`, `/`, or empty for the working folder."""
    segments: tuple[str, ...]
    negated: bool
    folders_only: bool
    hint: str
    """Every path that matches contains it."""

    @property
    def at_any_depth(self) -> bool:
        return self.segments[:1] == (_ANY_DEPTH,)

    def depths(self, names: list[str]) -> set[int]:
        """How many of a path's leading names the pattern can stand for."""
        reached = {0}
        for position, segment in enumerate(self.segments, 1):
            if segment == _ANY_DEPTH:
                reached = set(range(min(reached) + (position == len(self.segments)), len(names) + 1))
            else:
                reached = {at + 1 for at in reached if at < len(names) and fnmatchcase(names[at], segment)}
            if not reached:
                break
        return reached - {0, len(names) if self.folders_only else 0}


@lru_cache(CACHED_RULES)
def path_pattern(content: str, allows: bool) -> PathPattern:
    start = next(each for each in ("//", "~/", "/", "") if content.startswith(each))
    body = content.lower()[len(start) :].rstrip(" ")
    body = body if start else body.removeprefix("./")
    negated = not start and body.startswith("!")
    body = re.sub("/+", "/", body[negated:])
    anchored = bool(start)
    if body.endswith("/**") and body != "/**":
        body = body.removesuffix("/**")
        anchored |= allows and not negated
    anchored |= "/" in body.rstrip("/")
    if not body.strip("/") or (body.startswith("#") and not anchored):
        return PathPattern(start, (), negated, False, "")
    segments = [_for_fnmatch(segment) for segment in body.strip("/").split("/")]
    hint = max(_SPECIAL.split(body), key=len)
    lead = () if anchored else (_ANY_DEPTH,)
    folders_only = body.endswith("/") and not body.endswith("/**/")
    return PathPattern(start, (*lead, *segments), negated, folders_only, hint)


def _for_fnmatch(segment: str) -> str:
    plain = re.sub(r"\\(.)", lambda found: f"[{found[1]}]" if found[1] in "*?[" else found[1], segment)
    # fnmatch would search the rest anew for each bracket that is never closed.
    closed, bracket, rest = plain.rpartition("]")
    return plain if rest.count("[") < 2 else closed + bracket + rest.replace("[", "[[]")


class PathRules:
    """One list's patterns for one tool."""

    def __init__(self, rules: Iterable[PermissionRule], setup: Setup) -> None:
        self._groups: dict[tuple[str | None, Scope], LiteralIndex[tuple[PathPattern, PermissionRule]]] = {}
        self.hints: list[str] = []
        """Every path that some pattern matches holds that pattern's hint, in lower case."""
        home, project = str(setup.places.home), str(setup.places.project)
        resolved: dict[str, str | None] = {}
        for rule in rules:
            pattern = path_pattern(rule.parsed.content or "", rule.behavior == "allow")
            own_folder = pattern.start == "/" and rule.file.scope in (Scope.USER, Scope.FLAG)
            folder = os.path.dirname(rule.file.name) if own_folder and rule.file.path else project
            root = {"//": os.sep, "~/": home, "/": folder}.get(pattern.start)
            self._add(root, pattern, rule)
            # A restriction also holds where the links in its own path lead.
            if root and rule.behavior != "allow":
                written = f"{root}/{(rule.parsed.content or '')[len(pattern.start) :]}"
                if real := _through_links(written, resolved):
                    self._add(os.sep, path_pattern(real, False), rule)

    def _add(self, root: str | None, pattern: PathPattern, rule: PermissionRule) -> None:
        self.hints.append(pattern.hint)
        self._groups.setdefault((root, rule.file.scope), LiteralIndex()).add((pattern, rule), [pattern.hint])

    def __bool__(self) -> bool:
        return bool(self._groups)

    def match(self, path: str, folders: Collection[str]) -> PermissionRule | None:
        """`folders` are where relative patterns start."""
        for (root, _), patterns in self._groups.items():
            for relative in {below(path, folder) for folder in ((root,) if root else folders)}:
                if relative and (rule := _deciding(patterns, relative.lower())):
                    return rule
        return None


def _through_links(pattern: str, resolved: dict[str, str | None]) -> str | None:
    """A rule's content with the links among its leading names followed; None if there are none."""
    names = [name for name in _posix(pattern).split("/") if name]
    written = real = ""
    for name in names:
        path = f"{real}/{name}"
        if path not in resolved:
            exists = name != ".." and not _SPECIAL.search(name) and os.path.lexists(path)
            resolved[path] = os.path.realpath(path) if exists else None
        if not (target := resolved[path]):
            break
        written, real = f"{written}/{name}", target
    rest = names[written.count("/") :]
    return "/".join((f"/{real}", *rest)) if real != written else None


def below(path: str, folder: str) -> str | None:
    """The rest of a path within a folder: empty for the folder itself, None outside it."""
    path, folder = _posix(path), _posix(folder).rstrip("/")
    start = f"{path}/"[: len(folder) + 1]
    if start == f"{folder}/" or (_WINDOWS and start.lower() == f"{folder}/".lower()):
        return path[len(folder) + 1 :]
    return None


def native(path: str) -> str:
    """On Windows, Git Bash writes `C:\\x` as `/c/x`."""
    return _GIT_BASH_DRIVE.sub(lambda found: f"{found[1].upper()}:/", path) if _WINDOWS else path


def _posix(path: str) -> str:
    """The client writes `C:\\x` as `/c/x`."""
    if not _WINDOWS:
        return path
    return re.sub("^([A-Za-z]):", lambda found: f"/{found[1].lower()}", path.replace("\\", "/"))


def _deciding(
    patterns: LiteralIndex[tuple[PathPattern, PermissionRule]], relative: str
) -> PermissionRule | None:
    """As in gitignore, the last pattern wins, and nothing is let back out of a matched folder."""
    names = relative.split("/")
    by_depth: dict[int, PermissionRule | None] = {}
    for pattern, rule in [each for each in patterns.candidates(relative) if each[0].hint in relative]:
        for depth in pattern.depths(names):
            by_depth[depth] = None if pattern.negated else by_depth.get(depth) or rule
    return next(filter(None, map(by_depth.get, sorted(by_depth))), None)
