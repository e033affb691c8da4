"""Checks on rules that hold a token or a password."""

from collections.abc import Iterator
from dataclasses import replace

from permdash.checks.model import Finding, Remedy, Sections, quoted, remedy
from permdash.checks.rule_findings import removal, rewrite, rule_finding, without_redundant
from permdash.checks.rule_set import RuleSet
from permdash.rules.permissions import PermissionRule
from permdash.settings.edits import Replace
from permdash.settings.setup import Setup
from permdash.text import MASK, mask, secrets_in

_SHORTEST_SECRET = 4
_TITLE = "Secret in a rule"
_WHAT = "holds what looks like a secret. If it is real, replace it at its source too."


def secret_in_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if not _holds_secret(rule.text):
        return None
    found = rule_finding(rule, "secret-in-rule", "warning", _TITLE, _WHAT, _without_secret(rules, rule))
    return replace(found, message=mask(found.message))


def _without_secret(rules: RuleSet, rule: PermissionRule) -> Remedy | None:
    """An allow rule goes. A restriction keeps guarding, with a wildcard in place of the secret."""
    if rule.behavior == "allow" or rule.ignored:
        return removal(rules.setup, rule)
    patterns = [mask(rule.text).replace(MASK, "*")]
    if rule.text.endswith(":*)"):
        stem = patterns[0].removesuffix(":*)")
        patterns = [f"{stem})", f"{stem} *)"]
    if kept := without_redundant(rules, rule, patterns):
        return rewrite(rules, rule, "Correct the rule", kept)
    return removal(rules.setup, rule)


def secrets_in_entries(setup: Setup, sections: Sections) -> Iterator[Finding]:
    for entry in (entry for section in sections.values() for entry in section.entries):
        if entry.text not in (sections[entry.section].builtins or ()) and _holds_secret(entry.text):
            step = Replace(entry.keys, entry.item, mask(entry.text).replace(MASK, "(removed)"))
            message = f"{quoted(mask(entry.text))} in {entry.section} {_WHAT} It is sent with every review."
            fix = remedy(setup, entry.file, "Take the secret out", step)
            subject = str(entry.item)
            yield Finding("secret-in-rule", "warning", entry.file, _TITLE, message, subject, fix, entry)


def _holds_secret(text: str) -> bool:
    return any(len(secret) >= _SHORTEST_SECRET for secret in secrets_in(text))
