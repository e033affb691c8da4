"""The fixes worth offering for a call. Each permission rule is tried on the matcher first."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise
from pathlib import Path

from permdash.claude.calls import Call
from permdash.denials.actions import Action, culprits
from permdash.denials.destinations import Destination, destinations_of
from permdash.denials.drafts import Drafts, Texts
from permdash.denials.explanation import Explanation, Prospect, folder_of, mode_of
from permdash.denials.model import Denial, Event, Kind
from permdash.denials.slots import (
    TRUST_CAUTION,
    TRUST_SLOTS,
    git_remotes,
    is_named,
    slot_entry,
    trust_value,
    turns_on_trust,
)
from permdash.rules.auto_mode import merge
from permdash.rules.directories import absolute
from permdash.rules.matcher import Matcher, Verdict
from permdash.rules.permissions import trial_rule
from permdash.settings.places import Scope
from permdash.settings.repository import find_repository

_LASTS = {
    Scope.LOCAL: "Until you remove it, in this project.",
    Scope.USER: "Until you remove it, in all projects.",
}
_SKIPS_CLASSIFIER = "Skips the classifier: it runs unreviewed."


class Place(StrEnum):
    ENVIRONMENT = "environment"
    AUTO_ALLOW = "auto_allow"
    SOFT_DENY = "soft_deny"
    HARD_DENY = "hard_deny"
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


@dataclass(frozen=True)
class Fix:
    title: str
    place: Place
    texts: tuple[str, ...]
    scope: Scope
    """Where it goes unless the person chooses otherwise."""
    note: str
    """What it does, and its catch."""
    lasts: str

    @property
    def loosens(self) -> bool:
        return self.place in (Place.ENVIRONMENT, Place.AUTO_ALLOW, Place.ALLOW)

    @property
    def trust(self) -> bool:
        """It holds for all projects, and is confirmed on its own."""
        return self.place is Place.ENVIRONMENT


def suggest(event: Event, call: Call, explanation: Explanation, matcher: Matcher) -> list[Fix]:
    """Those that loosen, narrowest first, then those that tighten. `matcher` is of the event's project."""
    case = _Case(event, call, matcher)
    if case.verdict.decision == "deny":
        return []
    if not isinstance(event, Denial):
        return [*case.ask(), *case.deny(), *case.prohibitions()]
    if event.obstacle or event.kind in (Kind.NO_VERDICT, Kind.RULE, Kind.HOOK, Kind.OTHER):
        return []
    if event.kind is Kind.PERSON:
        return [*case.ask(), *case.deny()]
    if event.kind is not Kind.CLASSIFIER:
        return [*case.allow(), *case.deny()]
    return [*_for_block(case, event, explanation), *case.deny()]


def _for_block(case: "_Case", event: Denial, explanation: Explanation) -> Iterator[Fix]:
    rule = explanation.auto_rule
    entry = rule.entry if rule else None
    hard = rule.section == "hard_deny" if rule else explanation.prospect is Prospect.NEVER
    imposed = entry is not None and entry.file.scope is Scope.MANAGED
    # With a permission rule in the way, the classifier is never asked.
    reviewed = case.verdict.rule is None
    if reviewed and not hard and not imposed:
        yield from case.allow()
        yield from case.exception(rule is not None)
    if (
        reviewed
        and not imposed
        and turns_on_trust(event.label)
        and not (hard and entry and not case.is_copy(entry.text))
    ):
        yield from case.trust()
    # A prompt would let the person's Yes past a rule that no approval may clear.
    if not hard:
        yield from case.ask()


