"""A call, reread from its transcript and explained under its own project's settings."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from permdash.claude.calls import SHELL_TOOLS, Call
from permdash.denials.act.folding import fold
from permdash.denials.act.ranking import act_of
from permdash.denials.context import Context, context_of
from permdash.denials.explanation import Explanation, Prospect, explain
from permdash.denials.model import Denial, Event
from permdash.live.settings import Snapshot
from permdash.rules.rule_prose import plain_text
from permdash.text import mask

_LONGEST_MARKED = 50_000


class MarkedCommand(NamedTuple):
    """A shell call with its messages folded, cut where its act starts and ends."""

    pieces: tuple[str, str, str]
    is_whole: bool

    @classmethod
    def of(cls, event: Event, tool: str, command: str) -> Self:
        label, reason = (event.label, event.reason) if isinstance(event, Denial) else (None, "")
        act = act_of(Call(tool, {"command": command}), label, reason)
        text, (start, end), is_whole = fold(command, act.span)
        return cls((text[:start], text[start:end], text[end:]), is_whole)


@dataclass(frozen=True)
class CallDetail:
    context: Context
    explanation: Explanation
    snapshot: Snapshot
    command: MarkedCommand | None = None
    masked_command: MarkedCommand | None = None
    """Masked before it was cut, since what marks a secret may stand in another piece."""

    @classmethod
    def of(cls, event: Event, snapshot: Snapshot, other_projects: Sequence[Path]) -> Self:
        context = context_of(event)
        explanation, call = explain(event, context, snapshot.matcher, other_projects), context.call
        if not call or call.tool not in SHELL_TOOLS or len(call.target) > _LONGEST_MARKED:
            return cls(context, explanation, snapshot)
        marked = {text: MarkedCommand.of(event, call.tool, text) for text in {call.target, mask(call.target)}}
        return cls(context, explanation, snapshot, marked[call.target], marked[mask(call.target)])

    @property
    def is_hopeless(self) -> bool:
        return self.explanation.prospect is Prospect.NEVER

    @property
    def names_a_rule(self) -> bool:
        return bool(self.explanation.auto_rule or self.explanation.permission_rule)

    @property
    def rule_text(self) -> str:
        return plain_text(self.explanation.auto_rule.text) if self.explanation.auto_rule else ""
