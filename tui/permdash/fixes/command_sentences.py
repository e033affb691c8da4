"""Sentences that quote or describe a command whose words show all that it does."""

import re

from permdash.denials.act.commands import Command
from permdash.denials.act.effects import DESTRUCTIVE, Effect
from permdash.denials.act.model import Act
from permdash.denials.act.patterns import open_word
from permdash.fixes.action_phrases import described, is_script
from permdash.fixes.guards import stakes_of
from permdash.fixes.model import Reach
from permdash.fixes.pushes import push_sentences
from permdash.fixes.subject import Subject
from permdash.fixes.tool_drafts import OPEN
from permdash.fixes.unseen_code import queries_of
from permdash.fixes.web_requests import download_sentence, request_sentence
from permdash.fixes.wording import Wording
from permdash.fixes.words import SafeWord, WordKind

# A name that says its things are made to be thrown away, as in `preview-*` or `tmp/*`.
_DISPOSABLE = re.compile(
    r"(?i)(?<![a-z])(?:te?mp|cache|build|preview|scratch|worktree|wt|agent|test|e2e|ci|pr|review|sandbox|export"
    r"|stash|job|log)s?(?![a-z]).*\*"
)
_GIT_ONLY_READS = re.compile(r"git (?:log|status|diff|show|blame|ls-\w+|rev-\w+|\w+ list)")
_CHECKER = re.compile(r"pytest|jest|vitest|rspec|tsc|eslint|mypy|ruff|(?:go|cargo|dotnet) (?:test|vet|check)")
_SYSTEM_INSTALLER = re.compile(r"(?:apt|apt-get|dnf|yum|brew) install")
_FILTER_OPTION = re.compile(r"-q|--(?:\w+-)?(?:time|since|until|filter|query|jq|search|format|limit)\S*")
_OPEN_NAME = " (`*` is any one name)"


def pipeline(subject: Subject, act: Act, stages: list[Command], *, opened: bool = False) -> str | None:
    """The commands as a sentence quotes them, or None if one cannot be quoted."""
    spelt = [subject.wording(stage, act).prose(opened=opened) for stage in stages]
    return " | ".join(filter(None, spelt)) if all(spelt) else None


