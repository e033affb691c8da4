"""Secrets in JSON, where a string's key, or its neighbour, says what it is."""

from typing import Any

from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.search import secret_spans
from permdash.masking.shapes import COMMAND, is_secret
from permdash.masking.source import Source, Span, regex
from permdash.masking.values import literal_parts_between

_VALUE_KEYS = frozenset({"value", "Value", "text", "val", "ParameterValue", "data"})
_LABEL_KEYS = (
    "name",
    "Name",
    "key",
    "Key",
    "ParameterKey",
    "element",
    "selector",
    "label",
    "field",
    "variable",
)


def field_spans(key: str, value: str) -> list[Span]:
    """Where the secrets are in a string that is stored under this key."""
    secrecy = secrecy_of(key)
    if not is_secret(value[:300], secrecy) or regex(rf"{COMMAND} +[-/~.]").match(value):
        return secret_spans(value)
    if secrecy < Secrecy.CERTAIN and regex(r"\s").search(value):
        return secret_spans(value)
    if regex(r"\$[({]|`.*`|^\$[A-Z_]+$").search(value[:300]):
        literal = list(literal_parts_between(Source(value), 0, len(value)))
        return literal + [span for span in secret_spans(value) if not literal or span[0] > literal[-1][1]]
    return [(0, len(value))]


def field_name(fields: dict[str, Any], key: str, outer_key: str) -> str:
    """What a field is called. In `{"name": "DB_PASSWORD", "value": …}`, the value's name is beside it."""
    if key not in _VALUE_KEYS:
        return key
    for label in map(fields.get, _LABEL_KEYS):
        if isinstance(label, str):
            # A form's field is described in words, as in "Password input".
            name: str = regex(r"(?i)\W(?:input|field|box|textbox)\b").sub("", label[:200])
            if secrecy_of(name):
                return name
    return outer_key


def item_name(items: list[Any], index: int, key: str) -> str:
    """What an item of a list is called. In `["--password", …]`, it is the option before it."""
    previous = items[index - 1] if index else None
    if isinstance(previous, str) and regex(r"--[\w-]+").fullmatch(previous):
        is_a_value = isinstance(items[index], str) and not regex(rf"-|{COMMAND}").match(items[index])
        return previous if is_a_value else key
    return key
