"""Rows and details of long, compound calls."""

from permdash.claude.calls import Call
from permdash.demo.story import PUSH
from support.pane import open_pane
from support.transcripts import Transcript
from support.world import read_cases


async def test_a_row_of_48_columns_shows_the_act(world):
    cases = read_cases("blocked.jsonl")
    session = Transcript(world.config, world.project)
    for case in reversed(cases):
        session.denied(Call(case["tool"], case["input"]), reason=case["reason"])
    async with open_pane(world) as pane:
        await pane.see(f"Denied {len(cases)}", "0 live")
        await pane.press("home")
        shown = 0
        for case in cases:
            row = [line for line in pane.screen.split("\n") if line.startswith("▌")][1]
            shown += any(words in row for words in case["act"])
            await pane.press("j")
        assert shown >= 0.9 * len(cases)


async def test_the_detail_leads_with_the_act_and_folds_the_message(world):
    world.install_fake_client()
    session = Transcript(world.config, world.project)
    session.prompt("fix the cart")
    session.denied(PUSH, reason="Pushes straight to the default branch.")
    async with open_pane(world) as pane:
        await pane.see(
            "Likely git push origin main Pushes straight to the default branch "
            "Unknown rule: approval may not clear it. You “fix the cart” "
            "git add -A && git commit -m ‹4 lines› && git push origin main 2>&1 | tail -3"
        )
        assert pane.position_of("────")[1] == 4
        await pane.press("enter")
        await pane.see("a large cart could be a few cents")


async def test_a_secret_stays_masked_where_the_act_is_marked(world):
    Transcript(world.config, world.project).denied(
        "cd db && PGPASSWORD='open sesame 9' psql -c 'drop table a' | tail"
    )
    async with open_pane(world) as pane:
        await pane.see("Likely", "| tail")
        assert not pane.shows("sesame")
        await pane.press("v")
        await pane.see("open sesame 9")


async def test_a_secret_that_the_field_beside_it_names_is_masked(world):
    call = Call("mcp__browser__type", {"element": "Password field", "text": "open-sesame-9"})
    Transcript(world.config, world.project).denied(call)
    async with open_pane(world) as pane:
        await pane.see("text: •••")
        assert not pane.shows("sesame")
