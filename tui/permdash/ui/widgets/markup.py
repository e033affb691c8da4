"""What the pane draws, as plain values. Text is never parsed, so it cannot act as markup."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Role = Literal[
    "plain", "strong", "muted", "accent", "good", "warning", "bad", "key", "code", "gone", "active", "marked"
]


class Span(NamedTuple):
    """Secrets are masked span by span, so one field belongs in one span."""

    text: str
    role: Role = "plain"
    masked: str | None = None
    """Shown until secrets are revealed, where only the context tells that the text holds one."""
    shorten: Callable[[str, int], str] | None = None
    """Fits the text into so many cells of a row, in place of cutting its end."""


class Line(NamedTuple):
    """One row of the screen. The left side is cut to make room for the right."""

    left: Sequence[Span]
    right: Sequence[Span] = ()


@dataclass(frozen=True)
class Para:
    """Wrapped text, hanging from a label."""

    spans: Sequence[Span] = ()
    label: Span | None = None


GAP = Para()


def para(text: str, role: Role = "plain") -> Para:
    return Para((Span(text, role),))


def field(name: str, text: str, role: Role = "plain") -> Para:
    return Para((Span(text, role),), Span(f"{name:<7} ", "muted"))


def bullet(mark: str, text: str, role: Role = "plain") -> Para:
    return Para((Span(text, role),), Span(f"{mark} ", role))


def caution(text: str) -> Para:
    return bullet("!", text, "warning")
