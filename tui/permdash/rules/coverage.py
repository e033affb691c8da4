"""Finding a rule that does another rule's job: on every call, and for everyone whom that rule reaches."""

import re
from collections.abc import Iterable, Iterator

from permdash.claude.calls import SHELL_TOOLS
from permdash.rules import domains
from permdash.rules.containment import contains, has_path, is_exception, pattern_of
from permdash.rules.grammar import skip_reason
from permdash.rules.matching.command_patterns import command_pattern
from permdash.rules.matching.literal_index import LiteralIndex
from permdash.rules.permissions import PermissionRule
from permdash.settings.files import SettingsFile
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_WHOLE_TOOLS = ""


def is_loaded(rule: PermissionRule) -> bool:
    """In effect, or held back only by what can change without an edit, such as the project's trust."""
    if not rule.ignored:
        return True
    return rule.file.loads and isinstance(rule.item.value, str) and not skip_reason(rule.text, rule.behavior)


def reaches_as_far(setup: Setup, other: SettingsFile, file: SettingsFile) -> bool:
    """Whether `other` is loaded by every session that loads `file`: in every project, or for the team."""
    if (other.scope, other.name) == (file.scope, file.name):
        return True
    if other.scope is Scope.MANAGED:
        return file.scope is not Scope.PROJECT and not setup.places.managed_is_draft
    if file.scope is Scope.LOCAL and other.scope is Scope.LOCAL:
        return other.name == setup.file_for(Scope.LOCAL).name
    if file.scope is Scope.LOCAL and other.scope is Scope.PROJECT:
        # A repository's local file is loaded in its subfolders too, where the project's file is not.
        return bool(other.path and file.path and other.path.parent == file.path.parent)
    return file.scope is Scope.LOCAL and other.scope is Scope.USER


class CoveringRules:
    """One project's rules, indexed by their literal text, so that a look-up scans few."""

    def __init__(self, setup: Setup, rules: Iterable[PermissionRule]) -> None:
        self._setup = setup
        self._indexes: dict[str, LiteralIndex[list[PermissionRule]]] = {}
        self._excepted: set[tuple[str, str]] = set()
        copies: dict[tuple[Scope, str, str, str], list[PermissionRule]] = {}
        for rule in filter(is_loaded, rules):
            alike = copies.setdefault((rule.file.scope, rule.file.name, rule.behavior, rule.text), [])
            if not alike:
                tool = _WHOLE_TOOLS if rule.parsed.whole_tool else rule.parsed.tool
                self._indexes.setdefault(tool, LiteralIndex()).add(alike, _literals(rule))
            alike.append(rule)
            if is_exception(rule):
                self._excepted.add((rule.behavior, rule.parsed.tool))

    def has_exceptions(self, rule: PermissionRule) -> bool:
        """Whether a `!` pattern shares this path rule's list, which makes order and repetition matter."""
        return has_path(rule) and (rule.behavior, rule.parsed.tool) in self._excepted

    def covering(self, rule: PermissionRule) -> Iterator[PermissionRule]:
        """The rules of any list that match all that this one does, wherever it counts; itself too.

        Of equal rules in one list only the first two are given. A file covers nothing under another name.
        """
        for copies in self._candidates(rule):
            if self._covers(copies[0], rule):
                yield from copies[:2]

    def _covers(self, other: PermissionRule, rule: PermissionRule) -> bool:
        if not contains(other, rule, self._setup.places) or self.has_exceptions(other):
            return False
        if rule.behavior == "allow" and other.suspended and not rule.suspended:
            return False
        if (other.file.scope, other.file.name) == (rule.file.scope, rule.file.name):
            return True
        counts = not other.ignored and not other.file.is_also(rule.file)
        return counts and reaches_as_far(self._setup, other.file, rule.file)

    def _candidates(self, rule: PermissionRule) -> Iterator[list[PermissionRule]]:
        tool = rule.parsed.tool
        if not rule.parsed.whole_tool and tool in self._indexes:
            yield from self._indexes[tool].candidates(_text(rule))
        if _WHOLE_TOOLS in self._indexes:
            yield from self._indexes[_WHOLE_TOOLS].candidates(f"{tool}__")


def _text(rule: PermissionRule) -> str:
    """A rule's content in one spelling, with `*` between its literal parts."""
    tool, content = rule.parsed.tool, rule.parsed.content or ""
    if tool in SHELL_TOOLS:
        return "*".join(command_pattern(content).pieces)
    if tool == "WebFetch":
        return domains.domain_of(content)
    return "/".join(pattern_of(rule).segments) if has_path(rule) else content


def _literals(rule: PermissionRule) -> list[str]:
    """What the text of every narrower rule contains."""
    if rule.parsed.whole_tool:
        return rule.parsed.tool.split("*")
    if has_path(rule):
        return re.split(r"\[[^\[]*\]|[*?/]", _text(rule))
    return [piece.rstrip() for piece in _text(rule).split("*")]
