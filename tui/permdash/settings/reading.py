"""The one reader for files that a project can supply, which may be huge, or links to a pipe or a device."""

import os
import stat
from pathlib import Path


def read_bounded(path: Path, limit: int) -> bytes:
    """A regular file's content, cut one byte past the limit. Raises OSError for any other file."""
    # Looked at first, since merely opening a device can set it going.
    _require_regular(path.stat(), path)
    with open(path, "rb", opener=open_without_waiting) as stream:
        status = os.fstat(stream.fileno())
        _require_regular(status, path)
        return stream.read(limit + 1) or b""


def open_without_waiting(path: str, flags: int) -> int:
    return os.open(path, flags | getattr(os, "O_NONBLOCK", 0), 0o666)


def is_special(path: Path) -> bool:
    """Whether there is something that is no regular file."""
    return os.path.exists(path) and not os.path.isfile(path)


def _require_regular(status: os.stat_result, path: Path) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise OSError(0, "Not a regular file", os.fspath(path))
