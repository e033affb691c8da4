"""Whether a later call is the denied one respelt, and how the two differ."""

import json
import re
from difflib import SequenceMatcher

from permdash.claude.calls import Call
from permdash.denials.act.model import Act
from permdash.denials.act.ranking import act_of, acts_of
from permdash.denials.act.shortening import Role, roles_in
from permdash.denials.model import Denial
from permdash.text import mask, mask_json

_LEAST_SHARED = 0.7
_MOST_WORDS = 600
_LONGEST_CHANGE = 120


class SimilarCalls:
    def __init__(self, denial: Denial, call: Call) -> None:
        self._call = call
        self._act = act_of(call, denial.label, denial.reason)
        self._words = _words_of(self._act)

    @property
    def marker(self) -> bytes:
        """Bytes that every similar call holds."""
        if self._call.main_field == "command":
            text = " ".join(_fixed_words(self._words))
        else:
            text = self._call.target if self._call.main_field else self._call.tool
        return max(re.findall(r"[\w.-]{2,64}", text, re.ASCII), key=len, default="tool_use").encode()

    def includes(self, other: Call) -> bool:
        """A command must do the same act to the same target. Options and the rest of the call may differ."""
        if other.tool != self._call.tool:
            return False
        if other.main_field == "command":
            return any(map(self._is_same_act, acts_of(other)))
        if other.main_field and other.target != self._call.target:
            return False
        ours, theirs = _shown_words(self._call), _shown_words(other)
        if not other.main_field and _short_values(self._call) - _short_values(other):
            return False
        return SequenceMatcher(None, ours, theirs).ratio() >= _LEAST_SHARED

    def difference(self, other: Call) -> str:
        """Such as `with 2>&1; without --force`. Masked first, as a piece may not look like a secret."""
        ours, theirs = _shown_words(self._call), _shown_words(other)
        changes = [each for each in SequenceMatcher(None, ours, theirs).get_opcodes() if each[0] != "equal"]
        added = " … ".join(" ".join(theirs[start:end]) for *_, start, end in changes if end > start)
        dropped = " … ".join(" ".join(ours[start:end]) for _, start, end, *_ in changes if end > start)
        parts = [f"{lead} {_clipped(text)}" for lead, text in (("with", added), ("without", dropped)) if text]
        return "; ".join(parts) or "in spacing, or in a part that is not shown"

    def _is_same_act(self, act: Act) -> bool:
        if act.folder and self._act.folder and act.folder.strip("\"'") != self._act.folder.strip("\"'"):
            return False
        words = _words_of(act)
        if any(word.startswith(("--dry-run", "--help")) for word in set(words) ^ set(self._words)):
            return False
        return _only_adds_options(self._words, words) or _only_adds_options(words, self._words)


def _words_of(act: Act) -> list[str]:
    """Without wrappers and messages."""
    return [word.strip("\"'") for word, role in roles_in(act.text) if role not in (Role.SETTING, Role.TEXT)]


def _fixed_words(words: list[str]) -> list[str]:
    """Those that are neither an option nor possibly an option's value."""
    pairs = zip(("", *words), words, strict=False)
    return [word for before, word in pairs if not word.startswith(("-", "‹")) and not before.startswith("-")]


def _only_adds_options(words: list[str], longer: list[str]) -> bool:
    """Whether `longer` has every operand of `words`, and any other word is a new option or its value."""
    operands = [word for word in words if not word.startswith("-")]
    for before, word in zip(("", *longer), longer, strict=False):
        if operands and word == operands[0]:
            operands.pop(0)
        elif not word.startswith("-") and (not before.startswith("-") or before in words):
            return False
    return bool(words) and not operands


def _short_values(call: Call) -> set[str]:
    """Of an unknown tool's fields, those that are likely to say what it works on."""
    texts = (json.dumps([name, value]) for name, value in call.arguments.items())
    return {text for text in texts if len(text) < 80}


def _shown_words(call: Call) -> list[str]:
    fields = dict(call.arguments)
    main = fields.pop(call.main_field or "", "")
    rest = json.dumps(mask_json(fields), ensure_ascii=False)[1:-1]
    return f"{mask(str(main))} {rest}".split(maxsplit=_MOST_WORDS)[:_MOST_WORDS]


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_CHANGE else text[: _LONGEST_CHANGE - 1] + "…"
