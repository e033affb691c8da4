"""Whether one permission rule matches every call that another does. Unproven counts as no."""

import os
import re
from fnmatch import fnmatchcase

from permdash.claude.calls import SHELL_TOOLS
from permdash.rules import domains, wildcards
from permdash.rules.grammar import review
from permdash.rules.matching.command_patterns import command_pattern
from permdash.rules.matching.path_patterns import PathPattern, path_pattern
from permdash.rules.permissions import PermissionRule
from permdash.rules.pitfalls import pitfall
from permdash.rules.syntax import FILE_TOOLS, PATH_TOOLS, SHELL_PARAMETERS, TOOLS
from permdash.settings.places import Places, Scope

# A wildcard does not see past these, where a rule that spells them out may.
_SHELL_SYNTAX = re.compile(r"[;&|<>$`(){}\n\\]")
_ANY_TEXT = "\0"
_TWO_RULES = re.compile(r"[^()]*\),\s*[A-Z]\w+\(")


def has_path(rule: PermissionRule) -> bool:
    return rule.parsed.tool in PATH_TOOLS and not rule.parsed.whole_tool


def pattern_of(rule: PermissionRule) -> PathPattern:
    return path_pattern(rule.parsed.content or "", rule.behavior == "allow")


def is_exception(rule: PermissionRule) -> bool:
    """A path pattern that starts with `!`, and takes back part of the patterns before it."""
    return has_path(rule) and pattern_of(rule).negated


def matches_nothing(rule: PermissionRule) -> bool:
    """The rule loads, but no real call has the tool, command, path or host that it names."""
    parsed = rule.parsed
    tool, content = parsed.tool, parsed.content or ""
    if tool not in (*TOOLS, *FILE_TOOLS) and not parsed.is_mcp and "*" not in tool:
        # A newer client may have a tool of that name, unless it is a slip for a known one.
        return not tool.isidentifier() or review(rule.text, rule.behavior).suggestion is not None
    if parsed.whole_tool:
        return False
    if _TWO_RULES.match(content):
        return True
    if tool in PATH_TOOLS:
        found = pitfall(parsed, rule.behavior)
        return not pattern_of(rule).segments or bool(found and found.names_no_file)
    if tool in FILE_TOOLS:
        return rule.behavior == "allow" or not parsed.parameter
    if tool == "WebFetch":
        return bool(re.search(r"[/\s]|:\d+$", domains.domain_of(content)))
    return tool == "Bash" and (content.endswith(" :*") or bool(re.match(r"command:(?!\*$)", content)))


def contains(wide: PermissionRule, narrow: PermissionRule, places: Places) -> bool:
    """Whether `wide` matches all that `narrow` does, by their patterns, whatever their lists and files."""
    outer, inner = wide.parsed, narrow.parsed
    if outer.whole_tool:
        return _tool_contains(wide, narrow)
    if outer.tool != inner.tool or inner.whole_tool:
        return False
    if outer.tool in PATH_TOOLS:
        return _path_contains(wide, narrow, places)
    if outer.content == inner.content:
        return True
    if outer.tool == "WebFetch":
        return _domain_contains(
            domains.domain_of(outer.content or ""), domains.domain_of(inner.content or "")
        )
    if outer.tool not in SHELL_TOOLS:
        return False
    if narrow.behavior != "allow" and inner.parameter and inner.parameter[0] in SHELL_PARAMETERS:
        return False
    return _command_contains(outer.content or "", inner.content or "")


def _tool_contains(wide: PermissionRule, narrow: PermissionRule) -> bool:
    outer, inner = wide.parsed, narrow.parsed
    if outer.is_confined(wide.behavior):
        return inner.tool == outer.tool and inner.is_confined(narrow.behavior)
    if has_path(narrow):
        # A path rule also governs shell commands and the other file tools, which the bare name does not.
        return outer.tool == "*"
    if outer.is_mcp and outer.tool == "__".join(inner.tool.split("__")[:2]):
        return True
    is_server = inner.is_mcp and inner.tool.count("__") == 1 and "*" not in inner.tool
    return wildcards.matches(outer.tool, f"{inner.tool}__*" if is_server else inner.tool)


def _command_contains(wide: str, narrow: str) -> bool:
    outer, inner = command_pattern(wide), command_pattern(narrow)
    if (outer.pieces, outer.stem) == (inner.pieces, inner.stem):
        return True
    if outer.exact or _SHELL_SYNTAX.search(narrow):
        return False
    return outer.matches(_ANY_TEXT.join(inner.pieces)) and (inner.stem is None or outer.matches(inner.stem))


def _domain_contains(wide: str, narrow: str) -> bool:
    spans_labels = narrow.partition(".")[0] == "*"
    if spans_labels and wide.partition(".")[0] != "*":
        return False
    return domains.covers(wide, narrow)


def root_of(rule: PermissionRule, places: Places) -> str | None:
    """The folder where a path rule's pattern starts; None for the session's working folder."""
    start = pattern_of(rule).start
    if start == "/" and rule.file.scope in (Scope.USER, Scope.FLAG) and rule.file.path:
        return str(rule.file.path.parent)
    return {"//": os.sep, "~/": str(places.home), "/": str(places.project)}.get(start)


def _path_contains(wide: PermissionRule, narrow: PermissionRule, places: Places) -> bool:
    outer, inner, root = pattern_of(wide), pattern_of(narrow), root_of(narrow, places)
    if root_of(wide, places) != root:
        return False
    if outer[1:4] == inner[1:4]:
        return True
    if outer.negated or inner.negated or not outer.segments:
        return False
    if root and narrow.behavior != "allow" and _crosses_link(root, narrow):
        return False
    reached = {0}
    for position, segment in enumerate(outer.segments, 1):
        if segment == "**":
            reached = set(range(min(reached) + (position == len(outer.segments)), len(inner.segments) + 1))
        else:
            names = enumerate(inner.segments)
            reached = {at + 1 for at, name in names if at in reached and _name_contains(segment, name)}
        if not reached:
            return False
    # A pattern that matches a folder matches all that is in it.
    whole = len(inner.segments)
    return any(0 < depth < whole or not outer.folders_only or inner.folders_only for depth in reached)


def _name_contains(wide: str, narrow: str) -> bool:
    if narrow == "**":
        return False
    if wide in (narrow, "*"):
        return True
    if not re.search(r"[*?\[]", narrow):
        return fnmatchcase(narrow, wide)
    return not re.search(r"[?\[]", wide + narrow) and wildcards.matches(wide, narrow)


def _crosses_link(root: str, rule: PermissionRule) -> bool:
    """A restriction also holds where the links in its own path lead, which a wider one may not reach."""
    rest = (rule.parsed.content or "")[len(pattern_of(rule).start) :].lstrip("/").replace("\0", "")
    written = os.path.normpath(os.path.join(os.path.realpath(root), rest))
    return os.path.realpath(written) != written
