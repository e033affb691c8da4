"""`f`: why a call was decided as it was, and the rules that would change that."""

from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path

from permdash.denials.explanation import Prospect
from permdash.denials.model import Denial
from permdash.editing.preview import Consequence
from permdash.fixes.choosing import Suggestions, suggest
from permdash.live.services import CallDetail
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.settings.edits import CannotEdit
from permdash.ui import messages
from permdash.ui.calls.call_list import rule_request
from permdash.ui.calls.detail import detail
from permdash.ui.calls.marks import mark_seen
from permdash.ui.calls.rows import CallRow
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import save_or_review
from permdash.ui.fixes.rows import NUMBERS, Numbered, Offer, Once, Withheld, draft_of
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import Line, Span
from permdash.ui.widgets.rows import Item, PlainItem


class Fixes(Browser[Sequence[Item]]):
    BINDINGS = [
        key(
            "1",
            "number(1)",
            "choose",
            "Select a fix by its number; again for another of that kind",
            shown="1–8",
        ),
        *(alias(str(number), f"number({number})") for number in NUMBERS.values()),
        key("enter", "open", "apply", "Save the fix, and retry the call if it loosens"),
        key("s", "save", "save only", "Save the fix without retrying"),
        key("e", "edit", "edit rule", "Edit the fix or choose its file; on the cause, go to its rule"),
        key("p", "replay", "replay", "Replay the fix's rule over the last seven days"),
    ]

    def __init__(self, row: CallRow, call: CallDetail, found: Suggestions, name: TabName) -> None:
        super().__init__(name)
        self._row, self._call, self._found = row, call, found

    def load(self) -> Sequence[Item]:
        setup, verdict = self.services.snapshot_of(self._row.event.project).setup, self._call.explanation
        numbered: list[Numbered] = [Offer(fix, setup) for fix in self._found.fixes]
        numbered += (Withheld(place, why) for place, why in self._found.withheld.items())
        if isinstance(self._row.event, Denial) and verdict.prospect is not Prospect.NEVER:
            numbered.append(Once())
        elif isinstance(self._row.event, Denial) and numbered:
            numbered.append(Withheld(None, verdict.headline))
        # The cause comes first, so nothing that loosens is ever preselected.
        cause = PlainItem(
            "why", Line([Span("  Why it happened", "strong")]), detail(self._row, self._call, "")
        )
        return [cause, *sorted(numbered, key=attrgetter("number"))]

    def items(self, loaded: Sequence[Item]) -> Sequence[Item]:
        self.rows.styles.max_height = len(loaded)
        return self.matching(loaded)

    def hints(self) -> Sequence[str]:
        selected = self.rows.selected
        if isinstance(selected, Offer):
            replay = ["replay"] if selected.fix.place in BEHAVIORS else []
            return ["open", "edit", *replay, *(["save"] if selected.fix.loosens else [])]
        choose = ["number(1)"] if len(self.rows.items) > 1 else []
        if isinstance(selected, Numbered):
            return ["open", *choose] if isinstance(selected, Once) else choose
        return [*choose, *(["edit"] if self._call.names_a_rule else [])]

    def status(self) -> Sequence[Span]:
        return [Span(self._row.headline, "code")]

    def action_number(self, number: int) -> None:
        rows = enumerate(self.rows.items)
        places = [index for index, row in rows if isinstance(row, Numbered) and row.number == number]
        if not places:
            raise Refusal("There is no fix with that number here.")
        self.rows.select(next((index for index in places if index == self.rows.cursor + 1), places[0]))

    def _offer(self) -> Offer:
        if isinstance(self.rows.selected, Withheld):
            raise Refusal(self.rows.selected.why)
        return self.chosen(Offer, "Select a rule first, with its number or ↓.")

    async def action_open(self) -> None:
        if isinstance(self.rows.selected, Once):
            await self.app.pop_screen()
            self.app.request(messages.RetryCalls([self._row.row]))
        elif isinstance(self.rows.selected, Numbered):
            await self.action_save(retry=True)
        else:
            await super().action_open()

    async def action_save(self, retry: bool = False) -> None:
        offer = self._offer()
        if isinstance(offer.shown, CannotEdit):
            raise offer.shown
        saved = partial(self._saved, offer.fix.loosens, retry)
        in_view = self.prose.has_in_view(offer.detail()) and not offer.shown.consequences
        catch = offer.draft.warnings or [Consequence(f"{offer.fix.note} {offer.fix.lasts}")]
        await save_or_review(self.app, offer.shown, saved, catch, in_view=in_view)

    async def action_edit(self) -> None:
        project = self._row.event.project
        if not isinstance(self.rows.selected, Numbered) and self._call.names_a_rule:
            await self.app.pop_screen()
            self.app.request(rule_request(self._row.event, self._call))
        else:
            draft = draft_of(self._offer().fix)
            await self.app.push_screen(Editor(draft, Path(project), partial(self._edited, draft)))

    async def _edited(self, draft: Draft) -> None:
        loosens = draft.place is not None and draft.place.value in ("allow", "environment")
        await self._saved(loosens, retry=True)

    def action_replay(self) -> None:
        fix = self._offer().fix
        if fix.place not in BEHAVIORS:
            raise Refusal("This rule is read by the classifier, which permdash never predicts.")
        rule = trial_rule(self._call.snapshot.setup, fix.place, fix.texts[0], fix.scope)
        self.app.request(messages.ReplayRule(rule))

    async def _saved(self, loosens: bool, retry: bool) -> None:
        row, app = self._row.row, self.app
        await app.pop_screen()
        await mark_seen(app, row)
        if loosens and isinstance(row.event, Denial):
            app.services.retries.mark_fixed(row)
            if retry:
                app.say("Saved. Retrying once the session has seen the rule…", "good")
                app.request(messages.RetryCalls([row], unattended=True))


async def open_fixes(app: BaseApp, request: messages.OpenFixes) -> None:
    event = request.row.event
    found = await app.in_thread("Reading the transcript", app.services.inspect, event)
    if not (call := found.context.call):
        raise Refusal("The call is no longer in its transcript.")
    fixes = await app.in_thread(
        "Trying rules", suggest, event, call, found.explanation, found.snapshot.matcher
    )
    await app.push_screen(Page.titled("Fix", partial(Fixes, CallRow(request.row), found, fixes)))
