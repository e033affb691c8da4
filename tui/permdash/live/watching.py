"""Tells when something changes in some folders, whatever happens to the folders themselves.

This is the only module that uses watchfiles' private `RustNotify`. The public `watch` cannot say when
it has begun, and cannot slow down while nothing happens.
"""

import os
import stat
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from watchfiles._rust_notify import RustNotify

_BUSY_SECONDS = 15
_LOOKS_PER_ROUND = 8
_FOLDER_CHECK_SECONDS = 1.0
_FOLDERS_PER_CHECK = 10
"""More folders are checked less often."""
_UNWATCHED_RECONCILE_SECONDS = 1.0
_BUSY_REST_SECONDS = 0.015
"""Between looks, for `_BUSY_SECONDS` after a change."""

Folder = str | Path
Folders = Callable[[], Iterable[Folder]]
Hints = Iterator[set[Path] | None]


def watch(
    folders: Folders, stop: threading.Event, *, recursive: bool, reconcile_seconds: float, rest: float = 0.06
) -> Hints:
    """Yields the paths that changed, or None when everything should be looked at.

    None comes once the watch is established, whenever it had to be renewed, and every
    `reconcile_seconds`, since events can be lost. `folders` is asked again after every few looks.
    watchfiles cannot block until a change, so after a quiet spell one waits for up to `rest` seconds.
    """
    while not stop.is_set():
        try:
            yield from _watch_until_stale(folders, stop, recursive, reconcile_seconds, rest)
        except (OSError, RuntimeError, UnicodeError):
            # Out of watches, or a name that is not UTF-8.
            yield None
            stop.wait(min(reconcile_seconds, _UNWATCHED_RECONCILE_SECONDS))


def _watch_until_stale(
    folders: Folders, stop: threading.Event, recursive: bool, reconcile_seconds: float, rest: float
) -> Hints:
    from watchfiles import Change
    from watchfiles._rust_notify import RustNotify

    wanted = list(folders())
    inodes = _inodes(wanted)
    names: dict[str, list[Folder]] = {}
    for folder in inodes:
        names.setdefault(os.path.realpath(folder), []).append(folder)
    check = _Timer(_FOLDER_CHECK_SECONDS * max(1, len(wanted) / _FOLDERS_PER_CHECK))
    reconcile = _Timer(reconcile_seconds)
    busy_until = 0.0
    # Ignoring denied permissions would also hide that the watches have run out.
    options = {"debug": False, "force_polling": False, "ignore_permission_denied": False}
    with RustNotify(sorted(names), poll_delay_ms=0, recursive=recursive, **options) as watcher:
        poller = _Poller(watcher, stop)
        yield None
        while not stop.is_set():
            if changes := poller.changes(_BUSY_REST_SECONDS if time.monotonic() < busy_until else rest):
                busy_until = time.monotonic() + _BUSY_SECONDS
                yield _as_given({path for _, path in changes}, names)
                # A recreated folder often gets its old inode back.
                if any(change == Change.deleted and path in names for change, path in changes):
                    return
            # The newer list is kept, since names compare fastest with themselves.
            earlier, wanted = wanted, list(folders())
            if wanted != earlier and set(wanted) != set(earlier):
                return
            if check.is_due() and _inodes(wanted) != inodes:
                return
            if reconcile.is_due() and not stop.is_set():
                yield None


class _Poller:
    """Asks watchfiles for changes, and wakes only once for each look.

    Left to its own pace, `RustNotify.watch` sleeps twice before it reports a change. So it is told not
    to sleep, and gets this object as its stop event, which sleeps when it is first asked.
    """

    def __init__(self, watcher: "RustNotify", stop: threading.Event) -> None:
        self._watcher, self._stop = watcher, stop
        self._rest = 0.0

    def changes(self, rest: float) -> set[tuple[int, str]]:
        """Empty if a few looks, `rest` seconds apart, find none."""
        for _ in range(_LOOKS_PER_ROUND):
            self._rest = rest
            found = self._watcher.watch(1, 0, 1, self)
            if found != "timeout":
                return set() if isinstance(found, str) else found
        return set()

    def is_set(self) -> bool:
        time.sleep(self._rest)
        self._rest = 0.0
        return self._stop.is_set()


class _Timer:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._last = seconds, time.monotonic()

    def is_due(self) -> bool:
        """True once per period."""
        now = time.monotonic()
        if due := now >= self._last + self._seconds:
            self._last = now
        return due


def _inodes(folders: list[Folder]) -> dict[Folder, tuple[int, int]]:
    """Of those that can be watched."""
    inodes = {}
    for folder in folders:
        with suppress(OSError, ValueError):
            status = os.stat(folder)
            if stat.S_ISDIR(status.st_mode) and os.access(folder, os.R_OK):
                inodes[folder] = status.st_dev, status.st_ino
    return inodes


def _as_given(paths: set[str], names: dict[str, list[Folder]]) -> set[Path]:
    """Events name real paths, and the caller knows its folders by their links."""
    given = set()
    for path in map(Path, paths):
        for real in (path, *path.parents):
            given |= {Path(folder, path.relative_to(real)) for folder in names.get(str(real), ())}
    return given
