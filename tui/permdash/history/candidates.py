"""Tells cheaply which rules could bear on a call, so that most calls never reach the matcher.

It may name a rule that does not match. It leaves out only one kind that does: a path rule, where a
shell command reaches the file through a link of another name.
"""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple

from permdash.claude.calls import BASH_TOOLS, SHELL_TOOLS, Call
from permdash.rules.directories import absolute
from permdash.rules.matching.path_patterns import PathRules, path_pattern
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import FILE_TOOLS, current_name
from permdash.settings.setup import Setup

_QUOTING = "'\"\\"
_WORD = re.compile(r"\w+", re.ASCII)
_WHOLE_WORD = re.compile(r"(?<![\w*])\w+(?![\w*])", re.ASCII)
_LONGEST_PATH = 4096
_MOST_RULES_FOR_RAW_LINES = 24


class _Pattern(NamedTuple):
    position: int
    words: tuple[str, ...]
    """Every call that the rule matches holds them all."""


class RuleFilter:
    """Rules are named by their position in the given list."""

    def __init__(self, rules: Sequence[PermissionRule], setup: Setup | None) -> None:
        """Without a set-up, the links in a rule's own path are not followed."""
        self._rules, self._setup = rules, setup
        self._home = str(setup.places.home) if setup else ""
        self._by_word: dict[str, list[_Pattern]] = {}
        self._wordless: list[_Pattern] = []
        self._paths: list[_Pattern] = []
        self._by_parameter: dict[str, list[int]] = {}
        self._by_tool: dict[str, list[int]] = {}
        self._real_folders: dict[str, str] = {}
        for position, rule in enumerate(rules):
            self._add(position, rule)
        self._raw_words = _raw_words(rules)

    def _add(self, position: int, rule: PermissionRule) -> None:
        parsed = rule.parsed
        if parsed.whole_tool:
            return
        if rule.behavior != "allow" and (parameter := parsed.parameter):
            self._by_parameter.setdefault(parameter[0], []).append(position)
        if parsed.tool == "Bash":
            text = _command_text(rule)
            pattern = _Pattern(position, tuple(_WORD.findall(text)))
            if whole := _WHOLE_WORD.findall(text):
                self._by_word.setdefault(max(whole, key=len), []).append(pattern)
            else:
                self._wordless.append(pattern)
        elif parsed.tool in ("Read", "Edit"):
            hints = [path_pattern(parsed.content or "", rule.behavior == "allow").hint]
            if self._setup:
                hints = PathRules([rule], self._setup).hints
            self._paths += (_Pattern(position, tuple(_WORD.findall(hint))) for hint in hints)

    def could_match_in(self, line: bytes) -> bool:
        """For a transcript's line, before it is parsed."""
        if self._raw_words is None:
            return True
        plain = line.translate(None, _QUOTING.encode())
        return b"$HOME" in plain or b"{HOME" in plain or any(word in plain for word in self._raw_words)

    def candidates(self, call: Call, cwd: str) -> list[int]:
        found = set(self._for_tool(call.tool))
        for name in call.input:
            found.update(self._by_parameter.get(name, ()))
        if call.tool in BASH_TOOLS and isinstance(command := call.input.get("command"), str):
            found.update(self._for_command(_unquoted(command), cwd))
        elif call.tool in FILE_TOOLS and self._paths:
            found.update(_fitting(self._paths, self._places_of(call, cwd)))
        return sorted(found)

    def _places_of(self, call: Call, cwd: str) -> str:
        """A file tool's path, also with its links followed, and where a Glob's pattern starts."""
        given = call.input.get(call.main_field or "")
        path = absolute(given.strip() if isinstance(given, str) else ".", self._home, cwd)
        try:
            real = self._real_path(path[:_LONGEST_PATH])
        except (OSError, ValueError, RecursionError):
            real = ""
        return f"{path} {real} {call.input.get('pattern', '')}".lower()

    def _real_path(self, path: str) -> str:
        """Files share their folders, whose links are followed once. Windows has more kinds of link."""
        folder, name = os.path.split(path)
        if os.name == "nt" or os.path.islink(path):
            return os.path.realpath(path)
        if folder not in self._real_folders:
            self._real_folders[folder] = os.path.realpath(folder)
        return os.path.join(self._real_folders[folder], name)

    def _for_command(self, command: str, cwd: str) -> list[int]:
        if "HOME" in command or "~" in command:
            command += f" {self._home}"
        if "PWD" in command or "pwd" in command:
            command += f" {cwd}"
        patterns = list(self._wordless)
        for word in self._by_word.keys() & _WORD.findall(command) if self._by_word else ():
            patterns += self._by_word[word]
        found = _fitting(patterns, command)
        if "*" in command:
            return found + [pattern.position for pattern in self._paths]
        return found + _fitting(self._paths, f"{cwd} {command}".lower())

    def _for_tool(self, tool: str) -> list[int]:
        """The rules that bear on every call of this tool."""
        if tool not in self._by_tool:
            self._by_tool[tool] = [at for at, rule in enumerate(self._rules) if _bears_on(rule, tool)]
        return self._by_tool[tool]


def _fitting(patterns: list[_Pattern], text: str) -> list[int]:
    return [position for position, words in patterns if all(map(text.__contains__, words))]


def _unquoted(text: str) -> str:
    for mark in _QUOTING:
        text = text.replace(mark, "")
    return text


def _command_text(rule: PermissionRule) -> str:
    return _unquoted((rule.parsed.content or "").removesuffix(":*"))


def _bears_on(rule: PermissionRule, tool: str) -> bool:
    parsed = rule.parsed
    if parsed.tool == "Bash" and tool in BASH_TOOLS:
        return parsed.whole_tool
    if parsed.tool in ("Read", "Edit"):
        if tool in BASH_TOOLS:
            return parsed.whole_tool and rule.behavior != "allow"
        return parsed.whole_tool if tool in FILE_TOOLS else tool in SHELL_TOOLS
    return current_name(tool).startswith(parsed.tool.partition("*")[0])


def _raw_words(rules: Sequence[PermissionRule]) -> list[bytes] | None:
    """A word of each rule, if they are few and all name a command. Rarer words are usually longer."""
    if len(rules) > _MOST_RULES_FOR_RAW_LINES:
        return None
    chosen = []
    for rule in rules:
        words = _WORD.findall(_command_text(rule)) if rule.parsed.tool == "Bash" else []
        if not words:
            return None
        chosen.append(max(reversed(words), key=len).encode())
    return chosen
