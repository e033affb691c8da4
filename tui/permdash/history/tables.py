"""The tables of events, and the writes that keep their summaries true.

`events` holds every copy of an event, one of which is `counted`. `folds` has a line for each row of
the list, stored in time order with all that a filter needs. `tallies` sums the unseen.
`prompts` and `titles` hold what else Find searches.
"""

import json
import os
from collections.abc import Iterable, Mapping
from functools import lru_cache
from sqlite3 import Connection

from permdash.claude.transcripts import storable
from permdash.denials.model import Denial, Event, Ran
from permdash.history.records import Sighting, decode

SCHEMA = """
CREATE TABLE IF NOT EXISTS files (
    number INTEGER PRIMARY KEY, path BLOB UNIQUE, start, stop, size, stamp, inode, checksum
);
CREATE INDEX IF NOT EXISTS unreadable_files ON files (number) WHERE stamp IS NULL;
CREATE TABLE IF NOT EXISTS unreadable_rows (file, start, PRIMARY KEY (file, start)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY, id TEXT, file INTEGER, end INTEGER, is_copy, counted, fold INTEGER,
    time REAL, seen, record, input, UNIQUE (id, file)
);
CREATE INDEX IF NOT EXISTS events_by_file ON events (file, end);
CREATE INDEX IF NOT EXISTS events_by_fold ON events (fold, time, seen, counted) WHERE counted;
CREATE TABLE IF NOT EXISTS folds (
    time REAL, fold INTEGER, words TEXT, kind TEXT, project TEXT, count, unseen, newest,
    rule TEXT COLLATE NOCASE, destination TEXT, session TEXT, folder TEXT, prompt INTEGER,
    PRIMARY KEY (time, fold)
) WITHOUT ROWID;
CREATE UNIQUE INDEX IF NOT EXISTS folds_by_key ON folds (fold);
CREATE INDEX IF NOT EXISTS folds_by_session ON folds (session, time);
CREATE INDEX IF NOT EXISTS folds_without_prompt ON folds (time) WHERE prompt IS NULL;
CREATE TABLE IF NOT EXISTS prompts (
    number INTEGER PRIMARY KEY, session TEXT, words TEXT, UNIQUE (session, words)
);
CREATE TABLE IF NOT EXISTS titles (session TEXT PRIMARY KEY, path BLOB, size INTEGER, words TEXT);
CREATE TABLE IF NOT EXISTS tallies (
    kind TEXT, project TEXT, folder TEXT, unseen, PRIMARY KEY (kind, project, folder)
) WITHOUT ROWID;
CREATE TRIGGER IF NOT EXISTS fold_added AFTER INSERT ON folds BEGIN
    INSERT INTO tallies VALUES (new.kind, new.project, new.folder, new.unseen)
    ON CONFLICT (kind, project, folder) DO UPDATE SET unseen = unseen + new.unseen;
END;
CREATE TRIGGER IF NOT EXISTS fold_changed AFTER UPDATE OF unseen ON folds BEGIN
    UPDATE tallies SET unseen = unseen + new.unseen - old.unseen
    WHERE kind = old.kind AND project = old.project AND folder = old.folder;
END;
CREATE TRIGGER IF NOT EXISTS fold_removed AFTER DELETE ON folds BEGIN
    UPDATE tallies SET unseen = unseen - old.unseen
    WHERE kind = old.kind AND project = old.project AND folder = old.folder;
END;
CREATE TABLE IF NOT EXISTS marks (id TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS marks_revision (revision)
"""
# Lists go in as one JSON parameter: a statement per item would wait for the GIL after each.
_GIVEN = "(SELECT value FROM json_each(?))"


def words_in(text: str) -> list[str]:
    """How both what is searched and what is sought are spelt."""
    plain = storable(text).replace("\0", " ")
    return list(dict.fromkeys(plain.casefold().split()))


@lru_cache(maxsize=64)
def folder_key(folder: str) -> str:
    """How a folder is spelt for comparing. On Windows, VS Code records `c:` where a shell says `C:`."""
    return os.path.normcase(storable(folder))


