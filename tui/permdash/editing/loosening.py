"""The one place that decides whether an edit lets more through. In doubt, it does."""

from collections.abc import Iterator
from dataclasses import replace

from permdash.editing.loosened import Loosening
from permdash.editing.loosened_rules import loosened_rules
from permdash.phrases import word_set
from permdash.rules.auto_mode import Rule, Section, merge
from permdash.rules.coverage import reaches_as_far
from permdash.rules.directories import directories
from permdash.rules.permissions import permission_rules
from permdash.rules.switches import (
    BLOCK_READS,
    BLOCK_WRITES,
    DENY_INSTEAD,
    classifies_all_shell,
    restricting_file,
    sandbox_approves,
    sandbox_is_on,
    start_mode,
    switches,
)
from permdash.settings.places import Scope
from permdash.settings.planning import Plan
from permdash.settings.setup import Setup

# Plan mode and dontAsk each stop calls that the other lets through.
_MODE_RANKS = {"dontAsk": 0, "plan": 0, "default": 1, "acceptEdits": 2, "auto": 3, "bypassPermissions": 4}
# Top-level keys that are compared on their own, or that have no bearing on what may run.
_UNDERSTOOD_KEYS = word_set("""
    permissions autoMode disableAutoMode allowManagedPermissionRulesOnly hooks $schema model theme language
    outputStyle effortLevel alwaysThinkingEnabled attribution includeCoAuthoredBy cleanupPeriodDays
""")
_MOST_BUILTINS_NAMED = 3
_PROSE_LOST = {
    "hard_deny": "The classifier no longer always blocks",
    "soft_deny": "The classifier no longer blocks",
    "environment": "The classifier is no longer told",
}
_PROSE_GAINED = {"allow": "The classifier lets through", "environment": "The classifier is told to rely on"}


def plan_loosenings(planned: Plan) -> list[Loosening]:
    """In an edit that spans projects, what loosens in only some of them names those."""
    where: dict[Loosening, list[str]] = {}
    for project in planned.projects:
        for each in loosenings(project.before, project.after):
            where.setdefault(each, []).append(project.before.root.name)
    return [
        each if len(names) == len(planned.projects) else replace(each, projects=tuple(dict.fromkeys(names)))
        for each, names in where.items()
    ]


def loosenings(before: Setup, after: Setup) -> list[Loosening]:
    """What gets through `after` that did not `before`: here, in other projects, or for the team."""
    found = [*loosened_rules(before, after), *_directories(before, after)]
    found += [*_hooks(before, after), *_other_keys(before, after)]
    for scopes in _audiences(before):
        was, now = before.within(scopes), after.within(scopes)
        found += [*_mode(was, now), *_switches(was, now)]
        found += _prose(merge(was), merge(now))
    return list(dict.fromkeys(found))


def _audiences(setup: Setup) -> list[set[Scope]]:
    """The scopes that load in this session, in others here, in other projects, and for a teammate."""
    managed = set() if setup.places.managed_is_draft else {Scope.MANAGED}
    own = [{Scope.USER, Scope.PROJECT, Scope.LOCAL}, {Scope.USER}, {Scope.PROJECT}]
    return [set(Scope), *(scopes | managed for scopes in own)]


def _directories(before: Setup, after: Setup) -> Iterator[Loosening]:
    trusting = (replace(side, trusted=True, tracked_local_files=frozenset()) for side in (before, after))
    was, now = ([each for each in directories(side) if not each.ignored] for side in trusting)
    for new in now:
        wider = (old for old in was if new.path.resolve().is_relative_to(old.path.resolve()))
        if not any(
            reaches_as_far(after, old.file, new.file) and (before.trusted or old.file.name == new.file.name)
            for old in wider
        ):
            yield Loosening("Files are read unasked, and can be edited, in", new.text)


def _hooks(before: Setup, after: Setup) -> Iterator[Loosening]:
    for was, now in zip(before.files, after.files, strict=True):
        old, new = (file.get("hooks") if file.loads else None for file in (was, now))
        if new and new != old:
            yield Loosening("Hooks, which can run programs and approve calls, take effect in", now.brief_name)
        elif old and not new:
            yield Loosening("Hooks, which can block calls, stop in", now.brief_name)


def _other_keys(before: Setup, after: Setup) -> Iterator[Loosening]:
    """A file that loads again brings keys such as `env`, `apiKeyHelper` and `sandbox` with it."""
    for was, now in zip(before.files, after.files, strict=True):
        if now.loads and not was.loads:
            keys = [key for key, value in now.data.items() if value and key not in _UNDERSTOOD_KEYS]
            if keys:
                effect = "Other settings, which may run programs or open the sandbox, take effect in"
                yield Loosening(effect, f"{now.brief_name} ({', '.join(keys)})")


def _mode(before: Setup, after: Setup) -> Iterator[Loosening]:
    was, now = start_mode(before).mode, start_mode(after).mode
    if was == now:
        return
    if _MODE_RANKS[now] >= _MODE_RANKS[was] or (was == "auto" and now == "acceptEdits"):
        yield Loosening("New sessions start in", f"{now} mode, in place of {was}")
    if was == "auto":
        for rule in permission_rules(after):
            if rule.suspended:
                yield Loosening("Outside auto mode, runs unasked", rule.text)


def _switches(before: Setup, after: Setup) -> Iterator[Loosening]:
    for was, now in zip(switches(before), switches(after), strict=True):
        if was.value == "disable" and not now.value:
            yield Loosening("No longer set", was.name, was.meaning)
    if classifies_all_shell(before) and not classifies_all_shell(after):
        yield Loosening("No longer set", "classifyAllShell", "Shell allow rules skip the classifier again.")
    if sandbox_approves(after) and not sandbox_approves(before):
        yield Loosening("Will run unasked", "every command that runs in the sandbox")
    if sandbox_is_on(before) and not sandbox_is_on(after):
        yield Loosening("No longer set", "sandbox.enabled")
    for name in (BLOCK_READS, BLOCK_WRITES, DENY_INSTEAD):
        if restricting_file(before, name) and not restricting_file(after, name):
            yield Loosening("No longer set", f"permissions.{name}")


def _prose(before: dict[str, Section], after: dict[str, Section]) -> Iterator[Loosening]:
    for name in before:
        was, now = before[name].rules, after[name].rules
        if name in _PROSE_LOST:
            stricter = after["hard_deny"].rules if name == "soft_deny" else []
            yield from _absent(_PROSE_LOST[name], was, [*now, *stricter])
        if name in _PROSE_GAINED:
            yield from _absent(_PROSE_GAINED[name], now, was)


def _absent(effect: str, rules: list[Rule], others: list[Rule]) -> Iterator[Loosening]:
    """The rules that are not among the others. Built-in ones are told together, by their labels."""
    present = {"", *(rule.text.strip() for rule in others)}
    absent = [rule for rule in rules if rule.text.strip() not in present]
    yield from (Loosening(effect, rule.text) for rule in absent if rule.entry)
    labels = [rule.label for rule in absent if not rule.entry]
    if len(labels) > _MOST_BUILTINS_NAMED:
        yield Loosening(effect, f"{len(labels)} built-in rules of {absent[0].section}")
    elif labels:
        yield Loosening(effect, f"the built-in {', '.join(labels)}")
