"""Searching bytes. stringzilla is faster, but it is installed only where it has wheels."""

from collections.abc import Callable

find: Callable[..., int]
rfind: Callable[..., int]
try:
    from stringzilla import find, rfind  # type: ignore[import-not-found,no-redef]
except ImportError:
    find, rfind = bytes.find, bytes.rfind

__all__ = ["find", "rfind"]
