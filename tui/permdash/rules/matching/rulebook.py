"""The rules in effect, indexed by the tool that they name."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from permdash.claude.calls import Call
from permdash.rules import wildcards
from permdash.rules.matching.command_patterns import CommandRules
from permdash.rules.matching.path_patterns import PathRules
from permdash.rules.permissions import PermissionRule
from permdash.settings.setup import Setup

_MATCHED_BY_PATTERN = ("command", "file_path", "notebook_path", "path", "url")


class RuleList:
    """The allow, ask or deny rules."""

    def __init__(self, rules: Iterable[PermissionRule], setup: Setup) -> None:
        self._whole: dict[str, PermissionRule] = {}
        self._globs: list[tuple[list[str], PermissionRule]] = []
        self._specific: dict[str, dict[str, PermissionRule]] = {}
        self._parameters: dict[tuple[str, str], list[tuple[str, PermissionRule]]] = {}
        patterns: dict[str, list[PermissionRule]] = {"Bash": [], "Read": [], "Edit": []}
        for rule in rules:
            parsed = rule.parsed
            tool, content = parsed.tool, parsed.content or "*"
            if content != "*" or parsed.is_confined(rule.behavior):
                self._specific.setdefault(tool, {}).setdefault(content, rule)
            elif "*" in tool:
                self._globs.append((tool.split("*"), rule))
            else:
                self._whole.setdefault(tool, rule)
            if content != "*" and tool in patterns:
                patterns[tool].append(rule)
            if ":" in content and rule.behavior != "allow" and (parameter := parsed.parameter):
                self._parameters.setdefault((tool, parameter[0]), []).append((parameter[1], rule))
        self.commands = CommandRules(patterns["Bash"])
        self.reads, self.edits = PathRules(patterns["Read"], setup), PathRules(patterns["Edit"], setup)

    def whole_tool(self, tool: str) -> PermissionRule | None:
        """The rule that matches every call of this tool."""
        if not (self._whole or self._globs):
            return None
        server = "__".join(tool.split("__")[:2]) if tool.startswith("mcp__") else tool
        globs = (rule for pieces, rule in self._globs if wildcards.fits(pieces, tool))
        return self._whole.get(tool) or self._whole.get(server) or next(globs, None)

    def specific(self, tool: str) -> dict[str, PermissionRule]:
        """This tool's rules by their content."""
        return self._specific.get(tool, {})

    def by_parameter(self, call: Call) -> PermissionRule | None:
        return next(self._by_parameter(call), None) if self._parameters else None

    def _by_parameter(self, call: Call) -> Iterator[PermissionRule]:
        for name, value in call.input.items():
            if name != call.main_field or name not in _MATCHED_BY_PATTERN:
                for pattern, rule in self._parameters.get((call.tool, name), ()):
                    if (text := _scalar(value)) is not None and wildcards.matches(pattern, text):
                        yield rule


def _scalar(value: Any) -> str | None:
    if isinstance(value, str):
        return value.strip()
    return json.dumps(value) if isinstance(value, bool | int | float) else None
