"""The check on deny and ask rules that do not stop what their author meant."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from permdash.checks.breadth import KEY_STORES
from permdash.checks.examples import example_name
from permdash.checks.leak_patterns import Leak, command_leaks
from permdash.checks.model import Finding, Severity, listed, quoted
from permdash.checks.rule_findings import rewrite, rule_finding, without_redundant
from permdash.checks.rule_set import RuleSet, rewritten
from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import PATH_TOOLS, parse, spell

_MOST_RULES = 12
_RELATIVE_KEYS = re.compile(
    rf"(?:\./)?(?:\*\*/)?(?:(?P<store>(?:{KEY_STORES})(?:/.*)?)|(?P<key>id_(?:rsa|ed25519|ecdsa|dsa))(?P<star>\*?))"
)


def leaky_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.behavior == "allow" or rule.ignored:
        return None
    leaks, texts = close_leaks(rules, rule, [rule.text])
    if not leaks:
        return None
    closed = [leak for leak in leaks if leak.rules]
    shown = min(closed or leaks, key=lambda leak: leak.minor)
    what, fix = f"lets `{shown.target}` through. {shown.reason}", None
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
        for leak in _suspected_leaks(text):
            if len(texts) > _MOST_RULES or not _gets_past(rules, rule, texts, leak):
                continue
            if leak.rules and _decision(rules, rule, [*texts, *leak.rules], leak) == rule.behavior:
                texts += leak.rules
                leaks.append(leak)
            else:
                leaks.append(leak._replace(rules=()))
    return leaks, texts


def _suspected_leaks(text: str) -> Iterator[Leak]:
    tool, content, _ = parse(text)
    if tool == "Bash" and content:
        yield from command_leaks(content)
    elif tool in PATH_TOOLS and (found := _RELATIVE_KEYS.fullmatch(content or "")):
        path = found["store"] or f".ssh/{found['key']}"
        meant = spell(tool, f"~/{path}{found['star'] or ''}")
        reason = "A pattern without ~/ or // holds only under the working folder."
        yield Leak(f"~/{example_name(path)}", reason, (meant,), tool=tool)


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
    return Call(leak.tool, {"command" if leak.tool == "Bash" else "file_path": leak.target})
