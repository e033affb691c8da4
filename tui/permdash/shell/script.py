"""What a shell command consists of."""

import re
import shlex
from dataclasses import dataclass, field, replace
from typing import NamedTuple

RUNTIME = "\ue000"
"""Stands in a word's value for text that is only known once the command runs."""
CACHED_COMMANDS = 512
"""Parts such as `tail -3` recur from call to call, and the matcher asks about each several times."""
_QUOTED_AFRESH = re.compile(r"\n|\$[A-Za-z_]")
_NEEDS_QUOTES = re.compile(r"""["'\\\s$`;|&<>(){}*?\[\]~#]""")
_EXPANSION = re.compile(r"[\n`]|\$[A-Za-z_({]")


class Word(NamedTuple):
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
    is_syntax: bool = False
    """A `[ … ]` test or a declaration such as `export`, which the shell's grammar sets apart."""
    words: tuple[str, ...] = field(init=False, compare=False)
    """The program's name and its arguments, unquoted."""
    expands: bool = field(init=False, compare=False)
    """Whether it has a variable, a substitution or a line break, which the client may respell."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "words", tuple([word.value for word in self.arguments]))
        object.__setattr__(self, "expands", bool(_EXPANSION.search(self.text)))

    def __hash__(self) -> int:
        return hash(self.text)

    def masked(self, mask: str) -> "SimpleCommand":
        """With the mask in place of each argument that expands; an empty mask drops them."""
        words = (Word(mask, mask) if _EXPANSION.search(word.raw) else word for word in self.arguments)
        arguments = tuple(word for word in words if word.raw)
        text = " ".join(word.raw for word in (*self.assignments, *arguments))
        return replace(self, text=text, arguments=arguments)

    def written(self, start: int = 0) -> str:
        """The text from this one of the assignments and arguments on. A one-word program is unquoted."""
        words = (*self.assignments, *self.arguments)
        name = max(start, len(self.assignments))
        if name >= len(words) or (not start and words[name].raw == words[name].value):
            return self.text
        ends = [0]
        for word in words[: name + 1]:
            ends.append(self.text.find(word.raw, ends[-1]) + len(word.raw))
        lead = self.text[ends[start] : ends[name + 1] - len(words[name].raw)].lstrip()
        program = words[name]
        return lead + (program.raw if " " in program.value else program.value) + self.text[ends[name + 1] :]

    def spelling(self, start: int = 0) -> str:
        """Like `written`, except that the client quotes a command with variables or line breaks afresh."""
        if not _QUOTED_AFRESH.search(self.text):
            return self.written(start)
        arguments = self.words[max(0, start - len(self.assignments)) :]
        return " ".join((*(word.raw for word in self.assignments[start:]), *map(_quoted, arguments)))


def _quoted(value: str) -> str:
    plain = value and not _NEEDS_QUOTES.search(value)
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
    statements: list[str] = field(default_factory=list)
    """Its redirected and negated statements, as written."""
    documents: list[str] = field(default_factory=list)
    """The commands inside each `$(cat <<'END' … END)`, which are not among its commands."""
    tokens: list[SimpleCommand | str] = field(default_factory=list)
    """The commands and the operators between them."""
    clean: bool = True
    """Whether it parsed. If not, the commands are a best effort."""
    complete: bool = True
    """Whether it is within the limits of length, nesting and number of commands."""
    opaque: str | None = None
    """What keeps the client from working out what would run."""
    unsure: str | None = None
    """A cause of `opaque` that the client gets past in some contexts."""
    plain: bool = True
    """Only literal commands and operators. Otherwise no part passes for being read-only."""
    one_chain: bool = False
    """Each command runs only if all before it succeeded."""
    subshell: bool = False
    inner_pipe: bool = False
    """A pipe stands inside a loop, a condition or a substitution."""
    background: bool = False
    assigned: list[str] = field(default_factory=list)
    """The variables that it sets by a statement of their own."""
    reads_assigned: bool = False

    def give_up(self, cause: str, *, surely: bool = True) -> None:
        self.unsure = self.unsure if surely else cause
        self.opaque = self.opaque or cause
