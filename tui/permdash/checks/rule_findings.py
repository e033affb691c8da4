"""The shape that findings about one rule share, and their two fixes: remove the rule, or rewrite it."""

from collections.abc import Sequence
from dataclasses import replace

from permdash.checks.model import Finding, Remedy, Severity, quoted, remedy
from permdash.checks.rule_set import RuleSet, rewritten
from permdash.rules.auto_mode import Entry
from permdash.rules.containment import contains
from permdash.rules.directories import Directory
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Insert, Remove, Replace, Step
from permdash.settings.setup import Setup


def rule_finding(
    rule: PermissionRule, name: str, severity: Severity, title: str, what: str, fix: Remedy | None
) -> Finding:
    subject = f"{rule.behavior} {rule.item}"
    return Finding(name, severity, rule.file, title, f"{with_location(rule)} {what}", subject, fix, rule)


def entry_finding(
    entry: Entry, name: str, severity: Severity, title: str, what: str, fix: Remedy | None
) -> Finding:
    message = f"{quoted(entry.text)} in {entry.section} {what}"
    subject = f"{entry.section} {entry.item}"
    return Finding(name, severity, entry.file, title, message, subject, fix, entry)


def directory_finding(
    setup: Setup, directory: Directory, name: str, severity: Severity, title: str, what: str
) -> Finding:
    message = f"{quoted(directory.text)} in additionalDirectories {what}"
    fix = remedy(setup, directory.file, "Remove the folder's entry", Remove(directory.keys, directory.item))
    return Finding(name, severity, directory.file, title, message, str(directory.item), fix)


def with_location(rule: PermissionRule) -> str:
    """A rule and where it stands, to name it in another rule's finding."""
    return f"{quoted(rule.text)} in {rule.file.scope} {rule.behavior}"


def removal(setup: Setup, rule: PermissionRule | Entry) -> Remedy | None:
    return remedy(setup, rule.file, "Remove the rule", Remove(rule.keys, rule.item))


def idle_removal(setup: Setup, rule: PermissionRule) -> Remedy | None:
    """The removal of a rule that does nothing."""
    fix = removal(setup, rule)
    return replace(fix, cleans_up=True) if fix else None


def covering_rule(rules: RuleSet, rule: PermissionRule, text: str) -> PermissionRule | None:
    """Another rule that decides all that this one would decide with this text."""
    for other in rules.coverage.covering(rewritten(rule, text)):
        if other is not rule and other.strictness >= rule.strictness:
            return other
    return None


def without_redundant(rules: RuleSet, rule: PermissionRule, texts: Sequence[str]) -> list[str]:
    """Of these texts for a rule's list, those that neither another rule nor one of them makes redundant."""
    kept = [rewritten(rule, text) for text in dict.fromkeys(texts) if not covering_rule(rules, rule, text)]
    for each in reversed(kept.copy()):
        if any(other is not each and contains(other, each, rules.setup.places) for other in kept):
            kept.remove(each)
    return [each.text for each in kept]


def rewrite(rules: RuleSet, rule: PermissionRule, title: str, texts: Sequence[str]) -> Remedy | None:
    """Put these texts in the rule's place. Its own text among them keeps it."""
    added = [text for text in texts if text != rule.text]
    removed = [] if rule.text in texts else [rule]
    steps: list[Step] = [Insert(rule.keys, text) for text in added]
    if removed:
        steps[0] = Replace(rule.keys, rule.item, added[0])
    if fix := remedy(rules.setup, rule.file, title, *steps):
        loosenings = rules.comparison.loosenings(removed, [rewritten(rule, text) for text in added])
        return replace(fix, loosens=bool(loosenings))
    return None
