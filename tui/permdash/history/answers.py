"""A judge's answers about the calls of one transcript, and the cache that keeps them.

The cache holds offsets, times and digests, and no text of any call.
"""

import json
import os
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from permdash import __version__
from permdash.history.database import Database, cache_file

_SCHEMA = """CREATE TABLE IF NOT EXISTS answers (
    question TEXT, path BLOB, record TEXT, PRIMARY KEY (question, path)
)"""
_VERSION = zlib.crc32(f"{__version__}{_SCHEMA}".encode()) >> 1


@dataclass(slots=True)
class FileAnswers:
    """The lists run in parallel, with an item for each call."""

    path: str
    project: str
    stamp: int
    since: float
    key: int
    """Of the judge that gave them."""
    ids: list[int] = field(default_factory=list)
    """Digests, by which a fork's copies are told."""
    times: list[float] = field(default_factory=list)
    offsets: list[int] = field(default_factory=list)
    bases: list[int] = field(default_factory=list)
    """What each answer rests on. While that stays the same, the call need not be judged again."""
    values: list[Any] = field(default_factory=list)

    def add(self, call_id: int, time: float, offset: int, basis: int, value: Any) -> None:
        self.ids.append(call_id)
        self.times.append(time)
        self.offsets.append(offset)
        self.bases.append(basis)
        self.values.append(value)


class AnswerCache:
    """The latest answers to one question."""

    def __init__(self, folder: Path, config_dir: Path, question: str) -> None:
        self._database = Database(cache_file(folder, "answers", config_dir), _SCHEMA, _VERSION)
        self._question = question

    def get(self, paths: list[str]) -> dict[str, FileAnswers]:
        wanted = ", ".join("?" * len(paths))
        statement = f"SELECT record FROM answers WHERE question = ? AND path IN ({wanted})"

        def select(db: Connection) -> list[FileAnswers]:
            records = db.execute(statement, (self._question, *map(os.fsencode, paths)))
            return [_decode(record) for (record,) in records]

        return {each.path: each for each in self._database.read(select)}

    def put(self, answers: list[FileAnswers]) -> None:
        if rows := [(self._question, os.fsencode(each.path), _encode(each)) for each in answers]:
            self._database.write(lambda db: db.executemany("REPLACE INTO answers VALUES (?, ?, ?)", rows))

    def keep_only(self, paths: Iterable[str]) -> None:
        known = self._database.read(lambda db: db.execute("SELECT question, path FROM answers").fetchall())
        existing = set(map(os.fsencode, paths))
        if gone := [row for row in known if row[1] not in existing]:
            statement = "DELETE FROM answers WHERE question = ? AND path = ?"
            self._database.write(lambda db: db.executemany(statement, gone))


def _encode(answers: FileAnswers) -> str:
    return json.dumps([getattr(answers, name) for name in answers.__match_args__], separators=(",", ":"))


def _decode(record: str) -> FileAnswers:
    try:
        return FileAnswers(*json.loads(record))
    except TypeError as error:
        raise ValueError("damaged record") from error
