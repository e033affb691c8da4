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
            await pane.see("from all projects", "needs a y")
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
            assert not pane.shows("Retrying")
    assert b"permdash" not in session.path.read_bytes()


async def test_a_finding_is_counted_fixed_and_gone(world):
    world.write("user", {"disableAutoMode": True})
    async with open_pane(world) as pane:
        await pane.see("! 1 error")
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


@pytest.mark.parametrize("label", [None, "Data Exfiltration", "Git Destructive"])
async def test_a_number_always_means_the_same_kind_of_fix(world, label):
    Transcript(world.config, world.project).denied(UPLOAD, label=label)
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f")
        for number, title in enumerate(("Just this once", "Allow", "Tell", "Trust", "Ask", "Never"), 1):
            await pane.press(str(number))
            await pane.see(f"▌{number} {title}")


async def test_a_withheld_fix_says_why_and_saves_nothing(world):
    Transcript(world.config, world.project).denied(UPLOAD, label="Data Exfiltration")
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f", "2", "enter", "s")
        await pane.see("! Not offered. It would get around a hard_deny rule.")
    assert not world.path("local").exists()


async def test_a_deny_rule_leads_from_the_fixes_to_the_rule(world):
    world.write("user", {"permissions": {"deny": ["Bash(ls *)", "Bash(curl *)"]}})
    Transcript(world.config, world.project).denied(UPLOAD)
    async with open_pane(world) as pane:
        await pane.see(UPLOAD[:20])
        await pane.press("f", "e")
        await pane.until(lambda: pane.selected == "Bash(curl *) user")


async def test_a_findings_rule_is_tightened_in_place(world):
    world.write("user", {"permissions": {"allow": ["Bash(git *)"]}})
    async with open_pane(world) as pane:
        await pane.press("!", "e", "left", "left", *"log ", "enter")
        await pane.see("Nothing found")
    assert world.read("user") == {"permissions": {"allow": ["Bash(git log *)"]}}


async def test_a_caution_is_shown_once_before_the_save(world):
    async with open_pane(world) as pane:
        await pane.press("5", "F", "down", "a", *"a.acme.dev")
        await pane.see("It holds for all projects", "+ **Trusted internal domains**: a.acme.dev")
        await pane.press("enter")
        await pane.see("Saved")
        # Typed and entered before the preview could show it.
        await pane.press("a")
        await pane.settle()
        pane.app.screen.field.value = "b.acme.dev"
        await pane.app.screen.action_submit()
        await pane.see("Add to environment", "It holds for all projects")
        assert "b.acme.dev" not in world.path("user").read_text()


async def test_a_repair_of_the_text_shows_its_line(world):
    world.write("user", '{"permissions": {"deny": [\n  "Read(.env)",\n]}, "env": {\n"DB" : "a\\"b",\n}}')
    async with open_pane(world) as pane:
        await pane.press("!", "f")
        await pane.see('line 4 - "DB" : "…", + "DB" : "…"')
        await pane.see('line 2 - "Read(.env)", + "Read(.env)"')


async def test_of_two_fixes_with_one_title_the_chosen_one_stays_selected(world):
    first, second = (f"{name}.build-infrastructure.eu-west.acme.dev" for name in ("first", "second"))
    Transcript(world.config, world.project).denied(f"curl https://{first} https://{second}")
    async with open_pane(world) as pane:
        await pane.see("curl")
        await pane.press("f", "4", "4")
        await pane.see(f"**: {second}")
        world.write("project", {"permissions": {"deny": ["Bash(x)"]}})
        await pane.until(lambda: pane.app.snapshot.matcher.rules)
        await pane.press("enter", "y")
    assert second in world.read("user")["autoMode"]["environment"][1]
