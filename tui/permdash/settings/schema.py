"""The part of Claude Code's settings schema that permdash checks without asking the client."""

from collections.abc import Iterator
from typing import Any

from permdash.claude.client import SECTIONS
from permdash.claude.modes import MODES

Violation = tuple[tuple[str, ...], str]

_STRINGS = list[str]
_DISABLE = ("disable",)
# A type, the allowed values, or the keys of an object. `int` is a whole number from 1 on.
SCHEMA: dict[str, Any] = {
    "autoMode": {
        **dict.fromkeys(SECTIONS, _STRINGS),
        "classifyAllShell": bool,
    },
    "permissions": {
        **dict.fromkeys(("allow", "ask", "deny"), list),
        "additionalDirectories": _STRINGS,
        "defaultMode": (*MODES, "manual"),
        "disableAutoMode": _DISABLE,
        "disableBypassPermissionsMode": _DISABLE,
    },
    "sandbox": {"enabled": bool},
    "disableAutoMode": _DISABLE,
    "allowManagedPermissionRulesOnly": bool,
    "env": dict,
    "model": str,
    "apiKeyHelper": str,
    "cleanupPeriodDays": int,
    "$schema": str,
}
LIST_KEYS = tuple(
    (block, name)
    for block in ("autoMode", "permissions")
    for name, wanted in SCHEMA[block].items()
    if wanted in (list, _STRINGS)
)
"""Where the lists of rules and of directories are."""
_TYPE_NAMES = {list: "a list", dict: "an object", str: "a string", bool: "true or false"}


def first_violation(data: dict[str, Any]) -> Violation | None:
    """The keys of a value that makes the client discard a file, and what it should be."""
    return next(_violations(data, SCHEMA, ()), None)


def _violations(value: Any, wanted: Any, keys: tuple[str, ...]) -> Iterator[Violation]:
    subject = ".".join(keys)
    if expected := _expected_instead(value, wanted):
        yield keys, f"{subject} must be {expected}"
    elif wanted is _STRINGS and not all(isinstance(item, str) for item in value):
        yield keys, f"each entry of {subject} must be a string"
    elif isinstance(wanted, dict):
        for key in filter(value.__contains__, wanted):
            yield from _violations(value[key], wanted[key], (*keys, key))


def _expected_instead(value: Any, wanted: Any) -> str | None:
    """None if the value fits, whatever it holds."""
    if isinstance(wanted, tuple):
        *others, last = (f'"{choice}"' for choice in wanted)
        return None if value in wanted else " or ".join(filter(None, (", ".join(others), last)))
    if wanted is int:
        if type(value) not in (int, float) or value % 1:
            return "a whole number"
        return None if value > 0 else "at least 1"
    if isinstance(wanted, dict):
        wanted = dict
    elif wanted is _STRINGS:
        wanted = list
    return None if isinstance(value, wanted) else _TYPE_NAMES[wanted]
