"""The list of the Recently denied tab: the prompts that wait, then the denials, or else what ran."""

import time
from collections.abc import Hashable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from textual import work
from textual.worker import get_current_worker

from permdash.denials.model import Denial, Row
from permdash.denials.waiting import Waiting
from permdash.live.services import WEEK
from permdash.ui import messages
from permdash.ui.calls.call_list import CallList
from permdash.ui.calls.rows import CallRow
from permdash.ui.denials import status
from permdash.ui.denials.outcomes import Outcomes
from permdash.ui.denials.selection import AutoSelection
from permdash.ui.denials.view import View
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.markup import Para, Span, para
from permdash.ui.widgets.rows import Item

if TYPE_CHECKING:
    from permdash.history.ran import RanCalls

_TICK_SECONDS = 5
_PENDING_TICK_SECONDS = 1
_STILL_SECONDS = 0.1


class Listing(NamedTuple):
    rows: list[Row]
    is_complete: bool
    """`rows` holds every row. The view's limit cannot tell, since it may have grown after the load."""
    unseen: int
    unreadable: int
    is_filling: bool
    """Transcripts were still being read."""


class DenialList(CallList[Listing]):
    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self.view = View()
        self.selection = AutoSelection(self.app, self.rows)
        self.outcomes = Outcomes(self.app, self, self._denials_in_view, self.show_items)
        self._scanned: float | None = 0.0
        self._ran_read: float | None = None
        self._sessions_grew = False

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)
        self._pending_tick = self.set_interval(_PENDING_TICK_SECONDS, self.outcomes.update, pause=True)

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
        outcomes, early = self.outcomes.by_id, not self.app.has_painted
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
        self.outcomes.update()
        (self._pending_tick.resume if self.outcomes.any_pending else self._pending_tick.pause)()

    def _select_newest(self) -> None:
        is_filling = not self.loaded or self.loaded.is_filling
        if not self.view.oldest and self.selection.select_newest(is_filling=is_filling):
            self.show_detail()

    def _denials_in_view(self) -> list[Row]:
        shown = (item.row for item in self.rows.in_view if isinstance(item, CallRow))
        return [row for row in shown if isinstance(row.event, Denial)]

    def change_view(self, view: View, *, from_top: bool = True) -> None:
        self.view = view
        self.selection.user_has_moved &= not from_top
        self.reload(from_top=from_top)

    def search_changed(self, *, from_top: bool) -> None:
        self.change_view(self.view.narrowed(text=self.search), from_top=from_top)

    def moved_by_user(self) -> None:
        self.selection.moved_by_user()
        view = self.view.grown_if_near(self.rows.top, len(self.rows.items), self.rows.page)
        if view is not self.view:
            self.change_view(view, from_top=False)
        super().moved_by_user()
        # Once the list stands still, so that scrolling reads no transcript.
        self.call_later(self.outcomes.update, after=_STILL_SECONDS)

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
                self.outcomes.update(grown or shown)
            status.tell_of_fresh(self.app, self.view, news.progress.fresh)
        elif isinstance(news, messages.MarksChanged):
            self.reload()
        elif isinstance(news, messages.GroupChosen):
            self.change_view(replace(self.view.narrowed(group=(news.by, news.group)), group_title=news.title))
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

    async def action_jump(self, index: int) -> None:
        if len(self.rows.items) >= self.view.limit and self.view.oldest != bool(index):
            self.change_view(self.view.at_end(oldest=bool(index)))
            await self.until_current()
        await super().action_jump(index)

    def action_ran(self) -> None:
        from permdash.history.ran import RanCalls

        self.workers.cancel_group(self, "ran")
        ran, self._ran_read = None if self.view.ran else RanCalls(), 0.0
        if ran:
            self._read_what_ran(ran)
        self.change_view(replace(self.view.narrowed(group=None), ran=ran))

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
            self.change_view(self.view.narrowed(group=None))
        elif self.view.ran:
            self.action_ran()
        return True
