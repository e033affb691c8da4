"""Preset deny and ask rules, picked one by one."""

from collections.abc import Container, Iterable, Sequence

from permdash.checks.presets import Guard, Preset, presets
from permdash.editing import permission_edits
from permdash.settings.places import Scope
from permdash.ui.editing.review import propose
from permdash.ui.editing.scopes import file_options
from permdash.ui.frame.browser import Browser
from permdash.ui.frame.dialogs import Picker
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, caution, para
from permdash.ui.widgets.rows import Item, PlainItem

_COVERED = "Your rules cover this already."


class GuardsRow(PlainItem):
    """A preset, or one of its guards."""

    def __init__(self, key: str, line: Line, detail: Sequence[Para], guards: Iterable[Guard]) -> None:
        super().__init__(key, line, detail)
        self.lacking = [guard for guard in guards if not guard.covered]


def _preset_row(preset: Preset) -> GuardsRow:
    covered = Span(f"{sum(guard.covered for guard in preset.guards)} of {len(preset.guards)}", "muted")
    detail = [para(preset.summary), GAP, para("Press space to pick all that you lack.", "muted")]
    return GuardsRow(preset.name, Line([Span(preset.name, "strong")], [covered]), detail, preset.guards)


class GuardRow(GuardsRow):
    def __init__(self, guard: Guard, picked: Container[Guard]) -> None:
        self._guard, self._picked = guard, picked
        adds = [para(f"Adds to {guard.behavior}:"), *(para(rule, "code") for rule in guard.rules)]
        remarks = [caution("It does not cover the PowerShell tool.")] if guard.misses_powershell else []
        line = Line([Span(guard.title)], [Span("covered" if guard.covered else guard.behavior, "muted")])
        super().__init__(guard.title, line, ([para(_COVERED)] if guard.covered else adds) + remarks, [guard])

    def lines(self) -> Sequence[Line]:
        box = Span("[x] ", "key") if self._guard in self._picked else Span("[ ] ", "muted")
        ((left, right),) = super().lines()
        return [Line([Span(" ✓  ", "good") if self._guard.covered else box, *left], right)]


class Guards(Browser[Sequence[Item]]):
    BINDINGS = [
        key("space", "pick", "pick", "Pick the guard, or all of a preset"),
        key("f,a", "add", "add", "Add the picked guards, or the selected one"),
    ]
    HINTS = ("pick", "add", "undo")

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._picked: set[Guard] = set()

    def load(self) -> Sequence[Item]:
        rows: list[Item] = []
        for preset in presets(self.services.matcher_for()):
            rows += _preset_row(preset), *(GuardRow(guard, self._picked) for guard in preset.guards)
        return rows

    def _lacking(self, among: Container[Guard]) -> list[Guard]:
        rows = (row for row in self.loaded or () if isinstance(row, GuardRow))
        return [guard for row in rows for guard in row.lacking if guard in among]

    def status(self) -> Sequence[Span]:
        picked = len(self._lacking(self._picked))
        return [Span(f"{picked} picked" if picked else "ready-made deny and ask rules", "muted")]

    def _selected_guards(self) -> set[Guard]:
        if guards := self.chosen(GuardsRow).lacking:
            return set(guards)
        raise Refusal(_COVERED)

    def action_pick(self) -> None:
        guards = self._selected_guards()
        (self._picked.difference_update if guards <= self._picked else self._picked.update)(guards)
        self.show_items()
        self.action_move(1)

    async def action_add(self) -> None:
        guards = self._lacking(self._picked) or self._lacking(self._selected_guards())
        rules = [(guard.behavior, rule) for guard in guards for rule in guard.rules]

        async def add_to(scope: Scope) -> None:
            setup = (await self.app.settings()).setup
            await propose(self.app, permission_edits.add(setup, scope, rules), self._unpick)

        about = [para(rule, "code") for _, rule in rules]
        await self.app.push_screen(Picker("Add to which file?", file_options(add_to), about))

    async def _unpick(self) -> None:
        self._picked.clear()
