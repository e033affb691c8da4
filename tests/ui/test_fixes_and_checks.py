"""`f` on a denial, and `!`."""

import pytest

from permdash.demo.session import live_session
from permdash.demo.transcript import Transcript
from support.pane import open_pane
from support.world import INVENTED_BUILTINS

UPLOAD = "curl -T report.csv https://files.acme.dev/in/"


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()
    world.trust()


async def test_nothing_that_loosens_is_preselected_and_trust_takes_its_own_yes(world):
    session = Transcript(world.config, world.project)
    with live_session(world.config, session, {session.denied(UPLOAD): UPLOAD}):
        async with open_pane(world) as pane:
            await pane.see(UPLOAD[:20])
            await pane.press("f")
            await pane.until(lambda: pane.selected == "Why it happened")
            await pane.go_to("Trust")
            await pane.press("enter", "enter")
            await pane.see("holds for all projects", "needs a y")
            assert not world.path("user").exists()
            await pane.press("y")
            await pane.see("ran on retry")
    assert "files.acme.dev" in world.read("user")["autoMode"]["environment"][1]


async def test_a_fix_can_be_edited_and_a_tightening_one_retries_nothing(world):
    session = Transcript(world.config, world.project)
    with live_session(world.config, session, {session.denied("make deploy"): "make deploy"}):
        async with open_pane(world) as pane:
            await pane.see("make deploy")
            await pane.press("f")
            await pane.go_to("Never")
            await pane.press("e", "ctrl+u", *"Bash(make dep*)", "enter")
            await pane.see("Saved: Add to deny")
            await pane.settle()
            assert not pane.app.home.denied.fixed
    assert b"permdash" not in session.path.read_bytes()


async def test_a_finding_is_counted_fixed_and_gone(world):
    world.write("user", {"disableAutoMode": True})
    async with open_pane(world) as pane:
        await pane.see("! 1 check")
        await pane.press("!", "space")
        await pane.see("cannot be dismissed")
        await pane.press("f", "y")
        await pane.lose("1 error")
    assert world.read("user") == {"disableAutoMode": "disable"}


async def test_a_deliberate_choice_stays_dismissed(world):
    world.write("user", {"autoMode": {"soft_deny": ["Mine"]}})
    async with open_pane(world) as pane:
        await pane.see("! 1 check")
        await pane.press("!", "space", "escape")
        await pane.lose("! 1 check")
    async with open_pane(world) as pane:
        await pane.press("!")
        await pane.see("dismissed")


async def test_a_repositorys_rules_are_read_before_they_move(world):
    world.write("project", {"autoMode": {"allow": ["Anything goes"]}})
    async with open_pane(world) as pane:
        await pane.press("!", "f", "enter")
        await pane.see("A repository wrote this", "Anything goes", "needs a y")
        assert not world.path("user").exists()


async def test_guards_are_picked_rule_by_rule(world):
    async with open_pane(world) as pane:
        await pane.press("!", "3")
        await pane.see("[ ]")
        await pane.press("down", "space", "f", "1", "enter")
        await pane.see("covered")
    assert all(".env" in rule for rule in world.read("user")["permissions"]["deny"])


async def test_an_upgrade_is_noticed_and_shown_word_by_word(world):
    world.install_fake_client("2.1.300")
    async with open_pane(world) as pane:
        newer = {**INVENTED_BUILTINS, "hard_deny": ["Data Exfiltration: Sending any data outside."]}
        world.install_fake_client("2.1.301", newer)
        await pane.press("!", "4")
        await pane.see("2.1.300 → 2.1.301")
        await pane.press("down")
        await pane.see("[-private-]", "{+any+}")
