"""The permission rules of several projects, with all copies of one rule as one group."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from permdash.rules.permissions import PermissionRule, permission_rules, without_aliases
from permdash.settings.projects import distinct_files
from permdash.settings.setup import Setup


class PlacedRule(NamedTuple):
    setup: Setup
    """A set-up that loads the rule's file."""
    rule: PermissionRule

    @property
    def project(self) -> Path | None:
        """None for a rule of all projects."""
        return self.setup.root if self.rule.file.scope.in_repository else None


@dataclass(frozen=True)
class RuleGroup:
    copies: tuple[PlacedRule, ...]
    """First those that can be edited, and of those the ones in effect."""

    @property
    def behavior(self) -> str:
        return self.copies[0].rule.behavior

    @property
    def text(self) -> str:
        return self.copies[0].rule.text

    @property
    def projects(self) -> list[Path]:
        """The projects whose own files hold the rule."""
        return list(dict.fromkeys(copy.project for copy in self.copies if copy.project))

    @property
    def is_everywhere(self) -> bool:
        """Whether the user's file or a policy holds it."""
        return any(copy.project is None for copy in self.copies)

    def holds(self, rule: PermissionRule) -> bool:
        """Whether this rule is one of the copies, under any name of its file."""
        return any(
            each.item == rule.item and each.file.identity == rule.file.identity for _, each in self.copies
        )


def single_rules(setup: Setup, rules: Iterable[PermissionRule]) -> list[RuleGroup]:
    """One project's rules as they are written, each a group of its own."""
    return [RuleGroup((PlacedRule(setup, rule),)) for rule in without_aliases(setup, rules)]


def placed_rules(setups: Sequence[Setup]) -> list[PlacedRule]:
    """Every rule written, once, although several set-ups may load its file."""
    listed = {(id(setup), file.scope, file.name) for setup, file in distinct_files(setups)}
    return [
        PlacedRule(setup, rule)
        for setup in setups
        for rule in permission_rules(setup)
        if (id(setup), rule.file.scope, rule.file.name) in listed
    ]


def group_rules(setups: Sequence[Setup]) -> list[RuleGroup]:
    """A group for each distinct rule, those in the most projects first."""
    alike: dict[tuple[str, str], list[PlacedRule]] = {}
    for placed in placed_rules(setups):
        alike.setdefault((placed.rule.behavior, _one_spelling(placed.rule)), []).append(placed)
    groups = [RuleGroup(tuple(sorted(copies, key=_editable_first))) for copies in alike.values()]
    return sorted(groups, key=lambda group: -len(group.projects))


def _editable_first(copy: PlacedRule) -> tuple[bool, bool]:
    return not copy.rule.file.scope.editable, bool(copy.rule.ignored)


def _one_spelling(rule: PermissionRule) -> str:
    """`Bash(ls:*)` and `Bash(ls *)` allow the same. As restrictions they rank differently."""
    text = rule.text
    is_prefix = text.startswith("Bash(") and text.endswith(":*)") and text.count("*") == 1
    if rule.behavior == "allow" and is_prefix and not text.endswith((" :*)", "(:*)")):
        return f"{text.removesuffix(':*)')} *)"
    return text
