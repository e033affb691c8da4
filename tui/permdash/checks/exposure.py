"""Checks on permission rules that let through more than their author knows."""

import re
from collections.abc import Iterator
from dataclasses import replace

from permdash.checks.model import Finding, Sections, Severity, quoted, remedy
from permdash.checks.rule_findings import Rules, about, correction, removal
from permdash.claude.calls import SHELL_TOOLS
from permdash.phrases import word_set
from permdash.rules.matching.command_patterns import CommandRules, command_pattern
from permdash.rules.permissions import PermissionRule
from permdash.rules.suspension import suspension
from permdash.settings.edits import Replace
from permdash.settings.setup import Setup
from permdash.text import mask, secrets_in

_REACH = {
    program: reach
    for programs, reach in (
        ("rm", "delete anything"),
        ("curl wget scp rsync nc", "send data anywhere"),
        ("git", "force-push and discard work"),
        ("docker podman", "mount any folder"),
        ("aws gcloud az kubectl terraform helm gh", "change or delete what your account can"),
    )
    for program in word_set(programs)
}
_ANY_ARGUMENTS = re.compile(r"(?:rm -\w+|([\w.-]+))(?::\*| ?\*)")
_ANY_CODE = re.compile(r"\*.*|[\w./-]+(?: -[ce]| exec| dlx)?(?::\*| ?\*)")
_EVERYWHERE = ("//**", "//*", "//**/*", "~/**", "~/*", "~/**/*")


def ask_beating_deny(setup: Setup, rules: Rules) -> Iterator[Finding]:
    commands = [
        rule for rule in rules if rule.behavior != "allow" and not rule.ignored and rule.parsed.tool == "Bash"
    ]
    denies = [rule for rule in commands if rule.behavior == "deny"]
    if any(rule.parsed.whole_tool for rule in denies):
        return
    denied = CommandRules(denies)
    for rule in commands:
        literal = command_pattern(rule.parsed.content or "*").literal if rule.behavior == "ask" else None
        if literal and not denied.exact([literal]) and (deny := denied.wildcard([literal])):
            what = (
                f"beats {quoted(deny.text)} in {deny.file.scope} deny: the command prompts, and runs on Yes."
            )
            yield about(
                rule, "ask-beats-deny", "warning", "Ask rule beats a deny rule", what, removal(setup, rule)
            )


def broad_allows(setup: Setup, rules: Rules) -> Iterator[Finding]:
    for rule in rules:
        if rule.behavior == "allow" and not rule.ignored and (found := _breadth(rule)):
            name, severity, what = found
            title = "Broad allow rule" if name == "broad-allow" else "Suspended in auto mode"
            yield about(
                rule, name, severity, title, what, removal(setup, rule) if name == "broad-allow" else None
            )


def _breadth(rule: PermissionRule) -> tuple[str, Severity, str] | None:
    tool, content = rule.parsed.tool, rule.parsed.content or "*"
    if reason := suspension(rule.text, False):
        if tool in SHELL_TOOLS and _ANY_CODE.fullmatch(content):
            return (
                "broad-allow",
                "warning",
                "lets any code run unasked. Auto mode suspends it; other modes do not.",
            )
        return "allow-suspended", "note", f"does not count in auto mode: {reason}."
    if (
        tool == "Bash"
        and (found := _ANY_ARGUMENTS.fullmatch(content))
        and (reach := _REACH.get(found[1] or "rm"))
    ):
        unreviewed = "" if rule.suspended else ", and the classifier never sees it"
        return "broad-allow", "warning", f"lets Claude {reach} unasked{unreviewed}."
    if tool in ("Read", "Edit") and content in _EVERYWHERE:
        return "broad-allow", "warning", f"lets Claude {tool.lower()} your keys and other projects unasked."
    if rule.text in ("Read", "Edit", "Write"):
        return "broad-allow", "note", "also reaches files outside the project."
    if tool == "WebFetch" and content in ("*", "domain:*"):
        return "broad-allow", "note", "reaches any host, and a URL can carry data out."
    return None


def _secrets(text: str) -> list[str]:
    """`TOKEN=*` is a pattern, not a secret."""
    return [secret for each in secrets_in(text) if len(secret := each.rstrip("*:")) >= 4]


def _without(text: str, secrets: list[str], stand_in: str) -> str:
    return re.sub("|".join(map(re.escape, sorted(secrets, key=len, reverse=True))), stand_in, text)


def secrets_in_rules(setup: Setup, rules: Rules, sections: Sections) -> Iterator[Finding]:
    what, title = (
        "holds what looks like a secret. If it is real, replace it at its source too.",
        "Secret in a rule",
    )
    for rule in rules:
        if secrets := _secrets(rule.text):
            pattern = re.sub(r":\*\)$", " *)", _without(rule.text, secrets, "*"))
            keeps_guarding = rule.behavior != "allow" and not rule.ignored
            fix = correction(setup, rule, pattern) if keeps_guarding else removal(setup, rule)
            found = about(rule, "secret-in-rule", "warning", title, what, fix)
            yield replace(found, message=mask(found.message))
    for entry in (entry for section in sections.values() for entry in section.entries):
        if entry.text not in (sections[entry.section].builtins or ()) and (secrets := _secrets(entry.text)):
            step = Replace(entry.keys, entry.item, _without(entry.text, secrets, "(removed)"))
            message = f"{quoted(mask(entry.text))} in {entry.section} {what} It is sent with every review."
            fix = remedy(setup, entry.file, "Take the secret out", step)
            yield Finding(
                "secret-in-rule", "warning", entry.file, title, message, str(entry.item), fix, entry
            )
