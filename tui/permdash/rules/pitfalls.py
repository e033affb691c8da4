"""Permission rules that load, yet match nothing or something other than they seem to."""

import re
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.rules import domains
from permdash.rules.syntax import FILE_TOOLS, PATH_TOOLS, READING_TOOLS, TOOLS, Parsed, spell

_BY_LOWER_CASE = {tool.lower(): tool for tool in TOOLS}
_RETIRED_QUIETLY = ("BashOutput", "BashOutputTool", "AgentOutputTool", "TeamCreate", "TeamDelete")
_SUCCESSORS = {"multiedit": "Edit", "ls": "Read", "notebookread": "Read", "slashcommand": "Skill"}
_SYSTEM_FOLDERS = re.compile(
    r"/(?:Users|home|root|etc|tmp|var|usr|opt|private|mnt|Volumes|proc|dev|sbin|boot|sys|srv|lib(?:32|64)"
    r"|System|Library|Applications|Windows|[a-z](?=/Users/))(?:/|$)"
)
# An address, a refspec or a script's namespace, whose closing colon is meant as one.
_ENDS_IN_COLON = re.compile(r"(?:://\S*|\blocalhost|@[\w.*-]+|^git push \S+ |\w:\*):\*$")
_QUOTED = re.compile(r"'[^']*'|\"[^\"]*\"")
_REGULAR_EXPRESSION = re.compile(
    r"^\^|\\s[+*]|(?<![^ ])\.\* ?\\\||\w\.\*(?:-|\\?\|)|(?<![^ ])\(\w+(?:\|\w+)+\)"
)
PATH_LIST = re.compile(r"(?=\S*[./*])[^\s,]++(?:, [^\s,./*]*+[./*][^\s,]*+)+")
_WRAPPED_PATH = re.compile(r"""(["'])(?P<quoted>.+)\1|(?: ++|(?:path|file): *+)(?P<bare>.+)""")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u3000]")


class Remark(NamedTuple):
    message: str
    suggestion: str | None = None
    names_no_file: bool = False
    """The path is one that no real file has."""


NOT_THE_ROOT = "One leading / starts at the project or the settings folder; the root is //."


@lru_cache(1024)
def nearest_tool(name: str) -> str | None:
    """The tool for which this name is a slip of the pen. A part of a name, such as Search, is none."""
    wanted = name.strip().lower()[:40]
    as_long = [tool for tool in _BY_LOWER_CASE if abs(len(tool) - len(wanted)) <= 1]
    close = get_close_matches(wanted, as_long, n=1, cutoff=0.75)
    return _BY_LOWER_CASE[close[0]] if close else None


def pitfall(rule: Parsed, behavior: str) -> Remark | None:
    if "*" in rule.tool:
        useless = not rule.whole_tool and not rule.parameter
        return Remark("A tool name with * matches nothing once it has a specifier.") if useless else None
    if successor := _SUCCESSORS.get(rule.tool.lower()):
        # The bare name of the successor would reach much further than the retired tool did.
        meant = None if rule.whole_tool else spell(successor, rule.content)
        return Remark(f"Claude Code no longer has this tool; {successor} does its job.", meant)
    if rule.tool not in TOOLS and "_" not in rule.tool and rule.tool not in _RETIRED_QUIETLY:
        meant = nearest_tool(rule.tool)
        return Remark("No known tool has this name.", meant and spell(meant, rule.content))
    if rule.content is None or rule.whole_tool:
        return None
    if re.search(r"\),\s*[A-Z]\w+\(", rule.content) and rule.content.find(")") < rule.content.find("("):
        return Remark("This is read as one rule, which matches nothing. Give each its own entry.")
    if rule.tool == "WebFetch":
        return _domain_pitfall(rule.content)
    unread = rule.tool == "WebSearch" or (rule.tool in ("Agent", "Skill") and behavior == "ask")
    if unread and not (rule.parameter and behavior != "allow"):
        return Remark(f"{rule.tool} does not look at this specifier in the {behavior} list.", rule.tool)
    field = Call(rule.tool, {}).main_field
    takes_paths = rule.tool in FILE_TOOLS
    # `command:*` is a prefix rule for the shell's own `command`.
    names_field = rule.content.startswith(f"{field}:") and rule.content != "command:*"
    if names_field and (takes_paths or rule.tool in SHELL_TOOLS):
        meant = spell(rule.tool, rule.content.partition(":")[2].strip())
        return Remark(f"{field}: is not read as a parameter here, so this matches nothing.", meant)
    if rule.tool in SHELL_TOOLS:
        return _command_pitfall(rule.tool, rule.content, behavior)
    return _path_pitfall(rule, rule.content) if takes_paths else None


