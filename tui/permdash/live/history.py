"""Keeps the index up to date while the pane is open."""

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from permdash.claude.transcripts import Listed, look_at, projects_folder, session_of
from permdash.denials.index import Index
from permdash.denials.model import Denial
from permdash.denials.scan import Scan
from permdash.live.watching import watch

RECONCILE_SECONDS = 120.0
_STEP_SECONDS = 0.008
_SURVEY_STEP_FILES = 500
_SURVEY_REST = 20
"""A survey waits this many times as long as the last one took, in case the watch has failed."""
_PROGRESS_SECONDS = 0.2
_IDLE_SECONDS = 1.0


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float | None
    """Of the history read so far. None when caught up."""
    fresh: tuple[Denial, ...] = ()
    """Appended while watching, oldest first."""
    sessions: frozenset[str] = frozenset()
    """Those whose files grew."""


def follow_history(index: Index, stop: threading.Event, on_change: Callable[[Progress], None]) -> None:
    """Blocks until `stop` is set. `on_change` is called in this thread, also for another pane's marks."""
    _Follower(index, stop, on_change).run()


class _Follower:
    """Every piece of work is a short step, and a change that the watch reports goes before the next."""

    def __init__(self, index: Index, stop: threading.Event, on_change: Callable[[Progress], None]) -> None:
        self._index, self._stop, self._on_change = index, stop, on_change
        self._scan = Scan(index)
        self._hints: queue.SimpleQueue[set[Path] | None] = queue.SimpleQueue()
        # Another pane may fill the index first, so what is fresh is judged by these.
        self._sizes: dict[int, int] = {}
        self._survey: Iterator[Listed] | None = None
        self._survey_wanted = False
        self._survey_seconds = self._next_survey = self._next_progress = 0.0
        self._generation = index.generation
        self._marks = 0

    def run(self) -> None:
        self._sizes = {hash(file.path): file.size for file in self._scan.survey()}
        self._marks = self._index.mirror_marks()
        self._scan.step(_STEP_SECONDS)
        self._report()
        # Setting up the watch is slow, so the newest denials go first.
        ended = threading.Event()
        watcher = threading.Thread(target=self._watch, args=(ended,), name="watch-history", daemon=True)
        watcher.start()
        try:
            while not self._stop.is_set():
                self._take_hints()
                self._step()
        finally:
            ended.set()
            watcher.join()

    def _watch(self, ended: threading.Event) -> None:
        folders = [projects_folder(self._index.config_dir)]
        either = _Either(self._stop, ended)
        for hint in watch(lambda: folders, either, recursive=True, reconcile_seconds=RECONCILE_SECONDS):
            self._hints.put(hint)
        self._hints.put(set())

    def _take_hints(self) -> None:
        wait = _IDLE_SECONDS
        if self._survey or self._scan.fraction is not None:
            wait = 0
        elif self._survey_wanted:
            wait = min(wait, max(0, self._next_survey - time.monotonic()))
        paths: set[Path] = set()
        try:
            while True:
                hint = self._hints.get(timeout=wait)
                self._survey_wanted |= hint is None
                paths |= hint or set()
                wait = 0
        except queue.Empty:
            pass
        gone = [each for path in paths if not path.exists() for each in self._index.files_at(str(path))]
        self._scan.forget(gone)
        for path_gone in gone:
            self._sizes.pop(hash(path_gone), None)
        self._follow((file for path in paths for file in look_at(self._index.config_dir, path)), bool(gone))

    def _follow(self, files: Iterable[Listed], changed: bool = False) -> None:
        fresh: list[Denial] = []
        sessions = set()
        for file in files:
            changed = True
            old_size = self._sizes.get(hash(file.path), 0)
            self._scan.follow(file, _STEP_SECONDS)
            if file.size != old_size:
                fresh += self._index.appended(file.path, old_size, file.size)
                sessions.add(session_of(file.path))
            self._sizes[hash(file.path)] = file.size
        if changed:
            self._report(tuple(sorted(fresh, key=lambda denial: denial.time)), frozenset(sessions))

    def _step(self) -> None:
        if self._generation != self._index.generation:
            self._generation, self._survey, self._survey_wanted = self._index.generation, None, True
        if self._survey_wanted and not self._survey and time.monotonic() >= self._next_survey:
            self._survey, self._survey_wanted, self._survey_seconds = self._scan.survey(), False, 0
        if self._survey:
            self._survey_step(self._survey)
        if self._scan.step(_STEP_SECONDS):
            if self._scan.fraction is None or time.monotonic() >= self._next_progress:
                self._report()
        elif not self._survey and (marks := self._index.mirror_marks()) != self._marks:
            self._marks = marks
            self._report()

    def _survey_step(self, survey: Iterator[Listed]) -> None:
        started = time.thread_time()
        files = list(islice(survey, _SURVEY_STEP_FILES))
        self._survey_seconds += time.thread_time() - started
        grown = [file for file in files if file.size != self._sizes.get(hash(file.path))]
        # The listing may be older than a change that was followed meanwhile.
        self._follow(each for file in grown for each in look_at(self._index.config_dir, Path(file.path)))
        if len(files) < _SURVEY_STEP_FILES:
            self._survey = None
            self._next_survey = time.monotonic() + self._survey_seconds * _SURVEY_REST
            self._report()

    def _report(self, fresh: tuple[Denial, ...] = (), sessions: frozenset[str] = frozenset()) -> None:
        self._next_progress = time.monotonic() + _PROGRESS_SECONDS
        self._on_change(Progress(self._scan.fraction, fresh, sessions))


class _Either(threading.Event):
    """Set when one of two events is."""

    def __init__(self, first: threading.Event, second: threading.Event) -> None:
        super().__init__()
        self._first, self._second = first, second

    def is_set(self) -> bool:
        return self._first.is_set() or self._second.is_set()

    def wait(self, timeout: float | None = None) -> bool:
        return self._first.wait(timeout) or self.is_set()
