"""How a change to the allow, ask and deny lists lets more through."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from permdash.editing.loosened import Loosening
from permdash.rules.containment import contains, has_path, is_exception, matches_nothing
from permdash.rules.coverage import CoveringRules, is_loaded, reaches_as_far
from permdash.rules.describe import describe
from permdash.rules.matching.command_patterns import CommandRules, command_pattern
from permdash.rules.permissions import PermissionRule, permission_rules
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

Rules = Sequence[PermissionRule]
_EFFECTS = {"allow": "Will run unasked", "ask": "No longer asked about", "deny": "No longer blocked"}
_ASKED_INSTEAD = "Asked about instead of blocked"
_REACH = {Scope.USER: ", in every project", Scope.PROJECT: ", for everyone in this project"}


def loosened_rules(before: Setup, after: Setup) -> list[Loosening]:
    was, now = permission_rules(before), permission_rules(after)
    old, new = ({_identity(rule): rule for rule in rules if is_loaded(rule)} for rules in (was, now))
    removed = [rule for identity, rule in old.items() if identity not in new]
    added = [rule for identity, rule in new.items() if identity not in old]
    return RuleComparison(before, was).loosenings(removed, added) if removed or added else []


def _identity(rule: PermissionRule) -> tuple[object, ...]:
    return rule.file.scope, rule.file.name, rule.behavior, rule.text, rule.item.occurrence


class RuleComparison:
    """Judges changes to one project's rules. Once it is built, a change costs only what it touches."""

    def __init__(self, setup: Setup, rules: Rules | None = None) -> None:
        rules = permission_rules(setup) if rules is None else rules
        self._setup = setup
        self._coverage = CoveringRules(setup, rules)
        self._denied_commands = CommandRules(_commands(rules, "deny"))
        self._denied_pipes = [
            rule for rule in _commands(rules, "deny") if "|" in rule.text and "*" in rule.text
        ]
        self._exact_asks = {
            literal: rule for rule in _commands(rules, "ask") if (literal := _exact_command(rule))
        }

    def loosenings(self, removed: Rules, added: Rules) -> list[Loosening]:
        """`removed` are rules of this project; `added` are as `trial_rule` gives them."""
        removed, added = [*filter(is_loaded, removed)], [*filter(is_loaded, added)]
        gone, coming = set(map(_identity, removed)), CoveringRules(self._setup, added)
        loosening = [rule for rule in added if self._opens(rule)]
        loosening += [rule for rule in removed if self._leaves_a_gap(rule, gone, coming)]
        beating = [
            *self._asks_that_beat_a_deny(removed, added, gone),
            *self._asks_within_a_denied_pipe(added),
        ]
        return [*map(_loosening_by, loosening), *beating]

    def _opens(self, rule: PermissionRule) -> bool:
        if is_exception(rule):
            return rule.behavior != "allow"
        if rule.behavior != "allow" or matches_nothing(rule):
            return False
        return not any(other.behavior == "allow" for other in self._coverage.covering(rule))

    def _leaves_a_gap(self, rule: PermissionRule, gone: Collection[object], coming: CoveringRules) -> bool:
        if is_exception(rule):
            return rule.behavior == "allow"
        if rule.behavior == "allow" or matches_nothing(rule):
            return False
        if has_path(rule) and self._coverage.has_exceptions(rule):
            return True
        staying = (other for other in self._coverage.covering(rule) if _identity(other) not in gone)
        return not any(
            other.strictness >= rule.strictness
            for others in (staying, coming.covering(rule))
            for other in others
        )

    def _asks_that_beat_a_deny(
        self, removed: Rules, added: Rules, gone: Collection[object]
    ) -> Iterator[Loosening]:
        """An exact ask rule beats a wildcard deny rule, and only an exact deny rule beats it in turn."""
        asks = {literal: rule for rule in _commands(added, "ask") if (literal := _exact_command(rule))}
        for command, ask in asks.items():
            if self._denied_commands.wildcard([command]) and not self._denied_commands.exact([command]):
                yield Loosening(_ASKED_INSTEAD, command, f"{ask.text} beats a wildcard deny.")
        for rule in _commands(removed, "deny"):
            command = _exact_command(rule) or ""
            held = self._exact_asks.get(command)
            is_asked = command in asks or (held and _identity(held) not in gone)
            if is_asked and not self._stays_exact(rule, added, gone):
                yield Loosening(_ASKED_INSTEAD, command, "An exact ask rule names it.")

    def _asks_within_a_denied_pipe(self, added: Rules) -> Iterator[Loosening]:
        """The client tries a deny rule on a whole pipeline only if no ask rule matches one of its stages."""
        for ask in _commands(added, "ask") if self._denied_pipes else ():
            if any(other.behavior == "ask" for other in self._coverage.covering(ask)):
                continue
            program = _lead(ask.parsed.content or "")
            for deny in self._denied_pipes:
                stages = map(_lead, (deny.parsed.content or "").split("|"))
                if any(stage.startswith(program) or program.startswith(stage) for stage in stages):
                    yield Loosening(
                        _ASKED_INSTEAD, deny.text, f"{ask.text} may match a part of it, and wins."
                    )

    def _stays_exact(self, rule: PermissionRule, added: Rules, gone: Collection[object]) -> bool:
        staying = [other for other in self._coverage.covering(rule) if _identity(other) not in gone]
        return any(
            (other.parsed.whole_tool or _exact_command(other) == _exact_command(rule))
            and contains(other, rule, self._setup.places)
            and reaches_as_far(self._setup, other.file, rule.file)
            for other in (*staying, *added)
            if other.behavior == "deny"
        )


def _commands(rules: Iterable[PermissionRule], behavior: str) -> Iterator[PermissionRule]:
    for rule in rules:
        names_a_command = rule.parsed.tool == "Bash" and not rule.parsed.whole_tool
        if rule.behavior == behavior and names_a_command and is_loaded(rule):
            yield rule


def _lead(pattern: str) -> str:
    """The literal start of a command pattern's first word."""
    return re.split(r"[\s*:]", pattern.strip())[0]


def _exact_command(rule: PermissionRule) -> str | None:
    return command_pattern(rule.parsed.content or "").literal


def _loosening_by(rule: PermissionRule) -> Loosening:
    meaning = describe(rule.text, rule.behavior, rule.file.scope)
    effect = _EFFECTS[rule.behavior] + _REACH.get(rule.file.scope, "")
    if rule.behavior != "allow" and not is_exception(rule):
        meaning = f"Until now: {meaning}"
    return Loosening(effect, rule.text, meaning)
