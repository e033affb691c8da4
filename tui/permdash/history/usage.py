"""How often each permission rule would have decided a recorded call."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from pathlib import Path
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.history.judges import (
    Judge,
    MatcherFor,
    deciding_rules,
    digest,
    in_effect,
    matcher_at,
    read_guards,
    settings_digest,
)
from permdash.history.recorded import RecordedCalls, answers_by_file
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.settings.files import SettingsFile
from permdash.settings.worktrees import checkout_of

USAGE_SECONDS = 30 * 86400


@dataclass(frozen=True, slots=True)
class Use:
    count: int
    last_used: float | None


class RecordedSpan(NamedTuple):
    """How much history a count rests on."""

    calls: int
    days: int
    """Since the oldest of those calls, rounded up."""


@dataclass
class Usage:
    counts: Counter[int] = field(default_factory=Counter)
    latest: dict[int, float] = field(default_factory=dict)
    calls_by_project: Counter[str] = field(default_factory=Counter)
    oldest_by_project: dict[str, float] = field(default_factory=dict)
    _places: dict[str, str] = field(default_factory=dict)
    _spans: dict[Path | str | None, RecordedSpan] = field(default_factory=dict)

    def of(self, rule: PermissionRule) -> Use:
        """A rule that is not in effect decides nothing."""
        if rule.ignored:
            return Use(0, None)
        if rule.file.name not in self._places:
            self._places[rule.file.name] = _place(rule.file)
        key = _identity(rule, self._places[rule.file.name])
        return Use(self.counts[key], self.latest.get(key))

    def span(self, project: Path | str | None = None) -> RecordedSpan:
        """Of all projects, or of one with its subfolders and worktrees."""
        if project not in self._spans:
            self._spans[project] = self._span(project)
        return self._spans[project]

    def _span(self, project: Path | str | None) -> RecordedSpan:
        folders = list(self.calls_by_project)
        if project is not None:
            top = checkout_of(str(project))
            folders = [each for each in folders if Path(checkout_of(each)).is_relative_to(top)]
        oldest = min((self.oldest_by_project[each] for each in folders), default=None)
        days = 0 if oldest is None else int(max(0, time.time() - oldest - 3600) // 86400) + 1
        return RecordedSpan(sum(self.calls_by_project[each] for each in folders), days)


def rule_use(calls: RecordedCalls, matcher_for: MatcherFor) -> Usage:
    """Each call is judged by its own project's rules as they are now, in the mode of its session.

    A compound command counts for every rule that decides a part of it. Raises `Cancelled`.
    """
    usage = Usage()
    latest, oldest = usage.latest, usage.oldest_by_project
    for file in answers_by_file(calls, lambda project: _UseJudge(matcher_at(project, matcher_for)), "use"):
        if file.times:
            usage.calls_by_project[file.project] += len(file.times)
            oldest[file.project] = min(*file.times, oldest.get(file.project, math.inf))
        for moment, keys in compress(zip(file.times, file.values, strict=True), file.values):
            for key in keys:
                usage.counts[key] += 1
                if moment > latest.get(key, 0):
                    latest[key] = moment
    return usage


def _identity(rule: PermissionRule, place: str) -> int:
    return digest(rule.behavior, rule.text, rule.item.occurrence, place)


def _place(file: SettingsFile) -> str:
    """The same for every name of a file, and for a worktree's copy of its repository's file."""
    real = file.target
    if real and real.parent.name == ".claude":
        real = Path(checkout_of(str(real.parent.parent)), *real.parts[-2:])
    return str(real or file.name)


class _UseJudge(Judge):
    """Answers with the rules that decide a call."""

    LISTS_EVERY_CALL = True

    def __init__(self, matcher: Matcher) -> None:
        context = digest(settings_digest(matcher), read_guards(matcher))
        super().__init__([matcher], in_effect(matcher), context)
        self._matcher = matcher
        self._identities: dict[PermissionRule, int] = {}

    def _answer(self, call: Call, mode: str | None, cwd: Path | None) -> list[int] | None:
        # Most compound commands have a part without a rule, and only a restriction could decide those.
        if not self._matcher.could_allow(call, mode=mode, cwd=cwd):
            candidates = self.filter.candidates(call, str(cwd or self._matcher.setup.places.project))
            if all(self.rules[at].behavior == "allow" for at in candidates):
                return None
        deciding = set(deciding_rules(self._matcher.decide(call, mode=mode, cwd=cwd)))
        for rule in deciding - self._identities.keys():
            self._identities[rule] = _identity(rule, _place(rule.file))
        return [self._identities[rule] for rule in deciding] or None
