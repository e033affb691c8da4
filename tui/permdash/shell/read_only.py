"""The commands that the client runs without a rule, because they only read."""

import re
from collections.abc import Sequence
from functools import lru_cache

from permdash.phrases import word_set
from permdash.shell.operands import SED_PRINTING
from permdash.shell.read_only_options import OPTIONS, Options
from permdash.shell.script import CACHED_COMMANDS, SimpleCommand
from permdash.shell.wrappers import transparent_layers

_WITH_ANY_ARGUMENTS = re.compile(
    r"basename|cal|cat|cd|cmp|column|comm|cut|df|diff|dirname|du|expand|expr|false|fmt|fold|free|groups|head"
    r"|hexdump|id|locale|ls|nl|nproc|numfmt|od|paste|pr|readlink|realpath|rev|seq|sleep|stat|strings|tac|tail"
    r"|tr|true|tsort|type|uname|unexpand|uptime|wc|which"
)
_TAKE_GLOBS = word_set("ls cat head tail wc stat grep egrep fgrep diff du echo cut")
_TAKE_ANY_TEXT = ("echo", "printf", "jq", "find", "tr")
# Whole commands, with their words joined by single spaces.
_ACCEPTED = re.compile(
    r"pwd|whoami|arch|history|help|ifconfig|ip addr|hostname(?: -[fI])?|tput cols|ss -[tulnpa]+|netstat -an"
    r"|node (?:-v|--version)|python3? --version|claude --help|(?:man|fd) \w+"
    r"|docker (?:ps|images)(?: (?!-[crH]).*)?|docker inspect [^-]\S*"
    r"|echo(?: .*)?|printf [^-].*|test -[defnrswxzL] (?!.* -).+"
    r"|uniq(?: -[a-zA-Z]+)*|find(?: .*)?"
    r"|jq(?: -[rcseSnjM]+| --raw-output)*(?: --arg \w+ \S+)* (?!-)(?!.*(?:env|ENV| -[a-zA-Z-])).*"
    r"|xargs|xargs(?: -[0r])* (?:echo|wc|grep|head|tail)(?: .*)?"
    r"|sed(?: -[Er])? s/[^/;\n\\]*/[^/;\n]*/[gi]?"
    r"|git (?:remote(?: -v)?|stash (?:list(?: -\d+)?|show)|worktree list|reflog(?: -\d+)?|shortlog(?: -sn)?"
    r"|ls-remote|config --get [\w.]+|for-each-ref|merge-base(?: --is-ancestor)?(?: [^-]\S*)+"
    r"|cat-file -p \S+)",
    re.DOTALL,
)
_UNSURE = re.compile(
    r"(?:hostname|tput|ss|netstat|ifconfig|ip|man|fd|history|help|jq|test|uniq(?= -)|docker inspect"
    r"|git (?:stash (?:list|show)|worktree list|reflog(?! expire| delete)|shortlog|ls-remote|config --get"
    r"|for-each-ref|merge-base|cat-file))(?: .*)?|xargs -.* (?:echo|printf|wc|grep|head|tail)(?: .*)?",
    re.DOTALL,
)


@lru_cache(CACHED_COMMANDS)
def read_only(command: SimpleCommand) -> bool | None:
    """None where that depends on options that permdash has no record of."""
    wrapped = command.words[:1] in (("command",), ("timeout",))
    words = command.words[transparent_layers(command.words) if wrapped else 0 :]
    if command.assignments or not words or " " in words[0]:
        return False
    name, line = words[0], " ".join(words)
    if any(word.globs for word in command.arguments):
        return name in _TAKE_GLOBS and (name.endswith("grep") or "$" not in line)
    if name not in _TAKE_ANY_TEXT and re.search(r"[$`]", line):
        return False
    if name == "echo" and any(re.search(r"^[~=]|^[^'\"]*[{$]", word.raw) for word in command.arguments):
        return False
    if _WITH_ANY_ARGUMENTS.fullmatch(name) or _ACCEPTED.fullmatch(line) or SED_PRINTING.fullmatch(line):
        return True
    for length in (1, 2):
        if options := OPTIONS.get(program := " ".join(words[:length])):
            return _with_options(program, words[length:], options)
    return None if _UNSURE.fullmatch(line) else False


def _with_options(program: str, arguments: Sequence[str], options: Options) -> bool | None:
    if any(re.search(r"\{.*(?:,|\.\.)", argument, re.DOTALL) for argument in arguments):
        return False
    (letters, *names), (valued_letters, *valued_names) = (
        options.switches.split(" "),
        options.valued.split(" "),
    )
    operands: list[str] = []
    remaining = iter(arguments)
    for argument in remaining:
        name, equals, _ = argument[2:].partition("=")
        if argument == "--":
            operands += remaining
        elif not argument.startswith("-") or argument == "-":
            operands.append(argument)
        elif name in valued_names if argument[1] == "-" else not name and argument[1] in valued_letters:
            if not equals and next(remaining, "-").startswith("-"):
                return False
        elif argument[1] == "-":
            if name not in names or equals:
                return False if name in names + options.refused.split() else None
        elif not (set(argument[1:]) <= set(letters) or _is_count(program, argument)):
            return False
    return _operands_are_harmless(program, arguments, operands)


def _is_count(program: str, option: str) -> bool:
    if program.startswith("git "):
        return option[1:].isdigit()
    return program in ("grep", "rg") and bool(re.fullmatch(r"-[ABCm]\d+", option))


def _operands_are_harmless(program: str, arguments: Sequence[str], operands: list[str]) -> bool:
    if program in ("git branch", "git tag"):
        return not operands or any(each in ("-l", "--list", "--merged", "--no-merged") for each in arguments)
    if program == "date":
        return all(operand.startswith("+") for operand in operands)
    return program != "ps" or not any(re.fullmatch(r"[a-zA-Z]*e[a-zA-Z]*", each) for each in operands)
