"""Changes to settings as small values. Entries are named by value and occurrence, never by index."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from permdash.settings.entries import Keys, ListEntry, held_at
from permdash.settings.splicing import Splice, canonical


class CannotEdit(Exception):
    """The edit does not apply; the message is for people."""


class EditedList:
    """A list under change. A step costs its distance from the previous one, not the list's length."""

    def __init__(self, entries: list[Any]) -> None:
        self.entries = entries
        self._texts = list(map(canonical, entries))
        self._counts = Counter(self._texts)
        self._cursor = 0

    def find(self, item: ListEntry) -> int | None:
        text = canonical(item.value)
        if self._counts[text] <= item.occurrence:
            return None
        if self._counts[text] == 1:
            return self._nearest(text)
        index = -1
        for _ in range(item.occurrence + 1):
            index = self._texts.index(text, index + 1)
        return index

    def _nearest(self, text: str) -> int:
        reach = 8
        while True:
            with suppress(ValueError):
                return self._texts.index(text, max(0, self._cursor - reach), self._cursor + reach)
            reach *= 4

    def item_at(self, index: int) -> ListEntry:
        text = self._texts[index]
        earlier = self._texts[:index].count(text) if self._counts[text] > 1 else 0
        return ListEntry(self.entries[index], earlier)

    def following(self, index: int) -> ListEntry | None:
        """What an `Insert` at this index names as the entry that follows it."""
        return self.item_at(index) if index < len(self.entries) else None

    def insert(self, index: int, value: Any) -> None:
        self.entries.insert(index, value)
        self._texts.insert(index, canonical(value))
        self._counts[self._texts[index]] += 1
        self._cursor = index

    def pop(self, index: int) -> Any:
        self._counts[self._texts.pop(index)] -= 1
        self._cursor = index
        return self.entries.pop(index)


@dataclass(frozen=True)
class Insert:
    """Add to a list, which is created if need be: before an entry if it is still there, else last."""

    keys: Keys
    value: Any
    before: ListEntry | None = None
    step: Literal["insert"] = "insert"

    def apply(self, edited: EditedList) -> "Step":
        index = edited.find(self.before) if self.before else None
        if index is None:
            index = len(edited.entries)
        edited.insert(index, self.value)
        return Remove(self.keys, edited.item_at(index))


@dataclass(frozen=True)
class Remove:
    keys: Keys
    item: ListEntry
    step: Literal["remove"] = "remove"

    def apply(self, edited: EditedList) -> "Step":
        index = _find(self.item, edited)
        return Insert(self.keys, edited.pop(index), edited.following(index))


@dataclass(frozen=True)
class Replace:
    keys: Keys
    item: ListEntry
    value: Any
    step: Literal["replace"] = "replace"

    def apply(self, edited: EditedList) -> "Step":
        index = _find(self.item, edited)
        edited.pop(index)
        edited.insert(index, self.value)
        return Replace(self.keys, edited.item_at(index), self.item.value)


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


def apply_steps(steps: Iterable[Step], data: dict[str, Any]) -> list[Step]:
    """Changes `data`. Gives the steps that take that back."""
    lists: dict[Keys, EditedList] = {}
    undoing = []
    for step in steps:
        if isinstance(step, Assign):
            lists.clear()
            undoing.append(step.apply(data))
            continue
        if step.keys not in lists:
            lists[step.keys] = EditedList(_list(data, step.keys))
        undoing.append(step.apply(lists[step.keys]))
    return undoing[::-1]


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


def _find(item: ListEntry, edited: EditedList) -> int:
    index = edited.find(item)
    if index is None:
        raise CannotEdit("That entry has been changed or removed meanwhile.")
    return index
