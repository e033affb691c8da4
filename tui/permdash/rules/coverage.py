"""Finding a rule that does another rule's job: on every call, and for everyone whom that rule reaches."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from permdash.claude.calls import SHELL_TOOLS
from permdash.rules.containment import contains, has_path, is_exception, pattern_of
from permdash.rules.grammar import skip_reason
from permdash.rules.matching import domains
from permdash.rules.matching.command_patterns import command_pattern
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


class Coverage:
    """One project's rules, indexed by the literal text that they start with, so that a look-up scans none."""

    def __init__(self, setup: Setup, rules: Iterable[PermissionRule]) -> None:
        self._setup = setup
        self._by_lead: dict[tuple[str, str], list[PermissionRule]] = {}
        self._lead_lengths: dict[str, set[int]] = {}
        self._excepted: set[tuple[str, str]] = set()
        for rule in filter(is_loaded, rules):
            tool, lead = _lead(rule)
            self._by_lead.setdefault((tool, lead), []).append(rule)
            self._lead_lengths.setdefault(tool, set()).add(len(lead))
            if is_exception(rule):
                self._excepted.add((rule.behavior, tool))

    def has_exceptions(self, rule: PermissionRule) -> bool:
        """Whether a `!` pattern shares this path rule's list, which makes order and repetition matter."""
        return has_path(rule) and (rule.behavior, rule.parsed.tool) in self._excepted

    def covering(self, rule: PermissionRule) -> Iterator[PermissionRule]:
        """The rules of any list that match all that this one does, wherever it counts; itself too."""
        for other in self._candidates(rule):
            same_file = other.file.name == rule.file.name
            if (other.ignored and not same_file) or self.has_exceptions(other):
                continue
            if rule.behavior == "allow" and other.suspended and not rule.suspended:
                continue
            if reaches_as_far(self._setup, other.file, rule.file) and contains(
                other, rule, self._setup.places
            ):
                yield other

    def _candidates(self, rule: PermissionRule) -> Iterator[PermissionRule]:
        for tool, text in dict([(_WHOLE_TOOLS, rule.parsed.tool + "__"), *_specific_lead(rule)]).items():
            for length in sorted(self._lead_lengths.get(tool, ()), reverse=True):
                if length <= len(text):
                    yield from self._by_lead.get((tool, text[:length]), ())


def _specific_lead(rule: PermissionRule) -> list[tuple[str, str]]:
    return [] if rule.parsed.whole_tool else [_lead(rule)]


def _lead(rule: PermissionRule) -> tuple[str, str]:
    """A rule's tool, and a text with which the lead of every narrower rule starts."""
    tool, content = rule.parsed.tool, rule.parsed.content or ""
    if rule.parsed.whole_tool:
        return _WHOLE_TOOLS, tool.partition("*")[0]
    if tool in SHELL_TOOLS:
        return tool, command_pattern(content).pieces[0].rstrip()
    if tool == "WebFetch":
        return tool, domains.domain_of(content).rpartition("*")[2][::-1]
    if has_path(rule):
        segments = pattern_of(rule).segments
        at_any_depth = segments[:1] == ("**",)
        names = takewhile(lambda name: not set(name) & set("*?["), segments[at_any_depth:])
        return tool, "/".join(names)
    return tool, content
