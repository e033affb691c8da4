"""Plans, delivers and tracks retries. Its methods block, and any thread may call them."""

import time
from collections.abc import Callable, Container, Sequence
from pathlib import Path
from typing import Protocol

from permdash.claude.calls import Call
from permdash.claude.sessions import live_sessions
from permdash.denials.context import Context
from permdash.denials.explanation import Explanation
from permdash.denials.model import Denial, Event, Row
from permdash.retry import messages
from permdash.retry.carriers import inbox
from permdash.retry.carriers.base import Carrier, Undeliverable
from permdash.retry.carriers.clipboard import ClipboardCarrier
from permdash.retry.carriers.tmux import TmuxCarrier
from permdash.retry.outcome import Attempt, Delivery
from permdash.retry.plans import Blocked, Confirm, Plan, Refuse, Report, Send, decide
from permdash.retry.tracking import Tracker
from permdash.state import State

# A running session notices a changed settings file within 1.2 s.
SETTLE_SECONDS = 1.5


class Inspected(Protocol):
    @property
    def context(self) -> Context: ...
    @property
    def explanation(self) -> Explanation: ...


class Retries:
    def __init__(
        self,
        state: State,
        config_dir: Path,
        inspect: Callable[[Event], Inspected],
        copy_in_terminal: Callable[[str], object],
    ) -> None:
        self._state, self._config_dir, self._inspect = state, config_dir, inspect
        self._tracker = Tracker(state)
        self._settled_at: dict[str, float] = {}
        self._deaf: set[int] = set()
        clipboard = ClipboardCarrier(copy_in_terminal)
        self._carriers: list[Carrier] = [TmuxCarrier(), clipboard]
        self.copy, self.track = clipboard.copy, self._tracker.track

    def mark_fixed(self, row: Row) -> None:
        """A rule that lets this row's call through has just been saved."""
        self._settled_at[row.key] = time.monotonic() + SETTLE_SECONDS

    def plan(
        self,
        rows: Sequence[Row],
        *,
        in_view: Container[Call] = (),
        confirmed: Confirm | None = None,
        unattended: bool = False,
    ) -> Plan:
        """Reads everything afresh. `in_view` holds the calls that were wholly on screen."""
        if len({row.event.session for row in rows}) != 1:
            return Refuse("Nothing sent: one approval goes to one session.")
        session = live_sessions(self._config_dir).get(rows[0].event.session)
        tracked = Tracker(self._state).track(rows, [session.session_id] if session else [])
        blocked = []
        for row in rows:
            found = self._inspect(row.event)
            if not isinstance(row.event, Denial):
                return Refuse("This call was not denied.")
            if (call := found.context.call) is None:
                return Refuse("Nothing sent: the call is no longer in its transcript.")
            outcome = tracked[row.event.id].outcome if row.event.id in tracked else None
            fixed, shown = row.key in self._settled_at, call in in_view
            blocked.append(Blocked(row.key, row.event, call, found.explanation, outcome, fixed, shown))
        takes_notes = session is not None and inbox.exists(session) and session.pid not in self._deaf
        plan = decide(blocked, session, takes_notes=takes_notes, confirmed=confirmed, unattended=unattended)
        unsettled = max(self._settled_at.get(row.key, 0) for row in rows) - time.monotonic()
        if isinstance(plan, Send) and unsettled > 0:
            time.sleep(unsettled)
            return self.plan(rows, in_view=in_view, confirmed=confirmed, unattended=unattended)
        return plan

    def deliver(self, plan: Send) -> Report:
        started, reason = time.time(), ""
        if plan.as_note:
            return self._send_notes(plan)
        text = " ".join(messages.approval(each.denial, each.call).text for each in plan.blocked)
        for carrier in self._carriers:
            try:
                where = carrier.carry(plan.session, text)
            except Undeliverable as error:
                reason = f"Not typed, as {error}. "
                continue
            for each in plan.blocked:
                self._tracker.record(each.key, Attempt(carrier.delivery, started))
            return Report(reason + where, "warning" if reason else "plain")
        return Report(reason, "warning", sent=False)

    def _send_notes(self, plan: Send) -> Report:
        for each in plan.blocked:
            started = time.time()
            try:
                inbox.send(plan.session, messages.note(each.denial, each.call, fixed=each.fixed))
            except Undeliverable as error:
                self._deaf.add(plan.session.pid)
                return Report(f"Nothing sent, as {error}. Press r to approve it.", "warning", sent=False)
            self._tracker.record(each.key, Attempt(Delivery.NOTE, started))
            # A note is no approval, so if the call is blocked again the next r offers one.
            self._settled_at.pop(each.key, None)
        return Report("Sent the session a note that it may try the call again.")
