"""The allow rules that auto mode sets aside, because they would let any code run unreviewed."""

import re
from functools import lru_cache

from permdash.rules.syntax import CACHED_RULES, SHELL_TOOLS, parse

_DELEGATING_TOOLS = ("Agent", "Monitor", "CronCreate", "ScheduleWakeup")
_RUNNERS = re.compile(
    r"(?:python|pypy|node|nodejs|deno|bun run|bun|bunx|tsx|ruby|perl|php|lua|npx|bash|sh|zsh|fish|dash|ksh|pwsh"
    r"|powershell|cmd|ssh|eval|exec|env|xargs|sudo|doas|su|timeout|nohup|nice|time|command|watch|osascript"
    r"|(?:npm|yarn|pnpm|bun) (?:run|exec|dlx)|iex|invoke-expression|start-process)[\d.]*(?= |$|\*)"
)


@lru_cache(CACHED_RULES)
def suspension(text: str, classify_all_shell: bool) -> str | None:
    """Why auto mode suspends this allow rule, as a lower-case phrase; None if it does not."""
    rule = parse(text)
    if rule.tool in _DELEGATING_TOOLS:
        return f"it would let {rule.tool} start work that the classifier has not seen"
    if rule.tool not in SHELL_TOOLS:
        return None
    if rule.content is None or _runs_any_code(rule.content):
        return "it would let arbitrary code run unreviewed"
    return "classifyAllShell sends every shell command to the classifier" if classify_all_shell else None


def _runs_any_code(content: str) -> bool:
    command = re.sub(r"^\S*/", "", content.strip().lower().replace(":*", " *"))
    if command.startswith("*") or re.fullmatch(r"py?\*", command):
        return True
    runner = _RUNNERS.match(command)
    rest = command[runner.end() :].strip() if runner else "x"
    return bool(re.fullmatch(r"|\*.*|-\S+|-.*\*", rest)) and not re.match(r"-m \w+\.", rest)
