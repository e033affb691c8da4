"""Counts, ages and paths as people write them."""

import os
from functools import lru_cache
from pathlib import Path


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_path(path: Path | str) -> str:
    """A path with the home folder written as `~`."""
    return _from_home(path, os.path.expanduser("~"))


@lru_cache(maxsize=256)
def _from_home(path: Path | str, home: str) -> str:
    return str("~" / Path(path).relative_to(home)) if Path(path).is_relative_to(home) else str(path)


def age(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def word_set(text: str) -> frozenset[str]:
    """A set written as a paragraph of words."""
    return frozenset(text.split())
