"""A stand-in for a live session: this process, in the registry and behind an inbox socket."""

import json
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from permdash.claude.calls import Call
from permdash.demo.transcript import DemoTranscript


def register(config_dir: Path, transcript: DemoTranscript, **fields: object) -> None:
    entry = {"pid": os.getpid(), "sessionId": transcript.session, "cwd": transcript.project, "status": "idle"}
    path = config_dir / "sessions" / f"{transcript.session}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps({**entry, "startedAt": time.time() * 1000, **fields}))


def register_waiting(config_dir: Path, transcript: DemoTranscript) -> None:
    """The session shows a permission prompt for its last call."""
    now = time.time() * 1000
    register(config_dir, transcript, status="waiting", waitingFor="permission prompt", statusUpdatedAt=now)


@contextmanager
def live_session(
    config_dir: Path, transcript: DemoTranscript, calls: Mapping[str, Call | str]
) -> Iterator[None]:
    """A note that names one of `calls` by id makes that call run."""
    with ExitStack() as stack:
        address = None
        if sys.platform != "win32":
            address = str(config_dir.parent / transcript.session[:4])
            inbox = stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
            threading.Thread(target=_serve, args=(inbox, transcript, calls), daemon=True).start()
        register(config_dir, transcript, messagingSocketPath=address)
        yield


def _serve(inbox: socket.socket, transcript: DemoTranscript, calls: Mapping[str, Call | str]) -> None:
    with suppress(OSError, ValueError):
        while True:
            with inbox.accept()[0] as connection, connection.makefile("rb") as lines:
                text = json.loads(lines.readline())["message"]["content"]
            transcript.clock = None
            transcript.peer_message(text)
            for call_id, call in calls.items():
                if call_id in text:
                    transcript.ran(call)
            transcript.end_turn()
