"""One simple command, read for what it does."""

import re
from dataclasses import dataclass
from functools import lru_cache

from permdash.denials.act import paths
from permdash.denials.act.effect_tables import INERT, effects_of, names_a_credential, of_code
from permdash.denials.act.effects import Effect
from permdash.denials.act.programs import (
    DATABASE_CLIENTS,
    INTERPRETERS,
    SHELLS,
    head_places,
    program_of,
    takes_text,
)
from permdash.shell.outline import Redirection, split, unquoted
from permdash.shell.wrappers import unwrapped

_MOST_WORDS = 300
_LONGEST_CACHED = 2000
ASSIGNMENT = re.compile(r"\$?([A-Za-z_]\w*)\+?=")
SSH_VALUE_OPTIONS = frozenset(f"-{letter}" for letter in "BbcDEeFIiJLlmOoPpQRSWw")
_FETCHING_RUNNER = re.compile(r"(?:npx|bunx|uvx|pnpx|pipx run|\w+ dlx) ")
_SETS_UP_THE_SHELL = re.compile(r"(?:/activate|/nvm\.sh|/conda\.sh|[./]env(?:\.\w+)?|/\.(?:bash|zsh)rc)$")
# What is left of a PowerShell expression, such as `(ls).Count -gt 3`.
_NO_PROGRAM = re.compile(r"-|\.[A-Z]|\d+$")
_WRAPPERS = re.compile(
    r"\b(?:sudo|doas|env|exec|xargs|watch|time|timeout|nice|nohup|command|setsid|flock|stdbuf)$"
)
_DANGEROUS_FLAGS = {
    name: re.compile(pattern)
    for name, pattern in {
        "": r"--(?:force|admin|recursive|delete|prune|privileged|insecure|accept-data-loss|prod|no-verify|all"
        r"|approve|public|volumes|dangerously-[a-z-]+)|--?auto-approve",
        "git push": r"--force(?:-with-lease\S*)?|-f|--delete|-d|--mirror|--no-verify|--tags|[:+].+",
        "git checkout": r"--|-f|\.|--theirs|--ours",
        "git reset": "--hard",
        "git add": "-f|--force",
        "npm install": "-g|--global|--force",
        "git worktree": "-f|--force",
        "git clean": r"-[a-z]*f[a-z]*",
        "git branch": "-[dD]",
        "git tag": "-[df]",
        "git commit": "--amend|--no-verify",
        "git config": "--global|--system",
        "gh api": "DELETE|PUT|PATCH|POST",
        "docker compose": "-v|--volumes",
        "curl": "DELETE|PUT|PATCH|POST|-k|--insecure",
        "rm": r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive",
        "sed": r"-i\S*",
        "chmod": "0?777",
        "find": "-delete",
        "kill": "-9|-KILL",
        "redis-cli": "(?i:flushall|flushdb|del)",
    }.items()
}


@dataclass(frozen=True, slots=True)
class Command:
    written: tuple[str, ...]
    """All its words with their quotes, also leading assignments and wrappers, but no redirect."""
    words: tuple[str, ...]
    """Unquoted, from the program on."""
    places: tuple[int, ...]
    """Which of `words` name the action."""
    redirections: tuple[Redirection, ...]
    """Those that read or write something: not `2>&1` or `>/dev/null`."""
    effects: frozenset[Effect]
    diverts_output: bool
    """Its standard output goes to a file or to /dev/null."""

    @property
    def lead(self) -> int:
        """How many of the written words are assignments and wrappers."""
        return len(self.written) - len(self.words)

    @property
    def program(self) -> str:
        return program_of(self.words[0]) if self.words else ""

    @property
    def head(self) -> tuple[str, ...]:
        """The program and its subcommands or script, such as `git push`."""
        return tuple(self.words[place] for place in self.places)

    @property
    def name(self) -> str:
        """The head, with the program's plain name."""
        return " ".join((self.program, *self.head[1:]))

    @property
    def runners(self) -> int:
        """How many words of the head only start another program, as `poetry run python` does."""
        return _last_program([self.program, *self.head[1:]]) if self.places else 0

    @property
    def arguments(self) -> tuple[str, ...]:
        """The words after the head."""
        return self.words[self.places[-1] + 1 :] if self.places else ()

    @property
    def operands(self) -> list[str]:
        """The arguments that are neither options nor free text."""
        program, arguments = self.program, self.arguments
        return [
            word
            for before, word in zip(("", *arguments), arguments, strict=False)
            if not word.startswith("-") and not (before.startswith("-") and takes_text(program, before))
        ]

    @property
    def flags(self) -> list[str]:
        """The arguments that make it dangerous, such as `--force`."""
        known = _DANGEROUS_FLAGS.get(" ".join((self.program, *self.head[1:2])))
        pattern = known or _DANGEROUS_FLAGS[""]
        return [word for word in self.arguments if pattern.fullmatch(word)]

    @property
    def outputs(self) -> list[str]:
        """The files that it redirects into."""
        return [unquoted(each.target) for each in self.redirections if ">" in each.operator]

    @property
    def runs_its_input(self) -> bool:
        """It is an interpreter without a script, so its code is an argument or comes from standard input."""
        return bool(self.places) and program_of(self.words[self.places[-1]]) in INTERPRETERS

    @property
    def inner_start(self) -> int | None:
        """Where in `words` the text starts that `ssh HOST` or `sh -c` runs, perhaps past their end."""
        if self.program in ("ssh", "mosh"):
            place = 1
            while place < len(self.words) and self.words[place].startswith("-"):
                place += 2 if self.words[place] in SSH_VALUE_OPTIONS else 1
            return place + 1
        if self.program in SHELLS and len(self.places) == 1:
            options = (
                at for at, word in enumerate(self.words) if re.fullmatch(r"(?i)-\w*c|/+c|-command", word)
            )
            return next(options, len(self.words) - 1) + 1
        return None


