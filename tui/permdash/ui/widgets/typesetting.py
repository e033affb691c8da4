"""Spans as rows of the screen: masked, made visible, and cut or wrapped."""

import re
import string
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rich.cells import cell_len, chop_cells

from permdash.text import safe, safe_line, secrets_in
from permdash.ui.widgets.markup import Line, Para, Span

MAX_SHOWN = 100_000
_LONGEST_TOKEN = 200
_LONGEST_CACHED = 1000
# A row may end after any Chinese or Japanese character, but not before closing punctuation.
_UNSPACED = r"\u2e80-\ua4cf\uf900-\ufaff\uff00-\uff60\U0001f300-\U0003ffff"
_WORDS = rf"\n|(?:[^\s{_UNSPACED}]+|[^\n])[、。，．！？）」』】ー”]{{0,3}} ?"


def _clipped(text: str, limit: int) -> str:
    """Cut between words, because half a secret would not be recognised and masked."""
    if len(text) <= limit:
        return text
    head, tail = text[: limit - _LONGEST_TOKEN], text[limit - _LONGEST_TOKEN : limit]
    return head + tail.rstrip(string.ascii_letters + string.digits + "_-")


def _counting_padding(text: str) -> str:
    """Long blank runs become a count, so that they cannot push what follows out of sight."""
    text = re.sub(r"[ ⇥\u3000]{32,}", lambda run: f" ‹{len(run[0]):,} spaces› ", text)
    return re.sub(
        r"\n(?:[ ⇥\u3000]*\n){3,}", lambda run: f"\n‹{run[0].count(chr(10)) - 1:,} blank lines›\n", text
    )


def is_too_long_to_show(paragraphs: Iterable[Para]) -> bool:
    return any(len(span.text) > MAX_SHOWN for paragraph in paragraphs for span in paragraph.spans)


def holds_secrets(paragraphs: Iterable[Para]) -> bool:
    spans = (span for paragraph in paragraphs for span in paragraph.spans)
    return any(span.masked not in (None, span.text) or secrets_in(span.text[:MAX_SHOWN]) for span in spans)


def wrap(paragraphs: Iterable[Para], width: int, reveal: bool = False) -> Iterator[list[Span]]:
    """Screen rows of safe spans, made as they are asked for."""
    for paragraph in paragraphs:
        spans = tuple(paragraph.spans)
        is_short = sum(len(span.text) for span in spans) < _LONGEST_CACHED
        yield from (_cached_rows if is_short else _labelled_rows)(paragraph.label, spans, width, reveal)


def _labelled_rows(
    label: Span | None, spans: Sequence[Span], width: int, reveal: bool
) -> Iterator[list[Span]]:
    first = Span(safe(label.text), label.role) if label else Span("")
    indent = Span(" " * cell_len(first.text))
    for number, row in enumerate(_rows(spans, max(2, width - len(indent.text)), reveal)):
        yield [indent if number else first, *row]


@lru_cache(maxsize=128)
def _cached_rows(label: Span | None, spans: tuple[Span, ...], width: int, reveal: bool) -> list[list[Span]]:
    return list(_labelled_rows(label, spans, width, reveal))


def _rows(spans: Sequence[Span], width: int, reveal: bool) -> Iterator[list[Span]]:
    row: list[Span] = []
    used = 0
    for raw, role, masked, _ in spans:
        text = raw if reveal or masked is None else masked
        kept = _clipped(text, MAX_SHOWN)
        rest = f" … {len(text) - len(kept):,} more characters" if len(kept) < len(text) else ""
        for found in re.finditer(_WORDS, _counting_padding(safe(kept, reveal=reveal)) + rest):
            word = found[0]
            # A word too long for any row, such as a URL, fills the rows that it crosses.
            for piece in word if cell_len(word.rstrip(" ")) > width else (word,):
                if piece == "\n" or used + cell_len(piece.rstrip(" ") or piece) > width + (piece == " "):
                    yield row
                    row, used = [], 0
                if piece != "\n":
                    used += cell_len(piece)
                    if row and row[-1].role == role:
                        piece = row.pop().text + piece
                    row.append(Span(piece, role))
    yield row


def fit(line: Line, width: int) -> list[Span]:
    """Safe spans exactly `width` cells wide."""
    return _fitted(tuple(line.left), tuple(line.right), width)


@lru_cache(maxsize=256)
def _fitted(whole_left: tuple[Span, ...], whole_right: tuple[Span, ...], width: int) -> list[Span]:
    left, right = _flattened(whole_left), _flattened(whole_right)
    right = _shrunk(right, width - min(width_of(left) + bool(left), width // 2))
    room = width - width_of(right)
    left = _cut(left, room - bool(right))
    return [*left, Span(" " * (room - width_of(left))), *right]


def width_of(spans: Iterable[Span]) -> int:
    return sum(cell_len(span.text) for span in spans)


def _flattened(spans: Sequence[Span]) -> list[Span]:
    return [Span(safe_line(_clipped(text, 2000)), role, None, shorten) for text, role, _, shorten in spans]


def _shrunk(spans: list[Span], width: int) -> list[Span]:
    """The longest span gives way, so that a count or an age beside it stays whole."""
    if (surplus := width_of(spans) - width) <= 0:
        return spans
    index, longest = max(enumerate(spans), key=lambda each: cell_len(each[1].text))
    shortened = _cut([longest], cell_len(longest.text) - surplus)
    return _cut([*spans[:index], *shortened, *spans[index + 1 :]], width)


def _cut(spans: list[Span], width: int) -> list[Span]:
    if width_of(spans) <= width:
        return spans
    kept: list[Span] = []
    for text, role, _, shorten in spans:
        if shorten and width > 8:
            text = shorten(text, width)
        if cell_len(text) >= width + bool(shorten):
            head = chop_cells(text[: width + 1], width - 1)[0] if width > 2 else ""
            return [*kept, Span(head + "…", role)] if width > 0 else kept
        kept.append(Span(text, role))
        width -= cell_len(text)
    return kept


def scrollbar(top: int, total: int, height: int) -> list[Span]:
    """A cell for each row; blank when everything is in view."""
    if total <= height:
        return [Span(" ")] * height
    length = max(1, height * height // total)
    start = round((height - length) * top / (total - height))
    return [Span("▐" if start <= row < start + length else " ", "muted") for row in range(height)]
