"""Why a call was denied, let through or asked about, and whether trying again can work."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.claude.recorded_modes import mode_shown_by
from permdash.denials.advice import (
    FLAGS_UNKNOWN,
    Explanation,
    Prospect,
    advice_for,
    changed_since,
    who_can_change,
)
from permdash.denials.classifier_blocks import explain_block, is_custom
from permdash.denials.context import Context
from permdash.denials.model import Denial, Event, Ran
from permdash.denials.near_misses import near_misses
from permdash.denials.waiting import Waiting
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import Verdict, rules_in
from permdash.rules.permissions import PermissionRule
from permdash.rules.switches import BLOCK_READS, BLOCK_WRITES, DENY_INSTEAD, restricting_file
from permdash.settings.setup import Setup

__all__ = ["Explanation", "Prospect", "deny_rule_of", "explain", "folder_of", "is_custom", "mode_of"]

_LET_THROUGH = {
    "classifier": "The classifier let it through.",
    "rule": "An allow rule let it run unreviewed.",
    "hook": "A hook approved it.",
    "mode": "The session's mode let it through.",
    "person": "You approved it.",
    "override": "The classifier blocked it, auto mode then asked you, and you approved it.",
    "sandbox": "It ran in the sandbox, where it needed no approval.",
    "built-in": "It needed no approval.",
}
_SETTING_BEHIND: dict[Obstacle | None, str] = {
    Obstacle.OUTSIDE_READ: BLOCK_READS,
    Obstacle.OUTSIDE_WRITE: BLOCK_WRITES,
    Obstacle.PROMPTS_OFF: DENY_INSTEAD,
}
_NEVER_ASKS: dict[Obstacle | None, str] = {
    Obstacle.PROMPTS_OFF: "denyInsteadOfPrompting",
    Obstacle.NO_PROMPTS: "this session",
}


def mode_of(event: Event) -> str | None:
    """The session's mode, where the event itself gives it away."""
    return mode_shown_by(event.decision) if isinstance(event, Denial | Ran) else None


def folder_of(event: Event, setup: Setup) -> Path:
    return Path(event.cwd) if event.cwd and "\0" not in event.cwd else setup.places.project


def deny_rule_of(event: Event, call: Call | None, matcher: Matcher) -> PermissionRule | None:
    """For a denial by a deny rule, the rule that matches its call now. `matcher` is of its project."""
    if call is None or not isinstance(event, Denial) or event.kind is not Kind.RULE:
        return None
    verdict = matcher.decide(call, mode="default", cwd=folder_of(event, matcher.setup))
    return verdict.rule if verdict.decision == "deny" else None


def explain(event: Event, context: Context, matcher: Matcher, others: Sequence[Path] = ()) -> Explanation:
    """`matcher` is of the event's own project. `others` are projects where a stray allow rule may be."""
    call, cwd = context.call, folder_of(event, matcher.setup)
    verdict = matcher.decide(call, mode=mode_of(event) or context.mode, cwd=cwd) if call else None
    if isinstance(event, Waiting):
        explanation = _waiting(event, verdict)
    elif isinstance(event, Denial):
        explanation = _denied(event, context, verdict, matcher.setup)
        if not (verdict and _heeds_rules(event, verdict)):
            return explanation
        explanation = _as_rules_stand(event, explanation, verdict)
    else:
        return _ran(event, verdict)
    if not (call and verdict):
        return explanation
    if verdict.decision == "none" and rules_in(verdict):
        explanation = explanation.noting(f"Your allow rule did not help. {verdict.cause}")
    return explanation.noting(*near_misses(call, verdict, matcher, cwd, others))


def _heeds_rules(denial: Denial, verdict: Verdict) -> bool:
    """Whether the permission rules that match the call have any bearing on this denial."""
    if denial.obstacle is Obstacle.REQUEST_HOOK:
        return True
    if denial.kind is Kind.HOOK or denial.obstacle in (Obstacle.REFUSAL, Obstacle.OVERRIDDEN):
        return False
    # No allow rule is known to clear these.
    return verdict.decision == "deny" or denial.kind not in (Kind.SANDBOX, Kind.WORKSPACE, Kind.OTHER)


def _waiting(event: Waiting, verdict: Verdict | None) -> Explanation:
    rule = verdict.rule if verdict and verdict.decision == "ask" else None
    if rule:
        headline = "An ask rule asks about it."
    elif event.is_block:
        headline = "Auto mode blocked several calls in a row, so it now asks you."
    elif verdict and verdict.decision == "none":
        headline = "No rule allows it, so the session asks you."
    else:
        headline = "The session waits for your answer."
    remedy, notes = "Answer it in the session: o goes there.", (event.caveat,) if event.caveat else ()
    return Explanation(headline, Prospect.APPROVAL, remedy, permission_rule=rule, notes=notes)