def read_command(text: str) -> Command:
    """`text` is one segment of an outline."""
    return _cached(text) if len(text) <= _LONGEST_CACHED else _read(text)


def _read(text: str) -> Command:
    written, redirections = split(text)
    written = written[:_MOST_WORDS]
    values = list(map(unquoted, written))
    lead = 0
    while lead < len(values) and ASSIGNMENT.match(written[lead]):
        lead += 1
    words = tuple(values[lead:])
    if len(words) > 1 and _WRAPPERS.search(words[0]) and words[1] not in ("-v", "-V"):
        inner = unwrapped(words)
        # A wrapper that takes its command as one string yields words that were not written.
        words = inner if words[len(words) - len(inner) :] == inner else words
    places = tuple(head_places(words)) if words else ()
    kept = [each for each in redirections if each.operator[-1] != "&" and each.target not in paths.NO_FILES]
    found = _effects(words, places, " ".join(values[: len(values) - len(words)])) if words else set()
    for operator, target in kept:
        if ">" in operator:
            found |= paths.of_writing(unquoted(target))
        elif operator == "<":
            found |= paths.of_reading([unquoted(target)])
    diverts = any(each.operator in (">", ">>", "1>", "&>", ">|") for each in redirections)
    return Command(tuple(written), words, places, tuple(kept), frozenset(found), diverts)


_cached = lru_cache(4096)(_read)


def _effects(words: tuple[str, ...], places: tuple[int, ...], settings: str) -> set[Effect]:
    program = program_of(words[0])
    if _NO_PROGRAM.match(words[0]):
        return set()
    if program in INERT and "sudo" not in settings:
        shown = re.findall(r"\$\{?(\w+)", " ".join(words)) if program in ("echo", "printf") else ()
        return {Effect.SECRET} if any(map(names_a_credential, shown)) else set()
    head = [program, *(words[place] for place in places[1:])]
    # Behind a runner or an interpreter, what counts is the program that it starts.
    name, last = " ".join(head), _last_program(head) if len(head) > 1 else 0
    arguments = words[places[-1] + 1 :]
    if program in ("source", ".") and _SETS_UP_THE_SHELL.search(head[-1]):
        return {Effect.READ}
    if program == "git":
        settings = " ".join((settings, *words[1 : places[-1]]))
    found = effects_of([program_of(head[last]), *head[last + 1 :]], arguments, settings)
    if last and (Effect.RUN in found or found == {Effect.INSTALL}) and _FETCHING_RUNNER.match(name):
        found.add(Effect.FOREIGN)
    if last and any("://" in word for word in words[: places[last]]):
        found.add(Effect.FOREIGN)
    if Effect.REMOTE in found and program not in ("ssh", "mosh"):
        found |= _inside_container(arguments)
    if not DATABASE_CLIENTS.isdisjoint(arguments) and name.endswith(" run"):
        found |= {Effect.QUERY} | of_code(" ".join(arguments))
    if "sudo" in settings and not found.isdisjoint((Effect.WRITE, Effect.RUN)):
        found.add(Effect.OUTSIDE)
    if "--help" in arguments or words[1:] in (("--version",), ("-v",)):
        return {Effect.BUILD}
    return found


def _last_program(head: list[str]) -> int:
    found = re.match(
        r"(?:(?:npx|bunx|uvx|pnpx|(?:uv|poetry|pipenv|pipx) run|(?:bundle|npm|pnpm) exec|\w+ dlx|bun x"
        r"|(?:python[\d.]*|py|node|ruby|php|tsx|bash|sh|zsh|pwsh)(?: -m| -File)?) )+",
        " ".join(head),
    )
    return min(found[0].count(" "), len(head) - 1) if found else 0


def _inside_container(arguments: tuple[str, ...]) -> set[Effect]:
    """What `docker exec NAME …` or `kubectl exec NAME -- …` runs."""
    if "--" in arguments:
        inner = arguments[arguments.index("--") + 1 :]
    else:
        inner = arguments[next((at for at, word in enumerate(arguments) if word[:1] != "-"), 0) + 1 :]
    if not inner or "exec" in inner[:3]:
        return set()
    return _effects(inner, tuple(head_places(inner)), "") - {Effect.RUN}
