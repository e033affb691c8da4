"""A state file that release 0.2.0 wrote opens whole.

It was written in a scratch machine at /home/dev, over the transcripts in `cases/history`. `expected.json`
holds the settings files as they stood then, and what 0.2.0 had been told.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from permdash.checks.builtin_history import known
from permdash.checks.dismissals import Dismissals, is_hidden
from permdash.denials.model import Query
from permdash.retry.outcome import Outcome
from permdash.retry.tracking import Tracker
from permdash.state import Preferences, State
from support.editing import history, take_back
from support.faults import findings
from support.history import scanned
from support.world import CASES, INVENTED_BUILTINS

RECORDED = CASES / "state-0.2.0"
EXPECTED = json.loads((RECORDED / "expected.json").read_text("utf-8"))


@pytest.fixture(autouse=True)
def upgraded(world):
    """The file as it was written, but for the paths in it, which move to this scratch machine."""
    world.trust()
    for scope, text in EXPECTED["files"].items():
        world.write(scope, text)
    world.storage.state.mkdir(parents=True)
    shutil.copy(RECORDED / "state.sqlite3", world.state.path)
    root, config = (json.dumps(text)[1:-1] for text in (world.root.as_posix(), str(world.config)))
    with closing(sqlite3.connect(world.state.path)) as db, db:
        db.execute(
            "UPDATE records SET shelf = replace(shelf, ?, ?), value = replace(value, ?, ?)",
            (f"{EXPECTED['root']}/home/.claude", config, EXPECTED["root"], root),
        )


def files(world):
    scopes = [scope for scope in ("user", "project", "local") if world.path(scope).exists()]
    return {scope: world.path(scope).read_bytes().decode() for scope in scopes}


def test_every_change_is_undone_to_the_byte(world):
    take_back(world, "redo")
    assert files(world) == EXPECTED["files_after_redo"]
    for _ in range(7):
        take_back(world)
    assert files(world) == EXPECTED["files_after_every_undo"]
    assert history(world).latest("undo") is None


def test_seen_marks_and_retries_find_their_denials(world):
    shutil.copytree(CASES / "history/projects", world.config / "projects", copy_function=shutil.copy)
    rows = scanned(world).rows(Query(), 1000)
    assert {row.event.id for row in rows if row.seen} == set(EXPECTED["seen"])
    tracked, afresh = (Tracker(state).track(rows, ()) for state in (world.state, State(world.root / "new")))
    retried = {name: each.outcome for name, each in tracked.items() if each != afresh.get(name)}
    assert retried == dict.fromkeys(EXPECTED["retried"], Outcome.NOT_DELIVERED)


def test_dismissed_findings_stay_dismissed(world):
    world.install_fake_client()
    dismissed, name = Dismissals(world.state).keys(), f"{EXPECTED['root']}/home/.claude/settings.json"
    # A dismissal is stored under a hash of its file's name.
    as_then = [replace(each, file=replace(each.file, name=name)) for each in findings(world) if each.file]
    hidden = [[each.id, each.rule and each.rule.text] for each in as_then if is_hidden(each, dismissed)]
    assert sorted(hidden, key=str) == sorted(EXPECTED["dismissed"], key=str)


def test_preferences_and_remembered_builtins_stay(world):
    assert [*map(Preferences(world.state).get, ("theme", "alerts"))] == ["nord", "off"]
    (release,) = known(world.state)
    assert (release.release, list(release.rules["allow"])) == ("2.1.358", INVENTED_BUILTINS["allow"])
