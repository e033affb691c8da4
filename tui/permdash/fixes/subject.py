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
from permdash.denials.act.effects import HARMLESS, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.paths import is_own_settings, is_temporary
from permdash.denials.act.programs import is_message_command
from permdash.denials.act.ranking import acts_of
from permdash.denials.act.reasons import topics_of
from permdash.denials.explanation import folder_of
from permdash.denials.model import Denial, Event
from permdash.fixes.action_phrases import is_script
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
_MOST_ACTS = 3
_SHOWS_DATA = effects("read inspect query fetch remote")
_CHANGES_FILES = effects("write build delete tidy")
_ACTS_ON_INPUT = effects("run change send query deploy post grant install outside")
_WHOLE_TREES = re.compile(
    r"(?:|~|\$HOME|\$\{HOME\}|\.\.?|/(?:home|Users)(?:/[^/]+)?|/etc|/usr|/var|\w:)[/\\]?\*?"
)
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


@dataclass(frozen=True)
class Subject:
    """The call to write rules for, and where it was made."""

    call: Call
    acts: Sequence[Act]
    """Those that the fixes are about."""
    parts: Sequence[Act]
    """All of the call's."""
    label: str | None
    places: Places
    cwd: Path

    @cached_property
    def secrets(self) -> list[str]:
        return secrets_in(self.call.target)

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

    def throwaway_input(self, command: Command) -> str | None:
        """A temporary file that decides what it does. Claude wrote it, and can write another of that name."""
        if command.effects.isdisjoint(_ACTS_ON_INPUT) or is_message_command(command.name):
            return None
        pairs = zip(("", *command.words), command.words, strict=False)
        paths = (word.rpartition("@")[2] for before, word in pairs if before not in ("-o", "--output", "-C"))
        return next(filter(self.is_throwaway, paths), None)

    def is_throwaway(self, path: str) -> bool:
        own = (self.places.project, self.checkout, self.places.home)
        return is_temporary(path) and all(below(path, str(folder)) is None for folder in own)

    def reads_credentials(self, act: Act) -> bool:
        """By what it does, or because the label says so of something that shows data."""
        if Effect.SECRET in act.effects:
            return True
        reads_git = act.command is not None and act.command.program == "git"
        labelled = Effect.SECRET in topics_of(self.label, "").labelled
        return labelled and not reads_git and not act.effects.isdisjoint(_SHOWS_DATA)

    def edits_settings(self, act: Act) -> bool:
        """Whether it changes Claude Code's own settings, or runs code that was blocked for doing so."""
        if Effect.SELF in act.effects:
            return True
        is_opaque = Effect.RUN in act.effects or (act.command is not None and is_script(act.command))
        if is_opaque and Effect.SELF in topics_of(self.label, "").labelled:
            return True
        if act.effects.isdisjoint(_CHANGES_FILES):
            return False
        written = [*act.command.operands, *act.command.outputs] if act.command else [self.call.target]
        paths = [absolute(path, self.places.home, self.folder_of(act)) for path in written[:20]]
        own = (self.places.config_dir, self.places.managed_dir)
        return any(
            is_own_settings(path) or any(below(path, str(folder)) is not None for folder in own)
            for path in paths
            if "/memory/" not in path and "/plans/" not in path
        )

    def refuse_to_loosen(self, act: Act) -> None:
        """Raises `NoFix` for what no rule or exception should let through."""
        if self.edits_settings(act):
            raise NoFix(
                "It would let Claude change its own settings or session, and so grant itself any permission."
            )
        if {Effect.SEND, Effect.SECRET} <= act.effects:
            raise NoFix("It sends a credential elsewhere, which should never become routine.")
        removed = act.command.operands if act.command and act.command.program == "rm" else []
        if any(map(_WHOLE_TREES.fullmatch, removed)):
            raise NoFix(
                "It deletes a whole home, project or system folder, which should never become routine."
            )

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
                plain = rest and is_plain(f"/{judged}") and not re.search(r"[*{}\\]", rest)
                return start + rest if plain and len(rest) < _LONGEST_PATH else None
        return None

    def path_rule(self, tool: str, written: str, folder: str | None = None) -> str | None:
        shown = self.shown_path(written, folder=folder, for_prose=False)
        return shown and spell(tool, shown if shown.startswith("~/") else f"/{shown}")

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
        if not is_plain(checkout):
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
    acts = [act] if act else likely[:_MOST_ACTS]
    return Subject(call, acts, _varied(parts), label, setup.places, folder_of(event, setup))


def is_over_ssh(act: Act) -> bool:
    return act.via is not None and act.via.program in ("ssh", "mosh")


def _is_alike(part: Act, likeliest: Act) -> bool:
    """Whether what blocks one blocks the other: a second change on the same host, or to the same issue."""
    if not part.command or not likeliest.command:
        return False
    if is_over_ssh(part):
        return part.via == likeliest.via and not part.command.effects <= HARMLESS
    both_post = part.effects == likeliest.effects == {Effect.POST}
    return both_post and part.command.head[:2] == likeliest.command.head[:2]


def _varied(parts: list[Act]) -> list[Act]:
    """One of each command first, so that six `rm` do not stand between the person and the `git push`."""
    first = {part.command.name if part.command else "": part for part in reversed(parts)}
    return sorted(parts, key=lambda part: part not in first.values())
