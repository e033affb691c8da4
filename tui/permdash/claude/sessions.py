"""The registry of running Claude Code sessions."""

import sys
from contextlib import suppress
from pathlib import Path

import psutil
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel


class Session(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, coerce_numbers_to_str=True)

    pid: int = Field(gt=0, lt=2**31)
    session_id: str
    proc_start: str | None = None
    started_at: float | None = None
    cwd: str = ""
    entrypoint: str = "cli"
    status: str | None = None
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
    def headless(self) -> bool:
        return self.entrypoint.startswith("sdk")

    @property
    def state(self) -> str:
        return f"waiting: {self.waiting_for or 'a prompt'}" if self.waiting else self.status or "running"

    def is_running(self) -> bool:
        """An entry outlives a killed session, and its pid can be another program's by now."""
        try:
            process = psutil.Process(self.pid)
            if process.status() == psutil.STATUS_ZOMBIE:
                return False
            if sys.platform == "linux" and self.proc_start and self.proc_start.isdigit():
                fields = Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b")")[2].split()
                return fields[19].decode() == self.proc_start
            return self.started_at is not None and process.create_time() <= self.started_at / 1000 + 1
        except (psutil.Error, OSError):
            return False


def registry_folder(config_dir: Path) -> Path:
    return config_dir / "sessions"


def live_sessions(config_dir: Path) -> dict[str, Session]:
    """By session id. Only the `.json` entries are read: the `.key` files beside them are secrets."""
    sessions = []
    for path in registry_folder(config_dir).glob("*.json"):
        with suppress(OSError, ValueError):
            sessions.append(Session.model_validate_json(path.read_bytes()))
    sessions.sort(key=lambda session: session.started_at or 0)
    return {session.session_id: session for session in sessions if not session.spare and session.is_running()}
