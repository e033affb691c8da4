"""The rule lists across all projects, and each rule's use."""

import json
import threading

import pytest

from permdash.ui.rules import use
from support.editing import record_projects, write_rules
from support.history import transcript
from support.pane import open_pane


def held(folder, behavior="allow"):
    return json.loads((folder / ".claude/settings.local.json").read_bytes())["permissions"][behavior]


def contents(world):
    return {path: path.read_bytes() for path in world.root.rglob("settings*.json")}


@pytest.fixture
def folders(world):
    folders = [world.project, *(world.root / name for name in ("api", "blog", "cli", "docs"))]
    for folder in folders:
        write_rules(folder, allow=[f"Bash(./{folder.name} *)", "Bash(npm test *)"], deny=["Read(.env)"])
    record_projects(world, folders)
    return folders


async def test_one_key_switches_all_three_lists(world, folders):
    async with open_pane(world) as pane:
        await pane.press("4", "2")
        await pane.see("project · 2 rules")
        await pane.press("P")
        await pane.see("all projects · 6 rules", "Bash(npm test *) in 5 projects", "Bash(./api *) api")
        await pane.press("4")
        await pane.see("Read(.env) in 5 projects", "Local project, api, blog, cli, docs")
        await pane.press("P", "2", "d")
        await pane.see("Delete 1 allow rule", "- Bash(./project *)")


async def test_promotion_names_its_files_first_takes_a_y_and_is_undone(world, folders):
    before = contents(world)
    async with open_pane(world) as pane:
        await pane.press("2", "P", "G", "enter")
        await pane.see("needs a y", "Will run unasked, in every project", "- Bash(npm test *) (5 files)")
        assert pane.position_of("Writes 6 files")[1] < pane.position_of("Will run unasked")[1]
        assert contents(world) == before
        await pane.press("y")
        assert pane.selected == "Bash(npm test *) user"
        assert world.read("user") == {"permissions": {"allow": ["Bash(npm test *)"]}}
        assert held(folders[2]) == ["Bash(./blog *)"]
        await pane.press("u", "enter")
        await pane.see("in 5 projects")
    assert contents(world) == before


async def test_a_read_only_file_stops_neither_a_clean_up_nor_a_promotion(world, folders):
    paths = [write_rules(folder, allow=["Bash(uv run *)", "Bash(done)"]) for folder in folders]
    paths[1].chmod(0o444)
    async with open_pane(world) as pane:
        await pane.press("!", "P", "c", "enter")
        await pane.agree("Saved")
        await pane.press("escape", "2", "P", "G")
        await pane.see("Bash(uv run *) lets any code run unasked.")
        await pane.agree("Saved: Move 1 rule")
    assert world.read("user") == {"permissions": {"allow": ["Bash(uv run *)"]}}
    assert (held(folders[0]), held(folders[1])) == ([], ["Bash(uv run *)", "Bash(done)"])


async def test_any_projects_rule_is_edited_moved_and_deleted(world, folders):
    async with open_pane(world) as pane:
        await pane.press("2", "P", "e", "ctrl+u", *"Bash(npm t)", "enter")
        await pane.agree("Saved")
        assert all(held(folder)[1] == "Bash(npm t)" for folder in folders)
        await pane.go_to("./blog")
        await pane.press("e", "ctrl+u", *"Bash(hugo)", "enter")
        await pane.agree("Saved")
        assert held(folders[2])[0] == "Bash(hugo)" and pane.selected.startswith("Bash(hugo)")
        await pane.press("m", "1", "enter", "home", "d", "enter")
    assert (held(folders[2]), held(folders[2], "ask")) == ([], ["Bash(hugo)"])
    assert held(world.project) == ["Bash(./project *)"]


async def test_another_projects_broken_file_is_listed(world, folders):
    (folders[1] / ".claude/settings.json").write_text("{,}")
    async with open_pane(world) as pane:
        await pane.press("2", "P")
        await pane.see("api's project file not in effect")


