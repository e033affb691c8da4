"""The files that an allow rule needs, and whether they still exist."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from permdash.phrases import word_set
from permdash.rules.directories import absolute
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import with_wildcard
from permdash.settings.places import Scope
from permdash.settings.projects import known_folders
from permdash.settings.setup import Setup
from permdash.shell.wrappers import unwrapped

_TAKE_A_FILE = re.compile(
    r"(?:(?:uv|poetry|pipenv) run |npx |python[\d.]* -m )?"
    r"(?:python[\d.]*|pytest|node|tsx|ts-node|bun(?: run)?|deno run|(?:ba|z)?sh|ruby|php|perl|source|\."
    r"|go run|jest|vitest(?: run)?|(?:cat|head|tail|wc)(?: -\w+)*|chmod \S+|(?:git )?(?:rm|mv))"
    r" ([^-\s]\S*)"
)
_TAKE_A_FOLDER = re.compile(r"(?:cd|git -C|make -C|ls(?: -\w+)?) ([/~]\S*)")
# These are made afresh by a build or an install.
_GENERATED = word_set(
    "node_modules .venv venv env target build dist out bin obj vendor coverage .git __pycache__ a.out"
)
_COMPLEX_SYNTAX = re.compile(r"[\n;|&<>`$(){}\\]")
_INNER_SPACE = "\1"
_DEEPEST = 3
_MOST_FOLDERS = 400


class MissingFiles:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._here = _WorkingFolders(list({setup.places.project, setup.root}))

    @cached_property
    def _worktrees(self) -> "_WorkingFolders":
        """They load the repository's local file, and may be on a branch that has the file."""
        return _WorkingFolders(self._setup.repository.worktrees() if self._setup.repository else [])

    @cached_property
    def _anywhere(self) -> "_WorkingFolders":
        return _WorkingFolders(known_folders(self._setup))

    def named_by(self, rule: PermissionRule) -> str | None:
        """A file without which the rule's calls fail, if it is nowhere that they could run."""
        if not rule.file.scope.editable:
            return None
        return next((path for path in _needed_paths(rule) if self._is_gone(path, rule.file.scope)), None)

    def _is_gone(self, path: str, scope: Scope) -> bool:
        if re.search(r"[*?\[:\0]|^//|^~[^/]", path) or _GENERATED.intersection(path.split("/")[:-1]):
            return False
        places = self._setup.places
        if not path.startswith(("/", "~")):
            if self._here.hold(path) or self._worktrees.hold(path):
                return False
            return not (scope is Scope.USER and self._anywhere.hold(path))
        # A shared file may name a teammate's folder, and Git Bash has a root of its own.
        if scope is Scope.PROJECT or (sys.platform == "win32" and path.startswith("/")):
            return False
        return _is_absent(absolute(path, places.home, places.project))


def _is_absent(path: str) -> bool:
    """A file that cannot be looked at may well be there."""
    try:
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False


def _needed_paths(rule: PermissionRule) -> Iterator[str]:
    tool, content = rule.parsed.tool, rule.parsed.content or ""
    if tool == "Read" and content.startswith(("//", "~/")):
        yield content.removeprefix("/").removesuffix("/**")
    # If the first command fails, none after `&&` runs.
    content = content.partition(" && ")[0]
    if tool != "Bash" or not re.search("[./]", content) or _COMPLEX_SYNTAX.search(content):
        return
    try:
        words = shlex.split(with_wildcard(content)) if re.search("['\"]", content) else None
    except ValueError:
        return
    words = list(unwrapped(words or with_wildcard(content).split()))
    if words and "/" in words[0]:
        yield words[0]
    command = " ".join(word.replace(" ", _INNER_SPACE) for word in words)
    if found := _TAKE_A_FOLDER.match(command):
        yield found[1].replace(_INNER_SPACE, " ")
    elif (found := _TAKE_A_FILE.match(command)) and re.search(r"\w\.[a-z]+(?:::|$)", found[1]):
        yield found[1].partition("::")[0].replace(_INNER_SPACE, " ")


class _WorkingFolders:
    """The folders where a session's shell may stand, since it stays where a `cd` took it."""

    def __init__(self, projects: list[Path]) -> None:
        self._projects = projects

    def hold(self, path: str) -> bool:
        """Whether a relative path exists in one of the folders. True where that cannot be told."""
        path = os.path.normpath(path)
        first = path.partition(os.sep)[0]
        if first in ("..", ".") or first in _GENERATED:
            return True
        return any(
            not _is_absent(os.path.join(folder, path)) for folder in self._by_entry.get(first.lower(), ())
        )

    @cached_property
    def _by_entry(self) -> dict[str, list[str]]:
        """The folders that have an entry of each name."""
        found: dict[str, list[str]] = {}
        for project in self._projects:
            folders = [(str(project), 0)]
            for folder, depth in folders:
                with suppress(OSError), os.scandir(folder) as entries:
                    for entry in entries:
                        found.setdefault(entry.name.lower(), []).append(folder)
                        if depth < _DEEPEST and len(folders) < _MOST_FOLDERS and _may_be_entered(entry):
                            folders.append((entry.path, depth + 1))
        return found


def _may_be_entered(entry: os.DirEntry[str]) -> bool:
    is_own = entry.name not in _GENERATED and not entry.name.startswith(".")
    return is_own and entry.is_dir(follow_symlinks=False)