def _ran(event: Event, verdict: Verdict | None) -> Explanation:
    by = event.by if isinstance(event, Ran) else ""
    ran = Explanation(_LET_THROUGH.get(by, "It ran. The transcript does not say why."), Prospect.RETRY)
    if verdict and verdict.rule and verdict.decision != "allow":
        return _ran_despite(verdict.rule, by, event, ran)
    if by != "rule" or not verdict:
        return ran
    if verdict.rule:
        caveat = ("Its file has changed since, so another rule may have let it run.",)
        notes = caveat if changed_since(verdict.rule.file, event) else ()
        return replace(ran, permission_rule=verdict.rule, notes=notes)
    return ran.noting("No allow rule covers it now: it was removed, or given for that session only.")


def _ran_despite(rule: PermissionRule, by: str, event: Event, ran: Explanation) -> Explanation:
    """A call that ran although an ask or deny rule matches it."""
    if rule.behavior == "ask" and by in ("person", "hook", "unknown"):
        return replace(ran.noting(f"{rule.text} asks about it each time."), permission_rule=rule)
    if changed_since(rule.file, event):
        return ran.noting(f"Now {rule.text} in {rule.behavior} matches it.")
    unused = f"{rule.text} in {rule.behavior} matches it, but the session did not apply that rule."
    return ran.noting(unused, FLAGS_UNKNOWN)


def _denied(event: Denial, context: Context, verdict: Verdict | None, setup: Setup) -> Explanation:
    if event.obstacle is Obstacle.OVERRIDDEN:
        block = explain_block(event, context, setup)
        return replace(block, headline=_LET_THROUGH["override"], remedy="It ran, so it needs no retry.")
    if event.kind is Kind.CLASSIFIER:
        return explain_block(event, context, setup)
    if event.kind is not Kind.RULE or event.obstacle:
        return _as_settings_stand(event, advice_for(event), verdict, setup)
    if verdict is None or verdict.decision == "unknown":
        why = verdict.why if verdict else "The transcript no longer holds the call."
        return Explanation("A deny rule blocked it; which one is unknown.", Prospect.MAYBE, notes=(why,))
    caveat = "It was changed since, or came from the session's launch flags, which permdash cannot see."
    notes = () if verdict.decision == "deny" else (caveat,)
    return Explanation(
        "A deny rule blocked it, but none matches now.", Prospect.RETRY, "Try again.", notes=notes
    )


def _as_settings_stand(
    event: Denial, advice: Explanation, verdict: Verdict | None, setup: Setup
) -> Explanation:
    """Names the file of the setting behind a denial, and allows a retry once that may have changed."""
    changed = [file for file in setup.loaded() if changed_since(file, event)]
    if event.kind is Kind.SANDBOX and any(file.get("sandbox") is not None for file in changed):
        note = "A file with sandbox settings has changed since, so it may pass now."
        return replace(advice.noting(note), prospect=Prospect.MAYBE)
    if not (setting := _SETTING_BEHIND.get(event.obstacle)):
        return advice
    source = restricting_file(setup, setting)
    is_inside_now = event.kind is Kind.WORKSPACE and verdict is not None and not verdict.is_outside
    if changed and (is_inside_now or not source):
        note = "The settings have changed since, and no longer stop it. The session may need a restart."
        return replace(advice.noting(note), prospect=Prospect.MAYBE, remedy=None)
    return advice.noting(f"It is set in {source.short_name}." if source else "No file here sets it now.")


def _as_rules_stand(event: Denial, explanation: Explanation, verdict: Verdict) -> Explanation:
    """Permission rules come before all else, and may have changed since."""
    rule = verdict.rule
    if rule is None or (event.obstacle is Obstacle.LAUNCH_RULE and verdict.decision != "deny"):
        return explanation
    explanation = replace(explanation, permission_rule=rule)
    if verdict.decision == "deny":
        is_new = event.kind is not Kind.RULE and changed_since(rule.file, event)
        lead = "A deny rule now matches it" if is_new else "A deny rule blocks it"
        remedy = who_can_change(rule.file, "deny rule")
        return replace(
            explanation, headline=f"{lead}: no approval clears it.", prospect=Prospect.NEVER, remedy=remedy
        )
    if verdict.decision == "ask":
        return _with_ask_rule(event, explanation, rule)
    if event.kind in (Kind.RULE, Kind.PERSON):
        return explanation
    if changed_since(rule.file, event):
        return replace(
            explanation, headline="An allow rule now covers it.", prospect=Prospect.RETRY, remedy="Try again."
        )
    return explanation.noting(f"{rule.text} should have covered it.", FLAGS_UNKNOWN)


def _with_ask_rule(event: Denial, explanation: Explanation, rule: PermissionRule) -> Explanation:
    silent = "dontAsk" if mode_of(event) == "dontAsk" else _NEVER_ASKS.get(event.obstacle)
    if silent:
        headline = f"An ask rule matches, and {silent} never asks."
        return replace(explanation, headline=headline, remedy=who_can_change(rule.file, "ask rule"))
    explanation = explanation.noting(f"{rule.text} asks about it each time.")
    return replace(explanation, remedy=None) if event.kind is Kind.UNANSWERED else explanation
