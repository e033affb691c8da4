"""How near a session is to the number of blocks at which auto mode falls back to prompting."""

from collections.abc import Container, Iterable
from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

from permdash.claude.decisions import Kind, RecordedDecision, Rejected, acceptance_in
from permdash.claude.reader import TranscriptReader
from permdash.claude.transcripts import main_transcript
from permdash.denials.model import GroupBy, Query
from permdash.history.index import Index

IN_A_ROW_LIMIT = 3
TOTAL_LIMIT = 20
"""The count starts again once it is reached."""


class Streak(NamedTuple):
    in_a_row: int
    total: int

    @property
    def next_block_asks(self) -> bool:
        """One more block in a row makes auto mode prompt instead."""
        return self.in_a_row >= IN_A_ROW_LIMIT - 1

    @property
    def warning(self) -> str | None:
        if self.next_block_asks:
            return f"{self.in_a_row} blocks in a row; the next asks"
        if self.total >= TOTAL_LIMIT - 3:
            return f"{self.total} blocks; the {TOTAL_LIMIT}th asks"
        return None


class Streaks:
    """Remembers each live session's streak until its transcript grows."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._known: dict[str, Streak] = {}

    def of(self, live: Iterable[str], grown: Container[str] = ()) -> dict[str, Streak]:
        known = {session: each for session, each in self._known.items() if session not in grown}
        self._known = {session: known.get(session) or streak(self._index, session) for session in live}
        return self._known


def streak(index: Index, session: str) -> Streak:
    """The classifier's blocks, in the session and its subagents, that count toward falling back to prompts.

    A block that became a prompt is recorded as the person's answer, so `total` can be low.
    """
    rows = index.rows(Query(frozenset({Kind.CLASSIFIER}), group=(GroupBy.SESSION, session)), 1000)
    if not rows:
        return Streak(0, 0)
    total = sum(row.count for row in rows) % TOTAL_LIMIT
    return Streak(blocks_in_a_row(main_transcript(rows[0].event.location.path)), total)


def blocks_in_a_row(path: str) -> int:
    """The classifier's blocks at the end of a transcript, since a call last ran."""
    with suppress(OSError), TranscriptReader(path) as reader:
        run = takewhile(_was_stopped, reader.last_verdicts())
        return sum(isinstance(each, Rejected) and each.kind is Kind.CLASSIFIER for each in run)
    return 0


def _was_stopped(verdict: RecordedDecision) -> bool:
    # A call that the sandbox stopped had been let through.
    return isinstance(verdict, Rejected) and verdict.kind is not Kind.SANDBOX and not acceptance_in(verdict)
