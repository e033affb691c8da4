"""All the settings that a session in one project would load."""

import json
import os
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from permdash.claude.client import Builtins, Version, parse_version
from permdash.settings.document import Document
from permdash.settings.edits import CannotEdit, Edit, FileEdit, Step, held_at
from permdash.settings.files import Fault, SettingsFile, read_file
from permdash.settings.managed import Policy, find_policy, folder_files
from permdash.settings.places import Places, Scope, is_inline
from permdash.settings.repository import Repository, find_repository, is_tracked

FileSteps = list[tuple[SettingsFile, Step]]
NOT_ASKED = "not asked yet"
_LAST_TO_SKIP_BROKEN_MANAGED_FILES = (2, 1, 246)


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
    """Looked up only in an untrusted project, where git's tracking voids their allow rules."""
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

    def in_scope(self, *scopes: Scope) -> list[SettingsFile]:
        return [file for file in self.files if file.scope in scopes]

    def loaded(self, *scopes: Scope) -> list[SettingsFile]:
        """The files in effect, of these scopes or of all."""
        return [file for file in self.files if file.loads and (not scopes or file.scope in scopes)]

    def file_for(self, scope: Scope) -> SettingsFile:
        """Where a new entry of an editable scope goes."""
        return self.in_scope(scope)[-1]

    @property
    def refusal(self) -> str | None:
        """Why Claude Code would not start with these settings."""
        strict = self.version is None or self.version > _LAST_TO_SKIP_BROKEN_MANAGED_FILES
        for file in self.in_scope(Scope.FLAG, Scope.MANAGED):
            fault = file.problem.fault if file.problem else None
            if file.scope is Scope.FLAG and not file.document and not fault:
                return f"{file.short_name} does not exist"
            if (fault is Fault.SYNTAX and (strict if file.scope is Scope.MANAGED else not file.path)) or (
                file.scope is Scope.FLAG and fault in (Fault.TOO_LARGE, Fault.UNREADABLE)
            ):
                return f"{file.short_name}: {file.problem}"
        return None

    def edit(self, title: str, *steps: tuple[SettingsFile, Step]) -> Edit:
        """An edit of these files, written in the order of their first mention."""
        by_path: dict[Path, list[Step]] = {}
        for file, step in steps:
            by_path.setdefault(self.writable_path(file), []).append(step)
        parts = tuple(FileEdit(path, tuple(each)) for path, each in by_path.items())
        return Edit(title, self.places.project, parts)

    def writable_path(self, file: SettingsFile) -> Path:
        """Refuses managed and `--settings` files, also when an editable file links to one."""
        if file.scope is Scope.MANAGED:
            raise CannotEdit(f"Read-only: your organisation sets this in {file.short_name}.")
        if file.scope is Scope.FLAG or file.path is None:
            raise CannotEdit("Read-only: this comes from --settings.")
        target = Path(os.path.realpath(file.path))
        fixed = [each.path for each in self.in_scope(Scope.MANAGED, Scope.FLAG) if each.path]
        if any(target.is_relative_to(os.path.realpath(path)) for path in (*fixed, self.places.managed_dir)):
            raise CannotEdit(f"Read-only: {file.short_name} is also a managed or --settings file.")
        return file.path

    def with_document(self, path: Path, document: Document | None) -> "Setup":
        """How things stand once this file holds this content."""
        target = os.path.realpath(path)
        files = tuple(
            file.holding(document).validated().inheriting(file)
            if file.path and os.path.realpath(file.path) == target
            else file
            for file in self.files
        )
        return replace(self, files=files)


def find_config_dir(places: Places) -> Path:
    """The user's or a managed file can move the config folder through its `env` block."""
    files = [read_file(Scope.USER, places.config_dir / "settings.json"), *folder_files(places.managed_dir)]
    for file in reversed(files):
        moved = file.get("env", "CLAUDE_CONFIG_DIR")
        if moved and isinstance(moved, str) and "\0" not in moved and file.validated().loads:
            return places.project / moved
    return places.config_dir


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
    trusted = _is_trusted(places, repository.root if repository else places.project)
    suspects = [file.path for file in local if file.path and file.document and repository and not trusted]
    files = (*(file.validated() for file in own), *policy.files)
    return Setup(
        places, config_dir, files, policy, repository, trusted, frozenset(filter(is_tracked, suspects))
    )


def _local_paths(places: Places, repository: Repository | None) -> list[Path]:
    """The last is where new entries go."""
    folders = [places.project]
    if repository and repository.root not in (places.project, places.home):
        folders.append(repository.root)
    return [folder / ".claude" / "settings.local.json" for folder in folders]


def trust_file(places: Places) -> Path:
    moved = os.environ.get("CLAUDE_CONFIG_DIR") or places.client_env
    return (places.config_dir if moved else places.home) / ".claude.json"


def _is_trusted(places: Places, root: Path) -> bool:
    path = trust_file(places)
    try:
        status = path.stat()
        return root.as_posix() in _trusted_roots(path, status.st_ino, status.st_mtime_ns, status.st_size)
    except (OSError, ValueError, AttributeError):
        return False


@lru_cache(maxsize=1)
def _trusted_roots(path: Path, *_stamp: int) -> frozenset[str]:
    projects = json.loads(path.read_bytes()).get("projects", {})
    return frozenset(
        root for root in projects if held_at(projects, (root, "hasTrustDialogAccepted")) == (True,)
    )
