"""The check on deny and ask rules that do not stop what their author meant."""

from collections.abc import Sequence
from dataclasses import replace

from permdash.checks.leak_patterns import Leak, suspected_leaks
from permdash.checks.model import Finding, Severity, listed, quoted
from permdash.checks.rule_findings import rewrite, rule_finding, without_redundant
from permdash.checks.rule_set import RuleSet, rewritten
from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import parse

_MOST_RULES = 12


def leaky_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.behavior == "allow" or rule.ignored:
        return None
    leaks, texts = close_leaks(rules, rule, [rule.text])
    if not leaks:
        return None
    closed = [leak for leak in leaks if leak.rules]
    shown = min(closed or leaks, key=lambda leak: leak.minor)
    what, fix = f"lets `{shown.command}` through. {shown.reason}", None
    texts = without_redundant(rules, rule, texts) if closed else []
    if added := [text for text in texts if text != rule.text]:
        what += f" {'Add' if rule.text in texts else 'Write'} {listed(list(map(quoted, added)))}."
        fix = rewrite(rules, rule, "Close the gap", texts)
    severity: Severity = "note" if shown.minor else "warning"
    found = rule_finding(rule, "leaky-rule", severity, f"Leaky {rule.behavior} rule", what, fix)
    return replace(found, example=_call(shown))


def close_leaks(rules: RuleSet, rule: PermissionRule, texts: Sequence[str]) -> tuple[list[Leak], list[str]]:
    """The leaks of these texts in the rule's place, and the texts with those added that close them.

    A leak keeps its `rules` only if the matcher confirms that they stop its command.
    """
    leaks, texts = [], list(texts)
    # The list grows: a rule that is added is searched for leaks in turn.
    for text in texts:
        tool, content, _ = parse(text)
        for leak in suspected_leaks(content) if tool == "Bash" and content else ():
            if len(texts) > _MOST_RULES or not _gets_past(rules, rule, texts, leak):
                continue
            if leak.rules and _decision(rules, rule, [*texts, *leak.rules], leak) == rule.behavior:
                texts += leak.rules
                leaks.append(leak)
            else:
                leaks.append(leak._replace(rules=()))
    return leaks, texts


def _gets_past(rules: RuleSet, rule: PermissionRule, texts: Sequence[str], leak: Leak) -> bool:
    decision = _decision(rules, rule, texts, leak)
    # The client tries such a pattern only on a command that it cannot take apart.
    return decision in ("allow", "none") or (decision == "unknown" and leak.spans_commands)


def _decision(rules: RuleSet, rule: PermissionRule, texts: Sequence[str], leak: Leak) -> str:
    """What becomes of the leak's command once these texts are in the rule's list."""
    verdict = rules.matcher_for(rule.file).decide(_call(leak), mode="default")
    if verdict.decision in ("ask", "deny") or list(texts) == [rule.text]:
        return verdict.decision
    # Of the other rules, only those that match the command matter, and a long list is not indexed again.
    matching = filter(None, (verdict.rule, *(part.rule for part in verdict.parts)))
    trial = Matcher(rules.setup, [*matching, *(rewritten(rule, text) for text in texts)])
    return trial.decide(_call(leak), mode="default").decision


def _call(leak: Leak) -> Call:
    return Call("Bash", {"command": leak.command})
