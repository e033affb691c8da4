"""The Auto mode tab, and the editing that all settings tabs share."""

from contextlib import nullcontext

import psutil
import pytest

from support.pane import open_pane


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()


def own(world, section):
    return world.read("user")["autoMode"][section]


async def test_add_shows_the_change_and_undo_survives_a_restart(world):
    path = world.write("user", '{\r\n\t"model": "opus"\r\n}')
    async with open_pane(world) as pane:
        await pane.type("5a日本 [b]delete[/b]")
        await pane.see("+ $defaults", "+ 日本 [b]delete[/b]")
        await pane.press("ctrl+j", "x", "enter")
        await pane.see("Saved: Add to hard_deny")
        assert own(world, "hard_deny") == ["$defaults", "日本 [b]delete[/b]\nx"]
        await pane.until(lambda: pane.selected.startswith("日本"))
    async with open_pane(world) as pane:
        await pane.press("u")
        await pane.see("Undo: Add to hard_deny")
        await pane.press("enter")
        assert path.read_bytes() == b'{\r\n\t"model": "opus"\r\n}'
        await pane.press("U", "enter")
        assert len(own(world, "hard_deny")) == 2


@pytest.mark.parametrize("key", ["e", "d", "m", "J", "o"])
@pytest.mark.parametrize(("scope", "why"), [("managed", "your organisation"), ("flag", "from --settings")])
async def test_an_editing_key_on_a_read_only_entry_says_why(world, scope, why, key):
    world.write(scope, {"autoMode": {"soft_deny": ["Theirs", "Too"]}})
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.go_to("Theirs")
        await pane.press(key)
        await pane.see("! Read-only", why)


async def test_builtins_open_and_are_searchable(world):
    async with open_pane(world) as pane:
        await pane.press("5", "down", "enter")
        await pane.see("Data Exfiltration")
        await pane.type("/plan unseen")
        await pane.see("Blind Apply", "Applying a plan unseen.")


async def test_switching_builtins_off_names_the_loss_and_takes_a_y(world):
    world.write("user", {"autoMode": {"hard_deny": ["$defaults", "Mine"]}})
    async with open_pane(world) as pane:
        await pane.press("5", "b", "enter")
        await pane.see("You lose 1 rule: Data Exfiltration", "needs a y")
        assert own(world, "hard_deny") == ["$defaults", "Mine"]
        await pane.press("y")
        await pane.see("built-ins OFF")
        assert own(world, "hard_deny") == ["Mine"]


async def test_edit_reorder_move_and_delete(world):
    world.write("user", {"autoMode": {"soft_deny": ["$defaults", "One\x1b[0m\r", "Two"]}})
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.go_to("One")
        await pane.press("e", "!", "enter")
        await pane.see("Saved")
        await pane.press("J", "enter")
        assert own(world, "soft_deny") == ["$defaults", "Two", "One\x1b[0m\r!"]
        await pane.press("m", "1", "enter")
        assert own(world, "hard_deny") == ["$defaults", "One\x1b[0m\r!"]
        await pane.press("d", "enter")
        assert (own(world, "hard_deny"), own(world, "soft_deny")) == (["$defaults"], ["$defaults", "Two"])


async def test_an_outside_edit_appears_live_and_keeps_the_draft(world):
    world.write("user", {"autoMode": {"allow": ["$defaults", "Old"]}})
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.go_to("Old")
        await pane.type("e and mine")
        world.write("user", {"autoMode": {"allow": ["$defaults", "Theirs"]}})
        await pane.see("has left its file", "autoMode.allow + Old and mine")
        await pane.press("enter")
        await pane.see("Saved", "Theirs")
        assert own(world, "allow") == ["$defaults", "Theirs", "Old and mine"]


async def test_a_linked_file_is_followed_live(world):
    target = world.write("user", {}).rename(world.root / "dotfile.json")
    world.path("user").symlink_to(target)
    async with open_pane(world) as pane:
        await pane.press("5")
        target.write_text('{"autoMode": {"allow": ["Through the link"]}}')
        await pane.see("Through the link")


async def test_a_read_only_file_keeps_the_draft_and_esc_asks(world):
    world.write("user", {}).chmod(0o444)
    async with open_pane(world) as pane:
        await pane.type("5aMy draft")
        await pane.press("enter")
        await pane.see("is read-only", "My draft")
        await pane.press("escape")
        await pane.see("esc again", "My draft")
        await pane.press("escape")
        await pane.lose("My draft")


