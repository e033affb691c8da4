"""`f`: why a call was decided as it was, and the rules that would change that."""

import asyncio
from collections.abc import Sequence
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

from textual import work
from textual.binding import Binding

from permdash.claude.calls import Call
from permdash.denials.act.model import Act
from permdash.denials.model import Denial
from permdash.editing.preview import Consequence
from permdash.fixes.choosing import Suggestions, suggest
from permdash.fixes.coverage import past_blocks_covered
from permdash.fixes.model import Fix, Place
from permdash.live.call_detail import CallDetail
from permdash.rules.permissions import BEHAVIORS, trial_rule
from permdash.settings.edits import CannotEdit
from permdash.ui import messages
from permdash.ui.calls.call_list import rule_request
from permdash.ui.calls.detail import detail
from permdash.ui.calls.marks import mark_seen
from permdash.ui.calls.rows import CallRow, shortened
from permdash.ui.editing.editor import Draft, Editor
from permdash.ui.editing.review import save_or_review
from permdash.ui.fixes.drafts import draft_of
from permdash.ui.fixes.hints import CHOOSE, actions_for, worded
from permdash.ui.fixes.rows import NUMBERS, Numbered, Offer, Once, PreviewedFix, Withheld
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, alias, key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, para
from permdash.ui.widgets.rows import Item, PlainItem

_MOST_PARTS_LISTED = 8


class Offered(NamedTuple):
    found: Suggestions
    steps: dict[Place, list[PreviewedFix]]


