"""The Recently denied tab, which also lists what ran."""

import asyncio
from collections.abc import Hashable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from permdash.claude.decisions import Kind
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, GroupBy, Query
from permdash.history.catalogue import Catalogue
from permdash.ui.calls.rows import EventRow, project_name
from permdash.ui.denials.window import Window
from permdash.ui.tabs.following import Following
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Para, Span, para
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.live.history import Progress
    from permdash.ui.tabs.what_ran import WhatRan

AUTO_MODE_KINDS = frozenset({Kind.CLASSIFIER, Kind.NO_VERDICT})


class Denied(Following):
    BINDINGS = [
        key("r", "retry", "retry", "Retry the call, in the way that can work"),
        key("f", "fix", "fix", "Explain the cause and offer fixes"),
        key("space", "seen", "seen", "Mark the row seen or unseen"),
        key("S", "all_seen", "all seen", "Mark everything in the list seen"),
        key("e", "rule", "rule", "Go to the rule that decided the call"),
        key("a", "kinds", "kinds", "Show all kinds of denial, or auto mode's alone"),
        key("p", "project", "project", "Show this project alone, or all"),
        key("g", "groups", "group", "Group by rule, destination, project or session"),
        key("w", "ran", "what ran", "Switch to the calls that ran in the last seven days, and back"),
        key("n", "alerts", "alerts", "Choose the bell, a notification or silence for a new block"),
    ]

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.scope = Query(kinds=AUTO_MODE_KINDS)
        self.fixed: dict[str, float] = {}
        """The rows whose rules `f` has changed, and when their session will have noticed."""
        self._group_name = ""
        self._window = Window()
        self._scanned: float | None = 0.0
        self._ran: WhatRan | None = None
        self._steered = False
        self._skipped = 0

    def on_unmount(self) -> None:
        self._leave_ran()

    @property
    def _catalogue(self) -> Catalogue:
        return self._ran.calls if self._ran else self.services.index

    @property
    def _query(self) -> Query:
        return replace(self.scope, text=self.wanted)

    @property
    def _progress(self) -> float | None:
        return self._ran.fraction if self._ran else self._scanned

    def items(self) -> Sequence[Item]:
        rows = self._window.rows(self._catalogue, self._query)
        items = [EventRow(row, self.known) for row in rows]
        selected = self.rows.selected
        # New denials can push the selected row out of the window, but never take the selection.
        if (
            self._window.is_full(len(rows))
            and isinstance(selected, EventRow)
            and selected.event.time < rows[-1].event.time
            and all(row.key != selected.key for row in rows)
        ):
            items.append(selected)
        return items

    def reload(self, *, select: Hashable = None, from_top: bool = False) -> None:
        if from_top:
            self.rows.items, self._window = (), Window()
        unseen = self.services.index.unseen(replace(self.scope, group=None))
        self.tab_name = self.tab_name._replace(badge=f"{unseen:,}" if unseen else "")
        self.pane.terminal.show_unseen(unseen)
        super().reload(select=select, from_top=from_top)
        self.call_after_refresh(self.follow)

    def steered(self) -> None:
        self._steered = True
        if self._window.grow_if_near(self.rows.cursor, len(self.rows.items), self.rows.page):
            self.call_after_refresh(self.reload)
        super().steered()

    def action_jump(self, index: int) -> None:
        if self._window.is_full(len(self.rows.items)) and self._window.oldest != bool(index):
            self.rows.items, self._window = (), Window(oldest=bool(index))
            self.reload()
        super().action_jump(index)

    def nothing_found(self) -> list[Para]:
        others = [para("Only auto mode's denials are searched. Press enter, then a, for all kinds.", "muted")]
        return [*super().nothing_found(), *(others if self.scope.kinds and not self._ran else ())]

    def placeholder(self) -> list[Para]:
        if self._progress is not None:
            return [para("Reading the transcripts, newest first…", "muted")]
        if self._ran:
            return [para("Nothing ran in the last seven days.")]
        what = "Auto mode has blocked nothing" if self.scope.kinds else "Nothing has been denied"
        return [
            para(f"{what}{' in this project' if self.scope.project else ''}.", "strong"),
            para(
                "A denial in any Claude Code session appears here as it happens. There is nothing to set up."
            ),
            GAP,
            para("Press a to show or hide the other kinds: rules, hooks and your own refusals.", "muted"),
        ]

    def status(self) -> Sequence[Span]:
        alarm = self.known.alarm()
        activity = (
            f"{len(self.known.sessions)} live" if self._progress is None else f"reading {self._progress:.0%}"
        )
        facts = [
            self._group_name if self.scope.group else "",
            "what ran" if self._ran else "" if self.scope.kinds else "all kinds",
            self.services.places.project.name if self.scope.project else "" if alarm else "all projects",
            f"{self._skipped:,} unreadable" if self._skipped else "",
            "demo" if self.services.demo else "",
            "" if alarm and self._progress is None else activity,
        ]
        text = " · ".join(filter(None, facts))
        return [Span(f"{text} " if text else "", "muted"), Span(f"▲ {alarm}" if alarm else "", "warning")]

    def hints(self) -> Sequence[str]:
        if self._ran:
            return ["fix", "find", "groups", "back"]
        views = ["kinds", "project", "groups", "ran"]
        if not isinstance(row := self.rows.selected, EventRow):
            return [*views, "test"]
        rule = ["rule"] if row.names_a_rule else []
        if row.is_hopeless or row.has_run:
            return ["fix", *rule, "seen", "find", *views]
        return ["retry", "fix", "seen", "find", *views, *rule]

    def history_changed(self, progress: "Progress") -> None:
        self._steered |= bool(progress.fresh)
        catching_up = self._scanned is not None and not self._steered
        self._scanned, self._skipped = progress.fraction, self.services.index.skipped()
        if progress.fresh or not progress.sessions:
            self.reload(from_top=catching_up and not self._ran)
        else:
            self.sessions_grew()
        for denial in progress.fresh:
            news = f"{project_name(denial)}: {cause_of(denial) or 'a call was blocked'}"
            if denial.kind in AUTO_MODE_KINDS:
                self.pane.terminal.alert(news)
            elif self.scope.kinds and denial.kind is not Kind.PERSON:
                self.pane.say(f"{news}. Press a in Denied to list it.")

    def denial(self) -> EventRow:
        row = self.chosen(EventRow)
        if not isinstance(row.event, Denial):
            raise Refusal("This call ran. Press f for a rule against it, or w for the denials.")
        return row

    def mark_seen(self, row: EventRow, seen: bool = True) -> None:
        if isinstance(row.event, Denial):
            self.services.index.mark_seen(row.row, seen)
            self.reload()

    async def action_retry(self) -> None:
        from permdash.ui.retry.flow import Retry

        await Retry(self, self.denial()).start()

    async def action_fix(self) -> None:
        from permdash.ui.fixes.page import open_fixes

        await open_fixes(self, *await self.studied())

    def action_seen(self) -> None:
        row = self.denial()
        self.mark_seen(row, not row.row.seen)
        self.action_move(0 if row.row.seen else 1)

    async def action_all_seen(self) -> None:
        self.denial()
        await asyncio.to_thread(self.services.index.mark_seen, self._query, True)
        self.reload()

    async def action_rule(self) -> None:
        from permdash.ui.jump import go_to_rule

        row, study = await self.studied()
        await go_to_rule(self.pane, row.event.project, study.explanation)

    def _rescope(self, **changes: Any) -> None:
        self.scope, self._steered = replace(self.scope, **changes), False
        self.reload(from_top=True)

    def action_kinds(self) -> None:
        if self._ran:
            raise Refusal("Kinds belong to denials. Press w to go back to them.")
        self._rescope(kinds=None if self.scope.kinds else AUTO_MODE_KINDS)

    def action_project(self) -> None:
        self._rescope(project=None if self.scope.project else str(self.services.places.project))

    def action_alerts(self) -> None:
        self.pane.say(self.pane.terminal.next_way())

    async def action_groups(self) -> None:
        from permdash.ui.history.groups import groups_page

        groups = partial(self._catalogue.groups, replace(self._query, group=None))
        await self.pane.push_screen(groups_page(groups, self._show_group))

    def _show_group(self, by: GroupBy, group: str, name: str) -> None:
        self._group_name = name
        self._rescope(group=(by, group))

    def action_ran(self) -> None:
        from permdash.ui.tabs.what_ran import WhatRan

        if not self._leave_ran():
            self._ran = WhatRan(self, lambda: self.reload(from_top=not self._steered))
        self._rescope(group=None)

    def _leave_ran(self) -> bool:
        ran, self._ran = self._ran, None
        if ran:
            ran.cancel()
        return ran is not None

    def step_back(self) -> bool:
        if not super().step_back() and (self.scope.group or self._leave_ran()):
            self._rescope(group=None)
        return True
