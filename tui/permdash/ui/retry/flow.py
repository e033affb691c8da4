"""`r` and `o`: shows what the retry service plans, and says what came of it."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from permdash.claude.calls import Call
from permdash.denials.model import Row
from permdash.retry.navigation import Attach
from permdash.retry.plans import Confirm, Plan, Refuse, Resume, Send
from permdash.ui.calls.detail import whole_call
from permdash.ui.calls.marks import mark_seen
from permdash.ui.frame.base_app import SILENT_WAIT_SECONDS, BaseApp
from permdash.ui.frame.dialogs import Question, TextDialog
from permdash.ui.frame.external import hand_over
from permdash.ui.messages import GoToSession, RetryCalls
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import GAP, Para, caution, field, para

_MOST_BESIDE_THE_ACT = 120


async def retry(app: BaseApp, request: RetryCalls, confirmed: Confirm | None = None) -> None:
    """Of several rows, the first is retried along with those of the others that are still open."""
    if len(request.rows) > 1 and not confirmed:
        gather = partial(app.services.retries.blocked_with, request.rows[0], request.rows)
        request = replace(request, rows=await app.in_thread("Looking for its other blocks", gather))

    def make_plan() -> Plan:
        return app.services.retries.plan(
            request.rows, in_view=request.in_view, confirmed=confirmed, unattended=request.unattended
        )

    async def beside_the_keys() -> None:
        with app.explaining_refusals():
            await _carry_out(app, request, await asyncio.to_thread(make_plan))

    if request.unattended:
        app.run_worker(beside_the_keys())
    else:
        await _carry_out(app, request, await app.in_thread("Looking at the session", make_plan))


async def _carry_out(app: BaseApp, request: RetryCalls, plan: Plan) -> None:
    if isinstance(plan, Refuse):
        raise Refusal(plan.reason)
    if isinstance(plan, Resume):
        await _offer_resume(app, plan.command)
    elif isinstance(plan, Confirm):
        again = partial(retry, app, replace(request, unattended=False), plan)
        title = "Retry this call?" if len(plan.calls) == 1 else f"Retry these {len(plan.calls)} calls?"
        question = Question(title, [*map(caution, plan.cautions), *_shown(request.rows, plan.calls)], again)
        question.prose.revealed = True
        await app.push_screen(question)
    else:
        await _deliver(app, plan)


def _shown(rows: Sequence[Row], calls: Sequence[Call]) -> Iterator[Para]:
    """Each call whole. A long one is headed by its act, which may be far down in it."""
    for number, (row, call) in enumerate(zip(rows, calls, strict=True), 1):
        yield GAP
        if len(calls) > 1:
            yield para(f"Call {number}", "strong")
        if row.event.act and len(call.target) > len(row.event.act) + _MOST_BESIDE_THE_ACT:
            yield field("Likely", row.event.act, "marked")
        yield from whole_call(call)


async def _deliver(app: BaseApp, plan: Send) -> None:
    async with app.delivering:
        # Not `app.wait`: esc cannot take back what may be in the prompt box already.
        delivery = asyncio.ensure_future(asyncio.to_thread(app.services.retries.deliver, plan))
        if not (await asyncio.wait([delivery], timeout=SILENT_WAIT_SECONDS))[0]:
            app.show_activity("Reaching the session…")
            await asyncio.wait([delivery])
            app.show_activity(None)
        report = delivery.result()
        app.say(report.text, report.tone)
    if report.sent:
        await mark_seen(app, *(each.row for each in plan.blocked))


async def _offer_resume(app: BaseApp, command: str) -> None:
    paragraphs = [
        para("Resume it with this command. Once it is live, press r again."),
        GAP,
        para(command, "code"),
        GAP,
        para(await app.copy(command), "muted"),
        caution("Repeat its launch flags, such as --settings: resuming does not restore them."),
    ]
    await app.push_screen(TextDialog("The session has ended", paragraphs))


async def go_to_session(app: BaseApp, request: GoToSession) -> None:
    if app.services.demo:
        raise Refusal("The demo's sessions are invented. Outside it, o goes to the session.")
    way = await app.in_thread("Looking for the session", lambda: app.services.retries.go_to(request.event))
    if not isinstance(way, Attach):
        app.say(way.text, way.tone)
    elif hand_over(app, way.command, way.env) != 0:
        raise Refusal(f"The session could not be attached here. Run claude attach {way.command[-1]}.")
