"""Whether the client loads a permission rule, and how it spells it."""

import re
from functools import lru_cache
from typing import NamedTuple

from permdash.rules import domains
from permdash.rules.pitfalls import Remark, nearest_tool, pitfall
from permdash.rules.syntax import CACHED_RULES, Parsed, parse, spell

_CHECKED_AS_PATHS = ("Read", "Edit", "Write", "Glob", "NotebookRead", "NotebookEdit", "Cd")


class Validation(NamedTuple):
    loaded_as: str | None
    """The client's spelling; None if it skips the rule."""
    error: str | None = None
    """Why the client skips it."""
    warning: str | None = None
    """Why it is useless or surprising, although it loads."""
    suggestion: str | None = None
    """The rule that was probably meant."""


@lru_cache(CACHED_RULES)
def review(text: str, behavior: str) -> Validation:
    if fault := _fault(text, behavior):
        return Validation(None, error=fault.message, suggestion=_loadable(fault.suggestion, behavior))
    rule = parse(text)
    loaded_as = spell(rule.tool, None if rule.whole_tool and not rule.is_confined(behavior) else rule.content)
    if found := pitfall(rule, behavior):
        return Validation(loaded_as, warning=found.message, suggestion=_loadable(found.suggestion, behavior))
    return Validation(loaded_as)


def skip_reason(text: str, behavior: str) -> str | None:
    """The error of `review`, without the cost of its advice."""
    fault = _fault(text, behavior)
    return fault.message if fault else None


def _loadable(suggestion: str | None, behavior: str) -> str | None:
    """The suggestion, corrected once more if the client would skip it too; None if it still would."""
    if suggestion and (fault := _fault(suggestion, behavior)):
        suggestion = fault.suggestion
    return suggestion if suggestion and not _fault(suggestion, behavior) else None


@lru_cache(CACHED_RULES)
def _fault(text: str, behavior: str) -> Remark | None:
    if not text.strip():
        return Remark("The rule is blank.")
    rule = parse(text)
    if not rule.balanced:
        return Remark("The parentheses must pair up, and the last ) must end the rule.", _closed(text))
    if rule.content == "":
        return Remark("The parentheses are empty.", rule.tool)
    if "*" in rule.tool and behavior == "allow" and not re.match(r"mcp__[^*_][^*]*?__", rule.tool):
        server = re.fullmatch(r"(mcp__[^*]+?)_?\*", rule.tool)
        message = "An allow rule takes * in a tool's name only after mcp__server__."
        return Remark(message, f"{server[1]}__*" if server else None)
    if rule.is_mcp:
        return _mcp_fault(rule, behavior)
    return _name_fault(rule, behavior) or _content_fault(rule, behavior)


def _closed(text: str) -> str | None:
    trimmed = text.rstrip(" \t\r\n,;")
    if "(" not in trimmed:
        return trimmed.replace(" ", "(", 1)
    if trimmed.endswith(")"):
        return trimmed
    return None if ")" in trimmed else f"{trimmed})"


def _mcp_fault(rule: Parsed, behavior: str) -> Remark | None:
    names_one_tool = re.fullmatch(r"mcp__[^*]+?__[^*]+", rule.tool)
    if rule.content is None or (behavior != "allow" and names_one_tool and rule.parameter):
        return None
    message = "An MCP rule takes no parentheses, except (parameter:value) on one tool in ask and deny."
    return Remark(message, rule.tool if rule.whole_tool else None)


def _name_fault(rule: Parsed, behavior: str) -> Remark | None:
    if not rule.tool and rule.whole_tool and behavior == "allow":
        return Remark("The tool's name is missing.")
    if "_" in rule.tool or rule.tool[:1] == rule.tool[:1].upper():
        return None
    as_command = spell("Bash", rule.tool) if rule.content is None else None
    meant = spell(tool, rule.content) if (tool := nearest_tool(rule.tool)) else as_command
    return Remark("A tool's name starts with a capital letter.", meant)


def _content_fault(rule: Parsed, behavior: str) -> Remark | None:
    tool, content = rule.tool, rule.content
    if content is None or rule.whole_tool:
        return None
    if tool == "Bash" and content == ":*":
        return Remark("A command must stand before :*.", "Bash")
    if tool in _CHECKED_AS_PATHS and ":*" in content:
        meant = _as_path_pattern(content.removesuffix(":*"), behavior)
        return Remark(":* is for commands; a path takes * or **.", meant and spell(tool, meant))
    if tool == "WebSearch" and ("*" in content or "?" in content):
        return Remark("WebSearch takes no wildcards.", "WebSearch")
    if tool == "WebFetch" and ("://" in content or not content.startswith(domains.PREFIX)):
        address = re.sub(r"(?i)^\s*(?:domain|url):\s*", "", content)
        host = domains.host_of(address if "://" in address else f"//{address}")
        return Remark(
            "WebFetch takes domain: and a host name, not a URL.", host and spell(tool, domains.PREFIX + host)
        )
    return None


def _as_path_pattern(prefix: str, behavior: str) -> str | None:
    """What `PREFIX:*` was meant to match. Without a closing slash, it may be a file or a folder."""
    if not prefix.strip("/"):
        return None
    if prefix.endswith("/"):
        return f"{prefix}**"
    # A restriction on `.env:*` is also meant for `.env.local`.
    is_dotfile = re.search(r"(?:^|/)\.\w+$", prefix)
    return f"{prefix}*" if is_dotfile and behavior != "allow" else prefix
