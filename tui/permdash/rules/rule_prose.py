"""Reads the prose of auto mode rules: what an approval must name, and which rule a block's reason names."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from permdash.rules.auto_mode import Rule, Section

# As in `Label [terms — **must name:** the target]: description`.
_CLAUSE = r" ?\[[^\[\]]{0,200}?must name:\** ?([^\[\]]{1,1000})\]"
_TERMS = re.compile(rf"\A([^:\[\n]{{1,200}}?){_CLAUSE}", re.IGNORECASE)
_EMPHASIS = re.compile(r"(?<![\w/*.])\*\*(?=[\w`\"(])([^*\n]+)(?<=[^\s/])\*\*(?![\w/*])")
# Punctuation is kept, so that a name cannot span two clauses. Scripts without spaces split by letter.
_WORD = re.compile(r"[A-Za-z0-9']+|[^\W_]|[.,;:!?]")
_NEGATIONS = (["not"], ["isn't"], ["no"], ["nor"], ["than"])
_LONGEST_REASON = 4000


class Mention(NamedTuple):
    rule: Rule
    by_name: bool
    """Written as a name. Otherwise the reason may only happen to use the same words."""


def consent_clause(text: str) -> str | None:
    """A sentence that says what the person's approval must name to clear this rule."""
    found = _TERMS.match(text)
    wanted = found[2].replace("*", "").strip(" .") if found else ""
    if not wanted:
        return None
    verb = "say" if wanted.startswith("that this ") else "name"
    return f"Your approval must {verb} {wanted}."


def plain_text(text: str) -> str:
    """A rule's text without its leading `must name` clause and its marks of emphasis."""
    text = re.sub(_CLAUSE, r" (approval must name \1)", _TERMS.sub(r"\1", text))
    return _EMPHASIS.sub(r"\1", text)


def rule_mentioned(sections: dict[str, Section], reason: str) -> Mention | None:
    """The blocking rule that a reason names: a hard one before a soft one, and then the first in the reason.

    A soft rule counts only by name, since taking a hard block for a soft one would offer ways around it.
    """
    words = _WORD.findall(reason[:_LONGEST_REASON])
    folded = [word.casefold() for word in words]
    ranked = []
    for rule in (*sections["hard_deny"].rules, *sections["soft_deny"].rules):
        soft = rule.section == "soft_deny"
        name = _WORD.findall(re.sub(r" \(\w+\)$|\.$", "", rule.label))
        for start in _positions([word.casefold() for word in name], folded):
            by_name = _is_written_as_a_name(name, words, start)
            if by_name or not soft:
                ranked.append(((not by_name, soft, start, -len(name)), Mention(rule, by_name)))
    return min(ranked, key=lambda each: each[0])[1] if ranked else None


def _positions(name: list[str], words: list[str]) -> Iterator[int]:
    """Where these words stand in a row, and are not denied."""
    if not name or name[0] not in words:
        return
    for start in range(len(words)):
        if words[start : start + len(name)] == name and words[start - 1 : start] not in _NEGATIONS:
            yield start


def _is_written_as_a_name(name: list[str], words: list[str], start: int) -> bool:
    end = start + len(name)
    following = "".join(words[end : end + 1]).casefold()
    if following == "rule" or (following == ":" and start == 0):
        return True
    pairs = zip(name, words[start:end], strict=True)
    # One capitalised word may just begin a sentence.
    return len(name) > 1 and all(used[0].isupper() for own, used in pairs if own[0].isupper())
