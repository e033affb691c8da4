"""Every allow, ask and deny rule that is written, and whether it is in effect."""

import json
from collections.abc import Iterable
from dataclasses import dataclass

from permdash.rules.grammar import skip_reason
from permdash.rules.ignored_reasons import why_grant_ignored
from permdash.rules.suspension import suspension
from permdash.rules.switches import classifies_all_shell
from permdash.rules.syntax import TOOLS, Parsed, parse
from permdash.settings.entries import ListEntry
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

BEHAVIORS = ("allow", "ask", "deny")


@dataclass(frozen=True, slots=True)
class PermissionRule:
    behavior: str
    file: SettingsFile
    item: ListEntry
    ignored: str | None = None
    """Why it is not in effect: a phrase to follow "Not in effect: "."""
    classify_all_shell: bool = False

    def __hash__(self) -> int:
        return hash((self.behavior, self.file.name, self.text, self.item.occurrence))

    @property
    def text(self) -> str:
        value = self.item.value
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    @property
    def keys(self) -> tuple[str, str]:
        return "permissions", self.behavior

    @property
    def parsed(self) -> Parsed:
        return parse(self.text)

    @property
    def strictness(self) -> int:
        """Rises from allow to deny."""
        return BEHAVIORS.index(self.behavior)

    @property
    def suspended(self) -> str | None:
        """Why auto mode sets this rule aside."""
        counts = self.behavior == "allow" and not self.ignored
        return suspension(self.text, self.classify_all_shell) if counts else None


def permission_rules(setup: Setup) -> list[PermissionRule]:
    """Every rule as written: managed first, then `--settings`, local, project and user."""
    all_shell = classifies_all_shell(setup)
    rules = []
    for file in (file for scope in Scope for file in setup.in_scope(scope)):
        for behavior in BEHAVIORS:
            voided = _why_voided(setup, file, behavior)
            rules += [
                PermissionRule(behavior, file, item, _why_skipped(item.value, behavior) or voided, all_shell)
                for item in file.items("permissions", behavior)
            ]
    return rules


def without_aliases(setup: Setup, rules: Iterable[PermissionRule]) -> list[PermissionRule]:
    """A file with two names lists each rule twice. This keeps one name's."""
    distinct = {(file.scope, file.name) for file in setup.distinct_files}
    return [rule for rule in rules if (rule.file.scope, rule.file.name) in distinct]


def trial_rule(setup: Setup, behavior: str, text: str, scope: Scope = Scope.USER) -> PermissionRule:
    """A rule as it would stand if it were saved in an editable scope."""
    file = setup.file_for(scope)
    ignored = _why_skipped(text, behavior) or _why_voided(setup, file, behavior)
    return PermissionRule(behavior, file, ListEntry(text), ignored, classifies_all_shell(setup))


def _why_skipped(value: object, behavior: str) -> str | None:
    if not isinstance(value, str):
        return "skipped as invalid (a rule must be a string)"
    if not (reason := skip_reason(value, behavior)):
        return None
    phrase = reason if reason.split()[0] in TOOLS else reason[0].lower() + reason[1:]
    return f"skipped as invalid ({phrase.removesuffix('.')})"


def _why_voided(setup: Setup, file: SettingsFile, behavior: str) -> str | None:
    if file.scope is not Scope.MANAGED and _managed_rules_only(setup):
        return "managed settings set allowManagedPermissionRulesOnly"
    return why_grant_ignored(setup, file) if behavior == "allow" else file.why_unloaded


def _managed_rules_only(setup: Setup) -> bool:
    values = [file.get("allowManagedPermissionRulesOnly") for file in setup.loaded(Scope.MANAGED)]
    # A value that is not a boolean counts as true.
    return next((value is not False for value in reversed(values) if value is not None), False)
