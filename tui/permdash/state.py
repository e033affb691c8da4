"""What permdash remembers: seen marks, retries, undo history, built-ins and preferences."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypeVar

from permdash.storage import private_file

FORMAT_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS seen (id TEXT PRIMARY KEY, seen INTEGER, revision INTEGER) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS seen_by_revision ON seen (revision);
CREATE TABLE IF NOT EXISTS records (
    position INTEGER PRIMARY KEY AUTOINCREMENT, shelf TEXT, key TEXT, value TEXT, UNIQUE (shelf, key)
);
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_CORRUPT = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)

T = TypeVar("T")


class StateError(Exception):
    """The state file cannot be used; the message is for people."""


class State:
    """Safe to share between threads and between panes: each call is one transaction."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "state.sqlite3"
        self.set_aside: Path | None = None

    def set_seen(self, ids: Iterable[str], seen: bool) -> None:
        wanted = list(ids)

        def write(db: sqlite3.Connection) -> None:
            # Revisions follow the clock, so they keep rising after a corrupt file is set aside.
            db.execute("BEGIN IMMEDIATE")
            last = db.execute("SELECT coalesce(max(revision), 0) FROM seen").fetchone()[0]
            revision = max(last + 1, time.time_ns())
            db.executemany("REPLACE INTO seen VALUES (?, ?, ?)", ((each, seen, revision) for each in wanted))

        self.transact(write)

    def seen_since(self, revision: int) -> list[tuple[str, bool, int]]:
        """The marks set or cleared after a revision, as (denial id, seen, revision)."""
        query = "SELECT id, seen, revision FROM seen WHERE revision > ?"
        return self.transact(lambda db: db.execute(query, (revision,)).fetchall())

    def shelf(self, name: str, limit: int | None = None) -> "Shelf":
        return Shelf(self, name, limit)

    def transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            try:
                return self._run(work)
            except sqlite3.DatabaseError as error:
                if error.sqlite_errorcode & 0xFF not in _CORRUPT:
                    raise
                self.set_aside = self.path.rename(self.path.with_suffix(f".corrupt-{time.time_ns()}"))
                return self._run(work)
        except (sqlite3.Error, OSError) as error:
            raise StateError(f"Cannot use {self.path}: {error}") from error

    def _run(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with closing(sqlite3.connect(private_file(self.path), timeout=10)) as db, db:
            # A forgotten change may hold a secret, so deleted rows are overwritten.
            db.execute("PRAGMA secure_delete = ON")
            version = db.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise StateError(f"{self.path} was written by a newer permdash. Upgrade to use it.")
            if version == 0:
                db.executescript(_SCHEMA)
            return work(db)


class Shelf:
    """Named JSON values, oldest first. Past `limit`, the oldest are dropped."""

    def __init__(self, state: State, name: str, limit: int | None) -> None:
        self._state = state
        self._name = json.dumps(name)
        self._limit = limit

    def get(self, key: str, default: Any = None) -> Any:
        rows = self._query("SELECT value FROM records WHERE shelf = ? AND key = ?", json.dumps(key))
        return json.loads(rows[0][0]) if rows else default

    def items(self) -> dict[str, Any]:
        rows = self._query("SELECT key, value FROM records WHERE shelf = ? ORDER BY position")
        return {json.loads(key): json.loads(value) for key, value in rows}

    def put(self, key: str, value: Any) -> None:
        def write(db: sqlite3.Connection) -> None:
            row = (self._name, json.dumps(key), json.dumps(value))
            db.execute("REPLACE INTO records (shelf, key, value) VALUES (?, ?, ?)", row)
            if self._limit:
                surplus = "SELECT position FROM records WHERE shelf = ? ORDER BY 1 DESC LIMIT -1 OFFSET ?"
                db.execute(f"DELETE FROM records WHERE position IN ({surplus})", (self._name, self._limit))

        self._state.transact(write)

    def remove(self, key: str) -> None:
        self._query("DELETE FROM records WHERE shelf = ? AND key = ?", json.dumps(key))

    def clear(self) -> None:
        self._query("DELETE FROM records WHERE shelf = ?")

    def _query(self, query: str, *parameters: str) -> list[Any]:
        return self._state.transact(lambda db: db.execute(query, (self._name, *parameters)).fetchall())


class Preferences:
    """The theme and the like: read once, so that asking for one never waits for the state file."""

    def __init__(self, state: State) -> None:
        self._shelf = state.shelf("preferences")
        self._values: dict[str, Any] = {}
        with suppress(StateError):
            self._values = self._shelf.items()

    def get(self, key: str, default: Any = None) -> Any:
        return self._values.get(key, default)

    def put(self, key: str, value: Any) -> None:
        """Raises `StateError` if it will not outlast this run."""
        self._values[key] = value
        self._shelf.put(key, value)
