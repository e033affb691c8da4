"""The smallest changes to a JSON text that make it hold new data, in the text's own style."""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from permdash.settings.document import DECODER

_SPACE = re.compile(r"[ \t\r\n]*")


class Splice(NamedTuple):
    start: int
    old: str
    new: str


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


def splice(text: str, splices: Sequence[Splice]) -> tuple[str, tuple[Splice, ...]]:
    """Apply splices, which are in order and do not overlap. Also gives those that take them back."""
    pieces: list[str] = []
    inverse = []
    copied_to = shift = 0
    for start, old, new in splices:
        pieces += text[copied_to:start], new
        inverse.append(Splice(start + shift, new, old))
        copied_to = start + len(old)
        shift += len(new) - len(old)
    return "".join(pieces) + text[copied_to:], tuple(inverse)


def splices_between(text: str, old: dict[str, Any], new: dict[str, Any]) -> list[Splice]:
    """The splices that make `text`, which parses to `old`, parse to `new`."""
    style = _Style(text)
    if not text.strip():
        return [Splice(0, text, style.render(new, "") + style.newline)] if new else []
    return sorted(style.changes(_skip(text, 0), old, new), key=lambda each: (each.start, len(each.old)))


def canonical(value: Any) -> str:
    """Equal for equal JSON values; unlike `==`, it tells `1` from `true`."""
    return f"'{value}" if isinstance(value, str) else json.dumps(value, sort_keys=True)


def _skip(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    return space.end() if space else position


def _members(text: str, opening: int) -> tuple[list[_Member], int]:
    """The members of the list or object that opens here, and where it closes."""
    members = []
    position = _skip(text, opening + 1)
    while text[position] not in "]}":
        start, key = position, ""
        if text[opening] == "{":
            key, position = DECODER.raw_decode(text, position)
            position = _skip(text, _skip(text, position) + 1)
        end = DECODER.raw_decode(text, position)[1]
        members.append(_Member(key, start, position, end))
        position = _skip(text, end)
        if text[position] == ",":
            position = _skip(text, position + 1)
    return members, position


def differences(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int, int, int]]:
    """Each stretch that differs, as its start and end in `old` and in `new`. Linear, unlike difflib.

    Additions, removals and the move of one entry are found exactly.
    """
    surplus = Counter(old)
    surplus.subtract(new)
    at = new_at = start = new_start = 0
    while at < len(old) and new_at < len(new):
        was, now = old[at], new[new_at]
        if was == now:
            if (start, new_start) != (at, new_at):
                yield start, at, new_start, new_at
            start, new_start = at, new_at = at + 1, new_at + 1
        elif surplus[was] > 0 or (surplus[now] >= 0 and now in old[at + 1 : at + 2]):
            surplus[was] -= 1
            at += 1
        else:
            surplus[now] += 1
            new_at += 1
    if (start, new_start) != (len(old), len(new)):
        yield start, len(old), new_start, len(new)


class _Style:
    def __init__(self, text: str) -> None:
        self.text = text
        self.newline = "\r\n" if "\r\n" in text else "\n"
        indented = re.search(r'\n([ \t]*)"', text)
        self.unit = indented[1] if indented else "  "
        self.one_line = '"' in text and not indented
        self.gap = "" if re.match(r'\s*\{\s*"[^"]*":\S', text) else " "

    def render(self, value: Any, indent: str | None) -> str:
        """`indent` is that of the line that the value starts on; None keeps it on that line."""
        if indent is None:
            text = json.dumps(value, ensure_ascii=False, separators=("," + self.gap, ":" + self.gap))
        else:
            text = json.dumps(value, ensure_ascii=False, indent=self.unit, separators=(",", ":" + self.gap))
            text = text.replace("\n", self.newline + indent)
        return re.sub("[\ud800-\udfff]", lambda found: f"\\u{ord(found[0]):04x}", text)

    def changes(self, opening: int, old: Any, new: Any) -> Iterator[Splice]:
        members, closing = _members(self.text, opening)
        indent = self._member_indent(opening, members)
        if isinstance(old, list):
            before: list[Hashable] = list(map(canonical, old))
            after: list[Hashable] = list(map(canonical, new))
            # An entry that only moves keeps its spelling.
            spelt = {each: self.text[at.start : at.end] for each, at in zip(before, members, strict=True)}
            texts = [spelt.get(each) or self.render(v, indent) for each, v in zip(after, new, strict=True)]
        else:
            added = [key for key in new if key not in old]
            before = list(range(len(members)))
            after = [index for index, member in enumerate(members) if member.key in new]
            texts = [self.text[each.start : each.end] for each in members if each.key in new]
            after += added
            texts += [f"{self.render(key, None)}:{self.gap}{self.render(new[key], indent)}" for key in added]
            # Of duplicate keys, the last is the one in effect.
            for key, member in {member.key: member for member in members}.items():
                if key in new and key in old and canonical(old[key]) != canonical(new[key]):
                    yield from self._value_changes(member, old[key], new[key], indent)
        for first, last, new_start, new_end in differences(before, after):
            start, end, text = self._swap(opening, closing, members, first, last, texts[new_start:new_end])
            yield Splice(start, self.text[start:end], text)

    def _value_changes(self, member: _Member, old: Any, new: Any, indent: str | None) -> Iterator[Splice]:
        start = member.value_start
        if type(old) is type(new) and isinstance(old, list | dict):
            yield from self.changes(start, old, new)
        else:
            yield Splice(start, self.text[start : member.end], self.render(new, indent))

    def _swap(
        self, opening: int, closing: int, members: list[_Member], first: int, last: int, texts: list[str]
    ) -> tuple[int, int, str]:
        """The span and text that put `texts` in the place of `members[first:last]`."""
        indent = self._member_indent(opening, members)
        comma = "," + (self.gap if indent is None else self.newline + indent)
        joined = comma.join(texts)
        if not members and indent is not None:
            closer = self.newline + self._line_indent(opening)
            return opening + 1, closing, self.newline + indent + joined + closer
        if not members or (not texts and last - first == len(members)):
            return opening + 1, closing, joined
        if texts and last > first:
            return members[first].start, members[last - 1].end, joined
        if last < len(members):
            return members[first].start, members[last].start, joined + comma if texts else ""
        return members[first - 1].end, members[-1].end, comma + joined if texts else ""

    def _member_indent(self, opening: int, members: list[_Member]) -> str | None:
        """None where the members share a line."""
        if not members:
            return None if self.one_line else self._line_indent(opening) + self.unit
        last = members[-1].start
        return self._line_indent(last) if "\n" in self.text[opening:last] else None

    def _line_indent(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip(" \t"))]
