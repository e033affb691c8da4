"""Tells when something changes in some folders, whatever happens to the folders themselves."""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_BUSY_SECONDS = 15
_FOLDER_CHECK_SECONDS = 0.5
_FOLDERS_PER_CHECK = 50
"""More folders are checked less often."""
_UNWATCHED_RECONCILE_SECONDS = 1.0


class Pace(NamedTuple):
    """The watcher wakes at every step, which costs CPU, and reports a change one to two steps after it."""

    quiet_step_ms: int
    busy_step_ms: int
    """For some seconds after a change."""


BRISK = Pace(32, 10)
CALM = Pace(200, 40)

Folders = Callable[[], Iterable[Path]]
Hints = Iterator[set[Path] | None]


def watch(
    folders: Folders, stop: threading.Event, *, recursive: bool, reconcile_seconds: float, pace: Pace = BRISK
) -> Hints:
    """Yields the paths that changed, or None when everything should be looked at.

    None comes once the watch is established, whenever it had to be renewed, and every
    `reconcile_seconds`, since events can be lost. `folders` is asked again about twice a second.
    """
    while not stop.is_set():
        try:
            yield from _watch_until_stale(folders, stop, recursive, reconcile_seconds, pace)
        except (OSError, RuntimeError, UnicodeError):
            # Out of watches, or a name that is not UTF-8.
            yield None
            stop.wait(min(reconcile_seconds, _UNWATCHED_RECONCILE_SECONDS))


def _watch_until_stale(
    folders: Folders, stop: threading.Event, recursive: bool, reconcile_seconds: float, pace: Pace
) -> Hints:
    # `watchfiles.watch` cannot say when its watch has begun.
    from watchfiles import Change
    from watchfiles._rust_notify import RustNotify

    wanted = list(folders())
    inodes = _inodes(wanted)
    real_paths = {folder: os.path.realpath(folder) for folder in inodes}
    roots = set(real_paths.values())
    check, reconcile = (
        _Timer(_FOLDER_CHECK_SECONDS * max(1, len(wanted) / _FOLDERS_PER_CHECK)),
        _Timer(reconcile_seconds),
    )
    timeout_ms = max(1, round(min(_FOLDER_CHECK_SECONDS, reconcile_seconds) * 1000))
    busy_until = 0.0
    # Ignoring denied permissions would also hide that the watches have run out.
    options = {"debug": False, "force_polling": False, "ignore_permission_denied": False}
    with RustNotify(sorted(roots), poll_delay_ms=0, recursive=recursive, **options) as watcher:
        yield None
        while not stop.is_set():
            step_ms = pace.busy_step_ms if time.monotonic() < busy_until else pace.quiet_step_ms
            changes = watcher.watch(1, step_ms, timeout_ms, stop)
            if not isinstance(changes, str):
                busy_until = time.monotonic() + _BUSY_SECONDS
                yield _as_given({path for _, path in changes}, real_paths)
                # A recreated folder often gets its old inode back.
                if any(change == Change.deleted and path in roots for change, path in changes):
                    return
            now_wanted = list(folders())
            if now_wanted != wanted and set(now_wanted) != set(wanted):
                return
            if check.is_due() and _inodes(wanted) != inodes:
                return
            if reconcile.is_due() and not stop.is_set():
                yield None


class _Timer:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._last = seconds, time.monotonic()

    def is_due(self) -> bool:
        """True once per period."""
        now = time.monotonic()
        if due := now >= self._last + self._seconds:
            self._last = now
        return due


def _inodes(folders: list[Path]) -> dict[Path, tuple[int, int]]:
    """Of those that can be watched."""
    inodes = {}
    for folder in folders:
        with suppress(OSError, ValueError):
            status = os.stat(folder)
            if stat.S_ISDIR(status.st_mode) and os.access(folder, os.R_OK):
                inodes[folder] = status.st_dev, status.st_ino
    return inodes


def _as_given(paths: set[str], real_paths: dict[Path, str]) -> set[Path]:
    """Events name real paths, and the caller knows its folders by their links."""
    return {
        folder / path[len(real) :].lstrip(os.sep)
        for folder, real in real_paths.items()
        for path in paths
        if path.startswith(real) and (real.endswith(os.sep) or path[len(real) :][:1] in ("", os.sep))
    }
