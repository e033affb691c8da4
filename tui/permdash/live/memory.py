"""Keeping a pane that runs all day small."""

import sys
from contextlib import suppress


def return_large_blocks_to_the_system() -> None:
    """After freeing one huge row, glibc would keep blocks of that size for good."""
    if sys.platform == "linux":
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            trim_threshold, mmap_threshold = -1, -3
            for option in (trim_threshold, mmap_threshold):
                ctypes.CDLL(None).mallopt(option, 1 << 20)
