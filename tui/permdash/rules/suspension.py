"""The allow rules that auto mode sets aside, because they would let any code run unreviewed."""

import re
from functools import lru_cache

from permdash.rules.syntax import CACHED_RULES, SHELL_TOOLS, parse


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DELEGATING_TOOLS = ("Agent", "Monitor", "CronCreate", "ScheduleWakeup")
_SHELLS = _names("sh ash bash csh dash fish hush ksh mksh rbash tcsh zsh pwsh powershell busybox toybox")
_INTERPRETERS = _SHELLS | _names(
    "python node nodejs deno bun tsx ruby perl php lua tclsh wish expect osascript npx bunx pnpx sudo env "
    "genv xargs exec ssh rsh"
)
_WRAPPERS = _names(
    "time gtime nice gnice nohup gnohup stdbuf gstdbuf ionice setsid strace ltrace command builtin noglob "
    "doas pkexec arch proot rlwrap caffeinate fakeroot fakechroot firejail nsenter unshare sandbox-exec "
    "coproc . ! if do then else elif while until"
)
_WRAPPERS_WITH_AN_OPERAND = _names("timeout gtimeout flock chroot gchroot chrt taskset")
# Any wildcard among their arguments can become a command.
_OPEN_ENDED = _names("eval watch parallel crontab wsl tmux tmate screen byobu zellij abduco dtach gxargs")
_ALWAYS_OPEN = _names(
    "su runuser script at batch cmd socat claude codex gemini aider amp auggie cline crush droid junie "
    "kilo kimi qwen copilot cursor-agent opencode openhands plandex kiro-cli"
)
_RUNNING_SUBCOMMANDS = {
    "npm": _names("run run-script rum urn exec x init create innit explore"),
    "yarn": _names("run exec dlx create eval node"),
    "pnpm": _names("run run-script exec dlx create eval node"),
    "bun": _names("run exec x create eval repl node"),
    "deno": _names("run exec x eval repl task node serve"),
}
_POWERSHELL_RUNNERS = _names(
    "iex invoke-expression icm invoke-command saps start start-process start-job sajb start-threadjob "
    "add-type new-object enter-pssession etsn new-pssession nsn register-objectevent register-engineevent "
    "register-wmievent register-scheduledjob"
)
_RUNNERS = _INTERPRETERS | _WRAPPERS | _WRAPPERS_WITH_AN_OPERAND | _OPEN_ENDED | _ALWAYS_OPEN
_BEGINNINGS = frozenset(name[:end] for name in _RUNNERS for end in range(len(name) + 1)) | {"j", "v"}
_TOKEN = re.compile(r"""(?:'[^']*'?|"[^"]*"?|\\.|[<>]&|[^\s'"|&;()\\])+|[|&;(]""", re.DOTALL)
_MOST_WORDS = 200


@lru_cache(CACHED_RULES)
def suspension(text: str, classify_all_shell: bool) -> str | None:
    """Why auto mode suspends this allow rule, as a lower-case phrase; None if it does not."""
    rule = parse(text)
    if rule.tool in _DELEGATING_TOOLS:
        return f"it would let {rule.tool} start work that the classifier has not seen"
    if rule.tool not in SHELL_TOOLS:
        return None
    content = re.sub(r":\*$", " *", (rule.content or "*").strip().lower()) or "*"
    if _open_in_bash(content) or (rule.tool == "PowerShell" and _open_in_powershell(content)):
        return "it would let arbitrary code run unreviewed"
    return "classifyAllShell sends every shell command to the classifier" if classify_all_shell else None


def _open_in_bash(content: str) -> bool:
    if "*" in content and re.search(r"[(`]|\$\{|\{.*\*", re.sub(r"'[^']*'?|\"[^\"$`]*\"", "", content)):
        return True
    if any("$(" in quoted for quoted in content.split('"')[1::2]):
        return True
    return any(_open(words) for line in content.split("\n") for words in _commands(line))


def _commands(content: str) -> list[list[str]]:
    commands: list[list[str]] = [[]]
    for token in _TOKEN.findall(content)[:_MOST_WORDS]:
        if token in "|&;(":
            commands.append([])
        else:
            commands[-1].append(token.replace('"', "").replace("'", ""))
    return [words for words in commands if words]


