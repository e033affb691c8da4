"""Brings the index up to date with the transcripts, newest first and in short steps."""

import os
import threading
import time
from collections.abc import Iterable, Iterator
from operator import attrgetter

from permdash.claude.transcripts import Listed, list_transcripts
from permdash.denials.index import Index
from permdash.denials.records import Cursor, Reading

_FILE_COST = 64 << 10
"""What opening a file is worth in bytes read, for the estimate of progress."""
_BULK_STEP_SECONDS = 0.05
_MOST_THREADS = 4


def _read(path: str, before: Cursor | None, deadline: float) -> Reading:
    # An index that is up to date needs no parser.
    from permdash.denials.reading import read_transcript

    return read_transcript(path, before, deadline)


def _unfinished(reading: Reading) -> bool:
    return reading.after is not None and (reading.after.start > 0 or reading.after.stamp == 0)


class Scan:
    """Several threads may call `step` at once."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._backlog: list[Listed] = []
        self._known: set[str] = set()
        self._remaining = self._total = 0
        self._counting = threading.Lock()

    @property
    def fraction(self) -> float | None:
        """None once the backlog is done."""
        return min(1.0, max(0.0, 1 - self._remaining / self._total)) if self._backlog else None

    def survey(self) -> Iterator[Listed]:
        """Yields every transcript. At the end, those that need reading are the backlog."""
        stamps = self._index.settled_stamps()
        backlog, known = [], set()
        for file in list_transcripts(self._index.config_dir):
            if file.path not in stamps:
                backlog.append(file)
            elif stamps.pop(file.path) != file.stamp:
                backlog.append(file)
                known.add(file.path)
            yield file
        self.forget(stamps)
        backlog.sort(key=attrgetter("modified"))
        self._remaining = sum(file.size + _FILE_COST for file in backlog)
        self._total = max(self._remaining, self._total if self._backlog else 0)
        self._backlog, self._known = backlog, known

    def forget(self, paths: Iterable[str]) -> None:
        """Drop those of these files that are gone."""
        gone = [path for path in paths if not os.path.isfile(path)]
        if gone:
            self._index.store(Reading(path, self._index.cursor(path), None, restarted=True) for path in gone)

    def step(self, seconds: float) -> bool:
        """Work on the backlog for about this long. False if there was nothing to do."""
        deadline = time.monotonic() + seconds
        batch: list[tuple[Listed, Reading]] = []
        while not batch or time.monotonic() < deadline:
            try:
                file = self._backlog.pop()
            except IndexError:
                break
            before = self._index.cursor(file.path) if file.path in self._known else None
            batch.append((file, _read(file.path, before, deadline)))
        if not batch:
            return False
        late = {reading.path for reading in self._index.store(reading for _, reading in batch)}
        with self._counting:
            for file, reading in reversed(batch):
                self._remaining -= file.size + _FILE_COST
                if file.path in late or _unfinished(reading):
                    self._resume(file, reading)
        return True

    def _resume(self, file: Listed, reading: Reading) -> None:
        left = reading.after.start if reading.after else 0
        self._known.add(file.path)
        self._backlog.append(file._replace(size=left))
        self._remaining += left + _FILE_COST
        self._total = max(self._total, self._remaining)

    def follow(self, file: Listed, seconds: float) -> None:
        """Read now what a file gained. What is left of its history joins the backlog."""
        while True:
            before = self._index.cursor(file.path)
            if before and before.stamp == file.stamp:
                return
            reading = _read(file.path, before, time.monotonic() + seconds)
            if not self._index.store([reading]) and not (reading.after and reading.after.stamp == 0):
                break
        if reading.restarted and _unfinished(reading):
            with self._counting:
                self._resume(file, reading)


def scan_everything(index: Index) -> None:
    """For a caller with nothing else to do. Reads release the GIL, so threads share the copying."""
    generation = None
    while generation != index.generation:
        generation = index.generation
        scan = Scan(index)
        for _ in scan.survey():
            pass
        if scan.fraction is not None:
            _drain(scan)


def _drain(scan: Scan) -> None:
    from concurrent.futures import ThreadPoolExecutor

    stop = threading.Event()

    def work(_number: int) -> None:
        while not stop.is_set() and scan.step(_BULK_STEP_SECONDS):
            pass

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with ThreadPoolExecutor(threads) as pool:
        try:
            list(pool.map(work, range(threads)))
        finally:
            stop.set()