class CommandSentences:
    def __init__(self, subject: Subject, act: Act, wording: Wording) -> None:
        self._subject, self._act, self._wording, self._command = subject, act, wording, wording.command
        self._stakes = stakes_of(subject, act)
        self._has_placeholder = WordKind.PLACEHOLDER in wording.kinds

    def by_reach(self) -> dict[Reach, str]:
        """Narrowest first."""
        if self._act.feeders:
            return self._spelt_out()
        has_more_to_it = Effect.BYPASS in self._act.effects or "xargs" in self._command.written
        is_a_push = self._command.name == "git push" and not has_more_to_it
        if is_a_push and (sentences := push_sentences(self._subject, self._act, self._wording)):
            return sentences
        sentences = self._spelt_out()
        similar = self._for_any_body() or self._for_any_number() or self._for_any_lookup()
        if similar and not sentences:
            sentences[Reach.SIMILAR] = similar
        if kind := _kind_sentence(self._wording) or download_sentence(self._subject, self._act):
            sentences[Reach.KIND] = kind
        return sentences

    def _for_any_body(self) -> str | None:
        """Unless the reason says that the body of this request does harm."""
        if self._stakes or not self._subject.topics.effects.isdisjoint(DESTRUCTIVE | {Effect.BYPASS}):
            return None
        return request_sentence(self._command)

    def _for_any_lookup(self) -> str | None:
        """What only looks does no more with another filter or time, so those need not be spelt."""
        if self._act.effects - {Effect.REMOTE} != {Effect.INSPECT} or not self._wording.name:
            return None
        command, words = self._command, self._wording.words
        pairs = zip(("", *command.written), words, strict=False)
        unknown = (before for before, word in pairs if not word.exact and word.kind is not WordKind.TEXT)
        if not all(map(_FILTER_OPTION.fullmatch, unknown)) or command.name.endswith(" api"):
            return None
        spelt = Wording(command, [each if each.exact else SafeWord(each.kind, "…", "…") for each in words])
        return self._described(spelt.prose(opened=True) or "")

    def _for_any_number(self) -> str | None:
        """In `gh issue close "$n"`, the variable can only be a number."""
        command = self._command
        takes_a_number = re.fullmatch(r"(?:gh|glab) (?:pr|mr|issue|run) (?!delete)\w+", command.name)
        if not takes_a_number or not self._may_open() or not "".join(command.arguments[:1]).startswith("$"):
            return None
        words = list(self._wording.words)
        words[len(words) - len(command.arguments)] = SafeWord(WordKind.ID, None, "*")
        spelt = Wording(command, words).prose(opened=True)
        return spelt and self._described(spelt, OPEN)

    def _spelt_out(self) -> dict[Reach, str]:
        stages = [*self._act.feeders, self._command]
        exact = pipeline(self._subject, self._act, stages)
        opened = pipeline(self._subject, self._act, stages, opened=True)
        if queries_of(self._act, self._wording):
            return self._for_queries(exact)
        sentences = {Reach.CALL: self._described(exact)} if exact else {}
        if opened and opened != exact and self._may_open():
            remark = _OPEN_NAME if self._opens_a_name(exact, opened) else OPEN
            sentences[Reach.SIMILAR] = self._described(opened, remark)
        return sentences

    def _opens_a_name(self, exact: str | None, opened: str) -> bool:
        """A variable, a branch or the names in a loop, rather than numbers alone."""
        if not exact:
            return self._has_placeholder
        return open_word(exact).count("*") < opened.count("*") or bool(re.search(r"\{[a-zA-Z]", exact))

    def _for_queries(self, spelt: str | None) -> dict[Reach, str]:
        """A read is of its own tables first, and of those alone where the data is private."""
        phrases = {Reach.CALL: queries_of(self._act, self._wording, name_tables=True)}
        if not self._subject.topics.sensitive:
            general = queries_of(self._act, self._wording)
            phrases[Reach.CALL if phrases[Reach.CALL] in (None, general) else Reach.KIND] = general
        return {reach: f"Running {each} with `{spelt}`" for reach, each in phrases.items() if each and spelt}

    def _described(self, spelt: str, remark: str = "") -> str:
        sentence = f"Running `{spelt}`" if self._act.feeders else described(self._command, spelt)
        if WordKind.MESSAGE in self._wording.kinds:
            remark += ", with any message,"
        return sentence + remark

    def _may_open(self) -> bool:
        """What destroys is opened only where its name says that it is disposable."""
        act = self._act
        if self._stakes or Effect.SERVE in act.effects:
            return False
        if self._has_placeholder and is_script(self._command):
            return False
        if act.effects.isdisjoint(DESTRUCTIVE):
            return True
        opened = [word.opened or "" for word in self._wording.words if word.opened != word.exact]
        if self._command.name == "git branch":
            return Effect.DELETE in act.effects and "*" not in opened and not act.feeders
        return all(map(_DISPOSABLE.search, opened)) and not act.feeders


def _kind_sentence(wording: Wording) -> str | None:
    """For the few commands that do the same whatever they are given."""
    command = wording.command
    if _GIT_ONLY_READS.fullmatch(command.name) and command.effects == {Effect.READ} and wording.name:
        return described(command, wording.name) + ", with any arguments,"
    checker = " ".join(command.head[command.runners :] or command.head)
    if _CHECKER.fullmatch(checker) and not command.lead and wording.name:
        return f"Running tests or checks with `{wording.name}`, with any arguments,"
    if command.name in ("gh pr merge", "glab mr merge") and Effect.BYPASS not in command.effects:
        return f"Merging pull requests with `{command.name}`, never with `--admin`,"
    by_name = all(re.fullmatch(r"[\w@+.-]+(?<!\.deb)(?<!\.rpm)", word) for word in command.operands)
    if _SYSTEM_INSTALLER.fullmatch(command.name) and by_name:
        return f"Installing packages with `{command.name}`, from its default sources only,"
    return None
