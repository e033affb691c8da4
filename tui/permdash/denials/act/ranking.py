"""Ranks the parts of a call by how likely each drew the block. The result is a guess."""

from permdash.claude.calls import Call
from permdash.denials.act.commands import read_command
from permdash.denials.act.effects import NOTABLE, WEIGHTS, Effect
from permdash.denials.act.model import Act
from permdash.denials.act.parts import Candidate, parts_of
from permdash.denials.act.paths import holds_credentials
from permdash.denials.act.patterns import is_lasting_branch
from permdash.denials.act.reasons import Topics, topics_of, words_in
from permdash.denials.act.tools import tool_act
from permdash.shell.outline import outline

_MOST_ACTS = 40
_LABEL_BONUS = 6
_PROSE_BONUS = 6
_WORD_BONUS = 1.25
_AS_LIKELY = 0.25
_UNKNOWN_PENALTY = 0.1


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
    acts: dict[str, Act] = {}
    for score, part in ranked:
        likely = not acts or (
            score >= max(NOTABLE, ranked[0][0] - _AS_LIKELY) and _weight(part, on_its_own=True) > NOTABLE
        )
        act = part.act(call.target, matters=likely or _weight(part) >= NOTABLE, likely=likely)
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


def _fits_the_label(part: Candidate, topics: Topics) -> bool:
    paths = (*part.command.head[1:][-1:], *part.command.operands[:20])
    if Effect.SECRET in topics.labelled and any(map(holds_credentials, paths)):
        return True
    return not topics.labelled.isdisjoint(part.effects)


def _score(part: Candidate, topics: Topics) -> float:
    words = part.command.words
    score: float = _weight(part)
    if part.via:
        # All that runs on a host is remote, so what tells its parts apart is what they do there.
        score += _weight(part, on_its_own=True) / 3
    if part.effects == {Effect.RUN}:
        # What is known to be risky is likelier than what is merely unknown.
        score -= _UNKNOWN_PENALTY
    if _fits_the_label(part, topics):
        score += _LABEL_BONUS
    if topics.words:
        score += _PROSE_BONUS * max((topics.described.get(effect, 0) for effect in part.effects), default=0)
        score += _WORD_BONUS * min(3, len(topics.words & words_in(" ".join(words))))
    if Effect.PUSH in part.effects and is_lasting_branch(name := words[-1].rpartition(":")[2]):
        score += 0 if name == "HEAD" else 1.5
    if score > NOTABLE and any("prod" in word for word in words):
        score += 0.5
    return score
