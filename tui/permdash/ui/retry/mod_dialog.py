"""`i`: shows what the mod is and where it goes, and installs, updates or removes it on `y`."""

import asyncio
from collections.abc import Callable
from functools import partial

from permdash.phrases import short_path
from permdash.retry.mod.installing import ModError, ModStatus
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.dialogs import Question, TextDialog
from permdash.ui.widgets.keys import Refusal
from permdash.ui.widgets.markup import GAP, Para, caution, field, para

_ABOUT = para(
    "With it, r fills a session's prompt box in any terminal, for your Enter to send. "
    "It is one page of JavaScript, and never submits, allows or calls a tool."
)
_INSTALLED = "The mod is installed. Running sessions load it in a few seconds."
_UPDATED = "The mod is up to date. Running sessions take it with /reload-plugins."
_REMOVED = "The mod is removed. r uses tmux or the clipboard."


async def set_up_mod(app: BaseApp) -> None:
    if app.services.demo:
        await app.push_screen(TextDialog("The mod", [_ABOUT, GAP, caution("The demo installs nothing.")]))
        return
    status = await app.in_thread("Looking for the mod", lambda: app.services.retries.mod.status())
    await app.push_screen(_dialog(app, status))


def _dialog(app: BaseApp, status: ModStatus) -> TextDialog:
    mod = app.services.retries.mod
    obstacle = [GAP, caution(f"It cannot run here, as {status.obstacle}.")] if status.obstacle else []
    if status.stale and not obstacle:
        about = [para("The installed copy differs from this permdash's."), GAP, *_places(status, "Writes")]
        return Question("Update the mod?", about, partial(_change, app, "Updating", mod.install, _UPDATED))
    if status.installed:
        about = [para("It is installed. Without it, r uses tmux or the clipboard."), *obstacle, GAP]
        remove = partial(_change, app, "Removing", mod.remove, _REMOVED)
        return Question("Remove the mod?", [*about, *_places(status, "Deletes")], remove)
    if obstacle:
        return TextDialog("The mod", [_ABOUT, *obstacle, GAP, para("r uses tmux or the clipboard instead.")])
    upkeep = para("permdash keeps it up to date; i removes it.")
    about = [_ABOUT, GAP, *_places(status, "Writes"), GAP, upkeep]
    return Question("Install the mod?", about, partial(_change, app, "Installing", mod.install, _INSTALLED))


def _places(status: ModStatus, verb: str) -> list[Para]:
    keys = "enabledPlugins and extraKnownMarketplaces, through claude plugin"
    return [
        field(verb, short_path(status.folder), "code"),
        field("Changes", f"{short_path(status.settings)}: {keys}"),
    ]


async def _change(app: BaseApp, doing: str, change: Callable[[], None], done: str) -> None:
    try:
        await app.wait(f"{doing} the mod", asyncio.to_thread(change))
    except ModError as error:
        raise Refusal(str(error)) from error
    except Refusal as cancelled:
        raise Refusal("No longer waiting, but it may still finish. Press i to see.") from cancelled
    app.say(done, "good")
