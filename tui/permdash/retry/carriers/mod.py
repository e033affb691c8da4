"""Filling a session's prompt box through the mod. Requests and answers are files; the inbox wakes it."""

import json
import os
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from permdash.claude.sessions import Session
from permdash.retry.carriers import inbox
from permdash.retry.carriers.base import IN_THE_BOX, Unavailable, Undeliverable
from permdash.retry.mod.installing import Mod
from permdash.retry.mod.policy import is_enabled, why_ruled_out
from permdash.retry.outcome import Delivery
from permdash.storage import private_file

_ANSWER_SECONDS = 3
# A running session loads a new mod within about 2 s.
_LOADING_SECONDS = 5
_REFUSALS = {
    "draft": "its prompt box is not empty",
    "subagent": "its prompt box is addressed to a subagent",
    "dialog": "a dialog is open there",
    "no_composer": "it has no prompt box",
    "other-session": "it has moved on to another conversation",
}


class ModCarrier:
    delivery = Delivery.PASTE
    # The box takes far more, but a person is to read it before sending it.
    limit = 6000

    def __init__(self, mod: Mod) -> None:
        self._mod = mod

    def carry(self, session: Session, text: str, after: str) -> str:
        answer = self._ask(session, {"session": session.session_id, "text": text, "after": after})
        if answer not in ("filled", "added"):
            raise Undeliverable(_REFUSALS.get(answer, "its prompt box did not take the approval"))
        return IN_THE_BOX

    def holds(self, session: Session, text: str) -> bool:
        return _read(self._file(session, "box")) == "held"

    def call_attention(self, session: Session) -> bool:
        """Has the session show a notice and raise a notification. Says whether it did."""
        with suppress(Undeliverable):
            return self._ask(session, {}) == "shown"
        return False

    def _file(self, session: Session, suffix: str) -> Path:
        return self._mod.mailbox / f"{session.inbox_name}.{suffix}"

    def _require_running(self, session: Session) -> None:
        """Without the mod the wake line reaches the model, so the mod must have shown that it runs."""
        setup = replace(self._mod.setup(session.cwd), release=session.release)
        marker = self._file(session, "ready")
        if obstacle := why_ruled_out(setup):
            # A policy stops the mod without telling it. It writes a new marker when it starts again.
            marker.unlink(missing_ok=True)
            raise Unavailable(obstacle, f"The mod cannot type it for you, as {obstacle}.")
        if not is_enabled(setup):
            raise Unavailable(
                "the mod is not installed", "Press i to have r type it for you in any terminal."
            )
        if not inbox.exists(session):
            raise Unavailable("the session has no inbox")
        started = (session.started_at or 0) / 1000
        loaded_by = min(max(started, self._mod.installed_at), time.time()) + _LOADING_SECONDS
        # An older marker is that of an ended process with the same pid.
        while _read(marker) != self._mod.version or marker.stat().st_mtime < started - _LOADING_SECONDS:
            if time.time() > loaded_by:
                advice = "This session has not loaded the current mod: run /reload-plugins there."
                raise Unavailable("the mod does not run there", advice)
            time.sleep(0.02)

    def _ask(self, session: Session, fields: dict[str, str]) -> str:
        nonce = os.urandom(8).hex()
        request, answer = (self._mod.mailbox / f"{nonce}.{suffix}" for suffix in ("request", "answer"))
        try:
            self._require_running(session)
            private_file(request).write_text(json.dumps(fields), "utf-8")
            inbox.send(session, f"permdash ping {nonce}. Nothing to do.")
            deadline = time.monotonic() + _ANSWER_SECONDS
            while not (result := _read(answer)).endswith("\n"):
                if time.monotonic() > deadline:
                    # A mod that was only slow writes its marker again when it wakes.
                    self._file(session, "ready").unlink(missing_ok=True)
                    raise Undeliverable("the mod did not answer")
                time.sleep(0.005)
            return result.strip()
        except (OSError, ValueError) as error:
            raise Undeliverable("the mod's folder cannot be used") from error
        finally:
            with suppress(OSError):
                request.unlink()
                answer.unlink()


def _read(path: Path) -> str:
    with suppress(OSError, ValueError):
        return path.read_text("utf-8")
    return ""
