"""Changes to settings as small values. Entries are named by value and occurrence, never by index."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from permdash.settings.splicing import Splice, canonical

Keys = tuple[str, ...]


class CannotEdit(Exception):
    """The edit does not apply; the message is for people."""


@dataclass(frozen=True)
class ListEntry:
    """A list entry: its value, and how many equal entries stand before it."""

    value: Any
    occurrence: int = 0

    def __str__(self) -> str:
        """Dismissed findings are stored under a hash of this text, so it must not change."""
        return f"Item(value={self.value!r}, occurrence={self.occurrence})"

    def index_in(self, entries: list[Any]) -> int | None:
        index = -1
        try:
            for _ in range(self.occurrence + 1):
                index = entries.index(self.value, index + 1)
        except ValueError:
            return None
        return index


def item_at(entries: list[Any], index: int) -> ListEntry:
    return ListEntry(entries[index], entries[:index].count(entries[index]))


def items_of(entries: list[Any]) -> list[ListEntry]:
    met: dict[str, int] = {}
    items = []
    for value in entries:
        key = canonical(value)
        items.append(ListEntry(value, met.get(key, 0)))
        met[key] = items[-1].occurrence + 1
    return items


@dataclass(frozen=True)
class Insert:
    """Add to a list, which is created if need be: before an entry if it is still there, else last."""

    keys: Keys
    value: Any
    before: ListEntry | None = None
    step: Literal["insert"] = "insert"

    def apply(self, data: dict[str, Any]) -> "Step":
        entries = _list(data, self.keys)
        index = self.before.index_in(entries) if self.before else None
        index = len(entries) if index is None else index
        entries.insert(index, self.value)
        return Remove(self.keys, item_at(entries, index))


@dataclass(frozen=True)
class Remove:
    keys: Keys
    item: ListEntry
    step: Literal["remove"] = "remove"

    def apply(self, data: dict[str, Any]) -> "Step":
        entries = _list(data, self.keys)
        index = _find(self.item, entries)
        value = entries.pop(index)
        return Insert(self.keys, value, item_at(entries, index) if index < len(entries) else None)


@dataclass(frozen=True)
class Replace:
    keys: Keys
    item: ListEntry
    value: Any
    step: Literal["replace"] = "replace"

    def apply(self, data: dict[str, Any]) -> "Step":
        entries = _list(data, self.keys)
        index = _find(self.item, entries)
        entries[index] = self.value
        return Replace(self.keys, item_at(entries, index), self.item.value)


@dataclass(frozen=True)
class Assign:
    """Set or drop a key. `was` and `now` hold its one value, or nothing where the key is absent."""

    keys: Keys
    was: tuple[Any, ...]
    now: tuple[Any, ...]
    step: Literal["assign"] = "assign"

    def apply(self, data: dict[str, Any]) -> "Step":
        if canonical(held_at(data, self.keys)) != canonical(self.was):
            raise CannotEdit(f"{'.'.join(self.keys)} has been changed meanwhile.")
        parent = _parent(data, self.keys)
        if self.now:
            parent[self.keys[-1]] = copied(self.now[0])
        else:
            parent.pop(self.keys[-1], None)
        return Assign(self.keys, self.now, self.was)


Step = Insert | Remove | Replace | Assign


@dataclass(frozen=True)
class Patch:
    """Exact text changes, which hold only while the file has this digest."""

    digest: str
    splices: tuple[Splice, ...]
    deletes_file: bool = False


@dataclass(frozen=True)
class FileEdit:
    """The change to one file: its patch if the file still has the patch's digest, or else its steps."""

    path: Path
    steps: tuple[Step, ...] = ()
    patch: Patch | None = None
    project: Path | None = None
    """Whose file this is, in an edit that spans projects."""


@dataclass(frozen=True)
class Edit:
    """A change to one or more files. They are written in order, so a move names its destination first."""

    title: str
    project: Path
    """The folder whose settings are loaded to preview and save it."""
    parts: tuple[FileEdit, ...]
    confirm_loosening: bool = False
    """Set for a repair or clean-up, which the person did not spell out: letting more through takes a yes."""
    cautions: tuple[str, ...] = ()
    """What else the person must read and say yes to."""


def held_at(data: Any, keys: Keys) -> tuple[Any, ...]:
    """The value under these keys, in the form that `Assign` takes."""
    for key in keys:
        if not isinstance(data, dict) or key not in data:
            return ()
        data = data[key]
    return (data,)


def copied(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: copied(item) for key, item in value.items()}
    return list(map(copied, value)) if isinstance(value, list) else value


def _parent(data: dict[str, Any], keys: Keys) -> dict[str, Any]:
    for depth, key in enumerate(keys[:-1], 1):
        data = data.setdefault(key, {})
        if not isinstance(data, dict):
            raise CannotEdit(f"{'.'.join(keys[:depth])} is not an object. Mend that first.")
    return data


def _list(data: dict[str, Any], keys: Keys) -> list[Any]:
    entries = _parent(data, keys).setdefault(keys[-1], [])
    if not isinstance(entries, list):
        raise CannotEdit(f"{'.'.join(keys)} is not a list. Mend that first.")
    return entries


def _find(item: ListEntry, entries: list[Any]) -> int:
    index = item.index_in(entries)
    if index is None:
        raise CannotEdit("That entry has been changed or removed meanwhile.")
    return index