async def test_a_broken_file_is_named_and_opens_in_the_editor(world, monkeypatch):
    world.write("user", '{\n  "autoMode": {"allow": ["a",]}\n}')
    world.install_program(
        "vim", f'echo "$1" > {world.root}/line; echo \'{{"autoMode": {{"allow": ["Mended"]}}}}\' > "$2"'
    )
    monkeypatch.setenv("EDITOR", "vim")
    async with open_pane(world) as pane:
        monkeypatch.setattr(pane.app, "suspend", nullcontext)
        await pane.press("5")
        await pane.see("Nothing in ~/.claude/settings.json is in effect", "line 2: a trailing comma")
        await pane.press("o")
        await pane.see("Mended")
    assert (world.root / "line").read_text() == "+2\n"


async def test_environment_as_a_document_in_the_pane_and_in_the_editor(world, monkeypatch):
    world.install_program("ed", 'printf "Second\\r\\n" >> "$1"')
    monkeypatch.setenv("VISUAL", "ed")
    async with open_pane(world) as pane:
        monkeypatch.setattr(pane.app, "suspend", nullcontext)
        await pane.type("5EFirst")
        await pane.press("enter")
        await pane.see("+ First")
        await pane.press("ctrl+g", "ctrl+s")
        await pane.see("Saved")
    assert own(world, "environment") == ["$defaults", "First", "Second"]


async def test_ignored_and_odd_entries_are_marked(world):
    world.write("project", {"autoMode": {"allow": ["From the repository"]}})
    world.write("user", {"autoMode": {"soft_deny": ["$default"], "hard_deny": [""]}})
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.see("(blank) blank user", "$default misspelt user", "From the repository ignored project")


async def test_without_a_client_everything_else_works(world):
    world.remove_program("claude")
    async with open_pane(world) as pane:
        await pane.press("5", "down", "enter")
        await pane.see("cannot be shown: claude is not installed", "loading unverified")
        await pane.press("a", "x", "enter")
        await pane.see("Saved")


async def test_removing_a_secret_offers_to_forget_it(world):
    world.write("user", {"autoMode": {"allow": ["$defaults", "Use ghp_" + "A1b2" * 9]}})
    async with open_pane(world) as pane:
        await pane.press("5")
        await pane.go_to("Use")
        assert not pane.shows("A1b2")
        await pane.press("v")
        await pane.see("A1b2")
        await pane.press("d", "enter")
        await pane.see("Forget this change?")
        await pane.press("y", "u")
        await pane.see("nothing to undo")
    assert b"A1b2" not in world.state.path.read_bytes()


async def test_reset_shows_a_summary_and_is_undone(world):
    before = world.write(
        "user", {"autoMode": {"allow": ["Mine"], "classifyAllShell": True}, "a": 1}
    ).read_text()
    async with open_pane(world) as pane:
        await pane.press("5", "R")
        await pane.see("- Mine", "- true", "come back ON")
        await pane.press("y")
        assert world.read("user") == {"a": 1}
        await pane.press("u", "y")
        assert world.path("user").read_text() == before


async def test_critique_asks_first_and_explains_a_missing_login(world):
    async with open_pane(world) as pane:
        await pane.press("5", "C")
        await pane.see("spends tokens")
        await pane.press("y")
        await pane.see("Not logged in", "/login")


async def test_critique_is_cancelled_by_esc(world):
    async with open_pane(world) as pane:
        marker = world.root / "pid"
        script = (world.bin / "claude").read_text()
        world.install_program(
            "claude", f'[ "$2" = critique ] && echo $$ > {marker} && exec sleep 600\n{script}'
        )
        await pane.press("5", "C", "y")
        await pane.until(lambda: marker.exists() and marker.read_text())
        await pane.press("escape")
        await pane.until(lambda: not psutil.pid_exists(int(marker.read_text())))


async def test_the_form_fills_a_slot_and_warns_of_a_sensitivity_one(world):
    async with open_pane(world) as pane:
        await pane.press("5", "F", "2")
        await pane.go_to("Sensitive remote targets")
        await pane.type("alive-db")
        await pane.see("built-in guess stops applying", "+ **Sensitive remote targets**: live-db")
        await pane.press("enter")
        await pane.see("1 of 1 filled")
    assert own(world, "environment") == ["$defaults", "**Sensitive remote targets**: live-db"]


async def test_a_reworded_builtin_stays_selected_and_is_marked(world):
    async with open_pane(world) as pane:
        await pane.press("5", "down", "down", "down", "enter")
        await pane.go_to("Production Deploy")
        await pane.press("e", *" Or to staging.", "enter")
        await pane.agree("Saved")
        assert pane.selected.startswith("Production Deploy") and "reworded user" in pane.selected
        await pane.see("copied user", "It stands in for this built-in rule")
