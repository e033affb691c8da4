"""`r`, `o` and `i` in the pane."""

import os
import socket
import threading

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.demo.session import live_session, register
from permdash.retry.carriers.clipboard import ClipboardCarrier
from permdash.retry.service import Retries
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
        await pane.go_to(PUSH)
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
        await pane.see("Paste the approval", "Press i", "copied, not sent")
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


async def test_r_typed_right_after_end_asks_about_a_call_that_has_run(world, session):
    session.denied("make old")
    session.ran("make old")
    for number in range(40):
        session.denied(f"make new{number}")
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("make new39")
        await pane.press("end", "r")
        await pane.see("Retry this call?", "This would run it again", "make old")
        assert pane.app.clipboard == ""


@pytest.mark.posix("an inbox socket")
async def test_a_fix_asks_before_it_reruns_a_call_that_has_run(world, session):
    calls = {session.denied("make ship", label="Production Deploy"): "make ship"}
    session.ran("make ship")
    with live_session(world.config, session, calls):
        async with open_pane(world) as pane:
            await pane.see("ran later")
            await pane.press("f", "2", "enter")
            while not world.path("local").exists():
                await pane.press("y")
            await pane.see("Retry this call?", "This would run it again")
            assert b"from permdash" not in session.path.read_bytes()
            await pane.agree("ran on retry")
            assert b"from permdash" in session.path.read_bytes()


async def test_r_asks_after_a_similar_call_ran_and_shows_the_difference(world, session):
    session.denied("git push origin main")
    session.ran("git push -u origin main 2>&1")
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("ran a similar call")
        await pane.press("r")
        await pane.see("A similar call has run since (with -u … 2>&1)")


async def test_a_padded_call_is_approved_with_its_tail_in_view(world, session):
    session.denied(f"git push origin main{' ' * 3000}; touch x")
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see("1 live", "touch x")
        await pane.press("r")
        await pane.agree("copied, not sent")
        assert "git push origin main‹3000 blanks›; touch x" in pane.app.clipboard


async def test_o_says_where_a_session_is_or_that_it_has_ended(world, session):
    session.denied(PUSH)
    async with open_pane(world) as pane:
        await pane.see(PUSH)
        await pane.press("o")
        await pane.see("The session has ended.")
        register(world.config, session)
        await pane.press("o")
        await pane.see(f"(pid {os.getpid()})")


@pytest.mark.posix("the mod")
async def test_i_installs_nothing_without_y_and_reports_a_failure(world, session):
    async with open_pane(world) as pane:
        await pane.press("i", "enter")
        await pane.see("Install the mod?", "~/.claude/permdash", "~/.claude/settings.json", "Press y")
        assert not (world.config / "permdash").exists()
        await pane.agree("The mod was not installed")
        assert not (world.config / "permdash").exists()


@pytest.mark.posix("the mod")
async def test_i_says_why_the_mod_cannot_run(world, session):
    world.write("managed", {"allowManagedHooksOnly": True})
    async with open_pane(world) as pane:
        await pane.press("i", "y")
        await pane.see("your organisation sets allowManagedHooksOnly", "y does nothing")


async def test_a_slow_delivery_says_what_it_waits_for(world, session, monkeypatch):
    released = threading.Event()

    def copy(self, text):
        released.wait(30)
        return "Copied."

    monkeypatch.setattr(ClipboardCarrier, "copy", copy)
    with live_session(world.config, session, {session.denied(PUSH): PUSH}):
        async with open_pane(world) as pane:
            await pane.see(PUSH, "Unknown rule")
            await pane.press()
            await pane.press("r", wait=False)
            try:
                await pane.see("Reaching the session")
            finally:
                released.set()
            await pane.see("Copied.")


@pytest.mark.posix("an inbox socket")
async def test_an_outcome_that_comes_before_the_deliverys_report_is_said_last(world, session, monkeypatch):
    followed, deliver, track = threading.Event(), Retries.deliver, Retries.track

    def deliver_slowly(*arguments):
        report = deliver(*arguments)
        followed.wait(30)
        return report

    def track_and_tell(*arguments):
        tracked = track(*arguments)
        if any(each.ran for each in tracked.values()):
            followed.set()
        return tracked

    monkeypatch.setattr(Retries, "deliver", deliver_slowly)
    monkeypatch.setattr(Retries, "track", track_and_tell)
    with live_session(world.config, session, {session.denied("make", Kind.NO_VERDICT): "make"}):
        async with open_pane(world) as pane:
            await pane.see("Try again")
            await pane.press("r")
            await pane.see("project: ran on retry.")


async def test_all_is_offered_only_for_blocks_of_one_request(world, session):
    session.denied("make earlier")
    session.prompt("ship it")
    session.denied("make one")
    Transcript(world.config, world.project).denied("make elsewhere")
    session.denied("make two")
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.go_to("make earlier")
        await pane.see("tidy up the branch")
        await pane.until(lambda: len(pane.app.screen.browser.details) > 1)
        await pane.settle()
        assert pane.shows("r retry") and not pane.shows("R all")
        await pane.go_to("make two")
        await pane.see("R all")
        await pane.press("R")
        await pane.see("Retry these 2 calls?", "Call 1 make one", "Call 2 make two")
        assert not pane.shows("make earlier")


async def test_all_with_no_other_block_does_what_r_does(world, session):
    session.denied(PUSH)
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see(PUSH, "tidy up the branch")
        await pane.press("R")
        await pane.see("copied, not sent")


async def test_the_question_about_a_long_call_starts_with_its_act(world, session):
    session.denied("echo line\n" * 40 + PUSH)
    register(world.config, session)
    async with open_pane(world) as pane:
        await pane.see(PUSH)
        await pane.press("r")
        await pane.see("Retry this call?", f"Likely {PUSH} echo line")
