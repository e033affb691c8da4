"""Corrections of faulty permission rules. One is offered only once it is proven."""

import re
from typing import NamedTuple

from permdash.checks.breadth import breadth
from permdash.checks.dead_rules import why_dead
from permdash.checks.examples import example_of
from permdash.checks.leaks import close_leaks
from permdash.checks.model import Remedy, listed, quoted
from permdash.checks.rule_findings import (
    covering_rule,
    idle_removal,
    removal,
    rewrite,
    with_location,
    without_redundant,
)
from permdash.checks.rule_set import RuleSet, rewritten
from permdash.rules.anchors import review_in_place
from permdash.rules.containment import matches_nothing
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.rules.pitfalls import PATH_LIST
from permdash.rules.syntax import PATH_TOOLS, parse, spell
from permdash.settings.places import Places

_MOST_MISTAKES = 4
_MOST_RULES = 20


class Repair(NamedTuple):
    advice: str = ""
    """A sentence for the finding's message."""
    fix: Remedy | None = None
    removal: Remedy | None = None
    """Offered beside a fix that would wake an allow rule."""
    is_understood: bool = False
    """It is clear what the author meant."""


def repair(rules: RuleSet, rule: PermissionRule) -> Repair:
    """The advice and the fixes for a faulty rule.

    A restriction that cannot be corrected is left for its author: removing it would hide the gap.
    """
    texts = _intended_rules(rule, rules.setup.places) if isinstance(rule.item.value, str) else []
    allows = rule.behavior == "allow"
    if not allows:
        texts = _without_leaks(rules, rule, texts)
    kept = without_redundant(rules, rule, texts)
    is_idle = rule.ignored or matches_nothing(rule)
    discard = (idle_removal if is_idle else removal)(rules.setup, rule)
    if texts and not kept and (other := covering_rule(rules, rule, texts[0])):
        return Repair(f"What it means is decided by {with_location(other)}.", discard, is_understood=True)
    trials = [rewritten(rule, text) for text in kept]
    if allows and (broad := next(filter(None, map(breadth, trials)), None)):
        return Repair(f"Corrected, it {broad.effect}", discard, is_understood=True)
    if not trials or not all(_is_proven(rules, trial) for trial in trials):
        return Repair(fix=discard if allows or is_blank(rule) else None)
    advice = f"Write {listed(list(map(quoted, kept)))}."
    return Repair(advice, rewrite(rules, rule, "Correct the rule", kept), discard if allows else None, True)


def is_blank(rule: PermissionRule) -> bool:
    """Whether the entry says nothing. An object or a list, although no rule, shows what its author meant."""
    value = rule.item.value
    return not (value.strip() if isinstance(value, str) else isinstance(value, dict | list) and value)


def _without_leaks(rules: RuleSet, rule: PermissionRule, texts: list[str]) -> list[str]:
    """A restriction's corrected texts, and those that close their leaks; none if a leak stays open."""
    leaks, texts = close_leaks(rules, rule, texts)
    if not all(leak.rules for leak in leaks):
        return []
    if any(leak.spans_commands for leak in leaks):
        # The added rules stand in for a pattern that can never match.
        return [text for text in texts if _is_proven(rules, rewritten(rule, text))]
    return texts


def _intended_rules(rule: PermissionRule, places: Places) -> list[str]:
    """The sound rules that a faulty one stands for; none if that is unclear."""
    texts = [rule.text]
    # A rule may hold several mistakes, and each suggestion mends one.
    for _ in range(_MOST_MISTAKES):
        texts = [each for text in texts for each in _split_alternatives(text)]
        if len(texts) > _MOST_RULES:
            return []
        texts = [review_in_place(rewritten(rule, text), places).suggestion or text for text in texts]
    reviews = [review_in_place(rewritten(rule, text), places) for text in texts]
    if any(each.error or each.warning for each in reviews):
        return []
    return [each for text in texts for each in (text, *_without_arguments(rule, text))]


def _split_alternatives(text: str) -> list[str]:
    """One rule for each alternative in `{a,b}`, `(a|b)`, `Read(a, b)` or `Bash(a), Bash(b)`."""
    if braces := re.fullmatch(r"((?:Read|Edit)\([^{}]*)\{([^{}]+)\}([^{}]*)", text):
        return [f"{braces[1]}{each.strip()}{braces[3]}" for each in braces[2].split(",")]
    tool, content, _ = parse(text)
    if tool in PATH_TOOLS and content and PATH_LIST.fullmatch(content):
        return [spell(tool, path) for path in content.split(", ")]
    if choice := re.fullmatch(r"(Bash\([^()'\"]* )\\?\((\w+(?:\|\w+)+)\\?\)(.+)", text):
        return [f"{choice[1]}{each}{choice[3]}" for each in choice[2].split("|")]
    return re.split(r"(?<=\)),\s*(?=[A-Z]\w+\()", text)


def _without_arguments(rule: PermissionRule, text: str) -> list[str]:
    """A closing `:*` also stands for no argument at all, which ` *` does not beside another star."""
    tool, content, _ = parse(text)
    stem = (content or "").removesuffix(" *")
    is_lost = rule.text.endswith(":*)") and stem != content and "*" in stem and not stem.endswith("*")
    return [spell(tool, stem)] if is_lost else []


def _is_proven(rules: RuleSet, trial: PermissionRule) -> bool:
    """Whether the corrected rule decides a call of its own pattern, and would draw no finding."""
    if trial.behavior == "allow" and why_dead(rules, trial):
        return False
    if not (call := example_of(trial, rules.setup.places)):
        return True
    verdict = Matcher(rules.setup, [trial]).decide(call, mode="default")
    # A built-in check may object to the made-up call, and not to the real ones.
    return verdict.rule is trial or verdict.overruled is trial
