"""Which past calls a permission rule decides, or would decide."""

import heapq
import re
import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from permdash.claude.calls import BASH_TOOLS, Call
from permdash.denials.explanation import folder_of, mode_of
from permdash.denials.model import Event
from permdash.denials.near_misses import rules_in
from permdash.history.judges import Judge, MatcherFor, matcher_at
from permdash.history.recorded import Answer, Cancelled, RecordedCalls, answers
from permdash.rules.matcher import Matcher
from permdash.rules.matching.path_patterns import path_pattern
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import FILE_TOOLS, current_name

HITS_KEPT = 2000
_FIRST_HITS = 30
_HITS_PER_REPORT = 200
_OUTCOMES_KEPT = 50_000
_PROJECTS_KEPT = 32
_REPORT_SECONDS = 0.3
_UNQUOTE = str.maketrans("", "", "'\"\\")


@dataclass(frozen=True, slots=True)
class Hit:
    event: Event
    decision: str
    before: str
    """The decision without the rule."""


@dataclass(frozen=True)
class Replay:
    total: int
    """The calls looked at."""
    hits: list[Hit]
    """Newest first; at most `HITS_KEPT`."""
    matched: int
    """All the hits, kept or not."""
    changed: int
    """Those of them that would be decided otherwise without the rule."""
    is_counted: bool = True
    """The counts are final, though more hits may yet be described."""


def replay(
    calls: Iterable[tuple[Event, Call]],
    rule: PermissionRule,
    matcher_for: Callable[[str], Matcher],
    cancelled: threading.Event,
    meanwhile: Callable[[Replay], object] = lambda _: None,
) -> Replay:
    """`meanwhile` gets the result so far, now and then. If cancelled, that is the result."""
    could_match = _prefilter(rule)
    trial_for = lru_cache(_PROJECTS_KEPT)(lambda project: _Trial(rule, matcher_for(project)))
    outcomes: dict[int, str | None] = {}
    newest: list[tuple[float, int, Hit]] = []
    total = matched = changed = 0
    next_report = 0.0

    def so_far() -> Replay:
        return Replay(total, [hit for *_, hit in sorted(newest, reverse=True)], matched, changed)

    for event, call in calls:
        if cancelled.is_set():
            break
        if matched and time.monotonic() > next_report:
            next_report = time.monotonic() + _REPORT_SECONDS
            meanwhile(so_far())
        total += 1
        if not could_match(event, call):
            continue
        given = repr({**call.input, "description": None})
        key = hash((event.project, event.cwd, mode_of(event), call.tool, given))
        if key not in outcomes:
            if len(outcomes) >= _OUTCOMES_KEPT:
                outcomes.clear()
            outcomes[key] = trial_for(event.project).before(event, call)
        if (before := outcomes[key]) is not None:
            matched, changed = matched + 1, changed + (before != rule.behavior)
            push = heapq.heappush if len(newest) < HITS_KEPT else heapq.heappushpop
            push(newest, (event.time, -total, Hit(event, rule.behavior, before)))
    return so_far()


class _Trial:
    """One project's rules, with the rule and without it."""

    def __init__(self, rule: PermissionRule, matcher: Matcher) -> None:
        self._rule, self._setup = rule, matcher.setup
        self._loaded = any(file.name == rule.file.name for file in self._setup.files)
        self._alone = Matcher(self._setup, [rule])
        others = [each for each in matcher.rules if _place(each) != _place(rule)]
        # A rule that is there keeps its place, which matters next to a `!` pattern.
        is_new = len(others) == len(matcher.rules)
        self._with = Matcher(self._setup, [*others, rule]) if is_new else matcher
        self._without = matcher if is_new else Matcher(self._setup, others)

    def before(self, event: Event, call: Call) -> str | None:
        """The decision without the rule; None if the rule has no part in the decision with it."""
        if not self._loaded:
            return None
        mode, cwd = mode_of(event), folder_of(event, self._setup)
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


def _prefilter(rule: PermissionRule) -> Callable[[Event, Call], bool]:
    """A cheap test that spares most calls the shell parser."""
    parsed = rule.parsed
    content = "" if parsed.whole_tool else parsed.content or ""
    parameter = parsed.parameter[0] if parsed.parameter else None
    words = re.split(r"[\s*;&|]+", content.removesuffix(":*").translate(_UNQUOTE))
    path_hint = path_pattern(content, rule.behavior == "allow").hint
    tool_start = parsed.tool.partition("*")[0]

    def could_match(event: Event, call: Call) -> bool:
        if parameter in call.input:
            return True
        if call.tool not in BASH_TOOLS:
            reads_or_edits = parsed.tool in ("Read", "Edit") and call.tool in FILE_TOOLS
            return reads_or_edits or current_name(call.tool).startswith(tool_start)
        command = call.target.translate(_UNQUOTE)
        if parsed.tool == "Bash":
            return "HOME" in command or all(word in command for word in words)
        if parsed.tool in ("Read", "Edit"):
            # This misses a command that reaches the file through a link of another name.
            return bool(content) and ("*" in command or path_hint in f"{event.cwd} {command}".lower())
        return call.tool.startswith(tool_start)

    return could_match


def replay_rule(
    calls: RecordedCalls,
    rule: PermissionRule,
    matcher_for: MatcherFor,
    meanwhile: Callable[[Replay], object] = lambda _: None,
) -> Replay:
    """`meanwhile` gets the result so far, now and then. Raises `Cancelled`."""
    tally = _Tally(rule)
    next_report = 0.0
    for answer in answers(calls, lambda project: _TrialJudge(rule, matcher_at(project, matcher_for))):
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
        return Replay(0, list(described), self.matched, self._changed, is_counted)

    def _hit(self, answer: Answer) -> Hit | None:
        if answer.id_digest not in self._described:
            read = answer.read(self._rule)
            self._described[answer.id_digest] = read and Hit(read[0], self._rule.behavior, answer.value)
        return self._described[answer.id_digest]


class _TrialJudge(Judge):
    """Answers with the decision without the rule, where the rule has a part in the decision with it."""

    def __init__(self, rule: PermissionRule, matcher: Matcher) -> None:
        setup = matcher.setup
        is_loaded = any(file.name == rule.file.name for file in setup.files)
        super().__init__([matcher, Matcher(setup, [rule])], [rule] if is_loaded else [], context=1)
        self._rule, self._alone = rule, self._matchers[1]
        others = [each for each in matcher.rules if _place(each) != _place(rule)]
        # A rule that is there keeps its place, which matters next to a `!` pattern.
        if len(others) == len(matcher.rules):
            self._with, self._without = Matcher(setup, [*others, rule]), matcher
        else:
            self._with, self._without = matcher, Matcher(setup, others)

    def _answer(self, call: Call, mode: str | None, cwd: Path | None) -> str | None:
        verdict = self._with.decide(call, mode=mode, cwd=cwd)
        if verdict.decision != self._rule.behavior:
            return None
        # Where two rules match, the verdict names only one.
        if _place(self._rule) not in map(_place, rules_in(verdict)):
            alone = self._alone.decide(call, mode=mode, cwd=cwd)
            if not rules_in(alone) or (alone.overruled and alone.overruled.suspended):
                return None
        return self._without.decide(call, mode=mode, cwd=cwd).decision
