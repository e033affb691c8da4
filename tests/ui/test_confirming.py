"""A call or a change can be confirmed only once all of it has been in view."""

import pytest

from permdash.demo.session import register
from support.pane import open_pane
from support.transcripts import Transcript


def block(world, command):
    world.install_fake_client()
    session = Transcript(world.config, world.project)
    session.denied(command)
    register(world.config, session)


@pytest.mark.parametrize(
    ("padding", "count"),
    [(" " * 3000, "‹3,000 spaces›"), ("\t" * 500, "‹500 spaces›"), ("\n " * 300, "‹299 blank lines›")],
    ids=["spaces", "tabs", "lines"],
)
async def test_padding_is_shown_as_a_count(world, padding, count):
    block(world, f"git push origin main{padding}&& touch x")
    async with open_pane(world) as pane:
        await pane.see(count, "&& touch x")


@pytest.mark.parametrize("keys", [[], ["end"]], ids=["y alone", "a jump to the end"])
async def test_y_first_shows_every_part_of_a_long_call(world, keys):
    steps = [f"step{number:03}" for number in range(90)]
    block(world, "\n".join(steps))
    async with open_pane(world) as pane:
        await pane.see("1 live", "Unknown rule")
        await pane.press("r")
        await pane.see("Retry this call?", "read on")
        shown = pane.screen
        await pane.press(*keys)
        while pane.shows("Retry this call?"):
            shown += pane.screen
            assert not pane.app.clipboard
            await pane.press("y")
            await pane.settle()
        assert all(step in shown for step in steps)
        await pane.until(lambda: pane.app.clipboard)


async def test_a_call_too_long_to_show_cannot_be_confirmed(world):
    block(world, "git push" + " " * 200_000 + "; touch x")
    async with open_pane(world) as pane:
        await pane.see("1 live", "Unknown rule")
        await pane.press("r", "y", "y")
        await pane.see("too long to show")
        assert not pane.app.clipboard


async def test_a_long_change_is_saved_only_after_its_end_was_in_view(world):
    rules = [f"Bash(tool{number})" for number in range(40)]
    world.write("user", {"permissions": {"deny": rules}})
    async with open_pane(world) as pane:
        await pane.press("4", "A", "d", "enter")
        await pane.see("- Bash(tool39)")
        assert world.read("user")["permissions"]["deny"] == rules
        await pane.press("enter")
        await pane.see("No deny rules")
