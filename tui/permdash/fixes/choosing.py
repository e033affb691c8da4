"""Which kinds of fix fit an event, and why the others are withheld."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.act.model import Act
from permdash.denials.explanation import Explanation, Prospect, is_custom
from permdash.denials.model import Denial, Event
from permdash.denials.slots import turns_on_trust
from permdash.denials.waiting import Waiting
from permdash.fixes import prose_fixes
from permdash.fixes.events import is_block, is_prompt
from permdash.fixes.model import LOOSENING, Fix, NoFix, Place
from permdash.fixes.rule_fixes import RuleWriter
from permdash.fixes.subject import subject_of
from permdash.rules.auto_mode import Rule, merge
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.settings.places import Scope

_TIGHTENING = (Place.ASK, Place.DENY, Place.SOFT_DENY, Place.HARD_DENY)
_FOR_A_BLOCK = (*LOOSENING, Place.ASK, Place.DENY)
_BY_KIND: dict[Kind, tuple[Place, ...]] = {
    Kind.CLASSIFIER: _FOR_A_BLOCK,
    Kind.PERSON: (Place.ASK, Place.DENY),
    Kind.MODE: (Place.ALLOW, Place.DENY),
    Kind.UNANSWERED: (Place.ALLOW, Place.DENY),
}
# An allow or ask rule comes before the classifier.
_SKIP_THE_CLASSIFIER = (Place.ALLOW, Place.ASK)


class Suggestions(NamedTuple):
    fixes: list[Fix]
    """By kind, and within a kind from narrow to broad."""
    withheld: dict[Place, str]
    """The kinds that suit such an event but are not offered for this one, each with the reason."""
    acts: Sequence[Act]
    """The parts of the call that the fixes are about."""
    parts: Sequence[Act]
    """All its parts, likeliest first. The person can choose another."""

    def steps(self, place: Place) -> list[Fix]:
        return [fix for fix in self.fixes if fix.place == place]


def suggest(
    event: Event, call: Call, explanation: Explanation, matcher: Matcher, act: Act | None = None
) -> Suggestions:
    """`matcher` is of the event's project. `act` is the part that the person chose."""
    subject = subject_of(event, call, matcher.setup, act)
    if explanation.auto_rule:
        subject = replace(subject, label=explanation.auto_rule.label)
    writer = RuleWriter(event, subject, matcher)
    places = () if writer.verdict.decision == "deny" else _places_for(event)
    bars = _barred_places(writer, event, explanation) if is_block(event) else {}
    warning = _hard_rule_warning(writer, event, explanation) if is_block(event) else None
    fixes: list[Fix] = []
    withheld = {place: bars[place] for place in places if place in bars}
    for place in (each for each in places if each not in bars):
        try:
            for fix in _fixes(writer, event, place, explanation):
                fixes.append(_warned(fix, warning))
        except NoFix as refusal:
            if all(fix.place is not place for fix in fixes):
                withheld[place] = str(refusal)
    in_order = {place: withheld[place] for place in places if place in withheld}
    return Suggestions(fixes, in_order, subject.acts, subject.parts)


def _warned(fix: Fix, hard_rule_warning: str | None) -> Fix:
    if not hard_rule_warning or fix.place not in _SKIP_THE_CLASSIFIER:
        return fix
    return replace(fix, warning=f"{fix.warning or ''} {hard_rule_warning}".strip())


def _places_for(event: Event) -> tuple[Place, ...]:
    if isinstance(event, Denial):
        return () if event.obstacle is Obstacle.PLAN_MODE else _BY_KIND.get(event.kind, ())
    if is_block(event):
        return _FOR_A_BLOCK
    if isinstance(event, Waiting):
        return (Place.ALLOW, Place.DENY)
    return (Place.ALLOW, *_TIGHTENING) if is_prompt(event) else _TIGHTENING


