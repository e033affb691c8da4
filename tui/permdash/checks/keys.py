"""Checks on keys that Claude Code passes over: misspelt, misplaced, repeated, or newer than it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from difflib import get_close_matches
from functools import partial
from typing import Any

from permdash.checks.model import Finding, Remedy, Severity, remedy
from permdash.claude.client import SECTIONS
from permdash.claude.modes import NOT_FROM_A_PROJECT
from permdash.editing import auto_edits
from permdash.rules.auto_mode import DEFAULTS, FIRST_WITH_AUTO_MODE, FIRST_WITH_HARD_DENY, merge
from permdash.settings.edits import Edit, Insert
from permdash.settings.entries import Keys, held_at
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.schema import SCHEMA, first_violation
from permdash.settings.setup import FileSteps, Setup

_KNOWN: dict[Keys, tuple[str, ...]] = {
    (): ("autoMode", "permissions", "disableAutoMode"),
    ("autoMode",): tuple(SCHEMA["autoMode"]),
    ("permissions",): tuple(SCHEMA["permissions"]),
}
_OTHER_NAMES: dict[Keys, Keys] = {
    ("permissionMode",): ("permissions", "defaultMode"),
    ("autoMode", "soft_allow"): ("autoMode", "allow"),
    ("autoMode", "env"): ("autoMode", "environment"),
    # Prose under autoMode would not be a permission rule.
    ("autoMode", "ask"): (),
}
_LIST_NAME = re.compile(
    r"(?:(?P<deny>(?:dis|not?|un|never)allow(?:ed)?|deny|denied|block(?:ed)?|forbid(?:den)?|blacklist)"
    r"|allow(?:ed)?|whitelist)(?:list|tools|commands|rules)?"
)
_COMMENT_KEY = r"(?i)[_/$#]|.*(comment|note|description)"
_INTRODUCED = (
    (("autoMode",), FIRST_WITH_AUTO_MODE),
    (("autoMode", "hard_deny"), FIRST_WITH_HARD_DENY),
    (("autoMode", "classifyAllShell"), (2, 1, 193)),
)
_MODE = ("permissions", "defaultMode")


def misspelt_keys(setup: Setup) -> Iterator[Finding]:
    for file in setup.distinct_files:
        for parent, known in _KNOWN.items():
            block = file.get(*parent)
            for name in block if isinstance(block, dict) else ():
                if name not in known and not re.match(_COMMENT_KEY, name):
                    yield from _unknown_key(setup, file, (*parent, name))


def _unknown_key(setup: Setup, file: SettingsFile, keys: Keys) -> Iterator[Finding]:
    meant, name, value = _intended_key(keys), ".".join(keys), file.get(*keys)
    fix = None
    if meant:
        message = f"Claude Code ignores {name} without a word. The key is {'.'.join(meant)}."
        if "." in keys[-1]:
            message = f'Claude Code ignores a key with a dot, such as "{name}". Nest it in {meant[0]}.'
        if file.scope.editable and _can_move(value, file, meant):
            title = f"Move {name} to {'.'.join(meant)}"
            fix = Remedy(title, partial(_move, setup, title, file, keys, file, meant))
    elif keys[0] == "autoMode":
        message = f"Claude Code ignores {name}. The keys there are {', '.join(_KNOWN['autoMode',])}."
        fix = remedy(setup, file, f"Remove {name}", file.drop(keys))
    else:
        return
    severity: Severity = "error" if meant and _denies(meant[-1], value) else "warning"
    yield Finding("misspelt-key", severity, file, f"Ignored key {keys[-1]}", message, name, fix)


def repeated_keys(setup: Setup) -> Iterator[Finding]:
    known = {name for names in _KNOWN.values() for name in names}
    for file in setup.distinct_files:
        for name, lost in file.document.overwritten_values() if file.document and file.data else ():
            if name in known and lost:
                message = f'"{name}" is written twice in one object, and only the last counts. Merge them.'
                severity: Severity = "error" if _denies(name, lost) else "warning"
                yield Finding("repeated-key", severity, file, f"Repeated key {name}", message, name)


def _denies(name: str, value: Any) -> bool:
    if isinstance(value, dict):
        return any(key.endswith("deny") and each for key, each in value.items())
    return name.endswith("deny") and bool(value)


def _intended_key(keys: Keys) -> Keys:
    """The key that was probably meant: a synonym, a near spelling, or the same name in another block."""
    if keys in _OTHER_NAMES:
        return _OTHER_NAMES[keys]
    written = _letters(keys[-1][:60])
    if named := _LIST_NAME.fullmatch(written):
        block, denies = ("autoMode", "soft_deny") if keys[0] == "autoMode" else ("permissions", "deny")
        return block, denies if named["deny"] else "allow"
    parent, _, name = keys[-1].rpartition(".")
    if len(keys) == 1 and name in _KNOWN.get((parent,), ()):
        return parent, name
    # Another first letter is no slip: enableAutoMode looks much like disableAutoMode.
    siblings = {_letters(name): name for name in _KNOWN[keys[:-1]] if name[0] == written[:1]}
    # The top level has many keys that permdash does not know, so a likeness there must be close.
    for near in get_close_matches(written, siblings, 1, 0.75 if len(keys) > 1 else 0.87):
        return (*keys[:-1], siblings[near])
    elsewhere = ((*parent, name) for parent in reversed(_KNOWN) for name in _KNOWN[parent])
    return next((each for each in elsewhere if _letters(each[-1]) == written), ())


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())


def _can_move(value: Any, file: SettingsFile, target: Keys) -> bool:
    """Whether the value can go there without overwriting anything or making the file invalid."""
    nested = value
    for key in reversed(target):
        nested = {key: nested}
    return not first_violation(nested) and _merges_cleanly(value, held_at(file.data, target))


def _merges_cleanly(value: Any, present: tuple[Any, ...]) -> bool:
    if present and isinstance(value, dict) and isinstance(present[0], dict):
        return all(_merges_cleanly(each, held_at(present[0], (key,))) for key, each in value.items())
    return present in ((), (value,)) or (isinstance(value, list) and isinstance(present[0], list))


def _move(
    setup: Setup, title: str, source: SettingsFile, keys: Keys, file: SettingsFile, target: Keys
) -> Edit:
    return setup.edit(
        title, *_merging_steps(setup, source.get(*keys), file, target), (source, source.drop(keys))
    )


def _merging_steps(setup: Setup, value: Any, file: SettingsFile, keys: Keys) -> FileSteps:
    """Steps that merge a value into a file."""
    if isinstance(value, dict):
        return [
            step for key, each in value.items() for step in _merging_steps(setup, each, file, (*keys, key))
        ]
    if not isinstance(value, list):
        return [(file, file.assign(keys, value))]
    present = file.get(*keys) or []
    new = [each for each in value if each not in present]
    if file.scope is Scope.USER and keys[0] == "autoMode" and keys[-1] in SECTIONS and new:
        return auto_edits.addition(setup, keys[-1], new)
    return [(file, Insert(keys, each)) for each in new]


def keys_ignored_in_projects(setup: Setup) -> Iterator[Finding]:
    reads_local = any(
        entry.file.scope is Scope.LOCAL for each in merge(setup).values() for entry in each.live
    )
    for file in setup.distinct_files:
        if not file.scope.in_repository:
            continue
        if file.get("autoMode") and not (file.scope is Scope.LOCAL and reads_local):
            message = "Claude Code ignores autoMode in a project's files, so none of it applies."
            message += " In your user settings it would hold for all projects."
            fix = _move_to_user_file(setup, file, ("autoMode",))
            yield Finding(
                "project-auto-mode", "warning", file, "autoMode in a project file", message, fix=fix
            )
        if (mode := file.get(*_MODE)) in NOT_FROM_A_PROJECT:
            message = f'A project\'s file cannot set defaultMode to "{mode}", so Claude Code skips it.'
            if mode == "auto":
                fix = _move_to_user_file(setup, file, _MODE)
            else:
                fix = remedy(setup, file, "Remove defaultMode", file.drop(_MODE))
            title = "defaultMode is skipped"
            yield Finding("project-default-mode", "warning", file, title, message, mode, fix)


def _move_to_user_file(setup: Setup, file: SettingsFile, keys: Keys) -> Remedy | None:
    user, value, title = setup.file_for(Scope.USER), file.get(*keys), f"Move {keys[-1]} to your user settings"
    if not user.loads or not (keys == _MODE or _can_move(value, user, keys)):
        return None
    written = f"{'.'.join(keys)}: {json.dumps(value, indent=2, ensure_ascii=False)}"
    caution = f"A repository wrote this. Read it before it becomes yours:\n{written}"
    return Remedy(title, lambda: replace(_move(setup, title, file, keys, user, keys), cautions=(caution,)))


def managed_only_keys(setup: Setup) -> Iterator[Finding]:
    keys = ("allowManagedPermissionRulesOnly",)
    for file in setup.distinct_files:
        if file.scope is not Scope.MANAGED and file.get(*keys) is True:
            message = f"{keys[0]} counts only in managed settings, so it restricts nothing here."
            fix = remedy(setup, file, f"Remove {keys[0]}", file.drop(keys))
            yield Finding("managed-only-key", "warning", file, "Key for managed settings", message, fix=fix)


def keys_too_new(setup: Setup) -> Iterator[Finding]:
    def finding(file: SettingsFile, name: str, effect: str) -> Finding:
        message = f"Claude Code {setup.release} {effect}. Upgrade it with `claude update`."
        return Finding("key-too-new", "warning", file, f"{name} needs a newer client", message, name)

    for file in setup.distinct_files:
        for keys, version in _INTRODUCED:
            if file.get(*keys) and setup.older_than(*version):
                release = ".".join(map(str, version))
                yield finding(file, keys[-1], f"ignores {keys[-1]}, which came in {release}")
    for section in merge(setup).values():
        marker = next((entry for entry in section.live if entry.is_defaults), None)
        if marker and not section.expands_defaults:
            effect = f"reads {DEFAULTS} as an ordinary rule, so the built-ins of {section.name} are off"
            yield finding(marker.file, f"{DEFAULTS} in {section.name}", effect)
