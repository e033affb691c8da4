"""The permission rules under check, with what the checks share about them."""

from dataclasses import replace
from functools import cached_property

from permdash.checks.missing_files import MissingFiles
from permdash.checks.model import Finding
from permdash.editing.loosened_rules import RuleComparison
from permdash.rules.auto_mode import FIRST_WITH_AUTO_MODE
from permdash.rules.coverage import CoveringRules, reaches_as_far
from permdash.rules.grammar import skip_reason
from permdash.rules.matcher import Matcher
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.permissions import PermissionRule, without_aliases
from permdash.rules.switches import auto_mode_disabler, default_mode
from permdash.settings.entries import ListEntry
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup


class RuleSet:
    """One project's rules. A file that has two names counts once."""

    def __init__(self, matcher: Matcher) -> None:
        self.setup = matcher.setup
        self._with_aliases = matcher.rules
        self.rules = without_aliases(self.setup, matcher.rules)
        self.findings: dict[PermissionRule, Finding] = {}
        """What has been found so far."""
        self.missing_files = MissingFiles(self.setup)
        self._covers: dict[int, list[PermissionRule]] = {}
        self._matchers: dict[str, Matcher] = {}

    @cached_property
    def coverage(self) -> CoveringRules:
        return CoveringRules(self.setup, self.rules)

    @cached_property
    def comparison(self) -> RuleComparison:
        return RuleComparison(self.setup, self._with_aliases)

    @cached_property
    def positions(self) -> dict[PermissionRule, int]:
        return {rule: position for position, rule in enumerate(self.rules)}

    @cached_property
    def denied(self) -> RuleList:
        return RuleList(
            (rule for rule in self.rules if rule.behavior == "deny" and not rule.ignored), self.setup
        )

    def covers(self, rule: PermissionRule) -> list[PermissionRule]:
        """The other rules, of any list, that match all that this one does. Empty beside a `!` pattern."""
        if id(rule) not in self._covers:
            is_judged = not rule.ignored and not self.coverage.has_exceptions(rule)
            found = self.coverage.covering(rule) if is_judged else ()
            self._covers[id(rule)] = [other for other in found if other is not rule]
        return self._covers[id(rule)]

    def uses_auto_mode(self, file: SettingsFile) -> bool:
        """Whether what auto mode does with this file's rules is of any interest."""
        return file.scope in self._scopes_in_auto_mode

    @cached_property
    def _scopes_in_auto_mode(self) -> set[Scope]:
        return {scope for scope in Scope if _uses_auto_mode(self.setup.judging(scope))}

    def matcher_for(self, file: SettingsFile) -> Matcher:
        """A matcher of the rules that count wherever this file does, so a policy is judged on itself."""
        if file.name not in self._matchers:
            beside = {
                other.name
                for other in self.setup.files
                if reaches_as_far(self.setup, other, file) or other.scope is file.scope is Scope.MANAGED
            }
            rules = [rule for rule in self.rules if rule.file.name in beside]
            self._matchers[file.name] = Matcher(self.setup, rules)
        return self._matchers[file.name]


def _uses_auto_mode(setup: Setup) -> bool:
    if auto_mode_disabler(setup).value or setup.older_than(*FIRST_WITH_AUTO_MODE):
        return False
    mode = default_mode(setup)
    return not mode.file or mode.value == "auto" or any(file.get("autoMode") for file in setup.loaded())


def rewritten(rule: PermissionRule, text: str) -> PermissionRule:
    """Another text in this rule's list and file, taken to be in effect if it is valid."""
    return replace(rule, item=ListEntry(text), ignored=skip_reason(text, rule.behavior))
