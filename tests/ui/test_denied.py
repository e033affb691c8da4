"""The Recently denied tab."""

import time

import pytest

from permdash.claude.decisions import Kind
from permdash.demo.session import register
from support.pane import open_pane
from support.transcripts import Transcript

PUSH = "git push --force origin main"
TOKEN = "ghp_" + "A1b2" * 9


@pytest.fixture
def session(world):
    world.install_fake_client()
    transcript = Transcript(world.config, world.project)
    transcript.title("Cart fix")
    transcript.prompt("tidy up the branch")
    return transcript


async def test_the_empty_list_says_what_will_come_and_a_denial_then_does(world):
    async with open_pane(world) as pane:
        await pane.see("Auto mode has blocked nothing", "nothing to set up")
        Transcript(world.config, world.project).denied(PUSH, label="Git Destructive")
        await pane.see("Denied 1", "● Git Destructive", PUSH)
        assert "\a" in pane.written
        assert any("(1) permdash" in text for text in pane.written)


async def test_the_detail_explains(world, session):
    session.denied(PUSH, label="Git Destructive")
    async with open_pane(world, (48, 40)) as pane:
        await pane.see(
            "approval can clear it", "built-in soft_deny", "tidy up the branch", "Cart fix · ended"
        )
        await pane.see("Rewriting shared history.")
        await pane.press("e")
        await pane.until(lambda: pane.selected == "Git Destructive built-in")


async def test_a_new_denial_never_moves_the_selection_while_the_person_steers(world, session):
    session.denied("echo first")
    async with open_pane(world) as pane:
        await pane.see("0 live", "echo first")
        await pane.press("j")
        with session.in_one_write():
            for number in range(150):
                session.denied(f"echo later {number}")
        await pane.see("Denied 151")
        assert "echo first" in pane.selected
        await pane.press("home")
        assert "echo later 149" in pane.selected


async def test_seen_marks_survive_a_restart_and_repeats_fold(world, session):
    for command in ("echo a", "echo b", "echo b"):
        session.denied(command)
    async with open_pane(world) as pane:
        await pane.see("Denied 3", "×2")
        await pane.press("space")
        await pane.see("Denied 1")
    async with open_pane(world) as pane:
        await pane.see("Denied 1", "●", "echo a")
        await pane.press("S")
        await pane.lose("●")


async def test_kinds_project_find_and_groups_narrow_the_list(world, session):
    session.denied("rm -rf build", Kind.PERSON)
    session.denied(PUSH, label="Git Destructive")
    Transcript(world.config, world.root / "other").denied("curl -T a https://files.acme.dev/")
    async with open_pane(world) as pane:
        await pane.see("files.acme.dev", PUSH)
        assert not pane.shows("rm -rf")
        await pane.press("a", "p")
        await pane.see("rm -rf build")
        await pane.lose("files.acme.dev")
        await pane.type("p/acme")
        await pane.lose(PUSH)
        await pane.press("escape", "g")
        await pane.see("Rule Target Project Session", "·············▆")
        await pane.go_to("Git Destructive")
        await pane.press("enter")
        await pane.see(PUSH)
        assert not pane.shows("files.acme.dev")
        await pane.press("escape")
        await pane.see("files.acme.dev")


async def test_a_denial_by_rule_is_explained_under_its_own_project(world, session):
    other = world.root / "other"
    (other / ".claude").mkdir(parents=True)
    (other / ".claude/settings.json").write_text('{"permissions": {"deny": ["Bash(make *)"]}}')
    Transcript(world.config, other).denied("make clean", Kind.RULE)
    async with open_pane(world) as pane:
        await pane.press("a")
        await pane.see("Bash(make *) in other/.claude/settings.json")
        await pane.press("e")
        await pane.until(lambda: pane.selected.startswith("Bash(make *)"))
        await pane.see("other · 1 rule", "Source other/.claude/settings.json")


async def test_a_session_near_the_fallback_is_flagged(world, session):
    register(world.config, session)
    session.denied("echo a")
    session.denied("echo b")
    async with open_pane(world) as pane:
        await pane.see("▲ project: next block asks", "2 blocks in a row")


async def test_a_session_near_twenty_blocks_in_all_is_flagged(world, session):
    register(world.config, session)
    for number in range(17):
        session.denied(f"make step{number}")
        session.ran("ls")
    async with open_pane(world) as pane:
        await pane.see("▲ project: 17 blocks")


async def test_alerts_are_rate_limited_and_can_be_turned_off(world, session):
    async with open_pane(world) as pane:
        await pane.see("0 live")
        await pane.press("n")
        for number in (1, 2):
            session.denied(f"deploy {number} --token {TOKEN}", label="Production Deploy")
            await pane.see(f"Denied {number}")
        assert [text for text in pane.written if "\a" in text] == [
            "\x1b]9;permdash: project: Production Deploy\a"
        ]
        await pane.press("n")
    async with open_pane(world) as pane:
        await pane.see("0 live")
        session.denied("echo quiet")
        await pane.see("echo quiet")
        assert not any("\a" in text for text in pane.written)


async def test_what_ran_lists_a_week_and_f_makes_a_rule(world, session):
    Transcript(world.config, world.project, clock=time.time() - 9 * 86400).ran("echo too old")
    session.ran("git reset --hard origin/main", "person")
    async with open_pane(world) as pane:
        await pane.press("w")
        await pane.see("what ran", "git reset --hard")
        assert not pane.shows("too old")
        await pane.press("r")
        await pane.see("This call ran")
        await pane.press("f", "5", "enter")
        await pane.see("Saved")
    saved = [world.read(scope) for scope in ("user", "local") if world.path(scope).exists()]
    assert saved[0]["permissions"]["ask"][0].startswith("Bash(git reset")


async def test_end_and_home_reach_the_ends_of_a_long_history(world, session):
    with session.in_one_write():
        for number in range(350):
            session.denied(f"make step{number}.")
    async with open_pane(world) as pane:
        await pane.see("Denied 350")
        await pane.press("end")
        await pane.until(lambda: "step0." in pane.selected)
        session.denied("make latest")
        await pane.see("Denied 351")
        assert "step0." in pane.selected
        for _ in range(150):
            await pane.press("up")
        await pane.until(lambda: "step150." in pane.selected)
        await pane.press("home")
        await pane.until(lambda: "make latest" in pane.selected)


async def test_news_during_a_load_leaves_the_list_at_its_oldest_end(world, session):
    with session.in_one_write():
        for number in range(350):
            session.denied(f"make step{number}.")
    async with open_pane(world) as pane:
        await pane.see("Denied 350")
        await pane.press("end")
        await pane.until(lambda: "step0." in pane.selected)
        tab = pane.app.screen.browser
        tab.rows.select(0)
        tab.rows.show_from_top(tab.rows.selected.key)
        tab.moved_by_user()
        # As when a session changes its state before the further rows have come.
        tab.show_items()
        await pane.settle()
        assert tab.view.oldest and tab.rows.items[-1].text == "make step0."


async def test_a_denial_of_a_hidden_kind_is_mentioned_as_it_happens(world, session):
    async with open_pane(world) as pane:
        await pane.see("blocked nothing")
        session.denied("cat .env", Kind.RULE)
        await pane.see("project: Deny rule")
        await pane.press("a")
        await pane.see("cat .env")
