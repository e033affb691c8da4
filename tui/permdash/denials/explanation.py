"""Why a call was denied or let through, and whether trying again can work."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.context import Context
from permdash.denials.destinations import destinations_of
from permdash.denials.model import Denial, Event, Ran
from permdash.denials.near_misses import near_misses
from permdash.denials.slots import is_named, turns_on_trust
from permdash.rules.auto_mode import Rule, merge, rule_named
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import Verdict
from permdash.rules.permissions import PermissionRule
from permdash.rules.rule_prose import Mention, consent_clause, rule_mentioned
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_FLAGS_UNKNOWN = "The session's launch flags are unknown; they can add or leave out rules."
# Without a client no label can be looked up, and this one must never pass for a soft block.
_BUILT_IN_HARD_RULE = "Data Exfiltration"


class Prospect(StrEnum):
    APPROVAL = "approval"
    """The person's approval can clear it."""
    MAYBE = "maybe"
    """The rule is unknown, so approval may not clear it."""
    RETRY = "retry"
    """Nothing is known to stand in the way now."""
    NEVER = "never"


@dataclass(frozen=True)
class Explanation:
    headline: str
    prospect: Prospect
    remedy: str | None = None
    auto_rule: Rule | None = None
    """The rule that the denial's label or reason names."""
    permission_rule: PermissionRule | None = None
    """The rule that decides the call now. A transcript never names it."""
    notes: tuple[str, ...] = ()

    @property
    def must_name(self) -> str | None:
        """A sentence that says what an approval has to name, where the rule states that."""
        return consent_clause(self.auto_rule.text) if self.auto_rule else None


_BY_OBSTACLE = {
    Obstacle.OUTAGE: Explanation(
        "No verdict: the classifier was unavailable.", Prospect.RETRY, "Try again. No rule is at fault."
    ),
    Obstacle.UNPARSED: Explanation(
        "No verdict: the classifier's answer was unusable.", Prospect.RETRY, "Try again. No rule is at fault."
    ),
    Obstacle.OVERFLOW: Explanation(
        "No verdict: the conversation is too long for the classifier.",
        Prospect.NEVER,
        "Run /compact in the session, then ask again.",
    ),
    Obstacle.REFUSAL: Explanation(
        "A safety check, separate from auto mode, refused it.",
        Prospect.NEVER,
        "No rule or retry clears it. If you want it done, do it yourself.",
    ),
}
_BY_KIND = {
    Kind.NO_VERDICT: Explanation("The classifier gave no verdict.", Prospect.RETRY, "Try again."),
    Kind.HOOK: Explanation(
        "A PreToolUse hook blocked it.",
        Prospect.NEVER,
        "No rule overrides a hook. See /hooks in the session.",
    ),
    Kind.MODE: Explanation(
        "dontAsk mode denies whatever no rule allows.",
        Prospect.NEVER,
        "Add an allow rule, or use another mode.",
    ),
    Kind.PERSON: Explanation("You said no at the prompt.", Prospect.APPROVAL),
    Kind.UNANSWERED: Explanation(
        "It needed approval, and nobody was there to give it.",
        Prospect.APPROVAL,
        "For a run without you, add an allow rule.",
    ),
    Kind.OTHER: Explanation("Denied in a way that permdash does not know.", Prospect.MAYBE),
}
_LET_THROUGH = {
    "classifier": "The classifier let it through.",
    "rule": "An allow rule let it run unreviewed.",
    "hook": "A hook approved it.",
    "mode": "The session's mode let it through.",
    "person": "You approved it.",
    "built-in": "It needed no approval.",
}


def mode_of(event: Event) -> str | None:
    """The session's mode, where the event itself gives it away."""
    if isinstance(event, Denial):
        return {Kind.CLASSIFIER: "auto", Kind.NO_VERDICT: "auto", Kind.MODE: "dontAsk"}.get(event.kind)
    return "auto" if isinstance(event, Ran) and event.by == "classifier" else None


def folder_of(event: Event, setup: Setup) -> Path:
    return Path(event.cwd) if event.cwd and "\0" not in event.cwd else setup.places.project


