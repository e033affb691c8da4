"""`!`: findings, the lists to pick from, the clean-up, guards and upgrades."""

import json

import pytest

from support.editing import record_projects, write_rules
from support.faults import rules
from support.history import transcript
from support.pane import open_pane
from support.world import INVENTED_BUILTINS


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()
    world.trust()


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


async def test_a_findings_rule_is_tightened_in_place(world):
    world.write("user", {"permissions": {"allow": ["Bash(git *)"]}})
    async with open_pane(world) as pane:
        await pane.press("!", "e", "left", "left", *"log ", "enter")
        await pane.see("Nothing found")
    assert world.read("user") == {"permissions": {"allow": ["Bash(git log *)"]}}


async def test_a_repair_of_the_text_shows_its_line(world):
    world.write("user", '{"permissions": {"deny": [\n  "Read(.env)",\n]}, "env": {\n"DB" : "a\\"b",\n}}')
    async with open_pane(world) as pane:
        await pane.press("!", "f")
        await pane.see('line 4 - "DB" : "…", + "DB" : "…"')
        await pane.see('line 2 - "Read(.env)", + "Read(.env)"')


async def test_waking_an_allow_rule_takes_a_yes_and_d_removes_it_instead(world):
    world.write("user", rules(allow=["Bash(make :*)"]))
    async with open_pane(world) as pane:
        await pane.press("!")
        await pane.see("Correct the rule", "Remove the rule, with d")
        await pane.press("f", "enter")
        await pane.see("Will run unasked", "Bash(make *)", "needs a y")
        await pane.press("escape", "d", "enter")
        await pane.see("Nothing found")
    assert world.read("user") == rules(allow=[])


async def test_a_folded_finding_opens_into_a_list_to_pick_from(world):
    world.write("user", rules(allow=[f"Bash(make t{number} :*)" for number in range(7)]))
    async with open_pane(world) as pane:
        await pane.press("!")
        await pane.see("Misleading rule ×7")
        await pane.press("enter")
        await pane.see("0 of 7 picked")
        await pane.press("end", "x")
        await pane.see("0 of 6 picked")
        await pane.press("home", "d", "enter")
        await pane.see("0 of 5 picked")
        await pane.press("home", "space", "down", "space", "f")
        await pane.see("Bash(make t1 *)", "Bash(make t3 *)")
        await pane.agree("Saved")
        await pane.see("3 warnings", "dismissed")
    endings = {1: "*", 2: ":*", 3: "*", 4: ":*", 5: ":*", 6: ":*"}
    assert world.read("user") == rules(allow=[f"Bash(make t{at} {end})" for at, end in endings.items()])


async def test_a_clean_up_removes_the_picked_rules_and_names_the_calls_that_it_changes(world):
    world.write("local", rules(allow=["Bash(fi)", "Bash(done)", "Bash(./old.sh)", "Bash(make)"]))
    transcript(world).ran("./old.sh")
    async with open_pane(world) as pane:
        await pane.press("!", "c")
        await pane.see("3 of 3 picked")
        await pane.press("space", "enter", "enter")
        await pane.see("changes the decision on 1 recorded call", "Bash(./old.sh): 1 call", "needs a y")
        await pane.agree("Saved: Clean up 2 rules")
        await pane.see("1 note")
    assert world.read("local") == rules(allow=["Bash(fi)", "Bash(make)"])


async def test_another_projects_finding_is_fixed_edited_and_dismissed(world):
    other = world.root / "blog"
    path = write_rules(other, deny=["bash(sudo *)"], allow=["Bash(git *)", "Bash(rm *)"])
    record_projects(world, [world.project, other])
    async with open_pane(world) as pane:
        await pane.press("!", "c")
        await pane.see("Nothing found", "P checks all projects")
        await pane.press("P")
        await pane.see("2 projects · 1 error, 2 warnings", "blog")
        await pane.press("f", "enter")
        await pane.lose("1 error")
        await pane.press("home", "e", "left", "left", *"log ", "enter")
        await pane.see("1 warning")
        await pane.press("space")
        await pane.see("no findings", "dismissed")
        await pane.press("P")
        await pane.see("Nothing found")
    assert json.loads(path.read_bytes()) == rules(
        deny=["Bash(sudo *)"], allow=["Bash(git log *)", "Bash(rm *)"]
    )
