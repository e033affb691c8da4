"""`r`: takes the way that fits a denial, and says which it took."""

import asyncio
import time
from functools import partial
from typing import TYPE_CHECKING

from permdash.claude.calls import Call
from permdash.claude.sessions import Session, live_sessions
from permdash.denials.model import Denial
from permdash.retry import inbox, messages, tmux
from permdash.retry.cautions import WEAKER, cautions_for
from permdash.retry.inbox import Undeliverable
from permdash.retry.outcome import FIRST_OUTCOMES, Carrier
from permdash.retry.route import Route, choose, why_not
from permdash.ui.calls.rows import EventRow, whole_call
from permdash.ui.frame.dialogs import Confirm, Reader
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import GAP, Para, caution, para

if TYPE_CHECKING:
    from permdash.ui.denials.tab import Denied


class Retry:
    def __init__(self, tab: "Denied", row: EventRow, *, unattended: bool = False) -> None:
        """`unattended` is for a retry that no key has just started: it may send a note, and nothing else."""
        self._unattended = unattended
        assert isinstance(row.event, Denial)
        self._tab, self._pane, self._row, self._denial = tab, tab.pane, row, row.event
        self._fixed = row.row.key in tab.fixed

    async def start(self, *, confirmed: Call | None = None, use_inbox: bool = True) -> None:
        """Everything is looked up afresh, also after a question has been answered."""
        await asyncio.sleep(self._tab.fixed.get(self._row.row.key, 0) - time.monotonic())
        was_shown = self._row.study is not None and self._tab.is_selected(self._row)
        _, study = await self._tab.studied(self._row)
        sessions = await asyncio.to_thread(live_sessions, self._tab.services.config_dir)
        session, verdict, call = sessions.get(self._denial.session), study.explanation, study.context.call
        route = choose(self._denial, verdict, session, fixed=self._fixed, inbox=use_inbox)
        if refusal := why_not(route, verdict, session):
            raise Refusal(refusal)
        if self._unattended and route in (Route.RESUME, Route.APPROVAL):
            why = "the session takes no notes" if session else "the session has ended"
            raise Refusal(f"Saved, but not retried: {why}. Press r to go on.")
        if session is None:
            return await self._offer_resume()
        if call is None:
            raise Refusal("Nothing sent: the call is no longer in its transcript.")
        if (
            call != confirmed
            and not self._unattended
            and (cautions := self._cautions(call, route, was_shown))
        ):
            again = partial(self.start, confirmed=call, use_inbox=use_inbox)
            question = Confirm("Retry this call?", [*cautions, GAP, *whole_call(call)], again)
            question.prose.revealed = True
            return await self._pane.push_screen(question)
        if route is Route.NOTE:
            return await self._send_note(session, call)
        return await self._place_approval(session, call)

    def _cautions(self, call: Call, route: Route, was_shown: bool) -> list[Para]:
        in_row = list(call.arguments.values()) == [self._denial.target]
        in_view = (was_shown or in_row) and self._tab.prose.has_in_view(self._row.opening())
        outcome = self._tab.known.outcomes.get(self._denial.id)
        return list(map(caution, cautions_for(self._denial, call, route, outcome, in_view=in_view)))

    async def _offer_resume(self) -> None:
        command = messages.resume_command(self._denial)
        paragraphs = [
            para("Resume it with this command. Once it is live, press r again."),
            GAP,
            para(command, "code"),
            GAP,
            para(await self._pane.copy(command), "muted"),
            caution("Repeat its launch flags, such as --settings: resuming does not restore them."),
        ]
        await self._pane.push_screen(Reader("The session has ended", paragraphs))

    async def _send_note(self, session: Session, call: Call) -> None:
        started = time.time()
        try:
            await asyncio.to_thread(inbox.send, session, messages.note(self._denial, call, fixed=self._fixed))
        except Undeliverable:
            await self.start(use_inbox=False)
            return
        # A note is no approval, so if the call is blocked again the next r offers one.
        self._tab.fixed.pop(self._row.row.key, None)
        self._record(Carrier.NOTE, started, "Sent the session a note that it may try the call again.")

    async def _place_approval(self, session: Session, call: Call) -> None:
        approval, started = messages.approval(self._denial, call), time.time()
        weaker = f" {WEAKER}" if approval.weaker else ""
        try:
            pane = await asyncio.to_thread(tmux.find_pane, session)
            await asyncio.to_thread(tmux.paste, pane, approval.text)
        except Undeliverable as reason:
            copied = await self._pane.copy(approval.text)
            advice = f"Not typed, as {reason}. {copied} Paste the approval there and press Enter.{weaker}"
            self._record(Carrier.CLIPBOARD, started, advice)
            return
        there = "" if await asyncio.to_thread(tmux.focus, pane) else f" in tmux pane {pane.id}"
        self._record(
            Carrier.PASTE, started, f"The approval is in the prompt box{there}. Enter sends it.{weaker}"
        )

    def _record(self, carrier: Carrier, started: float, report: str) -> None:
        self._pane.say(report, "warning" if carrier is Carrier.CLIPBOARD else "plain")
        self._tab.services.retries.record(self._row.row, carrier, started)
        self._tab.known.outcomes[self._denial.id] = FIRST_OUTCOMES[carrier]
        self._tab.mark_seen(self._row)
