"""What interrupts the person most, each kind of act with the rule that would have spared the most."""

import asyncio
import time
from collections.abc import Sequence
from functools import cache, partial

from textual import work

from permdash.denials.model import Event, Row
from permdash.editing.preview import Consequence
from permdash.fixes.model import NoFix, Place
from permdash.fixes.relief import Relief, best_relief
from permdash.history.interruptions import Interruption, interruptions
from permdash.history.recorded import RecordedCalls
from permdash.history.usage import USAGE_SECONDS
from permdash.phrases import age, count
from permdash.settings.edits import Edit
from permdash.ui.calls.call_list import CallList
from permdash.ui.calls.rows import CallRow, shortened
from permdash.ui.editing.review import propose
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.page import Page
from permdash.ui.history.reading import BackgroundReading
from permdash.ui.messages import Announcement, OpenFixes, SettingsChanged
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, bullet, caution, field, para
from permdash.ui.widgets.rows import Item

_LINGER_SECONDS = 0.06
_EXAMPLES = 3
_PLACES_NAMED = 3


class InterruptionRow(Item):
    ENTER_SHOWS_IT = False

    def __init__(self, group: Interruption) -> None:
        self.group, self.key, self.text = group, group.name, group.name
        self.relief: Relief | NoFix | None = None
        """None until it has been worked out."""

    def lines(self) -> Sequence[Line]:
        name = Span(self.group.name, "code", shorten=shortened)
        return [Line([name], [Span(f"{len(self.group.calls):,}", "strong")])]

    def detail(self) -> list[Para]:
        group, newest = self.group, self.group.calls[0][0]
        figures = {"blocked": group.blocked, "asked": group.prompted, "refused by you": group.refused}
        tally = ", ".join(f"{number:,} {what}" for what, number in figures.items() if number)
        projects = list(dict.fromkeys(event.project_name for event, _ in group.calls))
        more = f" and {len(projects) - _PLACES_NAMED} more" if projects[_PLACES_NAMED:] else ""
        return [
            para(f"{tally}; the last {age(time.time() - newest.time)} ago."),
            GAP,
            *self._advice(),
            GAP,
            field("Calls", group.name, "code"),
            *([field("Latest", _act(newest), "code")] if _act(newest) != group.name else []),
            field("Where", ", ".join(projects[:_PLACES_NAMED]) + more),
        ]

    def _advice(self) -> list[Para]:
        if not isinstance(relief := self.relief, Relief):
            return [para(str(relief or "Trying rules…"), "muted")]
        fix, share = relief.fix, f"{relief.spared:,} of {len(self.group.calls):,}"
        # What the classifier makes of a sentence is never predicted.
        lead = "This exception describes" if fix.place is Place.AUTO_ALLOW else "This would have spared"
        removed = [bullet("-", f"ask {fix.removes.text}", "bad")] if fix.removes else []
        return [
            para(f"{lead} {share}:", "good"),
            *(bullet("+", text, "code") for text in fix.texts),
            *removed,
            para(fix.lasts, "muted"),
            *_side_effects([event for event, _ in relief.also]),
        ]


def _side_effects(events: list[Event]) -> list[Para]:
    if not events:
        return [para("It covers no other block or prompt of yours.", "muted")]
    acts = list(dict.fromkeys(map(_act, events)))
    more = [bullet(" ", f"and {len(acts) - _EXAMPLES:,} more", "muted")] if acts[_EXAMPLES:] else []
    examples = (bullet(" ", act, "code") for act in acts[:_EXAMPLES])
    return [caution(f"It also lets through {count(len(events), 'other call')}:"), *examples, *more]


def _act(event: Event) -> str:
    return event.act or event.target


class Interruptions(Browser[Sequence[InterruptionRow]]):
    BINDINGS = [
        key("f", "save", "save rule", "Preview and save the rule that would have spared the most"),
        key("enter", "open", "list them", "List the calls"),
    ]

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._reading = BackgroundReading(self, USAGE_SECONDS)
        self._ranked: list[InterruptionRow] | None = None

    def on_mount(self) -> None:
        self._reading.start(self._rank)

    def announced(self, news: Announcement) -> None:
        if isinstance(news, SettingsChanged):
            self._reading.start(self._rank)

    def _rank(self, calls: RecordedCalls) -> None:
        groups = interruptions(self.services.index, calls, self.services.matcher_for)
        self._ranked = [InterruptionRow(each) for each in groups]
        self.call_later(self.reload_quietly)

    def load(self) -> Sequence[InterruptionRow]:
        return self._ranked or []

    def placeholder(self) -> list[Para]:
        if self._ranked is None:
            return [para("Reading the last 30 days…", "muted")]
        return [para("No block or prompt of the last 30 days would still interrupt you.", "muted")]

    def status(self) -> Sequence[Span]:
        if self._ranked is None:
            return [Span(self._reading.status, "muted")]
        return [Span("what interrupts you most · 30 days", "muted")]

    def hints(self) -> Sequence[str]:
        row = self.rows.selected
        if not isinstance(row, InterruptionRow):
            return ["turn(1)"]
        return [*([] if isinstance(row.relief, NoFix) else ["save"]), "open", "turn(1)", "find"]

    def show_detail(self) -> None:
        super().show_detail()
        if isinstance(row := self.rows.selected, InterruptionRow) and row.relief is None:
            self._advise(row)

    @work(exclusive=True, group="advise")
    async def _advise(self, row: InterruptionRow) -> None:
        # A row that is only passed on the way to another costs nothing.
        await asyncio.sleep(_LINGER_SECONDS)
        row.relief = await asyncio.to_thread(self._relief, row.group)
        self.show_detail()

    def _relief(self, group: Interruption) -> Relief | NoFix:
        others = [call for row in self._ranked or () if row.group is not group for call in row.group.calls]
        try:
            return best_relief(group.calls, cache(self.services.matcher_for), others)
        except NoFix as reason:
            return reason

    async def action_save(self) -> None:
        row = self.chosen(InterruptionRow)
        relief = row.relief = row.relief or await self.app.in_thread("Trying rules", self._relief, row.group)
        if isinstance(relief, NoFix):
            raise Refusal(str(relief))
        warnings = [Consequence(relief.fix.note)]
        if relief.also:
            others = f"It also lets through {count(len(relief.also), 'other call')} that interrupted you"
            warnings.append(
                Consequence(f"{others}, such as {_act(relief.also[0][0])}", needs_confirmation=True)
            )
        await propose(self.app, await self.app.in_thread("Previewing", self._edit, relief), warnings=warnings)

    def _edit(self, relief: Relief) -> Edit:
        return relief.fix.edit(self.services.snapshot_of(relief.project).setup)

    async def action_open(self) -> None:
        group = self.chosen(InterruptionRow).group
        await self.app.push_screen(Page.titled(group.name, partial(InterruptedCalls, group)))


class InterruptedCalls(CallList[Sequence[Item]]):
    BINDINGS = [key("f", "fix", "fix", "Show the fixes for the call")]
    HINTS = ("fix", "open", "find", "copy")

    def __init__(self, group: Interruption, name: TabName) -> None:
        super().__init__(name)
        self._group = group

    def load(self) -> Sequence[Item]:
        return [CallRow(Row(event, 1, seen=True, key=event.id)) for event, _ in self._group.calls]

    def status(self) -> Sequence[Span]:
        return [Span(f"{count(len(self._group.calls), 'call')} in 30 days", "muted")]

    async def action_fix(self) -> None:
        event = self.chosen(CallRow).event
        row = await self.app.in_thread("Reading the list", self.services.index.row_for, event)
        self.app.request(OpenFixes(row))
