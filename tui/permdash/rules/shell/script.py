"""What a shell command consists of."""

import re
import shlex
from dataclasses import dataclass, field

RUNTIME = "\ue000"
"""Stands in a word's value for text that is only known once the command runs."""


@dataclass(frozen=True)
class Word:
    raw: str
    value: str
    """Without its quotes and escapes."""
    globs: bool = False


@dataclass(frozen=True)
class SimpleCommand:
    text: str
    """As written, without its redirects."""
    assignments: tuple[Word, ...]
    arguments: tuple[Word, ...]
    """The program's name first."""

    @property
    def words(self) -> tuple[str, ...]:
        """The program's name and its arguments, unquoted."""
        return tuple(word.value for word in self.arguments)

    @property
    def requoted(self) -> bool:
        """Whether the client writes the command afresh from its words before it matches."""
        return "\n" in self.text or bool(re.search(r"\$[A-Za-z_]", self.text))

    def spelling(self, start: int = 0) -> str:
        """The text that allow rules see, from this one of the assignments and arguments on."""
        words = (*self.assignments, *self.arguments)
        name = max(start, len(self.assignments))
        if self.requoted:
            written = [word.raw for word in words[start:name]]
            return " ".join(written + [_quoted(word.value) for word in words[name:]])
        if name == len(words):
            return self.text
        ends = [0]
        for word in words[: name + 1]:
            ends.append(self.text.find(word.raw, ends[-1]) + len(word.raw))
        lead = self.text[ends[start] : ends[name + 1] - len(words[name].raw)].lstrip()
        return lead + words[name].value + self.text[ends[name + 1] :]


def _quoted(value: str) -> str:
    plain = value and not re.search(r"""["'\\\s$`;|&<>(){}*?\[\]~#]""", value)
    return value if plain else shlex.quote(value).replace("'\"'\"'", "'\\''")


@dataclass(frozen=True)
class Redirect:
    text: str
    target: Word
    writes: bool


@dataclass
class Script:
    commands: list[SimpleCommand] = field(default_factory=list)
    """Every simple command, also those inside substitutions, loops and functions."""
    redirects: list[Redirect] = field(default_factory=list)
    """Those that open a file."""
    stages: list[str] = field(default_factory=list)
    """The stages of its pipelines, as written."""
    tokens: list[SimpleCommand | str] = field(default_factory=list)
    """The commands and the operators between them."""
    clean: bool = True
    """Whether it parsed. If not, the commands are a best effort."""
    complete: bool = True
    """Whether it is within the limits of length, nesting and number of commands."""
    opaque: str | None = None
    """What keeps the client from working out what would run."""
    plain: bool = True
    """Only literal commands and operators. Otherwise no part passes for being read-only."""
    sequential: bool = False
    """More than one statement stands at its top level."""
    subshell: bool = False
    background: bool = False
    assigned: list[str] = field(default_factory=list)
    """The variables that it sets by a statement of their own."""
    reads_assigned: bool = False
