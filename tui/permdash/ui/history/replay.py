"""What a rule would have done in the last seven days."""

import threading
import time
from collections.abc import Sequence
from functools import cache, partial

from permdash.denials.model import Row
from permdash.history.ran import recent_calls
from permdash.history.replay import Hit, Replay, replay
from permdash.live.services import WEEK
from permdash.phrases import age, count
from permdash.rules.auto_mode import label_of
from permdash.rules.permissions import PermissionRule
from permdash.ui.calls.call_list import Events
from permdash.ui.calls.rows import EventRow, project_name
from permdash.ui.frame.page import Page
from permdash.ui.rules.tester import DECISIONS
from permdash.ui.tabs.knowledge import Knowledge
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import Line, Para, Span, para
from permdash.ui.widgets.rows import Item

_WOULD = {"allow": "allowed", "ask": "asked about", "deny": "blocked"}


class HitRow(EventRow):
    def __init__(self, hit: Hit, known: Knowledge) -> None:
        super().__init__(Row(hit.event, 1, seen=True, key=hit.event.id), known)
        self._hit = hit

    def lines(self) -> Sequence[Line]:
        mark, _, role = DECISIONS[self._hit.decision]
        change = " anyway" if self._hit.before == self._hit.decision else ""
        where = Span(f"{project_name(self.event)} · {age(time.time() - self.event.time)}", "muted")
        verdict = Span(f"{mark} {_WOULD[self._hit.decision]}{change}", role)
        return [Line([verdict], [where]), Line([Span("  "), Span(self.headline, "code")])]


class Replayed(Events):
    def __init__(self, rule: PermissionRule, name: TabName) -> None:
        super().__init__(name)
        self._rule = rule
        self._cancelled = threading.Event()
        self._fraction: float | None = 0.0
        """None once everything is read."""
        self._result: Replay | None = None
        self._rows: list[HitRow] = []

    def on_mount(self) -> None:
        self.in_background("replay", self._replay, self._take_all)

    def on_unmount(self) -> None:
        self._cancelled.set()

    def _replay(self) -> Replay:
        progress = self.from_thread(self._progress)
        calls = recent_calls(self.services.config_dir, time.time() - WEEK, progress, self._cancelled)
        matcher_for = cache(lambda project: self.services.snapshot_of(project).matcher)
        return replay(calls, self._rule, matcher_for, self._cancelled, self.from_thread(self._take_part))

    def _progress(self, fraction: float) -> None:
        if self._fraction is not None:
            self._fraction = fraction
            self.post_message(self.Changed())

    def _take_part(self, result: Replay) -> None:
        if self._fraction is not None:
            self._show(result)

    def _take_all(self, result: Replay) -> None:
        self._fraction = None
        self._show(result)

    def _show(self, result: Replay) -> None:
        self._result, self._rows = result, [HitRow(hit, self.known) for hit in result.hits]
        self.reload(from_top=not self.rows.cursor)

    def items(self) -> Sequence[Item]:
        return self.matching(self._rows)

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


class Labelled(Events):
    def __init__(self, label: str, name: TabName) -> None:
        super().__init__(name)
        self._label = label

    def items(self) -> Sequence[Item]:
        return self.matching([EventRow(row, self.known) for row in self.services.index.labelled(self._label)])

    def placeholder(self) -> list[Para]:
        return [para("No denial carries this label. Many blocks carry none, so it may still have applied.")]

    def status(self) -> Sequence[Span]:
        return [Span("past denials; no prediction", "muted")]


def replay_page(rule: PermissionRule) -> Page:
    return Page.titled(f"Replay {rule.text}", partial(Replayed, rule))


def labelled_page(section: str, text: str) -> Page:
    if not section.endswith("deny"):
        raise Refusal("Only soft_deny and hard_deny rules give denials a label.")
    return Page.titled(f"Labelled {label_of(text)}", partial(Labelled, label_of(text)))