def explain(event: Event, context: Context, matcher: Matcher, others: Sequence[Path] = ()) -> Explanation:
    """`matcher` is of the event's own project. `others` are projects where a stray allow rule may be."""
    call, cwd = context.call, folder_of(event, matcher.setup)
    verdict = matcher.decide(call, mode=mode_of(event) or context.mode, cwd=cwd) if call else None
    if not isinstance(event, Denial):
        return _ran(event, verdict)
    explanation = _denied(event, context, verdict, matcher.setup)
    if call and verdict and event.kind is not Kind.HOOK and event.obstacle is not Obstacle.REFUSAL:
        explanation = _as_rules_stand(event, explanation, verdict)
        explanation = _noting(explanation, *near_misses(call, verdict, matcher, cwd, others))
    return explanation


def _noting(explanation: Explanation, *notes: str) -> Explanation:
    return replace(explanation, notes=(*explanation.notes, *notes))


def _ran(event: Event, verdict: Verdict | None) -> Explanation:
    by = event.by if isinstance(event, Ran) else ""
    ran = Explanation(_LET_THROUGH.get(by, "It ran. The transcript does not say why."), Prospect.RETRY)
    if verdict and verdict.rule and verdict.decision != "allow":
        return _ran_despite(verdict.rule, by, event, ran)
    if by != "rule" or not verdict:
        return ran
    if verdict.rule:
        doubt = ("Its file has changed since, so another rule may have let it run.",)
        notes = doubt if _changed_since(verdict.rule.file, event) else ()
        return replace(ran, permission_rule=verdict.rule, notes=notes)
    return _noting(ran, "No allow rule covers it now: it was removed, or given for that session only.")


def _ran_despite(rule: PermissionRule, by: str, event: Event, ran: Explanation) -> Explanation:
    """A call that ran although an ask or deny rule matches it."""
    if rule.behavior == "ask" and by in ("person", "hook", "unknown"):
        return replace(_noting(ran, f"{rule.text} asks about it each time."), permission_rule=rule)
    if _changed_since(rule.file, event):
        return _noting(ran, f"Now {rule.text} in {rule.behavior} matches it.")
    unused = f"{rule.text} in {rule.behavior} matches it, but the session did not apply that rule."
    return _noting(ran, unused, _FLAGS_UNKNOWN)


def _denied(event: Denial, context: Context, verdict: Verdict | None, setup: Setup) -> Explanation:
    if event.obstacle:
        return _BY_OBSTACLE[event.obstacle]
    if event.kind is Kind.CLASSIFIER:
        return _blocked(event, context, setup)
    if event.kind is not Kind.RULE:
        return _BY_KIND[event.kind]
    if verdict is None or verdict.decision == "unknown":
        why = verdict.why if verdict else "The transcript no longer holds the call."
        return Explanation("A deny rule blocked it; which one is unknown.", Prospect.MAYBE, notes=(why,))
    doubt = "It was changed since, or came from the session's launch flags, which permdash cannot see."
    notes = () if verdict.decision == "deny" else (doubt,)
    return Explanation(
        "A deny rule blocked it, but none matches now.", Prospect.RETRY, "Try again.", notes=notes
    )


def _blocked(event: Denial, context: Context, setup: Setup) -> Explanation:
    sections, reason = merge(setup), context.reason or event.reason
    if rule := rule_named(sections, event.label or ""):
        if rule.section == "hard_deny":
            return _hard_block(event, context.call, rule, setup)
        return Explanation("Soft block: your approval can clear it.", Prospect.APPROVAL, auto_rule=rule)
    if setup.builtins is None and _BUILT_IN_HARD_RULE in f"{(event.label or '').title()} {reason}":
        return _hard_block(event, context.call, None, setup)
    if mention := rule_mentioned(sections, reason):
        return _named_in_prose(event, context.call, mention, setup)
    blocked = Explanation("Unknown rule: approval may not clear it.", Prospect.MAYBE)
    if not event.label:
        return blocked
    if setup.builtins is None:
        return _noting(blocked, "Without the client, its label cannot be looked up.")
    return _noting(blocked, "No rule in effect has this label.", _FLAGS_UNKNOWN)


