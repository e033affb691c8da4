"""The part of a long history that is loaded: one of its ends, growing as the person moves inward."""

from dataclasses import dataclass

from permdash.denials.model import Query, Row
from permdash.history.catalogue import Catalogue

_STEP = 100


@dataclass
class Window:
    oldest: bool = False
    limit: int = _STEP

    def rows(self, catalogue: Catalogue, query: Query) -> list[Row]:
        rows = catalogue.rows(query, self.limit, oldest=self.oldest)
        # With everything loaded, new rows belong in view again.
        self.oldest &= self.is_full(len(rows))
        return rows

    def is_full(self, loaded: int) -> bool:
        return loaded >= self.limit

    def grow_if_near(self, cursor: int, loaded: int, page: int) -> bool:
        """Whether the cursor is within a page of rows that may not be loaded."""
        near = self.is_full(loaded) and (cursor if self.oldest else loaded - 1 - cursor) < page
        self.limit += _STEP if near else 0
        return near
