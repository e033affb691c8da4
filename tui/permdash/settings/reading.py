"""The one reader for files that a project can supply, which may be huge, or links to a pipe or a device."""

import os
import stat
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

# Windows refuses to open a file at the instant that it is replaced.
_BUSY_SECONDS = 0.1 if sys.platform == "win32" else 0.0

T = TypeVar("T")


def read_bounded(path: Path, limit: int) -> bytes:
    """A regular file's content, cut one byte past the limit. Raises OSError for any other file."""
    return retrying(lambda: _read(path, limit), _BUSY_SECONDS)


def retrying(action: Callable[[], T], seconds: float) -> T:
    """Repeats an action for as long as this, while it raises PermissionError."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return action()
        except PermissionError:
            if time.monotonic() >= deadline:
                raise
            time.sleep(0.01)


def _read(path: Path, limit: int) -> bytes:
    # Looked at first, since merely opening a device can set it going.
    _require_regular(path.stat(), path)
    with open(path, "rb", opener=open_without_waiting) as stream:
        _require_regular(os.fstat(stream.fileno()), path)
        return stream.read(limit + 1) or b""


def open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0), 0o666)


def is_special(path: Path) -> bool:
    """Whether there is something that is no regular file."""
    return os.path.exists(path) and not os.path.isfile(path)


def read_only_part(target: Path) -> Path | None:
    """The file or its folder, whichever cannot be written."""
    for each in (target, target.parent):
        with suppress(OSError, ValueError):
            if not (each.stat().st_mode & 0o222 and os.access(each, os.W_OK)):
                return each
    return None


def _require_regular(status: os.stat_result, path: Path) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "Not a regular file", os.fspath(path))
