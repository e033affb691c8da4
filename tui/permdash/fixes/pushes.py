"""A `git push` in words: what it does, to which branch, on which remote."""

import re

from permdash.denials.act.patterns import open_branch
from permdash.fixes.model import Reach
from permdash.fixes.wording import Wording
from permdash.shell.outline import unquoted

_CURRENT_BRANCH = re.compile(r"HEAD|\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD)\)")
_UNDERSTOOD = re.compile(
    r"-[ufdqv]|--(?:set-upstream|force(?:-with-lease\S*|-if-includes)?|delete|quiet|verbose)"
)
_PUSHING = "Pushing to"
_WORK_BRANCH = "other than the default and long-lived ones"


def push_sentences(wording: Wording) -> dict[Reach, str]:
    """Empty for a push that has more to it than one remote and its branches."""
    command = wording.command
    safe = wording.words[len(wording.words) - len(command.arguments) :]
    operands = [(word, each) for word, each in zip(command.arguments, safe, strict=True) if word[:1] != "-"]
    options = [word for word in command.arguments if word[:1] == "-"]
    if not all(map(_UNDERSTOOD.fullmatch, options)) or (operands and not operands[0][1].exact):
        return {}
    remote = f"the remote `{operands[0][0]}`" if operands else "its remote"
    verb, manner = _verb(options, [word for word, _ in operands[1:]])
    if not operands[1:] or (
        len(operands) == 2 and _CURRENT_BRANCH.fullmatch(operands[1][1].exact or operands[1][0])
    ):
        sentences = {Reach.SIMILAR: f"{verb} branches {_WORK_BRANCH} on {remote}{manner}"}
        if verb == _PUSHING:
            sentences[Reach.KIND] = f"{verb} any branch, the default one included, on {remote}{manner}"
        return sentences
    sentences = {}
    if all(each.exact for _, each in operands[1:]):
        refs = (unquoted(each.exact or "") for _, each in operands[1:])
        names = [_branch(name) for ref in refs for name in ref.strip("{}").split(",")]
        sentences[Reach.CALL] = f"{verb} {_listed(names)} on {remote}{manner}"
    if all(each.opened for _, each in operands[1:]):
        patterns = list(
            dict.fromkeys(open_branch(_branch(unquoted(each.opened or ""))) for _, each in operands[1:])
        )
        if patterns == ["*"]:
            sentences[Reach.SIMILAR] = f"{verb} branches {_WORK_BRANCH} on {remote}{manner}"
        elif "*" not in patterns and any("*" in each for each in patterns):
            sentences[Reach.SIMILAR] = f"{verb} {_listed(patterns)} on {remote}{manner}"
    return sentences


def _verb(options: list[str], refs: list[str]) -> tuple[str, str]:
    if "--delete" in options or "-d" in options or (refs and all(ref.startswith(":") for ref in refs)):
        return "Deleting", ""
    if any(option.startswith("--force-with-lease") for option in options):
        return "Force-pushing to", " with `--force-with-lease`"
    if "--force" in options or "-f" in options or any(ref.startswith("+") for ref in refs):
        return "Force-pushing to", ""
    return _PUSHING, " without force"


def _branch(ref: str) -> str:
    return ref.rpartition(":")[2].lstrip("+").removeprefix("refs/heads/")


def _listed(names: list[str]) -> str:
    noun = "tag" if all(re.match(r"(?:refs/tags/)?v[\d*]", name) for name in names) else "branch"
    quoted = " and ".join(f"`{name}`" for name in names)
    if any("*" in name for name in names):
        return f"any {noun} named {quoted}"
    return f"the {noun} {quoted}" if len(names) == 1 else quoted
