"""All the settings that a session in one project would load."""

import os
from collections.abc import Container
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from permdash.claude.client import Builtins, Version, parse_version
from permdash.settings.document import Document
from permdash.settings.edits import CannotEdit, Edit, FileEdit, Step
from permdash.settings.files import Fault, SettingsFile, read_file
from permdash.settings.managed import Policy, find_config_dir, find_policy, folder_files
from permdash.settings.places import Places, Scope, is_inline, system_managed_dir
from permdash.settings.repository import Repository, find_repository, is_tracked
from permdash.settings.trust import is_trusted

FileSteps = list[tuple[SettingsFile, Step]]
NOT_ASKED = "not asked yet"
_LAST_TO_SKIP_BROKEN_MANAGED_FILES = (2, 1, 246)
_FIRST_TO_READ_THE_ROOTS_LOCAL_FILE = (2, 1, 211)


@dataclass(frozen=True)
class Setup:
    places: Places
    config_dir: Path
    files: tuple[SettingsFile, ...]
    """By rising precedence: user, project, local, `--settings`, managed. Editable ones may not exist yet."""
    policy: Policy
    repository: Repository | None
    trusted: bool
    tracked_local_files: frozenset[Path]
    """The local files that git tracks. Looked up only in an untrusted project, where that voids grants."""
    release: str | None = None
    builtins: Builtins | None = None
    unverified: str | None = NOT_ASKED
    """Why the client has not confirmed which files load; None once it has."""

    @property
    def version(self) -> Version | None:
        return parse_version(self.release) if self.release else None

    def older_than(self, *version: int) -> bool:
        """An unknown client counts as a current one."""
        return self.version is not None and self.version < version

    def with_client(self, release: str | None, builtins: Builtins | None) -> "Setup":
        """As this release of the client loads it."""
        setup = replace(self, release=release, builtins=builtins)
        if not setup.older_than(*_FIRST_TO_READ_THE_ROOTS_LOCAL_FILE):
            return setup
        at_root = self.in_scope(Scope.LOCAL)[1:]
        return replace(setup, files=tuple(file for file in self.files if file not in at_root))

    @property
    def root(self) -> Path:
        """The project that this folder counts with: its repository's main checkout, or else itself."""
        if self.repository and self.repository.root != self.places.home:
            return self.repository.root
        return self.places.project

    def is_alias(self, file: SettingsFile) -> bool:
        """Whether it is a second name of another of these files, under which its entries are listed."""
        names = [each for each in self.files if each.is_also(file)]
        if len(names) < 2:
            return False
        first = min(
            names, key=lambda each: (each.scope.editable, each.scope.in_repository, each.path != each.target)
        )
        return (first.scope, first.name) != (file.scope, file.name)

    @cached_property
    def distinct_files(self) -> list[SettingsFile]:
        """A file with two names, by a link or in the home folder, counts once."""
        return [file for file in self.files if not self.is_alias(file)]

    def is_redirected(self, file: SettingsFile) -> bool:
        """Whether a project's file, or its `.claude` folder, is a link. `~/.claude` does not count."""
        if not file.scope.in_repository or not file.path or file.path.parent == self.places.home / ".claude":
            return False
        return file.target != Path(os.path.realpath(file.path.parents[1]), *file.path.parts[-2:])

    def in_scope(self, *scopes: Scope) -> list[SettingsFile]:
        return [file for file in self.files if file.scope in scopes]

    def within(self, scopes: Container[Scope]) -> "Setup":
        """As if the files of every other scope did not exist."""
        return replace(
            self, files=tuple(file if file.scope in scopes else file.holding(None) for file in self.files)
        )

    def judging(self, scope: Scope) -> "Setup":
        """The files that one of this scope is judged with. A policy is for others too, so not one's own."""
        return self if scope.editable else self.within((Scope.MANAGED, scope))

    def is_switched_on(self, variable: str) -> bool:
        """Whether a session would find this environment variable set to true."""
        values = (*(file.get("env", variable) for file in reversed(self.loaded())), os.environ.get(variable))
        first = next((value for value in values if value is not None), "")
        return str(first).lower() in ("1", "true", "yes", "on")

    def loaded(self, *scopes: Scope) -> list[SettingsFile]:
        """The files in effect, of these scopes or of all."""
        return [file for file in self.files if file.loads and (not scopes or file.scope in scopes)]

    def file_for(self, scope: Scope) -> SettingsFile:
        """Where a new entry of an editable scope goes."""
        return self.in_scope(scope)[-1]

    @property
    def refused_file(self) -> SettingsFile | None:
        """The file at which Claude Code would refuse to start."""
        return next(filter(self._stops_client, self.in_scope(Scope.FLAG, Scope.MANAGED)), None)

    def _stops_client(self, file: SettingsFile) -> bool:
        fault = file.problem.fault if file.problem else None
        if file.scope is Scope.MANAGED:
            is_strict = self.version is None or self.version > _LAST_TO_SKIP_BROKEN_MANAGED_FILES
            return is_strict and fault is Fault.SYNTAX
        if fault is Fault.SYNTAX:
            return not file.path
        return not file.document or fault is Fault.TOO_LARGE

    @property
    def refusal(self) -> str | None:
        """Why Claude Code would not start with these settings."""
        if not (file := self.refused_file):
            return None
        return f"{file.short_name}: {file.problem}" if file.problem else f"{file.short_name} does not exist"

    def edit(self, title: str, *steps: tuple[SettingsFile, Step]) -> Edit:
        """An edit of these files, written in the order of their first mention."""
        files = {file.name: file for file, _ in steps}
        by_name: dict[str, list[Step]] = {name: [] for name in files}
        for file, step in steps:
            by_name[file.name].append(step)
        parts = tuple(
            FileEdit(self.writable_path(file), tuple(by_name[name])) for name, file in files.items()
        )
        return Edit(title, self.places.project, parts)

    def writable_path(self, file: SettingsFile) -> Path:
        """Refuses managed and `--settings` files, also when an editable file links to one."""
        if file.scope is Scope.MANAGED:
            raise CannotEdit(f"Read-only: your organisation sets this in {file.short_name}.")
        if file.scope is Scope.FLAG or file.path is None:
            raise CannotEdit("Read-only: this comes from --settings.")
        target = file.target or file.path
        is_fixed = any(each.is_also(file) for each in self.in_scope(Scope.MANAGED, Scope.FLAG))
        if is_fixed or any(target.is_relative_to(folder) for folder in self._policy_folders):
            raise CannotEdit(f"Read-only: {file.short_name} is also a managed or --settings file.")
        return file.path

    @cached_property
    def _policy_folders(self) -> list[str]:
        return [os.path.realpath(folder) for folder in (self.places.managed_dir, system_managed_dir())]

    def with_document(self, changed: SettingsFile, document: Document | None) -> "Setup":
        """How things stand once this file, under any of its names, holds this content."""
        if not any(file.is_also(changed) for file in self.files):
            return self
        files = tuple(
            file.holding(document).validated().inheriting(file) if file.is_also(changed) else file
            for file in self.files
        )
        return replace(self, files=files)


