"""One change that removes the rules which do nothing, and says what it would have changed."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from permdash.checks.folding import joined
from permdash.checks.model import Finding, Remedy
from permdash.history.changes import ChangeCount, by_rule, changes
from permdash.history.recorded import RecordedCalls
from permdash.phrases import count
from permdash.rules.matcher import Matcher
from permdash.settings.edits import Edit
from permdash.settings.planning import plan
from permdash.settings.setup import Setup, reload_setup

_DECISIONS = {
    "allow": "allowed",
    "ask": "asked about",
    "deny": "blocked",
    "none": "left to the mode",
    "unknown": "uncertain",
}


def clutter(findings: Iterable[Finding]) -> list[Finding]:
    """The single findings whose fix only removes a rule that does nothing."""
    return [each for finding in findings for each in finding.unfolded if each.fix and each.fix.cleans_up]


def picked_remedy(fixes: Sequence[Remedy]) -> Remedy:
    """One remedy for the picked ones, of which there is at least one."""
    if len(fixes) == 1:
        return fixes[0]
    if all(fix.cleans_up for fix in fixes):
        return joined(f"Clean up {count(len(fixes), 'rule')}", fixes)
    return joined(f"{fixes[0].title} ({len(fixes):,})", fixes)


def with_changed_calls(setup: Setup, edit: Edit, calls: RecordedCalls) -> Edit:
    """The edit, with a caution if it would decide any recorded call otherwise.

    Raises `CannotEdit` and `Cancelled`.
    """
    planned = plan(setup, edit)

    @cache
    def as_it_is(project: str) -> Setup:
        return setup if Path(project) == setup.places.project else reload_setup(setup, Path(project))

    def after(project: str) -> Matcher:
        edited = as_it_is(project)
        for each in planned.files:
            edited = edited.with_document(each.file, each.after)
        return Matcher(edited)

    changed = changes(calls, lambda project: Matcher(as_it_is(project)), after)
    if not changed:
        return edit
    heading = f"This changes the decision on {count(len(changed), 'recorded call')}:"
    return replace(edit, cautions=(*edit.cautions, "\n".join([heading, *map(_summary, by_rule(changed))])))


def _summary(change: ChangeCount) -> str:
    effect = f"{count(change.calls, 'call')} {_DECISIONS[change.before]}, now {_DECISIONS[change.after]}"
    return f"{change.rule}: {effect}" if change.rule else effect
