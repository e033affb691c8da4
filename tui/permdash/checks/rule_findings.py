"""The shape that findings about one rule share."""

from collections.abc import Sequence

from permdash.checks.model import Finding, Remedy, Severity, quoted, remedy
from permdash.rules.auto_mode import Entry
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Insert, Remove, Replace, Step
from permdash.settings.setup import Setup

Rules = Sequence[PermissionRule]


def about(
    rule: PermissionRule, name: str, severity: Severity, title: str, what: str, fix: Remedy | None
) -> Finding:
    message = f"{quoted(rule.text)} in {rule.file.scope} {rule.behavior} {what}"
    return Finding(name, severity, rule.file, title, message, f"{rule.behavior} {rule.item}", fix, rule)


def about_entry(
    entry: Entry, name: str, severity: Severity, title: str, what: str, fix: Remedy | None
) -> Finding:
    message = f"{quoted(entry.text)} in {entry.section} {what}"
    return Finding(name, severity, entry.file, title, message, f"{entry.section} {entry.item}", fix, entry)


def removal(setup: Setup, rule: PermissionRule | Entry) -> Remedy | None:
    return remedy(setup, rule.file, "Remove the rule", Remove(rule.keys, rule.item))


def correction(setup: Setup, rule: PermissionRule, first: str, *more: str) -> Remedy | None:
    steps: list[Step] = [Replace(rule.keys, rule.item, first), *(Insert(rule.keys, text) for text in more)]
    return remedy(setup, rule.file, "Correct the rule", *steps)
