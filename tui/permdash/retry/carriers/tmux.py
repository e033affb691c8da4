"""Putting text in a session's prompt box through tmux. No key is ever sent."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from permdash.claude.sessions import Session
from permdash.programs import find_program, program_environment
from permdash.retry.carriers.base import IN_THE_BOX, PASTE_LIMIT, Unavailable, Undeliverable
from permdash.retry.carriers.prompt_box import PromptBox, read_prompt_box
from permdash.retry.outcome import Delivery

_REPAINT_SECONDS = 0.2


class TmuxCarrier:
    delivery = Delivery.PASTE
    limit = PASTE_LIMIT

    def carry(self, session: Session, text: str, after: str) -> str:
        paste(find_pane(session), text, after)
        return IN_THE_BOX

    def holds(self, session: Session, text: str) -> bool:
        return find_pane(session).prompt_box().shows_part_of(text)


@dataclass(frozen=True)
class TmuxPane:
    server: str
    id: str

    def run(self, *arguments: str, text: str | None = None) -> str:
        return _tmux(self.server, *arguments, text=text)

    @property
    def tmux_session(self) -> str:
        return self.run("display-message", "-p", "-t", self.id, "#{session_id}").strip()

    def prompt_box(self) -> PromptBox:
        # One tmux command, so that the cursor and the screen are of the same instant.
        fields = "#{pane_in_mode} #{pane_input_off} #{cursor_x} #{cursor_y}"
        capture = ("capture-pane", "-p", "-e", "-t", self.id)
        output = self.run("display-message", "-p", "-t", self.id, fields, ";", *capture)
        status, _, screen = output.partition("\n")
        busy, deaf, column, row = map(int, status.split())
        if busy or deaf:
            raise Undeliverable("its pane is in copy mode or takes no input")
        return read_prompt_box(screen, column, row)


def _tmux(server: str, *arguments: str, text: str | None = None) -> str:
    program = find_program("tmux")
    if program is None:
        raise Undeliverable("tmux is not on PATH")
    try:
        return subprocess.run(
            [program, "-u", "-S", server, *arguments],
            input=text or "",
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            env=program_environment(),
            timeout=3,
            check=True,
        ).stdout
    except (OSError, subprocess.SubprocessError) as error:
        raise Undeliverable("its tmux cannot be reached") from error


def _server_in(variable: str | None) -> str | None:
    return variable.rsplit(",", 2)[0] if variable else None


def own_pane() -> TmuxPane | None:
    """The pane that permdash runs in."""
    server, pane = _server_in(os.environ.get("TMUX")), os.environ.get("TMUX_PANE")
    return TmuxPane(server, pane) if server and pane else None


def find_pane(session: Session) -> TmuxPane:
    """The pane proven to run this session.

    A pane's first process leads a POSIX session, and only the processes in that have its terminal.
    """
    if sys.platform == "win32" or session.job_id:
        raise Unavailable("the session is not in tmux")
    try:
        leader = os.getsid(session.pid)
        stopped = psutil.Process(session.pid).status() == psutil.STATUS_STOPPED
    except (psutil.Error, OSError) as error:
        raise Unavailable("its process cannot be inspected") from error
    # The registry names no server. Where the session's own is hidden, permdash's is the likeliest.
    server = _server_in(session.environment().get("TMUX") or os.environ.get("TMUX"))
    if not server:
        raise Unavailable("the session is not in tmux")
    if session.parked_job_id:
        raise Undeliverable("the session has moved to the background")
    if stopped:
        raise Undeliverable("the session is suspended")
    for line in _tmux(server, "list-panes", "-a", "-F", "#{pane_id} #{pane_pid}").splitlines():
        pane_id, _, pid = line.partition(" ")
        if pid == str(leader):
            return TmuxPane(server, pane_id)
    raise Unavailable("no tmux pane is proven to run it")


def paste(pane: TmuxPane, text: str, after: str = "") -> None:
    """Pastes into an empty prompt box, or one that holds just `after`."""
    # The client may be halfway through a repaint.
    deadline = time.monotonic() + _REPAINT_SECONDS
    while True:
        try:
            box = pane.prompt_box()
            if box.text and not box.holds_just(after):
                raise Undeliverable("its prompt box is not empty")
            break
        except Undeliverable:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.02)
    buffer = f"permdash-{os.urandom(4).hex()}"
    pasting = ("paste-buffer", "-p", "-d", "-b", buffer, "-t", pane.id)
    pane.run("load-buffer", "-b", buffer, "-", ";", *pasting, text=f" {text}" if box.text else text)


def focus(pane: TmuxPane) -> bool:
    """Selects the pane, and says whether the person's keys now go to that pane."""
    pane.run("select-window", "-t", pane.id, ";", "select-pane", "-t", pane.id)
    if not (own := own_pane()) or own.server != pane.server:
        return False
    if own.tmux_session != pane.tmux_session:
        pane.run("switch-client", "-t", pane.id)
    return True


def copy(text: str) -> bool:
    """Inside tmux: fill its paste buffer, and through it the outer terminal's clipboard."""
    if own := own_pane():
        with suppress(Undeliverable):
            own.run("load-buffer", "-w", "-", text=text)
            return True
    return False
