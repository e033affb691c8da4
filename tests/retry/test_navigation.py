"""Where `o` takes the person."""

import os

import msgspec
import pytest

from permdash.claude.sessions import Session
from permdash.retry.mod.installing import Mod
from permdash.retry.navigation import Attach, go_to
from support.terminal import Tmux, TmuxPane

pytestmark = pytest.mark.posix("tmux and shell scripts")


def go(world, pid=None, **fields):
    session = msgspec.convert(
        {"pid": pid or os.getpid(), "sessionId": "s", "cwd": str(world.project), **fields}, Session
    )
    return go_to(session, Mod(world.places, world.client))


@pytest.fixture
def own_pane(world, monkeypatch):
    with Tmux(world.root / "tmux") as server:
        pane = server.open("cat")
        monkeypatch.setenv("TMUX", f"{server.socket},1,0")
        monkeypatch.setenv("TMUX_PANE", pane.id)
        yield pane


def test_in_tmux_the_focus_moves_and_nothing_is_typed(world, own_pane):
    other = own_pane.beside("cat", 20)
    own_pane.server.run("select-pane", "-t", own_pane.id)
    assert "focus" in go(world, int(other.ask("pane_pid"))).text
    assert (other.ask("pane_active"), other.screen.strip()) == ("1", "")


def test_in_tmux_a_background_session_is_attached_in_one_window(world, own_pane):
    world.install_program("claude", 'echo "ran $*"; exec cat')
    for _ in range(2):
        go(world, jobId="4c49")
    _, window = own_pane.server.run("list-panes", "-a", "-F", "#D").split()
    TmuxPane(own_pane.server, window).wait_for("ran attach 4c49")


def test_elsewhere_the_pane_is_to_attach_it(world):
    world.install_program("claude", "")
    assert go(world, jobId="4c49") == Attach((str(world.bin / "claude"), "attach", "4c49"), {})


@pytest.mark.parametrize("job", ["--dangerously-skip-permissions", "a; touch x", "$(x)"])
def test_a_job_id_that_is_no_plain_word_is_never_run(world, job):
    world.install_program("claude", "")
    assert job not in go(world, jobId=job).text
