"""The denials of one config folder: a cache of its transcripts that can always be rebuilt."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from sqlite3 import Connection
from typing import Any, cast

from permdash import __version__
from permdash.claude.transcripts import Listed, storable
from permdash.denials.model import Denial, Event, GroupBy, Query, Row
from permdash.history.catalogue import FOLDS_WITH_EVENTS, Catalogue
from permdash.history.database import Database, cache_file
from permdash.history.records import Cursor, Reading, decode
from permdash.history.tables import SCHEMA, add_events, mark_events, remove_events
from permdash.history.upgrade import carry_over_retries
from permdash.state import State, StateError
from permdash.storage import Storage

# A release may mask or classify differently, so it starts afresh.
_VERSION = zlib.crc32(f"{__version__}{SCHEMA}".encode()) >> 1
_CURSOR = "SELECT number, start, stop, size, stamp, inode, checksum FROM files WHERE path = ?"
_PAGE = 2000
_MOST_LABELLED = 500


class Index(Catalogue):
    """Safe to share between threads and between panes. Without a state, it knows no seen marks."""

    def __init__(self, storage: Storage, state: State | None, config_dir: Path) -> None:
        self.path = cache_file(storage.cache, "index", config_dir)
        self.config_dir = config_dir
        self._state = state
        super().__init__(
            Database(self.path, SCHEMA, _VERSION, partial(carry_over_retries, State(storage.state)))
        )

    @property
    def generation(self) -> int:
        """Rises whenever the index had to start empty."""
        return self._database.generation

    def rows(self, query: Query, limit: int, *, oldest: bool = False) -> list[Row]:
        self.mirror_marks()
        return super().rows(query, limit, oldest=oldest)

    def expect_many_writes(self) -> None:
        self._database.expect_many_writes()

    def close(self) -> None:
        self._database.close()

    def labelled(self, label: str) -> list[Row]:
        return self.rows(Query(group=(GroupBy.RULE, label)), _MOST_LABELLED)

    def row_for(self, event: Event) -> Row:
        """A row of this event alone, with the key under which marks and retries find it."""
        found = self._select("SELECT fold, seen FROM events WHERE id = ? AND counted", event.id)
        fold, seen = found[0] if found else (0, True)
        return Row(event, 1, bool(seen), str(fold))

    def name_rules(self, names: dict[str, str]) -> None:
        """Set the key under which each of these rows is grouped by rule."""
        given = [(storable(name), int(key)) for key, name in names.items()]
        if given:
            self._database.write(lambda db: db.executemany("UPDATE folds SET rule = ? WHERE fold = ?", given))

    def unseen(self, query: Query) -> int:
        self.mirror_marks()
        where, parameters = self._conditions(query)
        table = "tallies" if query == Query(query.kinds, query.project) else "folds"
        return int(self._select(f"SELECT total(unseen) FROM {table} WHERE {where}", *parameters)[0][0])

    def skipped(self) -> int:
        """How many files, and rows that might have been denials, could not be read."""
        files = "SELECT count(*) FROM files WHERE stamp IS NULL"
        return int(self._select(f"SELECT ({files}) + count(*) FROM unreadable_rows")[0][0])

    def mark_seen(self, what: Row | Query, seen: bool) -> None:
        """Raises StateError if the mark cannot be kept."""
        self.mirror_marks()
        if isinstance(what, Query):
            where, parameters = self._conditions(what)
        else:
            # A repeat that arrived after the row was drawn has not been seen.
            where, parameters = "folds.fold = ? AND events.time <= ?", [int(what.key), what.event.time]
        statement = f"""SELECT json_group_array(id) FROM {FOLDS_WITH_EVENTS}
            WHERE {where} AND seen != ?"""
        ids = json.loads(self._select(statement, *parameters, seen)[0][0])
        if self._state and ids:
            self._state.set_seen(ids, seen)
            self.mirror_marks()

    def marks_stamp(self) -> int | None:
        """Changes when any pane sets a mark. It is far cheaper to ask for than the marks."""
        with suppress(OSError):
            return Listed.of("", self._state.path.stat()).stamp if self._state else None
        return None

    def mirror_marks(self) -> int:
        """Copy the marks that any pane has set since last time. Returns the latest one's revision."""
        revision, has_events = self._select(
            "SELECT coalesce(max(revision), 0), EXISTS (SELECT 1 FROM events) FROM marks_revision"
        )[0]
        with suppress(StateError, OSError):
            usable = has_events and self._state is not None and self._state.path.exists()
            if usable and self._state and (marks := self._state.seen_since(revision)):
                return self._database.write(partial(_mirror, marks))
        return int(revision)

    def with_inputs(self, query: Query, since: float = 0) -> Iterator[tuple[Denial, str | None]]:
        """Every denial, unfolded and newest first, with its masked input as JSON where that is kept."""
        where, parameters = self._conditions(query)
        numbers = self._select(
            f"""SELECT json_group_array(number) FROM (
                SELECT number FROM {FOLDS_WITH_EVENTS}
                WHERE {where} AND folds.time >= ? AND events.time >= ?
                ORDER BY events.time DESC, end DESC)""",
            *parameters,
            since,
            since,
        )
        order = json.loads(numbers[0][0])
        page = "SELECT record, input FROM json_each(?) CROSS JOIN events ON number = value"
        for start in range(0, len(order), _PAGE):
            yield from self._denials(page, json.dumps(order[start : start + _PAGE]))

    def appended(self, path: str, old_size: int, new_size: int) -> list[Denial]:
        """The denials that a file gained as it grew, other than a fork's copies."""
        statement = """SELECT record, input FROM files CROSS JOIN events ON file = files.number
            WHERE path = ?1 AND end > ?2 AND end <= ?3 AND counted AND NOT (is_copy AND ?2 = 0)
            ORDER BY end"""
        return [denial for denial, _ in self._denials(statement, os.fsencode(path), old_size, new_size)]

    def settled_stamps(self) -> dict[str, int | None]:
        """Every known file, with its stamp if it has been searched whole."""
        statement = "SELECT path, CASE start WHEN 0 THEN stamp END FROM files"
        return self._database.read(
            lambda db: {os.fsdecode(path): stamp for path, stamp in db.execute(statement)}
        )

    def files_at(self, path: str) -> list[str]:
        """The known files at or below a path."""
        below = os.fsencode(path + os.sep)
        statement = "SELECT path FROM files WHERE path = ? OR (path > ? AND path < ?)"
        return [
            os.fsdecode(found) for (found,) in self._select(statement, below[:-1], below, below + b"\xff")
        ]

    def cursor(self, path: str) -> Cursor | None:
        found = self._select(_CURSOR, os.fsencode(path))
        return Cursor(*found[0][1:]) if found else None

    def store(self, readings: Iterable[Reading]) -> list[Reading]:
        """Returns the readings that came too late, as another scan had moved their cursor."""
        pending = list(readings)
        return self._database.write(lambda db: [each for each in pending if not _store(db, each)])

    def _select(self, statement: str, *parameters: object) -> list[Any]:
        return self._database.read(lambda db: db.execute(statement, parameters).fetchall())

    def _denials(self, statement: str, *parameters: object) -> list[tuple[Denial, str | None]]:
        return self._database.read(
            lambda db: [
                (cast(Denial, decode(record)), kept) for record, kept in db.execute(statement, parameters)
            ]
        )


