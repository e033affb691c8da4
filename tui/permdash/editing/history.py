"""The changes that can be undone and redone. Each is stored as the edit that takes it back."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from permdash.settings.edits import Edit
from permdash.state import Shelf, State

CHANGES_KEPT = 100

Stack = Literal["undo", "redo"]


@dataclass(frozen=True)
class Record:
    """One change that can be undone or redone, as the edit that does so."""

    stack: Stack
    key: str
    edit: Edit


class History:
    def __init__(self, state: State, config_dir: Path) -> None:
        self._shelves: dict[Stack, Shelf] = {
            "undo": state.shelf(f"undo {config_dir}", CHANGES_KEPT),
            "redo": state.shelf(f"redo {config_dir}", CHANGES_KEPT),
        }

    def latest(self, stack: Stack) -> Record | None:
        from pydantic import TypeAdapter

        stored = self._shelves[stack].items()
        if not stored:
            return None
        key, value = stored.popitem()
        return Record(stack, key, TypeAdapter(Edit).validate_python(value))

    def holds(self, record: Record) -> bool:
        return self._shelves[record.stack].get(record.key) is not None

    def add(self, inverse: Edit, replaying: Record | None) -> None:
        stack: Stack = "redo" if replaying and replaying.stack == "undo" else "undo"
        self._shelves[stack].put(os.urandom(8).hex(), json.loads(json.dumps(asdict(inverse), default=str)))
        if replaying:
            self.forget(replaying)
        else:
            self._shelves["redo"].clear()

    def forget(self, record: Record) -> None:
        self._shelves[record.stack].remove(record.key)

    def forget_mentions(self, secrets: Iterable[str]) -> None:
        spellings = [json.dumps(secret)[1:-1] for secret in secrets]
        for shelf in self._shelves.values():
            for key, value in shelf.items().items():
                if any(spelling in json.dumps(value) for spelling in spellings):
                    shelf.remove(key)