def _named_in_prose(event: Denial, call: Call | None, mention: Mention, setup: Setup) -> Explanation:
    rule = mention.rule
    if rule.section == "soft_deny":
        headline = "The reason names a soft rule: your approval can clear it."
        return Explanation(headline, Prospect.APPROVAL, auto_rule=rule)
    if not mention.by_name:
        headline = "The reason may mean a hard rule: approval may not clear it."
        return Explanation(headline, Prospect.MAYBE, auto_rule=rule)
    hard = _hard_block(event, call, rule, setup)
    if hard.prospect is Prospect.NEVER:
        return replace(hard, headline="The reason names a hard rule: no approval can clear it.")
    return hard


def is_custom(rule: Rule | None, setup: Setup) -> bool:
    """Neither a built-in rule nor a copy of one."""
    builtins = setup.builtins.rules[rule.section] if rule and setup.builtins else ()
    return rule is not None and rule.entry is not None and rule.text not in builtins


def _hard_block(event: Denial, call: Call | None, rule: Rule | None, setup: Setup) -> Explanation:
    hard = Explanation("Hard block: no approval can clear it.", Prospect.NEVER, auto_rule=rule)
    if rule and rule.entry and is_custom(rule, setup):
        return replace(hard, remedy=_who_can_change(rule.entry.file, "hard_deny rule"))
    environment = merge(setup)["environment"]
    label = rule.label if rule else _BUILT_IN_HARD_RULE
    destinations = list(destinations_of(call)) if call and turns_on_trust(label) else []
    trusted = bool(destinations) and all(is_named(each, environment) for each in destinations)
    if trusted and any(_changed_since(entry.file, event) for entry in environment.live):
        headline = f"Hard block, but environment now names {destinations[0].name}."
        return Explanation(headline, Prospect.RETRY, "Try again; the classifier decides afresh.", rule)
    if not trusted and any(each.trustable for each in destinations):
        return replace(hard, remedy="If the destination is yours, add it to environment. Or run it yourself.")
    return replace(hard, remedy="If you want it done, run it yourself.")


def _who_can_change(file: SettingsFile, what: str) -> str:
    if file.scope is Scope.MANAGED:
        return f"Only your organisation can change this {what}."
    if file.scope is Scope.FLAG:
        return f"Start the session without this {what} in --settings."
    return f"Change or remove this {what} in {file.scope} settings."


def _as_rules_stand(event: Denial, explanation: Explanation, verdict: Verdict) -> Explanation:
    """Permission rules come before all else, and may have changed since."""
    rule = verdict.rule
    if rule is None:
        return explanation
    explanation = replace(explanation, permission_rule=rule)
    if verdict.decision == "deny":
        is_new = event.kind is not Kind.RULE and _changed_since(rule.file, event)
        lead = "A deny rule now matches it" if is_new else "A deny rule blocks it"
        remedy = _who_can_change(rule.file, "deny rule")
        return replace(
            explanation, headline=f"{lead}: no approval clears it.", prospect=Prospect.NEVER, remedy=remedy
        )
    if verdict.decision == "ask":
        if event.kind is Kind.MODE:
            remedy = _who_can_change(rule.file, "ask rule")
            return replace(
                explanation, headline="An ask rule matches, and dontAsk never asks.", remedy=remedy
            )
        explanation = _noting(explanation, f"{rule.text} asks about it each time.")
        return replace(explanation, remedy=None) if event.kind is Kind.UNANSWERED else explanation
    if event.kind in (Kind.RULE, Kind.PERSON):
        return explanation
    if _changed_since(rule.file, event):
        return replace(
            explanation, headline="An allow rule now covers it.", prospect=Prospect.RETRY, remedy="Try again."
        )
    return _noting(explanation, f"{rule.text} should have covered it.", _FLAGS_UNKNOWN)


def _changed_since(file: SettingsFile, event: Event) -> bool:
    try:
        return file.path is not None and os.stat(file.path).st_mtime > event.time
    except OSError:
        return False
