"""Plans, delivers and tracks retries. Its methods block, and any thread may call them."""

import threading
import time
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence

from permdash.claude.calls import Call
from permdash.claude.sessions import live_sessions
from permdash.denials.context import context_of
from permdash.denials.explanation import Prospect, explain
from permdash.denials.model import Denial, Event, Row
from permdash.retry import messages, navigation
from permdash.retry.carriers import inbox
from permdash.retry.carriers.base import Carrier, Undeliverable
from permdash.retry.carriers.clipboard import ClipboardCarrier
from permdash.retry.carriers.mod import ModCarrier
from permdash.retry.carriers.tmux import TmuxCarrier
from permdash.retry.delivering import ApprovalPlacer
from permdash.retry.mod.installing import Mod
from permdash.retry.navigation import Attach
from permdash.retry.outcome import Attempt, Delivery, Outcome, Tracked
from permdash.retry.plans import Blocked, Confirm, Plan, Refuse, Report, Send, decide
from permdash.retry.tracking import Tracker
from permdash.rules.matcher import Matcher
from permdash.state import State

# A running session notices a changed settings file within 1.2 s.
SETTLE_SECONDS = 1.5
_MOST_AT_ONCE = 8
_STILL_OPEN = (Outcome.AWAITING_ENTER, Outcome.COPIED, Outcome.NOT_SENT, Outcome.NOT_DELIVERED)


class Retries:
    def __init__(
        self, state: State, mod: Mod, matcher_for: Callable[[str], Matcher], copy: Callable[[str], object]
    ) -> None:
        self.mod, self._matcher_for = mod, matcher_for
        self._tracker = Tracker(state)
        self._settled_at: dict[str, float] = {}
        self._unanswering_inboxes: set[int] = set()
        self._awaited: set[str] = set()
        """The sessions that were sent a retry, until they end."""
        self._delivering = threading.Lock()
        clipboard = ClipboardCarrier(copy_in_terminal=copy)
        self.copy = clipboard.copy
        carriers: list[Carrier] = [ModCarrier(mod), TmuxCarrier(), clipboard]
        self._approvals = ApprovalPlacer(carriers, self._tracker, state)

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
        sessions = live_sessions(self.mod.config_dir)
        session, tracked = sessions.get(rows[0].event.session), self._tracker.read(rows, sessions)
        if not all(isinstance(row.event, Denial) for row in rows):
            return Refuse("Nothing sent: this call was not denied.")
        if len(blocked := list(self._blocked(rows, tracked, in_view))) < len(rows):
            return Refuse("Nothing sent: the call is no longer in its transcript.")
        notes = session is not None and inbox.exists(session) and session.pid not in self._unanswering_inboxes
        plan = decide(blocked, session, takes_notes=notes, confirmed=confirmed, unattended=unattended)
        unsettled = max(self._settled_at.get(row.key, 0) for row in rows) - time.monotonic()
        if isinstance(plan, Send) and unsettled > 0:
            time.sleep(unsettled)
            return self.plan(rows, in_view=in_view, confirmed=confirmed, unattended=unattended)
        return plan

    def _blocked(
        self, rows: Iterable[Row], tracked: Mapping[str, Tracked], in_view: Container[Call] = ()
    ) -> Iterator[Blocked]:
        """Leaves out a row whose call is no longer in its transcript."""
        for row in rows:
            context, fixed = context_of(row.event), row.key in self._settled_at
            if isinstance(denial := row.event, Denial) and (call := context.call):
                why = explain(denial, context, self._matcher_for(denial.project), [self.mod.places.project])
                yield Blocked(row, denial, call, why, tracked.get(denial.id), fixed, call in in_view)

    def blocked_with(self, row: Row, candidates: Sequence[Row]) -> list[Row]:
        """The row, and its session's other blocks of the same request that still await an approval."""
        prompt = context_of(row.event).prompt
        others = [
            each for each in candidates if each.event.session == row.event.session and each.key != row.key
        ]
        others.sort(key=lambda each: abs(each.event.time - row.event.time))
        others = [each for each in others[:_MOST_AT_ONCE] if context_of(each.event).prompt == prompt]
        found = [row]
        for each in self._blocked(others, self._tracker.read(others, [row.event.session])):
            is_over = each.tracked and (each.tracked.ran or each.tracked.outcome not in _STILL_OPEN)
            if not is_over and each.explanation.prospect is not Prospect.NEVER:
                found.append(each.row)
        return sorted(found, key=lambda each: each.event.time)

    def deliver(self, plan: Send) -> Report:
        with self._delivering:
            self._awaited.add(plan.session.session_id)
            if plan.as_note:
                return self._send_notes(plan)
            return self._approvals.place(plan.session, plan.blocked)

    def track(
        self, rows: Sequence[Row], live: Container[str], grown: Container[str] | None = None
    ) -> dict[str, Tracked]:
        """The outcomes by denial id. Rereads the transcripts of the `grown` sessions; None means all."""
        # The caller's list can lag behind the registry, and a retry must not be given up for that.
        if any(session not in live for session in tuple(self._awaited)):
            live = live_sessions(self.mod.config_dir)
            self._awaited.intersection_update(live)
        tracked = self._tracker.track(rows, live, grown)
        unsent = {denial_id for denial_id, each in tracked.items() if each.outcome is Outcome.AWAITING_ENTER}
        sessions = {row.event.session for row in rows if row.event.id in unsent}
        with self._delivering:
            self._recall([row for row in rows if row.event.session in live], tracked)
            cleared = self._approvals.notice_cleared(sessions)
        return self._tracker.track(rows, live) if cleared else tracked

    def _recall(self, rows: Sequence[Row], tracked: Mapping[str, Tracked]) -> None:
        if left := self._approvals.left_by_an_earlier_run(rows, tracked):
            for session_id, session in live_sessions(self.mod.config_dir).items():
                own = (row for row in left if row.event.session == session_id)
                self._approvals.recall(session, self._blocked(own, tracked))

    def go_to(self, event: Event) -> Report | Attach:
        session = live_sessions(self.mod.config_dir).get(event.session)
        if session is None:
            return Report("The session has ended.", "warning")
        return navigation.go_to(session, self.mod)

    def _send_notes(self, plan: Send) -> Report:
        for each in plan.blocked:
            started = time.time()
            try:
                inbox.send(plan.session, messages.note(each.denial, each.call, fixed=each.fixed))
            except Undeliverable as error:
                self._unanswering_inboxes.add(plan.session.pid)
                return Report(f"Nothing sent, as {error}. Press r to approve it.", "warning", sent=False)
            self._tracker.record(each.row.key, Attempt(Delivery.NOTE, started))
            # A note is no approval, so if the call is blocked again the next r offers one.
            self._settled_at.pop(each.row.key, None)
        return Report("Sent the session a note that it may try the call again.")
