"""The Recently denied tab: the prompts that wait, then the denials, or else what ran."""

import asyncio
import time
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from textual import work
from textual.worker import get_current_worker

from permdash.denials.model import Denial, Row
from permdash.denials.waiting import Waiting
from permdash.live.services import WEEK
from permdash.ui import messages
from permdash.ui.calls.call_list import CallList, rule_request
from permdash.ui.calls.detail import opening
from permdash.ui.calls.marks import mark_seen
from permdash.ui.calls.rows import CallRow
from permdash.ui.denials import status
from permdash.ui.denials.outcomes import Outcomes
from permdash.ui.denials.selection import AutoSelection
from permdash.ui.denials.view import AUTO_MODE_KINDS, View
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import Para, Span, para
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.history.ran import RanCalls
    from permdash.live.call_detail import CallDetail

_TICK_SECONDS = 5
_PENDING_TICK_SECONDS = 1
_STILL_SECONDS = 0.1
_NEARBY = 8


class Listing(NamedTuple):
    rows: list[Row]
    is_complete: bool
    """It holds every row. Judged at the load, since the view may have asked for more by now."""
    unseen: int
    unreadable: int
    is_filling: bool
    """Transcripts were still being read."""


class DeniedTab(CallList[Listing]):
    BINDINGS = [
        key("r", "retry", "retry", "Retry the call"),
        key("R", "retry(True)", "all", "Retry all the open blocks of its request"),
        key("f", "fix", "fix", "Explain the cause and offer fixes"),
        key("o", "session", "session", "Go to the call's session"),
        key("space", "seen", "seen", "Mark the row seen or unseen"),
        key("S", "all_seen", "all seen", "Mark the whole list seen"),
        key("e", "rule", "rule", "Go to the rule that decided it"),
        key("a", "kinds", "kinds", "Show all kinds of denial; again for auto mode's alone"),
        key("p", "project", "project", "Show this project alone, or all"),
        key("g", "groups", "group", "Group the list; by rule, destination, project or session"),
        key("w", "ran", "what ran", "Show what ran in the last 7 days; again for the denials"),
        key("n", "alerts", "alerts", "Choose the alert; bell, notification or silence"),
    ]

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.view = View()
        self.selection = AutoSelection(self.app, self.rows)
        self._outcomes = Outcomes(self.app, self, self._denials_in_view, self.show_items)
        self._scanned: float | None = 0.0
        self._ran_read: float | None = None
        self._sessions_grew = False

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)
        self._pending_tick = self.set_interval(_PENDING_TICK_SECONDS, self._outcomes.update, pause=True)

    @property
    def _progress(self) -> float | None:
        return self._ran_read if self.view.ran else self._scanned

    def load(self) -> Listing:
        view, index, is_filling = self.view, self.services.index, self._progress is not None
        rows = (view.ran or index).rows(view.query, view.limit, oldest=view.oldest)
        unseen = index.unseen(replace(view.query, group=None, text=""))
        return Listing(rows, len(rows) < view.limit, unseen, index.skipped(), is_filling)

    def items(self, loaded: Listing) -> Sequence[Item]:
        rows, selected = loaded.rows, self.rows.selected
        outcomes, early = self._outcomes.by_id, not self.app.has_painted
        items = [CallRow(row, outcomes.get(row.event.id), before_first_paint=early) for row in rows]
        if loaded.is_complete:
            # With everything loaded, new rows belong in view again.
            self.view = replace(self.view, oldest=False)
        elif isinstance(selected, CallRow) and not isinstance(selected.event, Waiting):
            # New denials can push the selected row out of what is loaded, but never take the selection.
            is_gone = selected.event.time < rows[-1].event.time and all(
                row.key != selected.key for row in rows
            )
            items += [selected] if is_gone and not self._from_top else []
        waiting = self.app.waiting if self.view.shows_prompts else ()
        prompts = [CallRow(Row(each, 1, False, f"waiting {each.session} {each.id}")) for each in waiting]
        return [*self.matching(prompts), *items]

    def show_items(self, *, select: Hashable = None, from_top: bool = False) -> None:
        unseen = self.loaded.unseen if self.loaded else 0
        self.tab_name = self.tab_name._replace(badge=f"{unseen:,}" if unseen else "")
        self.app.terminal.show_counts(unseen=unseen)
        with nullcontext() if from_top else self.selection.noticing_a_move():
            super().show_items(select=select, from_top=from_top)
        self._select_newest()
        self._outcomes.update()
        (self._pending_tick.resume if self._outcomes.any_pending else self._pending_tick.pause)()

    def _select_newest(self) -> None:
        is_filling = not self.loaded or self.loaded.is_filling
        if not self.view.oldest and self.selection.select_newest(is_filling=is_filling):
            self.show_detail()

    def _denials_in_view(self) -> list[Row]:
        shown = (item.row for item in self.rows.in_view if isinstance(item, CallRow))
        return [row for row in shown if isinstance(row.event, Denial)]

    def _change_view(self, view: View, *, from_top: bool = True) -> None:
        self.view = view
        self.selection.user_has_moved &= not from_top
        self.reload(from_top=from_top)

    def search_changed(self, *, from_top: bool) -> None:
        self._change_view(self.view.narrowed(text=self.wanted), from_top=from_top)

    def moved_by_user(self) -> None:
        self.selection.moved_by_user()
        view = self.view.grown_if_near(self.rows.top, len(self.rows.items), self.rows.page)
        if view is not self.view:
            self._change_view(view, from_top=False)
        super().moved_by_user()
        # Once the list stands still, so that scrolling reads no transcript.
        self.call_later(self._outcomes.update, after=_STILL_SECONDS)

    def announced(self, news: messages.Announcement) -> None:
        super().announced(news)
        if isinstance(news, messages.HistoryChanged):
            self._scanned, grown = news.progress.fraction, news.progress.sessions
            if news.progress.fresh or not grown:
                self.reload_quietly()
            else:
                # Without a fresh denial that rarely changes a row, so the list can wait for the tick.
                self._sessions_grew = True
            shown = frozenset(row.event.session for row in self._denials_in_view())
            if shown & (grown or shown):
                self._outcomes.update(grown or shown)
            status.mention(self.app, self.view, news.progress.fresh)
        elif isinstance(news, messages.MarksChanged):
            self.reload()
        elif isinstance(news, messages.GroupChosen):
            self._change_view(
                replace(self.view.narrowed(group=(news.by, news.group)), group_title=news.title)
            )
        elif isinstance(news, messages.SessionsChanged | messages.SettingsChanged):
            self.show_items()

    def _tick(self) -> None:
        """Ages move on, and the person may have left the pane alone by now."""
        if self._sessions_grew:
            self._sessions_grew = False
            self.reload_quietly()
        elif self.display and self.screen.is_active:
            self._select_newest()
            self.rows.redraw()

    def nothing_found(self) -> list[Para]:
        others = [para("Only auto mode's denials are searched. Press enter, then a, for all kinds.", "muted")]
        return [*super().nothing_found(), *(others if self.view.query.kinds and not self.view.ran else ())]

    def placeholder(self) -> list[Para]:
        reading = [para("Reading the transcripts, newest first…", "muted")]
        return self.view.when_empty() if self._progress is None else reading

    def status(self) -> Sequence[Span]:
        unreadable = self.loaded.unreadable if self.loaded else 0
        return status.status_line(self.app, self.view, self._progress, unreadable)

    def hints(self) -> Sequence[str]:
        if self.view.ran:
            return ["fix", "back", "find", "groups"]
        views = ["find", "kinds", "project", "groups", "ran"]
        if not isinstance(row := self.rows.selected, CallRow):
            return [*views[1:], "test"]
        if isinstance(row.event, Waiting):
            return ["session", "fix", *views]
        found = self.details.get(row.event)
        rule = ["rule"] if found and found.names_a_rule else []
        if row.has_run or (found and found.is_hopeless):
            return ["fix", *rule, "seen", "session", *views]
        several = ["retry(True)"] if found and self._has_open_blocks_beside(found) else []
        return ["retry", *several, "fix", "session", "seen", *views, *rule]

    def _of_its_session(self, items: Iterable[Item]) -> Iterator[CallRow]:
        """Those of the items that are other denials of the selected row's session, and have not run."""
        selected = self.chosen(CallRow)
        rows = (row for row in items if isinstance(row, CallRow) and row is not selected and not row.has_run)
        denials = (row for row in rows if isinstance(row.event, Denial))
        return (row for row in denials if row.event.session == selected.event.session)

    def _nearest_of_its_session(self) -> list[CallRow]:
        """The unseen one below the selected row, and the one above. A request's blocks follow each other."""
        rows, cursor = self.rows.items, self.rows.cursor
        below, above = rows[cursor : cursor + _NEARBY], rows[max(0, cursor - _NEARBY) : cursor][::-1]
        nearest = (row for side in (below, above) if side for row in islice(self._of_its_session(side), 1))
        return [row for row in nearest if not (row.row.seen or row.outcome)]

    def rows_to_inspect(self) -> Sequence[Item]:
        return *super().rows_to_inspect(), *self._nearest_of_its_session()

    def _has_open_blocks_beside(self, selected: "CallDetail") -> bool:
        """Whether `R` is sure to take more than the selected call."""
        others = filter(None, (self.details.get(row.event) for row in self._nearest_of_its_session()))
        return any(each.context.prompt == selected.context.prompt and not each.is_hopeless for each in others)

    def _denial(self) -> CallRow:
        self.selection.refuse_if_fresh()
        row = self.chosen(CallRow)
        if isinstance(row.event, Waiting):
            raise Refusal("Answer this in its session: press o to go there. permdash never answers a prompt.")
        if not isinstance(row.event, Denial):
            raise Refusal("This call ran. Press f for a rule against it, or w for the denials.")
        return row

    async def action_retry(self, with_others: bool = False) -> None:
        row = self._denial()
        self._outcomes.expect(row.row)
        shown = self.details.get(row.event)
        if shown and shown.context.call:
            in_view = self.prose.has_in_view(opening(row, shown)) and (
                not shown.command or shown.command.is_whole
            )
            calls = [shown.context.call] if in_view else []
        else:
            # Its detail has not come yet, but the row may hold all of it.
            _, found = await self.inspect_selected()
            call = found.context.call
            calls = [call] if call and row.shows_whole(call, self.rows.size.width) else []
        others = self._of_its_session(self.rows.items[: self.rows.cursor + 100] if with_others else ())
        self.app.request(messages.RetryCalls([row.row, *(each.row for each in others)], calls))

    def action_session(self) -> None:
        self.app.request(messages.GoToSession(self.chosen(CallRow).event))

    def action_fix(self) -> None:
        self.selection.refuse_if_fresh()
        self.app.request(messages.OpenFixes(self.chosen(CallRow).row))

    async def action_copy(self) -> None:
        self.selection.refuse_if_fresh()
        await super().action_copy()

    async def action_seen(self) -> None:
        row = self._denial().row
        self.action_move(0 if row.seen else 1)
        await mark_seen(self.app, row, seen=not row.seen)

    async def action_all_seen(self) -> None:
        if self.view.ran:
            raise Refusal("Only denials are marked. Press w to go back to them.")
        await mark_seen(self.app, self.view.query)

    async def action_rule(self) -> None:
        row, found = await self.inspect_selected()
        self.app.request(rule_request(row.event, found))

    async def action_jump(self, index: int) -> None:
        if len(self.rows.items) >= self.view.limit and self.view.oldest != bool(index):
            self._change_view(self.view.at_end(oldest=bool(index)))
            await self.until_current()
        await super().action_jump(index)

    def action_kinds(self) -> None:
        if self.view.ran:
            raise Refusal("Kinds belong to denials. Press w to go back to them.")
        self._change_view(self.view.narrowed(kinds=None if self.view.query.kinds else AUTO_MODE_KINDS))

    def action_project(self) -> None:
        project = None if self.view.query.project else str(self.services.places.project)
        self._change_view(self.view.narrowed(project=project))

    async def action_alerts(self) -> None:
        self.app.say(await asyncio.to_thread(self.app.terminal.next_way))

    def action_groups(self) -> None:
        groups = (self.view.ran or self.services.index).groups
        self.app.request(messages.OpenGroups(partial(groups, replace(self.view.query, group=None))))

    def action_ran(self) -> None:
        from permdash.history.ran import RanCalls

        self.workers.cancel_group(self, "ran")
        ran, self._ran_read = None if self.view.ran else RanCalls(), 0.0
        if ran:
            self._read_what_ran(ran)
        self._change_view(replace(self.view.narrowed(group=None), ran=ran))

    @work(thread=True, group="ran")
    def _read_what_ran(self, ran: "RanCalls") -> None:
        def advanced(fraction: float | None) -> None:
            self.call_later(self._ran_advanced, ran, fraction)

        ran.read(self.services.config_dir, time.time() - WEEK, advanced, get_current_worker().cancelled_event)
        advanced(None)

    def _ran_advanced(self, ran: "RanCalls", fraction: float | None) -> None:
        if ran is self.view.ran:
            self._ran_read = fraction
            self.reload_quietly()

    def step_back(self) -> bool:
        if super().step_back():
            return True
        if self.view.query.group:
            self._change_view(self.view.narrowed(group=None))
        elif self.view.ran:
            self.action_ran()
        return True