@lru_cache(4096)
def _program(word: str) -> str:
    """A program's name without its folder, version and `.exe`."""
    name = word.rpartition("/")[2].removesuffix(".exe")
    if re.fullmatch(r"(?:python|pypy|py)[\d.]*[dmtw]*(?:[-_](?:dbg|config))?", name):
        return "python"
    return name.rstrip("0123456789.") or name


def _open(words: list[str]) -> bool:
    """Whether these words leave it open which code runs."""
    if not words:
        return True
    first, rest = words[0], words[1:]
    if "=" in first and re.match(r"\w+=", first):
        return "*" in first or _open(rest)
    if "*" in first and not first.startswith("-"):
        return _could_name_a_runner(first.partition("*")[0])
    name = _program(first)
    if name in _RUNNING_SUBCOMMANDS and _runs_through_subcommand(name, rest):
        return True
    if name in _ALWAYS_OPEN or first.startswith("-"):
        return True
    if name in _OPEN_ENDED:
        return not rest or any("*" in word or "$" in word for word in rest) or _open(rest)
    if name in _INTERPRETERS:
        return _open_interpreter(name, rest)
    if name in _WRAPPERS or name in _WRAPPERS_WITH_AN_OPERAND:
        return _open_wrapper(name, rest)
    return (first.startswith("$") and "/" not in first) or (first[:1] in "[{" and "*" in "".join(rest))


def _could_name_a_runner(beginning: str) -> bool:
    folder, slash, name = beginning.rpartition("/")
    if name or not slash:
        return name in _BEGINNINGS or name[0] == "[" or _program(name) in _RUNNERS
    outside = folder in ("", ".") or folder.startswith(("/", "~", "..", "$"))
    return outside or bool(re.search(r"[^.]/\.?bin$", folder))


def _runs_through_subcommand(name: str, arguments: list[str]) -> bool:
    subcommands = _RUNNING_SUBCOMMANDS[name]
    after_option = False
    for position, word in enumerate(arguments):
        if word in subcommands:
            return _open_interpreter(name, arguments[position + 1 :])
        if not word.startswith("-"):
            beginning = word.partition("*")[0]
            if beginning and beginning != word and any(each.startswith(beginning) for each in subcommands):
                return True
            if after_option and beginning != word and name != "npm" and word != "*":
                return True
            if not after_option:
                return name != "npm" and word != "*" and _open(arguments[position:])
        elif "*" in word and name != "npm":
            return True
        after_option = word.startswith("-")
    return False


def _open_interpreter(name: str, arguments: list[str]) -> bool:
    if not arguments or re.match(r"\d?[<>]", arguments[0]):
        return True
    option = arguments[0]
    if not option.startswith("-"):
        wants_command = name in ("ssh", "rsh") and "*" not in option
        return _open(arguments) or (
            wants_command and (*arguments, "-")[1].startswith("-") and "*" not in arguments
        )
    if name == "python" and option == "-m" and re.fullmatch(r"\w+(?:\.\w+)+", "".join(arguments[1:2])):
        return arguments[2:] != ["*"] and "*" in "".join(arguments[2:])
    inline = ("-e", "-c", "-m") if name == "python" else ("-e", "-c") if name in _SHELLS else ("-e",)
    settled = option in inline and "".join(arguments[1:2])[:1] not in "-"
    return not settled or any(re.search(r"[*$]|^\d?[<>]", word) for word in arguments)


def _open_wrapper(name: str, arguments: list[str]) -> bool:
    position = 0
    while position < len(arguments) and arguments[position].startswith("-"):
        position += 1 if arguments[position + 1 : position + 2] and arguments[position + 1][:1] == "-" else 2
    position += name in _WRAPPERS_WITH_AN_OPERAND
    return any("*" in word for word in arguments[:position]) or _open(arguments[position:])


def _open_in_powershell(content: str) -> bool:
    first, _, rest = content.partition(" ")
    if "*" in first:
        return any(name.startswith(first.partition("*")[0]) for name in (*_POWERSHELL_RUNNERS, "&"))
    if first == "&":
        return rest[:1] in ("", "-", "*")
    return first in _POWERSHELL_RUNNERS and (rest[:1] in ("", "-") or "*" in rest)
