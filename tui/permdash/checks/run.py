"""Runs every check, on one project or on several."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from permdash.checks import (
    builtin_rules,
    clutter,
    dead_rules,
    exposure,
    ineffective,
    keys,
    leaks,
    loading,
    prose,
    secrets,
)
from permdash.checks.folding import fold
from permdash.checks.model import Finding
from permdash.checks.rule_set import RuleSet
from permdash.claude.client import Builtins
from permdash.rules.auto_mode import merge
from permdash.rules.matcher import Matcher
from permdash.settings.places import Scope
from permdash.settings.projects import is_worktree
from permdash.settings.setup import Setup

# A rule gets the finding of the first check that has one. Whether a rule is shadowed is asked after the
# faults of the rules that could shadow it are known.
_RULE_CHECKS = (
    ineffective.skipped_rule,
    secrets.secret_in_rule,
    dead_rules.dead_rule,
    clutter.duplicate_rule,
    ineffective.useless_rule,
    exposure.ask_beating_deny,
    clutter.overruled_rule,
    exposure.broad_allow,
    clutter.shadowed_rule,
    leaks.leaky_rule,
    dead_rules.one_off_rule,
    exposure.suspended_allow,
)


def run_checks(matcher: Matcher, known: Sequence[Builtins] = ()) -> list[Finding]:
    """Worst first. `known` is the built-ins of the releases met so far, oldest first."""
    return check_projects([matcher], known)


def check_projects(matchers: Iterable[Matcher], known: Sequence[Builtins] = ()) -> list[Finding]:
    """Like `run_checks`. A file that several projects load, such as the user's, is reported once."""
    found: dict[tuple[object, str, str], Finding] = {}
    times_found: Counter[tuple[object, str, str]] = Counter()
    times_loaded: Counter[object] = Counter()
    for position, matcher in enumerate(matchers):
        setup = matcher.setup
        # Another worktree's settings.json is a branch's copy of the repository's.
        skipped = Scope.PROJECT if position and is_worktree(setup.places.project) else None
        times_loaded.update({file.identity for file in setup.files})
        for finding in (*_file_findings(setup, known), *_rule_findings(matcher)):
            if not finding.file or finding.file.scope is not skipped:
                identity = (finding.file and finding.file.identity, finding.id, finding.subject)
                found.setdefault(identity, finding)
                times_found[identity] += 1
    # A rule that is idle in one project may be needed in another that loads the same file.
    return fold(
        finding
        for identity, finding in found.items()
        if not (finding.fix and finding.fix.cleans_up) or times_found[identity] >= times_loaded[identity[0]]
    )


def _file_findings(setup: Setup, known: Sequence[Builtins]) -> Iterator[Finding]:
    sections = merge(setup)
    yield from loading.client_refuses(setup)
    yield from loading.discarded_files(setup)
    yield from loading.boolean_auto_switch(setup)
    yield from loading.damaged_managed_lists(setup)
    yield from keys.misspelt_keys(setup)
    yield from keys.repeated_keys(setup)
    yield from keys.keys_ignored_in_projects(setup)
    yield from keys.managed_only_keys(setup)
    yield from keys.keys_too_new(setup)
    yield from builtin_rules.builtins_not_in_effect(setup, known)
    yield from builtin_rules.builtins_changed(setup, known)
    yield from exposure.bypass_by_default(setup)
    yield from exposure.broad_directories(setup)
    yield from ineffective.ignored_directories(setup)
    yield from prose.exceptions_to_managed_rules(setup, sections)
    yield from _one_for_each_entry(
        secrets.secrets_in_entries(setup, sections),
        prose.duplicate_entries(setup, sections),
        prose.placeholders(setup, sections),
        prose.tool_patterns(setup, sections),
    )


def _one_for_each_entry(*checks: Iterable[Finding]) -> Iterator[Finding]:
    met = set()
    for finding in (finding for check in checks for finding in check):
        if (place := (finding.file and finding.file.name, repr(finding.rule))) not in met:
            met.add(place)
            yield finding


def _rule_findings(matcher: Matcher) -> list[Finding]:
    rules = RuleSet(matcher)
    unflagged = rules.rules
    for check in _RULE_CHECKS:
        results = [(rule, check(rules, rule)) for rule in unflagged]
        rules.findings.update((rule, finding) for rule, finding in results if finding)
        unflagged = [rule for rule, finding in results if not finding]
    return [*rules.findings.values(), *ineffective.voided_rules(rules)]
