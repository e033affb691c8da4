"""The Recently denied tab."""

import socket
import time

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.demo.session import live_session, register
from permdash.demo.transcript import Transcript
from support.pane import open_pane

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


async def test_a_new_denial_never_moves_the_selection(world, session):
    session.denied("echo first")
    async with open_pane(world) as pane:
        await pane.see("0 live", "echo first")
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
        await pane.see("Denied 1", "● echo a")
        await pane.press("S")
        await pane.lose("●")


async def test_kinds_project_find_and_groups_narrow_the_list(world, session):
    session.denied("rm -rf build", Kind.PERSON)
    session.denied(PUSH, label="Git Destructive")
    Transcript(world.config, world.root / "other").denied("curl -T a https://files.acme.dev/")
    async with open_pane(world) as pane:
        await pane.see("→ files.acme.dev", PUSH)
        assert not pane.shows("rm -rf")
        await pane.press("a", "p")
        await pane.see("rm -rf build")
        await pane.lose("files.acme.dev")
        await pane.type("p/acme")
        await pane.lose(PUSH)
        await pane.press("escape", "g")
        await pane.see("Rule Destination", "·············▆")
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
        await pane.until(lambda: pane.selected == "Bash(make *) project")


@pytest.mark.parametrize(
    "cause",
    [
        {"label": "Data Exfiltration"},
        {"kind": Kind.HOOK, "reason": "no"},
        {"kind": Kind.MODE},
        {"kind": Kind.NO_VERDICT, "obstacle": Obstacle.REFUSAL},
        {"kind": Kind.NO_VERDICT, "obstacle": Obstacle.OVERFLOW},
    ],
    ids=str,
)
async def test_r_sends_nothing_where_nothing_can_work(world, session, cause):
    calls = {session.denied(PUSH, **cause): PUSH}
    with live_session(world.config, session, calls):
        async with open_pane(world) as pane:
            await pane.press("a")
            await pane.see(PUSH)
            await pane.press("r")
            await pane.see("Nothing sent.")
            assert pane.app.clipboard == ""
    assert b"permdash" not in session.path.read_bytes()


async def test_r_on_an_ended_session_copies_the_resume_command(world, session):
    session.denied(PUSH)
    async with open_pane(world) as pane:
        await pane.see(PUSH)
        await pane.press("r")
        await pane.see("The session has ended", "--settings")
        assert pane.app.clipboard == f"cd {world.project} && claude --resume {session.session}"


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"status": "waiting", "waitingFor": "permission prompt"}, "Nothing typed"),
        ({"entrypoint": "sdk-cli"}, "headless session cannot be approved"),
    ],
)
async def test_r_leaves_a_waiting_or_headless_session_alone(world, session, entry, said):
    session.denied(PUSH)
    register(world.config, session, **entry)
    async with open_pane(world) as pane:
        await pane.see(PUSH)
        await pane.press("r")
        await pane.see(said)
        assert pane.app.clipboard == ""


async def test_r_after_an_outage_is_one_key(world, session):
    calls = {session.denied("make test", Kind.NO_VERDICT): "make test"}
    with live_session(world.config, session, calls):
        async with open_pane(world) as pane:
            await pane.see("make test")
            await pane.press("r")
            await pane.see("ran on retry")
            await pane.press("r")
            await pane.see("This would run it again")


@pytest.mark.parametrize("kind", [Kind.CLASSIFIER, Kind.NO_VERDICT])
async def test_without_tmux_or_inbox_the_approval_is_copied_and_followed(world, session, kind):
    call_id = session.denied(PUSH, kind)
    register(world.config, session, messagingSocketPath=str(world.root / "dead"))
    async with open_pane(world) as pane:
        await pane.see(PUSH)
        await pane.press("r")
        await pane.see("not in tmux", "copied, not sent")
        assert call_id in pane.app.clipboard
        session.prompt(pane.app.clipboard)
        await pane.lose("copied, not sent")
        session.denied(PUSH, kind)
        await pane.see("denied again", "×2")


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (f"deploy --token {TOKEN}", "was masked"),
        ("echo line\n" * 40, "out of view"),
        ("echo " + "a" * 1500, "out of view"),
    ],
    ids=["masked", "long", "one huge word"],
)
async def test_r_first_shows_what_was_not_in_view(world, session, call, why):
    session.denied(call)
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("Denied 1")
        await pane.see("approval may not clear it")
        await pane.press("r", "enter")
        await pane.see(why, call.split("\n")[0][:60])
        assert pane.app.clipboard == ""
        await pane.agree("copied, not sent")
        assert pane.app.clipboard.startswith("I approve")


async def test_the_native_retry_is_followed(world, session):
    write = Call("Write", {"file_path": "/etc/x", "content": "x"})
    session.denied(write)
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("Write /etc/x")
        session.native_retry(write)
        await pane.see("sent")
        session.ran(write)
        await pane.see("✓", "ran on retry")


async def test_a_session_near_the_fallback_is_flagged(world, session):
    register(world.config, session)
    session.denied("echo a")
    session.denied("echo b")
    async with open_pane(world) as pane:
        await pane.see("▲ project: 2 blocks in a row")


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


async def test_a_second_r_asks_before_it_sends_again(world, session):
    session.denied("make test", Kind.NO_VERDICT)
    address = str(world.root / "inbox")
    register(world.config, session, messagingSocketPath=address)
    with socket.create_server(address, family=socket.AF_UNIX):
        async with open_pane(world) as pane:
            await pane.see("make test", "1 live")
            await pane.press("r")
            await pane.see("Sent the session a note")
            await pane.settle()
            await pane.press("r")
            await pane.see("could run it twice")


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


async def test_a_denial_of_a_hidden_kind_is_mentioned_as_it_happens(world, session):
    async with open_pane(world) as pane:
        await pane.see("blocked nothing")
        session.denied("cat .env", Kind.RULE)
        await pane.see("project: Deny rule")
        await pane.press("a")
        await pane.see("cat .env")


async def test_a_call_that_has_run_no_longer_asks_for_a_retry(world, session):
    with live_session(world.config, session, {session.denied("make", Kind.NO_VERDICT): "make"}):
        async with open_pane(world) as pane:
            await pane.see("Try again", "1 live")
            await pane.press("r")
            await pane.see("It ran on retry.", "project: ran on retry.")
            await pane.lose("r retry")
            assert not pane.shows("Try again")


async def test_the_description_of_an_unknown_tools_call_is_shown_and_approved(world, session):
    session.denied(Call("mcp__tracker__file", {"title": "Bug", "description": "the customer list"}))
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("description: the customer list", "1 live")
        await pane.press("r")
        await pane.see("copied, not sent")
        assert '"description": "the customer list"' in pane.app.clipboard
