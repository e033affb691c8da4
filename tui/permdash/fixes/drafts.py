"""Rule texts made from a call. `fixes` puts each to the matcher before it offers it."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.fixes.actions import is_plain
from permdash.rules.directories import absolute
from permdash.rules.matching.path_patterns import below
from permdash.rules.syntax import spell
from permdash.settings.places import Places
from permdash.text import visible

_LONGEST_PATH = 200

Texts = tuple[str, ...]


class Grant(NamedTuple):
    title: str
    catch: str
    candidates: list[Texts]
    """Sets of allow rules to try, fewest first."""


class ProseDraft(NamedTuple):
    label: str
    deed: str
    """Such as “Running `git push`”."""


@dataclass(frozen=True)
class Drafts(ABC):
    call: Call
    places: Places
    cwd: Path

    @abstractmethod
    def grants(self, covered: frozenset[str]) -> Iterator[Grant]:
        """Narrowest first. `covered` are the parts of a command that a rule allows already."""

    @abstractmethod
    def restrictions(self) -> Iterator[list[str]]:
        """For each thing to stop, the rules to try, best first."""

    @abstractmethod
    def exception(self) -> ProseDraft | None:
        """What to allow in prose: no more than the call did."""

    @abstractmethod
    def prohibition(self) -> ProseDraft | None:
        """What to block in prose: the kind of thing that the call did."""

    def shown_path(self, written: str, *, for_prose: bool = True) -> str | None:
        """From the project, `~/` or `/`; None if it is not plain, or is one of those three itself.

        In a script without spaces a name can be a whole sentence, so prose takes ASCII names alone.
        """
        path = absolute(written, self.places.home, self.cwd)
        for start, folder in (("", self.places.project), ("~/", self.places.home), ("/", os.sep)):
            if (rest := below(path, str(folder))) is not None:
                judged = rest if for_prose or visible(rest) != rest else re.sub(r"[^\W\x00-\x7f]+", "x", rest)
                plain = all(is_plain(name.replace(" ", "-", 2)) for name in judged.split("/"))
                return start + rest if plain and len(rest) < _LONGEST_PATH else None
        return None

    def path_rule(self, tool: str, written: str) -> str | None:
        shown = self.shown_path(written, for_prose=False)
        return shown and spell(tool, shown if shown.startswith("~/") else f"/{shown}")
