"""`f`: why a call was decided as it was, and the rules that would change that."""

import asyncio
import time
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from permdash.denials.explanation import Prospect
from permdash.denials.model import Denial
from permdash.editing.preview import Consequence
from permdash.fixes.choosing import Suggestions, suggest
from permdash.live.services import CallDetail
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.ui.calls.rows import EventRow
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import save_or_review
from permdash.ui.fixes.rows import NUMBERS, Numbered, Offer, Once, Withheld, draft_of
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page
from permdash.ui.history.replay import replay_page
from permdash.ui.retry.flow import Retry
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import Line, Span
from permdash.ui.widgets.rows import Item, PlainItem

if TYPE_CHECKING:
    from permdash.ui.denials.tab import Denied

# A running session notices a changed settings file within 1.2 s.
SETTLE_SECONDS = 1.5


class Fixes(Browser):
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

    def __init__(
        self, tab: "Denied", row: EventRow, study: CallDetail, found: Suggestions, name: TabName
    ) -> None:
        super().__init__(name)
        self._tab, self._row, self._study, self._found = tab, row, study, found

    def items(self) -> Sequence[Item]:
        setup, verdict = self.services.snapshot_of(self._row.event.project).setup, self._study.explanation
        numbered: list[Numbered] = [Offer(fix, setup) for fix in self._found.fixes]
        numbered += (Withheld(place, why) for place, why in self._found.withheld.items())
        if isinstance(self._row.event, Denial) and verdict.prospect is not Prospect.NEVER:
            numbered.append(Once())
        elif isinstance(self._row.event, Denial) and numbered:
            numbered.append(Withheld(None, verdict.headline))
        # The cause comes first, so nothing that loosens is ever preselected.
        cause = PlainItem("why", Line([Span("  Why it happened", "strong")]), self._row.detail())
        self.rows.styles.max_height = len(numbered) + 1
        return self.matching([cause, *sorted(numbered, key=attrgetter("number"))])

    def hints(self) -> Sequence[str]:
        selected = self.rows.selected
        if isinstance(selected, Offer):
            replay = ["replay"] if selected.fix.place in BEHAVIORS else []
            return ["open", "edit", *replay, *(["save"] if selected.fix.loosens else [])]
        choose = ["number(1)"] if len(self.rows.items) > 1 else []
        if isinstance(selected, Numbered):
            return ["open", *choose] if isinstance(selected, Once) else choose
        return [*choose, *(["edit"] if self._row.names_a_rule else [])]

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
            await self.pane.pop_screen()
            await Retry(self._tab, self._row).start()
        elif isinstance(self.rows.selected, Numbered):
            await self.action_save(retry=True)
        else:
            await super().action_open()

    async def action_save(self, retry: bool = False) -> None:
        offer = self._offer()
        saved = partial(self._saved, offer.fix.loosens, retry)
        in_view = self.prose.has_in_view(offer.detail()) and not offer.shown.consequences
        catch = offer.draft.warnings or [Consequence(f"{offer.fix.note} {offer.fix.lasts}")]
        await save_or_review(self.pane, offer.shown, saved, catch, in_view=in_view)

    async def action_edit(self) -> None:
        project = self._row.event.project
        if not isinstance(self.rows.selected, Numbered) and self._row.names_a_rule:
            from permdash.ui.jump import go_to_rule

            await self.pane.pop_screen()
            await go_to_rule(self.pane, project, self._study.explanation)
        else:
            draft = draft_of(self._offer().fix)
            await self.pane.push_screen(Editor(draft, Path(project), partial(self._edited, draft)))

    async def _edited(self, draft: Draft) -> None:
        loosens = draft.place is not None and draft.place.value in ("allow", "environment")
        await self._saved(loosens, retry=True)

    async def action_replay(self) -> None:
        fix = self._offer().fix
        if fix.place not in BEHAVIORS:
            raise Refusal("This rule is read by the classifier, which permdash never predicts.")
        rule = trial_rule(self._study.snapshot.setup, fix.place, fix.texts[0], fix.scope)
        await self.pane.push_screen(replay_page(rule))

    async def _saved(self, loosens: bool, retry: bool) -> None:
        tab, row, pane = self._tab, self._row, self.pane
        await pane.pop_screen()
        tab.mark_seen(row)
        if loosens and isinstance(row.event, Denial):
            tab.fixed[row.row.key] = time.monotonic() + SETTLE_SECONDS
            if retry:
                pane.say("Saved. Retrying once the session has seen the rule…", "good")
                tab.meanwhile(Retry(tab, row, unattended=True).start)


async def open_fixes(tab: "Denied", row: EventRow, study: CallDetail) -> None:
    if not study.context.call:
        raise Refusal("The call is no longer in its transcript.")
    found = await asyncio.to_thread(
        suggest, row.event, study.context.call, study.explanation, study.snapshot.matcher
    )
    await tab.pane.push_screen(Page.titled("Fix", partial(Fixes, tab, row, study, found)))
