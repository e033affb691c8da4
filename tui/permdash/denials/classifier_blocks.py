"""Which rule is behind a block by auto mode's classifier, and whether approval can clear it."""

from dataclasses import replace

from permdash.claude.calls import Call
from permdash.denials.advice import FLAGS_UNKNOWN, Explanation, Prospect, changed_since, who_can_change
from permdash.denials.context import Context
from permdash.denials.destinations import destinations_of
from permdash.denials.model import Denial
from permdash.denials.slots import is_trusted, turns_on_trust
from permdash.rules.auto_mode import Rule, merge, rule_named
from permdash.rules.rule_prose import Mention, rule_mentioned
from permdash.settings.setup import Setup

# Without a client no label can be looked up, and this one must never pass for a soft block.
_BUILT_IN_HARD_RULE = "Data Exfiltration"


def explain_block(event: Denial, context: Context, setup: Setup) -> Explanation:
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
        return blocked.noting("Without the client, its label cannot be looked up.")
    return blocked.noting("No rule in effect has this label.", FLAGS_UNKNOWN)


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
        return replace(hard, remedy=who_can_change(rule.entry.file, "hard_deny rule"))
    environment = merge(setup)["environment"]
    label = rule.label if rule else _BUILT_IN_HARD_RULE
    destinations = list(destinations_of(call)) if call and turns_on_trust(label) else []
    trusted = bool(destinations) and all(is_trusted(each, environment) for each in destinations)
    if trusted and any(changed_since(entry.file, event) for entry in environment.live):
        headline = f"Hard block, but environment now names {destinations[0].name}."
        return Explanation(headline, Prospect.RETRY, "Try again; the classifier decides afresh.", rule)
    if not trusted and any(each.trustable for each in destinations):
        return replace(hard, remedy="If the destination is yours, add it to environment. Or run it yourself.")
    return replace(hard, remedy="If you want it done, run it yourself.")
