"""The lock that Claude Code takes on a settings file: a folder beside its name, not a link's target."""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from permdash.phrases import short_path
from permdash.settings.edits import CannotEdit
from permdash.settings.writing import reporting_errors

STALE_LOCK_SECONDS = 10.0
# The client holds its lock for a few milliseconds, which is not worth a message.
_SILENT_SECONDS = 0.15

Waiting = Callable[[Path], None]


class SaveCancelled(CannotEdit):
    def __init__(self) -> None:
        super().__init__("Cancelled. Nothing was saved.")


@contextmanager
def locked(
    path: Path, waiting: Waiting | None = None, cancelled: threading.Event | None = None
) -> Iterator[None]:
    """`waiting` is called once, with the lock's path, if another program keeps it for a while."""
    lock = path.with_name(path.name + ".lock")
    with reporting_errors(path):
        Path(os.path.realpath(lock.parent)).mkdir(parents=True, exist_ok=True)
        _acquire(lock, waiting, cancelled or threading.Event())
    try:
        yield
    finally:
        with suppress(OSError):
            lock.rmdir()


def _acquire(lock: Path, waiting: Waiting | None, cancelled: threading.Event) -> None:
    started = time.monotonic()
    while not cancelled.is_set():
        with suppress(FileExistsError):
            return lock.mkdir()
        _remove_if_stale(lock)
        waited = time.monotonic() - started
        if waited > STALE_LOCK_SECONDS + 2:
            raise CannotEdit(f"Another program holds {short_path(lock)}. Try again.")
        if waiting and waited > _SILENT_SECONDS:
            waiting(lock)
            waiting = None
        cancelled.wait(0.003)
    raise SaveCancelled


def _remove_if_stale(lock: Path) -> None:
    with suppress(FileNotFoundError):
        status = lock.lstat()
        if not stat.S_ISDIR(status.st_mode):
            raise CannotEdit(
                f"{short_path(lock)} is in the way of Claude Code's lock. Remove it, and try again."
            )
        if abs(time.time() - status.st_mtime) > STALE_LOCK_SECONDS:
            lock.rmdir()
