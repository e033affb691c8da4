"""Runs every check."""

from collections.abc import Sequence
from itertools import chain

from permdash.checks import builtin_rules, clutter, exposure, ineffective, keys, loading, prose
from permdash.checks.folding import fold
from permdash.checks.model import SEVERITIES, Finding
from permdash.claude.client import Builtins
from permdash.rules.auto_mode import merge
from permdash.rules.matcher import Matcher


def run_checks(matcher: Matcher, known: Sequence[Builtins] = ()) -> list[Finding]:
    """Worst first. `known` is the built-ins of the releases met so far, oldest first."""
    setup, sections = matcher.setup, merge(matcher.setup)
    distinct = {(file.scope, file.name) for file in loading.distinct_files(setup)}
    rules = [rule for rule in matcher.rules if (rule.file.scope, rule.file.name) in distinct]
    findings = chain(
        loading.client_refuses(setup),
        loading.discarded_files(setup),
        loading.boolean_auto_switch(setup),
        loading.damaged_managed_lists(setup),
        keys.misspelt_keys(setup),
        keys.keys_ignored_in_projects(setup),
        keys.managed_only_keys(setup),
        keys.keys_too_new(setup),
        builtin_rules.misspelt_defaults(setup, sections),
        builtin_rules.builtins_off(setup, sections, known),
        builtin_rules.builtins_changed(setup, known),
        exposure.secrets_in_rules(setup, rules, sections),
        exposure.ask_beating_deny(setup, rules),
        exposure.broad_allows(setup, rules),
        ineffective.skipped_rules(setup, rules),
        ineffective.useless_rules(setup, rules),
        ineffective.voided_rules(rules),
        ineffective.ignored_directories(setup),
        prose.placeholders(setup, sections),
        prose.exceptions_to_managed_rules(setup, sections),
        prose.tool_patterns(setup, sections),
        prose.duplicate_entries(setup, sections),
        clutter.redundant_rules(setup, rules),
        clutter.one_off_rules(setup, rules),
    )
    return sorted(fold(findings), key=lambda finding: SEVERITIES.index(finding.severity))
