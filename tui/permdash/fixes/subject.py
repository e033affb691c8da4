"""The call that rules are drafted for, and what a draft consists of."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from permdash.claude.calls import Call
from permdash.denials.act.commands import Command
from permdash.denials.act.effects import LOOKING, Effect
from permdash.denials.act.model import Act
from permdash.denials.act.paths import is_temporary
from permdash.denials.act.ranking import acts_of
from permdash.denials.act.reasons import Topics, topics_of
from permdash.denials.addresses import Destination
from permdash.denials.destinations import destinations_in
from permdash.denials.explanation import folder_of
from permdash.denials.model import Denial, Event
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.wording import Wording, wording_of
from permdash.fixes.words import is_plain
from permdash.phrases import short_path
from permdash.rules.directories import absolute
from permdash.rules.matching.path_patterns import below
from permdash.rules.syntax import spell
from permdash.settings.places import Places
from permdash.settings.setup import Setup
from permdash.settings.worktrees import checkout_of
from permdash.shell.outline import unquoted
from permdash.text import secrets_in, visible

_LONGEST_PATH = 200
_MOST_ACTS = 5
_WORKTREE = re.compile(r"^\.(?:claude/worktrees|worktrees)/[^/]+(?:/|$)")

Texts = tuple[str, ...]


class Grant(NamedTuple):
    reach: Reach
    catch: str
    candidates: list[Texts]
    """Sets of allow rules to try, fewest first."""
    title: str | None = None
    warning: str | None = None


class Clause(NamedTuple):
    """The part of a prose rule that says what is done."""

    label: str
    text: str
    """Such as “Pushing to the branch `main`”."""
    reach: Reach = Reach.CALL
    setting: str = ""
    """Such as “over ssh on the host `web1`”."""


@dataclass(frozen=True)
class Subject:
    """The call to write rules for, and where it was made."""

    call: Call
    acts: Sequence[Act]
    """Those that the fixes are about."""
    parts: Sequence[Act]
    """All of the call's."""
    label: str | None
    reason: str
    places: Places
    cwd: Path

    @cached_property
    def secrets(self) -> list[str]:
        return secrets_in(self.call.target)

    @cached_property
    def topics(self) -> Topics:
        return topics_of(self.label, self.reason)

    @property
    def is_in_doubt(self) -> bool:
        """Several parts may have drawn the block, and nothing says which."""
        first, *others = self.acts
        return any(act.doubtful and not _is_alike(act, first) for act in others)

    @cached_property
    def checkout(self) -> str:
        """The project, or its repository if it is a worktree."""
        return checkout_of(str(self.places.project))

    def wording(self, command: Command, act: Act | None = None) -> Wording:
        return wording_of(command, self.secrets, act.bindings if act else ())

    def folder_of(self, act: Act) -> str:
        """Where it runs, after `cd` and `git -C`. It may hold a variable."""
        moves = [] if is_over_ssh(act) else [unquoted(act.folder)]
        if act.command and act.command.program == "git" and not act.via:
            options = act.command.words[: act.command.places[-1]]
            moves += (after for word, after in pairwise(options) if word == "-C")
        folder = str(self.cwd)
        for move in filter(None, moves):
            on_a_drive = re.match(r"[A-Za-z]:[/\\]", move) and os.name != "nt"
            folder = move if on_a_drive else absolute(move.replace("$HOME", "~"), self.places.home, folder)
        return folder

    def is_throwaway(self, path: str) -> bool:
        own = (self.places.project, self.checkout, self.places.home)
        return is_temporary(path) and all(below(path, str(folder)) is None for folder in own)

    def shown_path(self, written: str, *, folder: str | None = None, for_prose: bool = True) -> str | None:
        """From the project, `~/` or `/`; None if it is not plain, or is one of those three itself.

        In a script without spaces a name can be a whole sentence, so prose takes ASCII names alone.
        """
        path = absolute(written, self.places.home, folder or self.cwd)
        roots = [("", self.places.project), ("~/", self.places.home), ("/", os.sep)]
        if for_prose:
            roots.insert(1, ("", self.checkout))
        for start, root in roots:
            if (rest := below(path, str(root))) is not None:
                rest = _WORKTREE.sub("", rest) if for_prose and not start else rest
                judged = rest if for_prose or visible(rest) != rest else re.sub(r"[^\W\x00-\x7f]+", "x", rest)
                plain = rest and is_plain(f"/{judged}") and not re.search(r"[*{}\[\]\\]", rest)
                return start + rest if plain and len(rest) < _LONGEST_PATH else None
        return None

    def path_rule(self, tool: str, written: str, folder: str | None = None) -> str | None:
        shown = self.shown_path(written, folder=folder, for_prose=False)
        return shown and spell(tool, shown if shown.startswith("~/") else f"/{shown}")

    def can_say_where(self, act: Act) -> bool:
        """Whether the folder that it runs in is the project, or has a name that a sentence can hold."""
        folder = checkout_of(self.folder_of(act))
        if folder in (self.checkout, str(self.places.project)):
            return True
        # A number in front only sorts folders, as in `10_Current`.
        return all(is_plain(f"/{name}") for name in re.split(r"[/\\](?:\d{1,4}[_-])?", folder))

    def where(self, act: Act) -> str:
        """Such as “in the repository `~/shop`”. Raises `NoFix`."""
        name = short_path(self.checkout)
        if not name.isprintable() or "`" in name:
            raise NoFix("The project's name cannot be written into a sentence.")
        is_repository = self.checkout != str(self.places.project) or os.path.exists(f"{self.checkout}/.git")
        here = f"the repository `{name}` and its worktrees" if is_repository else f"the project `{name}`"
        folder = self.folder_of(act)
        if folder == str(self.places.project) or (checkout := checkout_of(folder)) == self.checkout:
            return f"in {here}"
        if not self.can_say_where(act):
            return f"in {here}"
        inside = below(checkout, self.checkout) or below(checkout, str(self.places.project))
        if inside:
            return f"in the folder `{inside}` of {here}"
        return f"in `{short_path(checkout)}`, for sessions of {here}"


