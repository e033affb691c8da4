"""Finds the lines of a file that hold some bytes, without splitting or decoding the rest.

Reads are small and each releases the GIL, so a search never holds up another thread. A memory
map would, and it crashes the process if the file shrinks.
"""

import errno
import io
import os
import re
import stat
from collections.abc import Iterator
from typing import NamedTuple, Self

from permdash.claude.byte_search import find, rfind

ROW_LIMIT = 32 << 20
OVERLAP = 128
"""Consecutive reads share this many bytes. No needle, with what must follow it, is longer."""
_LOOK_BEHIND = 32
"""How far a pattern that follows a needle may look back."""
_FIRST_READ = 8 << 10
_LARGEST_READ = 256 << 10


class FileLine(NamedTuple):
    start: int
    end: int
    """Where its line feed is, or the file ends."""
    data: bytes
    """Empty if the line is longer than `ROW_LIMIT`."""


class Lines:
    """An open file, seen at the size it had when it was opened."""

    def __init__(self, path: str) -> None:
        # Opening a named pipe would otherwise wait for a writer.
        flags = getattr(os, "O_NONBLOCK", 0)
        self._file = io.FileIO(path, opener=lambda name, mode: os.open(name, mode | flags))
        self.path = path
        self.status = os.fstat(self._file.fileno())
        self.size = self.status.st_size
        self._position = 0
        self._last_chunk = 0, 0, b""
        if not stat.S_ISREG(self.status.st_mode):
            self._file.close()
            raise OSError(errno.EINVAL, "Not a regular file", path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self._file.close()

    def read(self, start: int, stop: int) -> bytes:
        start, stop = max(start, 0), min(stop, self.size)
        if start >= stop:
            return b""
        if start != self._position:
            self._file.seek(start)
        data = self._file.read(stop - start)
        self._position = start + len(data)
        return data

    def _chunk(self, start: int, stop: int) -> bytes:
        """A second search of one range needs no second read."""
        if self._last_chunk[:2] != (start, stop):
            # With two chunks alive at once, the allocator would give memory back and fault it in again.
            self._last_chunk = 0, 0, b""
            self._last_chunk = start, stop, self.read(start, stop)
        return self._last_chunk[2]

    def forward(
        self,
        needle: bytes,
        start: int,
        stop: int,
        then: re.Pattern[bytes] | None = None,
        *,
        bulk: bool = False,
    ) -> Iterator[FileLine]:
        """The lines where the needle begins in this range, and `then` matches right after it.

        Reads begin small, in case the first match is all that is wanted, unless `bulk` is set.
        """
        stop = min(stop, self.size)
        length = _LARGEST_READ if bulk else _FIRST_READ
        width = len(needle)
        while start < stop:
            owned = min(length, stop - start)
            base = max(0, start - _LOOK_BEHIND)
            chunk = self._chunk(base, start + owned + OVERLAP)
            at, end = start - base, start - base + owned
            while at < end and (found := find(chunk, needle, at, end + width - 1)) >= 0:
                at = found + width
                if then is None or then.match(chunk, at):
                    line = self._line_around(found, chunk, base)
                    yield line
                    at = line.end - base
            start = base + max(end, at)
            del chunk
            length = min(length * 4, _LARGEST_READ)

    def backward(self, needle: bytes, start: int, stop: int) -> Iterator[FileLine]:
        """As `forward`, last line first."""
        start, stop = max(start, 0), min(stop, self.size)
        length = _FIRST_READ
        while start < stop:
            base = max(start, stop - length)
            chunk = self.read(base, stop + OVERLAP)
            while stop > base:
                found = rfind(chunk, needle, 0, stop - base + len(needle) - 1)
                if found < 0:
                    stop = base
                else:
                    line = self._line_around(found, chunk, base)
                    yield line
                    stop = line.start
            length = min(length * 4, _LARGEST_READ)

    def line_at(self, offset: int) -> FileLine:
        return self._line_around(0, self.read(offset, offset + _FIRST_READ), offset)

    def _line_around(self, at: int, chunk: bytes, base: int) -> FileLine:
        before, after = chunk.rfind(b"\n", 0, at), chunk.find(b"\n", at)
        if before >= 0 and after >= 0:
            return FileLine(base + before + 1, base + after, chunk[before + 1 : after])
        start = base + before + 1 if before >= 0 else self._start_before(base)
        end = base + after if after >= 0 else self._end_after(base + len(chunk))
        return FileLine(start, end, self.read(start, end) if end - start <= ROW_LIMIT else b"")

    def _start_before(self, offset: int) -> int:
        length = _FIRST_READ
        while offset > 0:
            base = max(0, offset - length)
            if (found := self.read(base, offset).rfind(b"\n")) >= 0:
                return base + found + 1
            offset, length = base, _LARGEST_READ
        return 0

    def _end_after(self, offset: int) -> int:
        length = _FIRST_READ
        while chunk := self.read(offset, offset + length):
            if (found := chunk.find(b"\n")) >= 0:
                return offset + found
            offset, length = offset + len(chunk), _LARGEST_READ
        return self.size
