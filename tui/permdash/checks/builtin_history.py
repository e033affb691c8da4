"""The built-in rules of the releases that permdash has met, and what changed between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import cached_property
from typing import Literal

from permdash.claude.client import SECTIONS, Builtins, parse_version
from permdash.rules.auto_mode import label_of
from permdash.state import Shelf, State

_RELEASES_KEPT = 12
_ALIKE = 0.6

Run = tuple[Literal["same", "old", "new"], str]


@dataclass(frozen=True)
class BuiltinChange:
    section: str
    was: str
    now: str

    @property
    def label(self) -> str:
        return label_of(self.now or self.was)

    @property
    def kind(self) -> Literal["added", "removed", "reworded"]:
        if not self.was:
            return "added"
        return "reworded" if self.now else "removed"

    @cached_property
    def words(self) -> tuple[Run, ...]:
        return tuple(run for run in _runs(self.was, self.now) if run[1])


def _shelf(state: State) -> Shelf:
    return state.shelf("builtins", _RELEASES_KEPT)


def remember(state: State, builtins: Builtins) -> None:
    """Raises `StateError`. Releases with the same rules count as one, so daily upgrades push none out."""
    shelf, rules = _shelf(state), {name: list(texts) for name, texts in builtins.rules.items()}
    if rules not in shelf.items().values():
        shelf.put(builtins.release, rules)


def known(state: State) -> list[Builtins]:
    """The built-ins of the releases met so far, oldest first. Raises `StateError`."""
    releases = [
        Builtins(release, {name: tuple(texts) for name, texts in rules.items()})
        for release, rules in _shelf(state).items().items()
    ]
    return sorted(releases, key=lambda each: parse_version(each.release))


def predecessor(current: Builtins, releases: Sequence[Builtins]) -> Builtins | None:
    """The newest earlier release whose rules differ."""
    earlier = [each for each in releases if parse_version(each.release) < parse_version(current.release)]
    return next((each for each in reversed(earlier) if each.rules != current.rules), None)


def changes(old: Builtins, new: Builtins) -> list[BuiltinChange]:
    return [
        BuiltinChange(section, was, now)
        for section in SECTIONS
        for was, now in paired_differences(old.rules[section], new.rules[section])
    ]


def paired_differences(old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]]:
    """Each rule that differs, as it was and as it is; empty where it did not or does not exist."""
    gone = [text for text in old if text not in new]
    come = [text for text in new if text not in old]
    earlier: dict[str, str] = {}
    for is_same_rule in (_same_label, _alike):
        for now in come:
            if now not in earlier and (was := next((each for each in gone if is_same_rule(each, now)), None)):
                earlier[now] = was
                gone.remove(was)
    return [*((earlier.get(now, ""), now) for now in come), *((was, "") for was in gone)]


def _same_label(was: str, now: str) -> bool:
    return label_of(was) == label_of(now)


def _alike(was: str, now: str) -> bool:
    """Whether one is the other under a new label. Short rules are left out: they look alike by chance."""
    words = SequenceMatcher(None, was.split(), now.split(), autojunk=False)
    return len(now.split()) > 12 and words.quick_ratio() > _ALIKE and words.ratio() > _ALIKE


def _runs(was: str, now: str) -> Iterator[Run]:
    old, new = (re.findall(r"\s*\S+|\s+", text) for text in (was, now))
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if tag == "equal":
            yield "same", "".join(old[start:end])
        else:
            yield "old", "".join(old[start:end])
            yield "new", "".join(new[new_start:new_end])
