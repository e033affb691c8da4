"""Adds to listed events the prompt and the session's title, masked, so that Find can search them.

They cost more to read than the event itself, and only Find needs them, so they are read afterwards.
"""

import json
import math
import os
from contextlib import suppress
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from permdash.claude.transcripts import main_transcript
from permdash.history.database import Database
from permdash.history.records import decode
from permdash.history.tables import words_in

_SEARCHED_LENGTH = 2000
# Sessions with rows that lack their prompt, newest first; then those that may have a new title.
_UNREAD = "SELECT session FROM folds WHERE prompt IS NULL ORDER BY time DESC LIMIT 1"
_GROWN = "SELECT session FROM titles JOIN files USING (path) WHERE titles.size < files.size LIMIT 1"


class _Work(NamedTuple):
    session: str
    path: str
    title_searched_to: int
    rows: list[tuple[float, int]]
    """The time and the fold of each row that lacks its prompt."""


class _Found(NamedTuple):
    title: str | None
    size: int
    folds_by_prompt: dict[str, list[int]]


def read_next_session(database: Database) -> bool:
    """Read the prompts and the title of one session. False if none is left to read."""
    work = database.read(_next_work)
    if work:
        database.write(partial(_store, work, _read(work)))
    return work is not None


def _next_work(db: Connection) -> _Work | None:
    chosen = db.execute(_UNREAD).fetchone() or db.execute(_GROWN).fetchone()
    if not chosen:
        return None
    lacking = (
        "SELECT json_group_array(json_array(time, fold)) FROM folds WHERE session = ? AND prompt IS NULL"
    )
    rows = json.loads(db.execute(lacking, chosen).fetchone()[0])
    if known := db.execute("SELECT path, size FROM titles WHERE session = ?", chosen).fetchone():
        return _Work(chosen[0], os.fsdecode(known[0]), known[1], rows)
    any_event = "SELECT record FROM folds CROSS JOIN events ON number = newest WHERE session = ?"
    event = decode(db.execute(any_event, chosen).fetchone()[0])
    return _Work(chosen[0], main_transcript(event.location.path), 0, rows)


def _read(work: _Work) -> _Found:
    # An index that is up to date needs no parser.
    from permdash.claude.reader import TranscriptReader
    from permdash.history.events import shown

    with suppress(OSError, ValueError), TranscriptReader(work.path) as main:
        folds_by_prompt: dict[str, list[int]] = {}
        words, next_prompt_time = "", -math.inf
        for time, fold in sorted(work.rows):
            if time >= next_prompt_time:
                offset = main.offset_at(time)
                words = " ".join(words_in(shown(main.prompt_before(offset) or "", _SEARCHED_LENGTH)))
                next_prompt_time = main.time_of_prompt_after(offset) or math.inf
            folds_by_prompt.setdefault(words, []).append(fold)
        title = main.title(work.title_searched_to)
        return _Found(
            title and " ".join(words_in(shown(title, _SEARCHED_LENGTH))), main.size, folds_by_prompt
        )
    return _Found(None, 0, {"": [fold for _, fold in work.rows]})


def _store(work: _Work, found: _Found, db: Connection) -> None:
    db.execute(
        """INSERT INTO titles VALUES (?1, ?2, max(?3, (SELECT total(size) FROM files WHERE path = ?2)), ?4)
        ON CONFLICT (session) DO UPDATE SET size = excluded.size, words = coalesce(?4, words)""",
        (work.session, os.fsencode(work.path), found.size, found.title),
    )
    for words, folds in found.folds_by_prompt.items():
        db.execute("INSERT OR IGNORE INTO prompts VALUES (NULL, ?, ?)", (work.session, words))
        db.execute(
            """UPDATE folds SET prompt = (SELECT number FROM prompts WHERE session = ? AND words = ?)
            WHERE fold IN (SELECT value FROM json_each(?))""",
            (work.session, words, json.dumps(folds)),
        )
