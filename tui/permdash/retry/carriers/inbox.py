"""A session's inbox socket. What arrives there never counts as the person's word."""

import json
import os
import socket
import sys

from permdash.claude.sessions import Session
from permdash.retry.carriers.base import Undeliverable


def exists(session: Session) -> bool:
    """An inbox on Windows needs a key, which permdash does not read."""
    path = session.messaging_socket_path
    return sys.platform != "win32" and not session.parked_job_id and os.path.exists(path or "")


def send(session: Session, text: str) -> None:
    if sys.platform == "win32" or not session.messaging_socket_path or not exists(session):
        raise Undeliverable("the session has no inbox")
    line = json.dumps({"type": "user", "message": {"role": "user", "content": text}}) + "\n"
    try:
        with socket.socket(socket.AF_UNIX) as inbox:
            inbox.settimeout(2)
            inbox.connect(session.messaging_socket_path)
            if _listener_pid(inbox) != session.pid:
                raise Undeliverable("its inbox belongs to another program")
            inbox.sendall(line.encode())
    except (OSError, ValueError) as error:
        raise Undeliverable("its inbox does not answer") from error


def _listener_pid(connection: socket.socket) -> int:
    # SO_PEERCRED starts with the pid; macOS has LOCAL_PEERPID, which Python does not name.
    if sys.platform == "linux":
        answer = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    else:
        answer = connection.getsockopt(0, 2, 4)
    return int.from_bytes(answer[:4], sys.byteorder)
