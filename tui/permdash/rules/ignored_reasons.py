"""Why a file's permissions may not count. Each reason is a phrase to follow "Not in effect: "."""

from permdash.rules.grammar import skip_reason
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup


def why_withheld(file: SettingsFile) -> str | None:
    """A managed file whose restrictions are unusable loses its grants too."""
    for behavior in ("deny", "ask") if file.scope is Scope.MANAGED else ():
        rules = file.get("permissions", behavior)
        usable = isinstance(rules, list) and any(
            isinstance(rule, str) and not skip_reason(rule, behavior) for rule in rules
        )
        if not usable and rules not in (None, []):
            return f"withheld, because this managed file's {behavior} list is unusable"
    return None


def why_grant_ignored(setup: Setup, file: SettingsFile) -> str | None:
    """Why a file's allow rules and additional directories do not count; None if they do."""
    if reason := file.why_unloaded or why_withheld(file):
        return reason
    if file.scope is Scope.PROJECT and not setup.trusted:
        return "this project is not trusted yet"
    if file.scope is Scope.LOCAL and file.path in setup.tracked_local_files:
        return "this project is not trusted yet, and git tracks this file"
    return None
