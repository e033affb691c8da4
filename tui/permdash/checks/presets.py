"""Guards that auto mode does not replace. The matcher judges which of them the settings cover already."""

from dataclasses import dataclass

from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher

Examples = dict[str, tuple[str, ...]]
"""By rule, the paths or commands that it is there to stop."""


@dataclass(frozen=True)
class Guard:
    title: str
    behavior: str
    rules: tuple[str, ...]
    """Those still needed."""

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
            "eval": {"Bash(eval *)": ("eval ls",)},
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
            },
            "Before commits": {"Bash(git commit *)": ("git commit", "git commit -m tidy")},
        },
    ),
)


def example_call(rule: str, example: str) -> Call:
    return (
        Call("Bash", {"command": example})
        if rule.startswith("Bash")
        else Call("Read", {"file_path": example})
    )


def presets(matcher: Matcher) -> list[Preset]:
    return [
        Preset(
            recipe.name,
            recipe.summary,
            tuple(_guard(matcher, title, recipe.behavior, rules) for title, rules in recipe.guards.items()),
        )
        for recipe in RECIPES
    ]


def _guard(matcher: Matcher, title: str, behavior: str, rules: Examples) -> Guard:
    def stopped(rule: str, example: str) -> bool:
        return matcher.decide(example_call(rule, example), mode="auto").decision in (behavior, "deny")

    needed = (rule for rule, examples in rules.items() if not all(stopped(rule, each) for each in examples))
    return Guard(title, behavior, tuple(needed))
