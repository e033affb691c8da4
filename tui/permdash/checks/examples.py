"""A call that a rule's pattern stands for, to show it and to put it to the matcher."""

import os
import re
import sys

from permdash.claude.calls import Call
from permdash.rules import domains
from permdash.rules.containment import has_path, pattern_of, root_of
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import with_wildcard
from permdash.settings.places import Places

_OPERANDS = {"git push": "origin", "curl": "example.com", "wget": "example.com", "find": "."}
_PATTERN_CHARACTERS = re.compile(r"\[(?:!|(.))[^\[\]]*\]|\*+|\?")


def example_command(content: str) -> str:
    """A star that stands alone becomes an argument. One in a word is filled where the word is cut short."""
    pattern = re.sub(r"^\*+ ", "echo * ", with_wildcard(content))
    operand = next((each for start, each in _OPERANDS.items() if pattern.startswith(f"{start} ")), "x")
    if f" {operand} " in pattern:
        operand = "x"
    pattern = re.sub(r"(?<= )\*+(?= |$)", "x", re.sub(r"(?<= )\*+(?= )", operand, pattern, count=1))
    pattern = re.sub(r"(?<=[/=.:@_])\*+|(?<= )\*+(?=[./])", "x", pattern)
    return re.sub(r"(?<!\\)\*", "", pattern).replace("\\*", "*").strip()


def example_name(pattern: str) -> str:
    """A relative path that a path pattern matches."""
    written = pattern.removeprefix("./").replace("**/", "")
    name = _PATTERN_CHARACTERS.sub(lambda found: found[1] or "x", written).lstrip("/")
    return f"{name}x" if name.endswith("/") else name


def example_path(rule: PermissionRule, places: Places) -> str:
    """For a Read or Edit rule with a path."""
    pattern = pattern_of(rule)
    name = example_name((rule.parsed.content or "")[len(pattern.start) :])
    if sys.platform == "win32" and pattern.start == "//" and re.match("[a-zA-Z]/", name):
        return f"{name[0]}:{name[1:]}"
    return os.path.join(root_of(rule, places) or places.project, name)


def example_of(rule: PermissionRule, places: Places) -> Call | None:
    """None for a rule that is compared as it stands: one for a whole tool, a subagent or a skill."""
    tool, content = rule.parsed.tool, rule.parsed.content or ""
    if has_path(rule):
        return Call(tool, {"file_path": example_path(rule, places)})
    if tool == "Bash" and not rule.parsed.whole_tool:
        return Call(tool, {"command": example_command(content)})
    if tool == "WebFetch" and not rule.parsed.whole_tool:
        return Call(tool, {"url": f"https://{domains.domain_of(content).replace('*', 'x')}/"})
    return None
