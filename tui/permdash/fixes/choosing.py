"""Which kinds of fix fit an event, and why the others are withheld."""

from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.explanation import Explanation, Prospect, is_custom
from permdash.denials.model import Denial, Event
from permdash.denials.slots import turns_on_trust
from permdash.fixes.fixes import Case
from permdash.fixes.model import LOOSENING, Fix, Place
from permdash.rules.auto_mode import Rule
from permdash.rules.matcher import Matcher
from permdash.settings.places import Scope

_FOR_A_CALL_THAT_RAN = (Place.ASK, Place.DENY, Place.SOFT_DENY, Place.HARD_DENY)
_BY_KIND: dict[Kind, tuple[Place, ...]] = {
    Kind.CLASSIFIER: (*LOOSENING, Place.ASK, Place.DENY),
    Kind.PERSON: (Place.ASK, Place.DENY),
    Kind.MODE: (Place.ALLOW, Place.DENY),
    Kind.UNANSWERED: (Place.ALLOW, Place.DENY),
}
_NONE_FOUND = {
    Place.ALLOW: "No rule was found that covers just this call and would be in effect.",
    Place.AUTO_ALLOW: "No exception was found that names just this call and is not there already.",
    Place.ENVIRONMENT: "It names no destination to trust: there is none, environment has it already, "
    "strangers share it, or the call deletes there.",
}


class Suggestions(NamedTuple):
    fixes: list[Fix]
    withheld: dict[Place, str]
    """The kinds that suit such an event but are not offered for this one, each with the reason."""


def suggest(event: Event, call: Call, explanation: Explanation, matcher: Matcher) -> Suggestions:
    """`matcher` is of the event's project."""
    case = Case(event, call, matcher)
    places = () if case.verdict.decision == "deny" else _places_for(event)
    bars = (
        _bars(case, event, explanation) if isinstance(event, Denial) and event.kind is Kind.CLASSIFIER else {}
    )
    fixes = [fix for place in places if place not in bars for fix in case.fixes(place, explanation)]
    offered = {fix.place for fix in fixes}
    withheld = {
        place: bars.get(place) or _NONE_FOUND.get(place, "No new rule of this kind would stop this call.")
        for place in places
        if place not in offered
    }
    return Suggestions(fixes, withheld)


def _places_for(event: Event) -> tuple[Place, ...]:
    if not isinstance(event, Denial):
        return _FOR_A_CALL_THAT_RAN
    return () if event.obstacle else _BY_KIND.get(event.kind, ())


def _bars(case: Case, event: Denial, explanation: Explanation) -> dict[Place, str]:
    """What would not work against a block, or would get around a stricter rule. The last reason wins."""
    rule, bars = explanation.auto_rule, {}
    # An allow or ask rule comes before the classifier.
    bypasses = (Place.ALLOW, Place.ASK)
    if not turns_on_trust(event.label):
        bars[Place.ENVIRONMENT] = "This rule is not about where data goes, so trust would not clear it."
    if rule is None and any(map(_is_managed, case.sections["hard_deny"].rules)):
        why = (
            "Your organisation has hard_deny rules. One may have blocked this, and this would get around it."
        )
        bars |= dict.fromkeys(bypasses, why)
    if rule.section == "hard_deny" if rule else explanation.prospect is Prospect.NEVER:
        bars |= dict.fromkeys(bypasses, "It would get around a hard_deny rule.")
        bars[Place.AUTO_ALLOW] = "No exception clears a hard_deny rule."
        if is_custom(rule, case.setup):
            bars[Place.ENVIRONMENT] = "Trust clears only the built-in hard_deny rule."
    if rule and _is_managed(rule):
        bars |= dict.fromkeys(LOOSENING, "It would get around your organisation's rule.")
    if deciding := case.verdict.rule:
        bars |= dict.fromkeys(LOOSENING, f"{deciding.text} in {deciding.behavior} decides this call first.")
    return bars


def _is_managed(rule: Rule) -> bool:
    return rule.entry is not None and rule.entry.file.scope is Scope.MANAGED
