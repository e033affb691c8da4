"""What a rule would have done in the last seven days."""

from collections.abc import Sequence
from functools import partial

from permdash.denials.model import Row
from permdash.history.recorded import RecordedCalls
from permdash.history.replay import Hit, Replay, replay_rule
from permdash.live.services import WEEK
from permdash.rules.auto_mode import label_of
from permdash.ui.calls.call_list import CallList
from permdash.ui.calls.rows import DECISIONS, CallRow
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.page import Page
from permdash.ui.history.reading import BackgroundReading
from permdash.ui.messages import ReplayRule, ShowLabelled
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Line, Para, Span, para
from permdash.ui.widgets.rows import Item

_WOULD = {"allow": "allowed", "ask": "asked about", "deny": "blocked"}


class HitRow(CallRow):
    def __init__(self, hit: Hit) -> None:
        super().__init__(Row(hit.event, 1, seen=True, key=hit.event.id))
        self._hit = hit

    def lines(self) -> Sequence[Line]:
        mark, _, role = DECISIONS[self._hit.decision]
        change = " anyway" if self._hit.before == self._hit.decision else ""
        verdict = Span(f"{mark} {_WOULD[self._hit.decision]}{change}", role)
        cause, call = super().lines()
        return [Line([verdict], cause.right), call]


class Replayed(CallList[Sequence[Item]]):
    def __init__(self, request: ReplayRule, name: TabName) -> None:
        super().__init__(name)
        self._rule, self._companions = request.rule, request.companions
        self._reading = BackgroundReading(self, WEEK)
        self._result: Replay | None = None

    def on_mount(self) -> None:
        self._reading.start(self._replay)

    def _replay(self, calls: RecordedCalls) -> None:
        self._found(replay_rule(calls, self._rule, self.services.matcher_for, self._found, self._companions))

    def _found(self, result: Replay) -> None:
        self._result = result
        self.call_later(lambda: self.reload_quietly(from_top=not self.rows.cursor))

    @property
    def _is_counted(self) -> bool:
        return self._result is not None and self._result.is_counted

    def load(self) -> Sequence[Item]:
        return [HitRow(hit) for hit in self._result.hits] if self._result else []

    def placeholder(self) -> list[Para]:
        done = "It decides no call of the last seven days."
        return [para(done if self._is_counted else "Reading the last seven days…", "muted")]

    def status(self) -> Sequence[Span]:
        facts = ["7 days" if self._is_counted else self._reading.status]
        if result := self._result:
            facts.append(f"{result.matched:,} {_WOULD[self._rule.behavior]}")
            if same := result.matched - result.changed:
                facts.append(f"{same:,} anyway")
        return [Span(", ".join(facts), "muted")]


class Labelled(CallList[Sequence[Item]]):
    STATUS = "past denials; no prediction"
    PLACEHOLDER = [
        para("No denial carries this label. Many blocks carry none, so it may still have applied.")
    ]

    def __init__(self, label: str, name: TabName) -> None:
        super().__init__(name)
        self._label = label

    def load(self) -> Sequence[Item]:
        return [CallRow(row) for row in self.services.index.labelled(self._label)]


async def open_replay(app: BaseApp, request: ReplayRule) -> None:
    await app.push_screen(Page.titled(f"Replay {request.rule.text}", partial(Replayed, request)))


async def open_labelled(app: BaseApp, request: ShowLabelled) -> None:
    if request.section not in ("soft_deny", "hard_deny"):
        raise Refusal("Only soft_deny and hard_deny rules give denials a label.")
    label = label_of(request.rule_text)
    await app.push_screen(Page.titled(f"Labelled {label}", partial(Labelled, label)))
