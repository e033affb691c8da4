"""From a call to the rule that decided it."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from permdash.denials.explanation import Explanation
from permdash.ui.auto_mode.tab import AutoMode
from permdash.ui.frame.page import Page
from permdash.ui.rules.permissions import Permissions
from permdash.ui.widgets.keys import Refusal

if TYPE_CHECKING:
    from permdash.ui.app import Pane


async def go_to_rule(pane: "Pane", project: str, explanation: Explanation) -> None:
    permission, prose = explanation.permission_rule, explanation.auto_rule
    if not permission and not prose:
        raise Refusal("No rule is known to have decided this call.")
    await pane.reread_settings()
    if permission and permission.file.scope.in_repository and Path(project) != pane.services.places.project:
        page = Page.titled(permission.behavior.title(), partial(Permissions, project=project))
        await pane.push_screen(page)
        tab = page.browser
    else:
        tab = await pane.home.open_tab(permission.behavior if permission else "auto")
        tab.step_back()
    if permission and isinstance(tab, Permissions):
        tab.show_rule(permission)
    elif prose and isinstance(tab, AutoMode):
        tab.show_rule(prose)
