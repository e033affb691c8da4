"""Opens the parts of a command that differ from one time to the next: numbers, ids, dates, branch names."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effect_tables import INERT
from permdash.denials.act.programs import takes_text

_PLAIN = re.compile(r"(?a)[\w@%+=:,./~^*{}\[\]\\-]{1,200}")
_VARYING = re.compile(
    r"(?a)(?<![a-zA-Z0-9])(?:"
    r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
    r"|(?<=-)(?=[a-z]*\d)[a-z0-9]{8,10}-[a-z0-9]{5}$"
    r"|v?\d+(?:[-._:T]\d+)*[Zsmhd]?"
    r"|(?=[a-f]*\d)[0-9a-f]{7,64}"
    r"|(?=[a-zA-Z]*\d+[a-zA-Z]+\d)[a-zA-Z0-9]{4,40}|(?!sha)(?=[a-zA-Z]*\d{3})[a-zA-Z0-9]{5,40}"
    r")(?![a-zA-Z0-9])"
)
_ADDRESS = re.compile(r"[a-z][\w+]*://[^/]*|(?:[\w.-]+@)?\d+(?:\.\d+){3}\b(?::\d+)?|[\w.-]+@[\w.-]+")
_LASTING_BRANCH = re.compile(
    r"main|master|trunk|dev|develop(?:ment)?|staging|stage|prod(?:uction)?|stable|live|gh-pages|HEAD"
    r"|release(?:[/-].+)?"
)
# These take branches, after this many other operands.
_TAKE_BRANCHES = {"git push": 1, "git branch": 0, "git switch": 0, "git merge": 0, "gh pr merge": 0}
_WORKTREE = re.compile(r"([\w./~-]{0,200}(?:worktrees|\bwt)/)[\w.-]+/?")
_LONGEST_KEY = 200


def is_lasting_branch(name: str) -> bool:
    """Whether it is named like a branch that others build on."""
    return bool(_LASTING_BRANCH.fullmatch(name.lstrip("+").removeprefix("refs/heads/")))


def open_word(word: str) -> str:
    """With `*` for each number, id and date in it. A host keeps its digits."""
    host = _ADDRESS.match(word)
    kept = host.end() if host else 0
    opened = re.sub(r"\*(?:[-_.]?\*)+", "*", _VARYING.sub("*", word[kept:]))
    # `migrations/0019_points.sql` is one of a numbered series.
    opened = re.sub(r"(?<=/)\*[_-][\w-]+(?=\.\w+$)", "*", opened)
    opened = re.sub(r"\{([^{},]*)(?:,\1)+\}", r"\1", opened)
    return word[:kept] + re.sub(r"(?<=[/_-])\{[^{},]*,[^{}]*\}", "*", opened)


def open_branch(word: str) -> str:
    """`fix/x` gives `fix/*`, and `HEAD:x` gives `HEAD:*`. A lasting branch stays."""
    if word.startswith("{") and word.endswith("}"):
        opened = set(map(open_branch, word[1:-1].replace("{", "").split(",")))
        return opened.pop() if len(opened) == 1 else word
    source, colon, name = word.rpartition(":")
    if is_lasting_branch(name):
        return word
    if re.fullmatch(r"(?:refs/tags/)?v?\d+(?:\.\d+)+\S*", name):
        return source + colon + re.sub(r"\d.*", "*", name)
    return source + colon + re.sub(r"[^/]*$", "*", name, count=1)


def open_arguments(command: Command) -> list[str]:
    """Its arguments, each with what varies open. Free text and unknown values are `*`."""
    program, opened = command.program, []
    operands, first_branch = 0, _TAKE_BRANCHES.get(command.name)
    for before, word in zip(("", *command.arguments), command.arguments, strict=False):
        if word.startswith("-") and " " not in word:
            name, equals, value = word.partition("=")
            opened.append(f"{name}={_open_value(program, name, value)}" if equals else word)
            continue
        operands += 1
        is_branch = first_branch is not None and operands > first_branch
        if program == "gh" and before.startswith("--"):
            is_branch = before == "--head"
        if command.name == "git worktree remove" and (found := _WORKTREE.fullmatch(word)):
            opened.append(f"{found[1]}*")
        elif is_branch and _PLAIN.fullmatch(word):
            opened.append(open_branch(word))
        elif program in ("chmod", "ssh") or (first_branch and operands <= first_branch):
            opened.append(word if _PLAIN.fullmatch(word) else "*")
        else:
            opened.append(_open_value(program, before, word))
    return opened


def _open_value(program: str, option: str, word: str) -> str:
    if option.startswith("-") and takes_text(program, option) and not re.fullmatch(r"\w+=[\w.]+", word):
        return "*"
    if not word:
        return word
    word = re.sub(r"\?.*|\$\{[^}]*\}|\$\w+", "*", word[:400])
    return open_word(word) if _PLAIN.fullmatch(word) else "*"


def key_of(command: Command, via: Command | None, masked: str | None) -> str:
    """`masked` is the act's masked text, if that hides anything. Words that it hides are left out."""

    def shown(word: str) -> bool:
        return masked is None or word in masked

    words = [via.program, *via.words[1 : via.inner_start][-1:]] if via else []
    words += (command.program, *command.head[1:], *command.flags)
    words = [word for word in words if shown(word) or word == command.program]
    if command.program not in INERT:
        flags = command.flags
        for word, opened in zip(command.arguments, open_arguments(command), strict=True):
            if not word.startswith("-") and word not in flags:
                words.append(opened if shown(word) else "*")
    words += (f"> {_open_value('', '', path)}" for path in command.outputs if shown(path))
    # A run of open words is one, so that three ids group with two.
    kept = [
        word for before, word in zip(("", *words), words, strict=False) if word != before or "*" not in word
    ]
    return " ".join(kept)[:_LONGEST_KEY].replace("\n", " ")
