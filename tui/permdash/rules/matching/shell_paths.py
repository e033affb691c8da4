"""What path rules and the client's own checks say about the files that a shell command touches."""

import os
import posixpath
import re

from permdash.rules.matching.match_context import MatchContext
from permdash.rules.matching.path_patterns import below
from permdash.rules.matching.protected import protection
from permdash.rules.matching.rulings import Objection, Ruling, backtracking, strongest
from permdash.rules.permissions import PermissionRule
from permdash.rules.runners import is_runner
from permdash.shell.hazards import effective_words, hazard
from permdash.shell.operands import operands
from permdash.shell.parsing import simple_commands
from permdash.shell.script import RUNTIME, Redirect, Script, SimpleCommand
from permdash.shell.wrappers import unwrapped

_GLOB = re.compile(r"[*?\[]")
_EXPLICIT_PATH = re.compile(r"\.?/|[A-Za-z]:[/\\]")
_SCRIPTED = ("sed", "awk", "gawk")
_RECURSIVE_GREP = re.compile(r"[ef]?grep (?:.* )?-(?:[a-zA-Z]*[rR]|-recursive)")


class PathCheck:
    def __init__(self, script: Script, at: MatchContext) -> None:
        self.at, self._script = at, script
        self._piped, self._opaque = bool(script.stages), bool(script.opaque)
        self.moves = [each for each in script.commands if self._destination(each) and not self.stays(each)]
        self._folders = [at.cwd, *filter(None, map(self._destination, self.moves[:4]))]
        leads = self.moves == script.commands[:1] and len(self.moves) == 1
        explicit = leads and bool(_EXPLICIT_PATH.match(self.moves[0].words[-1]))
        self._anchored = explicit and at.in_workspace((self._folders[-1],))
        # Only when the rest cannot run unless the cd worked does the client follow it.
        self._followed = self._anchored and script.one_chain
        self.git_beside_cd = bool(self.moves) and any(
            effective_words(each)[:1] == ("git",) for each in script.commands
        )
        self.lost = bool(self.moves) and not self._followed
        """Whether it changes folder in a way that the client does not follow."""

    def _destination(self, command: SimpleCommand) -> str | None:
        if "cd" not in command.words:
            return None
        words = effective_words(command)
        return self.at.absolute(operands(words).reads[0]) if words[:1] == ("cd",) else None

    def stays(self, command: SimpleCommand) -> bool:
        """Whether this is a cd to where the shell already is, which the client drops."""
        destination = self._destination(command)
        return destination is not None and below(destination, self.at.cwd) == ""

    def command(self, command: SimpleCommand) -> Ruling:
        """A deny rule for one of its files, else the strongest objection."""
        at, words = self.at, effective_words(command)
        reads, writes = operands(words)
        name = words[0] if words else ""
        if name == "cd":
            checked = command in self.moves and (len(self.moves) == 1 or self._piped)
            return self._reach(reads[0], at.locate(reads[0])) if checked else None
        rulings = [self._denied_read(path) if path in writes else self._read(path) for path in reads]
        # Whether an Edit deny rule covers what cp copies is left to `possible_denial`.
        rulings += (self._write(path, ruled=name != "cp" or path not in reads) for path in writes)
        if name == "sed" and any(map(_GLOB.search, reads)):
            rulings.append(Objection("the files that sed is given are only known when it runs"))
        if name in ("cp", "mv") and any(word.startswith("-") for word in words):
            rulings = [each for each in rulings if isinstance(each, PermissionRule)]
            rulings.append(Objection(f"options make it unclear which files {name} changes"))
        if name == "git" and self.moves:
            rulings.append(Objection("git runs beside a cd, where another repository's hooks could run"))
        return strongest([*rulings, self.removal(command)])

    def redirect(self, redirect: Redirect) -> Ruling:
        """Also the Edit rule that allows a write, which a redirect needs."""
        path, at = redirect.target.value, self.at
        if _is_no_file(redirect):
            return None
        paths = self._locate(path)
        surely = paths if self._everywhere(path) else ()
        if not redirect.writes:
            unsure = Objection(f"which file {path} is depends on a cd or a wildcard")
            denied = at.matching_any(at.deny.reads, surely)
            unsettled = (self.lost and not os.path.isabs(path)) or redirect.target.globs
            return strongest([denied, self._read(path), unsure if unsettled else None])
        if found := at.matching_any(at.deny.edits, surely) or self._write(path):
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
                os.path.dirname(os.path.dirname(target)) == os.path.dirname(target)
                or below(target, at.home) == ""
                or any(below(folder, target) is not None for folder in self._folders)
            )
            if vital or re.fullmatch(r"\$\{?\w+\}?/\*?|\$\(.*\)", path):
                return Objection(f"removing {path} always needs approval", firm=True)
        return None

    def possible_denial(self) -> PermissionRule | None:
        """A deny rule for any file that the command names, from any folder that it visits."""
        at = self.at
        if not (at.deny.reads or at.deny.edits):
            return None
        reads, writes = self._named()
        for command in filter(self.removal, self._script.commands):
            # Removing a vital folder is also checked against the rules for what lies in it.
            writes += (f"{folder}/_" for folder in (*operands(unwrapped(command.words)).writes, at.home))
            writes.append(f"{at.home}/.claude/.credentials.json")
        return at.matching_any(at.deny.reads, self._anywhere(reads)) or at.matching_any(
            at.deny.edits, self._anywhere(writes)
        )

    def possible_guard(self) -> str | None:
        """Why any file that the command may write needs approval despite every rule."""
        for path in self._named()[1]:
            for paths in (self.at.locate(path, folder) for folder in self._folders):
                if cause := protection(paths) or (
                    self.at.leads_out(paths) and f"{path} links to {paths[-1]}"
                ):
                    return cause
        return None

    def may_link_to_credentials(self) -> bool:
        """Whether ln names the client's own folder, or a folder above it."""
        own = f"{self.at.home}/.claude"
        for words in (unwrapped(each.words) for each in self._script.commands):
            names = [word for word in words[1:] if not word.startswith("-")] if words[:1] == ("ln",) else []
            # A symbolic link's target starts at the link's folder.
            names += [posixpath.join(posixpath.dirname(names[-1]), name) for name in names[:-1]]
            if any(below(own, path) is not None or below(path, own) for path in self._anywhere(names)):
                return True
        return False

    def may_read_outside(self) -> bool:
        """Whether it names a path outside the working directories, or runs code that cannot be checked."""
        if self._opaque or self.git_beside_cd:
            return True
        for command in self._script.commands:
            program = "".join(effective_words(command)[:1])
            runs_code = hazard(command) or is_runner(program) or program in _SCRIPTED
            if runs_code or command.expands or command.assignments:
                return True
        return not self.at.in_confines(self._anywhere(self._named()[0]))

    def may_lose_track(self) -> bool:
        """Whether the client may refuse to check a read against the Read deny rules, because of a cd."""
        if not (self.lost and self.at.deny.reads):
            return False
        searches = any(
            _RECURSIVE_GREP.match(" ".join(effective_words(each))) for each in self._script.commands
        )
        return searches or any(not os.path.isabs(path) for path in self._named()[0])

    def _named(self) -> tuple[list[str], list[str]]:
        """The files that the command may be taken to read, and to write."""
        reads: list[str] = []
        writes: list[str] = []
        for command in self._script.commands:
            words = effective_words(command)
            found = operands(words)
            reads += self._folders[1:] if words[:1] == ("cd",) else found.reads
            writes += found.writes
            if self.at.blocks_reads:
                # The client then takes any argument of any program for a path.
                reads += (word.rpartition("=")[2] for word in command.words[1:])
            if words[:1] in (("cp",), ("mv",)) and found.writes:
                moved = (f"{found.writes[-1]}/{os.path.basename(path.rstrip('/'))}" for path in found.reads)
                writes += *found.reads, *moved
            # Behind a wrapper, the client may not tell one use of sed or git from another.
            elif words[:1] == ("sed",) and words != command.words:
                writes += found.reads
            elif words[:1] == ("git",) and "env" in command.words[: -len(words)]:
                reads += (word for word in words[1:] if not word.startswith("-"))
        for redirect in self._script.redirects:
            if not _is_no_file(redirect):
                (writes if redirect.writes else reads).append(redirect.target.value)
        return reads, writes

    def _anywhere(self, paths: list[str]) -> tuple[str, ...]:
        folders = self._folders[-1:] if self._followed else self._folders
        names = dict.fromkeys(map(_before_wildcard, paths))
        return tuple(each for name in names for folder in folders for each in self.at.locate(name, folder))

    def _locate(self, path: str) -> tuple[str, ...]:
        return self.at.locate(path, self._folders[-1] if self._followed else None)

    def _everywhere(self, path: str) -> tuple[str, ...]:
        """Where the client is sure to look for a path."""
        return () if self.moves and backtracking(path) else self._anywhere([path])

    def _reach(self, path: str, paths: tuple[str, ...]) -> Ruling:
        if rule := self.at.matching_any(self.at.deny.reads, paths):
            return rule
        return None if self.at.may_read(paths) else Objection(f"{path} is outside the working directories")

    def _denied_read(self, path: str) -> PermissionRule | None:
        rules = self.at.deny.reads
        return self.at.matching_any(rules, self._everywhere(path)) if rules else None

    def _read(self, path: str) -> Ruling:
        at = self.at
        if rule := self._denied_read(path):
            return rule
        if RUNTIME not in path and (found := self._reach(path, self._locate(_GLOB.sub("_", path)))):
            return found if isinstance(found, Objection) else None
        if self.moves and not self._anchored and at.deny.reads and not os.path.isabs(path):
            return Objection(f"after a cd, {path} cannot be checked against the Read deny rules")
        return backtracking(path)

    def _write(self, path: str, ruled: bool = True) -> Ruling:
        at, paths = self.at, self._locate(path)
        if _GLOB.search(path) or RUNTIME in path:
            return Objection(f"the files that {path} stands for are only known when it runs")
        if ruled and (rule := at.matching_any(at.deny.edits, self._everywhere(path))):
            return rule
        if self.lost:
            return Objection("it writes beside a cd")
        if cause := protection(paths):
            return Objection(cause, firm=True)
        if not at.in_workspace(paths) and not at.edit_grant(paths):
            return Objection(f"{paths[-1]} is outside the working directories", firm=at.leads_out(paths))
        return backtracking(path)


def _is_no_file(redirect: Redirect) -> bool:
    return redirect.target.value == "/dev/null" or (
        redirect.target.value == "/dev/stdin" and not redirect.writes
    )


def _before_wildcard(path: str) -> str:
    """A wildcard stands for the folder that it starts in."""
    wildcard = _GLOB.search(path)
    return os.path.dirname(path[: wildcard.start()]) if wildcard else path
