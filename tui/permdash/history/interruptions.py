"""What interrupts the person most: the acts that were blocked or that prompted, by kind of act."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.claude.reader import TranscriptReader
from permdash.denials.act.ranking import act_of
from permdash.denials.context import exchange_of
from permdash.denials.explanation import folder_of, mode_of
from permdash.denials.model import Denial, Event, Query
from permdash.history.events import Describer
from permdash.history.index import Index
from permdash.history.judges import MatcherFor, matcher_at
from permdash.history.recorded import Meter, RecordedCalls, newest_files

MOST_CALLS = 3000
"""Of blocks and of prompts each, the newest so many are ranked."""
# A deny rule or a hook stops a call on purpose, and an outage has nothing to do with the act.
_BLOCKS = frozenset({Kind.CLASSIFIER, Kind.MODE})
_PROMPTS = frozenset({Kind.PERSON, Kind.UNANSWERED})


@dataclass
class Interruption:
    """The calls of one kind of act that were blocked or that prompted."""

    name: str
    """Masked, and written like a rule, as `gh pr merge *`."""
    calls: list[tuple[Event, Call]] = field(default_factory=list)
    """Newest first. The calls are raw."""

    @property
    def blocked(self) -> int:
        return sum(_was_blocked(event) for event, _ in self.calls)

    @property
    def prompted(self) -> int:
        return len(self.calls) - self.blocked

    @property
    def refused(self) -> int:
        """The prompts at which the person said no."""
        return sum(isinstance(event, Denial) and event.kind is Kind.PERSON for event, _ in self.calls)


def interruptions(index: Index, calls: RecordedCalls, matcher_for: MatcherFor) -> list[Interruption]:
    """Most frequent first, without those that no longer would interrupt. Raises `Cancelled`."""
    matcher_of = cache(lambda folder: matcher_at(folder, matcher_for))
    meter = Meter(calls, newest_files(calls))
    denied = _denied(index, Query(_BLOCKS | _PROMPTS), calls.since)
    approved = _approved(calls, meter)
    groups: dict[str, Interruption] = {}
    for event, call in chain(islice(denied, MOST_CALLS), islice(approved, MOST_CALLS)):
        meter.reached(0)
        matcher = matcher_of(event.project)
        verdict = matcher.decide(call, mode=mode_of(event) or "default", cwd=folder_of(event, matcher.setup))
        if verdict.decision != "allow":
            cause = (event.label, event.reason) if isinstance(event, Denial) else (None, "")
            name = act_of(call, *cause).key
            groups.setdefault(name, Interruption(name)).calls.append((event, call))
    for group in groups.values():
        group.calls.sort(key=lambda each: each[0].time, reverse=True)
    return sorted(groups.values(), key=lambda group: (len(group.calls), group.calls[0][0].time), reverse=True)


def _was_blocked(event: Event) -> bool:
    return isinstance(event, Denial) and event.kind in _BLOCKS


def _denied(index: Index, query: Query, since: float) -> Iterator[tuple[Event, Call]]:
    for denial, _ in index.with_inputs(query, since):
        if call := exchange_of(denial).call:
            yield denial, call


def _approved(calls: RecordedCalls, meter: Meter) -> Iterator[tuple[Event, Call]]:
    """The calls that the person said yes to, each once."""
    met: set[str] = set()
    for file in meter.files:
        with suppress(OSError), TranscriptReader(file.path) as reader:
            describer = Describer(reader)
            for exchange in reader.approvals():
                recent = (exchange.result.row.time or file.modified) >= calls.since
                if recent and exchange.id not in met and (call := exchange.call):
                    met.add(exchange.id)
                    yield describer.event(exchange), call
        meter.finished(file)
