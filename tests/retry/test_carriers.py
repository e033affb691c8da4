"""`r` never types into the wrong place."""

import json
import os
import signal
import socket
import subprocess
import sys
import time

import msgspec
import psutil
import pytest

from permdash.claude.sessions import Session, live_sessions
from permdash.retry.carriers import inbox, tmux
from permdash.retry.carriers.base import Undeliverable
from permdash.retry.carriers.prompt_box import read_prompt_box
from support.terminal import Tmux
from support.world import wait_for

RULE = "─" * 20
BOX = f"sh -c 'printf \"{RULE}\\n❯ \\n{RULE}\\033[2;3H\"; exec cat'"


def session(pid, **fields):
    return msgspec.convert({"pid": pid, "sessionId": "s", "startedAt": time.time() * 1000, **fields}, Session)


@pytest.fixture
def server(world):
    with Tmux(world.root / "one") as started:
        yield started


def open_box(server):
    pane = server.open(BOX)
    pane.wait_for("❯")
    return pane, int(pane.ask("pane_pid"))


def test_the_registry_lists_only_sessions_that_still_run(world):
    ended = subprocess.Popen([sys.executable, "-c", ""])
    ended.wait()
    entries = {
        "live": {"pid": os.getpid(), "startedAt": time.time() * 1000},
        "killed": {"pid": ended.pid, "startedAt": time.time() * 1000},
        "reused": {"pid": os.getpid(), "startedAt": 1000, "procStart": "1"},
        "reused, by the clock": {"pid": os.getpid(), "startedAt": 1000},
        "no pid": {"pid": -1},
    }
    folder = world.config / "sessions"
    folder.mkdir(parents=True)
    for name, entry in entries.items():
        (folder / f"{name}.json").write_text(json.dumps({"sessionId": name, **entry}))
    (folder / "half.json").write_text('{"pid": 1')
    assert list(live_sessions(world.config)) == ["live"]


@pytest.mark.parametrize(("written", "read"), [("7a", ["7a"]), (7, ["7"]), ({"id": 7}, [])])
def test_a_parked_session_never_passes_for_an_ordinary_one(world, written, read):
    entry = {"sessionId": "s", "pid": os.getpid(), "startedAt": time.time() * 1000, "parkedJobId": written}
    (world.config / "sessions").mkdir(parents=True)
    (world.config / "sessions/s.json").write_text(json.dumps(entry))
    assert [each.parked_job_id for each in live_sessions(world.config).values()] == read


def test_the_pane_is_found_on_the_sessions_own_server(world, server, monkeypatch):
    pane, pid = open_box(server)
    with Tmux(world.root / "two") as other:
        namesake, _ = open_box(other)
        monkeypatch.setenv("TMUX", f"{other.socket},1,0")
        found = tmux.find_pane(session(pid, tmux=f"0:@0.{pane.id}"))
        tmux.paste(found, "hello; Enter")
        pane.wait_for("hello; Enter")
        assert namesake.id == pane.id
        assert not namesake.shows("hello")
        assert not tmux.focus(found)
    assert server.run("list-buffers") == ""


def test_the_registrys_word_on_the_pane_is_not_taken(server):
    (claimed, _), (actual, pid) = open_box(server), open_box(server)
    assert tmux.find_pane(session(pid, tmux=f"0:@0.{claimed.id}")).id == actual.id


def test_a_session_that_only_inherited_a_panes_variables_is_refused(server):
    pane, _ = open_box(server)
    inherited = {**os.environ, "TMUX": f"{server.socket},1,0", "TMUX_PANE": pane.id}
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE, env=inherited) as elsewhere:
        wait_for(lambda: psutil.Process(elsewhere.pid).environ())
        with pytest.raises(Undeliverable, match="no tmux pane is proven"):
            tmux.find_pane(session(elsewhere.pid, tmux=f"0:@0.{pane.id}"))


def test_a_suspended_session_is_refused(server):
    pane = server.open("sh -c 'sleep 600 & echo pid $!; wait'")
    pane.wait_for("pid")
    pid = int(pane.screen.split()[1])
    os.kill(pid, signal.SIGSTOP)
    wait_for(lambda: psutil.Process(pid).status() == psutil.STATUS_STOPPED)
    with pytest.raises(Undeliverable, match="suspended"):
        tmux.find_pane(session(pid, tmux=pane.id))
    os.kill(pid, signal.SIGKILL)


