"""The written form of a permission rule: `Tool` or `Tool(content)`."""

import re
from functools import lru_cache
from typing import NamedTuple

CACHED_RULES = 1 << 17
TOOLS = (
    *("Bash", "Read", "Edit", "Write", "WebFetch", "WebSearch", "Agent", "Skill", "Glob", "Grep"),
    *("NotebookEdit", "PowerShell", "Monitor", "Artifact", "AskUserQuestion", "Cd", "CronCreate"),
    *("CronDelete", "CronList", "EndConversation", "EnterPlanMode", "EnterWorktree", "ExitPlanMode"),
    *("ExitWorktree", "LSP", "ListAgents", "ListMcpResourcesTool", "PushNotification", "REPL"),
    *("ReadMcpResourceTool", "RemoteTrigger", "ReportFindings", "ScheduleWakeup", "SendMessage"),
    *("SendUserFile", "SendUserMessage", "ShareOnboardingGuide", "TaskCreate", "TaskGet", "TaskList"),
    *("TaskOutput", "TaskStop", "TaskUpdate", "TodoWrite", "ToolSearch", "WaitForMcpServers", "Workflow"),
)
READING_TOOLS = ("Read", "Glob", "Grep")
WRITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")
FILE_TOOLS = READING_TOOLS + WRITING_TOOLS
PATH_TOOLS = ("Read", "Edit")
"""The tools whose rules take a path."""
SHELL_PARAMETERS = ("description", "timeout", "run_in_background", "dangerouslyDisableSandbox")
"""The inputs of a shell tool that an ask or deny rule can name, as in `Bash(timeout:5000)`."""
_RENAMED = {
    "Task": "Agent",
    "KillShell": "TaskStop",
    "KillBash": "TaskStop",
    "ListPeers": "ListAgents",
    "Brief": "SendUserMessage",
    "ListMcpResources": "ListMcpResourcesTool",
    "ReadMcpResource": "ReadMcpResourceTool",
}
_ESCAPE = re.compile(r"\\.", re.DOTALL)
_PARAMETER = re.compile(r"\s*([\w.-]+)\s*:(.+)", re.DOTALL | re.ASCII)


class Parsed(NamedTuple):
    tool: str
    content: str | None
    """What stands between the parentheses, unescaped; None for a bare tool name."""
    balanced: bool = True

    @property
    def is_mcp(self) -> bool:
        return self.tool.startswith("mcp__")

    @property
    def whole_tool(self) -> bool:
        return self.content in (None, "*")

    def is_confined(self, behavior: str) -> bool:
        """Unlike the bare name, an allow rule such as `Edit(*)` stops at the working directories."""
        return behavior == "allow" and self.content == "*" and self.tool in FILE_TOOLS

    @property
    def parameter(self) -> tuple[str, str] | None:
        """The content read as `name:value`."""
        found = _PARAMETER.fullmatch(self.content or "")
        return (found[1], found[2].strip()) if found and found[2].strip() else None


def current_name(tool: str) -> str:
    return _RENAMED.get(tool, tool)


@lru_cache(CACHED_RULES)
def parse(text: str) -> Parsed:
    bare = _ESCAPE.sub("__", text) if "\\" in text else text
    start = bare.find("(")
    if start < 0 or not bare.endswith(")") or ")" in bare[:start]:
        return Parsed(current_name(text), None, balanced=start < 0 and ")" not in bare)
    # Parentheses inside may be left unescaped, but once one is escaped the others must pair up.
    if bare.count("(") != bare.count(")") and any(pair[1] in "()" for pair in _ESCAPE.findall(text)):
        return Parsed(text, None, balanced=False)
    content = text[start + 1 : -1].replace("\\(", "(").replace("\\)", ")").replace("\\\\", "\\")
    return Parsed(current_name(text[:start]), content)


def spell(tool: str, content: str | None = None) -> str:
    """A rule's text, escaped as the client saves it."""
    if content is None:
        return tool
    escaped = content.replace("\\", "\\\\").replace("(", "\\(").replace(")", "\\)")
    return f"{tool}({escaped})"


def with_wildcard(content: str) -> str:
    """A command pattern with its closing `:*` written as the ` *` that it means."""
    return f"{content[:-2]} *" if content.endswith(":*") else content
