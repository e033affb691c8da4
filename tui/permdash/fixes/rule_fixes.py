"""The allow, ask and deny rules for one call, narrowest first. Each is tried on the matcher."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from permdash.claude.calls import BASH_TOOLS
from permdash.denials.model import Event
from permdash.fixes import shell_grants, shell_patterns
from permdash.fixes.added_rules import added_allow_rules
from permdash.fixes.events import is_block, mode_for
from permdash.fixes.guards import edits_settings
from permdash.fixes.model import LASTS, TITLES, WIDER_TITLES, Fix, NoFix, Place, Reach, are_anchored
from permdash.fixes.subject import Grant, Subject, Texts
from permdash.fixes.tool_drafts import ToolDrafts
from permdash.rules.matcher import Matcher
from permdash.rules.matching.verdicts import Verdict
from permdash.rules.permissions import PermissionRule, trial_rule
from permdash.settings.places import Scope

_MOST_ADDED = 5
_ALLOW_TITLES = {
    Reach.CALL: "Allow exactly this command",
    Reach.MESSAGE: "Allow it with any message",
    Reach.SIMILAR: "Allow others like it too",
    Reach.KIND: "Allow it with any arguments",
}


class RuleWriter:
    """Each kind's method yields its steps, and raises `NoFix` to say why there are no more."""

    def __init__(self, event: Event, subject: Subject, matcher: Matcher) -> None:
        self.subject, self.call, self.matcher, self.setup = subject, subject.call, matcher, matcher.setup
        self.mode, self._was_blocked = mode_for(event), is_block(event)
        self.verdict = matcher.decide(self.call, mode=self.mode, cwd=subject.cwd)
        self._is_shell = self.call.main_field == "command"

    def _as_rules(self, behavior: str, texts: Texts) -> list[PermissionRule]:
        """In the narrowest file where they would count. Raises `NoFix`."""
        existing = {
            each.text for each in self.matcher.rules if each.behavior == behavior and not each.ignored
        }
        if present := next((text for text in texts if text in existing), None):
            raise NoFix(f"{present} is in {behavior} already.")
        why = ""
        for scope in (Scope.LOCAL,) if are_anchored(texts) else (Scope.LOCAL, Scope.USER):
            rules = [trial_rule(self.setup, behavior, text, scope) for text in texts]
            if suspended := next((rule for rule in rules if rule.suspended), None):
                raise NoFix(f"Auto mode would suspend {suspended.text}: {suspended.suspended}.")
            if not (ignored := next((rule.ignored for rule in rules if rule.ignored), None)):
                return rules
            why = ignored
        raise NoFix(f"A new rule would not be in effect: {why}.")

    def _decide(self, rules: Sequence[PermissionRule]) -> Verdict:
        return Matcher(self.setup, rules).decide(self.call, mode=self.mode, cwd=self.subject.cwd)

    def _grants(self) -> Iterator[Grant]:
        if not self._is_shell:
            return ToolDrafts(self.subject).grants(was_blocked=self._was_blocked)
        if self.call.tool not in BASH_TOOLS:
            raise NoFix(f"permdash cannot check a rule for {self.call.tool}.")
        covered = frozenset(part.text for part in self.verdict.parts if part.decision == "allow")
        return shell_grants.grants(self.subject, covered, was_blocked=self._was_blocked)

    def _proven_grants(self) -> Iterator[tuple[Grant, Texts, Scope]]:
        why, seen = "It runs no command that a rule could name.", set()
        for grant in self._grants():
            for texts in grant.candidates:
                try:
                    rules = self._as_rules("allow", texts)
                except NoFix as refusal:
                    why = str(refusal)
                    continue
                verdict = self._decide([*self.matcher.rules, *rules])
                if verdict.decision != "allow":
                    why = f"No rule can cover this call. {verdict.cause}"
                    continue
                if texts not in seen:
                    seen.add(texts)
                    yield grant, texts, rules[0].file.scope
                break
        raise NoFix(why)

    def allow(self) -> Iterator[Fix]:
        if edits_settings(self.subject, self.subject.acts[0]):
            yield from self._added_rules()
        for grant, texts, scope in self._proven_grants():
            title = grant.title or _ALLOW_TITLES[grant.reach]
            note = f"Skips the classifier: it runs unreviewed. {self._catch(grant, texts)}".strip()
            yield Fix(title, Place.ALLOW, texts, scope, note, LASTS[scope], grant.warning, step=grant.reach)

    def stop_asking(self) -> Iterator[Fix]:
        for grant, texts, scope in self._proven_grants():
            note = f"It then runs without a prompt or a review. {self._catch(grant, texts)}".strip()
            yield Fix(
                "Stop asking me",
                Place.ALLOW,
                texts,
                scope,
                note,
                LASTS[scope],
                grant.warning,
                step=grant.reach,
            )

    def _catch(self, grant: Grant, texts: Texts) -> str:
        if len(texts) == 1:
            return grant.catch
        return f"{grant.catch} Each part needs a rule, and may then also run alone.".strip()

    def _added_rules(self) -> Iterator[Fix]:
        """In place of letting Claude edit its settings, the person can make that edit."""
        existing = {rule.text for rule in self.matcher.rules if rule.behavior == "allow"}
        added = (text for text in added_allow_rules(self.subject, self.setup) if text not in existing)
        texts = tuple(text for text in added if not trial_rule(self.setup, "allow", text).suspended)
        if 0 < len(texts) <= _MOST_ADDED:
            scope = self._as_rules("allow", texts)[0].file.scope
            note = "You make the change that Claude tried to make. Its settings stay closed to it."
            warning = f"Claude chose {', '.join(texts)}. What matches will run unreviewed."
            title = (
                "Add the rule that it was adding" if len(texts) == 1 else "Add the rules that it was adding"
            )
            yield Fix(title, Place.ALLOW, texts, scope, note, LASTS[scope], warning, retries=False)

    def restriction(self, place: Place) -> Iterator[Fix]:
        if place is Place.ASK:
            note = "Prompts you every time, in place of the classifier. A headless run is denied."
        else:
            note = "Blocks it in every mode; no approval clears it."
        note += " Another spelling, or sh -c, gets past a pattern." if self._is_shell else ""
        if self._was_blocked and self.subject.is_in_doubt:
            raise NoFix("permdash cannot tell which part drew the block. Press c to choose one.")
        offered: list[Texts] = []
        for is_wider, step in enumerate(self._restriction_steps()):
            matching = [
                next((text for text in each or () if self._stops(place, text)), None) for each in step
            ]
            # A rule against the other acts alone would be about the wrong part.
            texts = tuple(dict.fromkeys(filter(None, matching))) if matching[0] else ()
            if texts and texts not in offered:
                scope = self._as_rules(place, texts)[0].file.scope
                title = WIDER_TITLES[place] if is_wider else TITLES[place]
                name = Reach.KIND if is_wider else "on this target"
                yield Fix(title, place, texts, scope, note, LASTS[scope], step=name)
                offered.append(texts)
        raise NoFix("No pattern fits: its command or its target is only known when it runs, or is free text.")

    def _restriction_steps(self) -> Iterator[Sequence[list[str] | None]]:
        if not self._is_shell:
            return ([[rule]] for rule in ToolDrafts(self.subject).restrictions())
        if self.call.tool not in BASH_TOOLS:
            raise NoFix(f"permdash cannot check a rule for {self.call.tool}.")
        # What merely runs on the same host belongs in an exception, but is no reason for a ban.
        acts = [act for act in self.subject.acts if act.likely or not act.via] or self.subject.acts
        return zip_longest(*(shell_patterns.restrictions(self.subject, act) for act in acts))

    def _stops(self, place: Place, text: str) -> bool:
        rule = replace(trial_rule(self.setup, place, text, Scope.LOCAL), ignored=None)
        return self._decide([rule]).decision == place
