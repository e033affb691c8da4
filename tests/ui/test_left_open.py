"""The pane left open: waiting prompts, and the newest item selecting itself."""

import threading
import time

import pytest
from textual import events

from permdash.demo.session import register, register_waiting
from permdash.history.ran import RanCalls
from permdash.ui.denials import listing, selection
from support.pane import open_pane
from support.transcripts import Transcript


@pytest.fixture
def session(world):
    world.install_fake_client()
    transcript = Transcript(world.config, world.project)
    transcript.prompt("go on")
    register(world.config, transcript)
    return transcript


def prompting(world, name, *commands):
    transcript = Transcript(world.config, world.root / name)
    transcript.prompt("go on")
    for command in commands:
        transcript.request(command, message_id="one")
    register(
        world.config,
        transcript,
        status="waiting",
        waitingFor="permission prompt",
        startedAt=time.time() * 1000,
    )
    return transcript


async def test_every_waiting_session_is_a_row_on_top_until_it_is_answered(world, session):
    session.denied("make deploy")
    async with open_pane(world) as pane:
        await pane.see("make deploy")
        infra = prompting(world, "infra", "cd charts && helm uninstall ledger")
        prompting(world, "docs", "rm -rf site")
        await pane.see("▲ 2 waiting", "helm uninstall ledger", "rm -rf site")
        assert pane.position_of("helm uninstall")[1] < pane.position_of("make deploy")[1]
        assert "\a" in pane.written and any("▲ 2 waiting" in text for text in pane.written)
        await pane.press("r")
        await pane.see("never answers a prompt")
        await pane.press("5")
        await pane.see("▲ 2 waiting", "built-ins")
        await pane.press("1")
        register(world.config, infra, status="busy")
        await pane.see("▲ 1 waiting")
        await pane.lose("helm uninstall")


async def test_parallel_calls_leave_a_doubt_that_is_said(world, session):
    prompting(world, "infra", "make one", "make two")
    async with open_pane(world) as pane:
        await pane.see("(probably)", "2 calls are open at once", "Or make two")
        assert pane.screen.count("2 calls are open") == 1


async def test_the_third_block_in_a_row_is_a_waiting_prompt(world, session):
    for command in ("make a", "make b"):
        session.denied(command)
    session.request("make c")
    register_waiting(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("Blocked again", "make c")


async def test_left_alone_the_newest_is_selected_and_in_view(world, session):
    async with open_pane(world) as pane:
        for number in range(12):
            session.denied(f"make step{number}.")
            await pane.until(lambda number=number: f"step{number}." in pane.selected)


async def test_the_newest_is_selected_once_the_person_has_left(world, session):
    session.denied("make first")
    async with open_pane(world) as pane:
        await pane.see("make first")
        await pane.press("j")
        session.denied("make second")
        await pane.see("Denied 2", "make second")
        assert "make first" in pane.selected
        pane.app.post_message(events.AppBlur())
        session.denied("make third")
        await pane.until(lambda: "make third" in pane.selected)


async def test_a_row_that_came_while_steering_is_selected_after_a_pause(world, session, monkeypatch):
    monkeypatch.setattr(listing, "_TICK_SECONDS", 0.05)
    session.denied("make first")
    async with open_pane(world) as pane:
        await pane.see("make first")
        await pane.press("j")
        session.denied("make second")
        await pane.see("make second")
        pane.app.last_input -= selection.STEERING_SECONDS
        await pane.until(lambda: "make second" in pane.selected)


@pytest.mark.parametrize("key", ["r", "R", "f", "y", "space"])
async def test_no_key_acts_on_a_row_that_has_just_selected_itself(world, session, monkeypatch, key):
    monkeypatch.setattr(selection, "READING_SECONDS", 600)
    session.denied("make first")
    async with open_pane(world) as pane:
        await pane.see("make first")
        session.denied("make second")
        await pane.until(lambda: "make second" in pane.selected)
        await pane.press(key, wait=False)
        await pane.see("another row has just been selected", "Denied 2")
        assert not pane.app.clipboard
        await pane.press("j", "y", wait=False)
        await pane.until(lambda: pane.app.clipboard == "make first")


async def test_an_outcome_leaves_the_projects_name_in_the_row(world, session):
    session.denied("make deploy")
    async with open_pane(world, (36, 16)) as pane:
        await pane.see("make deploy", "Unknown rule")
        await pane.press("r")
        await pane.until(lambda: "↻" in pane.selected)
        assert "project" in pane.selected


async def test_what_ran_ends_with_the_newest_call_selected(world, session, monkeypatch):
    """Here it comes with the very last load."""
    session.ran("make older")
    may_end, read = threading.Event(), RanCalls.read

    def read_in_two_parts(ran, config_dir, since, progress, cancelled):
        read(ran, config_dir, since, progress, cancelled)
        may_end.wait(30)
        Transcript(world.root / "later", world.project).ran("make newer")
        read(ran, world.root / "later", since, lambda _: None, cancelled)

    monkeypatch.setattr(RanCalls, "read", read_in_two_parts)
    async with open_pane(world) as pane:
        await pane.press("w")
        try:
            await pane.see("make older", "reading 100%")
        finally:
            may_end.set()
        await pane.until(lambda: "make newer" in pane.selected)
