"""What holds for the pane as a whole."""

import psutil

from support.pane import open_pane
from support.terminal import PERMDASH, Tmux
from support.transcripts import Transcript
from support.world import wait_for


async def test_the_theme_is_remembered(world):
    async with open_pane(world) as pane:
        await pane.press("ctrl+p", *"theme nord", "enter")
    async with open_pane(world) as pane:
        assert pane.app.theme == "nord"
        assert pane.app.screen.styles.background.hex == pane.app.current_theme.background.upper()


async def test_a_key_that_does_not_apply_says_why(world):
    async with open_pane(world) as pane:
        for key, said in (
            ("r", "The list is empty"),
            ("b", "works in Auto mode"),
            ("z", "does nothing here"),
        ):
            await pane.press(key)
            await pane.see(said)


async def test_the_palette_runs_an_action_found_fuzzily(world):
    async with open_pane(world) as pane:
        await pane.press("ctrl+p")
        await pane.press(*"tst whch rule", "enter")
        await pane.see("Test a call in project")


async def test_tabs_rows_and_hints_take_a_click(world):
    world.write("user", {"permissions": {"allow": ["Bash(a)", "Bash(b)"]}})
    async with open_pane(world) as pane:

        async def click(text):
            await pane.see(text)
            await pane.pilot.click(offset=pane.position_of(text))

        for text in ("Allow", "Bash(b)", "delete"):
            await click(text)
        await pane.see("- Bash(b)")


async def test_a_hanging_client_holds_nothing_up_and_is_ended_with_the_pane(world):
    marker = world.root / "pid"
    world.install_program("claude", f"echo $$ > {marker}; exec sleep 600")
    world.write("user", {"autoMode": {"allow": ["Mine"]}})
    Transcript(world.config, world.project).denied("make x")
    async with open_pane(world, checked=False) as pane:
        await pane.see("make x")
        await pane.press("r")
        await pane.see("The session has ended")
        await pane.press("escape", "5", "down")
        await pane.see("Mine", "has not answered yet")
    wait_for(lambda: not psutil.pid_exists(int(marker.read_text())))


async def test_corrupt_state_is_reported(world):
    world.state.shelf("preferences").put("a", 1)
    world.state.path.write_bytes(b"junk" * 500)
    async with open_pane(world) as pane:
        await pane.see("state was corrupt")


async def test_two_panes_share_marks_and_undo(world):
    Transcript(world.config, world.project).denied("make x")
    async with open_pane(world) as first:
        await first.see("Denied 1")
        async with open_pane(world) as second:
            await second.see("Denied 1")
            await second.press("space", "4", "a", *"Bash(x)", "enter")
        await first.lose("Denied 1")
        await first.press("u", "enter")
        assert not world.path("local").exists()


async def test_a_dialog_says_why_a_key_does_nothing(world):
    async with open_pane(world) as pane:
        await pane.press("?", "z")
        await pane.see("z does nothing here")


async def test_the_hints_are_those_that_apply(world):
    world.write("managed", {"permissions": {"deny": ["Bash(a)"]}})
    world.write("user", {"permissions": {"deny": ["Bash(b)"]}})
    async with open_pane(world) as pane:
        await pane.press("4")
        await pane.see("a add P projects t test")
        await pane.press("down")
        await pane.see("a add e edit d delete")
        world.write("user", "{")
        await pane.go_to("not in effect")
        await pane.see("o file ! checks")


def test_closing_the_terminal_leaves_no_demo_behind(world):
    scratch = world.root / "tmp"
    scratch.mkdir()
    with Tmux(world.root / "tmux") as tmux:
        tmux.open(f"env TMPDIR={scratch} {PERMDASH} --demo").wait_for("2 live")
        assert list(scratch.iterdir())
    wait_for(lambda: not list(scratch.iterdir()))


async def test_a_dialog_can_open_at_once_after_a_search_is_cleared(world):
    async with open_pane(world, (95, 44)) as pane:
        await pane.press("5")
        for _ in range(3):
            await pane.press("/", "x")
            await pane.settle()
            await pane.press("j", "escape", "enter", "home", "E")
            await pane.see("esc close")
            await pane.press("escape")
            await pane.see("built-ins on")


async def test_every_theme_can_be_drawn(world):
    Transcript(world.config, world.project).denied("make x")
    async with open_pane(world) as pane:
        for name in pane.app.available_themes:
            pane.app.theme = name
            await pane.pilot.pause()
            await pane.see("make x")
