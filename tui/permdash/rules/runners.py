"""The programs that run whatever code they are given, as auto mode knows them."""

import re
from functools import lru_cache

from permdash.phrases import word_set

_SHELLS = word_set("sh ash bash csh dash fish hush ksh mksh rbash tcsh zsh pwsh powershell busybox toybox")
INTERPRETERS = _SHELLS | word_set(
    "python node nodejs deno bun tsx ruby perl php lua tclsh wish expect osascript npx bunx pnpx sudo env "
    "genv xargs exec ssh rsh"
)
TAKE_C = _SHELLS | word_set("python env sudo watch")
WRAPPERS = word_set(
    "time gtime nice gnice nohup gnohup stdbuf gstdbuf ionice setsid strace ltrace command builtin noglob "
    "doas pkexec arch proot rlwrap caffeinate fakeroot fakechroot firejail nsenter unshare sandbox-exec "
    "valgrind unbuffer setpriv linux coproc"
)
KEYWORDS = word_set(". ! if do then else elif while until")
WRAPPERS_WITH_AN_OPERAND = word_set("timeout gtimeout flock chroot gchroot chrt taskset setarch")
# Any wildcard among their arguments can become a command.
WINDOWS_LAUNCHERS = word_set("cscript wscript mshta conhost forfiles msiexec regsvr rundll runas schtasks wt")
OPEN_ENDED = WINDOWS_LAUNCHERS | word_set(
    "eval watch parallel crontab wsl tmux tmate screen byobu zellij abduco dtach gxargs systemd-run"
)
ALWAYS_OPEN = word_set(
    "su runuser script at batch cmd socat claude codex gemini aider amp auggie cline crush droid junie "
    "kilo kimi qwen copilot cursor-agent opencode openhands plandex kiro-cli wmic"
)
RUNNING_SUBCOMMANDS = {
    "npm": word_set("run run-script rum urn exec x init create innit explore"),
    "yarn": word_set("run exec dlx create eval node"),
    "pnpm": word_set("run run-script exec dlx create eval node"),
    "bun": word_set("run exec x create eval repl node"),
    "deno": word_set("run exec x eval repl task node serve"),
}
POWERSHELL_RUNNERS = word_set(
    "iex invoke-expression icm invoke-command saps start start-process start-job sajb start-threadjob "
    "add-type new-object enter-pssession etsn new-pssession nsn register-objectevent register-engineevent "
    "register-wmievent register-scheduledjob"
)
RUNNERS = INTERPRETERS | WRAPPERS | KEYWORDS | WRAPPERS_WITH_AN_OPERAND | OPEN_ENDED | ALWAYS_OPEN


@lru_cache(4096)
def program_name(word: str) -> str:
    """A program's name without its folder, version and `.exe`."""
    name = re.split(r"[/\\]", word)[-1].removesuffix(".exe")
    if re.fullmatch(r"(?:python|pypy|py)[\d.]*[dmtw]*(?:[-_]dbg)?", name):
        return "python"
    return name.rstrip("0123456789.") or name


def is_runner(program: str) -> bool:
    """Whether a program runs whatever code or command it is given."""
    return program_name(program.lower()) in RUNNERS
