"""Which recorded calls a fix would have covered."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from permdash.claude.calls import Call
from permdash.denials.destinations import destinations_of
from permdash.denials.explanation import folder_of
from permdash.denials.model import Denial, Event
from permdash.denials.slots import trust_entry
from permdash.fixes.choosing import Suggestions
from permdash.fixes.events import is_block, mode_for
from permdash.fixes.model import Fix, NoFix, Place
from permdash.fixes.prose_fixes import exception_steps
from permdash.fixes.subject import subject_of
from permdash.history.blocks import recorded_blocks
from permdash.history.index import Index
from permdash.history.judges import MatcherFor, matcher_at
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.rules.syntax import parse
from permdash.settings.places import Scope
from permdash.settings.worktrees import checkout_of

Recorded = tuple[Event, Call]


class Coverage:
    """Judges fixes that would be saved from one project. Blocking: use it in a worker."""

    def __init__(self, project: str, matcher_for: MatcherFor) -> None:
        self._matcher_of = cache(lambda folder: matcher_at(folder, matcher_for))
        self._setup, self._repository = self._matcher_of(project).setup, checkout_of(project)
        self._sentences: dict[str, set[str]] = {}

    def of(self, fix: Fix, calls: Sequence[Recorded]) -> list[Recorded] | None:
        """The calls that a rule would have decided, or the blocks that a sentence describes.

        None where that cannot be told. The classifier is not predicted: it may still block a described call.
        """
        here = [each for each in calls if each[0].main_project == self._repository]
        if fix.place in BEHAVIORS and fix.retries:
            return list(self._decided(fix, calls if fix.scope is Scope.USER else here))
        if fix.place is Place.AUTO_ALLOW and not fix.is_starter:
            blocks = (each for each in here if is_block(each[0]))
            return [each for each in blocks if not self._sentences_for(*each).isdisjoint(fix.texts)]
        if fix.place is Place.ENVIRONMENT:
            blocks = (each for each in calls if is_block(each[0]))
            return [
                each for each in blocks if set(map(trust_entry, destinations_of(each[1]))) >= set(fix.texts)
            ]
        return None

    def _decided(self, fix: Fix, calls: Sequence[Recorded]) -> Iterable[Recorded]:
        after = cache(lambda project: _with(fix, self._matcher_of(project)))
        # Parsing a command costs far more than looking for its program.
        programs = [
            (rule.content or "").partition(" ")[0] for rule in map(parse, fix.texts) if rule.tool == "Bash"
        ]
        only_bash = bool(programs) and len(programs) == len(fix.texts)
        for event, call in calls:
            if only_bash and not any(program in call.target for program in programs):
                continue
            mode, cwd = mode_for(event), folder_of(event, self._setup)
            decision = after(event.project).decide(call, mode=mode, cwd=cwd).decision
            if decision != (fix.place if fix.texts else "allow"):
                continue
            if (
                not fix.loosens
                or self._matcher_of(event.project).decide(call, mode=mode, cwd=cwd).decision != decision
            ):
                yield event, call

    def _sentences_for(self, event: Event, call: Call) -> set[str]:
        """An exception describes a call if the same sentence would have been written for that call."""
        if event.id not in self._sentences:
            subject = subject_of(event, call, self._setup)
            subject = replace(subject, places=replace(subject.places, project=Path(event.project)))
            texts = self._sentences[event.id] = set()
            with suppress(NoFix):
                texts.update(text for _, step in exception_steps(subject) for text in step)
        return self._sentences[event.id]


def _with(fix: Fix, matcher: Matcher) -> Matcher:
    """A rule that tightens is tried alone, so that no other rule's calls count for it."""
    added = [trial_rule(matcher.setup, fix.place, text, fix.scope) for text in fix.texts]
    removed = fix.removes and (fix.removes.file.name, fix.removes.text)
    kept = [rule for rule in matcher.rules if fix.loosens and (rule.file.name, rule.text) != removed]
    return Matcher(matcher.setup, [*kept, *added])


def past_blocks_covered(
    found: Suggestions, event: Event, index: Index, matcher_for: MatcherFor
) -> dict[Fix, int]:
    """How many recorded denials each fix would have covered. A call that was not denied gets no counts."""
    if not found.fixes or not (isinstance(event, Denial) or is_block(event)):
        return {}
    command = found.acts[0].command
    blocks = recorded_blocks(index, command.program if command else event.tool)
    coverage = Coverage(event.project, matcher_for)
    covered = {fix: coverage.of(fix, blocks) for fix in found.fixes}
    return {fix: len(calls) for fix, calls in covered.items() if calls is not None}
