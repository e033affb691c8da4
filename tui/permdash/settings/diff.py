"""What a plan changes in a file, entry by entry."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from permdash.settings.entries import Keys
from permdash.settings.splicing import Splice, canonical, differences

_LONGEST_LEAD = 200
_STRING_VALUE = r'("\s*:\s*)"(?:[^"\\]|\\.)*"'


class DiffLine(NamedTuple):
    mark: Literal["keys", "+", "-", " "]
    text: str


def diff(old: dict[str, Any], new: dict[str, Any], keys: Keys = ()) -> Iterator[DiffLine]:
    for key in old | new:
        was, now = old.get(key), new.get(key)
        if (key in old) == (key in new) and canonical(was) == canonical(now):
            continue
        present = [side[key] for side in (old, new) if key in side]
        if any(present) and all(isinstance(value, dict) for value in present):
            yield from diff(was or {}, now or {}, (*keys, key))
            continue
        yield DiffLine("keys", ".".join((*keys, key)))
        if any(present) and all(isinstance(value, list) for value in present):
            yield from _list_diff(was or [], now or [])
            continue
        if key in old:
            yield DiffLine("-", json.dumps(was, ensure_ascii=False))
        if key in new:
            yield DiffLine("+", json.dumps(now, ensure_ascii=False))


def text_diff(text: str, splices: Sequence[Splice]) -> Iterator[DiffLine]:
    """For a change that leaves the data as it is. Each splice is shown after the start of its line."""
    line_number, counted_to = 1, 0
    for start, old, new in splices:
        line_number, counted_to = line_number + text.count("\n", counted_to, start), start
        # All of the line or none, since a cut could part a secret from what marks it.
        _, line_start, lead = text[max(0, start - _LONGEST_LEAD) : start].rpartition("\n")
        # A key's value is left out: in `env` or a hook's headers it is often a secret.
        lead = re.sub(_STRING_VALUE, r'\1"…"', lead) if line_start else ""
        yield DiffLine("keys", f"line {line_number}")
        if was := (lead + old).strip():
            yield DiffLine("-", was)
        if now := (lead + new).strip():
            yield DiffLine("+", now)


def _list_diff(old: list[Any], new: list[Any]) -> Iterator[DiffLine]:
    before, after = list(map(canonical, old)), list(map(canonical, new))
    # A change of order alone means nothing without the neighbours.
    reordered = sorted(before) == sorted(after)
    shown_to = None
    for start, end, new_start, new_end in differences(before, after):
        if reordered and shown_to is not None:
            yield from (DiffLine(" ", _entry(value)) for value in old[shown_to:start])
        yield from (DiffLine("-", _entry(value)) for value in old[start:end])
        yield from (DiffLine("+", _entry(value)) for value in new[new_start:new_end])
        shown_to = end


def _entry(value: Any) -> str:
    plain = isinstance(value, str) and value and value == value.strip()
    return str(value) if plain else json.dumps(value, ensure_ascii=False)
