"""Allow rules for a shell call, from the exact command to all of its kind."""

import re
from collections.abc import Callable, Iterator

from permdash.denials.act.commands import Command, read_command
from permdash.denials.act.effect_tables import names_a_credential
from permdash.denials.act.effects import HARMLESS, Effect, effects
from permdash.denials.act.model import Act
from permdash.denials.act.programs import DATABASE_CLIENTS, is_message_command
from permdash.denials.destinations import destinations_in
from permdash.fixes.action_phrases import is_script, names_a_process_id
from permdash.fixes.guards import (
    reads_credentials,
    refuse_to_loosen,
    refuse_to_skip_review,
)
from permdash.fixes.model import NoFix, Reach
from permdash.fixes.subject import Grant, Subject, Texts
from permdash.fixes.unseen_code import throwaway_input
from permdash.fixes.wording import Wording
from permdash.fixes.words import WordKind
from permdash.phrases import word_set
from permdash.rules.syntax import spell
from permdash.shell.outline import outline, split
from permdash.shell.parsing import simple_commands
from permdash.shell.read_only import read_only

_MOST_RULES = 4
# With `make list` or `npm run list`, the word promises nothing.
_QUERYING_PROGRAMS = word_set("gh glab aws gcloud az gsutil kubectl oc helm docker podman systemctl")
_READING_VERBS = word_set("describe list ls logs status view history top checks")
# These take one item of a forge, so further words can only be options.
_TAKES_ONE_ITEM = re.compile(r"(?:gh|glab) (?:pr|mr|issue|run|workflow) (?!delete|review|approve)\w+")
_TAKES_BRANCHES = ("git push", "git branch")
_DEPENDS_ON_FOLDER = effects("delete discard deploy publish push run install")
_WILDCARD = "A * also matches further words, such as another option or target."
_BRANCH_WARNING = "The * also matches further words, such as main or --force, and nothing reviews them."


def grants(subject: Subject, covered: frozenset[str], *, was_blocked: bool) -> Iterator[Grant]:
    """Narrowest first. `covered` are the commands that a rule allows already. Raises `NoFix`."""
    for act in subject.parts:
        _refuse_part(subject, act)
    for act in subject.acts if was_blocked else ():
        refuse_to_skip_review(subject, act)
    text = subject.call.target.strip()
    commands = [
        each for each in simple_commands(text).commands if each.text not in covered | {f"cd {subject.cwd}"}
    ]
    wordings = [subject.wording(read_command(each.text)) for each in commands]
    if fed := _fed_command(text):
        yield _whole_call(subject, text, fed)
        return
    _refuse_bystanders(subject, covered, was_blocked)
    needed = [each for each, command in zip(wordings, commands, strict=True) if not read_only(command)]
    steps = _Steps(subject, needed or wordings, wordings)
    for grant in (steps.exact(), steps.similar(), steps.kind()):
        # After a block, a sentence can open a branch's name and still keep main out.
        if grant.candidates and not (was_blocked and grant.warning):
            yield grant
    # If the first set does not cover the call, this is why no other was tried.
    if reason := next(filter(None, map(_why_no_rule, (*needed, *wordings))), None):
        raise NoFix(reason)
    if len(wordings) > _MOST_RULES:
        raise NoFix(f"Each of its {len(wordings)} commands would need a rule of its own.")


def _refuse_bystanders(subject: Subject, covered: frozenset[str], was_blocked: bool) -> None:
    """A prompt is about the whole call. A block is about its act, so the other parts have to be harmless."""
    acts = subject.acts[:1] if was_blocked and subject.is_in_doubt else subject.acts
    chosen = {_outermost(act) for act in acts} | {tuple(split(each)[0]) for each in covered}
    for other in subject.parts:
        if not other.command or _outermost(other) in chosen:
            continue
        if other.matters or (was_blocked and not other.effects <= HARMLESS):
            name = subject.wording(other.command).name or "another command"
            raise NoFix(f"It would have to allow {name} too, which may not be what was blocked.")


