"""Guards that auto mode does not replace. The matcher judges which of them the settings cover already."""

import sys
from dataclasses import dataclass

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.rules.matcher import Matcher
from permdash.rules.matching.command_patterns import command_pattern
from permdash.rules.syntax import parse

_POWERSHELL_SWITCH = "CLAUDE_CODE_USE_POWERSHELL_TOOL"
Examples = dict[str, tuple[str, ...]]
"""By rule, the paths or commands that it is there to stop."""


@dataclass(frozen=True)
class Guard:
    title: str
    behavior: str
    rules: tuple[str, ...]
    """The guard's rules that the settings do not cover yet."""
    misses_powershell: bool = False
    """Sessions here have the PowerShell tool, and the guard is for Bash alone."""

    @property
    def covered(self) -> bool:
        return not self.rules


@dataclass(frozen=True)
class Preset:
    name: str
    summary: str
    guards: tuple[Guard, ...]


@dataclass(frozen=True)
class Recipe:
    name: str
    summary: str
    behavior: str
    guards: dict[str, Examples]


def _files_ending(*endings: str) -> Examples:
    return {f"Read(**/*.{ending})": (f"deploy.{ending}", f"config/site.{ending}") for ending in endings}


RECIPES = (
    Recipe(
        "Secret files",
        "The classifier lets Claude read credentials; only a Read deny rule stops that. "
        "It also stops cat and grep, but not a script that opens the file.",
        "deny",
        {
            ".env": {"Read(**/.env)": (".env", "api/.env")},
            ".env.* (also .env.example)": {"Read(**/.env.*)": (".env.local", "api/.env.production")},
            "pem and key files": _files_ending("pem", "key"),
            "p12 and pfx files": _files_ending("p12", "pfx"),
            "token files": _files_ending("token"),
            "AWS credentials": {"Read(~/.aws/credentials)": ("~/.aws/credentials",)},
            "~/.ssh": {"Read(~/.ssh/**)": ("~/.ssh/id_ed25519", "~/.ssh/work/deploy")},
            "gh's hosts file": {"Read(~/.config/gh/hosts.yml)": ("~/.config/gh/hosts.yml",)},
            ".npmrc": {"Read(~/.npmrc)": ("~/.npmrc",), "Read(**/.npmrc)": (".npmrc",)},
            ".netrc": {"Read(~/.netrc)": ("~/.netrc",)},
        },
    ),
    Recipe(
        "Dangerous commands",
        "Blocked in every mode, before the classifier. A pattern does not see into sh -c or a script.",
        "deny",
        {
            "sudo rm": {"Bash(sudo rm *)": ("sudo rm -rf build", "sudo rm notes.txt")},
            "Removing the home folder": {
                "Bash(rm * ~)": ("rm -rf ~", "rm -f -R ~"),
                "Bash(rm * ~/)": ("rm -rf ~/",),
                r"Bash(rm * ~/\*)": ("rm -rf ~/*",),
                "Bash(rm * $HOME)": ("rm -rf $HOME",),
                "PowerShell(Remove-Item * ~)": ("Remove-Item -Recurse ~",),
                "PowerShell(Remove-Item ~ *)": ("Remove-Item ~ -Recurse",),
                "PowerShell(Remove-Item * $HOME)": ("Remove-Item -Recurse $HOME",),
                "PowerShell(Remove-Item $HOME *)": ("Remove-Item $HOME -Recurse",),
            },
            "Force pushes": {
                "Bash(git push *--force*)": ("git push --force", "git push origin main --force"),
                "Bash(git push -f *)": ("git push -f", "git push -f origin main"),
                "Bash(git push * -f)": ("git push origin main -f",),
                "Bash(git push * -f *)": ("git push -u -f origin main",),
                "Bash(git push * +*)": ("git push origin +main",),
            },
            "git reset --hard": {"Bash(git reset *--hard*)": ("git reset --hard", "git reset --hard HEAD~1")},
            "git clean -f": {"Bash(git clean -*f*)": ("git clean -f", "git clean -fd", "git clean -xdf")},
            "chmod 777": {"Bash(chmod *777 *)": ("chmod 777 run.sh", "chmod -R 777 build")},
            "eval": {
                "Bash(eval *)": ("eval ls",),
                "PowerShell(Invoke-Expression *)": ("Invoke-Expression ls",),
            },
        },
    ),
    Recipe(
        "Human checkpoint",
        "You are asked each time, also in auto mode. A run without you is denied.",
        "ask",
        {
            "Before git push": {
                "Bash(git push *)": ("git push", "git push origin main"),
                "Bash(git -C * push*)": ("git -C api push",),
            },
            "Before gh pr create": {"Bash(gh pr create *)": ("gh pr create", "gh pr create --fill")},
            "Before deleting files": {
                "Bash(rm *)": ("rm notes.txt", "rm -r build"),
                "Bash(git rm *)": ("git rm notes.txt",),
                "Bash(find * -delete*)": ("find . -name old.log -delete",),
                "PowerShell(Remove-Item *)": ("Remove-Item notes.txt",),
            },
            "Before commits": {"Bash(git commit *)": ("git commit", "git commit -m tidy")},
        },
    ),
)


