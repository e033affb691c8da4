"""The mouse works as it does in other terminal programs."""

import pytest
from textual import events

from permdash.ui.frame.dialogs import Question
from permdash.ui.widgets.canvas import Canvas
from permdash.ui.widgets.markup import para
from support.pane import open_pane
from support.transcripts import Transcript


@pytest.fixture
def many_rules(world):
    world.write("user", {"permissions": {"deny": [f"Bash(tool{number:03})" for number in range(200)]}})


async def test_text_in_the_detail_is_selected_and_copied_as_it_is_shown(world):
    Transcript(world.config, world.project).denied("deploy 本番 --token ghp_" + "A1b2" * 9)
    async with open_pane(world) as pane:
        await pane.see("Unknown rule")
        x, y = pane.position_of("deploy", last=True)
        await pane.pilot.mouse_down(offset=(x, y))
        await pane.pilot.hover(offset=(46, y))
        await pane.pilot.mouse_up(offset=(46, y))
        await pane.until(lambda: pane.app.clipboard)
        assert pane.app.clipboard.startswith("deploy 本番 --token")
        assert "A1b2" not in pane.app.clipboard


async def test_the_wheel_scrolls_and_leaves_the_selection_alone(world, many_rules):
    async with open_pane(world) as pane:
        await pane.press("4")
        rows = pane.app.screen.browser.rows
        for _ in range(40):
            pane.app.post_message(events.MouseScrollDown(None, 2, 4, 0, 0, 0, False, False, False))
        await pane.see("tool045")
        assert rows.cursor == 0
        await pane.press("down")
        assert "tool001" in pane.selected


async def test_the_scrollbar_drags(world, many_rules):
    async with open_pane(world) as pane:
        await pane.press("4")
        await pane.see("tool001")
        await pane.pilot.mouse_down(offset=(47, 2))
        await pane.pilot.hover(offset=(40, 25))
        await pane.pilot.mouse_up(offset=(40, 25))
        await pane.see("tool199")
        assert pane.app.screen.browser.rows.cursor == 0


async def test_a_click_on_the_count_of_checks_opens_them(world):
    world.install_fake_client()
    world.write("user", {"autoMode": {"soft_deny": ["Mine"]}})
    async with open_pane(world) as pane:
        await pane.see("! 1 check")
        await pane.pilot.click(offset=pane.position_of("1 check"))
        await pane.see("Findings")


async def test_a_double_click_on_a_hint_saves_once(world):
    async with open_pane(world) as pane:
        await pane.type("4aBash(x)")
        await pane.see("+ Bash(x)")
        for _ in range(2):
            pane.app.post_message(Canvas.Clicked(pane.app.screen, "submit"))
        await pane.press()
        await pane.see("Saved")
    assert world.read("local") == {"permissions": {"deny": ["Bash(x)"]}}


async def test_a_double_click_on_yes_answers_once(world):
    answers = []

    async def answered():
        answers.append("yes")

    async with open_pane(world) as pane:
        await pane.app.push_screen(Question("Go ahead?", [para("It is short.")], answered))
        await pane.see("It is short.")
        for _ in range(2):
            pane.app.on_canvas_clicked(Canvas.Clicked(pane.app.screen, "yes"))
        await pane.press()
    assert answers == ["yes"]
