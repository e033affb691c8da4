"""The permission mode that a session was in when it made a call."""

from bisect import bisect_right

from permdash.claude.decisions import Accepted, Kind, Obstacle, RecordedDecision

_BY_KIND = {Kind.CLASSIFIER: "auto", Kind.NO_VERDICT: "auto", Kind.MODE: "dontAsk"}


def mode_shown_by(decision: RecordedDecision) -> str | None:
    """The mode, where what became of the call gives it away."""
    if isinstance(decision, Accepted):
        return "auto" if decision.by in ("classifier", "override") else None
    return "plan" if decision.obstacle is Obstacle.PLAN_MODE else _BY_KIND.get(decision.kind)


def mode_at(changes: list[tuple[float, str]], time: float) -> str | None:
    """`changes` are the times at which a session recorded its mode, in order, each with that mode."""
    position = bisect_right(changes, time, key=lambda change: change[0])
    return changes[position - 1][1] if position else None
