"""Putting text in a session's prompt box through tmux. No key is ever sent."""

import os
import re
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from permdash.claude.sessions import Session
from permdash.retry.carriers.base import Undeliverable
from permdash.retry.outcome import Delivery

_REPAINT_SECONDS = 0.2
_STYLE = re.compile(r"\x1b\[[\d;:]*m")
# A dim suggestion may fill an empty box; the cursor then sits on its first character.
_SUGGESTION = re.compile(r"(?:\x1b\[7m(?:\x1b\[[\d;]*m)*[^\x1b](?:\x1b\[[\d;]*m)*?)?\x1b\[(?:0;)?2m.*")


class TmuxCarrier:
    delivery = Delivery.PASTE

    def carry(self, session: Session, text: str) -> str:
        pane = find_pane(session)
        paste(pane, text)
        there = "" if focus(pane) else f" in tmux pane {pane.id}"
        return f"The approval is in the prompt box{there}. Enter sends it."


@dataclass(frozen=True)
class TmuxPane:
    server: str
    id: str

    def run(self, *arguments: str, text: str | None = None) -> str:
        return _tmux(self.server, *arguments, text=text)

    @property
    def tmux_session(self) -> str:
        return self.run("display-message", "-p", "-t", self.id, "#{session_id}")


def _tmux(server: str, *arguments: str, text: str | None = None) -> str:
    try:
        return subprocess.run(
            ["tmux", "-u", "-S", server, *arguments],
            input=text or "",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=3,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Undeliverable("its tmux cannot be reached") from error


def _server_in(variable: str | None) -> str | None:
    return variable.rsplit(",", 2)[0] if variable else None


def find_pane(session: Session) -> TmuxPane:
    """The pane proven to run this session: its terminal is the session's, and its process an ancestor."""
    if sys.platform == "win32":
        raise Undeliverable("the session is not in tmux")
    try:
        process = psutil.Process(session.pid)
        lineage = {str(each.pid) for each in (process, *process.parents())}
        terminal, stopped = process.terminal(), process.status() == psutil.STATUS_STOPPED
        # The registry names no server, and in older releases no pane either.
        server = _server_in(process.environ().get("TMUX"))
    except psutil.Error as error:
        raise Undeliverable("its process cannot be inspected") from error
    if not server:
        raise Undeliverable("the session is not in tmux")
    if session.parked_job_id:
        raise Undeliverable("the session has moved to the background")
    if stopped:
        raise Undeliverable("the session is suspended")
    for line in _tmux(server, "list-panes", "-a", "-F", "#{pane_id} #{pane_pid} #{pane_tty}").splitlines():
        pane_id, pid, tty = line.split(" ", 2)
        if pid in lineage and tty == terminal:
            return TmuxPane(server, pane_id)
    raise Undeliverable("no tmux pane is proven to run it")


def prompt_box_fault(screen: str, column: int, row: int) -> str | None:
    """Why this screen, captured with its styles, does not show an empty prompt box under the cursor."""
    lines = screen.split("\n")
    around = [_STYLE.sub("", line) for line in lines[max(0, row - 1) : row + 2]]
    if len(around) < 3 or not (around[0].startswith("─") and around[2].startswith("─")):
        return "its prompt box is not empty, or not in view"
    if around[1].startswith("!"):
        return "its prompt box is in shell mode"
    if "Message @" in around[1]:
        return "its prompt box is addressed to a subagent"
    if column != 2 or _STYLE.sub("", _SUGGESTION.sub("", lines[row])).strip() not in ("❯", ">"):
        return "its prompt box is not empty"
    return None


def _fault_now(pane: TmuxPane) -> str | None:
    # One tmux command, so that the cursor and the screen are of the same instant.
    fields = "#{pane_in_mode} #{pane_input_off} #{cursor_x} #{cursor_y}"
    answer = pane.run(
        "display-message", "-p", "-t", pane.id, fields, ";", "capture-pane", "-p", "-e", "-t", pane.id
    )
    status, _, screen = answer.partition("\n")
    busy, deaf, column, row = map(int, status.split())
    return (
        "its pane is in copy mode or takes no input"
        if busy or deaf
        else prompt_box_fault(screen, column, row)
    )


def paste(pane: TmuxPane, text: str) -> None:
    # The client may be halfway through a repaint.
    deadline = time.monotonic() + _REPAINT_SECONDS
    while fault := _fault_now(pane):
        if time.monotonic() > deadline:
            raise Undeliverable(fault)
        time.sleep(0.02)
    buffer = f"permdash-{os.urandom(4).hex()}"
    pasting = ("paste-buffer", "-p", "-d", "-b", buffer, "-t", pane.id)
    pane.run("load-buffer", "-b", buffer, "-", ";", *pasting, text=text)


def focus(pane: TmuxPane) -> bool:
    """Whether the person's keys now go to that pane."""
    with suppress(Undeliverable):
        pane.run("select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id)
        own = os.environ.get("TMUX_PANE")
        if own and _server_in(os.environ.get("TMUX")) == pane.server:
            if TmuxPane(pane.server, own).tmux_session != pane.tmux_session:
                pane.run("switch-client", "-t", pane.id)
            return True
    return False


def copy(text: str) -> bool:
    """Inside tmux: fill its paste buffer, and through it the outer terminal's clipboard."""
    if server := _server_in(os.environ.get("TMUX")):
        with suppress(Undeliverable):
            _tmux(server, "load-buffer", "-w", "-", text=text)
            return True
    return False