def _command_pitfall(tool: str, content: str, behavior: str) -> Remark | None:
    if message := _misplaced_colon(content):
        return Remark(message, spell(tool, _with_plain_stars(content)))
    if "*" not in content and content != content.strip():
        meant = spell(tool, content.strip())
        return Remark("Commands are trimmed first, so the outer spaces keep this from matching.", meant)
    unquoted = _QUOTED.sub("", content)
    if _ODD_SPACE.search(unquoted):
        meant = spell(tool, _ODD_SPACE.sub(" ", content))
        return Remark(
            "It holds a special space, as pasted text does, where commands have a plain one.", meant
        )
    if behavior != "allow":
        return _regular_expression(tool, content) if _REGULAR_EXPRESSION.search(unquoted) else None
    if "*" in content and re.search(r" (?:&&|\|\|?) ", unquoted):
        return Remark("Allow rules with * are tried on each command alone, so this matches nothing.")
    if re.match(r"[^\s*]+ \* [^\s*-]", content):
        return Remark("The * stands before the subcommand, so it also approves any options put there.")
    return None


def _regular_expression(tool: str, content: str) -> Remark:
    pattern = re.sub(r"\\s[+*]", " ", content.removeprefix("^").removesuffix("$"))
    pattern = re.sub(r"\.[*+]", "*", pattern).replace("\\|", "|").replace("\\.", ".")
    is_translated = not re.search(r"[\\\[(?+]", pattern)
    meant = spell(tool, pattern) if is_translated else None
    return Remark("A rule is no regular expression: only * is special.", meant)


def _misplaced_colon(content: str) -> str | None:
    stem = content.removesuffix(":*")
    if stem != content and re.search(r"(?<!\\)\*", stem):
        return "Before a closing :*, every other * is a literal star."
    if stem != content and stem.endswith(" "):
        return "The space before :* keeps this from matching."
    if re.search(r"(?:^|[|&;] ?)[\w.-]+:\*[ |]|(?:^| ):\*(?!\*)", stem):
        return ":* stands for arguments only at the very end; here it needs a real colon."
    return None


def _with_plain_stars(content: str) -> str:
    """Each `:*` as the wildcard that it was meant to be."""
    ending = ""
    if _ENDS_IN_COLON.search(content[-300:]):
        content, ending = content.removesuffix(":*").removesuffix(":*"), ":**"
    content = re.sub(r"(?<![^ *]):\*", "*", content)
    content = re.sub(r":\*\| ?", " * | ", content)
    return re.sub(r":\*(?= |$)", " *", content).replace("**", "*") + ending


def _path_pitfall(rule: Parsed, path: str) -> Remark | None:
    tool = rule.tool
    if tool not in PATH_TOOLS and not rule.parameter:
        meant = "Read" if tool in READING_TOOLS else "Edit"
        return Remark(f"Only Read and Edit rules take paths; {meant} covers {tool}.", spell(meant, path))
    return _unreal_path(tool, path) or _misread_path(tool, path)


def _unreal_path(tool: str, path: str) -> Remark | None:
    if home := re.match(r"\$HOME\b|\$\{HOME\}|%USERPROFILE%", path):
        return Remark("Variables are not expanded; ~ is.", spell(tool, f"~{path[home.end() :]}"), True)
    if re.match(r"\$\{?[A-Z_]{3}|%\w+%", path):
        return Remark("Variables are not expanded in a path.", None, True)
    if ".." in path.split("/"):
        return Remark("A path with .. matches nothing. Start it with // or ~/ instead.", None, True)
    if re.search(r"\{[^{},]*,[^{}]*\}", path):
        return Remark("Braces are not expanded. Give each alternative its own rule.", None, True)
    if PATH_LIST.fullmatch(path):
        return Remark("This is read as one path. Give each its own rule.", None, True)
    if wrapped := _WRAPPED_PATH.fullmatch(path):
        meant = spell(tool, wrapped["quoted"] or wrapped["bare"])
        return Remark("Quotes, a label or a leading space count as part of the path.", meant, True)
    return None


def _misread_path(tool: str, path: str) -> Remark | None:
    if drive := re.match(r"([A-Za-z]):[\\/](.*)", path):
        meant = f"//{drive[1].lower()}/" + drive[2].replace("\\", "/")
        return Remark("A Windows path is written with forward slashes, after //.", spell(tool, meant))
    if re.search(r"\\\.?\w|\\\*\*", path):
        return Remark("A backslash escapes; folders are parted by /.", spell(tool, path.replace("\\", "/")))
    if _SYSTEM_FOLDERS.match(path):
        return Remark(NOT_THE_ROOT, spell(tool, f"/{path}"))
    if path.startswith("#"):
        return Remark("A leading # makes the pattern a comment.", spell(tool, f"**/{path}"))
    return None


def _domain_pitfall(content: str) -> Remark | None:
    domain = domains.domain_of(content)
    if not domain.strip():
        return Remark("The host name is missing.")
    if re.fullmatch(r"[^\s/:@]+|\[[0-9a-f:]+\]", domain):
        return None
    host = domains.host_of(f"//{domain.strip()}")
    message = "Only the host is compared, so a port, path or space keeps this from matching."
    return Remark(message, host and spell("WebFetch", domains.PREFIX + host))
