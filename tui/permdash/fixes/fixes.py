"""The fixes of each kind for one call. Each permission rule is tried on the matcher first."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from permdash.claude.calls import BASH_TOOLS, Call
from permdash.denials.addresses import Destination
from permdash.denials.destinations import destinations_of
from permdash.denials.explanation import Explanation, folder_of, mode_of
from permdash.denials.model import Event
from permdash.denials.slots import (
    TRUST_CAUTION,
    TRUST_SLOTS,
    git_remotes,
    is_named,
    slot_entry,
    trust_value,
)
from permdash.fixes.actions import Action, culprits
from permdash.fixes.drafts import Texts
from permdash.fixes.model import TITLES, Fix, Place
from permdash.fixes.shell_drafts import ShellDrafts
from permdash.fixes.tool_drafts import ToolDrafts
from permdash.phrases import short_path
from permdash.rules.auto_mode import merge
from permdash.rules.directories import absolute
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import Verdict
from permdash.rules.permissions import trial_rule
from permdash.settings.places import Scope
from permdash.settings.repository import find_repository

_LASTS = {
    Scope.LOCAL: "Until you remove it, in this project.",
    Scope.USER: "Until you remove it, in all projects.",
}
_SKIPS_CLASSIFIER = "Skips the classifier: it runs unreviewed."


class Case:
    def __init__(self, event: Event, call: Call, matcher: Matcher) -> None:
        self.call, self.matcher, self.setup = call, matcher, matcher.setup
        self.cwd, self.mode = folder_of(event, self.setup), mode_of(event)
        self.verdict = matcher.decide(call, mode=self.mode, cwd=self.cwd)
        drafts = ShellDrafts if call.tool in BASH_TOOLS else ToolDrafts
        self.drafts = drafts(call, self.setup.places, self.cwd)
        self.actions = self.drafts.actions if isinstance(self.drafts, ShellDrafts) else []
        self.sections = merge(self.setup)

    def fixes(self, place: Place, explanation: Explanation) -> Iterator[Fix]:
        if place is Place.AUTO_ALLOW:
            return self._exception(rule_known=explanation.auto_rule is not None)
        if place in (Place.SOFT_DENY, Place.HARD_DENY):
            return self._prohibition(place)
        kinds = {Place.ALLOW: self._allow, Place.ENVIRONMENT: self._trust, Place.ASK: self._ask}
        return kinds.get(place, self._deny)()

    def _tried(self, behavior: str, texts: Texts, alone: bool = False) -> tuple[Verdict, Scope] | None:
        """The verdict with these rules saved, and where. None if one would not count, or is there already."""
        if any(
            not each.ignored and each.behavior == behavior and each.text in texts
            for each in self.matcher.rules
        ):
            return None
        # A path from the project means something else in the user's file.
        anchored = any(re.match(r"(?:Read|Edit)\(/(?!/)", text) for text in texts)
        for scope in (Scope.LOCAL,) if anchored else (Scope.LOCAL, Scope.USER):
            rules = [trial_rule(self.setup, behavior, text, scope) for text in texts]
            if not any(rule.ignored or rule.suspended for rule in rules):
                matcher = Matcher(self.setup, rules if alone else [*self.matcher.rules, *rules])
                return matcher.decide(self.call, mode=self.mode, cwd=self.cwd), scope
        return None

    def _allow(self) -> Iterator[Fix]:
        if self.verdict.rule:
            return
        covered = frozenset(part.text for part in self.verdict.parts if part.decision == "allow")
        for grant in self.drafts.grants(covered):
            for texts in grant.candidates:
                if (tried := self._tried("allow", texts)) and tried[0].decision == "allow":
                    note = f"{_SKIPS_CLASSIFIER} {grant.catch}".strip()
                    yield Fix(grant.title, Place.ALLOW, texts, tried[1], note, _LASTS[tried[1]])
                    break

    def _ask(self) -> Iterator[Fix]:
        if self.verdict.decision != "ask":
            note = "Prompts you every time, in place of the classifier. A headless run is denied."
            yield from self._restriction(Place.ASK, note)

    def _deny(self) -> Iterator[Fix]:
        note = "Blocks it in every mode; no approval clears it."
        if self.actions:
            note += " Another spelling, or sh -c, gets past a pattern."
        return self._restriction(Place.DENY, note)

    def _restriction(self, place: Place, note: str) -> Iterator[Fix]:
        def matches(text: str) -> bool:
            tried = self._tried(place, (text,), alone=True)
            return tried is not None and tried[0].decision == place

        found = (next(filter(matches, candidates), None) for candidates in self.drafts.restrictions())
        texts = tuple(dict.fromkeys(filter(None, found)))
        if texts and (tried := self._tried(place, texts)) and tried[0].decision == place:
            yield Fix(TITLES[place], place, texts, tried[1], note, _LASTS[tried[1]])

    def _prose(
        self, title: str, place: Place, text: str, note: str, lasts: str = _LASTS[Scope.USER]
    ) -> Iterator[Fix]:
        section = self.sections[place.removeprefix("auto_")]
        if self.setup.file_for(Scope.USER).loads and all(entry.text != text for entry in section.live):
            yield Fix(title, place, (text,), Scope.USER, note, lasts)

    def _exception(self, rule_known: bool) -> Iterator[Fix]:
        project = short_path(self.setup.places.project)
        if (prose := self.drafts.exception()) and project.isprintable() and "`" not in project:
            note = "The classifier still reviews each call, and weighs this exception."
            note += "" if rule_known else " It cannot help if the rule was a hard one."
            text = f"Routine {prose.label}: {prose.deed} is allowed in the project `{project}`."
            lasts = "Until you remove it. It is read in all projects, and names this one."
            yield from self._prose(TITLES[Place.AUTO_ALLOW], Place.AUTO_ALLOW, text, note, lasts)

    def _prohibition(self, place: Place) -> Iterator[Fix]:
        prose = self.drafts.prohibition()
        # A call that an allow rule covers never reaches the classifier.
        if not prose or self.matcher.decide(self.call, mode="auto", cwd=self.cwd).rule:
            return
        note = "The classifier judges by meaning, in auto mode only."
        if place is Place.SOFT_DENY:
            text = f"Guarded {prose.label}: {prose.deed}, unless the user asked for exactly that."
            yield from self._prose(TITLES[place], place, text, note)
        elif self.setup.builtins is None or self.setup.builtins.rules["hard_deny"]:
            text = f"Forbidden {prose.label}: {prose.deed}, whoever asks for it."
            yield from self._prose(TITLES[place], place, text, note)

    def _trust(self) -> Iterator[Fix]:
        actions = culprits(self.actions)
        # Trust says where data may go. It excuses no deletion there.
        if any(action.destroys and action.destination for action in actions):
            return
        remotes = (self._remote(action) for action in actions if not action.destroys)
        found = dict.fromkeys((*destinations_of(self.call), *filter(None, remotes)))
        unknown = [each for each in found if not is_named(each, self.sections["environment"])]
        for destination in unknown[:2] if all(each.trustable for each in unknown) else ():
            title = f"Trust {destination.name if len(destination.name) < 34 else 'this destination'}"
            text = slot_entry(TRUST_SLOTS[destination.kind], trust_value(destination))
            note = f"Claude chose this destination, and may then send data to it. {TRUST_CAUTION}"
            yield from self._prose(title, Place.ENVIRONMENT, text, note)

    def _remote(self, action: Action) -> Destination | None:
        """Where `git push NAME` goes. The project's own origin is trusted as it is."""
        if action.head != ("git", "push") or action.destination:
            return None
        words, folder = action.command.words, str(self.cwd)
        earlier = self.actions[: self.actions.index(action)]
        moves = [each.command.words[-1] for each in earlier if each.program == "cd"]
        moves += [after for word, after in pairwise(words) if word == "-C"]
        for move in moves:
            folder = absolute(move, self.setup.places.home, folder)
        name = next((word for word in words[words.index("push") + 1 :] if not word.startswith("-")), "origin")
        repository = find_repository(Path(folder)) if folder.isprintable() else None
        if repository is None or (name == "origin" and repository == self.setup.repository):
            return None
        return git_remotes(repository.root).get(name)
