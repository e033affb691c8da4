"""Checks on whole files: those that Claude Code discards, repairs, or stops at."""

from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from permdash.checks.model import Finding, Remedy, Severity, remedy
from permdash.claude.modes import MODES
from permdash.settings.entries import Keys, held_at
from permdash.settings.files import Fault, Problem, SettingsFile, is_list_of_texts
from permdash.settings.places import Scope
from permdash.settings.planning import strict_json_repair
from permdash.settings.schema import LIST_KEYS
from permdash.settings.setup import Setup

_AUTO_SWITCHES = (("disableAutoMode",), ("permissions", "disableAutoMode"))
_NOTHING_COUNTS = "Nothing in the file is in effect, its deny rules included."


def client_refuses(setup: Setup) -> Iterator[Finding]:
    if file := setup.refused_file:
        message = f"{setup.refusal}. No session starts until that is mended."
        yield Finding("client-refuses", "error", file, "Claude Code will not start", message)


def discarded_files(setup: Setup) -> Iterator[Finding]:
    for file in setup.distinct_files:
        problem = file.problem
        if not problem or file is setup.refused_file or _is_boolean_switch(file, problem.keys):
            continue
        if problem.fault is Fault.OUTRANKED:
            message = f"This managed source is {problem}, so nothing in it is in effect."
            yield Finding("managed-outranked", "note", file, "Managed source not used", message)
        elif problem.fault is Fault.SYNTAX and (repair := strict_json_repair(setup, file)):
            message = f"Claude Code reads strict JSON only ({problem}). {_NOTHING_COUNTS}"
            fix: Remedy | None = Remedy(repair.title, lambda: repair)
            yield Finding("json-comments", "error", file, "Comments or trailing commas", message, fix=fix)
        else:
            message = f"Claude Code discards the file: {problem}. {_NOTHING_COUNTS}"
            subject, fix = ".".join(problem.keys), _value_remedy(setup, file, problem)
            yield Finding("file-discarded", "error", file, "File is discarded", message, subject, fix)


def _value_remedy(setup: Setup, file: SettingsFile, problem: Problem) -> Remedy | None:
    keys = problem.keys
    if not keys or not held_at(file.data, keys):
        return None
    value, name = file.get(*keys), ".".join(keys)
    if (meant := _intended_value(keys, value)) is not None:
        return remedy(setup, file, f"Correct {name}", file.assign(keys, meant))
    # A list or an object holds work that only its author can put right.
    if value and isinstance(value, list | dict):
        return None
    return remedy(setup, file, f"Remove {name}", file.drop(keys))


def _intended_value(keys: Keys, value: Any) -> Any:
    """The valid value that an invalid one plainly stands for, or None."""
    if keys in LIST_KEYS and isinstance(value, list):
        return [each for each in value if isinstance(each, str)]
    if keys[-1].startswith("disable") and keys[-1].endswith("Mode"):
        return "disable" if value in (True, "true", "disabled", "Disable") else None
    if not isinstance(value, str):
        return None
    if keys in LIST_KEYS:
        return [value]
    if keys[-1] == "defaultMode":
        modes = {mode.lower(): mode for mode in (*MODES, "manual")}
        return next((modes[each] for each in get_close_matches(value.lower(), modes, 1, 0.75)), None)
    if keys[-1] == "cleanupPeriodDays" and value.isdecimal() and len(value) < 9:
        return int(value) or None
    return {"true": True, "false": False}.get(value.lower())


def _is_boolean_switch(file: SettingsFile, keys: Keys) -> bool:
    return keys in _AUTO_SWITCHES and isinstance(file.get(*keys), bool)


def boolean_auto_switch(setup: Setup) -> Iterator[Finding]:
    for file in setup.distinct_files:
        for keys in _AUTO_SWITCHES:
            on, name = file.get(*keys), ".".join(keys)
            if not _is_boolean_switch(file, keys) or (file.scope is Scope.MANAGED and not on):
                continue
            severity: Severity = "error"
            effect = f"{_NOTHING_COUNTS}{' Auto mode stays on.' if on else ''}"
            if file.scope is Scope.MANAGED:
                severity, effect = "warning", "A managed file gets away with true, and a warning."
            if on:
                fix = remedy(setup, file, f'Set {name} to "disable"', file.assign(keys, "disable"))
            else:
                fix = remedy(setup, file, f"Remove {name}", file.drop(keys))
            title = f"disableAutoMode: {str(on).lower()}"
            message = f'{name} takes only "disable". {effect}'
            yield Finding("disable-auto-mode", severity, file, title, message, name, fix)


def damaged_managed_lists(setup: Setup) -> Iterator[Finding]:
    for file in setup.loaded(Scope.MANAGED):
        for keys in (("autoMode",), ("permissions",), *LIST_KEYS):
            value, name = file.get(*keys), ".".join(keys)
            if value is None or (isinstance(value, dict) if len(keys) == 1 else is_list_of_texts(value)):
                continue
            message = f"{name} must be {'an object' if len(keys) == 1 else 'a list of strings'}."
            also = ", and may withhold the file's allow entries too" if name.endswith(("deny", "ask")) else ""
            message += f" Claude Code ignores what is invalid{also}."
            yield Finding("managed-damaged", "error", file, "Invalid managed value", message, name)
