"""A tool call, as the model wrote it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

SHELL_TOOLS = ("Bash", "PowerShell")
BASH_TOOLS = ("Bash", "Monitor")
"""Those whose command Bash rules judge."""
_MAIN_FIELDS = {
    "Bash": "command",
    "PowerShell": "command",
    "Monitor": "command",
    "Read": "file_path",
    "Edit": "file_path",
    "MultiEdit": "file_path",
    "Write": "file_path",
    "NotebookEdit": "notebook_path",
    "Glob": "path",
    "Grep": "path",
    "WebFetch": "url",
    "WebSearch": "query",
    "Agent": "subagent_type",
    "Task": "subagent_type",
    "Skill": "skill",
}
_INCIDENTAL_FIELDS = ("description", "timeout")


@dataclass(frozen=True)
class Call:
    tool: str
    input: Mapping[str, Any]

    @property
    def main_field(self) -> str | None:
        """The input field that holds this tool's command, path or URL."""
        return _MAIN_FIELDS.get(self.tool)

    @property
    def stable_input(self) -> dict[str, Any]:
        """The input without the fields that a model rewrites when it repeats a call."""
        return {name: value for name, value in self.input.items() if name not in _INCIDENTAL_FIELDS}

    @property
    def arguments(self) -> dict[str, Any]:
        """The fields that decide what it does. For an unknown tool, a description may be the payload."""
        return self.stable_input if self.main_field else dict(self.input)

    @property
    def target(self) -> str:
        """The command, path or URL; for other tools, the input as JSON. Raw, so mask it to show it."""
        main = self.input.get(self.main_field or "")
        return main if isinstance(main, str) else json.dumps(self.arguments, ensure_ascii=False)

    def repeats(self, other: "Call") -> bool:
        return self.tool == other.tool and self.stable_input == other.stable_input
