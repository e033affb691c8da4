"""A SQLite cache that threads and processes share, and that never fails its user.

A damaged file is replaced by an empty one. If the file cannot be used at all, an unnamed temporary
database takes its place. Either way `generation` rises, which tells the scan to start again.
"""

import os
import sqlite3
import threading
import time
import weakref
import zlib
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TypeVar

from permdash.storage import private_file

T = TypeVar("T")
Work = Callable[[sqlite3.Connection], T]

_DAMAGED = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT)
_BUSY_SECONDS = 10
_ATTEMPTS = 4
_BULK_CACHE_KILOBYTES = 24_000


class _OtherVersion(sqlite3.DatabaseError):
    pass


def cache_file(folder: Path, name: str, config_dir: Path) -> Path:
    """Each config folder has caches of its own."""
    owner = os.fsencode(config_dir)
    return folder / f"{name}-{zlib.crc32(owner):08x}{zlib.adler32(owner):08x}.sqlite3"


def _is_damage(error: Exception) -> bool:
    # An error without a code comes from a stored value that does not decode.
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT)
    return not isinstance(error, OSError) and code & 0xFF in _DAMAGED


def _inode(path: Path) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


def _close_all(connections: list[sqlite3.Connection]) -> None:
    while connections:
        connections.pop().close()


class _Connections:
    """The connections to one file. A file that is replaced gets a new set."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.inode: int | None = None
        self.idle: list[sqlite3.Connection] = []
        weakref.finalize(self, _close_all, self.idle)


class Database:
    def __init__(
        self, path: Path | None, schema: str, version: int, outdated: Work[None] | None = None
    ) -> None:
        """`outdated` gets a last look at a file of another version, before it is replaced."""
        self._schema, self._version, self._outdated = schema, version, outdated
        self._connections = _Connections(path)
        self._writing = threading.RLock()
        self._has_worked = False
        self.generation = 0

    def read(self, work: Work[T]) -> T:
        return self._attempt(work, writes=False)

    def write(self, work: Work[T]) -> T:
        return self._attempt(work, writes=True)

    def expect_many_writes(self) -> None:
        """Let the connection keep the indexes in memory. For a short-lived process with one thread."""
        self.read(lambda db: db.execute(f"PRAGMA cache_size = -{_BULK_CACHE_KILOBYTES}"))

    def close(self) -> None:
        """Let go of the file, which Windows cannot delete while it is open. Any later use reopens it."""
        _close_all(self._connections.idle)

    def _attempt(self, work: Work[T], *, writes: bool) -> T:
        for attempt in range(1, _ATTEMPTS):
            connections = self._current()
            try:
                return self._transact(connections, work, writes)
            except (sqlite3.DatabaseError, OSError, ValueError) as error:
                self._recover(connections, error, last_chance=attempt == _ATTEMPTS - 1)
        return self._transact(self._current(), work, writes)

    def _current(self) -> _Connections:
        known = self._connections
        if known.path and known.inode is not None and _inode(known.path) != known.inode:
            self._replace(known, known.path)
        return self._connections

    def _transact(self, connections: _Connections, work: Work[T], writes: bool) -> T:
        # A temporary database has only one connection. Waiting on a lock also beats SQLite's polling.
        turn: AbstractContextManager[object] = (
            self._writing if writes or not connections.path else nullcontext()
        )
        with turn:
            try:
                db = connections.idle.pop()
            except IndexError:
                db = self._connect(connections)
            try:
                with db:
                    db.execute("BEGIN IMMEDIATE" if writes else "BEGIN")
                    return work(db)
            finally:
                connections.idle.append(db)

    def _connect(self, connections: _Connections) -> sqlite3.Connection:
        path = connections.path
        if path and connections.inode is None:
            connections.inode = _inode(private_file(path))
        db = sqlite3.connect(path or "", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
        try:
            self._prepare(db)
            if not path:
                db.execute("PRAGMA journal_mode = MEMORY")
        except sqlite3.Error:
            db.close()
            raise
        self._has_worked = True
        return db

    def _prepare(self, db: sqlite3.Connection) -> None:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version not in (0, self._version):
            if self._outdated and not self._has_worked:
                self._outdated(db)
            raise _OtherVersion
        if version == 0:
            _switch_to_write_ahead_log(db)
            db.executescript(
                f"BEGIN IMMEDIATE; {self._schema}; PRAGMA user_version = {self._version}; COMMIT"
            )
        db.executescript(
            "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA journal_size_limit = 4000000"
        )

    def _recover(self, failed: _Connections, error: Exception, *, last_chance: bool) -> None:
        # A file that turned into another version belongs to another release that is running now.
        contested = isinstance(error, _OtherVersion) and self._has_worked
        path = failed.path
        if path is None or last_chance or contested or not _is_damage(error):
            self._replace(failed, None)
            return
        with self._writing, suppress(OSError):
            if _inode(path) == failed.inode:
                _close_all(failed.idle)
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)
        self._replace(failed, path)

    def _replace(self, old: _Connections, path: Path | None) -> None:
        with self._writing:
            if self._connections is old:
                self._connections = _Connections(path)
                self.generation += 1


def _switch_to_write_ahead_log(db: sqlite3.Connection) -> None:
    """SQLite does not wait for its turn here, so two first starts at once must retry."""
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            db.executescript("PRAGMA page_size = 8192; PRAGMA journal_mode = WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.005)
