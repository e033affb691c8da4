"""`r`: shows what the retry service plans, and says what came of it."""

import asyncio
from dataclasses import replace
from functools import partial

from permdash.retry.plans import Confirm, Plan, Refuse, Resume
from permdash.ui.calls.detail import whole_call
from permdash.ui.calls.marks import mark_seen
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Question, TextDialog
from permdash.ui.messages import GoToSession, RetryCalls
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import GAP, caution, para


async def retry(app: BaseApp, request: RetryCalls, confirmed: Confirm | None = None) -> None:
    def make_plan() -> Plan:
        return app.services.retries.plan(
            request.rows, in_view=request.in_view, confirmed=confirmed, unattended=request.unattended
        )

    async def beside_the_keys() -> None:
        with app.explaining_refusals():
            await _follow(app, request, await asyncio.to_thread(make_plan))

    if request.unattended:
        app.run_worker(beside_the_keys())
    else:
        await _follow(app, request, await app.in_thread("Looking at the session", make_plan))


async def _follow(app: BaseApp, request: RetryCalls, plan: Plan) -> None:
    if isinstance(plan, Refuse):
        raise Refusal(plan.reason)
    if isinstance(plan, Resume):
        await _offer_resume(app, plan.command)
    elif isinstance(plan, Confirm):
        calls = (paragraph for call in plan.calls for paragraph in (GAP, *whole_call(call)))
        again = partial(retry, app, replace(request, unattended=False), plan)
        question = Question("Retry this call?", [*map(caution, plan.cautions), *calls], again)
        question.prose.revealed = True
        await app.push_screen(question)
    else:
        report = await asyncio.to_thread(app.services.retries.deliver, plan)
        app.say(report.text, report.tone)
        if report.sent:
            await mark_seen(app, *request.rows)


async def go_to_session(app: BaseApp, request: GoToSession) -> None:
    report = await app.in_thread("Looking for the session", lambda: app.services.retries.go_to(request.event))
    app.say(report.text, report.tone)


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