def _outermost(act: Act) -> tuple[str, ...]:
    """The words that a rule would see."""
    command = act.via or act.command
    return command.written if command else ()


def _refuse_part(subject: Subject, act: Act) -> None:
    refuse_to_loosen(subject, act)
    if reads_credentials(subject, act) and (act.filters or act.captured):
        raise NoFix(
            "A rule covers each command alone, so it would also let the credentials be shown in full."
        )
    if act.command and Effect.SEND in act.effects and "@" in act.text:
        shared = [each.name for each in destinations_in(act.command) if not each.trustable]
        if shared:
            raise NoFix(
                f"It sends a file, which Claude can fill with anything, to {shared[0]}, a shared host."
            )
    if act.command and not act.via and (act.command.runs_its_input or act.command.program in ("source", ".")):
        raise NoFix("A rule for it would let any code run unreviewed.")
    if act.command:
        _refuse_hidden_target(subject, act, act.command)


def _refuse_hidden_target(subject: Subject, act: Act, command: Command) -> None:
    """A rule sees only words, so the same words must not be able to do something far worse."""
    if throwaway_input(subject, command):
        raise NoFix("What it does is in a temporary file, and Claude can put anything into that.")
    if Effect.DISCARD in act.effects and _pushes_current_branch(command):
        raise NoFix("It names no branch, so a rule would also let it overwrite the default one.")
    if names_a_process_id(command):
        raise NoFix("It names a process by its number, which will be another process later.")
    if act.selectors and not act.effects <= HARMLESS:
        raise NoFix("A rule does not see which system was chosen before it, so it would hold for all.")
    folder = subject.folder_of(act)
    depends_on_folder = act.folder and not act.via and not act.effects.isdisjoint(_DEPENDS_ON_FOLDER)
    if depends_on_folder and folder not in (str(subject.cwd), str(subject.places.project)):
        raise NoFix("A rule does not see the cd before it, so it would allow the same in every folder.")


def _pushes_current_branch(command: Command) -> bool:
    return command.name == "git push" and command.operands[1:] in ([], ["HEAD"])


def _why_no_rule(wording: Wording) -> str | None:
    if wording.command.program in ("echo", "printf") and wording.why_no_rule:
        return "Its echo lines would each need a rule too, and their text is never copied into one."
    if WordKind.MESSAGE in wording.kinds and not is_message_command(wording.command.name):
        return "Its message would have to be a *, which also matches any further options."
    return wording.why_no_rule


def _fed_command(text: str) -> Command | None:
    """A command whose input decides what it does. A rule for it alone would allow every other input."""
    for segment in outline(text).segments:
        command = read_command(segment.text)
        fed = segment.piped or any("<" in each.operator for each in command.redirections)
        if fed and not command.effects <= {Effect.READ} and command.program != "tee":
            return command
    return None


def _whole_call(subject: Subject, text: str, fed: Command) -> Grant:
    wording = subject.wording(fed)
    if wording.kinds == {WordKind.PLAIN} and wording.prose() == text and "*" not in text:
        return Grant(Reach.CALL, "Claude can edit the file that it reads.", [(spell("Bash", text),)])
    raise NoFix(
        f"A rule does not see what is fed to {wording.name or 'it'}, so it would allow any other input."
    )


