"""Which rule decides a call, answered as it is typed."""

import asyncio
from collections.abc import Iterable

from textual import work
from textual.widget import Widget

from permdash.claude.modes import MODES
from permdash.live.settings import Snapshot
from permdash.rules.matcher import Matcher, call_from_text
from permdash.ui.calls.rows import DECISIONS
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Dialog
from permdash.ui.messages import Announcement, SettingsChanged
from permdash.ui.widgets.choice import Choice
from permdash.ui.widgets.field import Field
from permdash.ui.widgets.keys import key
from permdash.ui.widgets.markup import GAP, Para, Span, field, para
from permdash.ui.widgets.prose import Prose

_TOOLS = ("Bash", "Read", "Edit", "Write", "WebFetch", "other")
_INVITATION = "Type a command, path or URL. For another tool, type its name, then its input."


class Tester(Dialog):
    BINDINGS = [
        key("shift+tab", "next_tool", "tool", "Choose the tool"),
        key("ctrl+o", "next_mode", "mode", "Choose the permission mode"),
    ]
    HINTS = ("next_tool", "next_mode", "close")

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(f"Test a call in {snapshot.setup.places.project.name}")
        self._matcher = snapshot.matcher
        self._tool = Choice("Tool", _TOOLS, "Bash")
        self._mode = Choice("Mode", MODES, snapshot.matcher.start.mode)
        self._choices = Prose(classes="choices")
        self.field = Field("", self._answer, placeholder="git push origin main")

    def controls(self) -> Iterable[Widget]:
        return self._choices, self.field

    def on_mount(self) -> None:
        self.set_focus(self.field)
        self._answer()

    def announced(self, news: Announcement) -> None:
        if isinstance(news, SettingsChanged):
            self._matcher = news.snapshot.matcher
            self._answer()

    def action_next_tool(self) -> None:
        self._tool.advance()
        self._answer()

    def action_next_mode(self) -> None:
        self._mode.advance()
        self._answer()

    @work(exclusive=True)
    async def _answer(self) -> None:
        mode = Para([Span(self._mode.value, "accent")], Span("Mode  ", "muted"))
        self._choices.show([self._tool.paragraph(), mode], anew=False)
        tool, text = self._tool.value, self.field.value
        if tool == "other":
            tool, _, text = text.strip().partition(" ")
        answer = [para(_INVITATION, "muted")]
        if self.field.value.strip():
            answer = await asyncio.to_thread(_answer, self._matcher, tool, text or "{}", self._mode.value)
        self.prose.show(answer)


async def open_tester(app: BaseApp) -> None:
    await app.push_screen(Tester(await app.settings()))


def _answer(matcher: Matcher, tool: str, text: str, mode: str) -> list[Para]:
    try:
        call = call_from_text(tool, text)
        verdict = matcher.decide(call, mode=mode)
    except ValueError as error:
        return [para(str(error), "warning")]
    mark, words, role = DECISIONS[verdict.decision]
    paragraphs = [para(f"{mark} {words}", role), para(verdict.why)]
    if rule := verdict.rule:
        paragraphs += field("Rule", rule.text, "code"), field("File", rule.file.brief_name)
    if mode == matcher.start.mode and (other := matcher.other_answer(call)):
        paragraphs.append(para(other, "muted"))
    for part in verdict.parts if len(verdict.parts) > 1 else ():
        mark, words, role = DECISIONS[part.decision]
        by = f"{words}: {part.rule.text} in {part.rule.file.brief_name}" if part.rule else part.why
        command = Para([Span(part.text, "code")], Span(f"{mark} ", role))
        paragraphs += GAP, command, Para([Span(by, "muted")], Span("  "))
    return paragraphs
