"""The recorded calls that other settings would decide differently."""

from collections import Counter
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.denials.model import Event
from permdash.history.judges import (
    Judge,
    MatcherFor,
    deciding_rules,
    digest,
    in_effect,
    matcher_at,
    read_guards,
    rule_digest,
    settings_digest,
)
from permdash.history.recorded import Answer, RecordedCalls, answers
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.settings.entries import ListEntry

# Once any Read rule restricts, the client is warier of commands whose files it cannot see.
_GUARDED_BY_READ_RULES = ("Bash(cd *)", "Bash(xargs *)")


@dataclass(frozen=True, slots=True)
class Change:
    before: str
    after: str
    cause: PermissionRule | None
    """The rule that was added or removed, else one that decides either way, if there is one."""
    answer: Answer

    @property
    def time(self) -> float:
        return self.answer.time

    @property
    def project(self) -> str:
        return self.answer.project

    @property
    def rule(self) -> str | None:
        return self.cause.text if self.cause else None

    @property
    def behavior(self) -> str | None:
        return self.cause.behavior if self.cause else None

    @property
    def source(self) -> str | None:
        return self.cause.file.source if self.cause else None

    def read(self) -> tuple[Event, Call] | None:
        """The masked event and the raw call, unless the transcript no longer holds them."""
        return self.answer.read(self.cause)


class ChangeCount(NamedTuple):
    rule: str | None
    before: str
    after: str
    calls: int


def changes(calls: RecordedCalls, before: MatcherFor, after: MatcherFor) -> list[Change]:
    """Newest first. Raises `Cancelled`."""
    judge_for = cache(lambda project: _ChangeJudge(matcher_at(project, before), matcher_at(project, after)))
    found = []
    for answer in answers(calls, judge_for, "changes"):
        old, new, cause = answer.value
        found.append(Change(old, new, judge_for(answer.project).by_digest.get(cause), answer))
    return sorted(found, key=attrgetter("time"), reverse=True)


def by_rule(found: list[Change]) -> list[ChangeCount]:
    """Most calls first."""
    counts = Counter((change.rule, change.before, change.after) for change in found)
    return [ChangeCount(*key, calls) for key, calls in counts.most_common()]


class _ChangeJudge(Judge):
    """Answers with both decisions and the digest of the rule at fault, where the decisions differ."""

    def __init__(self, before: Matcher, after: Matcher) -> None:
        self._before, self._after = before, after
        old, new = ({rule_digest(rule): rule for rule in in_effect(each)} for each in (before, after))
        self.by_digest = old | new
        differing = [rule for key, rule in self.by_digest.items() if (key in old) != (key in new)]
        if list(old) != list(new):
            # What a `!` pattern lets back in depends on the order of the rules.
            differing += (rule for rule in new.values() if (rule.parsed.content or "").startswith("!"))
        settings = settings_digest(before), settings_digest(after)
        if settings[0] != settings[1]:
            differing = [_probe(after, "*")]
        elif read_guards(before) != read_guards(after):
            differing += (_probe(after, text) for text in _GUARDED_BY_READ_RULES)
        super().__init__([before, after], differing, digest(settings, list(old), list(new)))

    def _answer(self, call: Call, mode: str | None, cwd: Path | None) -> list[object] | None:
        old, new = (each.decide(call, mode=mode, cwd=cwd) for each in (self._before, self._after))
        if old.decision == new.decision:
            return None
        deciding = [rule_digest(rule) for verdict in (new, old) for rule in deciding_rules(verdict)]
        # Of a compound command's rules, the one that differs is the cause.
        cause = min(deciding, key=lambda key: key not in self.digests, default=None)
        return [old.decision, new.decision, cause]


def _probe(matcher: Matcher, text: str) -> PermissionRule:
    """A rule that is in no file, and only selects the calls to judge."""
    return PermissionRule("deny", matcher.setup.files[0], ListEntry(text))
