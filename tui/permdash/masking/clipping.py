"""Cuts a JSON value down to a size that is quick to mask, since other threads wait meanwhile."""

from itertools import islice
from typing import Any

_ITEM_COST = 16
_SHORT = 200
_DEEPEST = 40


def clip_json(value: Any, budget: int = 16_000) -> Any:
    """The value, cut to about `budget` characters in all. It is equal to `value` if that fits.

    A long field leaves room for the short ones after it, such as the path of a file to write.
    """
    return value if _plainly_fits(value, budget) else _clip(value, budget, 0)[0]


def _plainly_fits(value: Any, budget: int) -> bool:
    """For a text, and for an object without nesting, which most calls are."""
    if not isinstance(value, dict):
        return isinstance(value, str) and len(value) <= budget
    room = budget // 2
    for name, item in value.items():
        if len(name) > _SHORT or isinstance(item, (dict, list)):
            return False
        room -= len(name) + _ITEM_COST + (len(item) if isinstance(item, str) else 0)
    return room > 0


def _clip(value: Any, budget: int, depth: int) -> tuple[Any, int]:
    """The clipped value, and how much of the budget it took."""
    if isinstance(value, str):
        kept = value if len(value) <= max(budget, _SHORT) else _clip_text(value, max(budget, _SHORT))
        return kept, len(kept)
    if not isinstance(value, dict | list):
        return value, 0
    is_object = isinstance(value, dict)
    pairs = value.items() if isinstance(value, dict) else (("", item) for item in value)
    kept_pairs: list[tuple[str, Any]] = []
    spent = 0
    for name, item in islice(pairs, 0 if depth > _DEEPEST else None):
        if spent >= budget:
            break
        reserved = min(budget // 4, (len(value) - len(kept_pairs) - 1) * _SHORT) if is_object else 0
        name = _clip(name, 0, depth)[0]
        item, cost = _clip(item, budget - spent - reserved, depth + 1)
        kept_pairs.append((name, item))
        spent += cost + len(name) + _ITEM_COST
    if left_out := len(value) - len(kept_pairs):
        kept_pairs.append(("…", f"… {left_out} more"))
    return dict(kept_pairs) if is_object else [item for _, item in kept_pairs], spent


def _clip_text(text: str, limit: int) -> str:
    # The cut falls between words, since half a secret may not be recognised.
    cut = max(text.rfind(separator, 0, limit) for separator in " \n\"'")
    kept = text[: cut + 1] if cut > limit - 1000 and cut > 0 else text[:limit]
    return f"{kept} … {len(text)} characters"
