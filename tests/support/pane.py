"""The pane under Textual's pilot, read as plain text."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key

from permdash.live.services import Services
from permdash.ui.app import Pane
from permdash.ui.editing.review import SaveDialog
from permdash.ui.frame.dialogs import Question
from permdash.ui.messages import FindingsChanged, HistoryChanged, SessionsChanged
from permdash.ui.widgets.canvas import Canvas


class Driver:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.written = []
        self.app.terminal._write = self.written.append

    @property
    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    @property
    def is_laid_out(self):
        """`screen` can be read between a list's first row and the layout that makes room for its detail."""
        browser = getattr(self.app.screen, "browser", None)
        return browser is None or not browser.prose.display or bool(browser.prose.size.width)

    @property
    def is_loaded(self):
        browser = getattr(self.app.screen, "browser", None)
        return browser is None or browser.is_current.is_set()

    def shows(self, text):
        return "".join(text.split()) in "".join(self.screen.replace("│", "").split())

    def position_of(self, text, last=False):
        found = [(line.index(text), y) for y, line in enumerate(self.screen.split("\n")) if text in line]
        return found[-1 if last else 0]

    @property
    def selected(self):
        return " ".join(
            " ".join(line[1:].split()) for line in self.screen.split("\n") if line.startswith("▌")
        )

    async def press(self, *keys, wait=True):
        """All at once, as a quick typist would."""
        if wait:
            await self.until(lambda: not self.app.screen_stack[0].built[0].selection.is_fresh)
        for key in keys:
            single = len(key) == 1
            name = _character_to_key(key) if single and not key.isalnum() else key
            self.app.post_message(events.Key(name, key if single else " " if key == "space" else None))
        handled = asyncio.Event()
        self.app.call_later(handled.set)
        await asyncio.wait_for(handled.wait(), 30)
        if wait:
            await self.until(
                lambda: (not self.app.is_busy and self.is_loaded) or not self.app.is_running, "the keys"
            )
        await self.pilot.pause(0)

    async def type(self, text):
        await self.press(*text)

    async def paste(self, text):
        self.app.post_message(events.Paste(text))
        await self.press()

    async def until(self, condition, what="the condition"):
        deadline = time.monotonic() + 20
        while not condition():
            assert self.app.is_running and not self.app.failure, self.app.failure
            assert time.monotonic() < deadline, f"{what} never came:\n{self.screen}"
            await asyncio.sleep(0.005)

    async def see(self, *texts):
        for text in texts:
            await self.until(lambda text=text: self.is_laid_out and self.shows(text), repr(text))

    async def agree(self, until):
        """Accept the open preview or question, page by page, and wait for the text."""
        dialog = self.app.screen
        while self.app.screen is dialog and isinstance(dialog, SaveDialog | Question):
            await self.press("y")
        await self.see(until)

    async def lose(self, text):
        await self.until(lambda: not self.shows(text), f"the end of {text!r}")

    async def go_to(self, text):
        """Select the first row that holds the text."""
        rows = self.app.screen.browser.rows

        def positions():
            drawn = ("".join(s.text for line in item.lines() for s in line.left) for item in rows.items)
            return [index for index, row in enumerate(drawn) if text in row]

        await self.until(positions, f"a row with {text!r}")
        await self.press("home", *["down"] * positions()[0])

    async def assert_up_to_date(self):
        """Drawing everything afresh changes nothing."""
        await self.settle()
        widgets = self.app.screen.query("*")
        await self.until(lambda: not Canvas._outdated)
        before = self.screen
        for canvas in self.app.screen.query(Canvas):
            canvas._drawn = None
        for widget in widgets:
            widget.refresh()
        assert before == self.screen, f"{before}\n{self.screen}"

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(
            lambda: not any(each.is_running and each.group != "input" for each in self.app.workers)
        )
        await self.pilot.pause()


@asynccontextmanager
async def running(services, size=(48, 30), checked=True):
    awaited = {FindingsChanged, SessionsChanged, HistoryChanged} if checked else set()

    def heard(message):
        if not isinstance(message, HistoryChanged) or message.progress.fraction is None:
            awaited.discard(type(message))

    try:
        async with Pane(services).run_test(size=size, message_hook=heard) as pilot:
            driver = Driver(pilot)
            if checked:
                await driver.until(lambda: not awaited and pilot.app.checked, "every watcher's first report")
                await driver.settle()
            yield driver
    finally:
        services.close()


def open_pane(world, size=(48, 30), checked=True):
    """With `checked`, waits until history, sessions and checks are shown, since they come in any order."""
    return running(Services(world.places, world.storage, world.client), size, checked)
