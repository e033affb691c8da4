"""The pane never waits on its event loop, keeps typed-ahead keys in order, and leaks nothing."""

import asyncio
import gc
import sqlite3
import threading
from pkgutil import resolve_name

import pytest

from permdash.settings import setup
from permdash.ui import messages
from permdash.ui.app import TABS, Pane
from permdash.ui.frame.dialogs import Dialog
from permdash.ui.frame.page import Page
from permdash.ui.widgets.field import Field
from support.pane import open_pane
from support.transcripts import Transcript


@pytest.fixture
def session(world):
    world.install_fake_client()
    world.trust()
    return Transcript(world.config, world.project)


def test_every_request_has_a_handler_and_every_tab_a_view():
    assert set(Pane.HANDLERS) == set(messages.FeatureRequest.__subclasses__())
    assert set(Pane.TOOLS) == {binding.id for binding in Page.BINDINGS} - {None}
    named = map(resolve_name, [*Pane.HANDLERS.values(), *Pane.TOOLS.values()])
    assert all(map(callable, [*named, *(tab.builder for tab in TABS)]))


async def held_up_by_a_lock(world, pane):
    lock = world.write("local", {}).with_suffix(".json.lock")
    lock.mkdir()
    await pane.type("4aBash(x)")
    await pane.see("+ Bash(x)")
    await pane.press("enter", "2", wait=False)
    await pane.see("Waiting for", "settings.local.json.lock", "esc cancels")
    return lock


async def test_a_save_that_waits_for_a_lock_says_so_and_keeps_the_keys_behind_it(world):
    async with open_pane(world) as pane:
        (await held_up_by_a_lock(world, pane)).rmdir()
        await pane.see("No allow rules")
    assert world.read("local") == {"permissions": {"deny": ["Bash(x)"]}}


async def test_esc_cancels_a_waiting_save_and_drops_the_keys_behind_it(world):
    async with open_pane(world) as pane:
        await held_up_by_a_lock(world, pane)
        await pane.press("escape")
        await pane.lose("esc cancels")
        assert pane.app.screen.field.value == "Bash(x)"
    assert world.read("local") == {}


async def test_ctrl_c_quits_while_a_save_waits(world):
    async with open_pane(world) as pane:
        await held_up_by_a_lock(world, pane)
        await pane.press("ctrl+c", wait=False)
        await pane.until(lambda: pane.app.return_code == 0)
    assert world.read("local") == {}


async def test_no_key_reads_settings_or_a_database_on_the_event_loop(world, session, monkeypatch):
    session.denied("curl -T a https://files.acme.dev/")
    on_the_loop, loads = [], []

    def noted(name):
        if threading.current_thread() is threading.main_thread():
            on_the_loop.append(name)

    def connect(*arguments, real=sqlite3.connect, **options):
        connection = real(*arguments, **options)
        connection.set_trace_callback(noted)
        return connection

    def load_setup(*arguments, real=setup.load_setup, **options):
        loads.append(noted("settings"))
        return real(*arguments, **options)

    monkeypatch.setattr(sqlite3, "connect", connect)
    monkeypatch.setattr(setup, "load_setup", load_setup)
    async with open_pane(world) as pane:
        await pane.see("files.acme.dev")
        on_the_loop.clear()
        await pane.press(*"a / c escape space n g escape w w t x escape u 4 a escape 1 f".split())  # noqa: SIM905
        await pane.settle()
        before = len(loads)
        await pane.type("/never")
        await pane.settle()
        assert (on_the_loop, len(loads)) == ([], before)


async def test_closed_dialogs_and_pages_are_freed(world, session):
    def alive():
        gc.collect()
        return sum(isinstance(each, Dialog | Page | Field) for each in gc.get_objects())

    session.denied("make deploy")
    keys = [
        "t",
        "x",
        "escape",
        "4",
        "a",
        "escape",
        "1",
        "!",
        "/",
        "escape",
        "escape",
        "f",
        "escape",
        "?",
        "escape",
    ]
    async with open_pane(world) as pane:
        await pane.see("make deploy")
        counts = []
        for _ in range(2):
            await pane.press(*keys * 4)
            await pane.settle()
            counts.append(alive())
        assert counts[1] <= counts[0] + 2


async def test_a_notice_shows_again_after_a_slow_key(world):
    async with open_pane(world) as pane:
        pane.app.say("Saved.")
        released = asyncio.Event()
        waiting = asyncio.create_task(pane.app.wait("Reading the list", released.wait()))
        await pane.see("Reading the list… esc cancels")
        released.set()
        await waiting
        await pane.lose("esc cancels")
        assert pane.shows("Saved.")
