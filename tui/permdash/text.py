"""Untrusted text made fit to show: secrets masked, hidden characters made visible."""

import re
import unicodedata
from functools import lru_cache
from typing import Any

from permdash.masking.clipping import clip_json as clip_json
from permdash.masking.fields import argument_spans, field_secrecy, field_spans
from permdash.masking.names import Secrecy, secrecy_of
from permdash.masking.search import merged, secret_spans
from permdash.masking.shapes import is_generated, is_secret
from permdash.masking.source import Span

MASK = "•••"
_SHORTEST_CARRIED_OVER = 4
_LONGEST_REMEMBERED = 16_000

_HIDDEN_CATEGORIES = frozenset({"Cc", "Cf", "Cs", "Co", "Zl", "Zp", "Zs"})
# Letters and marks by category, yet they draw nothing.
_BLANKS = "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0e\uffa0\U000e0100-\U000e01ef]"

_recent_spans = lru_cache(maxsize=32)(secret_spans)


def _spans_in(text: str) -> list[Span]:
    """A call is asked about again for its act, and names recur. The list is shared, so leave it unchanged."""
    return _recent_spans(text) if len(text) <= _LONGEST_REMEMBERED else secret_spans(text)


def secrets_in(text: str) -> list[str]:
    return [text[start:end] for start, end in _spans_in(text)]


def mask(text: str) -> str:
    spans = _spans_in(text)
    return _masked(text, spans) if spans else text


def mask_part(part: str, whole: str) -> str:
    """Mask a piece of a text, in which only the rest may show what is secret: `echo VALUE | sudo -S`."""
    spans = secret_spans(part)
    for secret in set(secrets_in(whole)):
        if len(secret) >= _SHORTEST_CARRIED_OVER and secret in part:
            # Only a word of its own, so that a password such as `shop` does not hide `shop.example`.
            alone = rf"(?<![\w./@-]){re.escape(secret)}(?![\w./@-])"
            spans += (found.span() for found in re.finditer(alone, part) if found.start())
    return _masked(part, merged(spans))


@lru_cache(maxsize=256)
def _masked_key(key: str) -> str:
    return mask(key)


def _masked(text: str, spans: list[Span]) -> str:
    pieces: list[str] = []
    shown_from = 0
    for start, end in spans:
        pieces += text[shown_from:start], MASK
        shown_from = end
    return "".join(pieces) + text[shown_from:]


def mask_json(value: Any, key: str = "") -> Any:
    """Mask every string in a JSON value, also those that only their key marks as secret."""
    return _masked_json(value, key, secrecy_of(key))


def _masked_json(value: Any, key: str, secrecy: Secrecy) -> Any:
    if isinstance(value, str):
        return _masked(value, field_spans(value, secrecy)) if secrecy else mask(value)
    if isinstance(value, dict):
        return {
            _masked_key(name): _masked_json(item, name, field_secrecy(value, name, key))
            for name, item in value.items()
        }
    if isinstance(value, list):
        if not secrecy and (spans := argument_spans(value)):
            return list(map(_masked, value, spans))
        return [_masked_json(item, key, secrecy) for item in value]
    if isinstance(value, int) and secrecy is Secrecy.CERTAIN and field_spans(str(value), secrecy):
        return MASK
    return value


def names_a_secret(key: str) -> bool:
    return secrecy_of(key) is Secrecy.CERTAIN


def could_be_secret(word: str) -> bool:
    """Stricter than masking, for a value that would be written into a rule: its shape is enough."""
    if secret_spans(word) or is_generated(word):
        return True
    return any(is_secret(part, Secrecy.POSSIBLE) for part in re.split(r"[\s/=:,]", word) if part)


def _is_hidden(character: str) -> bool:
    hidden = unicodedata.category(character) in _HIDDEN_CATEGORIES or re.match(_BLANKS, character)
    return bool(hidden) and character != "\u3000"


def _code_point(found: re.Match[str]) -> str:
    return f"‹U+{ord(found[0]):04X}›"


def _spell_out(found: re.Match[str]) -> str:
    return _code_point(found) if _is_hidden(found[0]) else found[0]


def visible(text: str) -> str:
    """Spell out control, bidi and zero-width characters. Line feeds and tabs stay."""
    return re.sub(r"[^\n\t -~]", _spell_out, text)


def editable(text: str) -> str:
    """Visible, in a form that `from_editable` turns back exactly."""
    return visible(re.sub(r"‹(?=U\+)", _code_point, text))


def from_editable(text: str) -> str:
    return re.sub(r"‹U\+((?:10|[0-9A-F])?[0-9A-F]{4})›", lambda found: chr(int(found[1], 16)), text)


def safe(text: str, *, reveal: bool = False) -> str:
    return visible(text if reveal else mask(text)).replace("\t", "⇥")


def safe_line(text: str, *, reveal: bool = False) -> str:
    return safe(text, reveal=reveal).replace("\n", "↵")
