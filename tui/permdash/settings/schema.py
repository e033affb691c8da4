"""The part of Claude Code's settings schema that permdash checks without asking the client."""

from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from permdash.claude.modes import Mode

_STRICT = ConfigDict(strict=True)
_Disable = Literal["disable"]
_EXPECTED = {
    "list_type": "a list",
    "dict_type": "an object",
    "string_type": "a string",
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a whole number",
    "multiple_of": "a whole number",
    "greater_than": "at least 1",
}


@with_config(_STRICT)
class _AutoMode(TypedDict, total=False):
    allow: list[str]
    soft_deny: list[str]
    hard_deny: list[str]
    environment: list[str]
    classifyAllShell: bool


@with_config(_STRICT)
class _Permissions(TypedDict, total=False):
    allow: list[Any]
    ask: list[Any]
    deny: list[Any]
    additionalDirectories: list[str]
    defaultMode: Literal[Mode, "manual"]
    disableAutoMode: _Disable
    disableBypassPermissionsMode: _Disable


@with_config(_STRICT)
class _Sandbox(TypedDict, total=False):
    enabled: bool


@with_config(_STRICT)
class _Settings(TypedDict, total=False):
    autoMode: _AutoMode
    permissions: _Permissions
    sandbox: _Sandbox
    disableAutoMode: _Disable
    allowManagedPermissionRulesOnly: bool
    env: dict[Any, Any]
    model: str
    apiKeyHelper: str
    cleanupPeriodDays: Annotated[float, Field(gt=0, multiple_of=1)]
    schema: Annotated[str, Field(alias="$schema")]


_SETTINGS = TypeAdapter(_Settings)


def first_violation(data: dict[str, Any]) -> tuple[tuple[str, ...], str] | None:
    """The keys of a value that makes the client discard a file, and what it should be."""
    try:
        _SETTINGS.validate_python(data)
    except ValidationError as failure:
        error = failure.errors(include_input=False)[0]
        keys = tuple(key for key in error["loc"] if isinstance(key, str))
        subject = ".".join(keys) if len(keys) == len(error["loc"]) else f"each entry of {'.'.join(keys)}"
        expected = _EXPECTED.get(error["type"]) or error["msg"].removeprefix("Input should be ")
        return keys, f"{subject} must be {expected}".replace("'", '"')
    return None
