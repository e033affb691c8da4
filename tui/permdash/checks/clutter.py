"""Checks on permission rules that another rule makes redundant."""

import re
from collections.abc import Iterator
from itertools import chain

from permdash.checks.model import Finding
from permdash.checks.rule_findings import idle_removal, rule_finding, with_location
from permdash.checks.rule_set import RuleSet
from permdash.claude.calls import Call
from permdash.rules.containment import contains, matches_nothing
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule


def duplicate_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    for other in rules.covers(rule):
        if other.behavior == rule.behavior and contains(rule, other, rules.setup.places):
            if other.file.name == rule.file.name and rules.positions[other] > rules.positions[rule]:
                continue
            what = "is there already, so this copy adds nothing."
            return _redundancy(rules, rule, "duplicate-rule", "Duplicate rule", what)
    return None


def overruled_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    """An allow rule under an ask or deny rule, or an ask rule under a deny rule."""
    for other in chain(_faultless_covers(rules, rule), _rules_stopping_a_part(rules, rule)):
        if other.strictness > rule.strictness:
            what = f"never applies, because of {with_location(other)}."
            return _redundancy(rules, rule, "shadowed-rule", "Shadowed rule", what)
    return None


def shadowed_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    for other in _faultless_covers(rules, rule):
        is_wider = other.behavior == rule.behavior and not contains(rule, other, rules.setup.places)
        if is_wider and not _needs_exact_rule(rules, rule, other):
            return _redundancy(
                rules, rule, "shadowed-rule", "Shadowed rule", f"adds nothing to {with_location(other)}."
            )
    return None


def _needs_exact_rule(rules: RuleSet, rule: PermissionRule, wider: PermissionRule) -> bool:
    """No wildcard approves a command such as `find . -delete`, but an exact rule does."""
    command = rule.parsed.content or "*"
    if rule.behavior != "allow" or rule.parsed.tool != "Bash" or "*" in command:
        return False
    call = Call("Bash", {"command": command})
    widely, exactly = (Matcher(rules.setup, [each]).decide(call, mode="default") for each in (wider, rule))
    return exactly.decision == "allow" != widely.decision


def _faultless_covers(rules: RuleSet, rule: PermissionRule) -> Iterator[PermissionRule]:
    """The rules that cover this one, without those that have a finding and so may be about to go."""
    for other in rules.covers(rule):
        if other not in rules.findings and not matches_nothing(other):
            yield other


def _rules_stopping_a_part(rules: RuleSet, rule: PermissionRule) -> Iterator[PermissionRule]:
    """An exact allow rule for a compound command is stopped by a rule for any part of it."""
    command = rule.parsed.content or "*"
    is_compound = rule.parsed.tool == "Bash" and "*" not in command and re.search("[;&|]", command)
    if is_compound and rule.behavior == "allow" and not rule.ignored:
        verdict = rules.matcher_for(rule.file).decide(Call("Bash", {"command": command}), mode="default")
        if verdict.rule and verdict.rule not in rules.findings:
            yield verdict.rule


def _redundancy(rules: RuleSet, rule: PermissionRule, name: str, title: str, what: str) -> Finding | None:
    # Under a wildcard deny rule, an exact one still keeps an exact ask rule from winning.
    if rules.comparison.loosenings([rule], []):
        return None
    return rule_finding(rule, name, "note", title, what, idle_removal(rules.setup, rule))
