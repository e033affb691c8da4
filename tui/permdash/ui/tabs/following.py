"""A list of denials that follows what comes of those in view, and how their sessions stand."""

from functools import partial
from typing import TYPE_CHECKING

from textual.timer import Timer

from permdash.ui.calls.call_list import Events
from permdash.ui.calls.rows import EventRow, project_name

if TYPE_CHECKING:
    from permdash.history.streaks import Streak
    from permdash.retry.outcome import Outcome

_TICK_SECONDS = 5
_STILL_SECONDS = 0.1


class Following(Events):
    _sessions_grew = False
    _waiting: Timer | None = None

    def on_mount(self) -> None:
        self.set_interval(_TICK_SECONDS, self._tick)

    def steered(self) -> None:
        """Follows once the list stands still, so that scrolling reads no transcript."""
        if self._waiting:
            self._waiting.stop()
        self._waiting = self.set_timer(_STILL_SECONDS, self.follow)
        super().steered()

    def sessions_grew(self) -> None:
        """Without a fresh denial that rarely changes a row, so the list can wait for the tick."""
        self._sessions_grew = True
        self.follow()

    def sessions_changed(self) -> None:
        self.known.sessions = self.pane.sessions
        self._refresh_rows()
        self.follow()

    def follow(self) -> None:
        if self.pane.snapshot:
            rows = [item.row for item in self.rows.in_view if isinstance(item, EventRow)]
            work = partial(self.services.follow, rows, frozenset(self.known.sessions))
            self.in_background("follow", work, self._take_news)

    def _tick(self) -> None:
        """Ages move on, and a waiting retry can time out."""
        if self._sessions_grew:
            self._sessions_grew = False
            self.reload()
        elif self.display and self.screen.is_active:
            self.rows.redraw()
            if any(self.known.outcomes.values()):
                self.follow()

    def _take_news(self, news: tuple[dict[str, "Outcome | None"], dict[str, "Streak"]]) -> None:
        earlier = self.known.outcomes
        if news == (earlier, self.known.streaks):
            return
        self.known.outcomes, self.known.streaks = news
        self._refresh_rows()
        for row in (item for item in self.rows.in_view if isinstance(item, EventRow)):
            was, now = earlier.get(row.event.id), row.outcome
            if was and now and was.is_pending and not now.is_pending:
                self.pane.say(f"{project_name(row.event)}: {now}.", "good" if now.has_run else "warning")

    def _refresh_rows(self) -> None:
        self.rows.redraw()
        self.selection_moved()
        self.post_message(self.Changed())
