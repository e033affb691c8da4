"""One pass over one transcript: what was appended, then history from the newest part backward."""

import time
import zlib

from permdash.claude.lines import OVERLAP
from permdash.claude.reader import LATE_CALL_REACH, TranscriptReader
from permdash.claude.transcripts import Listed
from permdash.history.events import Describer
from permdash.history.records import Cursor, Reading

_SLICE = 256 << 10
_CHECKED_BYTES = 1024
_MOST_SIGHTINGS = 500
_UNREADABLE = Cursor(0, 0, 0, None, 0, 0)


def read_transcript(path: str, before: Cursor | None, deadline: float) -> Reading:
    """Reads at least one slice, and stops soon after the deadline on the monotonic clock."""
    try:
        with TranscriptReader(path) as reader:
            return _ReadingPass(reader, before).run(deadline)
    except (FileNotFoundError, NotADirectoryError):
        return Reading(path, before, None, restarted=True)
    except OSError:
        return Reading(path, before, _UNREADABLE, restarted=True)


class _ReadingPass:
    def __init__(self, reader: TranscriptReader, before: Cursor | None) -> None:
        self._reader = reader
        self._describer = Describer(reader)
        self._stamp = Listed.of(reader.path, reader.status).stamp
        self._inode = hash(reader.status.st_ino)
        self._reading = Reading(reader.path, before, None, restarted=not self._continues(before))
        self._unfinished_row: int | None = None

    def _continues(self, before: Cursor | None) -> bool:
        """Whether the file is as it was, or has only grown."""
        if before is None or before.stamp is None or before.inode != self._inode:
            return False
        if before.size >= self._reader.size:
            return before.stamp == self._stamp
        return before.checksum == self._checksum(before.size)

    def _checksum(self, size: int) -> int:
        return zlib.crc32(self._reader.read(size - _CHECKED_BYTES, size))

    def run(self, deadline: float) -> Reading:
        size, before = self._reader.size, self._reading.before
        start, stop = (size, size) if before is None or self._reading.restarted else before[:2]
        while stop < size and len(self._reading.sightings) < _MOST_SIGHTINGS:
            stop = min(size, self._search(stop, stop + _SLICE)[1])
        while start > 0:
            start = self._search(max(0, start - _SLICE), start)[0]
            if time.monotonic() > deadline:
                break
        if stop < size:
            # Stopped short: the file counts as having had this size, and as changed since.
            self._reading.after = Cursor(start, stop, stop, 0, self._inode, self._checksum(stop))
            self._reading.has_growth_left = True
            return self._reading
        # A marker may be half written at the very end.
        stop = max(0, size - OVERLAP) if self._unfinished_row is None else self._unfinished_row
        self._reading.after = Cursor(start, stop, size, self._stamp, self._inode, self._checksum(size))
        return self._reading

    def _search(self, start: int, stop: int) -> tuple[int, int]:
        """Returns the range, widened to the rows it read, so that a long row is read once."""
        for line in self._reader.errors_between(start, stop):
            exchanges, readable = self._reader.denials_in(line)
            self._reading.sightings += map(self._describer.sighting, exchanges)
            half_written = not readable and line.end == self._reader.size and line.data
            call_may_follow = self._reader.size - line.end < LATE_CALL_REACH and not all(
                each.request for each in exchanges
            )
            if half_written or call_may_follow:
                earliest = line.start if self._unfinished_row is None else self._unfinished_row
                self._unfinished_row = min(earliest, line.start)
            elif not readable:
                self._reading.unreadable_offsets.append(line.start)
            start, stop = min(start, line.start), max(stop, line.end)
        return start, stop