def test_a_session_that_went_to_the_background_is_refused(server):
    _, pid = open_box(server)
    with pytest.raises(Undeliverable, match="background"):
        tmux.find_pane(session(pid, parkedJobId="cdba38ad"))


def test_a_pane_in_copy_mode_is_refused(server):
    pane, pid = open_box(server)
    server.run("copy-mode", "-t", pane.id)
    with pytest.raises(Undeliverable, match="copy mode"):
        tmux.paste(tmux.find_pane(session(pid, tmux=pane.id)), "hello")


@pytest.mark.parametrize(
    ("line", "column", "fault"),
    [
        ("\x1b[39m❯\xa0\x1b[7m \x1b[0m", 2, None),
        ('❯\xa0\x1b[7mT\x1b[0;2m\x1b[39m\x1b[49mry "fix it"\x1b[0m', 2, None),
        ('❯\xa0\x1b[2mTry "fix it"\x1b[0m', 2, None),
        ("❯\xa0draft\x1b[7m ", 7, "not empty"),
        ("❯\xa0\x1b[7md\x1b[0mraft", 2, "not empty"),
        ("❯\xa0\x1b[7md\x1b[0m", 2, "not empty"),
        ("❯\xa0\x1b[7m/\x1b[0mmodel \x1b[2m[name]", 2, "not empty"),
        ("!\xa0\x1b[7m ", 2, "shell mode"),
        ("❯\xa0\x1b[7mM\x1b[0;2message @general-purpose…", 2, "subagent"),
        ("❯ 1. Yes", 2, "not empty"),
    ],
)
def test_only_an_empty_prompt_box_takes_a_paste(line, column, fault):
    try:
        found = "not empty" if read_prompt_box(f"text\n{RULE}\n{line}\n{RULE}\n", column, 2).text else None
    except Undeliverable as error:
        found = str(error)
    assert (found is None) if fault is None else (fault in found)


@pytest.mark.parametrize(
    ("lines", "column", "row", "is_ours"),
    [
        ("❯ I approve the\n  blocked 日本", 14, 2, True),
        ("❯ I approve the\n  blocked 日本", 12, 2, False),
        ("❯ I approve the\n  blocked 日本", 15, 1, False),
        ("❯ I approve the\n  blocked 日本 no", 17, 2, False),
    ],
)
def test_only_an_untouched_approval_is_added_to(lines, column, row, is_ours):
    box = read_prompt_box(f"{RULE}\n{lines}\n{RULE}\n", column, row)
    assert box.holds_just("I approve the blocked 日本") == is_ours


def test_an_approval_that_has_scrolled_in_its_box_is_added_to():
    box = read_prompt_box(f"─── ↑ 8 more ──\n  {'ab ' * 60}\n  once.\n{RULE}\n", 7, 2)
    assert box.holds_just(f"I approve {'ab ' * 200} once.")
    assert not box.holds_just("I approve it once.")


def test_a_pane_that_was_opened_after_the_first_search_is_found(server):
    for _ in range(3):
        pane, pid = open_box(server)
        assert tmux.find_pane(session(pid)).id == pane.id


def test_a_shell_prompt_is_no_prompt_box():
    with pytest.raises(Undeliverable, match="not in view"):
        read_prompt_box(f"{RULE}\n❯ \n{RULE}\n❯ \n\n", 2, 3)


@pytest.mark.posix("an inbox socket")
def test_a_note_goes_only_to_the_sessions_own_socket(world):
    address = str(world.root / "inbox")
    with socket.create_server(address, family=socket.AF_UNIX) as listener:
        with pytest.raises(Undeliverable, match="another program"):
            inbox.send(session(os.getppid() or 1, messagingSocketPath=address), "stray")
        inbox.send(session(os.getpid(), messagingSocketPath=address), "hello")
        received = []
        for _ in range(2):
            with listener.accept()[0] as connection:
                received.append(connection.recv(999))
    assert received == [b"", b'{"type": "user", "message": {"role": "user", "content": "hello"}}\n']
    with pytest.raises(Undeliverable, match="does not answer"):
        inbox.send(session(os.getpid(), messagingSocketPath=address), "dead")