def load_setup(places: Places) -> Setup:
    """Read the files. `verification.verified` adds what only the client knows."""
    config_dir = find_config_dir(places)
    repository = find_repository(places.project)
    local = [read_file(Scope.LOCAL, path) for path in _local_paths(places, repository)]
    user = read_file(Scope.USER, config_dir / "settings.json")
    own = [user, read_file(Scope.PROJECT, places.project / ".claude" / "settings.json"), *local]
    if places.flag and is_inline(places.flag):
        inline = SettingsFile(Scope.FLAG, Scope.FLAG.value, None)
        own.append(inline.holding(Document(os.fsencode(places.flag))))
    elif places.flag:
        own.append(read_file(Scope.FLAG, Path(places.flag)))
    policy = find_policy(places, folder_files(places.managed_dir), config_dir, user)
    trusted = is_trusted(places, repository.root if repository else places.project)
    suspects = [file.path for file in local if file.path and file.document and repository and not trusted]
    files = (*(file.validated() for file in own), *policy.files)
    return Setup(
        places, config_dir, files, policy, repository, trusted, frozenset(filter(is_tracked, suspects))
    )


def reload_setup(known: Setup, project: Path | None = None) -> Setup:
    """The files as they are now, of this project or another, with what the client said of unchanged parts."""
    fresh = load_setup(known.places.for_project(project or known.places.project))
    earlier = {(file.scope, file.name): file for file in known.files}
    files = tuple(file.inheriting(earlier.get((file.scope, file.name))) for file in fresh.files)
    return replace(fresh, files=files).with_client(known.release, known.builtins)


def _local_paths(places: Places, repository: Repository | None) -> list[Path]:
    """The local files that a session loads. New entries go to the last."""
    folders = [places.project]
    if repository and repository.root not in (places.project, places.home) and repository.holds_local_file:
        folders.append(repository.root)
    return [folder / ".claude" / "settings.local.json" for folder in folders]