def subject_of(event: Event, call: Call, setup: Setup, act: Act | None = None) -> Subject:
    """About `act`, or else about the call's likeliest parts."""
    label, reason = (event.label, event.reason) if isinstance(event, Denial) else (None, "")
    parts = acts_of(call, label, reason)
    likely = [each for each in parts if each.likely or _is_alike(each, parts[0])]
    outermost = [each for each in likely if not any(_stands_in(each, other) for other in likely)]
    acts = [act] if act else outermost[:_MOST_ACTS]
    return Subject(call, acts, _varied(parts), label, reason, setup.places, folder_of(event, setup))


def is_over_ssh(act: Act) -> bool:
    return act.via is not None and act.via.program in ("ssh", "mosh")


def _stands_in(part: Act, other: Act) -> bool:
    """Whether it is a substitution in the other, whose fix then quotes it."""
    return other.span[0] < part.span[0] and part.span[1] <= other.span[1]


def _host_of(act: Act) -> Destination | None:
    command = act.via or act.command
    return next(destinations_in(command), None) if command else None


def _is_alike(part: Act, likeliest: Act) -> bool:
    """Whether what blocks one blocks the other: a second change on the same host, or to the same issue."""
    if not part.command or not likeliest.command:
        return False
    if is_over_ssh(likeliest) and _host_of(part) == _host_of(likeliest):
        return not part.command.effects <= LOOKING
    both_post = part.effects == likeliest.effects == {Effect.POST}
    return both_post and part.command.head[:2] == likeliest.command.head[:2]


def _varied(parts: list[Act]) -> list[Act]:
    """One of each command first, so that six `rm` do not stand between the person and the `git push`."""
    first = {part.command.name if part.command else "": part for part in reversed(parts)}
    return sorted(parts, key=lambda part: part not in first.values())
