"""A `git push` in words: what it does, to which branch, on which remote."""

import re
from operator import attrgetter

from permdash.denials.act.model import Act
from permdash.denials.act.patterns import is_lasting_branch, open_branch
from permdash.fixes.model import Reach
from permdash.fixes.subject import Subject
from permdash.fixes.wording import Wording
from permdash.fixes.words import SafeWord
from permdash.shell.outline import unquoted

_CURRENT_BRANCH = re.compile(r"HEAD|\$\(git (?:branch --show-current|rev-parse --abbrev-ref HEAD)\)")
_UNDERSTOOD = re.compile(
    r"-[ufdqv]|--(?:set-upstream|force(?:-with-lease\S*|-if-includes)?|delete|quiet|verbose)"
)
_DEFAULT_BRANCH = re.compile(r"(?i)default branch|\b(?:main|master|trunk)\b")
_PUSHING = "Pushing to"
_WORK_BRANCHES = "branches other than the default and long-lived ones"


def _checked_out(subject: Subject, push: Act) -> str | None:
    """The branch that the call last switched to before the push."""
    earlier = sorted((part for part in subject.parts if part.span < push.span), key=attrgetter("span"))
    for command in (part.command for part in reversed(earlier) if part.folder == push.folder):
        if command and command.name in ("git checkout", "git switch") and "--" not in command.words:
            branch = next(iter(command.operands), "")
            return branch if is_lasting_branch(branch) else None
    return None


def push_sentences(subject: Subject, push: Act, wording: Wording) -> dict[Reach, str]:
    """Empty for a push that has more to it than one remote and its branches."""
    command = wording.command
    words = wording.words[len(wording.words) - len(command.arguments) :]
    operands = [word for written, word in zip(command.arguments, words, strict=True) if written[:1] != "-"]
    options = [word for word in command.arguments if word[:1] == "-"]
    if not all(map(_UNDERSTOOD.fullmatch, options)) or (operands and not operands[0].exact):
        return {}
    remote = f"the remote `{command.operands[0]}`" if operands else "its remote"
    refs, written_refs = operands[1:], command.operands[1:]
    verb, manner = _verb(options, written_refs)
    if not refs or (len(refs) == 1 and _CURRENT_BRANCH.fullmatch(refs[0].exact or written_refs[0])):
        targets = _unnamed_targets(verb, _checked_out(subject, push), subject)
    else:
        targets = _named_targets(refs)
    return {reach: f"{verb} {target} on {remote}{manner}" for reach, target in targets.items()}


def _unnamed_targets(verb: str, current_branch: str | None, subject: Subject) -> dict[Reach, str]:
    if current_branch:
        return {Reach.CALL: _listed([current_branch])}
    if verb == _PUSHING and _DEFAULT_BRANCH.search(subject.reason):
        return {Reach.CALL: "the default branch"}
    if verb == _PUSHING and not subject.topics.words:
        # With no reason in prose, it may have been either.
        return {Reach.SIMILAR: _WORK_BRANCHES, Reach.KIND: "any branch, the default one included,"}
    return {Reach.SIMILAR: _WORK_BRANCHES}


def _named_targets(refs: list[SafeWord]) -> dict[Reach, str]:
    exact = [unquoted(ref.exact or "") for ref in refs]
    if len(refs) == 1 and exact[0].startswith("$("):
        return {Reach.CALL: f"the branches that `{exact[0][2:-1]}` lists,"}
    targets = {}
    if all(exact):
        targets[Reach.CALL] = _listed([_branch(name) for ref in exact for name in ref.strip("{}").split(",")])
    if all(ref.opened for ref in refs):
        patterns = list(dict.fromkeys(_opened(_branch(unquoted(ref.opened or ""))) for ref in refs))
        if patterns == ["*"]:
            targets[Reach.SIMILAR] = _WORK_BRANCHES
        elif "*" not in patterns and any("*" in each for each in patterns):
            targets[Reach.SIMILAR] = _listed(patterns)
    return targets


def _opened(name: str) -> str:
    return name if "*" in name else open_branch(name)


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
