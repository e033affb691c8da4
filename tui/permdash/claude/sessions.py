"""The registry of running Claude Code sessions."""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import psutil


class Session(msgspec.Struct, frozen=True, rename="camel"):
    pid: Annotated[int, msgspec.Meta(gt=0, lt=2**31)]
    session_id: str
    proc_start: str | None = None
    pid_domain: str | None = None
    started_at: float | None = None
    version: str | None = None
    job_id: str | None = None
    """Set for a background session: what `claude attach` takes."""
    cwd: str = ""
    entrypoint: str = "cli"
    status: str | None = None
    status_updated_at: float | None = None
    waiting_for: str | None = None
    messaging_socket_path: str | None = None
    spare: bool = False
    """Started in advance, with no conversation yet."""
    parked_job_id: str | None = None
    """Its conversation went on in the background, and its terminal may show any other."""

    @property
    def waiting(self) -> bool:
        return self.status == "waiting"

    @property
    def is_prompting(self) -> bool:
        """It waits for an answer, and not just in a dialog that the person opened."""
        return self.waiting and self.waiting_for != "dialog open"

    @property
    def status_since(self) -> float:
        return (self.status_updated_at or self.started_at or 0) / 1000

    @property
    def release(self) -> str | None:
        found = re.match(r"\d+\.\d+\.\d+", self.version or "")
        return found[0] if found else None

    @property
    def inbox_name(self) -> str:
        return Path(self.messaging_socket_path or "").name

    @property
    def headless(self) -> bool:
        return self.entrypoint.startswith("sdk")

    @property
    def state(self) -> str:
        return f"waiting: {self.waiting_for or 'a prompt'}" if self.waiting else self.status or "running"

    def environment(self) -> dict[str, str]:
        """Its process's variables. Empty where the system hides them, as macOS can."""
        with suppress(psutil.Error, OSError):
            return psutil.Process(self.pid).environ()
        return {}

    def is_running(self) -> bool:
        """An entry outlives a killed session, and its pid can be another program's by now."""
        if self.pid_domain and not _is_own_domain(self.pid_domain):
            return False
        try:
            if sys.platform == "linux" and self.proc_start and self.proc_start.isdigit():
                with open(f"/proc/{self.pid}/stat", "rb", buffering=0) as file:
                    fields = file.read().rpartition(b")")[2].split()
                return fields[0] != b"Z" and fields[19].decode() == self.proc_start
            process = psutil.Process(self.pid)
            if self.started_at is None or process.status() == psutil.STATUS_ZOMBIE:
                return False
            return process.create_time() <= self.started_at / 1000 + 1
        except (psutil.Error, OSError, IndexError):
            return False


@lru_cache
def _is_own_domain(domain: str) -> bool:
    """A container or WSL can share the registry. Linux's domains are `linux:MACHINE:pid:[NAMESPACE]`."""
    if sys.platform != "linux":
        return not domain.startswith("linux:")
    with suppress(OSError):
        if domain.endswith("]"):
            return domain.endswith(os.readlink("/proc/self/ns/pid"))
    return domain.startswith("linux:")


@lru_cache(maxsize=1024)
def _parse_entry(data: bytes) -> Session:
    """Cached, since entries are read far more often than they change."""
    entry = msgspec.json.decode(data, type=dict[str, Any])
    # An id may be written as a number. The fields that are numbers are converted back.
    numbers = {name: str(value) for name, value in entry.items() if type(value) in (int, float)}
    return msgspec.convert(entry | numbers, Session, strict=False)


def registry_folder(config_dir: Path) -> Path:
    return config_dir / "sessions"


def live_sessions(config_dir: Path) -> dict[str, Session]:
    """By session id. Only the `.json` entries are read: the `.key` files beside them are secrets."""
    sessions = []
    for path in registry_folder(config_dir).glob("*.json"):
        with suppress(OSError, ValueError, RecursionError, msgspec.DecodeError):
            sessions.append(_parse_entry(path.read_bytes()))
    sessions.sort(key=lambda session: session.started_at or 0)
    return {session.session_id: session for session in sessions if not session.spare and session.is_running()}
