"""What path rules and the client's own checks say about the files that a shell command touches."""

import os
import re
from typing import NamedTuple

from permdash.rules.path_patterns import below
from permdash.rules.permissions import PermissionRule
from permdash.rules.protected import protection
from permdash.rules.shell.hazards import effective_words
from permdash.rules.shell.operands import operands
from permdash.rules.shell.script import RUNTIME, Redirect, Script, SimpleCommand
from permdash.rules.situation import Situation

_GLOB = re.compile(r"[*?\[]")


class Objection(NamedTuple):
    """Why a command needs approval although an allow rule matches it."""

    cause: str
    firm: bool = False
    """It stands even against a rule that allows all of Bash."""


Finding = PermissionRule | Objection | None


class PathCheck:
    def __init__(self, script: Script, at: Situation) -> None:
        self.at = at
        moves = [words for words in map(effective_words, script.commands) if words[:1] == ("cd",)]
        folders = [at.locate(path)[0] for words in moves for path in operands(words).reads[:1]]
        self.moves = len(moves)
        self.other_folders = [folder for folder in folders if folder != at.cwd][:4]

    def command(self, command: SimpleCommand) -> Finding:
        """A deny rule for one of its files, else the strongest objection."""
        words = effective_words(command)
        reads, writes = operands(words)
        name = words[0] if words else ""
        findings = [self._read(path, moving=name == "cd") for path in reads]
        findings += [self._write(path) for path in writes]
        if name in ("rm", "rmdir"):
            findings += [self.removal(path) for path in writes]
        if name in ("cp", "mv") and any(word.startswith("-") for word in words):
            findings.append(Objection(f"options make it unclear which files {name} changes"))
        if name == "git" and self.other_folders:
            findings.append(Objection("git runs after a cd, where another repository's hooks could run"))
        return strongest(findings)

    def redirect(self, redirect: Redirect) -> Finding:
        """Also the Edit rule that allows a write, which a redirect needs."""
        path, at = redirect.target.value, self.at
        if path == "/dev/null":
            return None
        if not redirect.writes:
            unsure = Objection("its input is read after a cd") if self.other_folders else None
            return strongest([self._read(path), unsure])
        paths = at.locate(path)
        if found := self._write(path):
            return found
        if at.mode == "acceptEdits" and at.in_workspace(paths):
            return None
        return at.edit_grant(paths) or Objection(f"writing to {path} needs an Edit allow rule")

    def removal(self, path: str) -> Objection | None:
        at = self.at
        target = at.locate(re.sub(r"(?:^|(?<=/))\*$", ".", path))[0]
        vital = os.path.dirname(target) == os.sep or target == at.home or below(at.cwd, target) is not None
        if vital or re.fullmatch(r"\$\{?\w+\}?/\*?", path):
            return Objection(f"removing {path} always needs approval", firm=True)
        return None

    def _everywhere(self, path: str) -> tuple[str, ...]:
        folders = (self.at.cwd, *self.other_folders)
        return tuple(each for folder in folders for each in self.at.locate(path, folder))

    def _read(self, path: str, *, moving: bool = False) -> Finding:
        at = self.at
        if rule := at.matching_any(at.deny.reads, self._everywhere(path)):
            return rule
        paths = at.locate(path)
        if RUNTIME not in path and not at.in_workspace(paths) and not at.read_grant(paths):
            return Objection(f"{path} is outside the working directories")
        if self.other_folders and at.deny.reads and not moving and not os.path.isabs(path):
            return Objection(f"after a cd, {path} cannot be checked against the Read deny rules")
        return None

    def _write(self, path: str) -> Finding:
        at = self.at
        if rule := at.matching_any(at.deny.edits, self._everywhere(path)):
            return rule
        paths = at.locate(path)
        if _GLOB.search(path) or RUNTIME in path:
            return Objection(f"the files that {path} stands for are only known when it runs")
        if cause := protection(paths):
            return Objection(cause, firm=True)
        if not at.in_workspace(paths) and not at.edit_grant(paths):
            leaves = len(paths) > 1 and at.in_workspace(paths[:1])
            return Objection(f"{paths[-1]} is outside the working directories", firm=leaves)
        return Objection("it writes after a cd") if self.other_folders else None


def strongest(findings: list[Finding]) -> Finding:
    def weight(finding: Finding) -> int:
        return 1 + finding.firm if isinstance(finding, Objection) else 3 if finding else 0

    return max(findings, key=weight, default=None)
