"""Recent calls, read on demand. None of this enters the index."""

import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from sqlite3 import Connection

from permdash.claude.decisions import acceptance_in
from permdash.claude.reader import TranscriptReader
from permdash.claude.transcripts import Listed
from permdash.denials.model import Group, GroupBy, Query, Row
from permdash.history.catalogue import Catalogue
from permdash.history.database import Database
from permdash.history.events import Describer
from permdash.history.recorded import Cancelled, Meter, RecordedCalls, newest_files
from permdash.history.records import Sighting
from permdash.history.tables import SCHEMA, add_events

OnProgress = Callable[[float], None]


class RanCalls(Catalogue):
    """Calls that ran have no kind of denial, so a query's kinds are ignored."""

    def __init__(self) -> None:
        super().__init__(Database(None, SCHEMA, version=1))

    def read(self, config_dir: Path, since: float, progress: OnProgress, cancelled: threading.Event) -> None:
        """Newer files come first, and other threads can list what has been found so far."""
        unstored: defaultdict[int, list[Sighting]] = defaultdict(list)

        def store_and_report(fraction: float) -> None:
            self._database.write(partial(_store, unstored))
            unstored.clear()
            progress(fraction)

        calls = RecordedCalls(config_dir, since, store_and_report, cancelled)
        meter = Meter(calls, newest_files(calls))
        with suppress(Cancelled):
            for number, file in enumerate(meter.files):
                for sighting in _ran_in(file, since, meter):
                    unstored[number].append(sighting)
                meter.finished(file)
            store_and_report(1.0)

    def rows(self, query: Query, limit: int, *, oldest: bool = False) -> list[Row]:
        return super().rows(replace(query, kinds=None), limit, oldest=oldest)

    def groups(self, query: Query, by: GroupBy) -> list[Group]:
        return super().groups(replace(query, kinds=None), by)


def _store(by_file: dict[int, list[Sighting]], db: Connection) -> None:
    for file, sightings in by_file.items():
        add_events(db, file, sightings, seen=True)


def _ran_in(file: Listed, since: float, meter: Meter) -> Iterator[Sighting]:
    with suppress(OSError), TranscriptReader(file.path) as reader:
        describer = Describer(reader)
        for exchange in reader.exchanges_since(since):
            meter.reached(max(0, file.size - exchange.result.start))
            if accepted := acceptance_in(exchange.verdict):
                yield describer.sighting(exchange._replace(verdict=accepted))