def _store(db: Connection, reading: Reading) -> bool:
    path = os.fsencode(reading.path)
    number, *known = db.execute(_CURSOR, (path,)).fetchone() or (None,)
    if (tuple(known) or None) != reading.before:
        return False
    if number is not None and reading.restarted:
        remove_events(db, number)
        db.execute("DELETE FROM unreadable_rows WHERE file = ?", (number,))
    if reading.after is None:
        db.execute("DELETE FROM files WHERE path = ?", (path,))
        return True
    file = db.execute("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (number, path, *reading.after))
    number = cast(int, file.lastrowid)
    add_events(db, number, reading.sightings)
    for offset in reading.unreadable_offsets:
        db.execute("REPLACE INTO unreadable_rows VALUES (?, ?)", (number, offset))
    return True


def _mirror(marks: list[tuple[str, bool, int]], db: Connection) -> int:
    done: int = db.execute("SELECT coalesce(max(revision), 0) FROM marks_revision").fetchone()[0]
    for wanted in (True, False):
        if ids := [each for each, seen, revision in marks if seen == wanted and revision > done]:
            mark_events(db, ids, wanted)
    latest = max(done, *(revision for _, _, revision in marks))
    db.execute("REPLACE INTO marks_revision (rowid, revision) VALUES (1, ?)", (latest,))
    return latest
