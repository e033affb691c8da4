"""Keeps retries with their rows when a new release reads the transcripts differently.

A retry is stored under its row's key, which hashes the call's cause and what is masked in it.
"""

import json
from contextlib import suppress
from sqlite3 import Connection, Error

from permdash.state import State, StateError

_PLACES = """SELECT fold, id, json_extract(record, '$[0]') FROM events
    WHERE counted AND fold IN (SELECT CAST(value AS INTEGER) FROM json_each(?))"""


def carry_over_retries(state: State, outdated: Connection) -> None:
    """`outdated` is the index of an earlier release, which is about to be deleted."""
    with suppress(Error, StateError, ValueError, TypeError):
        shelf = state.shelf("retries")
        attempts = shelf.items() if state.path.exists() else {}
        rows = outdated.execute(_PLACES, (json.dumps(list(attempts)),)).fetchall()
        for old_key, (call_id, place) in {str(fold): rest for fold, *rest in rows}.items():
            path, start, *_ = json.loads(place)
            if (key := _key_now(path, start, call_id)) and key not in attempts:
                shelf.put(key, attempts[old_key])
                shelf.remove(old_key)


def _key_now(path: str, start: int, call_id: str) -> str | None:
    # Most upgrades have no retry to carry over, and need no parser.
    from permdash.claude.reader import TranscriptReader
    from permdash.history.events import Describer

    with suppress(OSError), TranscriptReader(path) as reader:
        for exchange in reader.denials_in(reader.line_at(start))[0]:
            if exchange.id == call_id:
                return str(Describer(reader).sighting(exchange).fold)
    return None