class _Steps:
    """The three steps. The act is opened, and any lookup beside it. The other commands stay exact."""

    def __init__(self, subject: Subject, needed: list[Wording], every: list[Wording]) -> None:
        self._subject, self._needed, self._every = subject, needed, every
        acts = {command.name for act in subject.acts if (command := act.via or act.command)}
        self._acts = [each for each in every if each.command.name in acts]
        # The `gh pr view 7` after a merge has to be opened with it, or the rules would not apply again.
        lookups = (each for each in every if each.command.effects == {Effect.INSPECT})
        self._lookups = {id(each): rule for each in lookups if (rule := _similar(each))}

    def exact(self) -> Grant:
        candidates = self._candidates({})
        if any(WordKind.MESSAGE in each.kinds for each in self._needed):
            return Grant(Reach.MESSAGE, "The * also covers any further options.", candidates)
        catches = dict.fromkeys(filter(None, map(_catch, self._needed)))
        return Grant(Reach.CALL, " ".join(catches), candidates)

    def similar(self) -> Grant:
        candidates = self._opened_candidates(_similar)
        if any(each.command.name in _TAKES_BRANCHES for each in self._acts):
            return Grant(Reach.SIMILAR, "", candidates, warning=_BRANCH_WARNING)
        return Grant(Reach.SIMILAR, _WILDCARD, candidates)

    def kind(self) -> Grant:
        catch = "That includes --admin and other repositories."
        if all(Effect.INSPECT in each.command.effects for each in self._acts):
            catch = "It only reads, but from anywhere."
        elif any(map(_why_no_rule, self._acts)):
            # The first step that a digit shows must not be the broadest.
            return Grant(Reach.KIND, catch, [])
        return Grant(Reach.KIND, catch, self._opened_candidates(_with_any_arguments))

    def _opened_candidates(self, rule_for: Callable[[Wording], str | None]) -> list[Texts]:
        """None unless every act can be opened: with one left exact, the rules would not apply again."""
        opened = {id(each): rule for each in self._acts if (rule := rule_for(each))}
        if not opened or len(opened) < len(self._acts):
            return []
        return self._candidates(self._lookups | opened)

    def _candidates(self, opened: dict[int, str]) -> list[Texts]:
        """A command that only reads, or a redirect, gets a rule only if the call needs that too."""
        redirects = simple_commands(self._subject.call.target).redirects
        outputs = (
            each.target.value for each in redirects if each.writes and each.target.value != "/dev/null"
        )
        edits = tuple(filter(None, (self._subject.path_rule("Edit", path) for path in outputs)))
        candidates: list[Texts] = []
        for unordered in (self._needed, self._every):
            wordings = sorted(unordered, key=lambda each: each not in self._acts)
            contents = [
                opened.get(id(each)) or (None if _why_no_rule(each) else each.rule()) for each in wordings
            ]
            if all(contents) and len(contents) <= _MOST_RULES:
                rules = tuple(dict.fromkeys(spell("Bash", each) for each in contents))
                candidates += filter(None, (rules, rules + edits))
        return candidates


def _catch(wording: Wording) -> str | None:
    """What an exact rule lets through besides the call."""
    command = wording.command
    inline = any(word in ("-c", "-e", "-f", "-Q", "-i", "--eval") for word in command.words)
    opens_a_shell = command.inner_start is not None and command.inner_start >= len(command.words)
    if (command.program in DATABASE_CLIENTS and not inline) or opens_a_shell or "-" in command.words:
        return f"It also lets {command.program} run with any input, such as < other-file."
    if _pushes_current_branch(command):
        return "It pushes whichever branch is checked out."
    if is_script(command):
        return "Claude can edit the script that it runs."
    return None


def _similar(wording: Wording) -> str | None:
    """A * matches any further words, so only a command that is known to bear them gets one."""
    rule, command = wording.rule(opened=True), wording.command
    if not rule or rule == wording.rule():
        return None
    if WordKind.MESSAGE in wording.kinds and not is_message_command(command.name):
        return None
    if command.name in _TAKES_BRANCHES:
        # A bare * would take in the default branch.
        takes_any_branch = re.search(r"(?<![\w/-])\*|heads/\*", rule)
        return None if takes_any_branch or command.effects == {Effect.DISCARD} else rule
    return rule if _TAKES_ONE_ITEM.fullmatch(command.name) or _only_looks(command) else None


def _with_any_arguments(wording: Wording) -> str | None:
    command = wording.command
    if command.lead or command.places != tuple(range(len(command.places))) or not wording.name:
        return None
    if command.name in ("gh pr merge", "glab mr merge") or _only_looks(command):
        return f"{wording.name} *"
    return None


def _only_looks(command: Command) -> bool:
    reads = command.program in _QUERYING_PROGRAMS and command.head[-1].partition("-")[0] in _READING_VERBS
    return reads and command.effects <= HARMLESS and not names_a_credential(" ".join(command.words))
