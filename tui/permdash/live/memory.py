"""Keeping a pane that runs all day small."""

import sys
from contextlib import suppress


def return_large_blocks_to_the_system() -> None:
    """Otherwise glibc keeps a heap for each thread, and blocks the size of the largest row ever freed."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            trim_threshold, mmap_threshold, most_arenas = -1, -3, -8
            for option, value in ((trim_threshold, 1 << 20), (mmap_threshold, 1 << 20), (most_arenas, 1)):
                ctypes.CDLL(None).mallopt(option, value)
