"""The Allow, Ask and Deny tabs: what can be done to their rules."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from permdash.checks.breadth import breadth_cautions
from permdash.editing import group_edits
from permdash.phrases import count
from permdash.rules.groups import RuleGroup
from permdash.rules.permissions import BEHAVIORS
from permdash.settings.places import Scope
from permdash.ui.editing import drafts
from permdash.ui.editing.scopes import file_options
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Option, Picker
from permdash.ui.frame.page import Page, open_home_tab
from permdash.ui.messages import ReplayRule, ShowPermissionRule
from permdash.ui.rules.listing import RuleBrowser
from permdash.ui.rules.rows import PermissionRow
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import para


class PermissionsTab(RuleBrowser):
    BINDINGS = [
        key("m", "relocate", "move", "Move the rule to another list or file"),
        key("space", "mark", "mark", "Mark the rule, to delete or move several at once"),
        key("A", "mark_all", "mark all", "Mark every rule in the list that you can edit"),
        key("p", "replay", "replay", "Replay the rule over the last seven days"),
        key("G", "promote", "promote", "Move the listed rules that several projects hold to your user file"),
    ]

    def entry_hints(self) -> Sequence[str]:
        if self._marked:
            return ["delete", "relocate", "mark", "mark_all"]
        own = ["edit", "delete"] if self.is_own_entry_selected() else []
        selected = ["replay", "sort"] if self.rows.selected else []
        more = ["relocate", "mark"] if own else []
        first = ["promote", "projects", *own] if self._all_projects else ["add", *own, "projects"]
        return [*first, "test", *selected, *more, "undo", "find"]

    def _own_row(self) -> PermissionRow:
        self.editable("Select a rule first.")
        return self.chosen(PermissionRow)

    def _targets(self) -> list[RuleGroup]:
        return [row.group for row in self._all if row.key in self._marked] or [self._own_row().group]

    def action_mark(self) -> None:
        self._marked ^= {self._own_row().key}
        self.action_move(1)
        self.post_message(self.Changed())

    def action_mark_all(self) -> None:
        self._marked |= {row.key for row in self._listed if row.file.scope.editable}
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
        row = self._own_row()
        if len(row.group.copies) > 1:
            await self.write(drafts.EveryCopy(row.group))
        else:
            await self.write(drafts.Permission(self.behavior, row.file.scope, row.rule), row.setup)

    async def action_delete(self) -> None:
        await self.propose(group_edits.delete(self._targets()))

    async def action_promote(self) -> None:
        if not self._all_projects:
            raise Refusal("Press P first, to see which rules several projects hold.")
        if self._marked:
            await self._promote(self._targets())
        else:
            await self._promote(group_edits.common_rules([row.group for row in self._listed]))

    async def _promote(self, groups: Sequence[RuleGroup]) -> None:
        edit = group_edits.promote(self.setup, groups)
        moving = (group.copies[0].rule for group in groups if not group_edits.why_not_promotable(group))
        await self.propose(replace(edit, cautions=(*breadth_cautions(moving), *edit.cautions)))

    async def action_relocate(self) -> None:
        groups = self._targets()

        async def move(behavior: str | None, scope: Scope | None) -> None:
            if self._all_projects and scope is Scope.USER:
                await self._promote(groups)
            else:
                await self.propose(group_edits.move(groups, behavior, scope))

        lists = [
            Option(f"{name} list", partial(move, name, None)) for name in BEHAVIORS if name != self.behavior
        ]
        held = {copy.rule.file.scope for group in groups for copy in group.copies}
        files = reversed(file_options(partial(move, None), [scope for scope in Scope if held != {scope}]))
        about = [para(group.text, "code") for group in groups]
        await self.app.push_screen(Picker(f"Move {count(len(groups), 'rule')} to…", [*lists, *files], about))

    async def action_shift(self, by: int) -> None:
        if self._all_projects or self._order:
            raise Refusal(
                "A rule moves within its file only while one project's rules are listed as written."
            )
        await super().action_shift(by)

    def action_replay(self) -> None:
        self.app.request(ReplayRule(self.chosen(PermissionRow, "Select a rule first.").rule))


async def show_rule(app: BaseApp, request: ShowPermissionRule) -> None:
    rule = request.rule
    await app.reread_settings()
    if rule.file.scope.in_repository and Path(request.project) != app.services.places.project:
        page = Page.titled(
            rule.behavior.title(), partial(PermissionsTab, project=request.project), rule.behavior
        )
        await app.push_screen(page)
        await page.until_ready()
        tab = page.browser
    else:
        tab = await open_home_tab(app, rule.behavior)
    cast(PermissionsTab, tab).select_rule(rule)
