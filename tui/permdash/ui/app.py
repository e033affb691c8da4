"""The application: it builds the home page, starts the watchers, and routes requests between features."""

import asyncio
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

from textual import work
from textual.screen import Screen

from permdash.live.services import Services
from permdash.phrases import count
from permdash.ui import messages
from permdash.ui.frame.base_app import BaseApp
from permdash.ui.frame.browser import TALL
from permdash.ui.frame.page import Page, Tab
from permdash.ui.frame.terminal import survive_a_closed_terminal
from permdash.ui.frame.themes import DARK, LIGHT, first_theme
from permdash.ui.widgets.header import TabName
from permdash.ui.widgets.keys import alias
from permdash.ui.widgets.markup import Span

_HANG_UP_CHECK_SECONDS = 2.5
TABS = (
    Tab(TabName("denied", "Recently denied", "Denied"), "permdash.ui.denials.tab:DeniedTab"),
    Tab(TabName("allow", "Allow", "Allow"), "permdash.ui.rules.permissions:PermissionsTab"),
    Tab(TabName("ask", "Ask", "Ask"), "permdash.ui.rules.permissions:PermissionsTab"),
    Tab(TabName("deny", "Deny", "Deny"), "permdash.ui.rules.permissions:PermissionsTab"),
    Tab(TabName("auto", "Auto mode", "Auto"), "permdash.ui.auto_mode.tab:AutoModeTab"),
    Tab(TabName("workspace", "Workspace", "Dirs"), "permdash.ui.rules.workspace:WorkspaceTab"),
)


class Home(Page):
    LAST_HINT = "help"

    def corner(self) -> Sequence[Span]:
        severities = [each.severity for each in self.app.checked.open] if self.app.checked else []
        if errors := severities.count("error"):
            return [Span(f"! {count(errors, 'error')}", "bad")]
        if warnings := severities.count("warning"):
            return [Span(f"! {count(warnings, 'check')}", "warning")]
        return ()


class Pane(BaseApp, inherit_bindings=False):
    HANDLERS = {
        messages.GoToSession: "permdash.ui.retry.flow:go_to_session",
        messages.OpenFixes: "permdash.ui.fixes.page:open_fixes",
        messages.OpenGroups: "permdash.ui.history.groups:open_groups",
        messages.ReplayRule: "permdash.ui.history.replay:open_replay",
        messages.RetryCalls: "permdash.ui.retry.flow:retry",
        messages.ShowAutoRule: "permdash.ui.auto_mode.tab:show_rule",
        messages.ShowLabelled: "permdash.ui.history.replay:open_labelled",
        messages.ShowPermissionRule: "permdash.ui.rules.permissions:show_rule",
    }
    TOOLS = {
        "checks": "permdash.ui.checks.page:open_checks",
        "help": "permdash.ui.help.keys:open_help",
        "mod": "permdash.ui.retry.mod_dialog:set_up_mod",
        "palette": "permdash.ui.help.palette:open_palette",
        "redo": "permdash.ui.editing.review:redo",
        "test": "permdash.ui.rules.tester:open_tester",
        "undo": "permdash.ui.editing.review:undo",
    }
    """What can be opened from every page. `Page.BINDINGS` gives each its key."""
    TITLE = "permdash"
    ENABLE_COMMAND_PALETTE = False
    CSS_PATH = "pane.tcss"
    BINDINGS = [alias("ctrl+c", "quit"), alias("ctrl+z", "suspend_process")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (TALL, "-tall")]
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (70, "-medium"), (100, "-wide")]

    def __init__(self, services: Services) -> None:
        # Otherwise Textual turns the terminal's default colours into black on black under NO_COLOR.
        super().__init__(services, ansi_color=True if "NO_COLOR" in os.environ else None)
        self._mod_refreshed = False
        self.animation_level = "none"
        self.register_theme(DARK)
        self.register_theme(LIGHT)
        remembered = services.preferences.get("theme")
        known = remembered if remembered in self.available_themes else None
        self.start_with_theme(first_theme(known, no_color=self.no_color))

    def get_default_screen(self) -> Screen[None]:
        return Home(*TABS)

    def on_ready(self) -> None:
        from permdash.live.feeds import Feeds, Listener

        self.has_painted = True
        gc.freeze()
        gc.enable()
        if sys.platform != "win32" and not self.is_headless:
            self._end_with_the_terminal()
        if aside := self.services.state.set_aside:
            self.say(f"permdash's state was corrupt. It is kept as {aside}.", "warning")
        post = self.post_message
        listener = Listener(
            history=lambda progress: post(messages.HistoryChanged(progress)),
            settings=lambda snapshot: post(messages.SettingsChanged(snapshot)),
            findings=lambda findings, dismissed: post(messages.FindingsChanged(findings, dismissed)),
            activity=lambda activity: post(messages.SessionsChanged(activity)),
            failure=lambda error: self.call_later(_raise, error),
        )
        Feeds(self.services, listener).start()

    async def action_tool(self, name: str) -> None:
        await resolve_name(self.TOOLS[name])(self)

    def on_findings_changed(self) -> None:
        """Start-up is over by now, so there is time to bring an installed mod up to date."""
        if not self._mod_refreshed:
            self._mod_refreshed = True
            self.run_worker(lambda: self.services.retries.mod.refresh(), thread=True)

    def _end_with_the_terminal(self) -> None:
        """Ends in order on a signal, and also where the hang-up of a closed terminal is ignored."""

        def end_if_closed() -> None:
            if not os.isatty(0):
                self.exit()

        for each in signal.Signals:
            if each.name in ("SIGTERM", "SIGHUP") and signal.getsignal(each) != signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(each, self.exit)
        self.set_interval(_HANG_UP_CHECK_SECONDS, end_if_closed)
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh())

    @work
    async def on_text_selected(self) -> None:
        if text := self.screen.get_selected_text():
            self.say(await asyncio.to_thread(lambda: self.services.retries.copy(text)))

    def exit(self, *arguments: Any, **options: Any) -> None:
        self.terminal.restore_title()
        super().exit(*arguments, **options)

    def on_unmount(self) -> None:
        self.services.closed.set()


def _raise(error: Exception) -> None:
    raise error


def run(services: Services) -> None:
    survive_a_closed_terminal()
    pane = Pane(services)
    try:
        pane.run()
    finally:
        services.close()
    if pane.failure:
        raise RuntimeError(pane.failure)
