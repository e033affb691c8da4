"""What path rules and the client's own checks say about the files that a shell command touches."""

import os
import re
from itertools import pairwise
from typing import NamedTuple

from permdash.rules.matching.path_patterns import below
from permdash.rules.matching.protected import protection
from permdash.rules.matching.situation import Situation
from permdash.rules.permissions import PermissionRule
from permdash.rules.shell.hazards import effective_words
from permdash.rules.shell.operands import operands
from permdash.rules.shell.parsing import simple_commands
from permdash.rules.shell.script import RUNTIME, Redirect, Script, SimpleCommand
from permdash.rules.shell.wrappers import unwrapped

_GLOB = re.compile(r"[*?\[]")


class Objection(NamedTuple):
    """Why a command needs approval although an allow rule matches it."""

    cause: str
    firm: bool = False
    """It stands even against a rule that allows all of Bash."""


Finding = PermissionRule | Objection | None


class PathCheck:
    def __init__(self, script: Script, at: Situation) -> None:
        self.at, self._piped, self._opaque = at, bool(script.stages), bool(script.opaque)
        self.moves = [each for each in script.commands if self._destination(each) not in (None, at.cwd)]
        self._folders = [at.cwd, *filter(None, map(self._destination, self.moves[:4]))]
        leads = self.moves == script.commands[:1] and len(self.moves) == 1
        self._anchored = leads and self.moves[0].words[-1].startswith(("/", "./"))
        # Only when the rest cannot run unless the cd worked does the client follow it.
        self._followed = self._anchored and script.one_chain and at.in_workspace((self._folders[-1],))
        self.git_beside_cd = bool(self.moves) and any(
            effective_words(each)[:1] == ("git",) for each in script.commands
        )
        self._lost = bool(self.moves) and not self._followed

    def _destination(self, command: SimpleCommand) -> str | None:
        words = effective_words(command)
        return self.at.locate(operands(words).reads[0])[0] if words[:1] == ("cd",) else None

    def stays(self, command: SimpleCommand) -> bool:
        """Whether this is a cd to where the shell already is, which the client drops."""
        return self._destination(command) == self.at.cwd

    def command(self, command: SimpleCommand) -> Finding:
        """A deny rule for one of its files, else the strongest objection."""
        at, words = self.at, effective_words(command)
        reads, writes = operands(words)
        name = words[0] if words else ""
        if name == "cd":
            checked = command in self.moves and (len(self.moves) == 1 or self._piped)
            return self._reach(reads[0], at.locate(reads[0])) if checked else None
        findings = [self._denied_read(path) if path in writes else self._read(path) for path in reads]
        findings += map(self._write, writes)
        if name == "sed" and any(map(_GLOB.search, reads)):
            findings.append(Objection("the files that sed is given are only known when it runs"))
        if name in ("cp", "mv") and any(word.startswith("-") for word in words):
            findings = [each for each in findings if isinstance(each, PermissionRule)]
            findings.append(Objection(f"options make it unclear which files {name} changes"))
        if name == "git" and self.moves:
            findings.append(Objection("git runs beside a cd, where another repository's hooks could run"))
        return strongest([*findings, self.removal(command)])

    def redirect(self, redirect: Redirect) -> Finding:
        """Also the Edit rule that allows a write, which a redirect needs."""
        path, at = redirect.target.value, self.at
        if path == "/dev/null":
            return None
        paths = self._locate(path)
        if not redirect.writes:
            unsure = Objection(f"which file {path} is depends on a cd or a wildcard")
            denied = at.matching_any(at.deny.reads, paths)
            return strongest(
                [denied, self._read(path), unsure if self._lost or redirect.target.globs else None]
            )
        if found := at.matching_any(at.deny.edits, paths) or self._write(path):
            return found
        if path.startswith("~"):
            return Objection("a redirect to a path with ~ needs approval")
        if at.mode == "acceptEdits" and at.in_workspace(paths):
            return None
        return at.edit_grant(paths) or Objection(f"writing to {path} needs an Edit allow rule")

    def removal(self, command: SimpleCommand) -> Objection | None:
        """Removing the root, a folder in it, home or the working folder."""
        at, words = self.at, unwrapped(command.words) if self._opaque else effective_words(command)
        if words[:2] in (("bash", "-c"), ("sh", "-c")) and words[2:]:
            inner = simple_commands(words[2], at.home).commands
            return next(filter(None, map(self.removal, inner)), None)
        for path in operands(words).writes if words[:1] in (("rm",), ("rmdir",)) else ():
            target = self._locate(re.sub(r"(?:^|(?<=/))\*$", ".", path))[0]
            vital = (
                os.path.dirname(target) == os.sep
                or target == at.home
                or any(below(folder, target) is not None for folder in self._folders)
            )
            if vital or re.fullmatch(r"\$\{?\w+\}?/\*?|\$\(.*\)", path):
                return Objection(f"removing {path} always needs approval", firm=True)
        return None

    def _locate(self, path: str) -> tuple[str, ...]:
        return self.at.locate(path, self._folders[-1] if self._followed else None)

    def _everywhere(self, path: str) -> tuple[str, ...]:
        """Where a path may lead. A wildcard stands for the folder that it starts in."""
        if wildcard := _GLOB.search(path):
            path = os.path.dirname(path[: wildcard.start()])
        if self._followed:
            return self._locate(path)
        folders = self._folders[:1] if _backtracking(path) else self._folders
        return tuple(each for folder in folders for each in self.at.locate(path, folder))

    def _reach(self, path: str, paths: tuple[str, ...]) -> Finding:
        if rule := self.at.matching_any(self.at.deny.reads, paths):
            return rule
        return None if self.at.may_read(paths) else Objection(f"{path} is outside the working directories")

    def _denied_read(self, path: str) -> PermissionRule | None:
        return self.at.matching_any(self.at.deny.reads, self._everywhere(path))

    def _read(self, path: str) -> Finding:
        at = self.at
        if rule := self._denied_read(path):
            return rule
        if RUNTIME not in path and (found := self._reach(path, self._locate(_GLOB.sub("_", path)))):
            return found if isinstance(found, Objection) else None
        if self.moves and not self._anchored and at.deny.reads and not os.path.isabs(path):
            return Objection(f"after a cd, {path} cannot be checked against the Read deny rules")
        return _backtracking(path)

    def _write(self, path: str) -> Finding:
        at, paths = self.at, self._locate(path)
        if _GLOB.search(path) or RUNTIME in path:
            return Objection(f"the files that {path} stands for are only known when it runs")
        if rule := at.matching_any(at.deny.edits, self._everywhere(path)):
            return rule
        if self._lost:
            return Objection("it writes beside a cd")
        if cause := protection(paths):
            return Objection(cause, firm=True)
        if not at.in_workspace(paths) and not at.edit_grant(paths):
            return Objection(f"{paths[-1]} is outside the working directories", firm=at.leads_out(paths))
        return _backtracking(path)


def _backtracking(path: str) -> Objection | None:
    names = [name for name in path.split("/") if name not in ("", ".")]
    doubles_back = any(before != ".." and name == ".." for before, name in pairwise(names))
    return Objection(f"the .. in {path} could lead anywhere through a link") if doubles_back else None


def strongest(findings: list[Finding]) -> Finding:
    def weight(finding: Finding) -> int:
        return 1 + finding.firm if isinstance(finding, Objection) else 3 if finding else 0

    return max(findings, key=weight, default=None)
