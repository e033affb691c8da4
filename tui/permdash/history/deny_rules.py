"""The deny rule behind a denial. No transcript names it, so it is the one that matches the call now."""

from functools import lru_cache

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.denials.context import exchange_of
from permdash.denials.explanation import deny_rule_of
from permdash.denials.model import Denial, Query
from permdash.history.index import Index
from permdash.history.judges import MatcherFor, in_effect, matcher_at
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import PermissionRule
from permdash.text import mask

_PROJECTS_KEPT = 64
_MOST_NAMED = 2000


class DenyRules:
    def __init__(self, matcher_for: MatcherFor) -> None:
        self._matcher_for = matcher_for
        self._matcher = lru_cache(_PROJECTS_KEPT)(self._matcher_with_denies)

    def _matcher_with_denies(self, project: str) -> Matcher | None:
        matcher = matcher_at(project, self._matcher_for)
        return matcher if any(rule.behavior == "deny" for rule in in_effect(matcher)) else None

    def of(self, denial: Denial, call: Call | None = None) -> PermissionRule | None:
        """Without the raw call, it is read from the transcript."""
        matcher = self._matcher(denial.project) if denial.kind is Kind.RULE else None
        return deny_rule_of(denial, call or exchange_of(denial).call, matcher) if matcher else None


def group_by_deny_rule(index: Index, matcher_for: MatcherFor) -> None:
    """Have the index group and filter the newest denials by deny rule under the rule that matches now."""
    rules, names = DenyRules(matcher_for), {}
    for row in index.rows(Query(frozenset({Kind.RULE})), _MOST_NAMED):
        if isinstance(denial := row.event, Denial):
            rule = rules.of(denial)
            names[row.key] = mask(rule.text) if rule else denial.obstacle or denial.kind
    index.name_rules(names)
