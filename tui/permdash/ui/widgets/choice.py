"""One of a few words, shown in a row and changed with a key."""

from collections.abc import Sequence
from dataclasses import dataclass

from permdash.ui.widgets.markup import Para, Span


@dataclass
class Choice:
    label: str
    options: Sequence[str]
    value: str

    def advance(self) -> None:
        self.value = self.options[(self.options.index(self.value) + 1) % len(self.options)]

    def paragraph(self) -> Para:
        spans: list[Span] = []
        for option in self.options:
            spans += Span(option, "active" if option == self.value else "muted"), Span(" ")
        return Para(spans, Span(f"{self.label}  " if self.label else "", "muted"))
