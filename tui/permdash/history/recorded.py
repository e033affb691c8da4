"""Puts a question to every recorded call of a period, newest files first."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import compress
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from permdash.claude.calls import Call
from permdash.claude.transcripts import Listed, list_transcripts, main_transcript
from permdash.denials.model import Event
from permdash.history.answers import AnswerCache, FileAnswers
from permdash.history.judges import Judge
from permdash.history.scan import batches_of
from permdash.rules.permissions import PermissionRule

if TYPE_CHECKING:
    from permdash.history.judging import FileJudging

_FIRST_PROGRESS_SECONDS, _PROGRESS_SECONDS = 0.02, 0.25
"""Reports begin soon and grow rarer, since each has a list drawn anew."""
_WORTH_WORKERS = 50 << 20

JudgeFor = Callable[[str], Judge]


class Cancelled(Exception):
    """The person no longer waits for the result."""


@dataclass(frozen=True)
class RecordedCalls:
    """The calls of every project since a time, and how they are to be read."""

    config_dir: Path
    since: float
    progress: Callable[[float], object] = lambda _fraction: None
    cancelled: threading.Event = field(default_factory=threading.Event)
    cache: Path | None = None
    """The cache folder. With it, a question that was asked before costs only what has changed."""
    use_workers: bool = False
    """Only for a caller without other threads."""


class Meter:
    """Reports how much of some files is read, now and then, and raises `Cancelled` when it is told to."""

    def __init__(self, calls: RecordedCalls, files: list[Listed]) -> None:
        self._calls, self.files = calls, files
        self._total = sum(file.size for file in files) or 1
        self._done, self._next_report, self._interval = 0, 0.0, _FIRST_PROGRESS_SECONDS

    def reached(self, offset: int) -> None:
        if self._calls.cancelled.is_set():
            raise Cancelled
        if time.monotonic() > self._next_report:
            self._next_report = time.monotonic() + self._interval
            self._interval = min(2 * self._interval, _PROGRESS_SECONDS)
            self._calls.progress(min(1.0, (self._done + offset) / self._total))

    def finished(self, file: Listed) -> None:
        self._done += file.size
        self.reached(0)


class Answer(NamedTuple):
    """What a judge said about one call."""

    time: float
    value: Any
    project: str
    path: str
    offset: int
    id_digest: int

    def call(self) -> tuple[str, Call] | None:
        """The call's id and its raw input, unless the transcript no longer holds them."""
        from permdash.history.judging import reread_call

        return reread_call(self.path, self.offset, self.id_digest)

    def read(self, rule: PermissionRule | None = None) -> tuple[Event, Call] | None:
        """The masked event and the raw call. Given a rule, the event's act is a part that it could match."""
        from permdash.history.judging import reread_event

        return reread_event(self.path, self.offset, self.id_digest, rule)


def newest_files(calls: RecordedCalls, files: list[Listed] | None = None) -> list[Listed]:
    """Those that may hold calls of the period, newest first."""
    listed = list_transcripts(calls.config_dir) if files is None else files
    recent = (file for file in listed if file.modified >= calls.since)
    return sorted(recent, key=attrgetter("modified"), reverse=True)


def answers_by_file(calls: RecordedCalls, judge_for: JudgeFor, question: str = "") -> Iterator[FileAnswers]:
    """Each call of the period once, although a fork copies it. Only a named question is cached."""
    met: set[int] = set()
    for file in _JudgingPass(calls, judge_for, question).run():
        ids = set(file.ids)
        is_all_new = len(ids) == len(file.ids) and met.isdisjoint(ids)
        if is_all_new and min(file.times, default=calls.since) >= calls.since:
            met |= ids
            yield file
            continue
        kept = FileAnswers(file.path, file.project, file.stamp, file.since, file.key)
        for entry in zip(file.ids, file.times, file.offsets, file.bases, file.values, strict=True):
            if entry[1] >= calls.since and entry[0] not in met:
                met.add(entry[0])
                kept.add(*entry)
        yield kept


def answers(calls: RecordedCalls, judge_for: JudgeFor, question: str = "") -> Iterator[Answer]:
    """The calls for which their project's judge has an answer."""
    for file in answers_by_file(calls, judge_for, question):
        for at in compress(range(len(file.values)), file.values):
            yield Answer(
                file.times[at], file.values[at], file.project, file.path, file.offsets[at], file.ids[at]
            )


def _judge_all(judgings: list["FileJudging"]) -> list[FileAnswers]:
    return [each.run() for each in judgings]


class _JudgingPass:
    def __init__(self, calls: RecordedCalls, judge_for: JudgeFor, question: str) -> None:
        self._calls, self._judge_for = calls, cache(judge_for)
        self._cache = (
            AnswerCache(calls.cache, calls.config_dir, question) if calls.cache and question else None
        )
        self._projects: dict[str, str] = {}
        listed = list(list_transcripts(calls.config_dir))
        if self._cache:
            self._cache.keep_only(file.path for file in listed)
        self._files = newest_files(calls, listed)
        self._meter = Meter(calls, self._files)

    def run(self) -> Iterator[FileAnswers]:
        for_workers: list[list[FileJudging]] = []
        for batch in batches_of(self._files):
            known = self._cache.get([file.path for file in batch]) if self._cache else {}
            stale = []
            for file in batch:
                if self._still_holds(file, known.get(file.path)):
                    self._meter.finished(file)
                    yield known[file.path]
                elif judging := self._judging(file, known.get(file.path)):
                    stale.append(judging)
            if self._calls.use_workers:
                for_workers.append(stale)
            else:
                yield from self._judge_here(stale)
        yield from self._delegate([batch for batch in for_workers if batch])
        self._calls.progress(1.0)

    def _still_holds(self, file: Listed, known: FileAnswers | None) -> bool:
        if known is None or known.stamp != file.stamp or known.since > self._calls.since:
            return False
        return known.key == self._judge_for(known.project).key

    def _judging(self, file: Listed, known: FileAnswers | None) -> "FileJudging | None":
        """None where there is nothing to ask."""
        # Answers that are up to date need no parser.
        from permdash.history.judging import FileJudging, project_of

        main = main_transcript(file.path)
        project = self._projects[main] = self._projects.get(main) or project_of(file.path)
        if not project or not (judge := self._judge_for(project)).rules:
            self._meter.finished(file)
            return None
        return FileJudging(file, project, judge, self._calls.since, known)

    def _judge_here(self, judgings: list["FileJudging"]) -> Iterator[FileAnswers]:
        found = []
        try:
            for judging in judgings:
                found.append(judging.run(self._meter.reached))
                self._meter.finished(judging.file)
                yield found[-1]
        finally:
            if self._cache:
                self._cache.put(found)

    def _delegate(self, batches: list[list["FileJudging"]]) -> Iterator[FileAnswers]:
        """What the workers do not deliver is judged here."""
        delivered = 0
        if sum(each.file.size for batch in batches for each in batch) > _WORTH_WORKERS:
            from permdash.history.workers import map_in_workers

            for delivered, found in enumerate(map_in_workers(_judge_all, batches), 1):
                if self._cache:
                    self._cache.put(found)
                for judging in batches[delivered - 1]:
                    self._meter.finished(judging.file)
                yield from found
        for batch in batches[delivered:]:
            yield from self._judge_here(batch)
