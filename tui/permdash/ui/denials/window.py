"""The part of a long history that is loaded: one of its ends, growing as the person moves inward."""

from typing import NamedTuple

_STEP = 100


class Window(NamedTuple):
    oldest: bool = False
    limit: int = _STEP

    def is_full(self, loaded: int) -> bool:
        return loaded >= self.limit

    def grown_if_near(self, top: int, loaded: int, page: int) -> "Window":
        """Larger, if the rows in view are within a page of rows that may not be loaded."""
        distance = top if self.oldest else loaded - top - page
        return self._replace(limit=self.limit + _STEP) if self.is_full(loaded) and distance < page else self
