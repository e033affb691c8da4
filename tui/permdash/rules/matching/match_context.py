"""What one call is judged against: the rules, the mode and the folders."""

import os
from contextlib import suppress
from dataclasses import dataclass, field

from permdash.rules.directories import absolute
from permdash.rules.matching.path_patterns import PathRules, below, native
from permdash.rules.matching.protected import protection
from permdash.rules.matching.rulebook import RuleList
from permdash.rules.permissions import PermissionRule


@dataclass(slots=True)
class MatchContext:
    allow: RuleList
    ask: RuleList
    deny: RuleList
    mode: str
    classified: bool
    """The classifier reviews what no rule decides."""
    home: str
    cwd: str
    workspace: tuple[str, ...]
    """The project and the additional directories, also with their links resolved."""
    confines: tuple[str, ...]
    """The workspace without the directories that the project's shared file adds."""
    blocks_reads: bool = False
    """A setting refuses reads outside the confines, despite any allow rule."""
    blocks_writes: bool = False
    _located: dict[tuple[str, str], tuple[str, ...]] = field(default_factory=dict)

    def absolute(self, path: str, folder: str | None = None) -> str:
        return absolute(native(path), self.home, folder or self.cwd)

    def locate(self, path: str, folder: str | None = None) -> tuple[str, ...]:
        """A path made absolute, then where its links lead."""
        key = path, folder or self.cwd
        if key not in self._located:
            written = real = self.absolute(*key)
            with suppress(ValueError, OSError, RecursionError):
                real = os.path.realpath(written)
            self._located[key] = (written,) if real == written else (written, real)
        return self._located[key]

    def in_workspace(self, paths: tuple[str, ...]) -> bool:
        return _within(paths, self.workspace)

    def in_confines(self, paths: tuple[str, ...]) -> bool:
        return _within(paths, self.confines)

    def leads_out(self, paths: tuple[str, ...]) -> bool:
        """Whether this is a link from inside the working directories to outside them."""
        return self.in_workspace(paths[:1]) and not self.in_workspace(paths)

    def matching_any(self, rules: PathRules, paths: tuple[str, ...]) -> PermissionRule | None:
        """A restriction needs to match only one end of a link, from any working directory."""
        if not (rules and paths):
            return None
        folders = dict.fromkeys((self.cwd, *self.workspace))
        return next(filter(None, (rules.match(path, folders) for path in paths)), None)

    def may_read(self, paths: tuple[str, ...]) -> bool:
        """For a shell command, which no Edit rule lets read."""
        if self.blocks_reads:
            return self.in_confines(paths)
        return all(self.in_workspace((path,)) or self.allow.reads.match(path, (self.cwd,)) for path in paths)

    def matching_all(self, rules: PathRules, paths: tuple[str, ...]) -> PermissionRule | None:
        """A grant must match both ends."""
        found = [rules.match(path, (self.cwd,)) for path in paths]
        return found[0] if all(found) else None

    def read_grant(self, paths: tuple[str, ...]) -> PermissionRule | None:
        """A Read rule, or an Edit rule if editing would really be allowed."""
        if rule := self.matching_all(self.allow.reads, paths):
            return rule
        rule = self.edit_grant(paths)
        restricted = (self.matching_any(rules.edits, paths) for rules in (self.deny, self.ask))
        return rule if rule and not any(restricted) and not protection(paths) else None

    def edit_grant(self, paths: tuple[str, ...]) -> PermissionRule | None:
        return self.matching_all(self.allow.edits, paths)


def _within(paths: tuple[str, ...], folders: tuple[str, ...]) -> bool:
    return all(any(below(path, folder) is not None for folder in folders) for path in paths)
