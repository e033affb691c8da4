"""Reads the calls of one transcript, and puts to a judge those that concern it."""

import os
from collections.abc import Callable
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

from permdash.claude.calls import Call
from permdash.claude.reader import Placed, TranscriptReader, parsed
from permdash.claude.recorded_modes import mode_at, mode_shown_by
from permdash.claude.transcripts import Listed, main_transcript
from permdash.denials.model import Event
from permdash.history.answers import FileAnswers
from permdash.history.candidates import RuleFilter
from permdash.history.judges import Judge, id_digest
from permdash.rules.permissions import PermissionRule

_WORTH_BISECTING = 1 << 20


def reread_call(path: str, offset: int, wanted: int) -> tuple[str, Call] | None:
    with suppress(OSError), TranscriptReader(path) as reader:
        calls = row.calls.items() if (row := reader.row_at(offset)) else ()
        return next((each for each in calls if id_digest(each[0]) == wanted), None)
    return None


def reread_event(
    path: str, offset: int, wanted: int, rule: PermissionRule | None
) -> tuple[Event, Call] | None:
    # Counting alone needs no act, which is slow to import.
    from permdash.history.events import Describer

    selector = RuleFilter([rule] if rule else [], setup=None)

    def is_wanted(text: str) -> bool:
        return bool(selector.candidates(Call("Bash", {"command": text}), cwd=""))

    with suppress(OSError), TranscriptReader(path) as reader:
        for request in parsed([reader.line_at(offset)]):
            for call_id, call in request.row.calls.items():
                if id_digest(call_id) == wanted and (exchange := reader.exchange_from(request, call_id)):
                    return Describer(reader, is_wanted if rule else None).event(exchange), call
    return None


def project_of(path: str) -> str:
    """The first working folder of the session that a transcript belongs to. Empty if none is recorded."""
    for each in dict.fromkeys((main_transcript(path), path)):
        with suppress(OSError), TranscriptReader(each) as reader:
            if cwd := reader.opening().cwd:
                return cwd
    return ""


def _mode_changes(path: str, since: float) -> list[tuple[float, str]]:
    """A subagent is in its session's mode."""
    main = main_transcript(path)
    with suppress(OSError):
        return _read_mode_changes(Listed.of(main, os.stat(main)), since)
    return []


@lru_cache(maxsize=8)
def _read_mode_changes(file: Listed, since: float) -> list[tuple[float, str]]:
    with TranscriptReader(file.path) as reader:
        return reader.mode_changes(_start(reader, since))


def _start(reader: TranscriptReader, since: float) -> int:
    begins_earlier = reader.size > _WORTH_BISECTING and (reader.opening().time or 0) < since
    return reader.offset_at(since) if begins_earlier else 0


class FileJudging:
    def __init__(
        self, file: Listed, project: str, judge: Judge, since: float, known: FileAnswers | None
    ) -> None:
        self.file = file
        self._judge, self._known = judge, known
        self._answers = FileAnswers(file.path, project, file.stamp, since, judge.key)

    def run(self, reached: Callable[[int], object] = lambda _offset: None) -> FileAnswers:
        """`reached` is called for every call that is parsed. An unreadable file has no calls."""
        answers, known, judge = self._answers, self._known, self._judge
        earlier = (
            dict(zip(zip(known.ids, known.bases, strict=True), known.values, strict=True)) if known else {}
        )
        with suppress(OSError), TranscriptReader(self.file.path) as reader:
            lines = reader.lines_with_calls(_start(reader, answers.since))
            for request in parsed(filter(judge.wants, lines)):
                reached(request.start)
                time = request.row.time or self.file.modified
                for call_id, call in request.row.calls.items() if time >= answers.since else ():
                    number, basis = id_digest(call_id), judge.basis(call, request.row.cwd or answers.project)
                    value = earlier.get((number, basis))
                    if basis and (number, basis) not in earlier:
                        basis, value = self._judged(reader, request, call_id, call, basis)
                    if basis or judge.LISTS_EVERY_CALL:
                        answers.add(number, time, request.start, basis, value)
            return answers
        # Not to be cached: it may be readable next time.
        answers.stamp = 0
        return answers

    def _judged(
        self, reader: TranscriptReader, request: Placed, call_id: str, call: Call, basis: int
    ) -> tuple[int, Any]:
        """A call that was never decided has no basis, so it is looked at again once the file grows."""
        exchange = reader.exchange_from(request, call_id)
        if exchange is None:
            return 0, None
        mode = mode_shown_by(exchange.verdict) or mode_at(self._modes, request.row.time or self.file.modified)
        return basis, self._judge.answer(call, mode, request.row.cwd or "")

    @cached_property
    def _modes(self) -> list[tuple[float, str]]:
        return _mode_changes(self.file.path, self._answers.since)
