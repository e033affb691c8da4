"""Reads Claude Code's prompt box off a captured screen."""

import re
from typing import NamedTuple
from unicodedata import east_asian_width

from permdash.retry.carriers.base import Undeliverable

_STYLE = re.compile(r"\x1b\[[\d;:]*m")
# A dim suggestion may fill an empty box; the cursor then sits on its first character.
_SUGGESTION = re.compile(r"(?:\x1b\[7m(?:\x1b\[[\d;]*m)*[^\x1b](?:\x1b\[[\d;]*m)*?)?\x1b\[(?:0;)?2m.*")
_MARGIN = 2
_LEAST_SCROLLED = 100


class PromptBox(NamedTuple):
    text: str
    """What is in view, without white space, since wrapping changes that."""
    cursor_at_end: bool

    def holds_just(self, text: str) -> bool:
        """A tall box scrolls, and then shows only the end."""
        text = _unspaced(text)
        is_its_end = len(self.text) >= _LEAST_SCROLLED and text.endswith(self.text)
        return self.cursor_at_end and (self.text == text or is_its_end)

    def shows_part_of(self, text: str) -> bool:
        """A tall draft scrolls, and the person may have written around it."""
        text = _unspaced(text)
        return bool(self.text) and (self.text in text or text[:40] in self.text or text[-40:] in self.text)


def read_prompt_box(screen: str, column: int, row: int) -> PromptBox:
    """The main conversation's box, if the cursor is in it. `screen` is captured with its styles."""
    styled = screen.split("\n")
    lines = [_STYLE.sub("", line) for line in styled]
    rules = [number for number, line in enumerate(lines) if line.startswith("─")]
    top = max((number for number in rules if number < row), default=None)
    bottom = min((number for number in rules if number > row), default=None)
    if top is None or bottom is None or row in rules:
        raise Undeliverable("its prompt box is not in view")
    if "↑" not in lines[top] and not lines[top + 1].startswith(("❯", ">", "!")):
        raise Undeliverable("its prompt box is not in view")
    if lines[top + 1].startswith("!"):
        raise Undeliverable("its prompt box is in shell mode")
    if "Message @" in lines[top + 1]:
        raise Undeliverable("its prompt box is addressed to a subagent")
    typed = _STYLE.sub("", _SUGGESTION.sub("", styled[row]))[1:].strip()
    if bottom - top == 2 and column == _MARGIN and not typed:
        return PromptBox("", True)
    width = sum(2 if east_asian_width(each) in "WF" else 1 for each in lines[row].rstrip())
    # A box of blanks or empty lines is still somebody's draft.
    text = _unspaced("".join(lines[top + 1 : bottom])[1:]) or " "
    return PromptBox(text, row == bottom - 1 and column >= width)


def _unspaced(text: str) -> str:
    return "".join(text.split())
