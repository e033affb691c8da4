"""Recent calls, read on demand. None of this enters the index."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

from permdash.claude.calls import Call
from permdash.claude.decisions import Accepted
from permdash.claude.reader import Exchange, TranscriptReader
from permdash.claude.transcripts import list_transcripts
from permdash.denials.model import Event, Group, GroupBy, Query, Row
from permdash.history.catalogue import Catalogue
from permdash.history.database import Database
from permdash.history.events import Describer
from permdash.history.tables import SCHEMA, add_events

_PROGRESS_SECONDS = 0.1
_BATCH = 200

OnProgress = Callable[[float], None]


class RanCalls(Catalogue):
    """Calls that ran have no kind of denial, so a query's kinds are ignored."""

    def __init__(self) -> None:
        super().__init__(Database(None, SCHEMA, version=1))

    def read(self, config_dir: Path, since: float, progress: OnProgress, cancelled: threading.Event) -> None:
        """Newer files come first, and other threads can list what has been found so far."""
        exchanges = _exchanges(config_dir, since, progress, cancelled)
        ran = (
            describer.sighting(each) for describer, each in exchanges if isinstance(each.verdict, Accepted)
        )
        for number, (_, of_one_file) in enumerate(groupby(ran, attrgetter("event.location.path"))):
            while batch := list(islice(of_one_file, _BATCH)):
                self._database.write(partial(add_events, file=number, sightings=batch, seen=True))

    def rows(self, query: Query, limit: int, *, oldest: bool = False) -> list[Row]:
        return super().rows(replace(query, kinds=None), limit, oldest=oldest)

    def groups(self, query: Query, by: GroupBy) -> list[Group]:
        return super().groups(replace(query, kinds=None), by)


def recent_calls(
    config_dir: Path, since: float, progress: OnProgress, cancelled: threading.Event
) -> Iterator[tuple[Event, Call]]:
    """Each call that ran or was denied, once, with its raw input. Newer files come first."""
    met: set[int] = set()
    for describer, exchange in _exchanges(config_dir, since, progress, cancelled):
        if (key := hash(exchange.id)) not in met and (call := exchange.call):
            met.add(key)
            yield describer.sighting(exchange).event, call


def _exchanges(
    config_dir: Path, since: float, progress: OnProgress, cancelled: threading.Event
) -> Iterator[tuple[Describer, Exchange]]:
    files = [file for file in list_transcripts(config_dir) if file.modified >= since]
    total, done, reported = sum(file.size for file in files) or 1, 0, 0.0
    for file in sorted(files, key=attrgetter("modified"), reverse=True):
        if cancelled.is_set():
            return
        with suppress(OSError), TranscriptReader(file.path) as reader:
            describer = Describer(reader)
            for exchange in reader.exchanges_since(since):
                if cancelled.is_set():
                    return
                if time.monotonic() > reported + _PROGRESS_SECONDS:
                    reported = time.monotonic()
                    progress((done + max(0, file.size - exchange.result.start)) / total)
                yield describer, exchange
        done += file.size
    progress(1.0)
