"""The one fix that would have spared the person the most of a group of interruptions."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from permdash.claude.decisions import Kind
from permdash.denials.context import Context
from permdash.denials.explanation import explain
from permdash.denials.model import Denial, Event
from permdash.fixes.choosing import suggest
from permdash.fixes.coverage import Coverage, Recorded
from permdash.fixes.model import LASTS, Fix, NoFix, Place
from permdash.history.judges import MatcherFor, matcher_at
from permdash.settings.places import Scope

_MOST_MODELS = 4
_SAMPLE = 120


class Relief(NamedTuple):
    fix: Fix
    project: str
    """Whose settings to give to `fix.edit`."""
    spared: int
    """How many of the group's calls it would have covered."""
    also: list[Recorded]
    """What else it would have let through: other calls, and those of the group that the person refused."""


def best_relief(
    calls: Sequence[Recorded], matcher_for: MatcherFor, others: Iterable[Recorded] = ()
) -> Relief:
    """The narrowest of the allow rules and exceptions that cover most. Blocking. Raises `NoFix`.

    `calls` are one group's, newest first.
    """
    refused = [each for each in calls if _was_refused(each[0])]
    wanted = [each for each in calls if not _was_refused(each[0])]
    if len(wanted) <= len(refused):
        raise NoFix("You said no to these as often as not, so asking you is right.")
    [(repository, _)] = Counter(event.main_project for event, _ in wanted).most_common(1)
    models = [each for each in wanted if each[0].main_project == repository]
    project = models[0][0].project
    coverage, sample = Coverage(project, matcher_for), wanted[:: len(wanted) // _SAMPLE + 1]
    ranked = [
        ((-len(covered), *breadth), fix)
        for breadth, fix in _candidates(models, matcher_for, several_projects=len(models) < len(wanted))
        if (covered := coverage.of(fix, sample))
    ]
    if not ranked:
        raise NoFix(
            "No rule or sentence that permdash can write covers these. f on one of them starts your own."
        )
    fix = min(ranked, key=lambda each: each[0])[1]
    in_group = {event.id for event, _ in calls}
    also = coverage.of(fix, [*refused, *(each for each in others if each[0].id not in in_group)])
    return Relief(fix, project, len(coverage.of(fix, wanted) or ()), also or [])


def _was_refused(event: Event) -> bool:
    return isinstance(event, Denial) and event.kind is Kind.PERSON


def _candidates(
    models: list[Recorded], matcher_for: MatcherFor, *, several_projects: bool
) -> Iterator[tuple[tuple[bool, bool, int], Fix]]:
    """Each with its breadth. An exception is narrower than a rule, since the call is still reviewed."""
    distinct = {call.target: (event, call) for event, call in models[:_SAMPLE]}
    found: dict[Fix, int] = {}
    reasons: list[str] = []
    for event, call in list(distinct.values())[:_MOST_MODELS]:
        matcher = matcher_at(event.project, matcher_for)
        offered = suggest(event, call, explain(event, Context(call), matcher), matcher)
        for place in (Place.AUTO_ALLOW, Place.ALLOW):
            found |= {fix: step for step, fix in enumerate(offered.steps(place))}
            reasons += filter(None, [offered.withheld.get(place)])
    if not found and reasons:
        raise NoFix(reasons[0])
    for fix, step in found.items():
        is_rule = fix.place is Place.ALLOW
        yield (False, is_rule, step), fix
        if is_rule and several_projects and not fix.removes and not fix.is_anchored:
            warning = fix.warning or "It holds for all projects, also those that you open later."
            yield (
                (True, is_rule, step),
                replace(fix, scope=Scope.USER, lasts=LASTS[Scope.USER], warning=warning),
            )