def example_call(rule: str, example: str) -> Call:
    tool = parse(rule).tool
    return Call(tool, {"command" if tool in SHELL_TOOLS else "file_path": example})


def for_shells(rules: Examples, with_powershell: bool) -> Examples:
    """A Bash rule does not cover the PowerShell tool, where git and gh are typed the same."""
    if not with_powershell:
        return {rule: examples for rule, examples in rules.items() if parse(rule).tool != "PowerShell"}
    shared = (rule for rule in rules if rule.startswith(("Bash(git ", "Bash(gh ")))
    return rules | {rule.replace("Bash", "PowerShell", 1): rules[rule] for rule in shared}


def presets(matcher: Matcher) -> list[Preset]:
    setup = matcher.setup
    has_rules = any(rule.parsed.tool == "PowerShell" and rule.behavior == "allow" for rule in matcher.rules)
    with_powershell = sys.platform == "win32" or has_rules or setup.is_switched_on(_POWERSHELL_SWITCH)
    return [_preset(matcher, recipe, with_powershell) for recipe in RECIPES]


def _preset(matcher: Matcher, recipe: Recipe, with_powershell: bool) -> Preset:
    guards = []
    for title, written in recipe.guards.items():
        rules = for_shells(written, with_powershell)
        needed = (rule for rule in rules if not _stops(matcher, recipe.behavior, rule, rules[rule]))
        bash_alone = {parse(rule).tool for rule in rules} == {"Bash"}
        guards.append(Guard(title, recipe.behavior, tuple(needed), with_powershell and bash_alone))
    names_commands = any(rule.startswith("Bash") for rules in recipe.guards.values() for rule in rules)
    summary = recipe.summary
    if names_commands and not with_powershell:
        summary += " They are for Bash, and do not cover the PowerShell tool, which is not in use here."
    elif missing := [guard.title for guard in guards if guard.misses_powershell]:
        summary += f" They cover PowerShell too, except {' and '.join(missing)}."
    elif names_commands:
        summary += " They cover PowerShell too."
    return Preset(recipe.name, summary, tuple(guards))


def _stops(matcher: Matcher, behavior: str, rule: str, examples: tuple[str, ...]) -> bool:
    """Whether the rules in effect already do to these examples what this rule would."""
    calls = [example_call(rule, example) for example in examples]
    return all(_decision(matcher, call) in (behavior, "deny") for call in calls)


def _decision(matcher: Matcher, call: Call) -> str:
    decision = matcher.decide(call, mode="auto").decision
    if decision != "unknown" or call.tool != "PowerShell":
        return decision
    # The matcher reads no PowerShell, but an example is one plain command.
    matching = {
        rule.behavior
        for rule in matcher.rules
        if rule.parsed.tool == call.tool
        and not rule.ignored
        and command_pattern((rule.parsed.content or "*").lower()).matches(call.target.lower())
    }
    return next((behavior for behavior in ("deny", "ask") if behavior in matching), decision)
