"""Checks on the entries of the auto mode lists."""

import re
from collections.abc import Iterator

from permdash.checks.model import Finding, Remedy, Sections, quoted, remedy
from permdash.checks.rule_findings import entry_finding, removal
from permdash.rules.auto_mode import Entry
from permdash.settings.edits import Insert, Remove, Step
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_TOOL_PATTERN = r"(?:Bash|PowerShell|Read|Edit|WebFetch|Agent|Skill)\([^()]+\)|mcp__[\w*-]+"
_PLACEHOLDER = r"(?<![$\w/])\{[A-Z][A-Z_]{2,40}(?:[,:][^{}]{0,200})?\}|<YOUR[\w -]{1,40}>"


def duplicate_entries(setup: Setup, sections: Sections) -> Iterator[Finding]:
    for section in sections.values():
        met = set(section.builtins or ()) if section.builtins_on else set()
        # Read-only entries first, so that the copy reported is one that can be removed.
        for entry in sorted(section.live, key=lambda each: each.file.scope.editable):
            repeated = entry.item.occurrence if entry.is_defaults else entry.text in met
            if repeated and not entry.text.startswith("#"):
                what = "is there already, so this copy adds nothing."
                yield entry_finding(
                    entry, "duplicate-entry", "note", "Duplicate entry", what, removal(setup, entry)
                )
            met.add(entry.text)


def tool_patterns(setup: Setup, sections: Sections) -> Iterator[Finding]:
    what = "is a tool pattern. This list is prose for the classifier, so nothing is matched exactly."
    for entry in (entry for section in sections.values() for entry in section.live):
        if re.fullmatch(_TOOL_PATTERN, entry.text.strip()):
            fix = _move_to_permissions(setup, entry)
            yield entry_finding(entry, "pattern-in-prose", "note", "Tool pattern in a prose list", what, fix)


def _move_to_permissions(setup: Setup, entry: Entry) -> Remedy | None:
    # As an allow rule it would skip the classifier, which is more than its author asked for.
    behavior = {"soft_deny": "ask", "hard_deny": "deny"}.get(entry.section)
    if behavior is None or not entry.file.scope.editable:
        return None
    pattern, keys = entry.text.strip(), ("permissions", behavior)
    steps: list[Step] = [Remove(entry.keys, entry.item)]
    if pattern not in (entry.file.get(*keys) or ()):
        steps.insert(0, Insert(keys, pattern))
    return remedy(setup, entry.file, f"Move the pattern to permissions.{behavior}", *steps)


def placeholders(setup: Setup, sections: Sections) -> Iterator[Finding]:
    for section in sections.values():
        builtins = set(section.builtins or ())
        for entry in section.live:
            if entry.text not in builtins and (found := re.search(_PLACEHOLDER, entry.text)):
                what = f"still holds {quoted(found[0])}, which the classifier reads as written."
                yield entry_finding(
                    entry, "placeholder", "warning", "Unfilled placeholder", what, removal(setup, entry)
                )


def exceptions_to_managed_rules(setup: Setup, sections: Sections) -> Iterator[Finding]:
    def own(name: str, scope: Scope) -> list[Entry]:
        return [each for each in sections[name].live if each.file.scope is scope and not each.is_defaults]

    if own("allow", Scope.USER) and own("soft_deny", Scope.MANAGED):
        yield Finding(
            "allow-beside-managed",
            "note",
            setup.file_for(Scope.USER),
            "Your exceptions can beat policy",
            "Your autoMode.allow entries can also except the soft_deny rules of managed settings. "
            "Only hard_deny and permissions.deny hold against them.",
        )
