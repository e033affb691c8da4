"""A part of a call that could have drawn a block."""

from dataclasses import dataclass
from functools import cached_property

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import Effect
from permdash.denials.act.patterns import key_of
from permdash.text import mask, mask_part, secrets_in

Span = tuple[int, int]


@dataclass(repr=False)
class Act:
    text: str
    """One line without `2>&1` and the like, with long messages folded. Raw, so show `masked`."""
    span: Span
    """Where it stands in the call's target. A call that is no shell command is its own act."""
    effects: frozenset[Effect]
    matters: bool = True
    """It is the likeliest cause, or risky in its own right. An approval names these."""
    likely: bool = True
    """It is the likeliest cause, or as likely as that one. A fix covers these."""
    doubtful: bool = False
    """It is `likely` only because nothing rules it out."""
    command: Command | None = None
    """None for a call that is no shell command."""
    via: Command | None = None
    """The `ssh HOST` or `sh -c` that runs it."""
    feeders: tuple[Command, ...] = ()
    """The commands piped into it, where they say what it works on."""
    filters: tuple[Command, ...] = ()
    """The commands that its output is piped through, such as `grep` and `head`."""
    captured: bool = False
    """Its output goes to a variable, a file or another program, or it looks up a piped credential."""
    document: str | None = None
    """The body of its here-document."""
    folder: str = ""
    """Where earlier `cd` commands led, as written."""
    bindings: tuple[str, ...] = ()
    """The loop headers and assignments that set its variables, such as `for p in 41 42`."""
    selectors: tuple[Command, ...] = ()
    """Earlier commands that chose the system it works on, such as `export AWS_PROFILE=dev`."""
    subject: str = ""
    """For a call that is no shell command, what its key is made of."""
    source: str = ""
    """The whole command. It may take all of it to tell that a word is a secret."""

    def __repr__(self) -> str:
        return f"Act({self.masked!r})"

    @cached_property
    def masked(self) -> str:
        if self.source in ("", self.text):
            return mask(self.text)
        return mask_part(self.text, self.source) if secrets_in(self.source) else self.text

    @property
    def statement(self) -> str:
        """The text, after the `cd` and the bindings that say what it applies to. Raw."""
        moves = [f"cd {self.folder}"] if self.folder else []
        return "; ".join((*moves, *self.bindings, self.text))

    @property
    def key(self) -> str:
        """The same for acts that differ only in numbers, ids, dates, branch names, messages or minor options.

        It reads like a rule, as `git push --delete origin claude/*`, and holds no recognised secret.
        """
        if self.command is None:
            return mask(self.subject)
        masked = None if self.masked == self.text else self.masked
        sources = [key_of(each, None, masked) for each in self.feeders[:1] if each.effects]
        return " | ".join((*sources, key_of(self.command, self.via, masked)))
