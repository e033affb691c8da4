"""Checks on permission rules and directories that are written but do nothing."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from permdash.checks.model import Finding, Severity
from permdash.checks.repairs import Repair, is_blank, repair
from permdash.checks.rule_findings import directory_finding, rule_finding
from permdash.checks.rule_set import RuleSet
from permdash.phrases import count
from permdash.rules.anchors import review_in_place
from permdash.rules.coverage import is_loaded
from permdash.rules.directories import directories, directory_fault
from permdash.rules.grammar import skip_reason
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import TOOLS
from permdash.settings.setup import Setup


def skipped_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if is_loaded(rule) or not rule.file.loads:
        return None
    is_text = isinstance(rule.item.value, str)
    reason = skip_reason(rule.text, rule.behavior) if is_text else "A rule must be a string."
    if rule.behavior != "allow" and not is_blank(rule):
        what = f"is skipped, so it stops nothing. {reason}"
        found = rule_finding(rule, "rule-skipped", "error", "Skipped rule", what, None)
    else:
        found = rule_finding(rule, "rule-skipped", "warning", "Skipped rule", f"is skipped. {reason}", None)
    return _repaired(found, repair(rules, rule))


def useless_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.ignored or not (warning := review_in_place(rule, rules.setup.places).warning):
        return None
    mended = repair(rules, rule)
    # A client newer than permdash may have that tool.
    severity: Severity = "warning" if mended.is_understood or rule.parsed.tool in TOOLS else "note"
    what = f"does not do what it seems to. {warning}"
    return _repaired(rule_finding(rule, "rule-useless", severity, "Misleading rule", what, None), mended)


def _repaired(finding: Finding, mended: Repair) -> Finding:
    message = f"{finding.message} {mended.advice}".rstrip()
    return replace(finding, message=message, fix=mended.fix, removal=mended.removal)


def voided_rules(rules: RuleSet) -> Iterator[Finding]:
    voided = [rule for rule in rules.rules if rule.ignored and is_loaded(rule)]
    files = {rule.file.name: rule.file for rule in voided}
    restricting = {rule.file.name for rule in voided if rule.behavior != "allow"}
    for (name, reason), number in Counter((rule.file.name, rule.ignored) for rule in voided).items():
        lost = name in restricting
        among = ", ask or deny among them" if lost else ""
        message = f"Not in effect: {count(number, 'rule')}{among}; {reason}."
        severity: Severity = "warning" if lost else "note"
        yield Finding("rules-voided", severity, files[name], "Rules not in effect", message, str(reason))


def ignored_directories(setup: Setup) -> Iterator[Finding]:
    files = [file for file in setup.distinct_files if file.loads]
    for each in directories(setup):
        if each.ignored and each.file in files and (fault := directory_fault(setup, each.text)):
            # A folder may exist on the person's other machines.
            severity: Severity = "warning" if re.search(r"[$%*?]", each.text) else "note"
            what = f"is left out: {fault}."
            yield directory_finding(setup, each, "directory-ignored", severity, "Ignored directory", what)
