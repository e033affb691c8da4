"""Checks on permission rules and directories that are written but do nothing."""

import re
from collections import Counter
from collections.abc import Iterator

from permdash.checks.model import Finding, Remedy, Severity, quoted, remedy
from permdash.checks.rule_findings import Rules, about, correction, removal
from permdash.phrases import count
from permdash.rules.directories import directories, directory_fault
from permdash.rules.grammar import review
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import TOOLS
from permdash.settings.edits import Remove
from permdash.settings.setup import Setup


def _is_skipped(rule: PermissionRule) -> bool:
    return not isinstance(rule.item.value, str) or review(rule.text, rule.behavior).error is not None


def skipped_rules(setup: Setup, rules: Rules) -> Iterator[Finding]:
    for rule in rules:
        if rule.ignored and rule.file.loads and _is_skipped(rule):
            is_text = isinstance(rule.item.value, str)
            reason = review(rule.text, rule.behavior).error if is_text else "A rule must be a string."
            guards = rule.behavior != "allow" and is_text and rule.text.strip()
            meant = _meant(rule) if is_text else []
            what = f"is skipped{', so it stops nothing' if guards else ''}. {reason}{_advice(meant)}"
            fix = _mend(setup, rule, meant) if guards or meant else removal(setup, rule)
            yield about(rule, "rule-skipped", "error" if guards else "warning", "Skipped rule", what, fix)


def useless_rules(setup: Setup, rules: Rules) -> Iterator[Finding]:
    for rule in rules:
        if not rule.ignored and (warning := review(rule.text, rule.behavior).warning):
            meant = _meant(rule)
            # A client newer than permdash may have that tool.
            severity: Severity = "warning" if meant or rule.parsed.tool in TOOLS else "note"
            what = f"does not do what it seems to. {warning}{_advice(meant)}"
            yield about(rule, "rule-useless", severity, "Misleading rule", what, _mend(setup, rule, meant))


def _meant(rule: PermissionRule) -> list[str]:
    """The sound rules that a faulty one stands for; none if that is unclear."""
    text = rule.text
    # A rule may hold several mistakes, and each suggestion mends one.
    for _ in range(3):
        text = review(text, rule.behavior).suggestion or text
    texts = re.split(r"(?<=\)),\s*(?=[A-Z]\w+\()", text)
    if braces := re.fullmatch(r"((?:Read|Edit)\([^{}]*)\{([^{}]+)\}([^{}]*)", text):
        texts = [f"{braces[1]}{each.strip()}{braces[3]}" for each in braces[2].split(",")]
    reviews = [review(each, rule.behavior) for each in texts]
    return [] if any(each.error or each.warning for each in reviews) else texts


def _advice(meant: list[str]) -> str:
    return f" Write {' and '.join(map(quoted, meant[:4]))}." if meant else ""


def _mend(setup: Setup, rule: PermissionRule, meant: list[str]) -> Remedy | None:
    """A restriction that cannot be corrected is left for its author: removing it would hide the gap."""
    if meant:
        return correction(setup, rule, *meant)
    return removal(setup, rule) if rule.behavior == "allow" else None


def voided_rules(rules: Rules) -> Iterator[Finding]:
    voided = [rule for rule in rules if rule.ignored and rule.file.loads and not _is_skipped(rule)]
    files = {rule.file.name: rule.file for rule in voided}
    restricting = {rule.file.name for rule in voided if rule.behavior != "allow"}
    for (name, reason), number in Counter((rule.file.name, rule.ignored) for rule in voided).items():
        lost = name in restricting
        message = (
            f"Not in effect: {count(number, 'rule')}{', ask or deny among them' if lost else ''}; {reason}."
        )
        severity: Severity = "warning" if lost else "note"
        yield Finding("rules-voided", severity, files[name], "Rules not in effect", message, str(reason))


def ignored_directories(setup: Setup) -> Iterator[Finding]:
    for each in directories(setup):
        if each.ignored and each.file.loads and (fault := directory_fault(setup, each.text)):
            message = f"{quoted(each.text)} in additionalDirectories is left out: {fault}."
            fix = remedy(setup, each.file, "Remove the folder's entry", Remove(each.keys, each.item))
            # A folder may exist on the person's other machines.
            severity: Severity = "warning" if re.search(r"[$%*?]", each.text) else "note"
            yield Finding(
                "directory-ignored", severity, each.file, "Ignored directory", message, str(each.item), fix
            )
