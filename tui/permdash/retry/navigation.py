"""Takes the person to a session, or says where it is. It never answers anything there."""

import re
import shlex
from contextlib import suppress
from dataclasses import dataclass

from permdash.claude.sessions import Session
from permdash.phrases import short_path
from permdash.retry.carriers import tmux
from permdash.retry.carriers.base import Undeliverable
from permdash.retry.carriers.mod import ModCarrier
from permdash.retry.mod.installing import Mod
from permdash.retry.plans import Report

_TERMINALS = {
    "ZELLIJ": "Zellij",
    "STY": "screen",
    "KITTY_WINDOW_ID": "kitty",
    "WT_SESSION": "Windows Terminal",
}


@dataclass(frozen=True)
class Attach:
    """A background session has no terminal, so permdash's own is to run this command."""

    command: tuple[str, ...]
    env: dict[str, str]


def go_to(session: Session, mod: Mod) -> Report | Attach:
    if job := _job_of(session):
        return _attach(job, mod)
    if focus(session):
        return Report("The focus is in the session.")
    notice = " It shows a notice." if ModCarrier(mod).call_attention(session) else ""
    return Report(f"The session is {whereabouts(session)}.{notice}")


def focus(session: Session) -> bool:
    """Selects the session's tmux pane, and says whether the person's keys now go to the session."""
    with suppress(Undeliverable):
        return tmux.focus(tmux.find_pane(session))
    return False


def whereabouts(session: Session) -> str:
    """Where the session runs, such as `in kitty, in ~/shop (pid 4312)`."""
    if job := _job_of(session):
        return f"in the background: o runs claude attach {job}"
    with suppress(Undeliverable):
        return f"in tmux pane {tmux.find_pane(session).id}"
    return f"in {_terminal_of(session)}, in {short_path(session.cwd)} (pid {session.pid})"


def _job_of(session: Session) -> str | None:
    job = session.job_id or session.parked_job_id
    return job if job and re.fullmatch(r"\w[\w-]*", job, re.ASCII) else None


def _attach(job: str, mod: Mod) -> Report | Attach:
    if not (client := mod.client.path):
        return Report(f"The session is in the background. Run claude attach {job}.", "warning")
    attach = Attach((str(client), "attach", job), mod.places.client_env)
    if own := tmux.own_pane():
        variables = (f"{name}={value}" for name, value in attach.env.items())
        # With -S, a window of that name that is already open is selected instead.
        window = ("-S", "-n", f"claude-{job}", "-t", f"{own.tmux_session}:")
        with suppress(Undeliverable):
            own.run("new-window", *window, shlex.join(("env", *variables, *attach.command)))
            return Report("The session is attached in another tmux window.")
    return attach


def _terminal_of(session: Session) -> str:
    if session.entrypoint != "cli":
        return session.entrypoint
    env = session.environment()
    known = (name for variable, name in _TERMINALS.items() if variable in env)
    return next(known, env.get("TERM_PROGRAM", "another terminal"))
