"""The use of a rule across all its copies."""

from collections.abc import Iterable
from dataclasses import dataclass

from permdash.history.usage import RecordedSpan, Usage
from permdash.rules.groups import RuleGroup


@dataclass(frozen=True, slots=True)
class GroupUse:
    count: int
    last_used: float | None
    span: RecordedSpan
    """The recorded calls of the projects in which the rule counts."""


def group_uses(usage: Usage, groups: Iterable[RuleGroup]) -> list[GroupUse]:
    found = []
    for group in groups:
        # A worktree's copy is counted with its repository's, so equal uses in one project are one.
        uses = [use for _, use in {(copy.project, usage.of(copy.rule)) for copy in group.copies}]
        spans = [usage.span()] if group.is_everywhere else [*map(usage.span, group.projects)]
        span = RecordedSpan(sum(each.calls for each in spans), max(each.days for each in spans))
        last_used = max((use.last_used for use in uses if use.last_used), default=None)
        found.append(GroupUse(sum(use.count for use in uses), last_used, span))
    return found
