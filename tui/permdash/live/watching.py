"""Tells when something changes in some folders, whatever happens to the folders themselves."""

import os
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

_STEP_MS = 16
"""The watcher wakes this often, and reports a change one to two steps after it."""
_FOLDER_CHECK_SECONDS = 0.5
_UNWATCHED_RECONCILE_SECONDS = 1.0

_Targets = dict[Path, tuple[str, int]]
"""Each existing folder, with its real path and inode."""


def watch(
    folders: Callable[[], Iterable[Path]], stop: threading.Event, *, recursive: bool, reconcile_seconds: float
) -> Iterator[set[Path] | None]:
    """Yields the paths that changed, or None when everything should be looked at.

    None comes once the watch is established, whenever it had to be renewed, and every
    `reconcile_seconds`, since events can be lost. `folders` is asked again about twice a second.
    """
    # `watchfiles.watch` cannot say when its watch has begun.
    from watchfiles import Change
    from watchfiles._rust_notify import RustNotify

    while not stop.is_set():
        targets = _targets(folders())
        roots = {real for real, _ in targets.values()}
        try:
            with RustNotify(sorted(roots), False, False, 0, recursive, True) as watcher:
                yield None
                reconcile_at = time.monotonic() + reconcile_seconds
                while not stop.is_set():
                    wait = max(0.001, min(_FOLDER_CHECK_SECONDS, reconcile_at - time.monotonic()))
                    changes = watcher.watch(1, _STEP_MS, round(wait * 1000), stop)
                    if not isinstance(changes, str):
                        # A recreated folder often gets its old inode back.
                        if any(change == Change.deleted and path in roots for change, path in changes):
                            break
                        yield _as_given({path for _, path in changes}, targets)
                    if _targets(folders()) != targets:
                        break
                    if time.monotonic() >= reconcile_at and not stop.is_set():
                        yield None
                        reconcile_at = time.monotonic() + reconcile_seconds
        except (OSError, RuntimeError, UnicodeError):
            # Out of watches, or a name that is not UTF-8.
            yield None
            stop.wait(min(reconcile_seconds, _UNWATCHED_RECONCILE_SECONDS))


def _targets(folders: Iterable[Path]) -> _Targets:
    targets = {}
    for folder in folders:
        try:
            if folder.is_dir():
                targets[folder] = os.path.realpath(folder), folder.stat().st_ino
        except OSError:
            continue
    return targets


def _as_given(paths: set[str], targets: _Targets) -> set[Path]:
    """Events name real paths, and the caller knows its folders by their links."""
    return {
        folder / path[len(real) :].lstrip(os.sep)
        for folder, (real, _) in targets.items()
        for path in paths
        if path == real or path.startswith(os.path.join(real, ""))
    }