def _fixes(writer: RuleWriter, event: Event, place: Place, explanation: Explanation) -> Iterator[Fix]:
    deciding = writer.verdict.rule
    if place is Place.ALLOW and deciding and deciding.behavior == "ask" and is_prompt(event):
        return _without_ask_rule(writer, event, deciding)
    if deciding and (place is Place.ALLOW or place == deciding.behavior):
        raise NoFix(f"{deciding.text} in {deciding.behavior} decides this call already.")
    if place is Place.ALLOW:
        return writer.stop_asking() if is_prompt(event) else writer.allow()
    if place is Place.AUTO_ALLOW:
        return prose_fixes.exception(
            writer.subject, writer.matcher, rule_known=explanation.auto_rule is not None
        )
    if place is Place.ENVIRONMENT:
        return prose_fixes.trust(writer.subject, writer.matcher)
    if place in (Place.ASK, Place.DENY):
        return writer.restriction(place)
    return prose_fixes.prohibition(writer.subject, writer.matcher, place)


def _without_ask_rule(writer: RuleWriter, event: Event, rule: PermissionRule) -> Iterator[Fix]:
    """No allow rule beats an ask rule, so that has to go: alone, or for an allow rule."""
    if not rule.file.scope.editable:
        raise NoFix(f"{rule.text} in {rule.file.scope} settings asks about it, and you cannot remove that.")
    others = Matcher(writer.setup, [each for each in writer.matcher.rules if each is not rule])
    rest = RuleWriter(event, writer.subject, others)
    warning = f"{rule.text} will no longer ask, about this or anything else that it matches."
    note = f"This ask rule is why it asks; e narrows it instead. Without it: {rest.verdict.cause}"
    lasts = "Until you add the rule again."
    yield Fix(
        "Stop asking me", Place.ALLOW, (), rule.file.scope, note, lasts, warning, rule, "drop the ask rule"
    )
    if rest.verdict.decision == "none":
        with suppress(NoFix):
            for fix in rest.stop_asking():
                yield replace(fix, warning=warning, removes=rule, step=f"and allow {fix.step}")


def _barred_places(writer: RuleWriter, event: Event, explanation: Explanation) -> dict[Place, str]:
    """What would not work against a block, or would get around a stricter rule. The last reason wins."""
    rule, bars = explanation.auto_rule, {}
    if not turns_on_trust(writer.subject.label or writer.subject.reason):
        bars[Place.ENVIRONMENT] = "The block is not about where data goes, so trust would not clear it."
    if _may_be_hard(event, explanation) and any(map(_is_managed, merge(writer.setup)["hard_deny"].rules)):
        why = (
            "Your organisation has hard_deny rules. One may have blocked this, and this would get around it."
        )
        bars |= dict.fromkeys(_SKIP_THE_CLASSIFIER, why)
    if _is_hard(explanation):
        bars |= dict.fromkeys(_SKIP_THE_CLASSIFIER, "It would get around a hard_deny rule.")
        bars[Place.AUTO_ALLOW] = "No exception clears a hard_deny rule."
        if is_custom(rule, writer.setup):
            bars[Place.ENVIRONMENT] = "Trust clears only the built-in hard_deny rule."
    if rule and _is_managed(rule):
        bars |= dict.fromkeys(LOOSENING, "It would get around your organisation's rule.")
    if deciding := writer.verdict.rule:
        bars |= dict.fromkeys(LOOSENING, f"{deciding.text} in {deciding.behavior} decides this call first.")
    return bars


def _is_hard(explanation: Explanation) -> bool:
    if explanation.auto_rule:
        return explanation.auto_rule.section == "hard_deny"
    return explanation.prospect is Prospect.NEVER


def _may_be_hard(event: Event, explanation: Explanation) -> bool:
    """Only a label that names a rule settles it. A reason in prose may mention one rule and mean another."""
    return explanation.auto_rule is None or not (isinstance(event, Denial) and event.label)


def _hard_rule_warning(writer: RuleWriter, event: Event, explanation: Explanation) -> str | None:
    hard = merge(writer.setup)["hard_deny"].rules
    own = [rule for rule in hard if is_custom(rule, writer.setup)]
    if own and _may_be_hard(event, explanation):
        which = "one of your hard_deny rules"
        if len(own) == 1:
            which = f"your hard_deny rule “{own[0].label[:80]}”"
    elif hard and explanation.auto_rule is None:
        which = "a built-in hard_deny rule"
    else:
        return None
    return f"The block may come from {which}. This fix skips the classifier, and that rule with it."


def _is_managed(rule: Rule) -> bool:
    return rule.entry is not None and rule.entry.file.scope is Scope.MANAGED
