"""Checks on settings that let through more than their author knows."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from permdash.checks.breadth import breadth, exposed_by
from permdash.checks.model import Finding, remedy
from permdash.checks.rule_findings import directory_finding, removal, rule_finding, with_location
from permdash.checks.rule_set import RuleSet
from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.rules.directories import directories
from permdash.rules.matching.command_patterns import command_pattern
from permdash.rules.permissions import PermissionRule
from permdash.rules.suspension import suspension
from permdash.rules.switches import default_mode
from permdash.settings.setup import Setup


def ask_beating_deny(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.behavior != "ask" or rule.ignored or rule.parsed.tool != "Bash":
        return None
    literal = command_pattern(rule.parsed.content or "*").literal
    denied = rules.denied
    if not literal or denied.whole_tool("Bash") or denied.commands.exact([literal]):
        return None
    if deny := denied.commands.wildcard([literal]):
        what = f"beats {with_location(deny)}: the command prompts, and runs on Yes."
        fix = removal(rules.setup, rule)
        if fix and rules.comparison.loosenings([rule], []):
            fix = replace(fix, loosens=True)
        return rule_finding(rule, "ask-beats-deny", "warning", "Ask rule beats a deny rule", what, fix)
    return None


def broad_allow(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.behavior != "allow" or rule.ignored or not (found := breadth(rule)):
        return None
    what = found.effect
    if found.command:
        what += f" It approves `{found.command}`."
    if rule.parsed.tool in SHELL_TOOLS and rules.uses_auto_mode(rule.file):
        suspended = "Auto mode suspends it; other modes do not."
        what += f" {suspended if rule.suspended else 'The classifier never sees such a call.'}"
    finding = rule_finding(
        rule, "broad-allow", found.severity, "Broad allow rule", what, removal(rules.setup, rule)
    )
    example = Call(rule.parsed.tool, {"command": found.command}) if found.command else None
    return replace(finding, example=example)


def suspended_allow(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    counts = rule.behavior == "allow" and not rule.ignored and rules.uses_auto_mode(rule.file)
    # A command that is spelt out with its quoted text is seldom run twice.
    is_one_off = "*" not in rule.text and re.search("['\"|<]", rule.text)
    if counts and not is_one_off and (reason := suspension(rule.text, False)):
        what = f"does not count in auto mode: {reason}."
        return rule_finding(rule, "allow-suspended", "note", "Suspended in auto mode", what, None)
    return None


def broad_directories(setup: Setup) -> Iterator[Finding]:
    home = setup.places.home.resolve()
    for each in directories(setup):
        if each.ignored or each.file not in setup.distinct_files:
            continue
        path = each.path.resolve()
        if home.is_relative_to(path):
            path = Path("~")
        elif path.is_relative_to(home):
            path = "~" / path.relative_to(home)
        if exposed := exposed_by(str(path)):
            what = f"lets Claude read {exposed} unasked."
            yield directory_finding(setup, each, "broad-directory", "warning", "Broad directory", what)


def bypass_by_default(setup: Setup) -> Iterator[Finding]:
    for file in setup.distinct_files:
        if file.scope.in_repository or file.get("permissions", "defaultMode") != "bypassPermissions":
            continue
        mode = default_mode(setup.judging(file.scope))
        if mode.value == "bypassPermissions" and mode.file and mode.file.name == file.name:
            message = "Sessions start in bypassPermissions mode: whatever no deny or ask rule stops runs, "
            message += "without a prompt and without the classifier."
            fix = remedy(setup, file, "Remove defaultMode", file.drop(mode.keys))
            yield Finding("bypass-by-default", "warning", file, "Permissions are bypassed", message, fix=fix)
