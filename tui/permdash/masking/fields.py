"""Secrets in JSON, where a string's key, or its neighbour, says what it is."""

from typing import Any

from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.nearby import holds_secrets_by_name
from permdash.masking.search import merged, secret_spans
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


def field_spans(value: str, secrecy: Secrecy) -> list[Span]:
    """Where the secrets are in a string whose key has this secrecy."""
    if not is_secret(value[:300], secrecy) or regex(rf"{COMMAND} +[-/~.]").match(value):
        return secret_spans(value)
    if secrecy < Secrecy.CERTAIN and regex(r"\s").search(value):
        return secret_spans(value)
    if regex(r"\$[({]|`.*`|^\$[A-Z_]+$").search(value[:300]):
        literal = list(literal_parts_between(Source(value), 0, len(value)))
        return literal + [span for span in secret_spans(value) if not literal or span[0] > literal[-1][1]]
    return [(0, len(value))]


def field_secrecy(fields: dict[str, Any], key: str, outer_key: str) -> Secrecy:
    """In `{"name": "DB_PASSWORD", "value": …}`, the name that counts is beside the value."""
    if key not in _VALUE_KEYS:
        return secrecy_of(key) or (Secrecy.LIKELY if holds_secrets_by_name(outer_key) else Secrecy.NONE)
    labels = (label[:200] for label in map(fields.get, _LABEL_KEYS) if isinstance(label, str))
    # A form's field is described in words, as in "Password input".
    names = (regex(r"(?i)\W(?:input|field|box|textbox)\b").sub("", label) for label in labels)
    return max(map(secrecy_of, (outer_key, *names)))


def argument_spans(items: list[Any]) -> list[list[Span]] | None:
    """For a command's arguments or a name and its value, the secrets of each item. Otherwise None."""
    if not all(isinstance(item, str) for item in items):
        return None
    is_pair = len(items) == 2 and regex(r"\w[\w-]*").fullmatch(items[0])
    if is_pair and secrecy_of(items[0]) and not secrecy_of(items[1]):
        return [secret_spans(items[0]), field_spans(items[1], secrecy_of(items[0]))]
    if not any(item.startswith("-") for item in items):
        return None
    words = [f"'{item}'" if regex(r"[\s;&|<>()]").search(item) else item for item in items]
    pending = secret_spans(" ".join(words))[::-1]
    spans, position = [], 0
    for item, word in zip(items, words, strict=True):
        start, own = position + (word != item), secret_spans(item)
        position += len(word) + 1
        while pending and pending[-1][0] < position:
            begin, end = pending.pop()
            own.append((max(begin - start, 0), min(end - start, len(item))))
        spans.append(merged(own))
    return spans
