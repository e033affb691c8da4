"""What permdash remembers."""

import json
import sqlite3
import stat
import sys
from contextlib import closing

import pytest

from permdash.state import StateError
from support.editing import take_back


def test_state_is_private_and_shared_between_panes(world):
    world.state.shelf("preferences").put("theme", "nord\ud800")
    assert world.state.shelf("preferences").get("theme") == "nord\ud800"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (world.storage.state, world.state.path)]
    assert modes == [0o700, 0o600] or sys.platform == "win32"


def test_a_shelf_drops_its_oldest(world):
    shelf = world.state.shelf("few", limit=2)
    for number in range(3):
        shelf.put(str(number), number)
    assert shelf.items() == {"1": 1, "2": 2}


def test_corrupt_state_is_set_aside_whole(world):
    state = world.state
    state.shelf("preferences").put("a", 1)
    state.path.write_bytes(b"not a database" * 100)
    assert state.shelf("preferences").get("a") is None
    assert state.set_aside.read_bytes() == b"not a database" * 100
    state.shelf("preferences").put("a", 2)
    assert state.shelf("preferences").get("a") == 2


def test_state_of_a_newer_format_is_not_touched(world):
    state = world.state
    state.shelf("preferences").put("a", 1)
    with closing(sqlite3.connect(state.path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = state.path.read_bytes()
    with pytest.raises(StateError, match="newer permdash"):
        state.shelf("preferences").put("a", 2)
    assert state.path.read_bytes() == before


FORMAT_1 = """
CREATE TABLE seen (id TEXT PRIMARY KEY, seen INTEGER, revision INTEGER) WITHOUT ROWID;
CREATE TABLE records (
    position INTEGER PRIMARY KEY AUTOINCREMENT, shelf TEXT, key TEXT, value TEXT, UNIQUE (shelf, key)
);
INSERT INTO seen VALUES ('toolu_1', 1, 5);
INSERT INTO records VALUES (1, '"preferences"', '"theme"', '"nord"');
PRAGMA user_version = 1;
"""


def test_state_of_format_1_opens_whole(world):
    """These are the stored shapes. A release that changes one needs a migration, not a new test."""
    path = world.write("user", {"autoMode": {"allow": ["$defaults", "new", "reworded"]}, "model": "opus"})
    keys = ["autoMode", "allow"]
    steps = [
        {"step": "remove", "keys": keys, "item": {"value": "new", "occurrence": 0}},
        {"step": "replace", "keys": keys, "item": {"value": "reworded", "occurrence": 0}, "value": "old"},
        {"step": "insert", "keys": keys, "value": "gone", "before": {"value": "old", "occurrence": 0}},
        {"step": "assign", "keys": ["model"], "was": ["opus"], "now": []},
    ]
    patch = {"digest": "0", "splices": [[0, "a", "b"]], "deletes_file": False}
    edit = {
        "title": "T",
        "project": str(world.project),
        "parts": [{"path": str(path), "steps": steps, "patch": patch}],
    }
    world.storage.state.mkdir(parents=True)
    with closing(sqlite3.connect(world.state.path)) as db, db:
        db.executescript(FORMAT_1)
        db.execute(
            "INSERT INTO records VALUES (2, ?, '\"k\"', ?)",
            (json.dumps(f"undo {world.config}"), json.dumps(edit)),
        )
    assert world.state.seen_since(0) == [("toolu_1", 1, 5)]
    assert world.state.shelf("preferences").get("theme") == "nord"
    take_back(world)
    assert world.read("user") == {"autoMode": {"allow": ["$defaults", "gone", "old"]}}
