"""The allow rules that auto mode sets aside, because they would let any code run unreviewed."""

import re
from functools import lru_cache
from itertools import groupby

from permdash.claude.calls import SHELL_TOOLS
from permdash.rules.runners import (
    ALWAYS_OPEN,
    INTERPRETERS,
    KEYWORDS,
    OPEN_ENDED,
    POWERSHELL_RUNNERS,
    RUNNERS,
    RUNNING_SUBCOMMANDS,
    TAKE_C,
    WINDOWS_LAUNCHERS,
    WRAPPERS,
    WRAPPERS_WITH_AN_OPERAND,
    program_name,
)
from permdash.rules.syntax import CACHED_RULES, parse, with_wildcard

_DELEGATING_TOOLS = ("Agent", "Monitor", "CronCreate", "ScheduleWakeup")
_BEGINNINGS = frozenset(name[:end] for name in RUNNERS for end in range(len(name) + 1)) | {"j", "v"}
# The client looks for commands inside a quoted string that has a substitution.
_INERT = r"""(?:[^"`$]|\$(?!\())*"""
_STRING = re.compile(rf"""(?:'[^']*'|"{_INERT}")""")
_TOKEN = re.compile(
    rf"""(?:{_STRING.pattern}|'[^']*\Z|"{_INERT}\Z|[<>]&|\{{\}}|\\.|[^\s|&;(){{}}`])+|[|&;(){{}}`\n]"""
)
_BARE_TOKEN = re.compile(r"""(?:[<>]&|"[^\S\n]+"|[^\s|&;(){}`])+|[|&;(){}`\n]""")
_DOUBTFUL_QUOTING = re.compile(r"""\\["|&;`]|#|^(?:[^"]|"[^"]*")*?\(\w'[^']*\{""")
_SEPARATORS = frozenset("|&;(){}`\n")
_MOST_WORDS = 200


@lru_cache(CACHED_RULES)
def suspension(text: str, classify_all_shell: bool) -> str | None:
    """Why auto mode suspends this allow rule, as a lower-case phrase; None if it does not."""
    rule = parse(text)
    if rule.tool in _DELEGATING_TOOLS:
        return f"it would let {rule.tool} start work that the classifier has not seen"
    if rule.tool not in SHELL_TOOLS:
        return None
    content = with_wildcard((rule.content or "*").strip().lower()) or "*"
    if _open_in_bash(content) or (rule.tool == "PowerShell" and _open_in_powershell(content)):
        return "it would let arbitrary code run unreviewed"
    return "classifyAllShell sends every shell command to the classifier" if classify_all_shell else None


def _open_in_bash(content: str) -> bool:
    """Whether the rule leaves the code open, as one command or in any command within it."""
    tokens = _TOKEN.findall(content)[:_MOST_WORDS]
    pieces = _commands(tokens)
    if any(map(_open, pieces if len(pieces) == 1 else [tokens, *pieces])):
        return True
    if not _DOUBTFUL_QUOTING.search(content):
        return False
    # Shells disagree on such an escape or comment, so the client also reads the rule without quoting.
    unquoted = _commands(_BARE_TOKEN.findall(content)[:_MOST_WORDS])[1:]
    return any(_open(words) or _is_torn(words) for words in unquoted)


def _is_torn(words: list[str]) -> bool:
    """Whether a piece of a quoted string leaves it open what it would run as a command."""
    torn = _has_stray_quote(words[0]) or words[0][1:].endswith("\\")
    return words[0].startswith('"') or (torn and _open_interpreter("", words[1:2]))


def _commands(tokens: list[str]) -> list[list[str]]:
    return [list(words) for splits, words in groupby(tokens, _SEPARATORS.__contains__) if not splits]


def _open(words: list[str]) -> bool:
    """Whether these words leave it open which code runs."""
    if not words:
        return True
    first, rest = re.sub("['\"]", "", words[0]), words[1:]
    if "=" in first and re.match(r"\w+=", first):
        return "*" in first or _open(rest)
    if _unreadable(words):
        return True
    if "*" in first and not first.startswith("-"):
        return _could_name_a_runner(first.partition("*")[0])
    name = program_name(first)
    if name in RUNNING_SUBCOMMANDS and _runs_through_subcommand(name, rest):
        return True
    if name in ALWAYS_OPEN or first.startswith("-") or (" " in first and name in RUNNERS):
        return True
    if name in OPEN_ENDED:
        return any("*" in word or "$" in word for word in rest) or (
            name not in WINDOWS_LAUNCHERS and _open_interpreter(name, rest)
        )
    if name in INTERPRETERS or re.fullmatch(r"\d[\d.]*", name):
        return _open_interpreter(name, rest)
    if name in WRAPPERS or name in KEYWORDS or name in WRAPPERS_WITH_AN_OPERAND:
        return _open_wrapper(name, rest)
    return "$" in first


