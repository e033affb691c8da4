"""The Allow, Ask and Deny tabs."""

from collections.abc import Container, Hashable, Sequence
from functools import partial
from pathlib import Path
from typing import cast

from permdash.editing import permission_edits
from permdash.live.settings import Snapshot
from permdash.phrases import count
from permdash.rules.describe import describe
from permdash.rules.grammar import review
from permdash.rules.permissions import BEHAVIORS, PermissionRule
from permdash.settings.places import Scope
from permdash.settings.setup import Setup
from permdash.ui.editing import drafts
from permdash.ui.editing.scopes import file_options
from permdash.ui.editing.settings_tab import SettingsRows, SettingsTab, WrittenRow, source_fields
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Option, Picker
from permdash.ui.frame.page import Page, open_home_tab
from permdash.ui.messages import ReplayRule, ShowPermissionRule
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import key
from permdash.ui.widgets.markup import GAP, Line, Para, Span, para
from permdash.ui.widgets.rows import Item

_PURPOSES = {
    "allow": "Calls that match an allow rule run without a prompt, and without auto mode's review.",
    "ask": "Calls that match an ask rule always prompt you, in auto mode too.",
    "deny": "Calls that match a deny rule are blocked, in every mode.",
}


class PermissionRow(WrittenRow):
    __slots__ = ("_marked", "_setup", "rule")

    def __init__(self, setup: Setup, rule: PermissionRule, marked: Container[Hashable]) -> None:
        super().__init__(rule.file, rule.keys, rule.item)
        self._setup, self.rule, self._marked = setup, rule, marked

    def lines(self) -> Sequence[Line]:
        rule = self.rule
        flag = "ignored" if rule.ignored else "suspended" if rule.suspended else None
        flag = flag or ("doubtful" if review(rule.text, rule.behavior).warning else None)
        return [
            self.line(Span("✓ " if self.key in self._marked else "", "key"), flag, ignored=bool(rule.ignored))
        ]

    def detail(self) -> list[Para]:
        rule, verdict = self.rule, review(self.rule.text, self.rule.behavior)
        if verdict.error:
            meaning = [para(f"Write {verdict.suggestion}")] if verdict.suggestion else []
        else:
            meaning = [para(describe(rule.text, rule.behavior, rule.file.scope))]
            meaning += drafts.rule_cautions(self._setup, rule.text, rule.behavior)
        return [para(rule.text, "code"), *meaning, GAP, *source_fields(self._setup, rule.file, rule.ignored)]


class PermissionsTab(SettingsTab):
    BINDINGS = [
        key("m", "relocate", "move", "Move the rule to another list or file"),
        key("space", "mark", "mark", "Mark the rule, to delete or move several at once"),
        key("A", "mark_all", "mark all", "Mark every rule in the list that you can edit"),
        key("p", "replay", "replay", "Replay the rule over the last seven days"),
    ]

    def __init__(self, name: TabName, project: str | None = None) -> None:
        super().__init__(name, project)
        self.behavior = name.id
        self._marked: set[Hashable] = set()

    def entries(self, snapshot: Snapshot) -> Sequence[Item]:
        rules = (rule for rule in snapshot.matcher.rules if rule.behavior == self.behavior)
        return [PermissionRow(snapshot.setup, rule, self._marked) for rule in rules]

    def items(self, loaded: SettingsRows) -> Sequence[Item]:
        if self._marked:
            self._marked &= {row.key for row in loaded.entries}
        return super().items(loaded)

    @property
    def _all(self) -> Sequence[PermissionRow]:
        return cast(Sequence[PermissionRow], self.loaded.entries if self.loaded else ())

    def summary(self) -> str:
        marked = f" · {len(self._marked):,} marked" if self._marked else ""
        return f"{self.setup.places.project.name} · {count(len(self._all), 'rule')}{marked}"

    def entry_hints(self) -> Sequence[str]:
        if self._marked:
            return ["delete", "relocate", "mark", "mark_all"]
        own = ["edit", "delete"] if self.is_own_entry_selected() else []
        selected = ["replay"] if self.rows.selected else []
        more = ["relocate", "mark"] if own else []
        return ["add", *own, "test", *selected, *more, "take_back('undo')", "find"]

    def placeholder(self) -> list[Para]:
        return [
            para(f"No {self.behavior} rules.", "strong"),
            para(_PURPOSES[self.behavior]),
            GAP,
            para("Press a to add one."),
        ]

    def _own_rule(self) -> PermissionRule:
        self.editable("Select a rule first.")
        return self.chosen(PermissionRow).rule

    def _targets(self) -> list[PermissionRule]:
        return [row.rule for row in self._all if row.key in self._marked] or [self._own_rule()]

    def action_mark(self) -> None:
        self._marked ^= {self.editable("Select a rule first.").key}
        self.action_move(1)
        self.post_message(self.Changed())

    def action_mark_all(self) -> None:
        self._marked |= {
            row.key for row in self.rows.items if isinstance(row, PermissionRow) and row.file.scope.editable
        }
        self.show_items()

    def step_back(self) -> bool:
        if super().step_back():
            return True
        had_marks = bool(self._marked)
        self._marked.clear()
        self.show_items()
        return had_marks

    async def action_add(self) -> None:
        await self.write(drafts.Permission(self.behavior, Scope.LOCAL))

    async def action_edit(self) -> None:
        rule = self._own_rule()
        await self.write(drafts.Permission(self.behavior, rule.file.scope, rule))

    async def action_delete(self) -> None:
        await self.propose(permission_edits.delete(self.setup, self._targets()))

    async def action_relocate(self) -> None:
        rules = self._targets()

        async def move(behavior: str | None, scope: Scope | None) -> None:
            await self.propose(permission_edits.move(self.setup, rules, behavior, scope))

        lists = [
            Option(f"{name} list", partial(move, name, None)) for name in BEHAVIORS if name != self.behavior
        ]
        elsewhere = [scope for scope in Scope if any(rule.file.scope is not scope for rule in rules)]
        files = reversed(file_options(partial(move, None), elsewhere))
        about = [para(rule.text, "code") for rule in rules]
        await self.app.push_screen(Picker(f"Move {count(len(rules), 'rule')} to…", [*lists, *files], about))

    def action_replay(self) -> None:
        self.app.request(ReplayRule(self.chosen(PermissionRow, "Select a rule first.").rule))


async def show_rule(app: BaseApp, request: ShowPermissionRule) -> None:
    rule, snapshot = request.rule, await app.reread_settings()
    if rule.file.scope.in_repository and Path(request.project) != app.services.places.project:
        page = Page.titled(
            rule.behavior.title(), partial(PermissionsTab, project=request.project), rule.behavior
        )
        await app.push_screen(page)
        await page.until_ready()
        tab = page.browser
    else:
        tab = await open_home_tab(app, rule.behavior)
    tab.show_items(select=PermissionRow(snapshot.setup, rule, ()).key)
