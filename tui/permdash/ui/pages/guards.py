"""Preset deny and ask rules, picked one by one."""

from collections.abc import Sequence
from functools import partial

from permdash.checks.presets import Guard, Preset, presets
from permdash.rules.editing import permission_edits
from permdash.settings.places import Scope
from permdash.ui.browser import Browser
from permdash.ui.dialogs.dialog import Picker
from permdash.ui.dialogs.review import propose
from permdash.ui.drafts import SCOPE_MEANINGS
from permdash.ui.keys import Refusal, key
from permdash.ui.markup import GAP, Line, Span, para
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.rows import Item, PlainItem


class PresetRow(PlainItem):
    def __init__(self, preset: Preset) -> None:
        self.guards = [guard for guard in preset.guards if not guard.covered]
        covered = Span(f"{len(preset.guards) - len(self.guards)} of {len(preset.guards)}", "muted")
        detail = [para(preset.summary), GAP, para("Press space to pick all that you lack.", "muted")]
        super().__init__(preset.name, Line([Span(preset.name, "strong")], [covered]), detail)


class GuardRow(PresetRow):
    def __init__(self, guard: Guard, picked: bool) -> None:
        self.guards = [] if guard.covered else [guard]
        box = (
            Span(" ✓  ", "good")
            if guard.covered
            else Span("[x] " if picked else "[ ] ", "key" if picked else "muted")
        )
        line = Line([box, Span(guard.title)], [Span("covered" if guard.covered else guard.behavior, "muted")])
        adds = [para(f"Adds to {guard.behavior}:"), *(para(rule, "code") for rule in guard.rules)]
        PlainItem.__init__(
            self, guard.title, line, [para("Your rules cover this already.")] if guard.covered else adds
        )


class Guards(Browser):
    BINDINGS = [
        key("space", "pick", "pick", "Pick the guard, or all of a preset"),
        key("f,a", "add", "add", "Add the picked guards, or the selected one"),
    ]
    HINTS = ("pick", "add", "take_back('undo')")

    def __init__(self, name: TabName) -> None:
        super().__init__(name)
        self._presets: list[Preset] = []
        self._picked: set[Guard] = set()

    def settings_changed(self) -> None:
        self.in_background("presets", lambda: presets(self.desk.snapshot_of().matcher), self._take)

    def _take(self, found: list[Preset]) -> None:
        self._presets = found
        self._picked &= {guard for preset in found for guard in preset.guards}
        self.reload()

    def items(self) -> Sequence[Item]:
        rows: list[Item] = []
        for preset in self._presets:
            rows += PresetRow(preset), *(GuardRow(guard, guard in self._picked) for guard in preset.guards)
        return self.matching(rows)

    def status(self) -> Sequence[Span]:
        return [
            Span(
                f"{len(self._picked)} picked" if self._picked else "what auto mode does not replace", "muted"
            )
        ]

    def _selected_guards(self) -> set[Guard]:
        guards = set(self.chosen(PresetRow, "").guards)
        if not guards:
            raise Refusal("Your rules cover this already.")
        return guards

    def action_pick(self) -> None:
        guards = self._selected_guards()
        self._picked = self._picked - guards if guards <= self._picked else self._picked | guards
        self.reload()
        self.action_move(1)

    async def action_add(self) -> None:
        wanted = self._picked or self._selected_guards()
        guards = [guard for preset in self._presets for guard in preset.guards if guard in wanted]
        rules = [(guard.behavior, rule) for guard in guards for rule in guard.rules]

        async def add_to(scope: Scope) -> None:
            setup = (await self.pane.settings()).setup
            await propose(self.pane, permission_edits.add(setup, scope, rules))

        options = [
            (f"{scope} file", SCOPE_MEANINGS[scope], partial(add_to, scope))
            for scope in reversed(SCOPE_MEANINGS)
        ]
        await self.pane.push_screen(
            Picker("Add to which file?", options, [para(rule, "code") for _, rule in rules])
        )
