"""Finds rows in one transcript. Only lines that hold a telling marker are parsed."""

import hashlib
import math
import re
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.claude.conversation import Speaker, message_in, title_in
from permdash.claude.decisions import Accepted, RecordedDecision, Rejected
from permdash.claude.denial_formats import (
    MAY_BE_DENIED,
    is_an_answer,
    is_plainly_a_failed_command,
    verdict_of,
)
from permdash.claude.lines import OVERLAP, FileLine, Lines
from permdash.claude.rows import ROW_START, TranscriptRow, parse, parse_whole, salvage

REACH = 64 << 20
"""How far a search for something related to a row goes."""
ANY_ROW = b'"type"'
NATIVE_RETRY = b'"permission_retry"'

# A quote inside a JSON string is escaped, so no marker with one matches quoted text.
_ERROR = b'is_error"'
_CALL, _RESULT, _CALL_OR_RESULT = b'"tool_use"', b'"tool_use_id"', b'"tool_use'
_BLOCK_CODE = b':auto-mode"'
_BY_USER, _FOR_HOW_LONG = b'"user_', re.compile(rb'(?:temporary|permanent)"')
_REQUEST_LOG = b'{"type":"api-request'
_TIMED = b'"timestamp"'
_MODE = b'"permissionMode"'
_PROMPT_MARKERS = (b'"user"', b'"queued_command"')
_PLAIN_RUN = re.compile(r"[\w-]{1,100}", re.ASCII)
_LONGEST_PROMPT_WAIT = 86400
LATE_CALL_REACH = 1 << 20
"""At a session's start, 2.1.198 can write a call after its result."""


class Placed(NamedTuple):
    row: TranscriptRow
    start: int
    end: int


class Exchange(NamedTuple):
    """A call with its result."""

    id: str
    verdict: RecordedDecision
    result: Placed
    request: Placed | None
    """The row of the call, unless it is lost."""

    @property
    def call(self) -> Call | None:
        return self.request.row.calls[self.id] if self.request else None


class Opening(NamedTuple):
    """How a transcript begins."""

    time: float | None
    cwd: str | None
    digest: bytes = b""
    """Of the first row with a folder. That row has a random id, so only its readers can know this."""


def parsed(lines: Iterable[FileLine]) -> Iterator[Placed]:
    for start, end, data in lines:
        if not data.startswith(_REQUEST_LOG) and (row := parse(data)):
            yield Placed(row, start, end)


def _is_request_log(line: bytes) -> bool:
    """Such a row only quotes results. If it is torn, another row may follow it on its line."""
    return line.startswith(_REQUEST_LOG) and line.endswith(b"}") and line.find(ROW_START) < 0


def _prompts_in(lines: Iterable[FileLine]) -> Iterator[tuple[Placed, str]]:
    for placed in parsed(line for line in lines if _RESULT not in line.data):
        if (message := message_in(placed.row)) and message[0] is Speaker.PERSON:
            yield placed, message[1]


def marker_for(call: Call) -> bytes:
    """Bytes that every repeat of a call holds, however its JSON is spelt."""
    texts = [value for value in call.stable_input.values() if isinstance(value, str)]
    runs = [run for text in texts for run in re.findall(r"[\w .-]{8,64}", text[:2000], re.ASCII)]
    return max(runs, key=len).encode() if runs else _CALL


def marker_for_id(call_id: str) -> bytes:
    return max(_PLAIN_RUN.findall(call_id), key=len, default="tool_use").encode()


