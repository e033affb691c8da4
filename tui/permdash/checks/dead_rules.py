"""Checks on allow rules that no call will match again, such as those that “don't ask again” leaves behind."""

import re
import shlex

from permdash.checks.breadth import breadth
from permdash.checks.examples import example_path
from permdash.checks.model import Finding, quoted
from permdash.checks.rule_findings import idle_removal, rule_finding
from permdash.checks.rule_set import RuleSet
from permdash.claude.calls import SHELL_TOOLS
from permdash.rules.anchors import review_in_place
from permdash.rules.containment import has_path, is_exception
from permdash.rules.coverage import is_loaded
from permdash.rules.matching.protected import protection
from permdash.rules.permissions import PermissionRule
from permdash.rules.syntax import with_wildcard

_ONE_OFF_LENGTH = 120
_OPENS_STATEMENT = re.compile(r"(?:for|while|until|if|case|select)(?: |$)")
_CLOSES_STATEMENT = re.compile(r"[;\n&]\s*(?:done|fi|esac)\b")
_CONTINUES = re.compile(
    r"(?:do|done|then|else|elif|fi|esac|in|EOF|\\)(?:[\s;]|$)|[-|&;)}]|\{(?: \*)?$|#[^\n]*$"
)
_OPENS_DOCUMENT = re.compile(r"""[^\n*<]*<<-? ?['"]?\w+['"]?""")
_PLACEHOLDER = re.compile(r"__(?:NEW_LINE|CMDSUB_OUTPUT|TRACKED_VAR|HEREDOC|SINGLE_QUOTE|DOUBLE_QUOTE)_")
_PROCESS_ID = re.compile(
    r"(?i)^(?:sudo )?(?:kill(?: -s \w+| -\w+)*|wait|(?:ps|lsof|strace)(?: -\w+)* -\w*p"
    r"|(?:taskkill|tskill)[^|;&]* [/-]+pid"
    r"|(?:(?:powershell|pwsh)[^|;&]*?)?(?:stop|get|wait)-process[^|;&]* -id)"
    r" \d{2,}\b|/proc/\d{2,}/"
)


def dead_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    if rule.behavior == "allow" and is_loaded(rule) and (reason := why_dead(rules, rule)):
        return rule_finding(rule, "dead-rule", "note", "Dead rule", reason, idle_removal(rules.setup, rule))
    return None


def why_dead(rules: RuleSet, rule: PermissionRule) -> str | None:
    """Why an allow rule is dead, as the rest of a sentence that starts with the rule; None if it is not."""
    tool, content = rule.parsed.tool, with_wildcard(rule.parsed.content or "*")
    if tool == "Bash" and _is_fragment(content):
        return "is a piece of a longer script, not a command, so it approves nothing."
    if tool in SHELL_TOOLS and _PROCESS_ID.search(content[:_ONE_OFF_LENGTH]):
        return "names a process id, which next time is another process's."
    if tool == "Edit" and has_path(rule) and not is_exception(rule) and (cause := _protection(rules, rule)):
        return f"never applies: {cause}, where no rule approves a write."
    if (path := rules.missing_files.named_by(rule)) and not breadth(rule):
        return f"names {quoted(path)}, which is gone."
    return None


def _is_fragment(content: str) -> bool:
    if _OPENS_STATEMENT.match(content):
        # A whole loop is approved by a rule that spells it out, and by no pattern.
        return content.endswith(" *") or not _CLOSES_STATEMENT.search(content)
    if _OPENS_DOCUMENT.fullmatch(content):
        return True
    return bool(_CONTINUES.match(content) or _PLACEHOLDER.search(content)) or _has_open_quote(content)


def _has_open_quote(command: str) -> bool:
    # A wildcard may close the quote, and a comment or a here-document may hold an apostrophe.
    if not re.search("['\"]", command) or re.search(r"[*\n#]|\$[('`]|`", command):
        return False
    try:
        shlex.split(command)
    except ValueError:
        return True
    return False


def _protection(rules: RuleSet, rule: PermissionRule) -> str | None:
    # The project itself may lie in a protected folder, and `.claude` holds worktrees, which are not.
    if re.search(r"\.claude(?:/?$|/\*)", rule.parsed.content or ""):
        return None
    # In the user's file, `/src/**` starts in `~/.claude`. That slip has a finding of its own.
    places = rules.setup.places
    if review_in_place(rule, places).warning:
        return None
    return protection([example_path(rule, places).removeprefix(str(places.project))])


def one_off_rule(rules: RuleSet, rule: PermissionRule) -> Finding | None:
    is_long = len(rule.text) > _ONE_OFF_LENGTH or "\n" in rule.text
    is_command = rule.behavior == "allow" and rule.parsed.tool in SHELL_TOOLS
    if is_long and is_command and is_loaded(rule) and not rule.text.endswith("*)"):
        what = "spells out one long command, which is unlikely to come again."
        return rule_finding(
            rule, "one-off-rule", "note", "One-off rule", what, idle_removal(rules.setup, rule)
        )
    return None