class Fixes(Browser[Offered]):
    BINDINGS = [
        key("1", CHOOSE, "choose", "Select a fix by its number; again for a broader one", shown="1–8"),
        *(alias(str(number), f"number({number})") for number in NUMBERS.values()),
        key("enter", "open", "save", "Save the fix; if it loosens, tell the session that it may try again"),
        key("s", "save", "save only", "Save the fix without retrying"),
        key("e", "edit", "edit", "Edit the fix or choose its file; on the cause, go to its rule"),
        key("c", "part", "other part", "Make the fixes for another part of the call"),
        key("p", "replay", "replay", "Replay the fix's rule over the last seven days"),
    ]

    def __init__(
        self, row: CallRow, about: CallDetail, call: Call, found: Suggestions, name: TabName
    ) -> None:
        super().__init__(name)
        self._row, self._about, self._call, self._found = row, about, call, found
        self._chosen_part: Act | None = None
        self._steps: dict[Place, int] = {}
        self._counts: dict[Fix, int] = {}
        self._counted: Suggestions | None = None

    def load(self) -> Offered:
        found, setup = self._found, self.services.snapshot_of(self._row.event.project).setup
        steps = {place: [PreviewedFix.of(fix, setup) for fix in found.steps(place)] for place in Place}
        return Offered(found, {place: fixes for place, fixes in steps.items() if fixes})

    def items(self, loaded: Offered) -> Sequence[Item]:
        if self._counted is not loaded.found:
            self._counted = loaded.found
            self._count(loaded.found)
        numbered: list[Numbered] = [
            Offer(steps, self._steps.get(place, 0), self._counts, self._row.event)
            for place, steps in loaded.steps.items()
        ]
        numbered += (Withheld(place, why) for place, why in loaded.found.withheld.items())
        if isinstance(self._row.event, Denial) and not self._about.is_hopeless:
            numbered.append(Once())
        elif isinstance(self._row.event, Denial) and numbered:
            numbered.append(Withheld(None, self._about.explanation.headline))
        # The cause comes first, so nothing that loosens is ever preselected.
        why = [*self._parts_listed(), *detail(self._row, self._about, "")]
        cause = PlainItem("why", Line([Span("  Why it happened", "strong")]), why)
        return self.matching([cause, *sorted(numbered, key=attrgetter("number"))])

    @work(exclusive=True, group="count")
    async def _count(self, found: Suggestions) -> None:
        services = self.services
        self._counts |= await asyncio.to_thread(
            past_blocks_covered,
            found,
            self._row.event,
            services.index,
            services.matcher_for,
        )
        self.show_detail()

    def _parts_listed(self) -> list[Para]:
        """Once the person is choosing: the parts around the chosen one."""
        if not self._chosen_part:
            return []
        parts = self._found.parts
        at = parts.index(self._chosen_part)
        first = max(0, min(at - 2, len(parts) - _MOST_PARTS_LISTED))
        width = max(20, self.prose.size.width - 4)
        lines = [
            Para(
                [Span(shortened(part.masked, width), "code" if place == at else "muted")],
                Span("▸ " if place == at else "  ", "key"),
            )
            for place, part in enumerate(parts[first : first + _MOST_PARTS_LISTED], first)
        ]
        return [para("The fixes are about this part:", "muted"), *lines, GAP]

    def hints(self) -> Sequence[str]:
        return actions_for(
            self.rows.selected,
            choices=len(self.rows.items) > 1,
            parts=len(self._found.parts) > 1,
            names_a_rule=self._about.names_a_rule,
        )

    def status(self) -> Sequence[Span]:
        parts, acts = self._found.parts, self._found.acts
        if self._chosen_part:
            position = f"{parts.index(self._chosen_part) + 1}/{len(parts)} "
            return [Span(position, "muted"), Span(self._chosen_part.masked, "code", shorten=shortened)]
        return [Span(f"+{len(acts) - 1} " if len(acts) > 1 else "", "muted"), self._row.act_span("code")]

    def action_number(self, number: int) -> None:
        selected = self.rows.selected
        if isinstance(selected, Offer) and selected.number == number:
            self._steps[selected.fix.place] = (selected.at + 1) % len(selected.steps)
        elif all(getattr(row, "number", None) != number for row in self.rows.items):
            raise Refusal("There is no fix with that number here.")
        else:
            # A digit always starts at its narrowest step, so that a habit cannot save a broader one.
            self._steps = {}
        self.show_items(select=number)

    async def action_part(self) -> None:
        parts = self._found.parts
        if len(parts) < 2:
            raise Refusal("This call has only one part.")
        if self._chosen_part:
            at = parts.index(self._chosen_part) + 1
        else:
            # Where the fixes covered several parts at once, the first is also worth seeing alone.
            at = 1 if len(self._found.acts) == 1 else 0
        part, about = parts[at % len(parts)], self._about
        self._found = await self.app.in_thread(
            "Trying rules",
            suggest,
            self._row.event,
            self._call,
            about.explanation,
            about.snapshot.matcher,
            part,
        )
        self._chosen_part, self._steps = part, {}
        self.reload(from_top=True)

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
        if offer.fix.is_starter:
            await self._open_editor(offer.fix, retry)
            return
        if isinstance(offer.shown, CannotEdit):
            raise offer.shown
        saved = partial(self._saved, offer.retries, retry)
        in_view = self.prose.has_in_view(offer.detail()) and not offer.shown.consequences
        catch = [Consequence(f"{offer.fix.note} {offer.fix.lasts}")]
        await save_or_review(self.app, offer.shown, saved, catch, in_view=in_view)

    async def action_edit(self) -> None:
        if not isinstance(self.rows.selected, Numbered) and self._about.names_a_rule:
            await self.app.pop_screen()
            self.app.request(rule_request(self._row.event, self._about))
        else:
            await self._open_editor(self._offer().fix, retry=True)

    async def _open_editor(self, fix: Fix, retry: bool) -> None:
        draft = draft_of(fix)
        edited = partial(self._edited, fix, draft, retry)
        await self.app.push_screen(Editor(draft, Path(self._row.event.project), edited))

    async def _edited(self, fix: Fix, draft: Draft, retry: bool) -> None:
        loosens = draft.place is not None and draft.place.value in ("allow", "environment")
        await self._saved(loosens and fix.retries and isinstance(self._row.event, Denial), retry)

    def action_replay(self) -> None:
        fix = self._offer().fix
        if fix.place not in BEHAVIORS:
            raise Refusal("This rule is read by the classifier, which permdash never predicts.")
        setup = self._about.snapshot.setup
        if rules := [trial_rule(setup, fix.place, text, fix.scope) for text in fix.texts]:
            self.app.request(messages.ReplayRule(rules[0], rules[1:]))
        elif fix.removes:
            self.app.request(messages.ReplayRule(fix.removes))

    async def _saved(self, clears_it: bool, retry: bool) -> None:
        row, app = self._row.row, self.app
        await app.pop_screen()
        await mark_seen(app, row)
        if clears_it:
            app.services.retries.mark_fixed(row)
            if retry:
                app.say("Saved. Retrying once the session has seen the rule…", "good")
                app.request(messages.RetryCalls([row], unattended=True))


class FixPage(Page):
    def bindings_for(self, actions: Sequence[str]) -> list[Binding]:
        rows = self.browser.rows
        return [worded(hint, rows.selected, rows.items) for hint in super().bindings_for(actions)]


async def open_fixes(app: BaseApp, request: messages.OpenFixes) -> None:
    event = request.row.event
    about = await app.in_thread("Reading the transcript", app.services.inspect, event)
    if not (call := about.context.call):
        raise Refusal("The call is no longer in its transcript.")
    found = await app.in_thread(
        "Trying rules", suggest, event, call, about.explanation, about.snapshot.matcher
    )
    await app.push_screen(FixPage.titled("Fix", partial(Fixes, CallRow(request.row), about, call, found)))