class TranscriptReader(Lines):
    def errors_between(self, start: int, stop: int) -> list[FileLine]:
        """The lines that may hold a denial. A block that the person overrode at a prompt is no error."""
        errors = self.forward(_ERROR, start, stop, MAY_BE_DENIED, bulk=True)
        blocks = self.forward(_BLOCK_CODE, start, stop, bulk=True)
        return sorted({*errors, *blocks})

    def denials_in(self, line: FileLine) -> tuple[list[Exchange], bool]:
        """Also whether the whole line could be read."""
        if line.end < self.size and (_is_request_log(line.data) or is_plainly_a_failed_command(line.data)):
            return [], True
        whole = parse_whole(line.data)
        row = whole or salvage(line.data)
        if row is None:
            return [], False
        results = row.results
        placed = Placed(row, line.start, line.end)
        denials = [
            Exchange(call_id, verdict, placed, self._request(call_id, line))
            for call_id, result in results.items()
            if isinstance(verdict := verdict_of(row, result), Rejected)
        ]
        denials = [each for each in denials if not is_an_answer(each.verdict, each.call)]
        # Rows of other types only quote results.
        return denials, whole is not None and (bool(results) or row.type not in ("user", None))

    def _request(self, call_id: str, result: FileLine) -> Placed | None:
        marker = marker_for_id(call_id)
        earlier = self.backward(marker, result.start - REACH, result.start)
        lines = chain(earlier, self.forward(marker, result.end, min(self.size, result.end + LATE_CALL_REACH)))
        return next((each for each in parsed(lines) if call_id in each.row.calls), None)

    def lines_with_calls(self, start: int) -> Iterator[FileLine]:
        """The lines from an offset on that may hold a call."""
        return self.forward(_CALL, start, self.size, bulk=True)

    def exchange_from(self, request: Placed, call_id: str) -> Exchange | None:
        """None if the call has no result yet, or neither ran nor was denied."""
        marker = marker_for_id(call_id)
        later = self.forward(marker, request.end, request.end + REACH)
        earlier = self.backward(marker, request.start - LATE_CALL_REACH, request.start)
        for placed in parsed(chain(later, earlier)):
            if result := placed.row.results.get(call_id):
                verdict = verdict_of(placed.row, result)
                if verdict is None or is_an_answer(verdict, request.row.calls[call_id]):
                    return None
                return Exchange(call_id, verdict, placed, request)
        return None

    def approvals(self) -> Iterator[Exchange]:
        """The calls that the person said yes to at a prompt."""
        for line in self.forward(_BY_USER, 0, self.size, _FOR_HOW_LONG, bulk=True):
            for placed in parsed([line]):
                for call_id, result in placed.row.results.items():
                    verdict = verdict_of(placed.row, result)
                    if isinstance(verdict, Accepted) and verdict.by == "person":
                        yield Exchange(call_id, verdict, placed, self._request(call_id, line))

    def row_at(self, offset: int) -> TranscriptRow | None:
        return parse(self.line_at(offset).data)

    def exchanges_since(self, since: float) -> Iterator[Exchange]:
        """Every call that ran or was refused, roughly newest first."""
        waiting: dict[str, tuple[RecordedDecision, Placed]] = {}
        for placed in parsed(self.backward(_CALL_OR_RESULT, 0, self.size)):
            time = placed.row.time or self.status.st_mtime
            if time < since - (_LONGEST_PROMPT_WAIT if waiting else 0):
                break
            for call_id, result in placed.row.results.items():
                if time >= since and (verdict := verdict_of(placed.row, result)):
                    waiting[call_id] = verdict, placed
            for call_id in placed.row.calls:
                if call_id in waiting:
                    yield Exchange(call_id, *waiting.pop(call_id), placed)

    def last_calls_and_results(self) -> Iterator[Placed]:
        """Newest first."""
        return parsed(self.backward(_CALL_OR_RESULT, self.size - REACH, self.size))

    def last_verdicts(self) -> Iterator[RecordedDecision]:
        """Newest first."""
        for row, _, _ in parsed(self.backward(_RESULT, self.size - REACH, self.size)):
            yield from filter(None, (verdict_of(row, result) for result in reversed(row.results.values())))

    def opening(self) -> Opening:
        time = None
        for row, start, end in parsed(self.forward(_TIMED, 0, REACH)):
            time = time or row.time
            if row.cwd:
                return Opening(time, row.cwd, hashlib.blake2b(self.read(start, end)).digest())
        return Opening(time, None)

    def offset_at(self, time: float) -> int:
        """Where the rows after this time begin, by bisection."""
        low, high = 0, self.size
        while low < high:
            middle = (low + high) // 2
            rows = parsed(self.forward(_TIMED, middle, min(high, middle + REACH)))
            # Other rows carry the time they were queued, or that of the fork they open.
            probe = next((each for each in rows if each.row.message and each.row.time), None)
            if probe and (probe.row.time or 0) <= time:
                low = probe.end + 1
            else:
                high = middle
        return min(low, self.size)

    def prompt_before(self, offset: int) -> str | None:
        floor, prompt = offset - REACH, None
        for marker in _PROMPT_MARKERS:
            if found := next(_prompts_in(self.backward(marker, floor, offset)), None):
                floor, prompt = found[0].end, found[1]
        return prompt

    def time_of_prompt_after(self, offset: int) -> float | None:
        ceiling, time = offset + REACH, None
        for marker in _PROMPT_MARKERS:
            if found := next(_prompts_in(self.forward(marker, offset, ceiling)), None):
                ceiling, time = found[0].start, found[0].row.time
        return time

    def mode_before(self, offset: int) -> str | None:
        rows = parsed(self.backward(_MODE, offset - REACH, offset))
        return next((each.row.permission_mode for each in rows if each.row.permission_mode), None)

    def mode_changes(self, offset: int) -> list[tuple[float, str]]:
        """The mode at an offset and each one recorded after it, with the time from which it held."""
        first = self.mode_before(offset)
        changes = [(0.0, first)] if first else []
        for row, start, end in parsed(self.forward(_MODE, offset, self.size, bulk=True)):
            if row.permission_mode and (not changes or changes[-1][1] != row.permission_mode):
                # A row that only notes the mode has no time of its own.
                timed = parsed(self.forward(_TIMED, start, end + REACH))
                time = next((each.row.time for each in timed if each.row.time), math.inf)
                changes.append((time, row.permission_mode))
        return sorted(changes, key=itemgetter(0))

    def title(self, after: int = 0) -> str | None:
        """The last one near the end, or failing that near the beginning, past an offset."""
        near_end = max(after - OVERLAP, self.size - REACH)
        for start, stop in ((near_end, self.size), (after, min(REACH, near_end))):
            for row, _, _ in parsed(self.backward(b'-title"', start, stop)):
                if title := title_in(row):
                    return title
        return None
