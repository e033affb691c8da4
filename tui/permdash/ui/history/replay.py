"""What a rule would have done in the last seven days."""

import time
from collections.abc import Sequence
from functools import cache, partial

from textual import work
from textual.worker import get_current_worker

from permdash.denials.model import Row
from permdash.history.ran import recent_calls
from permdash.history.replay import Hit, Replay, replay
from permdash.live.services import WEEK
from permdash.phrases import age, count
from permdash.rules.auto_mode import label_of
from permdash.rules.permissions import PermissionRule
from permdash.ui.calls.call_list import CallList
from permdash.ui.calls.rows import DECISIONS, CallRow, project_name
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.page import Page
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
        where = Span(f"{project_name(self.event)} · {age(time.time() - self.event.time)}", "muted")
        verdict = Span(f"{mark} {_WOULD[self._hit.decision]}{change}", role)
        return [Line([verdict], [where]), Line([Span("  "), Span(self.headline, "code")])]


class Replayed(CallList[Sequence[Item]]):
    def __init__(self, rule: PermissionRule, name: TabName) -> None:
        super().__init__(name)
        self._rule = rule
        self._fraction: float | None = 0.0
        """None once everything is read."""
        self._result: Replay | None = None

    def on_mount(self) -> None:
        self._replay()

    @work(thread=True)
    def _replay(self) -> None:
        cancelled, since = get_current_worker().cancelled_event, time.time() - WEEK
        calls = recent_calls(self.services.config_dir, since, self._progress, cancelled)
        matcher_for = cache(lambda project: self.services.snapshot_of(project).matcher)
        result = replay(calls, self._rule, matcher_for, cancelled, self._found)
        self._fraction = None
        self._found(result)

    def _progress(self, fraction: float) -> None:
        self._fraction = fraction
        self.post_message(self.Changed())

    def _found(self, result: Replay) -> None:
        self._result = result
        self.call_later(lambda: self.reload_quietly(from_top=not self.rows.cursor))

    def load(self) -> Sequence[Item]:
        return [HitRow(hit) for hit in self._result.hits] if self._result else []

    def placeholder(self) -> list[Para]:
        done = "It decides no call of the last seven days."
        return [para(done if self._fraction is None else "Reading the last seven days…", "muted")]

    def status(self) -> Sequence[Span]:
        span = "7 days" if self._fraction is None else f"reading {self._fraction:.0%}"
        if not (result := self._result):
            return [Span(span, "muted")]
        decided = f"{result.matched:,} {_WOULD[self._rule.behavior]}"
        same = f", {same:,} anyway" if (same := result.matched - result.changed) else ""
        return [Span(f"{span}, {count(result.total, 'call')}: {decided}{same}", "muted")]


class Labelled(CallList[Sequence[Item]]):
    def __init__(self, label: str, name: TabName) -> None:
        super().__init__(name)
        self._label = label

    def load(self) -> Sequence[Item]:
        return [CallRow(row) for row in self.services.index.labelled(self._label)]

    def placeholder(self) -> list[Para]:
        return [para("No denial carries this label. Many blocks carry none, so it may still have applied.")]

    def status(self) -> Sequence[Span]:
        return [Span("past denials; no prediction", "muted")]


async def open_replay(app: BaseApp, request: ReplayRule) -> None:
    await app.push_screen(Page.titled(f"Replay {request.rule.text}", partial(Replayed, request.rule)))


async def open_labelled(app: BaseApp, request: ShowLabelled) -> None:
    if request.section not in ("soft_deny", "hard_deny"):
        raise Refusal("Only soft_deny and hard_deny rules give denials a label.")
    label = label_of(request.rule_text)
    await app.push_screen(Page.titled(f"Labelled {label}", partial(Labelled, label)))
