"""Calls that ran, read on demand."""

import threading
import time

from permdash.claude.decisions import Kind
from permdash.denials.context import context_of
from permdash.denials.model import GroupBy, Query
from permdash.history.ran import RanCalls
from support.history import transcript
from support.transcripts import bash
from support.world import CASES


def test_what_ran_is_listed_with_who_let_it_through(world):
    now = time.time()
    session = transcript(world, clock=now - 1000)
    session.ran("too old")
    waited = session.request("waited at a prompt")
    session.clock = now - 10
    session.result(waited, "ok", is_error=False)
    for by in ("classifier", "rule", "hook", "mode", "person"):
        session.ran(f"by {by}", by)
    session.ran("by person", "person", failed=True)
    session.denied("denied")
    session.request("still running")
    session.result(session.request("invalid"), "<tool_use_error>No such file</tool_use_error>", is_error=True)
    session.result(session.request("stopped"), "", is_error=True, toolDenialKind="interrupted")
    session.subagent().ran("mysql -phunter2")
    session.fork()
    fractions = []
    ran = RanCalls()
    ran.read(world.config, now - 100, fractions.append, threading.Event())
    rows = ran.rows(Query(kinds=frozenset({Kind.CLASSIFIER})), 100)
    assert [(row.event.target, row.event.by, row.count) for row in rows] == [
        ("mysql -p•••", "classifier", 1),
        ("by person", "person", 2),
        *[(f"by {by}", by, 1) for by in ("mode", "hook", "rule", "classifier")],
        ("waited at a prompt", "unknown", 1),
    ]
    assert {row.event.session for row in rows} == {session.session}
    assert context_of(rows[0].event).call == bash("mysql -phunter2")
    assert len(ran.rows(Query(text="CLASSIFIER"), 100)) == 2
    assert [(each.key, each.count) for each in ran.groups(Query(), GroupBy.RULE)[:2]] == [
        ("classifier", 2),
        ("person", 2),
    ]
    assert (fractions == sorted(fractions), fractions[-1]) == (True, 1)
    assert not world.storage.cache.exists()


def test_cancelling_stops_at_once(world):
    session = transcript(world)
    session.ran("one")
    session.ran("two")
    cancelled, ran = threading.Event(), RanCalls()
    ran.read(world.config, 0, lambda _fraction: cancelled.set(), cancelled)
    assert ran.rows(Query(), 10) == []


def test_recorded_calls():
    ran = RanCalls()
    ran.read(CASES / "history", 0, lambda _fraction: None, threading.Event())
    counts = {group.key: group.count for group in ran.groups(Query(), GroupBy.RULE)}
    rare = dict.fromkeys(("person", "override", "rule", "hook", "mode", "built-in"), 1)
    assert counts == {"classifier": 20, "unknown": 4, **rare}
