"""What the scan hands to the index, and how an event is written there."""

import json
from dataclasses import dataclass, field
from operator import attrgetter
from typing import NamedTuple

from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.model import Denial, Event, Location, Ran


class Sighting(NamedTuple):
    """An event as the tables hold it. Plain values, since they pass from a worker process to its parent."""

    id: str
    end: int
    time: float
    record: str
    filter_columns: tuple[str, ...]
    fold: int
    """Shared by the repeats of a call with one cause in one session."""
    is_copy: bool
    masked_input: str | None
    """As JSON, if it is short and the event's reason is whole."""


class Cursor(NamedTuple):
    """A file has been searched from `start` to `stop`: backward for history, forward as it grows."""

    start: int
    stop: int
    size: int
    stamp: int | None
    """None if the file could not be read."""
    inode: int
    checksum: int
    """Of the bytes just before `size`, which appending leaves alone."""


@dataclass(slots=True)
class Reading:
    """One pass over part of a file."""

    path: str
    before: Cursor | None
    after: Cursor | None
    """None if the file is gone."""
    restarted: bool
    """What was known of the file no longer holds."""
    sightings: list[Sighting] = field(default_factory=list)
    unreadable_offsets: list[int] = field(default_factory=list)
    has_growth_left: bool = False

    @property
    def has_history_left(self) -> bool:
        return self.after is not None and self.after.start > 0


def encode(event: Event) -> str:
    at = event.location
    positional = attrgetter(*event.__match_args__)(event)
    return json.dumps([(at.path, at.start, at.end, at.call_start), event.act, event.checkout, *positional])


def decode(record: str) -> Event:
    """Raises ValueError if the record is damaged."""
    try:
        where, act, checkout, *values = json.loads(record)
        if len(values) == len(Ran.__match_args__):
            return Ran(*values, location=Location(*where), act=act, checkout=checkout)
        *common, kind, label, reason, obstacle, upheld = values
        values = [*common, Kind(kind), label, reason, obstacle and Obstacle(obstacle), upheld]
        return Denial(*values, location=Location(*where), act=act, checkout=checkout)
    except TypeError as error:
        raise ValueError("damaged record") from error
