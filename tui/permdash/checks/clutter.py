"""Checks on permission rules that could go without changing any decision."""

import re
from collections.abc import Iterable, Iterator

from permdash.checks.model import Finding, quoted
from permdash.checks.rule_findings import Rules, about, removal
from permdash.rules.permissions import BEHAVIORS, PermissionRule
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_ONE_OFF_LENGTH = 120
_MOST_WORDS = 12
_PATH_RULES = ("Read", "Edit")
# An allow rule with a wildcard does not see past these, where an exact one may.
_SHELL_SYNTAX = re.compile(r"[;&|<>$`(){}\n\\]")

Meaning = tuple[str, str]
"""A tool and a content, spelt one way."""


def _meaning(rule: PermissionRule) -> Meaning:
    tool, content = rule.parsed.tool, rule.parsed.content
    if tool in _PATH_RULES:
        own_root = content and rule.file.scope in (Scope.USER, Scope.FLAG) and re.match("/(?!/)", content)
        return tool, f"{rule.file.name}:{content}" if own_root else content or ""
    if tool == "Bash" and content and content.endswith(":*") and content.count("*") == 1:
        return tool, f"{content[:-2]} *"
    return tool.removesuffix("__*"), content or "*"


def _broader(meaning: Meaning) -> Iterator[Meaning]:
    """The rules that would match all that this one does. Looked up, never searched, to stay linear."""
    tool, content = meaning
    if tool in _PATH_RULES:
        names = content.split("/", _MOST_WORDS)
        yield from ((tool, "/".join((*names[:end], "**"))) for end in range(1, len(names)))
        return
    yield tool, "*"
    if tool == "Bash" and not _SHELL_SYNTAX.search(content):
        words = content.split(" ", _MOST_WORDS)
        for end in range(1, len(words) + 1):
            stem = " ".join(words[:end])
            yield from () if "*" in stem else ((tool, f"{stem} *"), (tool, f"{stem}*"))
    elif tool == "WebFetch":
        labels = content.split(".", _MOST_WORDS)
        yield from ((tool, f"domain:*.{'.'.join(labels[start:])}") for start in range(1, len(labels)))
    elif tool.startswith("mcp__"):
        yield "__".join(tool.split("__")[:2]), "*"


def _stands_in_for(other: PermissionRule, rule: PermissionRule) -> bool:
    """Whether `other` counts wherever `rule` does: for the whole team, or in every project."""
    if other.file.name == rule.file.name:
        return other is not rule
    if rule.file.scope is Scope.LOCAL:
        return other.file.scope in (Scope.USER, Scope.PROJECT, Scope.MANAGED)
    return rule.file.scope is Scope.USER and other.file.scope is Scope.MANAGED


def redundant_rules(setup: Setup, rules: Rules) -> Iterator[Finding]:
    live = [rule for rule in rules if not rule.ignored]
    # Next to a `!` pattern, order and repetition matter.
    negated = {rule.parsed.tool for rule in live if rule.parsed.tool in _PATH_RULES and "!" in rule.text}
    meanings = [(rule, _meaning(rule)) for rule in live if rule.parsed.tool not in negated]
    first: dict[Meaning, dict[tuple[str, str], PermissionRule]] = {}
    for rule, meaning in meanings:
        first.setdefault(meaning, {}).setdefault((rule.behavior, rule.file.name), rule)
    for rule, meaning in meanings:
        same = first[meaning].values()
        broader = (
            other
            for each in _broader(meaning)
            if each != meaning and each in first
            for other in first[each].values()
        )
        if any(other.behavior == rule.behavior and _stands_in_for(other, rule) for other in same):
            what = "is there already, so this copy adds nothing."
            yield about(rule, "duplicate-rule", "note", "Duplicate rule", what, removal(setup, rule))
        elif cover := next((other for other in (*same, *broader) if _shadows(other, rule, same)), None):
            effect = "adds nothing to" if cover.behavior == rule.behavior else "never applies, because of"
            what = f"{effect} {quoted(cover.text)} in {cover.file.scope} {cover.behavior}."
            yield about(rule, "shadowed-rule", "note", "Shadowed rule", what, removal(setup, rule))


def _shadows(other: PermissionRule, rule: PermissionRule, same: Iterable[PermissionRule]) -> bool:
    if not _stands_in_for(other, rule) or BEHAVIORS.index(other.behavior) < BEHAVIORS.index(rule.behavior):
        return False
    if other.suspended and not rule.suspended:
        return False
    # An exact ask rule beats a wildcard deny rule, and only an exact deny rule beats it in turn.
    exact = rule.parsed.tool == "Bash" and "*" not in rule.text and "*" in other.text
    return not (exact and other.behavior == "deny" and any(each.behavior == "ask" for each in same))


def one_off_rules(setup: Setup, rules: Rules) -> Iterator[Finding]:
    for rule in rules:
        long = len(rule.text) > _ONE_OFF_LENGTH or "\n" in rule.text
        if long and rule.behavior == "allow" and rule.parsed.tool == "Bash" and not rule.text.endswith("*)"):
            what = "spells out one long command, which is unlikely to come again."
            yield about(rule, "one-off-rule", "note", "One-off rule", what, removal(setup, rule))
