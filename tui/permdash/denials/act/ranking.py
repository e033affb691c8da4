"""Ranks the parts of a call by how likely each drew the block. The result is a guess."""

from permdash.claude.calls import Call
from permdash.denials.act.commands import read_command
from permdash.denials.act.effects import HARMLESS, NOTABLE, WEIGHTS, Effect
from permdash.denials.act.model import Act
from permdash.denials.act.parts import Candidate, parts_of
from permdash.denials.act.paths import holds_credentials
from permdash.denials.act.patterns import is_lasting_branch
from permdash.denials.act.reasons import Topics, topics_of, words_in
from permdash.denials.act.tools import tool_act
from permdash.shell.outline import outline

_MOST_ACTS = 40
_FIT_BONUS = 6
_WORD_BONUS = 1.25
_AS_LIKELY = 0.25
_CLEAR_LEAD = 1
_GRAVE = 6
_TIE_BREAK = 0.1


def act_of(call: Call, label: str | None = None, reason: str = "") -> Act:
    """The part of a call that most likely drew its block. Every call has one."""
    if call.main_field != "command":
        return tool_act(call)
    return _ranked(call.target, label, reason)[0][1].act(call.target)


def acts_of(call: Call, label: str | None = None, reason: str = "") -> list[Act]:
    """Every part that does something, likeliest first, without repeats. The first is `act_of` the call."""
    if call.main_field != "command":
        return [tool_act(call)]
    ranked = _ranked(call.target, label, reason)
    (best, first), topics = ranked[0], topics_of(label, reason)
    acts: dict[str, Act] = {}
    for score, part in ranked:
        blamed = not acts or _shares_the_blame(part, first, topics, best - score)
        doubtful = not blamed and _cannot_be_ruled_out(part, first, topics, best - score)
        likely = blamed or doubtful
        matters = likely or _weight(part) >= NOTABLE
        act = part.act(call.target, matters=matters, likely=likely, doubtful=doubtful)
        acts.setdefault(act.statement, act)
        if len(acts) == _MOST_ACTS:
            break
    return list(acts.values())


def _ranked(text: str, label: str | None, reason: str) -> list[tuple[float, Candidate]]:
    parts = parts_of(text) or [_idle_part(text)]
    if len(parts) == 1:
        return [(0, parts[0])]
    topics = topics_of(label, reason)
    scored = [(_score(part, topics), part) for part in parts]
    return sorted(scored, key=lambda each: -each[0])


def _idle_part(text: str) -> Candidate:
    """Of a call that does nothing, the first command that is not a `cd`."""
    segments = outline(text).segments
    if not segments:
        return Candidate(read_command(text[:200]), (0, len(text)), frozenset())
    segment = next((each for each in segments if not each.text.startswith("cd ")), segments[0])
    return Candidate(read_command(segment.text), (segment.start, segment.end), frozenset())


def _weight(part: Candidate, *, on_its_own: bool = False) -> int:
    effects = part.command.effects if on_its_own and part.via else part.effects
    return max(map(WEIGHTS.__getitem__, effects), default=0)


def _shares_the_blame(part: Candidate, first: Candidate, topics: Topics, behind: float) -> bool:
    """It is risky in its own right, and the reason, if there is one, fits it as well as the likeliest."""
    weight, fit = _weight(part, on_its_own=True), _fit(part, topics)
    if fit < _fit(first, topics) or (topics.words and not fit):
        return False
    if behind <= _AS_LIKELY:
        return weight > NOTABLE
    return weight >= _GRAVE and part.command.name != first.command.name


def _cannot_be_ruled_out(part: Candidate, first: Candidate, topics: Topics, behind: float) -> bool:
    """Neither what it does nor the reason sets it clearly behind the likeliest."""
    if _fit(part, topics) < _fit(first, topics):
        return False
    if _weight(first, on_its_own=True) < NOTABLE:
        return behind < _CLEAR_LEAD or first.command.effects <= HARMLESS
    if topics.words and not _fit(first, topics):
        # The reason is in words that the tables do not know.
        is_named = _shared_words(part, topics) >= _shared_words(first, topics)
        return _weight(part) >= _GRAVE or (is_named and not part.command.effects <= HARMLESS | {Effect.FETCH})
    if _weight(part, on_its_own=True) < NOTABLE:
        return False
    return behind < (_CLEAR_LEAD if _fit(first, topics) else _CLEAR_LEAD + _AS_LIKELY)


def _shared_words(part: Candidate, topics: Topics) -> int:
    return min(3, len(topics.words & words_in(" ".join(part.command.words)))) if topics.words else 0


def _fit(part: Candidate, topics: Topics) -> float:
    """How well the label and the reason fit what it does."""
    labelled, described = (
        max((strengths.get(effect, 0) for effect in part.effects), default=0)
        for strengths in (topics.labelled, topics.described)
    )
    paths = (*part.command.head[1:][-1:], *part.command.operands[:20])
    if Effect.SECRET in topics.labelled and any(map(holds_credentials, paths)):
        labelled = 1
    return _FIT_BONUS * (labelled + described)


def _score(part: Candidate, topics: Topics) -> float:
    words = part.command.words
    score = _weight(part) + _fit(part, topics)
    if part.via:
        # All that runs on a host is remote, so what tells its parts apart is what they do there.
        score += _weight(part, on_its_own=True) / 3
    if part.effects == {Effect.RUN}:
        # What is known to be risky is likelier than what is merely unknown.
        score -= _TIE_BREAK
    score += _WORD_BONUS * _shared_words(part, topics)
    if Effect.PUSH in part.effects and is_lasting_branch(name := words[-1].rpartition(":")[2]):
        score += 0 if name == "HEAD" else 1.5
    if {Effect.PUSH, Effect.DISCARD} <= part.effects:
        # A rewrite matters most once it reaches others.
        score += _TIE_BREAK
    if score > NOTABLE and any("prod" in word for word in words):
        score += 0.5
    return score
