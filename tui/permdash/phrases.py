"""Counts, ages and paths as people write them."""

from pathlib import Path


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def short_path(path: Path | str) -> str:
    """A path with the home folder written as `~`."""
    home = Path.home()
    return str("~" / Path(path).relative_to(home)) if Path(path).is_relative_to(home) else str(path)


def age(seconds: float) -> str:
    for unit, length in (("d", 86400), ("h", 3600), ("m", 60)):
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def word_set(text: str) -> frozenset[str]:
    """A set written as a paragraph of words."""
    return frozenset(text.split())
