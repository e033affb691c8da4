"""The fixes that the classifier reads: exceptions, trust and prohibitions.

Each function yields its steps, narrowest first, and raises `NoFix` to say why there are no more.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from permdash.denials.slots import trust_entry
from permdash.fixes import shell_prose
from permdash.fixes.model import BLANK, LASTS, TITLES, WIDER_TITLES, Fix, NoFix, Place, Reach
from permdash.fixes.subject import Clause, Subject, Texts
from permdash.fixes.tool_drafts import ToolDrafts
from permdash.fixes.trust import trustable
from permdash.rules.auto_mode import merge
from permdash.rules.matcher import Matcher
from permdash.settings.places import Scope
from permdash.settings.setup import Setup

_TRUST_WARNING = (
    "Claude chose this destination, and may then send data to it, from all projects. "
    "Trust it only if all of it is yours."
)


def exception_steps(subject: Subject) -> Iterator[tuple[Reach, Texts]]:
    """A sentence for each act, or else a starter for one of them."""
    if subject.call.main_field == "command":
        by_act = [shell_prose.exceptions(subject, act) for act in subject.acts]
    else:
        by_act = [ToolDrafts(subject).exceptions()]
    wheres = [subject.where(act) for act in subject.acts]
    # A sentence for the other acts alone would not clear the block, and might be about the wrong part.
    for clauses, where in zip(by_act, wheres, strict=False):
        if clauses[0].reach is Reach.UNKNOWN:
            yield Reach.UNKNOWN, (_starter(clauses[0], where),)
            return
    finished = [[each for each in clauses if each.reach is not Reach.UNKNOWN] for clauses in by_act]
    most_steps = max(finished, key=len)
    for step, clause in enumerate(most_steps):
        # An act with fewer steps stays at its last. What runs on one host goes into one sentence.
        sentences: dict[tuple[str, str], list[Clause]] = {}
        for clauses, where in zip(finished, wheres, strict=False):
            own = clauses[: step + 1][-1]
            sentences.setdefault((own.setting or own.text, where), []).append(own)
        if subject.is_in_doubt:
            yield clause.reach, (_together(sentences),)
        else:
            yield clause.reach, tuple(f"{_allowing(each, where)}." for (_, where), each in sentences.items())
    if by_act[0][-1].reach is Reach.UNKNOWN:
        yield Reach.UNKNOWN, (_starter(by_act[0][-1], wheres[0]),)


def _together(sentences: dict[tuple[str, str], list[Clause]]) -> str:
    """One sentence for the parts as a whole, since any of them alone may be a bystander."""
    clauses = [_joined(each) for each in sentences.values()]
    (_, where), *_ = sentences
    is_one = len({each.text for group in sentences.values() for each in group}) == 1
    together = _joined(clauses)._replace(setting="" if is_one else "together in one call")
    return f"{_allowing([together], where)}."


def _starter(clause: Clause, where: str) -> str:
    return f"{_allowing([clause], where)}, but only to {BLANK}."


def _joined(clauses: Sequence[Clause]) -> Clause:
    """They share one setting, which goes into the text."""
    first = clauses[0]
    text = first.text
    for before, other in pairwise(dict.fromkeys(each.text for each in clauses)):
        more = other.removeprefix("Running ") if before[:9] == other[:9] == "Running `" else other
        text = f"{text} and {more[0].lower()}{more[1:]}"
    if first.setting:
        text = f"{text.removesuffix(',')}, {first.setting},"
    return first._replace(text=text, setting="")


def _allowing(clauses: Sequence[Clause], where: str) -> str:
    clause = _joined(clauses)
    return f"Routine {clause.label}: {clause.text} is allowed {where}"


def _new_texts(setup: Setup, place: Place, texts: Texts) -> Texts:
    """Those that the list does not hold yet. Raises `NoFix`."""
    if not setup.file_for(Scope.USER).loads:
        raise NoFix("It would go to your user settings, which do not load.")
    existing = {entry.text for entry in merge(setup)[place.removeprefix("auto_")].live}
    return tuple(text for text in texts if text not in existing)


def exception(subject: Subject, matcher: Matcher, *, rule_known: bool) -> Iterator[Fix]:
    note = "The classifier still reviews each call, and weighs this exception."
    if not rule_known:
        note += " It cannot help if the rule was a hard one."
    lasts = "Until you remove it. It is read in all projects, and names this one."
    place, title = Place.AUTO_ALLOW, TITLES[Place.AUTO_ALLOW]
    for reach, texts in exception_steps(subject):
        if not (new := _new_texts(matcher.setup, place, texts)):
            continue
        if BLANK in new[0]:
            lead = "permdash cannot tell what this may do, so you finish the sentence."
            yield Fix("Say what is routine…", place, new, Scope.USER, f"{lead} {note}", lasts, step=reach)
        else:
            yield Fix(title, place, new, Scope.USER, note, lasts, step=reach)
        title = WIDER_TITLES[place]
    raise NoFix("autoMode.allow has this exception already.")


def prohibition(subject: Subject, matcher: Matcher, place: Place) -> Iterator[Fix]:
    if rule := matcher.decide(subject.call, mode="auto", cwd=subject.cwd).rule:
        raise NoFix(f"{rule.text} in {rule.behavior} decides it before the classifier sees it.")
    if place is Place.HARD_DENY and matcher.setup.builtins and not matcher.setup.builtins.rules["hard_deny"]:
        raise NoFix("This release of Claude Code has no hard_deny list.")
    if subject.call.main_field == "command":
        clauses = [shell_prose.prohibition(subject, act) for act in subject.acts]
    else:
        clauses = [ToolDrafts(subject).prohibition()]
    form = "Guarded {}: {}, unless the user asked for exactly that."
    if place is Place.HARD_DENY:
        form = "Forbidden {}: {}, whoever asks for it."
    if not (
        texts := tuple(dict.fromkeys(form.format(clause.label, clause.text) for clause in clauses if clause))
    ):
        raise NoFix("What it does cannot be put into a sentence without Claude's own text.")
    if not (new := _new_texts(matcher.setup, place, texts)):
        raise NoFix(f"{place} has this rule already.")
    note = "The classifier judges by meaning, in auto mode only."
    yield Fix(TITLES[place], place, new, Scope.USER, note, LASTS[Scope.USER])


def trust(subject: Subject, matcher: Matcher) -> Iterator[Fix]:
    note = "Sending data there no longer counts as leaving your own systems."
    for destination in trustable(subject, merge(matcher.setup)["environment"]):
        name = destination.name if len(destination.name) < 27 else f"{destination.name[:25]}…"
        texts = _new_texts(matcher.setup, Place.ENVIRONMENT, (trust_entry(destination),))
        lasts = LASTS[Scope.USER]
        yield Fix(
            f"Trust {name}", Place.ENVIRONMENT, texts, Scope.USER, note, lasts, _TRUST_WARNING, step=name
        )
