"""One settings file, and whether Claude Code loads it."""

import os
import sys
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, Any

from permdash.phrases import short_path
from permdash.settings.document import MAX_BYTES, Document, Unparseable
from permdash.settings.entries import Keys, ListEntry, held_at, items_of
from permdash.settings.places import Scope
from permdash.settings.reading import read_bounded, read_only_part
from permdash.settings.schema import first_violation

if TYPE_CHECKING:
    from permdash.settings.edits import Assign


class Fault(Enum):
    SYNTAX = auto()
    SCHEMA = auto()
    TOO_LARGE = auto()
    UNREADABLE = auto()
    OUTRANKED = auto()
    """A managed source that another one replaces."""


@dataclass(frozen=True)
class Problem:
    """Why nothing in a file is in effect."""

    fault: Fault
    cause: str
    line: int | None = None
    keys: Keys = ()

    def __str__(self) -> str:
        return f"line {self.line}: {self.cause}" if self.line else self.cause


@dataclass(frozen=True)
class SettingsFile:
    scope: Scope
    name: str
    """Its path, or what it is if it has none."""
    path: Path | None
    document: Document | None = field(default=None, repr=False)
    """None if there is no such file, or it could not be read."""
    data: dict[str, Any] = field(default_factory=dict, repr=False, compare=False)
    """As written, also when the client discards it. Never mutated."""
    problem: Problem | None = None
    target: Path | None = None
    """Where its path led when it was read, once links are followed."""
    place: tuple[int, int, str] | None = field(default=None, repr=False, compare=False)
    """The target as its folder's device and inode, and its name. Unlike a path, this has one spelling."""
    is_write_protected: bool = field(default=False, repr=False, compare=False)
    """When it was read. A change to many files leaves such a file out, since it would stop the save."""

    @property
    def loads(self) -> bool:
        return self.problem is None

    @property
    def is_broken(self) -> bool:
        return self.problem is not None and self.problem.fault is not Fault.OUTRANKED

    @property
    def why_unloaded(self) -> str | None:
        """A phrase to follow "Not in effect: "."""
        return f"its file does not load ({self.problem})" if self.problem else None

    @property
    def source(self) -> str:
        """As the reports name it."""
        return Scope.FLAG.value if self.scope is Scope.FLAG else self.name

    @property
    def short_name(self) -> str:
        return short_path(self.name)

    @property
    def brief_name(self) -> str:
        """For a narrow pane: a project's file from the project's folder on."""
        return str(Path(*self.path.parts[-3:])) if self.path and self.scope.in_repository else self.short_name

    @property
    def identity(self) -> object:
        """Equal for all the names of one file."""
        return self.place or self.target or self.name

    def is_also(self, other: "SettingsFile") -> bool:
        """Two scopes can be one file: through a link, or when the project is the home folder."""
        return bool(self.path and other.path) and (self.identity == other.identity or self.name == other.name)

    def get(self, *keys: str) -> Any:
        """The value as written, or None."""
        return next(iter(held_at(self.data, keys)), None)

    def items(self, *keys: str) -> list[ListEntry]:
        """The entries of a list as written; none if it is not a list."""
        entries = self.get(*keys)
        return items_of(entries) if isinstance(entries, list) else []

    def assign(self, keys: Keys, value: Any) -> "Assign":
        return self._change(keys, (value,))

    def drop(self, keys: Keys) -> "Assign":
        return self._change(keys, ())

    def _change(self, keys: Keys, after: tuple[Any, ...]) -> "Assign":
        # The pane reads a file before its first paint, and edits are slow to import.
        from permdash.settings.edits import Assign

        return Assign(keys, held_at(self.data, keys), after)

    def holding(self, document: Document | None) -> "SettingsFile":
        """This file with other content."""
        file = replace(self, document=document, data={}, problem=None)
        if document is None:
            return file
        if len(document.raw) > MAX_BYTES:
            return replace(file, problem=Problem(Fault.TOO_LARGE, "larger than Claude Code's limit of 2 MiB"))
        try:
            data = document.parse()
        except Unparseable as error:
            return replace(file, problem=Problem(Fault.SYNTAX, str(error), error.line))
        return replace(file, data=data)

    def validated(self) -> "SettingsFile":
        """With its schema problem, if any. One bad value discards any file but a managed one."""
        if self.scope is Scope.MANAGED or not self.data or self.problem:
            return self
        if not (violation := first_violation(self.data)):
            return self
        keys, cause = violation
        return replace(self, problem=Problem(Fault.SCHEMA, cause, keys=keys))

    def inheriting(self, earlier: "SettingsFile | None") -> "SettingsFile":
        """This file, with the client's complaint about an earlier version if the key at fault is the same."""
        if not (self.loads and earlier and earlier.problem and (keys := earlier.problem.keys[:1])):
            return self
        stands = held_at(self.data, keys) == held_at(earlier.data, keys)
        return replace(self, problem=earlier.problem) if stands else self


def is_list_of_texts(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, str) for each in value)


def read_document(path: Path) -> Document | None:
    try:
        return Document(read_bounded(path, MAX_BYTES))
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None


def read_file(scope: Scope, path: Path) -> SettingsFile:
    target = path if "\0" in str(path) else Path(os.path.realpath(path))
    place, protected = _place_of(target), scope.editable and bool(read_only_part(target))
    file = SettingsFile(scope, str(path), path, target=target, place=place, is_write_protected=protected)
    try:
        return file.holding(read_document(path))
    except OSError as error:
        return unreadable(file, error)


def _place_of(target: Path) -> tuple[int, int, str] | None:
    try:
        folder = target.parent.stat()
    except (OSError, ValueError):
        return None
    name = target.name if sys.platform == "linux" else target.name.casefold()
    return (folder.st_dev, folder.st_ino, name) if folder.st_ino else None


def unreadable(file: SettingsFile, error: Exception) -> SettingsFile:
    cause = getattr(error, "strerror", None) or error
    return replace(file, problem=Problem(Fault.UNREADABLE, f"cannot be read: {cause}"))