def add_events(db: Connection, file: int, sightings: list[Sighting], *, seen: bool = False) -> None:
    """`seen` is for calls that ran, which are read once."""
    if not sightings:
        return
    # A row that is read again may have gained its call.
    reread = f"FROM events WHERE file = ? AND end IN {_GIVEN}"
    place = file, json.dumps([each.end for each in sightings])
    folds = {fold for (fold,) in db.execute(f"SELECT fold {reread}", place)} if not seen else set()
    if folds:
        db.execute(f"DELETE {reread}", place)
    db.executemany(
        """INSERT OR IGNORE INTO events VALUES
        (NULL, ?1, ?2, ?3, ?4, NOT EXISTS (SELECT 1 FROM events WHERE id = ?1), ?5, ?6,
        ?7 OR EXISTS (SELECT 1 FROM marks WHERE id = ?1), ?8, ?9)""",
        [
            (
                each.id,
                file,
                each.end,
                each.is_copy,
                each.fold,
                each.time,
                seen,
                each.record,
                each.masked_input,
            )
            for each in sightings
        ],
    )
    folds |= {each.fold for each in sightings} | _choose_copies(db, [each.id for each in sightings])
    _refold(db, folds, {each.record: each.filter_columns for each in sightings})


def remove_events(db: Connection, file: int) -> None:
    removed = db.execute(
        "SELECT id, fold, session FROM events LEFT JOIN folds USING (fold) WHERE file = ?", (file,)
    ).fetchall()
    if not removed:
        return
    ids, folds, sessions = zip(*removed, strict=True)
    db.execute("DELETE FROM events WHERE file = ?", (file,))
    _refold(db, set(folds) | _choose_copies(db, list(ids)), {})
    # What was asked in a session must not outlive its transcripts.
    for table in ("prompts", "titles"):
        db.execute(
            f"""DELETE FROM {table} WHERE session IN {_GIVEN}
            AND NOT EXISTS (SELECT 1 FROM folds WHERE session = {table}.session)""",
            (json.dumps(list(set(sessions))),),
        )


def mark_events(db: Connection, ids: list[str], seen: bool) -> None:
    given = (json.dumps(ids),)
    db.execute(
        f"REPLACE INTO marks {_GIVEN[1:-1]}" if seen else f"DELETE FROM marks WHERE id IN {_GIVEN}", given
    )
    db.execute(f"UPDATE events SET seen = {seen:d} WHERE id IN {_GIVEN}", given)
    db.execute(
        f"""UPDATE folds SET unseen = (SELECT sum(NOT seen) FROM events WHERE fold = folds.fold AND counted)
        WHERE fold IN (SELECT fold FROM events WHERE id IN {_GIVEN})""",
        given,
    )


def _choose_copies(db: Connection, ids: list[str]) -> set[int]:
    """Count one copy of each, the original if it can be told. Returns the folds that this changed."""
    changed = db.execute(
        f"""SELECT number, fold FROM events AS this WHERE id IN {_GIVEN} AND counted !=
        (number = (SELECT number FROM events WHERE id = this.id ORDER BY is_copy, number LIMIT 1))""",
        (json.dumps(ids),),
    ).fetchall()
    db.executemany("UPDATE events SET counted = NOT counted WHERE number = ?", [row[:1] for row in changed])
    return {fold for _, fold in changed}


def _refold(db: Connection, folds: Iterable[int], at_hand: Mapping[str, tuple[str, ...]]) -> None:
    """`at_hand` has the filter columns of some records, which then need no decoding."""
    given = (json.dumps(list(folds)),)
    db.execute(f"DELETE FROM folds WHERE fold IN {_GIVEN}", given)
    summaries = db.execute(
        f"""SELECT summary.*, record FROM (
            SELECT max(time), fold, count(*), sum(NOT seen), number FROM events
            WHERE fold IN {_GIVEN} AND counted GROUP BY fold
        ) AS summary CROSS JOIN events USING (number)""",
        given,
    ).fetchall()
    # Without OR FAIL, SQLite copies every page that a row touches, to be able to undo that row alone.
    db.executemany(
        """INSERT OR FAIL INTO folds
        (time, fold, count, unseen, newest, words, kind, project, folder, rule, destination, session)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        [
            (*summary, *(at_hand.get(record) or filter_columns(decode(record))))
            for *summary, record in summaries
        ],
    )


def filter_columns(event: Event) -> tuple[str, ...]:
    kind, label, reason, obstacle = "", None, None, None
    if isinstance(event, Denial):
        kind, label, reason, obstacle = event.kind.value, event.label, event.reason, event.obstacle
    elif isinstance(event, Ran):
        kind = event.by
    call = (event.tool, event.target, event.act)
    place = (event.project, event.checkout, event.agent_name, event.agent)
    words = " ".join(words_in(" ".join(filter(None, (*call, label, reason, *place, kind, obstacle)))))
    folders = folder_key(event.main_project), folder_key(event.project)
    return words, kind, *folders, str(label or obstacle or kind), event.destination or "", event.session
