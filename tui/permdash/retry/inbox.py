"""A session's inbox socket. What arrives there never counts as the person's word."""

import json
import socket
import sys

from permdash.claude.sessions import Session


class Undeliverable(Exception):
    """This way into the session cannot be used; the message says why, in a few words."""


def send(session: Session, text: str) -> None:
    if sys.platform == "win32":
        raise Undeliverable("an inbox on Windows needs a key")
    if session.parked_job_id or not session.messaging_socket_path:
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
