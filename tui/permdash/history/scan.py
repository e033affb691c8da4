"""Brings the index up to date with the transcripts, newest first and in short steps."""

import math
import os
import time
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import accumulate, chain, groupby
from operator import attrgetter

from permdash.claude.transcripts import Listed, list_transcripts
from permdash.history.index import Index
from permdash.history.records import Cursor, Reading

_FILE_COST = 64 << 10
"""What opening a file is worth in bytes read, for the estimate of progress."""
_BULK_STEP_SECONDS = 0.2
_WORTH_WORKERS = 200 << 20
_BATCH_BYTES = 16 << 20

_Task = tuple[str, Cursor | None]


def _read(path: str, before: Cursor | None, deadline: float) -> Reading:
    # An index that is up to date needs no parser.
    from permdash.history.reading import read_transcript

    return read_transcript(path, before, deadline)


def _read_whole(tasks: list[_Task]) -> list[Reading]:
    return [_read(*task, math.inf) for task in tasks]


def _cost(file: Listed) -> int:
    return file.size + _FILE_COST


def batches_of(files: list[Listed]) -> Iterator[list[Listed]]:
    """Runs of files that each take about as long to read."""
    totals = accumulate(map(_cost, files))
    return (list(batch) for _, batch in groupby(files, lambda _file: next(totals) // _BATCH_BYTES))


class Scan:
    def __init__(self, index: Index) -> None:
        self._index = index
        self._backlog: list[Listed] = []
        self._known: set[str] = set()
        """The files in the backlog for which the index may have a cursor."""
        self._remaining = self._total = 0

    @property
    def fraction(self) -> float | None:
        """None once the backlog is done."""
        return min(1.0, max(0.0, 1 - self._remaining / self._total)) if self._backlog else None

    def survey(self) -> Iterator[Listed]:
        """Yields every transcript. At the end, those that need reading join the backlog."""
        stamps = self._index.settled_stamps()
        waiting = {file.path for file in self._backlog}
        stale = []
        for file in list_transcripts(self._index.config_dir):
            is_known = file.path in stamps
            if stamps.pop(file.path, None) != file.stamp and file.path not in waiting:
                stale.append(file)
                if is_known:
                    self._known.add(file.path)
            yield file
        self.forget(stamps)
        if not self._backlog:
            self._total = 0
        self._backlog += stale
        self._backlog.sort(key=attrgetter("modified"))
        self._total += sum(map(_cost, stale))
        self._remaining = sum(map(_cost, self._backlog))

    def forget(self, paths: Iterable[str]) -> None:
        """Drop those of these files that are gone."""
        gone = [path for path in paths if not os.path.isfile(path)]
        if gone:
            self._index.store(Reading(path, self._index.cursor(path), None, restarted=True) for path in gone)

    def step(self, seconds: float) -> bool:
        """Work on the backlog for about this long. False if there was nothing to do."""
        if not self._backlog:
            return False
        deadline = time.monotonic() + seconds
        files: list[Listed] = []
        readings = []
        while self._backlog and (not files or time.monotonic() < deadline):
            files.append(self._backlog.pop())
            readings.append(_read(*self._task(files[-1]), deadline))
        self._store(files, readings)
        return True

    def read_in_workers(self) -> None:
        """Read the backlog on every core, if it is long enough to be worth that."""
        is_long = self._remaining > _WORTH_WORKERS
        # A small history takes long too if it is full of denials.
        if not is_long and self.step(_BULK_STEP_SECONDS):
            is_long = self._remaining > self._total * 3 / 4
        if is_long:
            self._delegate()

    def _delegate(self) -> None:
        """What the workers do not deliver stays in the backlog."""
        # Forked workers inherit the parser, which this process may need too.
        import permdash.history.reading  # noqa: F401
        from permdash.history.workers import map_in_workers

        self._index.expect_many_writes()
        batches = list(batches_of(self._backlog))
        self._backlog = []
        tasks = [[self._task(file) for file in batch] for batch in batches]
        delivered = 0
        for readings in map_in_workers(_read_whole, tasks):
            self._store(batches[delivered], readings)
            delivered += 1
        self._backlog += chain.from_iterable(batches[delivered:])

    def _task(self, file: Listed) -> _Task:
        return file.path, self._index.cursor(file.path) if file.path in self._known else None

    def _store(self, files: list[Listed], readings: list[Reading]) -> None:
        late = {reading.path for reading in self._index.store(readings)}
        for file, reading in zip(reversed(files), reversed(readings), strict=True):
            self._remaining -= _cost(file)
            self._known.discard(file.path)
            if file.path in late or reading.has_history_left or reading.has_growth_left:
                self._resume(file, reading)

    def _resume(self, file: Listed, reading: Reading) -> None:
        """Put what is left of a file back into the backlog."""
        rest = file._replace(size=reading.after.start if reading.after else 0)
        self._known.add(file.path)
        self._backlog.append(rest)
        self._remaining += _cost(rest)
        self._total = max(self._total, self._remaining)

    def follow(self, file: Listed, seconds: float) -> None:
        """Read now what a file gained. What is left of its history joins the backlog."""
        while True:
            before = self._index.cursor(file.path)
            if before and before.stamp == file.stamp:
                return
            reading = _read(file.path, before, time.monotonic() + seconds)
            # The backlog may still list the file as new.
            if self._backlog:
                self._known.add(file.path)
            if not self._index.store([reading]) and not reading.has_growth_left:
                break
        if reading.restarted and reading.has_history_left:
            self._resume(file, reading)


def scan_everything(index: Index, *, use_workers: bool = False) -> None:
    """Workers are only for a caller without other threads, whose locks a forked process would inherit."""
    generation = None
    while generation != index.generation:
        generation = index.generation
        scan = Scan(index)
        deque(scan.survey(), maxlen=0)
        if use_workers:
            scan.read_in_workers()
        while scan.step(_BULK_STEP_SECONDS):
            pass
