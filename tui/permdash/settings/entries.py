"""How a value in a settings file is named: by its keys, and in a list by its value and occurrence."""

from dataclasses import dataclass
from typing import Any

from permdash.settings.splicing import canonical

Keys = tuple[str, ...]


@dataclass(frozen=True)
class ListEntry:
    """A list entry: its value, and how many equal entries stand before it."""

    value: Any
    occurrence: int = 0

    def __str__(self) -> str:
        """Dismissed findings are stored under a hash of this text, so it must not change."""
        return f"Item(value={self.value!r}, occurrence={self.occurrence})"


def items_of(entries: list[Any]) -> list[ListEntry]:
    met: dict[str, int] = {}
    items = []
    for value in entries:
        key = canonical(value)
        items.append(ListEntry(value, met.get(key, 0)))
        met[key] = items[-1].occurrence + 1
    return items


def held_at(data: Any, keys: Keys) -> tuple[Any, ...]:
    """The value under these keys, as a tuple of one. Empty if there is none, which differs from null."""
    for key in keys:
        if not isinstance(data, dict) or key not in data:
            return ()
        data = data[key]
    return (data,)
