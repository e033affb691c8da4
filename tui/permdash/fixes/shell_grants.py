"""Allow rules for a shell call, from the exact command to all of its kind."""

import re
from collections.abc import Iterator

from permdash.denials.act import Act
from permdash.denials.act.commands import Command, read_command
from permdash.denials.act.effects import DESTRUCTIVE, Effect, effects
from permdash.denials.act.knowledge import names_a_credential
from permdash.denials.act.programs import DATABASE_CLIENTS, is_message_command
from permdash.denials.destinations import destinations_in
from permdash.fixes.action_phrases import is_script
from permdash.fixes.drafts import Grant, Subject, Texts
from permdash.fixes.model import NoFix, Reach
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
# A * in these could bring in a second target, or another command.
_NEVER_OPEN = DESTRUCTIVE | effects(
    "secret store grant send fetch foreign remote write outside persist query"
)
_WILDCARD = "A * also matches further words, such as another option or target."


def grants(subject: Subject, covered: frozenset[str]) -> Iterator[Grant]:
    """Narrowest first. `covered` are the commands that a rule allows already. Raises `NoFix`."""
    for act in subject.parts:
        _refuse_part(subject, act)
    text = subject.call.target.strip()
    commands = [
        each for each in simple_commands(text).commands if each.text not in covered | {f"cd {subject.cwd}"}
    ]
    wordings = [subject.wording(read_command(each.text)) for each in commands]
    if fed := _fed_command(text):
        yield _whole_call(subject, text, fed)
        return
    chosen = {_outermost(act) for act in subject.acts}
    chosen |= {tuple(split(each)[0]) for each in covered}
    for other in subject.parts:
        if other.command and other.matters and _outermost(other) not in chosen:
            name = subject.wording(other.command).name or "another command"
            raise NoFix(f"It would have to allow {name} too, which may not be what was blocked.")
    needed = [each for each, command in zip(wordings, commands, strict=True) if not read_only(command)]
    ladder = _Ladder(subject, needed or wordings, wordings)
    found = [grant for grant in (ladder.exact(), ladder.similar(), ladder.kind()) if grant.candidates]
    yield from found
    # If the first set does not cover the call, this is why no other was tried.
    if reason := next(filter(None, map(_why_no_rule, (*needed, *wordings))), None):
        raise NoFix(reason)
    if len(wordings) > _MOST_RULES:
        raise NoFix(f"Each of its {len(wordings)} commands would need a rule of its own.")


def _outermost(act: Act) -> tuple[str, ...]:
    """The words that a rule would see."""
    command = act.via or act.command
    return command.written if command else ()


def _refuse_part(subject: Subject, act: Act) -> None:
    subject.refuse_to_loosen(act)
    if subject.reads_credentials(act) and (act.filters or act.captured):
        raise NoFix(
            "A rule covers each command alone, so it would also let the credentials be shown in full."
        )
    if act.command and Effect.SEND in act.effects and "@" in act.text:
        shared = [each.name for each in destinations_in(act.command) if not each.trustable]
        if shared:
            raise NoFix(
                f"It sends a file, which Claude can fill with anything, to {shared[0]}, a shared host."
            )
    if act.command and act.command.runs_its_input and not act.via:
        raise NoFix("A rule for it would let any code run unreviewed.")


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


class _Ladder:
    """The three steps. The act is opened, and any lookup beside it. The other commands stay exact."""

    def __init__(self, subject: Subject, needed: list[Wording], every: list[Wording]) -> None:
        self._subject, self._needed, self._every = subject, needed, every
        acts = set(map(_outermost, subject.acts))
        self._acts = [each for each in every if each.command.written in acts]
        # The `gh pr view 7` after a merge has to be opened with it, or the rules would not apply again.
        lookups = (each for each in every if each.command.effects == {Effect.INSPECT})
        self._lookups = {id(each): rule for each in lookups if (rule := _similar(each))}

    def exact(self) -> Grant:
        candidates = self._candidates({})
        if any(WordKind.MESSAGE in each.kinds for each in self._needed):
            return Grant(Reach.MESSAGE, "The * also covers any further options.", candidates)
        return Grant(
            Reach.CALL,
            " ".join(dict.fromkeys(filter(None, (_catch(self._subject, each) for each in self._needed)))),
            candidates,
        )

    def similar(self) -> Grant:
        opened = {id(each): rule for each in self._acts if (rule := _similar(each))}
        return Grant(Reach.SIMILAR, _WILDCARD, self._candidates(self._lookups | opened) if opened else [])

    def kind(self) -> Grant:
        opened = {id(each): f"{each.name} *" for each in self._acts if _takes_any_arguments(each)}
        reads = all(Effect.INSPECT in each.command.effects for each in self._acts)
        catch = (
            "It only reads, but from anywhere." if reads else "That includes --admin and other repositories."
        )
        return Grant(Reach.KIND, catch, self._candidates(self._lookups | opened) if opened else [])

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


def _catch(subject: Subject, wording: Wording) -> str | None:
    """What an exact rule lets through besides the call."""
    command = wording.command
    inline = any(word in ("-c", "-e", "-f", "-Q", "-i", "--eval") for word in command.words)
    opens_a_shell = command.inner_start is not None and command.inner_start >= len(command.words)
    if (command.program in DATABASE_CLIENTS and not inline) or opens_a_shell or "-" in command.words:
        return f"It also lets {command.program} run with any input, such as < other-file."
    if command.name == "git push" and command.operands[1:] in ([], ["HEAD"]):
        return "It pushes whichever branch is checked out."
    if subject.throwaway_input(command):
        return "Claude can put anything into the temporary file that it reads."
    if is_script(command):
        return "Claude can edit the script that it runs."
    return None


def _similar(wording: Wording) -> str | None:
    rule, command = wording.rule(opened=True), wording.command
    if not rule or rule == wording.rule():
        return None
    if WordKind.MESSAGE in wording.kinds and not is_message_command(command.name):
        return None
    if command.name in ("git push", "git branch"):
        # A bare * would take in the default branch.
        return None if re.search(r"(?<![\w/-])\*|heads/\*", rule) else rule
    return rule if command.effects.isdisjoint(_NEVER_OPEN) else None


def _takes_any_arguments(wording: Wording) -> bool:
    command = wording.command
    if command.lead or command.places != tuple(range(len(command.places))) or not wording.name:
        return False
    if command.name in ("gh pr merge", "glab mr merge"):
        return True
    reads = command.program in _QUERYING_PROGRAMS and command.head[-1].partition("-")[0] in _READING_VERBS
    return (
        reads
        and not names_a_credential(" ".join(command.words))
        and command.effects <= effects("inspect build")
    )
