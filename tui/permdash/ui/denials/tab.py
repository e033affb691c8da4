"""The Recently denied tab, which also lists what ran."""

import asyncio
import threading
import time
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from textual import work

from permdash.claude.decisions import Kind
from permdash.denials.causes import cause_of
from permdash.denials.model import Denial, Event, Query, Row
from permdash.history.catalogue import Catalogue
from permdash.live.services import WEEK
from permdash.ui import messages
from permdash.ui.calls.call_list import CallList, rule_request
from permdash.ui.calls.detail import opening
from permdash.ui.calls.marks import mark_seen
from permdash.ui.calls.rows import CallRow, project_name
from permdash.ui.denials.window import Window
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Para, Span, para
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.history.ran import RanCalls
    from permdash.history.streaks import Streak
    from permdash.live.history import Progress
    from permdash.retry.outcome import Tracked

AUTO_MODE_KINDS = frozenset({Kind.CLASSIFIER, Kind.NO_VERDICT})
_TICK_SECONDS = 5
_STILL_SECONDS = 0.1


class Listing(NamedTuple):
    rows: list[Row]
    unseen: int
    unreadable: int


class DeniedTab(CallList[Listing]):
    BINDINGS = [
        key("r", "retry", "retry", "Retry the call, in the way that can work"),
        key("f", "fix", "fix", "Explain the cause and offer fixes"),
        key("o", "session", "session", "Go to the call's session"),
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
        self._group_name = ""
        self._window = Window()
        self._scanned: float | None = 0.0
        self._ran: RanCalls | None = None
        self._ran_read: float | None = None
        self._steered = self._sessions_grew = False
        self._outcomes: Mapping[str, Tracked | None] = {}
        self._streaks: Mapping[str, Streak] = {}

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)

    @property
    def _catalogue(self) -> Catalogue:
        return self._ran or self.services.index

    @property
    def _query(self) -> Query:
        return replace(self.scope, text=self.wanted)

    @property
    def _progress(self) -> float | None:
        return self._ran_read if self._ran else self._scanned

    def load(self) -> Listing:
        index, window = self.services.index, self._window
        rows = self._catalogue.rows(self._query, window.limit, oldest=window.oldest)
        return Listing(rows, index.unseen(replace(self.scope, group=None)), index.skipped())

    def items(self, loaded: Listing) -> Sequence[Item]:
        rows, selected = loaded.rows, self.rows.selected
        items = [CallRow(row, self._outcomes.get(row.event.id)) for row in rows]
        if not self._window.is_full(len(rows)):
            # With everything loaded, new rows belong in view again.
            self._window = self._window._replace(oldest=False)
        elif isinstance(selected, CallRow) and selected.event.time < rows[-1].event.time:
            # New denials can push the selected row out of the window, but never take the selection.
            items += [] if any(row.key == selected.key for row in rows) else [selected]
        return items

    def show_items(self, *, select: Hashable = None, from_top: bool = False) -> None:
        if from_top:
            self.rows.items = ()
        unseen = self.loaded.unseen if self.loaded else 0
        self.tab_name = self.tab_name._replace(badge=f"{unseen:,}" if unseen else "")
        self.app.terminal.show_unseen(unseen)
        super().show_items(select=select, from_top=from_top)
        self._follow()

    def search_changed(self, *, from_top: bool) -> None:
        self._window = Window() if from_top else self._window
        self.reload(from_top=from_top)

    def steered(self) -> None:
        self._steered = True
        window = self._window.grown_if_near(self.rows.top, len(self.rows.items), self.rows.page)
        if window != self._window:
            self._window = window
            self.reload()
        super().steered()
        self._follow(after=_STILL_SECONDS)

    async def action_jump(self, index: int) -> None:
        if self._window.is_full(len(self.rows.items)) and self._window.oldest != bool(index):
            self._window = Window(oldest=bool(index))
            self.reload(from_top=True)
            await self.until_current()
        await super().action_jump(index)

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
        alarm = self._alarm()
        activity = (
            f"{len(self.app.sessions)} live" if self._progress is None else f"reading {self._progress:.0%}"
        )
        facts = [
            self._group_name if self.scope.group else "",
            "what ran" if self._ran else "" if self.scope.kinds else "all kinds",
            self.services.places.project.name if self.scope.project else "" if alarm else "all projects",
            f"{self.loaded.unreadable:,} unreadable" if self.loaded and self.loaded.unreadable else "",
            "demo" if self.services.demo else "",
            "" if alarm and self._progress is None else activity,
        ]
        text = " · ".join(filter(None, facts))
        return [Span(f"{text} " if text else "", "muted"), Span(f"▲ {alarm}" if alarm else "", "warning")]

    def _warning_for(self, session: str) -> str | None:
        return self._streaks[session].warning if session in self._streaks else None

    def _alarm(self) -> str | None:
        for session in self.app.sessions.values():
            if alarm := session.state if session.waiting else self._warning_for(session.session_id):
                return f"{session.cwd.rpartition('/')[2]}: {alarm}"
        return None

    def session_state(self, event: Event) -> str:
        return " · ".join(filter(None, (super().session_state(event), self._warning_for(event.session))))

    def hints(self) -> Sequence[str]:
        if self._ran:
            return ["fix", "find", "groups", "back"]
        views = ["kinds", "project", "groups", "ran"]
        if not isinstance(row := self.rows.selected, CallRow):
            return [*views, "test"]
        found = self.details.get(row.event)
        rule = ["rule"] if found and found.names_a_rule else []
        if row.has_run or (found and found.is_hopeless):
            return ["fix", *rule, "seen", "find", *views]
        return ["retry", "fix", "seen", "find", *views, *rule]

    def announced(self, news: messages.Announcement) -> None:
        super().announced(news)
        if isinstance(news, messages.HistoryChanged):
            self._history_changed(news.progress)
        elif isinstance(news, messages.MarksChanged):
            self.reload()
        elif isinstance(news, messages.GroupChosen):
            self._group_name = news.title
            self._rescope(group=(news.by, news.group))
        elif isinstance(news, messages.SessionsChanged | messages.SettingsChanged):
            self.show_items()

    def _history_changed(self, progress: "Progress") -> None:
        self._steered |= bool(progress.fresh)
        catching_up = self._scanned is not None and not self._steered and not self._ran
        self._scanned = progress.fraction
        if progress.fresh or not progress.sessions:
            self.reload_quietly(from_top=catching_up)
        else:
            # Without a fresh denial that rarely changes a row, so the list can wait for the tick.
            self._sessions_grew = True
            self._follow()
        for denial in progress.fresh:
            news = f"{project_name(denial)}: {cause_of(denial) or 'a call was blocked'}"
            if denial.kind in AUTO_MODE_KINDS:
                self.app.terminal.alert(news)
            elif self.scope.kinds and denial.kind is not Kind.PERSON:
                self.app.say(f"{news}. Press a in Denied to list it.")

    def _tick(self) -> None:
        """Ages move on, and a waiting retry can time out."""
        if self._sessions_grew:
            self._sessions_grew = False
            self.reload_quietly()
        elif self.display and self.screen.is_active:
            self.rows.redraw()
            if any(self._outcomes.values()):
                self._follow()

    @work(exclusive=True, group="follow")
    async def _follow(self, after: float = 0) -> None:
        """Finds out what came of the rows in view, and how near each session is to prompting."""
        await asyncio.sleep(after)
        if not self.app.snapshot:
            return
        rows = [item.row for item in self.rows.in_view if isinstance(item, CallRow)]
        earlier, known = self._outcomes, (self._outcomes, self._streaks)
        if (
            news := await asyncio.to_thread(self.services.follow, rows, frozenset(self.app.sessions))
        ) != known:
            self._outcomes, self._streaks = news
            super().show_items()
        for event in (row.event for row in rows):
            was, now = earlier.get(event.id), self._outcomes.get(event.id)
            was_open = event.id in earlier and (not was or was.outcome.is_pending)
            if was_open and now and not now.outcome.is_pending:
                self.app.say(
                    f"{project_name(event)}: {now.outcome}.", "good" if now.outcome.has_run else "warning"
                )

    def _denial(self) -> CallRow:
        row = self.chosen(CallRow)
        if not isinstance(row.event, Denial):
            raise Refusal("This call ran. Press f for a rule against it, or w for the denials.")
        return row

    async def action_retry(self) -> None:
        was_shown = self._denial().event in self.details
        row, found = await self.inspect_selected()
        call = found.context.call
        in_row = call is not None and list(call.arguments.values()) == [row.event.target]
        in_view = (was_shown or in_row) and self.prose.has_in_view(opening(row, found))
        self.app.request(messages.RetryCalls([row.row], [call] if call and in_view else []))

    def action_session(self) -> None:
        self.app.request(messages.GoToSession(self.chosen(CallRow).event))

    def action_fix(self) -> None:
        self.app.request(messages.OpenFixes(self.chosen(CallRow).row))

    async def action_seen(self) -> None:
        row = self._denial().row
        self.action_move(0 if row.seen else 1)
        await mark_seen(self.app, row, seen=not row.seen)

    async def action_all_seen(self) -> None:
        self._denial()
        await mark_seen(self.app, self._query)

    async def action_rule(self) -> None:
        row, found = await self.inspect_selected()
        self.app.request(rule_request(row.event, found))

    def _rescope(self, **changes: Any) -> None:
        self.scope, self._steered = replace(self.scope, **changes), False
        self.search_changed(from_top=True)

    def action_kinds(self) -> None:
        if self._ran:
            raise Refusal("Kinds belong to denials. Press w to go back to them.")
        self._rescope(kinds=None if self.scope.kinds else AUTO_MODE_KINDS)

    def action_project(self) -> None:
        self._rescope(project=None if self.scope.project else str(self.services.places.project))

    async def action_alerts(self) -> None:
        self.app.say(await asyncio.to_thread(self.app.terminal.next_way))

    def action_groups(self) -> None:
        self.app.request(
            messages.OpenGroups(partial(self._catalogue.groups, replace(self._query, group=None)))
        )

    def action_ran(self) -> None:
        from permdash.history.ran import RanCalls

        if not self._leave_ran():
            self._ran, self._ran_read = RanCalls(), 0.0
            self._read_what_ran(self._ran)
        self._rescope(group=None)

    @work(group="ran")
    async def _read_what_ran(self, ran: "RanCalls") -> None:
        def advance(fraction: float | None) -> None:
            if ran is self._ran and self._ran_read is not None:
                self._ran_read = fraction
                self.reload_quietly(from_top=not self._steered)

        def progress(fraction: float) -> None:
            self.call_later(advance, fraction)

        cancelled = threading.Event()
        try:
            await asyncio.to_thread(
                ran.read, self.services.config_dir, time.time() - WEEK, progress, cancelled
            )
            advance(None)
        finally:
            cancelled.set()

    def _leave_ran(self) -> bool:
        self.workers.cancel_group(self, "ran")
        ran, self._ran = self._ran, None
        return ran is not None

    def step_back(self) -> bool:
        if not super().step_back() and (self.scope.group or self._leave_ran()):
            self._rescope(group=None)
        return True
