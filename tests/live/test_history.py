"""The index follows the transcripts while the pane is open."""

import os
import shutil
import sys
import threading
from contextlib import contextmanager

import pytest
from watchfiles import _rust_notify

from permdash.denials.model import Query
from permdash.live import history, history_watch
from permdash.live.history import follow_history
from support.history import append_hole, denial_bytes, in_thread, open_index, scanned, targets, transcript
from support.world import wait_for

LINUX_ONLY = pytest.mark.skipif(sys.platform != "linux", reason="elsewhere one watch covers the whole tree")


class Pane:
    def __init__(self, world):
        self.index, self.changes = open_index(world), []
        self.shown, self.unseen = None, None

    def on_change(self, progress):
        self.shown, self.unseen = targets(self.index), self.index.unseen(Query())
        self.changes.append(progress)

    @property
    def fresh(self):
        return [denial.target for change in list(self.changes) for denial in change.fresh]


@contextmanager
def following(world):
    pane = Pane(world)
    with in_thread(lambda stop: follow_history(pane.index, stop, pane.on_change)):
        wait_for(lambda: pane.changes)
        yield pane


def test_only_what_arrives_while_watching_is_fresh(world):
    session = transcript(world, clock=1e9)
    session.denied("old")
    scanned(world)
    session.denied("while closed")
    with following(world) as pane:
        wait_for(lambda: pane.shown == ["while closed", "old"])
        session.denied("new")
        wait_for(lambda: pane.fresh == ["new"])
        fork = session.fork()
        wait_for(lambda: any(fork.session in change.sessions for change in pane.changes))
        pane.changes.clear()
        session.subagent().denied("delegated")
        wait_for(lambda: pane.fresh == ["delegated"])
        assert any(session.session in change.sessions for change in pane.changes)
        assert (len(pane.shown), pane.changes[-1].fraction) == (4, None)


def test_a_half_written_row_is_fresh_once(world):
    session, rows = transcript(world), denial_bytes(world, "slow")
    session.prompt("go")
    with following(world) as pane:
        for part in (rows[:-30], rows[-30:-1], rows[-1:]):
            pane.changes.clear()
            session.write(part)
            wait_for(lambda: any(change.sessions for change in pane.changes))
            assert pane.fresh == (["slow"] if part.endswith(b"}") else [])


def test_a_new_denial_goes_before_the_backlog(world):
    session = transcript(world)
    session.denied("oldest")
    append_hole(session.path, 200 << 30)
    session.denied("newest")
    with following(world) as pane:
        assert pane.shown == ["newest"]
        session.denied("live")
        wait_for(lambda: pane.fresh == ["live"])
        wait_for(lambda: pane.changes[-1].fraction > pane.changes[0].fraction)
        assert pane.shown == ["live", "newest"]


@pytest.mark.posix("deleting an open file")
def test_the_config_folder_may_come_and_go(world):
    with following(world) as pane:
        for command in ("first", "second"):
            transcript(world).denied(command)
            wait_for(lambda command=command: pane.shown == [command])
            shutil.rmtree(world.config)
            wait_for(lambda: pane.shown == [])
        assert pane.fresh == ["first", "second"]


@LINUX_ONLY
def test_an_old_session_is_watched_again_once_it_is_resumed(world, monkeypatch):
    monkeypatch.setattr(history_watch, "WATCHED_SESSIONS", 1)
    monkeypatch.setattr(history._Survey, "is_due_again", lambda _self, in_doubt: False)
    old = transcript(world, clock=1e9)
    helper = old.subagent()
    with old.in_one_write():
        helper.prompt("go")
    os.utime(old.path.with_suffix(""), (1e9, 1e9))
    transcript(world).subagent().prompt("go")
    with following(world) as pane:
        wait_for(lambda: old.prompt("resume") or any(change.sessions for change in pane.changes))
        for commands in (["one"], ["one", "two"]):
            helper.denied(commands[-1])
            wait_for(lambda commands=commands: pane.fresh == commands)
        helper.path = helper.path.parent / "workflows/deep" / helper.path.name
        for commands in (["three"], ["three", "four"]):
            helper.denied(commands[-1])
            wait_for(lambda commands=commands: pane.fresh[2:] == commands)


def test_a_deleted_project_is_dropped(world):
    gone = transcript(world, "/gone")
    gone.subagent().denied("purged")
    transcript(world).denied("kept")
    with following(world) as one, following(world) as other:
        wait_for(lambda: len(one.shown) == len(other.shown) == 2)
        gone.path.parent.rename(world.root / "trash")
        wait_for(lambda: one.shown == other.shown == ["kept"])


def test_two_panes_both_hear_of_denials_and_marks(world):
    session = transcript(world)
    session.prompt("go")
    commands = [f"call {number}" for number in range(1200)]
    with following(world) as one, following(world) as other:
        for command in commands[:20]:
            session.denied(command)
        with session.in_one_write():
            for command in commands[20:]:
                session.denied(command)
        wait_for(lambda: one.fresh == other.fresh == commands)
        one.index.mark_seen(Query(), True)
        wait_for(lambda: other.unseen == 0)


@pytest.mark.posix("deleting an open file")
def test_the_index_may_be_deleted_meanwhile(world):
    transcript(world).denied("old")
    with following(world) as pane:
        wait_for(lambda: pane.shown == ["old"])
        shutil.rmtree(world.storage.cache)
        wait_for(lambda: pane.index.generation and targets(pane.index) == ["old"])
        assert pane.fresh == []


def test_denials_arrive_without_any_watch(world, monkeypatch):
    def exhausted(*_arguments, **_options):
        raise OSError("OS file watch limit reached")

    monkeypatch.setattr(_rust_notify, "RustNotify", exhausted)
    session = transcript(world)
    with following(world) as pane:
        for commands in (["one"], ["one", "two"]):
            session.denied(commands[-1])
            wait_for(lambda commands=commands: pane.fresh == commands)


def test_denials_arrive_where_the_watch_stays_silent(world, monkeypatch):
    monkeypatch.setattr(history_watch, "watch", lambda *_arguments, **_options: ())
    monkeypatch.setattr(history, "_LEAST_ROUTINE_SECONDS", 0)
    monkeypatch.setattr(history, "_ROUTINE_SURVEY_REST", 0)
    with following(world) as pane:
        transcript(world).denied("on a network drive")
        wait_for(lambda: pane.fresh == ["on a network drive"])


def test_an_error_in_the_callback_ends_the_watch_too(world):
    def on_change(progress):
        if progress.fresh:
            raise LookupError
        transcript(world).denied("deploy")

    with pytest.raises(LookupError):
        follow_history(open_index(world), threading.Event(), on_change)
    assert "watch-history" not in [thread.name for thread in threading.enumerate()]


@LINUX_ONLY
def test_every_recent_session_is_watched_from_the_start(world, monkeypatch):
    monkeypatch.setattr(history_watch, "WATCHED_SESSIONS", 1)
    monkeypatch.setattr(history._Survey, "is_due_again", lambda _self, in_doubt: False)
    helpers = [transcript(world).subagent() for _ in range(3)]
    with following(world) as pane:
        for number, helper in enumerate(helpers):
            wait_for(lambda n=number, h=helper: f"job {n}" in pane.fresh or not h.denied(f"job {n}"))
