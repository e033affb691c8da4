"""What permdash remembers."""

import sqlite3
import stat
from contextlib import closing

import pytest

from permdash.state import StateError


def test_state_is_private_and_shared_between_panes(world):
    world.state.preferences.put("theme", "nord\ud800")
    assert world.state.preferences.get("theme") == "nord\ud800"
    modes = [stat.S_IMODE(path.stat().st_mode) for path in (world.storage.state, world.state.path)]
    assert modes == [0o700, 0o600]


def test_a_shelf_drops_its_oldest(world):
    shelf = world.state.shelf("few", limit=2)
    for number in range(3):
        shelf.put(str(number), number)
    assert shelf.items() == {"1": 1, "2": 2}


def test_corrupt_state_is_set_aside_whole(world):
    state = world.state
    state.preferences.put("a", 1)
    state.path.write_bytes(b"not a database" * 100)
    assert state.preferences.get("a") is None
    assert state.set_aside.read_bytes() == b"not a database" * 100
    state.preferences.put("a", 2)
    assert state.preferences.get("a") == 2


def test_state_of_a_newer_format_is_not_touched(world):
    state = world.state
    state.preferences.put("a", 1)
    with closing(sqlite3.connect(state.path)) as db:
        db.execute("PRAGMA user_version = 99")
    before = state.path.read_bytes()
    with pytest.raises(StateError, match="newer permdash"):
        state.preferences.put("a", 2)
    assert state.path.read_bytes() == before