class _Case:
    def __init__(self, event: Event, call: Call, matcher: Matcher) -> None:
        self.call, self.matcher, self.setup = call, matcher, matcher.setup
        self.cwd, self.mode = folder_of(event, self.setup), mode_of(event)
        self.verdict = matcher.decide(call, mode=self.mode, cwd=self.cwd)
        self.drafts = Drafts(call, self.setup.places, self.cwd)
        self.sections = merge(self.setup)

    def is_copy(self, text: str) -> bool:
        return text in (self.sections["hard_deny"].builtins or ())

    def _tried(self, behavior: str, texts: Texts, alone: bool = False) -> tuple[Verdict, Scope] | None:
        """The verdict with these rules saved, and where. None if one would not count, or is there already."""
        # A path from the project means something else in the user's file.
        portable = not any("(/" in text and "(//" not in text for text in texts)
        written = {rule.text for rule in self.matcher.rules if rule.behavior == behavior and not rule.ignored}
        for scope in (Scope.LOCAL, Scope.USER)[: 1 + portable] if written.isdisjoint(texts) else ():
            rules = [trial_rule(self.setup, behavior, text, scope) for text in texts]
            if not any(rule.ignored or rule.suspended for rule in rules):
                matcher = Matcher(self.setup, rules if alone else [*self.matcher.rules, *rules])
                return matcher.decide(self.call, mode=self.mode, cwd=self.cwd), scope
        return None

    def allow(self) -> Iterator[Fix]:
        if self.verdict.rule:
            return
        covered = frozenset(part.text for part in self.verdict.parts if part.decision == "allow")
        for drafts in (self.drafts.allow_exactly(covered), self.drafts.allow_with_any_arguments(covered)):
            for texts in drafts:
                if (tried := self._tried("allow", texts)) and tried[0].decision == "allow":
                    title, reach = self._reach(texts)
                    note = f"{_SKIPS_CLASSIFIER} {reach}".strip()
                    yield Fix(title, Place.ALLOW, texts, tried[1], note, _LASTS[tried[1]])
                    break

    def _reach(self, texts: Texts) -> tuple[str, str]:
        if any(text.endswith(" *)") for text in texts):
            return "Allow it with any arguments", "The * covers any further arguments."
        if self.drafts.is_shell:
            scripts = any("/" in word or word == "run" for each in self.drafts.actions for word in each.head)
            return "Allow exactly this command", "Claude can edit the script that it runs." if scripts else ""
        if self.call.tool == "WebFetch":
            return "Allow fetching from this host", "A URL can carry data out."
        if texts[0].startswith(("Edit(", "Read(")):
            return f"Allow {texts[0][:4].lower()}ing this path", ""
        return "Allow this tool", "It covers any input."

    def ask(self) -> Iterator[Fix]:
        if self.verdict.decision != "ask":
            note = "Prompts you every time, in place of the classifier. A headless run is denied."
            yield from self._restriction("Ask me each time", Place.ASK, note)

    def deny(self) -> Iterator[Fix]:
        note = "Blocks it in every mode; no approval clears it."
        if self.drafts.is_shell:
            note += " Another spelling, or sh -c, gets past a pattern."
        return self._restriction("Never allow it", Place.DENY, note)

    def _restriction(self, title: str, place: Place, note: str) -> Iterator[Fix]:
        def matches(text: str) -> bool:
            tried = self._tried(place, (text,), alone=True)
            return tried is not None and tried[0].decision == place

        found = (next(filter(matches, candidates), None) for candidates in self.drafts.restrictions())
        texts = tuple(dict.fromkeys(filter(None, found)))
        if texts and (tried := self._tried(place, texts)) and tried[0].decision == place:
            yield Fix(title, place, texts, tried[1], note, _LASTS[tried[1]])

    def _prose(
        self, title: str, place: Place, text: str, note: str, lasts: str = _LASTS[Scope.USER]
    ) -> Iterator[Fix]:
        section = self.sections[place.removeprefix("auto_")]
        if self.setup.file_for(Scope.USER).loads and all(entry.text != text for entry in section.live):
            yield Fix(title, place, (text,), Scope.USER, note, lasts)

    def exception(self, rule_known: bool) -> Iterator[Fix]:
        if (prose := self.drafts.exception()) and (where := self.drafts.project_clause):
            note = "The classifier still reviews each call, and weighs this exception."
            note += "" if rule_known else " It cannot help if the rule was a hard one."
            text = f"Routine {prose.label}: {prose.deed} is allowed {where}."
            lasts = "Until you remove it. It is read in all projects, and names this one."
            yield from self._prose("Tell the classifier it is routine", Place.AUTO_ALLOW, text, note, lasts)

    def prohibitions(self) -> Iterator[Fix]:
        prose = self.drafts.prohibition()
        # A call that an allow rule covers never reaches the classifier.
        if not prose or self.matcher.decide(self.call, mode="auto", cwd=self.cwd).rule:
            return
        note = "The classifier judges by meaning, in auto mode only."
        soft = f"Guarded {prose.label}: {prose.deed}, unless the user asked for exactly that."
        yield from self._prose("Block it unless I ask for it", Place.SOFT_DENY, soft, note)
        if self.setup.builtins is None or self.setup.builtins.rules["hard_deny"]:
            hard = f"Forbidden {prose.label}: {prose.deed}, whoever asks for it."
            yield from self._prose("Block it even if I ask", Place.HARD_DENY, hard, note)

    def trust(self) -> Iterator[Fix]:
        actions = culprits(self.drafts.actions)
        # Trust says where data may go. It excuses no deletion there.
        if any(action.destroys and action.destination for action in actions):
            return
        remotes = (self._remote(action) for action in actions if not action.destroys)
        found = dict.fromkeys((*destinations_of(self.call), *filter(None, remotes)))
        unknown = [each for each in found if not is_named(each, self.sections["environment"])]
        for destination in unknown[:2] if all(each.trustable for each in unknown) else ():
            title = (
                f"Trust {destination.name}"
                if len(destination.name) < 34
                else f"Trust this {destination.kind}"
            )
            text = slot_entry(TRUST_SLOTS[destination.kind], trust_value(destination))
            note = f"Claude chose this destination, and may then send data to it. {TRUST_CAUTION}"
            yield from self._prose(title, Place.ENVIRONMENT, text, note)

    def _remote(self, action: Action) -> Destination | None:
        """Where `git push NAME` goes. The project's own origin is trusted as it is."""
        if action.head != ("git", "push") or action.destination:
            return None
        words, folder = action.command.words, str(self.cwd)
        earlier = self.drafts.actions[: self.drafts.actions.index(action)]
        moves = [each.command.words[-1] for each in earlier if each.program == "cd"]
        moves += [after for word, after in pairwise(words) if word == "-C"]
        for move in moves:
            folder = absolute(move, self.setup.places.home, folder)
        name = next((word for word in words[words.index("push") + 1 :] if not word.startswith("-")), "origin")
        repository = find_repository(Path(folder)) if folder.isprintable() else None
        if repository is None or (name == "origin" and repository == self.setup.repository):
            return None
        return git_remotes(repository.root).get(name)
