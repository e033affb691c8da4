"""Showing a change, and saving it once it is confirmed."""

import asyncio
import threading
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from permdash.editing.history import Record, Stack
from permdash.editing.preview import Consequence, Preview
from permdash.editing.saving import save
from permdash.phrases import short_path
from permdash.settings.edits import CannotEdit, Edit
from permdash.ui.editing.preview_text import describe
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Question, TextDialog, Then
from permdash.ui.widgets.keys import Refusal, key
from permdash.ui.widgets.markup import GAP, para

_REPORTS = {
    None: ("Saved", "u undoes it"),
    "undo": ("Undone", "U redoes it"),
    "redo": ("Redone", "u undoes it"),
}


def _takes_a_yes(shown: Preview, warnings: Sequence[Consequence]) -> bool:
    return shown.needs_confirmation or any(each.needs_confirmation for each in warnings)


async def commit(app: BaseApp, shown: Preview, then: Then, replaying: Record | None = None) -> None:
    """Save, then call `then`. Raises `CannotEdit`; either way the pane rereads the files."""
    locks: list[Path] = []
    cancelled = threading.Event()

    def activity() -> str:
        return f"Waiting for {short_path(locks[-1])}, which another program holds" if locks else "Saving"

    saving = partial(save, shown, app.services.history, replaying, waiting=locks.append, cancelled=cancelled)
    try:
        warning = await app.wait(activity, asyncio.to_thread(saving), cancelled)
    finally:
        await app.reread_settings()
    done, hint = _REPORTS[replaying.stack if replaying else None]
    app.say(warning or f"{done}: {shown.plan.edit.title}. {hint}.", "warning" if warning else "good")
    await then()
    if secrets := shown.removed_secrets:
        question = [
            para("That removed a secret, which permdash's undo history still holds."),
            para("Forget the changes that hold it? They cannot be undone then."),
        ]
        forget = partial(asyncio.to_thread, app.services.history.forget_mentions, secrets)
        await app.push_screen(Question("Forget this change?", question, forget))


class SaveDialog(TextDialog):
    BINDINGS = [
        key("enter", "enter", "save", "Save the change"),
        key("y", "save", "save", "Save a change that needs a yes of its own"),
        key("escape,n", "close", "cancel", "Leave the files as they are"),
    ]
    HINTS = ("reveal", "close")

    def __init__(
        self,
        shown: Preview,
        then: Then | None = None,
        warnings: Sequence[Consequence] = (),
        replaying: Record | None = None,
    ) -> None:
        title = shown.plan.edit.title
        super().__init__(
            f"{replaying.stack.title()}: {title}" if replaying else title, describe(shown, warnings)
        )
        self._shown, self._then, self._warnings, self._replaying = shown, then, warnings, replaying
        self.prose.more = f"read on: {'y' if self._needs_confirmation else 'enter'} or ↓"

    @property
    def _needs_confirmation(self) -> bool:
        return _takes_a_yes(self._shown, self._warnings)

    def hints(self) -> Sequence[str]:
        return ["save" if self._needs_confirmation else "enter", *super().hints()]

    async def action_enter(self) -> None:
        if self._needs_confirmation:
            raise Refusal("This one needs a y.")
        await self.action_save()

    async def action_save(self) -> None:
        if not self.has_been_read():
            return
        try:
            await commit(self.app, self._shown, partial(self.finish, self._then), self._replaying)
        except CannotEdit:
            if self.is_active:
                self._shown = await asyncio.to_thread(self.services.preview, self._shown.plan.edit)
                self.prose.show(describe(self._shown, self._warnings))
                self.footer.redraw()
            raise


async def save_or_review(
    app: BaseApp, shown: Preview, then: Then, warnings: Sequence[Consequence], *, in_view: bool
) -> None:
    """A change that is all in view is not shown a second time, unless it takes a yes of its own."""
    if in_view and not _takes_a_yes(shown, warnings):
        await commit(app, shown, then)
    else:
        await app.push_screen(SaveDialog(shown, then, warnings))


async def propose(
    app: BaseApp, edit: Edit, then: Then | None = None, warnings: Sequence[Consequence] = ()
) -> None:
    shown = await app.in_thread("Previewing", app.services.preview, edit)
    await app.push_screen(SaveDialog(shown, then, warnings))


async def _take_back(stack: Stack, app: BaseApp) -> None:
    record = await app.in_thread("Reading the changes", lambda: app.services.history.latest(stack))
    if not record:
        raise Refusal(f"There is nothing to {stack}.")
    try:
        shown = await app.in_thread("Previewing", app.services.preview, record.edit)
    except CannotEdit as error:
        question = [para(str(error)), GAP, para("Forget this change, to reach the ones before it?")]
        forget = partial(asyncio.to_thread, app.services.history.forget, record)
        await app.push_screen(Question(f"Cannot {stack}: {record.edit.title}", question, forget))
    else:
        await app.push_screen(SaveDialog(shown, replaying=record))


undo, redo = partial(_take_back, "undo"), partial(_take_back, "redo")
