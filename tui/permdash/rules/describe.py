"""What a permission rule matches, in plain words."""

from permdash.claude.calls import SHELL_TOOLS
from permdash.rules import domains
from permdash.rules.grammar import review
from permdash.rules.matching.command_patterns import command_pattern
from permdash.rules.matching.path_patterns import path_pattern
from permdash.rules.syntax import PATH_TOOLS, SHELL_PARAMETERS, TOOLS, Parsed, parse
from permdash.settings.places import Scope

_VERBS = {"allow": "Allows", "ask": "Asks before", "deny": "Blocks"}
_STARTS = {"//": "the root of the file system", "~/": "your home folder", "": "the working folder"}
_SETTINGS_FOLDERS = {Scope.USER: "the user settings' folder", Scope.FLAG: "the --settings file's folder"}


def describe(text: str, behavior: str, scope: Scope) -> str:
    """What a rule does in this list and scope, in one or two sentences."""
    if error := review(text, behavior).error:
        return f"Matches nothing, as Claude Code skips it. {error}"
    rule = parse(text)
    what, remark = _subject(rule, behavior, scope)
    return f"{_VERBS[behavior]} {what}. {remark}".rstrip() if what else f"Matches nothing. {remark}"


def _subject(rule: Parsed, behavior: str, scope: Scope) -> tuple[str | None, str]:
    tool, content = rule.tool, rule.content
    if content is None or rule.whole_tool:
        return _whole_tool(rule, behavior)
    if tool == "WebFetch":
        return _domain(domains.domain_of(content))
    if tool in PATH_TOOLS:
        return _path(tool, content, behavior, scope)
    parameter = rule.parameter if behavior != "allow" else None
    if tool in SHELL_TOOLS and not (parameter and parameter[0] in SHELL_PARAMETERS):
        return _command(content, behavior)
    if tool == "Skill" and behavior != "ask" and not (parameter and parameter[0] in ("skill", "args")):
        prefix = content.endswith((":*", " *"))
        return (f"skills whose name starts with {content[:-2]}" if prefix else f"the skill {content}"), ""
    if parameter:
        return f"{tool} calls whose {parameter[0]} is {parameter[1]}", ""
    if tool == "Agent" and behavior != "ask":
        return f"the {content} subagent", ""
    return None, f"{tool or 'A rule without a tool'} does not look at this specifier."


def _whole_tool(rule: Parsed, behavior: str) -> tuple[str, str]:
    tool = rule.tool
    remark = "Claude is not even offered what it names." if behavior == "deny" else ""
    server, _, name = tool.removeprefix("mcp__").partition("__")
    if rule.is_mcp and "*" not in server and name in ("", "*"):
        return f"every tool of the MCP server {server}", remark
    if "*" in tool:
        return ("every tool" if tool == "*" else f"every tool whose name fits {tool}"), remark
    if rule.is_mcp:
        return f"the tool {name} of the MCP server {server}", remark
    if tool not in TOOLS:
        return f"a tool named {tool}, if there is one", ""
    if tool == "Edit":
        remark = "It does not cover the Write tool; Edit(**) does."
    elif tool == "Read" and behavior == "deny":
        remark = "It does not stop cat or grep; Read(//**) does."
    reach = " in the working directories" if rule.is_confined(behavior) else ""
    return f"every use of the {tool} tool{reach}", remark


def _command(content: str, behavior: str) -> tuple[str, str]:
    pattern = command_pattern(content)
    remark = "" if behavior == "allow" else "It also applies within a longer command, or behind sudo or env."
    if pattern.exact:
        return f"exactly the command {content}", remark
    if pattern.stem is not None:
        return f"{pattern.stem}, alone or with any arguments", remark
    if len(pattern.pieces) == 2 and pattern.pieces[0] and not pattern.pieces[1]:
        return f"any command that starts with {pattern.pieces[0]}, even in the middle of a word", remark
    return f"commands that fit {content.strip()}, where * is any text", remark


def _path(tool: str, content: str, behavior: str, scope: Scope) -> tuple[str | None, str]:
    pattern = path_pattern(content, behavior == "allow")
    start = _STARTS.get(pattern.start) or _SETTINGS_FOLDERS.get(scope, "the project")
    name = content[len(pattern.start) :].removeprefix("./").removeprefix("!").removeprefix("**/")
    if not pattern.segments:
        return None, "The pattern names no file."
    if pattern.negated:
        return None, f"It excepts {name} from the {tool} rules before it in this list."
    action = "reading" if tool == "Read" else "writing"
    if name == "**":
        what = f"{action} anything under {start}"
    else:
        target = f"everything in {name.removesuffix('**')}" if name.endswith(("/**", "/")) else name
        what = (
            f"{action} {target}, {'at any depth under' if pattern.at_any_depth else 'starting from'} {start}"
        )
    remarks = {
        ("Read", "deny"): "It also stops writes there, and commands such as cat and grep that name it.",
        ("Edit", "deny"): "It also stops redirects, and commands such as rm and cp that name it.",
        ("Edit", "allow"): "It allows reading too; protected paths such as .git still ask.",
    }
    return what, remarks.get((tool, behavior), "")


def _domain(domain: str) -> tuple[str, str]:
    if domain == "*":
        return "fetching from any host", ""
    if domain.startswith("*."):
        return f"fetching from any subdomain of {domain[2:]}", f"It does not cover {domain[2:]} itself."
    if "*" in domain:
        return f"fetching from hosts that fit {domain}", "The * does not reach across a dot."
    return f"fetching from {domain}", "It does not cover subdomains."
