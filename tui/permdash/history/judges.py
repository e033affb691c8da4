"""What a pass over recorded calls asks of each call, in one project."""

import hashlib
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from permdash.claude.calls import Call
from permdash.claude.lines import FileLine
from permdash.history.candidates import RuleFilter
from permdash.rules.directories import directories
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import Verdict
from permdash.rules.permissions import BEHAVIORS, PermissionRule
from permdash.rules.switches import classifier_reviews, sandbox_approves
from permdash.settings.worktrees import checkout_of

_ANSWERS_KEPT = 20_000
# These keys of `permissions` count through the rules, the folders and the default mode.
_COVERED = (
    *BEHAVIORS,
    "additionalDirectories",
    "defaultMode",
    "disableAutoMode",
    "disableBypassPermissionsMode",
)
# These fields vary between calls that are judged alike, unless a rule names one.
_INCIDENTAL = ("description", "timeout", "content", "old_string", "new_string", "offset", "limit", "prompt")
_as_path = lru_cache(64)(Path)

MatcherFor = Callable[[str], Matcher]
"""Gives the matcher of a project's folder."""


def digest(*values: object) -> int:
    """The same in every process, unlike `hash`."""
    data = json.dumps(values, default=str).encode()
    return int.from_bytes(hashlib.blake2b(data, digest_size=7).digest())


def id_digest(call_id: str) -> int:
    return int.from_bytes(hashlib.blake2b(call_id.encode(), digest_size=7).digest())


def in_effect(matcher: Matcher) -> list[PermissionRule]:
    return [rule for rule in matcher.rules if not rule.ignored]


def deciding_rules(verdict: Verdict) -> list[PermissionRule]:
    """The verdict's rule, then those that decide parts of the call the same way."""
    named = (verdict.rule, *(part.rule for part in verdict.parts))
    return [rule for rule in named if rule and rule.behavior == verdict.decision]


def read_guards(matcher: Matcher) -> list[str]:
    """The lists that restrict reading at all, which changes how some other commands are judged."""
    restricting = (rule for rule in in_effect(matcher) if rule.behavior != "allow")
    return sorted({rule.behavior for rule in restricting if rule.parsed.tool == "Read"})


def rule_digest(rule: PermissionRule) -> int:
    return digest(rule.behavior, rule.text, rule.file.name, rule.file.target, rule.classify_all_shell)


def settings_digest(matcher: Matcher) -> int:
    """A digest of all that a decision depends on, other than the call and the rules."""
    setup, written = matcher.setup, []
    for file in setup.loaded():
        permissions = file.get("permissions")
        if isinstance(permissions, dict):
            written += [(file.scope, *item) for item in permissions.items() if item[0] not in _COVERED]
    folders = [each.path for each in directories(setup) if not each.ignored]
    switches = matcher.start.mode, classifier_reviews(setup, "plan"), sandbox_approves(setup)
    return digest(written, folders, switches, setup.places.project, setup.places.home, setup.release)


def matcher_at(project: str, matcher_for: MatcherFor) -> Matcher:
    """A deleted worktree has its repository's rules, with their paths starting where it lay."""
    checkout = project if os.path.isdir(project) else checkout_of(project)
    matcher = matcher_for(checkout)
    if checkout == project:
        return matcher
    return Matcher(replace(matcher.setup, places=matcher.setup.places.for_project(project)), matcher.rules)


class Judge(ABC):
    """Answers one question about calls. Only calls that one of `rules` could match are put to it."""

    LISTS_EVERY_CALL = False
    """Whether a pass should also list the calls that no rule could match."""

    def __init__(self, matchers: Sequence[Matcher], rules: Sequence[PermissionRule], context: int) -> None:
        """`context` is a digest of what else an answer depends on."""
        self.rules, self._context, self._matchers = rules, context, matchers
        self._answers: dict[int, Any] = {}

    @abstractmethod
    def _answer(self, call: Call, mode: str | None, cwd: Path | None) -> Any:
        """A value that JSON can hold, and that tells nothing of the call's text. None for no answer."""

    def answer(self, call: Call, mode: str | None, cwd: str) -> Any:
        given = [item for item in call.input.items() if item[0] not in self._ignored_fields]
        key = hash((call.tool, repr(given), mode, cwd))
        if key not in self._answers:
            if len(self._answers) >= _ANSWERS_KEPT:
                self._answers.clear()
            self._answers[key] = self._answer(call, mode, _as_path(cwd) if cwd else None)
        return self._answers[key]

    @cached_property
    def filter(self) -> RuleFilter:
        return RuleFilter(self.rules, self._matchers[0].setup)

    @cached_property
    def _ignored_fields(self) -> set[str]:
        parameters = (rule.parsed.parameter for matcher in self._matchers for rule in matcher.rules)
        return set(_INCIDENTAL) - {parameter[0] for parameter in parameters if parameter}

    @cached_property
    def digests(self) -> list[int]:
        return [rule_digest(rule) for rule in self.rules]

    @cached_property
    def key(self) -> int:
        """Judges with the same key give the same answers."""
        return digest(self._context, self.digests)

    def wants(self, line: FileLine) -> bool:
        return self.LISTS_EVERY_CALL or self.filter.could_match_in(line.data)

    def basis(self, call: Call, cwd: str) -> int:
        """Like `key`, for one call: it changes only with the rules that could match. 0 if none could."""
        candidates = self.filter.candidates(call, cwd)
        return hash((self._context, *(self.digests[at] for at in candidates))) if candidates else 0
