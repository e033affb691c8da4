"""Commands that a wildcard allow rule never approves, because what they run cannot be read off them."""

import re
from functools import lru_cache

from permdash.phrases import word_set
from permdash.shell.script import CACHED_COMMANDS, RUNTIME, SimpleCommand
from permdash.shell.wrappers import transparent_layers, unwrapped

_RUN_OTHER_CODE = word_set("""
    eval source . exec trap coproc fc enable mapfile readarray hash bind complete compgen alias let watch
    setsid ionice flock strace ltrace taskset chrt unshare nsenter script
""")
_FIND_ACTIONS = ("-exec", "-execdir", "-ok", "-okdir", "-delete", "-fprint", "-fprint0", "-fprintf", "-fls")
_AWK = re.compile(r"""\bsystem\s*\(|\|\s*(?:"|getline)|^-f""")
_JQ = re.compile(r"""\bsystem\s*\(|\b(?:include|import)\s+"|^-[fL]$|^--(?:from-|raw|slurp)file""")
_PROGRAMMABLE = {"awk": _AWK, "gawk": _AWK, "jq": _JQ}


def effective_words(command: SimpleCommand) -> tuple[str, ...]:
    """The words that the client's built-in checks look at: past transparent wrappers, and past `env`."""
    words = command.words[transparent_layers(command.words) :]
    if words[:1] == ("env",):
        inner = unwrapped(words)
        return words if inner == words else words[len(words) - len(inner) :]
    return words


@lru_cache(CACHED_COMMANDS)
def hazard(command: SimpleCommand) -> str | None:
    words = effective_words(command)
    if not words:
        return None
    name, arguments = words[0], words[1:]
    values = [word.value for word in (*command.assignments, *command.arguments)]
    if name in _RUN_OTHER_CODE:
        return f"{name} can run other commands"
    if not name or RUNTIME in name or name.startswith("-"):
        return "the program's name cannot be read off the command"
    if name in ("time", "timeout", "nohup", "nice") and arguments:
        return f"these arguments of {name} hide what it runs"
    if " " in name and {"nohup", "time"} & set(command.words[: -len(words)]):
        return "a program's name with a space cannot be read behind nohup or time"
    if name == "find" and (action := next((each for each in arguments if each in _FIND_ACTIONS), None)):
        return f"find {action} can run commands or change files"
    if name in _PROGRAMMABLE and any(map(_PROGRAMMABLE[name].search, arguments)):
        return f"this {name} program can run commands or load code"
    unsettled = any(word.globs or RUNTIME in word.value for word in command.arguments)
    if unsettled and name in ("awk", "gawk", "find"):
        return f"an argument that is only known when it runs could change what {name} does"
    if name in ("printf", "test") and any(word.globs for word in command.arguments):
        return f"a wildcard could make {name} set a variable"
    if name in ("export", "declare", "local") and any(RUNTIME in each for each in arguments):
        return f"{name} sets a value that is only known when it runs"
    if any("\n" in value and re.search(r"\n[ \t]*#", value) for value in values):
        return "a quoted line starts with #"
    if any("/proc/" in value and "/environ" in value for value in values):
        return "it reads a process's environment"
    return None
