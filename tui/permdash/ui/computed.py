"""A list whose rows take a thread to work out."""

import asyncio
from collections.abc import Sequence

from permdash.ui.frame.browser import Browser
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.markup import Para, para
from permdash.ui.widgets.rows import Item

_PATIENCE_SECONDS = 0.25


class Computed(Browser):
    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.computed: Sequence[Item] | None = None
        self._first_rows = asyncio.Event()

    def compute(self) -> Sequence[Item]:
        """Runs in a thread, at first and whenever the settings change."""
        raise NotImplementedError

    def when_empty(self) -> list[Para]:
        return []

    def settings_changed(self) -> None:
        self.in_background("rows", self.compute, self._take)

    def _take(self, rows: Sequence[Item]) -> None:
        self.computed = rows
        self._first_rows.set()
        self.reload()

    async def opened(self) -> None:
        """Keys typed ahead find the rows there, unless those are slow to come."""
        try:
            await asyncio.wait_for(self._first_rows.wait(), _PATIENCE_SECONDS)
        except TimeoutError:
            self.reload()

    def items(self) -> Sequence[Item]:
        return self.matching(self.computed or ())

    def placeholder(self) -> list[Para]:
        return [para("Looking…", "muted")] if self.computed is None else self.when_empty()
