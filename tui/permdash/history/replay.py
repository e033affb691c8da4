"""Which past calls a permission rule decides, or would decide."""

import heapq
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from permdash.claude.calls import Call
from permdash.denials.model import Event
from permdash.history.judges import Judge, MatcherFor, digest, matcher_at, rule_digest
from permdash.history.recorded import Answer, Cancelled, RecordedCalls, answers
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import rules_in
from permdash.rules.permissions import PermissionRule

HITS_KEPT = 2000
_FIRST_HITS = 30
_HITS_PER_REPORT = 200
_REPORT_SECONDS = 0.3


@dataclass(frozen=True, slots=True)
class Hit:
    event: Event
    decision: str
    before: str
    """The decision without the rule."""


@dataclass(frozen=True)
class Replay:
    hits: list[Hit]
    """Newest first; at most `HITS_KEPT`."""
    matched: int
    """All the hits, kept or not."""
    changed: int
    """Those of them that would be decided otherwise without the rule."""
    is_counted: bool = True
    """The counts are final, though more hits may yet be described."""


def replay_rule(
    calls: RecordedCalls,
    rule: PermissionRule,
    matcher_for: MatcherFor,
    meanwhile: Callable[[Replay], object] = lambda _: None,
    companions: Sequence[PermissionRule] = (),
) -> Replay:
    """`meanwhile` gets the result so far, now and then. Raises `Cancelled`.

    `companions` are new rules that would be saved with it, for the other parts of a compound command.
    """

    def judge_for(project: str) -> Judge:
        return _TrialJudge(rule, companions, matcher_at(project, matcher_for))

    tally = _Tally(rule)
    next_report = 0.0
    for answer in answers(calls, judge_for):
        tally.add(answer)
        if time.monotonic() > next_report:
            meanwhile(tally.result(_FIRST_HITS, is_counted=False))
            next_report = time.monotonic() + _REPORT_SECONDS
    # Describing a hit costs more than finding it, so the counts go first.
    for hits in range(_FIRST_HITS, min(tally.matched, HITS_KEPT), _HITS_PER_REPORT):
        meanwhile(tally.result(hits))
        if calls.cancelled.is_set():
            raise Cancelled
    return tally.result(HITS_KEPT)


class _Tally:
    def __init__(self, rule: PermissionRule) -> None:
        self._rule = rule
        self._newest: list[Answer] = []
        self._described: dict[int, Hit | None] = {}
        self.matched = self._changed = 0

    def add(self, answer: Answer) -> None:
        self.matched += 1
        self._changed += answer.value != self._rule.behavior
        push = heapq.heappush if len(self._newest) < HITS_KEPT else heapq.heappushpop
        push(self._newest, answer)

    def result(self, hits: int, *, is_counted: bool = True) -> Replay:
        described = filter(None, map(self._hit, heapq.nlargest(hits, self._newest)))
        return Replay(list(described), self.matched, self._changed, is_counted)

    def _hit(self, answer: Answer) -> Hit | None:
        if answer.id_digest not in self._described:
            read = answer.read(self._rule)
            self._described[answer.id_digest] = read and Hit(read[0], self._rule.behavior, answer.value)
        return self._described[answer.id_digest]


class _TrialJudge(Judge):
    """Answers with the decision without the rule, where the rule has a part in the decision with it."""

    def __init__(self, rule: PermissionRule, companions: Sequence[PermissionRule], matcher: Matcher) -> None:
        setup = matcher.setup
        is_loaded = any(file.name == rule.file.name for file in setup.files)
        context = digest(*map(rule_digest, companions))
        super().__init__([matcher, Matcher(setup, [rule])], [rule] if is_loaded else [], context)
        self._rule, self._alone = rule, self._matchers[1]
        others = [each for each in matcher.rules if _place(each) != _place(rule)]
        # A rule that is there keeps its place, which matters next to a `!` pattern.
        if len(others) == len(matcher.rules):
            self._with, self._without = Matcher(setup, [*others, rule, *companions]), matcher
        else:
            self._with, self._without = matcher, Matcher(setup, others)

    def _answer(self, call: Call, mode: str | None, cwd: Path | None) -> str | None:
        if self._rule.behavior == "allow" and not self._with.could_allow(call, mode=mode, cwd=cwd):
            return None
        verdict = self._with.decide(call, mode=mode, cwd=cwd)
        if verdict.decision != self._rule.behavior:
            return None
        # Where two rules match, the verdict names only one.
        if _place(self._rule) not in map(_place, rules_in(verdict)):
            alone = self._alone.decide(call, mode=mode, cwd=cwd)
            if not rules_in(alone) or (alone.overruled and alone.overruled.suspended):
                return None
        return self._without.decide(call, mode=mode, cwd=cwd).decision


def _place(rule: PermissionRule) -> tuple[object, ...]:
    return rule.behavior, rule.file.name, rule.item