async def test_the_client_is_asked_behind_the_list_which_other_files_it_discards(world, folders):
    path = folders[1] / ".claude/settings.local.json"
    path.write_text(json.dumps({"permissions": {"allow": ["Bash(x)"]}, "statusLine": "x"}))
    world.install_fake_client(invalid=f"- {path} › statusLine: Expected object")
    async with open_pane(world) as pane:
        await pane.press("2", "P")
        await pane.see("api's local file not in effect", "Bash(x) ignored api")


async def test_a_long_clean_up_is_condensed_and_keeps_its_secrets_masked(world, folders):
    secret = "ghp_" + "A1b2" * 9
    many = [f"Bash(kill {number})" for number in range(45)]
    write_rules(folders[1], allow=[f"Bash(curl -u me:{secret} https://example.com/long/path)", *many])
    async with open_pane(world) as pane:
        await pane.press("2", "P", "A", "d")
        await pane.see("kill 1 · kill 2", "npm test * (4 files)", "https://example.com/long/path")
        assert "A1b2" not in pane.screen
        await pane.press("v")
        await pane.see("Bash(kill 1)")


@pytest.mark.parametrize(("behavior", "tab", "is_cut"), [("allow", "2", True), ("deny", "4", False)])
async def test_only_allow_rules_that_go_are_ever_shortened(world, behavior, tab, is_cut):
    write_rules(world.project, **{behavior: [f"Bash(zork {number} {'a' * 60} tail)" for number in range(99)]})
    async with open_pane(world) as pane:
        await pane.press(tab, "A", "d")
        await pane.see("zork 1 a")
        assert (pane.shows("are shortened"), pane.shows("tail")) == (is_cut, not is_cut)


async def test_use_arrives_behind_the_list_and_sorts_it(world, folders, monkeypatch):
    for folder in folders[:2]:
        transcript(world, folder).ran("npm test -- a")
    transcript(world, folders[1]).ran("./api up")
    may_count, rule_use = threading.Event(), use.rule_use
    monkeypatch.setattr(use, "rule_use", lambda *given: may_count.wait(20) and rule_use(*given))
    async with open_pane(world, (70, 30)) as pane:
        await pane.press("2")
        await pane.see("Bash(./project *) local", "counting 0%")
        may_count.set()
        await pane.see(
            "Bash(./project *) unused · local", "unused in 1 call over 1 day", "Bash(npm test *) 1×"
        )
        await pane.press("s")
        assert pane.selected.startswith("Bash(npm test *)")
        await pane.press("P")
        await pane.see("most used", "Bash(npm test *) 2×", "decides 2 of 3 calls", "Bash(./api *) 1×")
        await pane.press("s")
        assert pane.selected.startswith("Bash(./project *) unused")
        await pane.press("4")
        await pane.see("it guards against what has not been tried")
        assert "unused" not in pane.selected


async def test_a_new_rule_gets_its_count(world):
    transcript(world).ran("make all")
    async with open_pane(world) as pane:
        await pane.press("2", "a", *"Bash(make *)", "enter")
        await pane.agree("Bash(make *) 1×")


@pytest.mark.posix("symbolic links")
async def test_a_file_under_two_names_is_listed_once_and_a_save_through_the_link_takes_a_y(world):
    user = world.write("user", {"permissions": {"deny": ["Bash(rm *)"]}})
    world.path("local").parent.mkdir()
    world.path("local").symlink_to(user)
    async with open_pane(world) as pane:
        await pane.press("4")
        await pane.see("1 rule", "Bash(rm *) user")
        await pane.press("a", *"Bash(dd *)", "enter", "enter")
        await pane.see("needs a y", "This writes ~/.claude/settings.json", "counts in every project")
    assert world.read("user") == {"permissions": {"deny": ["Bash(rm *)"]}}
