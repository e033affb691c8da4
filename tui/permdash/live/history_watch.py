"""Watches the transcripts from a thread of its own."""

import os
import queue
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Self

from permdash.claude.transcripts import active_folders, projects_folder, session_folder, storable
from permdash.live.watching import watch

WATCHED_SESSIONS = 50
"""The subagents of so many sessions are watched, and of any others that were active lately."""
_RECONCILE_SECONDS = 600.0
# On Linux a recursive watch first visits every file, and holds the GIL throughout.
_RECURSIVE = sys.platform != "linux"


class HistoryWatch:
    def __init__(self, config_dir: Path) -> None:
        self._config_dir = config_dir
        self._folders = [str(projects_folder(config_dir))]
        self._watched = set(self._folders)
        self._not_yet_watched: set[str] = set()
        self._hints: queue.SimpleQueue[set[Path] | None] = queue.SimpleQueue()
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, name="watch-history", daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_error: object) -> None:
        self._stop.set()
        self._thread.join()

    def wake_at(self, event: threading.Event) -> None:
        """Have `changes` return as soon as the event is set."""

        def wake() -> None:
            event.wait()
            self._hints.put(set())

        threading.Thread(target=wake, daemon=True).start()

    def changes(self, wait: float) -> tuple[set[Path], bool]:
        """The paths that changed since the last call, and whether others may have too."""
        paths: set[Path] = set()
        unsure = False
        with suppress(queue.Empty):
            while True:
                hint = self._hints.get(timeout=wait)
                unsure |= hint is None
                paths |= hint or set()
                wait = 0
        return paths, unsure

    def _watch(self) -> None:
        self._choose_folders()
        self._not_yet_watched.clear()
        hints = watch(
            lambda: self._folders, self._stop, recursive=_RECURSIVE, reconcile_seconds=_RECONCILE_SECONDS
        )
        for hint in hints:
            self._hints.put(hint)
            if hint is None:
                self._hints.put(set(map(Path, self._not_yet_watched)))
                self._not_yet_watched = set()
            if hint is None or any(map(self._is_unwatched_folder, map(session_folder, hint))):
                self._choose_folders()

    def _is_unwatched_folder(self, path: str) -> bool:
        return not _RECURSIVE and path not in self._watched and os.path.isdir(path)

    def _choose_folders(self) -> None:
        if not _RECURSIVE:
            # One name that is not UTF-8 would fail the whole watch. Reconciling covers that folder.
            chosen = [each for each in active_folders(self._config_dir, WATCHED_SESSIONS) if _is_utf8(each)]
            self._not_yet_watched |= set(chosen) - self._watched
            self._folders = chosen or self._folders
            self._watched = set(self._folders)


def _is_utf8(path: str) -> bool:
    return storable(path) == path