def _unreadable(words: list[str]) -> bool:
    """Whether no program's name can be read off a command's first word."""
    first = words[0]
    wild, quoted = any("*" in word for word in words), bool(re.search("['\"]", first))
    if quoted and re.match(r'\S*\*|" ', first):
        return True
    if quoted and wild and "\\" in first and _open_interpreter("", words[1:]):
        return True
    if _has_stray_quote(first) and (first[1:2] == "/" or not wild):
        return True
    return bool(re.match(r"[+=]|/[^/]*\*|/\w$|[^/?\[]*[?\[][^/]*$|[a-z]\w*[<>]", first))


def _has_stray_quote(word: str) -> bool:
    return word.startswith('\\"') or bool(re.search("['\"]", _STRING.sub("", word)))


def _could_name_a_runner(beginning: str) -> bool:
    folder, slash, name = beginning.rpartition("/")
    if name or not slash:
        return name in _BEGINNINGS or program_name(name) in RUNNERS
    outside = folder in ("", ".") or folder.startswith(("/", "~", "..", "$"))
    return outside or bool(re.search(r"[^.]/\.?bin$", folder))


def _runs_through_subcommand(name: str, arguments: list[str]) -> bool:
    subcommands = RUNNING_SUBCOMMANDS[name]
    after_option = False
    for position, word in enumerate(arguments):
        if word in subcommands:
            return _open_interpreter(name, arguments[position + 1 :])
        if not word.startswith("-"):
            beginning = word.partition("*")[0]
            if beginning and beginning != word and any(each.startswith(beginning) for each in subcommands):
                return True
            if name != "npm" and word != "*" and _open(arguments[position:]):
                return True
            if not after_option:
                return False
        elif "*" in word and name != "npm":
            return True
        after_option = word.startswith("-")
    return False


def _open_interpreter(name: str, arguments: list[str]) -> bool:
    if not arguments or re.match(r"\d?[<>]", arguments[0]):
        return True
    wild = any("*" in word for word in arguments)
    if arguments[0].startswith("-"):
        return not _settled_by_option(name, arguments)
    if name in ("ssh", "rsh") and not wild:
        remote = arguments[1:]
        if _open(remote) or (remote[0][0] in "'\"" and _open_code(remote[0].strip("'\""))):
            return True
    # What xargs reads becomes further arguments.
    return _open([*arguments, "*"] if name == "xargs" and not wild else arguments)


def _settled_by_option(name: str, arguments: list[str]) -> bool:
    """Whether the first option names the code in full, as in `-c CODE` or `-m MODULE`."""
    option, code, rest = arguments[0], "".join(arguments[1:2]), arguments[2:]
    if name == "python" and option == "-m" and re.fullmatch(r"\w+(?:\.\w+)+", code):
        return "*" not in "".join(rest[1:] if rest[:1] == ["*"] else rest)
    if _open_code(code.strip("'\"")) or "*" in "".join(arguments):
        return False
    if option == "-m":
        return name == "python"
    inline = name in TAKE_C if option == "-c" else option == "-e" and name not in ("ssh", "rsh", "xargs")
    return inline and not rest


def _open_code(code: str) -> bool:
    """Inline code is read as shell words, none of which may expand, assign, redirect or name a runner."""
    if not code.strip() or re.search(r'[<>?\[{=`$]|\\"', code):
        return True
    if any(
        program_name(word) in RUNNERS and word not in KEYWORDS
        for word in re.split(r"[\s;()'\"]+", code)[:_MOST_WORDS]
    ):
        return True
    commands = _commands(_TOKEN.findall(code)[:_MOST_WORDS])
    programs = [words[0] for words in (commands if re.search(r"[;\n]", code) else commands[:1])]
    return any(re.match(r"[-#]|['\"]?\d+['\"]?$", name) or name in KEYWORDS for name in programs)


def _open_wrapper(name: str, arguments: list[str]) -> bool:
    position = _past_options(arguments, 0)
    if name in WRAPPERS_WITH_AN_OPERAND:
        position = _past_options(arguments, position + 1)
    own = arguments if "-c" in arguments[:position] else arguments[:position]
    return any("*" in word for word in own) or _open(arguments[position:])


def _past_options(arguments: list[str], position: int) -> int:
    """Each option is taken to have a value, unless it holds one or another option follows it."""
    while position < len(arguments) and arguments[position].startswith("-"):
        following = "".join(arguments[position + 1 : position + 2])
        position += 1 if "=" in arguments[position] or following.startswith("-") else 2
    return position


def _open_in_powershell(content: str) -> bool:
    return any(_open_statement(each.strip()) for each in re.split(r"[;|]", _STRING.sub("a", content)))


def _open_statement(statement: str) -> bool:
    first, _, rest = statement.partition(" ")
    if first.startswith("(") and "*" in statement:
        return True
    if "*" in first:
        return any(name.startswith(first.partition("*")[0]) for name in (*POWERSHELL_RUNNERS, "&"))
    if first == "&":
        return rest[:1] in ("", "-", "*")
    return first in POWERSHELL_RUNNERS and (rest[:1] in ("", "-") or "*" in rest)
