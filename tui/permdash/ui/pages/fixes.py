"""`f`: why a call was decided as it was, and the rules that would change that."""

import asyncio
import time
from collections.abc import Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from permdash.denials.explanation import Prospect
from permdash.denials.model import Denial
from permdash.denials.suggesting.fixes import Fix, suggest
from permdash.live.desk import Study
from permdash.rules.editing.preview import Consequence, Preview, preview
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.settings.edits import CannotEdit
from permdash.settings.setup import Setup
from permdash.ui import drafts
from permdash.ui.browser import Browser
from permdash.ui.dialogs.editor import Draft, Editor
from permdash.ui.dialogs.review import Review, commit, describe
from permdash.ui.keys import Refusal, alias, key
from permdash.ui.markup import GAP, Line, Para, Span, caution, para
from permdash.ui.page import Page
from permdash.ui.pages.replay import replay_page
from permdash.ui.retrying import Retry
from permdash.ui.tabs.event_rows import EventRow
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.rows import Item, PlainItem

if TYPE_CHECKING:
    from permdash.ui.tabs.denied import Denied

# A running session notices a changed settings file within 1.2 s.
SETTLE_SECONDS = 1.5
_TRUST = Consequence(
    "The model chose this destination, and the entry holds for all projects. Trust it only if it is yours.",
    grave=True,
)


def _draft(fix: Fix) -> Draft:
    text = "\n".join(fix.texts)
    draft: Draft
    if fix.place in BEHAVIORS:
        draft = drafts.Permission(fix.place, fix.scope, text=text)
    else:
        draft = drafts.AutoRule(fix.place.removeprefix("auto_"), text=text)
    draft.warnings = [_TRUST] if fix.trust else []
    return draft


def _numbered(number: int, title: str, remark: Span) -> Line:
    return Line([Span(f"{number} ", "key"), Span(title)], [remark])


class Offer(PlainItem):
    def __init__(self, number: int, fix: Fix, setup: Setup) -> None:
        effect = Span("loosens", "warning") if fix.loosens else Span("tightens", "good")
        super().__init__(number, _numbered(number, fix.title, effect))
        self.fix, self.draft, self._setup = fix, _draft(fix), setup

    @cached_property
    def shown(self) -> Preview:
        """Raises `CannotEdit`."""
        return preview(self._setup, self.draft.edit(self._setup, self.draft.text))

    def detail(self) -> list[Para]:
        try:
            change = describe(self.shown)
        except CannotEdit as error:
            change = [caution(str(error))]
        return [para(self.fix.note), para(self.fix.lasts, "muted"), GAP, *change]


class Fixes(Browser):
    BINDINGS = [
        key("enter", "open", "apply", "Save the fix, and retry the call if it loosens; 1–9 select a fix"),
        key("s", "save", "save only", "Save the fix without retrying"),
        key("e", "edit", "edit", "Edit the fix, or choose its file"),
        key("p", "replay", "replay", "Replay the fix's rule over the last seven days"),
        *(alias(str(number), f"jump({number})") for number in range(1, 10)),
    ]
    HINTS = ("open", "edit", "replay", "save")

    def __init__(self, tab: "Denied", row: EventRow, study: Study, fixes: list[Fix], name: TabName) -> None:
        super().__init__(name)
        self._tab, self._row, self._study, self._fixes = tab, row, study, fixes
        self._retryable = isinstance(row.event, Denial) and study.explanation.prospect is not Prospect.NEVER

    def items(self) -> Sequence[Item]:
        setup = self.desk.snapshot_of(self._row.event.project).setup
        # The cause comes first, so nothing that loosens is ever preselected.
        rows: list[Item] = [PlainItem("why", Line([Span("  Why it happened", "strong")]), self._row.detail())]
        if self._retryable:
            about: list[Para] = [para("Retry this one call, as r does. No rule changes.")]
            rows.append(PlainItem("once", _numbered(1, "Just this once", Span("no rule", "muted")), about))
        rows += (Offer(number, fix, setup) for number, fix in enumerate(self._fixes, len(rows)))
        self.rows.styles.max_height = len(rows)
        return self.matching(rows)

    def status(self) -> Sequence[Span]:
        return [Span(self._row.headline, "code")]

    def action_jump(self, index: int) -> None:
        if index >= len(self.rows.items):
            raise Refusal("There is no fix with that number.")
        super().action_jump(index)

    def _offer(self) -> Offer:
        return self.chosen(Offer, "Select a fix first, with its number or ↓.")

    async def action_open(self) -> None:
        if self.rows.selected and self.rows.selected.key == "once":
            await self.pane.pop_screen()
            await Retry(self._tab, self._row).start()
        elif isinstance(self.rows.selected, Offer):
            await self.action_save(retry=True)
        else:
            await super().action_open()

    async def action_save(self, retry: bool = False) -> None:
        offer = self._offer()
        saved = partial(self._saved, offer.fix.loosens, retry)
        if offer.shown.consequences or offer.draft.warnings or not self.prose.has_in_view(offer.detail()):
            await self.pane.push_screen(Review(offer.shown, saved, offer.draft.warnings))
        else:
            await commit(self.pane, offer.shown, saved)

    async def action_edit(self) -> None:
        offer = self._offer()
        draft = _draft(offer.fix)
        project = Path(self._row.event.project)
        await self.pane.push_screen(Editor(draft, project, partial(self._edited, draft)))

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


async def open_fixes(tab: "Denied", row: EventRow, study: Study) -> None:
    if not study.context.call:
        raise Refusal("The call is no longer in its transcript.")
    fixes = await asyncio.to_thread(
        suggest, row.event, study.context.call, study.explanation, study.snapshot.matcher
    )
    await tab.pane.push_screen(Page.titled("Fix", partial(Fixes, tab, row, study, fixes)))
