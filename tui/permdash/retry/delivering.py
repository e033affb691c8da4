"""Puts an approval before the person by the first carrier that can, and remembers it until it is sent."""

import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain

from permdash.claude.sessions import Session
from permdash.denials.model import Row
from permdash.retry import messages, navigation
from permdash.retry.carriers.base import Carrier, Unavailable, Undeliverable
from permdash.retry.outcome import Attempt, Delivery, Outcome, Tracked
from permdash.retry.plans import Blocked, Report
from permdash.retry.tracking import Tracker
from permdash.state import State

# Enter also empties the box, a moment before the transcript shows the message.
_CLEARED_SECONDS = 0.8
_LOOK_SECONDS = 0.4
# An approval can stay in the box after its row has stopped waiting for it.
_UNSENT = {
    Delivery.PASTE: (Outcome.AWAITING_ENTER, Outcome.NOT_DELIVERED),
    Delivery.CLIPBOARD: (Outcome.COPIED,),
}


@dataclass
class _Unsent:
    carrier: Carrier
    session: Session
    text: str
    blocked: Sequence[Blocked]
    looked_at: float = 0
    gone_since: float | None = None

    def is_cleared(self) -> bool:
        now = time.monotonic()
        if now >= self.looked_at + _LOOK_SECONDS:
            self.looked_at = now
            with suppress(Undeliverable):
                gone = not self.carrier.holds(self.session, self.text)
                self.gone_since = (self.gone_since or now) if gone else None
        return self.gone_since is not None and now >= self.gone_since + _CLEARED_SECONDS


def _name_of(carrier: Carrier) -> str:
    return type(carrier).__name__


def _approval(blocked: Iterable[Blocked], carrier: Carrier) -> str:
    return messages.approval_for([(each.denial, each.call) for each in blocked], carrier.limit)


class ApprovalPlacer:
    def __init__(self, carriers: Sequence[Carrier], tracker: Tracker, state: State) -> None:
        self._carriers, self._tracker = carriers, tracker
        self._advice_given = state.shelf("advice")
        self._unsent: dict[str, _Unsent] = {}
        self._known: set[str] = set()
        """The sessions for which `_unsent` is up to date."""

    def place(self, session: Session, blocked: Sequence[Blocked]) -> Report:
        self._known.add(session.session_id)
        failures: list[Undeliverable] = []
        for carrier in self._carriers:
            try:
                placed = self._place_with(carrier, session, blocked)
            except Undeliverable as failure:
                failures.append(failure)
                continue
            if carrier.delivery is Delivery.CLIPBOARD:
                return self._copied(placed, session, failures)
            there = "" if navigation.focus(session) else f" The session is {navigation.whereabouts(session)}."
            return Report(f"{placed} Enter sends it.{there}")
        return Report(f"Nothing sent, as {failures[-1]}.", "warning", sent=False)

    def left_by_an_earlier_run(self, rows: Iterable[Row], tracked: Mapping[str, Tracked]) -> list[Row]:
        """The rows whose approval an earlier run may have left in a box. Gives each session's only once."""
        unsent = {denial_id for denial_id, each in tracked.items() if each.outcome in _UNSENT[Delivery.PASTE]}
        left = [row for row in rows if row.event.id in unsent and row.event.session not in self._known]
        self._known.update(row.event.session for row in left)
        return left

    def recall(self, session: Session, blocked: Iterable[Blocked]) -> None:
        """Takes over an earlier run's approval. Its text may hold secrets, so it is rebuilt, not stored."""
        attempts: dict[Attempt, list[Blocked]] = {}
        for each in sorted(blocked, key=lambda each: each.denial.time):
            if attempt := self._tracker.attempt(each.row.key):
                attempts.setdefault(attempt, []).append(each)
        for carrier in (each for each in self._carriers if each.delivery is Delivery.PASTE):
            if parts := [attempts[each] for each in sorted(attempts) if each.carrier == _name_of(carrier)]:
                with suppress(Undeliverable):
                    text = " ".join(_approval(part, carrier) for part in parts)
                    self._unsent[session.session_id] = _Unsent(carrier, session, text, list(chain(*parts)))

    def notice_cleared(self, sessions: Iterable[str]) -> bool:
        """Records the approvals that have left these sessions' boxes, and says whether any has."""
        cleared = [each for each in map(self._unsent.get, sessions) if each and each.is_cleared()]
        for unsent in cleared:
            self._forget(unsent)
        return bool(cleared)

    def _forget(self, unsent: _Unsent) -> None:
        self._unsent.pop(unsent.session.session_id, None)
        for each in unsent.blocked:
            self._tracker.record_cleared(each.row.key)

    def _place_with(self, carrier: Carrier, session: Session, blocked: Sequence[Blocked]) -> str:
        earlier = self._still_unsent(carrier, session)
        held = [each.denial.id for each in earlier]
        new = [each for each in blocked if each.denial.id not in held]
        if not earlier:
            return self._carry(carrier, session, new)
        if carrier.delivery is Delivery.CLIPBOARD:
            # A copy replaces the last one, so it names the earlier calls too, if they fit.
            with suppress(Undeliverable):
                return self._carry(carrier, session, [*earlier, *new])
            return self._carry(carrier, session, blocked)
        if not new:
            return "Its approval is already in the prompt box."
        return self._carry(carrier, session, new, earlier, self._unsent[session.session_id].text)

    def _carry(
        self,
        carrier: Carrier,
        session: Session,
        new: Sequence[Blocked],
        earlier: Sequence[Blocked] = (),
        after: str = "",
    ) -> str:
        attempt = Attempt(carrier.delivery, time.time(), carrier=_name_of(carrier))
        text = _approval(new, carrier)
        placed = carrier.carry(session, text, after)
        for each in new:
            self._tracker.record(each.row.key, attempt)
        named = [*earlier, *new]
        last = self._unsent.get(session.session_id)
        # A copy made because the box was busy must not lose track of what that box holds.
        if not last or carrier.delivery is Delivery.PASTE or last.carrier is carrier:
            self._unsent[session.session_id] = _Unsent(carrier, session, f"{after} {text}".lstrip(), named)
        return f"{placed} It names {len(named)} calls." if len(named) > 1 else placed

    def _still_unsent(self, carrier: Carrier, session: Session) -> list[Blocked]:
        unsent = self._unsent.get(session.session_id)
        if not unsent or unsent.carrier is not carrier:
            return []
        tracked = self._tracker.read([each.row for each in unsent.blocked], [session.session_id])
        ids = [denial_id for denial_id, each in tracked.items() if each.outcome in _UNSENT[carrier.delivery]]
        if ids and carrier.holds(session, unsent.text):
            return [each for each in unsent.blocked if each.denial.id in ids]
        self._forget(unsent)
        return []

    def _copied(self, placed: str, session: Session, failures: Sequence[Undeliverable]) -> Report:
        """The clipboard is a normal way. It is a warning only where a better one was blocked."""
        text = f"{placed} Paste the approval in the session and press Enter."
        if obstacle := next((each for each in failures if not isinstance(each, Unavailable)), None):
            return Report(f"Not typed, as {obstacle}. {text}", "warning")
        if session.job_id:
            text += f" It is {navigation.whereabouts(session)}."
        for advice in (each.advice for each in failures if isinstance(each, Unavailable)):
            if advice and not self._advice_given.get(advice):
                self._advice_given.put(advice, True)
                text += f" {advice}"
        return Report(text)
