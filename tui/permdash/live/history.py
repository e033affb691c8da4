"""Keeps the index up to date while the pane is open."""

import os
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from operator import attrgetter
from pathlib import Path

from permdash.claude.transcripts import Listed, look_at, session_of
from permdash.denials.model import Denial, Query
from permdash.history.index import Index
from permdash.history.scan import Scan
from permdash.live.history_watch import HistoryWatch

_STEP_SECONDS = 0.008
_STEPS_BEFORE_WATCHING = 10
_SURVEY_STEP_FILES = 500
# The rest between surveys, as a multiple of the time that one takes: short if changes may have been missed.
_SURVEY_REST, _ROUTINE_SURVEY_REST = 20, 3000
_LEAST_ROUTINE_SECONDS = 10.0
_PROGRESS_SECONDS = 0.2
_IDLE_SECONDS = 2.0
_DOUBTING_SECONDS = 0.1


@dataclass(frozen=True, slots=True)
class Progress:
    fraction: float | None
    """Of the history read so far. None when caught up."""
    fresh: tuple[Denial, ...] = ()
    """Appended while watching, oldest first."""
    sessions: frozenset[str] = frozenset()
    """Those whose files grew."""


def follow_history(
    index: Index,
    stop: threading.Event,
    on_change: Callable[[Progress], None],
    give_way: Callable[[], object] = lambda: None,
) -> None:
    """Blocks until `stop` is set. `on_change` is called in this thread, also for another pane's marks."""
    _Follower(index, stop, on_change).run(give_way)


class _Survey:
    """A walk over every transcript, a few hundred at a time."""

    def __init__(self, scan: Scan) -> None:
        self._files = scan.survey()
        self._seconds = 0.0
        self.ended: float | None = None
        self.signature = 0

    def step(self) -> list[Listed]:
        started = time.thread_time()
        files = list(islice(self._files, _SURVEY_STEP_FILES))
        self._seconds += time.thread_time() - started
        self.signature += sum(file.stamp for file in files)
        if len(files) < _SURVEY_STEP_FILES:
            self.ended = time.monotonic()
        return files

    def is_due_again(self, *, in_doubt: bool) -> bool:
        routine = max(_LEAST_ROUTINE_SECONDS, self._seconds * _ROUTINE_SURVEY_REST)
        rest = self._seconds * _SURVEY_REST if in_doubt else routine
        return self.ended is not None and time.monotonic() >= self.ended + rest


class _Follower:
    """Every piece of work is a short step, and a change that the watch reports goes before the next."""

    def __init__(self, index: Index, stop: threading.Event, on_change: Callable[[Progress], None]) -> None:
        self._index, self._stop, self._on_change = index, stop, on_change
        self._scan = Scan(index)
        self._survey = _Survey(self._scan)
        self._in_doubt = False
        self._topics_left = True
        # Another pane may update the index first, so what is new is judged by these.
        self._sizes: dict[int, int] = {}
        self._signature = self._marks = 0
        self._marks_stamp: int | None = None
        self._generation = index.generation
        self._next_progress = self._next_marks = 0.0

    def run(self, give_way: Callable[[], object]) -> None:
        """`give_way` is called between steps, and may hold the next one back."""
        while self._survey.ended is None and not self._stop.is_set():
            self._sizes.update((hash(file.path), file.size) for file in self._survey.step())
        self._signature, self._marks = self._survey.signature, self._index.mirror_marks()
        # The newest denials go before setting up the watch.
        for _ in range(_STEPS_BEFORE_WATCHING):
            if not self._scan.step(_STEP_SECONDS) or self._index.rows(Query(), 1):
                break
        self._report()
        with HistoryWatch(self._index.config_dir) as watch:
            watch.wake_at(self._stop)
            while not self._stop.is_set():
                busy = self._survey.ended is None or self._scan.fraction is not None or self._topics_left
                rest = _DOUBTING_SECONDS if self._in_doubt else _IDLE_SECONDS
                paths, unsure = watch.changes(wait=0 if busy else rest)
                self._in_doubt |= unsure
                self._look_at(paths)
                give_way()
                self._step_survey()
                self._step_backlog()
                self._check_marks()

    def _look_at(self, paths: Iterable[Path]) -> None:
        fresh: list[Denial] = []
        sessions = set()
        changed = False
        for path in paths:
            if not os.path.exists(path):
                changed = True
                gone = self._index.files_at(str(path))
                self._scan.forget(gone)
                for each in (str(path), *gone):
                    self._sizes.pop(hash(each), None)
            for file in look_at(self._index.config_dir, path):
                changed = True
                self._scan.follow(file, _STEP_SECONDS)
                old_size, self._sizes[hash(file.path)] = self._sizes.get(hash(file.path), 0), file.size
                if file.size != old_size:
                    fresh += self._index.appended(file.path, old_size, file.size)
                    sessions.add(session_of(file.path))
        if changed:
            self._report(tuple(sorted(fresh, key=attrgetter("time"))), frozenset(sessions))

    def _step_survey(self) -> None:
        emptied = self._generation != self._index.generation
        if emptied or self._survey.is_due_again(in_doubt=self._in_doubt):
            self._survey = _Survey(self._scan)
            self._generation, self._in_doubt = self._index.generation, False
        if self._survey.ended is not None:
            return
        files = self._survey.step()
        self._look_at(Path(file.path) for file in files if file.size != self._sizes.get(hash(file.path)))
        if self._survey.ended is not None and self._survey.signature != self._signature:
            self._signature = self._survey.signature
            self._report()

    def _step_backlog(self) -> None:
        stepped = self._scan.step(_STEP_SECONDS)
        if stepped and (self._scan.fraction is None or time.monotonic() >= self._next_progress):
            self._report()
        # A search catches up on the few sessions that change later.
        self._topics_left = stepped or (self._topics_left and self._index.read_topics(1))

    def _check_marks(self) -> None:
        if time.monotonic() >= self._next_marks:
            self._next_marks = time.monotonic() + _IDLE_SECONDS
            earlier, self._marks_stamp = self._marks_stamp, self._index.marks_stamp()
            if earlier != self._marks_stamp and (marks := self._index.mirror_marks()) != self._marks:
                self._marks = marks
                self._report()

    def _report(self, fresh: tuple[Denial, ...] = (), sessions: frozenset[str] = frozenset()) -> None:
        self._next_progress = time.monotonic() + _PROGRESS_SECONDS
        self._on_change(Progress(self._scan.fraction, fresh, sessions))
