"""What followed a denial in its session.

Each thing awaited is a search for a few bytes that only moves forward, so a row is parsed only if it
may concern this denial.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial

from permdash.claude.calls import Call
from permdash.claude.conversation import Speaker, ends_turn, message_in, retries_natively
from permdash.claude.decisions import acceptance_in
from permdash.claude.denial_formats import verdict_of
from permdash.claude.lines import OVERLAP
from permdash.claude.reader import ANY_ROW, NATIVE_RETRY, Placed, TranscriptReader, marker_for, marker_for_id
from permdash.claude.rows import parse
from permdash.claude.transcripts import list_subagents, main_transcript
from permdash.denials.model import Denial
from permdash.denials.similarity import SimilarCalls

_CLOCK_SLACK = 60
_CALLS_COMPARED = 30
"""A respelt retry comes soon after the denial or the approval, so later calls are not compared."""
_CALL = b'"tool_use"'


class What(StrEnum):
    NATIVE_RETRY = "native-retry"
    QUEUED = "queued"
    TYPED = "typed"
    PEER = "peer"
    REPEATED = "repeated"
    RAN = "ran"
    DENIED = "denied"
    SIMILAR_RAN = "similar-ran"
    SIMILAR_DENIED = "similar-denied"
    TURN_ENDED = "turn-ended"


@dataclass(frozen=True, slots=True)
class Moment:
    time: float
    what: What
    difference: str = ""


_SPOKEN = {Speaker.QUEUE: What.QUEUED, Speaker.PERSON: What.TYPED, Speaker.PEER: What.PEER}


@dataclass(slots=True)
class _Search:
    marker: bytes
    offset: int
    notice: Callable[[str, Placed], bool | None]
    """Gets the file and each matching row, and returns True to end the search."""
    calls_left: int | None = None
    """If set, only rows with a call match, and the search ends after this many."""


class Followup:
    """Safe to share between threads. Nothing is read until `moments` is called."""

    def __init__(self, denial: Denial) -> None:
        self._denial = denial
        self._main = main_transcript(denial.location.path)
        self._lock = threading.Lock()
        self._searches: dict[str, list[_Search]] = {}
        self._sizes: dict[str, int] = {}
        self._found: dict[tuple[str, int, What], Moment] = {}
        self._request: Placed | None = None
        self._similar: SimilarCalls | None = None

    def moments(self) -> list[Moment]:
        with self._lock:
            self._request = self._request or self._read_request()
            grown = [
                file.path
                for file in list_subagents(self._main)
                if file.size != self._sizes.get(file.path)
                and file.modified > self._denial.time - _CLOCK_SLACK
            ]
            for path in (self._main, *grown):
                with suppress(OSError, ValueError), TranscriptReader(path) as reader:
                    self._advance(reader)
            order = sorted(self._found, key=lambda place: (self._found[place].time, place[1]))
            at_once = [Moment(self._denial.time, What.RAN)] if acceptance_in(self._denial.decision) else []
            return at_once + [self._found[place] for place in order]

    def _read_request(self) -> Placed | None:
        at = self._denial.location
        with suppress(OSError, ValueError), TranscriptReader(at.path) as reader:
            row = None if at.call_start is None else reader.row_at(at.call_start)
            if row and self._denial.id in row.calls:
                self._similar = SimilarCalls(self._denial, row.calls[self._denial.id])
                return Placed(row, at.start, at.end)
        return None

    def _advance(self, reader: TranscriptReader) -> None:
        path = reader.path
        if path not in self._searches or reader.size < self._sizes.get(path, 0):
            self._searches[path] = self._first_searches(reader)
        elif reader.size == self._sizes.get(path):
            return
        searches = self._searches[path]
        # A search may add others to the list while it is being walked.
        self._searches[path] = [search for search in searches if not _run(search, reader)]
        self._sizes[path] = reader.size

    def _first_searches(self, reader: TranscriptReader) -> list[_Search]:
        denial = self._denial
        self._found = {place: moment for place, moment in self._found.items() if place[0] != reader.path}
        own = reader.path == denial.location.path and denial.location.end <= reader.size
        start = denial.location.end if own else reader.offset_at(denial.time)
        searches = []
        if reader.path == self._main:
            searches.append(_Search(marker_for_id(denial.id), start, self._notice_message))
            searches.append(_Search(NATIVE_RETRY, start, self._notice_native_retry))
        if self._request:
            searches.append(
                _Search(marker_for(self._request.row.calls[denial.id]), start, self._notice_repeat)
            )
        return searches + self._search_for_similar(start)

    def _search_for_similar(self, start: int) -> list[_Search]:
        if self._similar is None:
            return []
        return [_Search(self._similar.marker, start, self._notice_similar, _CALLS_COMPARED)]

    def _add(self, path: str, placed: Placed, what: What, difference: str = "") -> None:
        time = max(placed.row.time or 0, self._denial.time)
        self._found[path, placed.start, what] = Moment(time, what, difference)

    def _add_invitation(self, path: str, placed: Placed, what: What) -> None:
        self._add(path, placed, what)
        self._searches[path].append(_Search(ANY_ROW, placed.end, self._notice_end_of_turn))
        self._searches[path] += self._search_for_similar(placed.end)

    def _notice_message(self, path: str, placed: Placed) -> None:
        if (message := message_in(placed.row)) and self._denial.id in message[1]:
            self._add_invitation(path, placed, _SPOKEN[message[0]])

    def _notice_native_retry(self, path: str, placed: Placed) -> None:
        if self._request and retries_natively(placed.row, self._request.row.calls[self._denial.id]):
            self._add_invitation(path, placed, What.NATIVE_RETRY)

    def _notice_end_of_turn(self, path: str, placed: Placed) -> bool:
        if ended := ends_turn(placed.row):
            self._add(path, placed, What.TURN_ENDED)
        return ended

    def _notice_repeat(self, path: str, placed: Placed) -> None:
        for call_id, _, repeats in self._later_calls(placed):
            if repeats:
                self._add(path, placed, What.REPEATED)
                self._await_result(call_id, "", path, placed)

    def _notice_similar(self, path: str, placed: Placed) -> None:
        for call_id, call, repeats in self._later_calls(placed):
            if not repeats and self._similar and self._similar.includes(call):
                self._await_result(call_id, self._similar.difference(call), path, placed)

    def _later_calls(self, placed: Placed) -> Iterator[tuple[str, Call, bool]]:
        """A row's calls, and whether each repeats the denied one. Those made along with it are no retries."""
        first = self._request.row if self._request else None
        if first is None or (first.message_id and placed.row.message_id == first.message_id):
            return
        for call_id, call in placed.row.calls.items():
            if call_id != self._denial.id:
                yield call_id, call, call.repeats(first.calls[self._denial.id])

    def _await_result(self, call_id: str, difference: str, path: str, placed: Placed) -> None:
        notice = partial(self._notice_result, call_id, difference)
        self._searches[path].append(_Search(marker_for_id(call_id), placed.end, notice))

    def _notice_result(self, call_id: str, difference: str, path: str, placed: Placed) -> bool:
        result = placed.row.results.get(call_id)
        if result and (verdict := verdict_of(placed.row, result)):
            ran, denied = (What.SIMILAR_RAN, What.SIMILAR_DENIED) if difference else (What.RAN, What.DENIED)
            self._add(path, placed, ran if acceptance_in(verdict) else denied, difference)
        return result is not None


def _run(search: _Search, reader: TranscriptReader) -> bool:
    """Whether the search is over."""
    for line in reader.forward(search.marker, search.offset, reader.size):
        if search.calls_left is not None and _CALL not in line.data and line.end < reader.size:
            search.offset = line.end
            continue
        row = parse(line.data)
        if row is None and line.end == reader.size:
            search.offset = line.start
            return False
        search.offset = line.end
        if row and search.notice(reader.path, Placed(row, line.start, line.end)):
            return True
        if search.calls_left is not None:
            search.calls_left -= 1
            if not search.calls_left:
                return True
    search.offset = max(search.offset, reader.size - OVERLAP)
    return False
