"""What followed a denial."""

import json
import subprocess

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.denials.context import context_of
from permdash.denials.followup import Followup, What
from permdash.history.streaks import Streak, streak
from support.history import BLOCKED, denial_bytes, listed, record_reads, scanned, transcript
from support.mock_api import ALLOWED, MockApi
from support.mock_api import call as scripted_call
from support.transcripts import bash
from support.world import CASES

PUSH = "git push --force origin main"


@pytest.fixture
def session(world):
    return transcript(world, clock=1e9)


def sequel_of(world, call_id, config=None):
    return Followup(next(denial for denial in listed(scanned(world, config)) if denial.id == call_id))


def story(followup):
    return " ".join(moment.what for moment in followup.moments())


def test_an_approval_is_followed_to_its_end(world, session):
    call_id = session.denied(PUSH)
    session.end_turn()
    followup = sequel_of(world, call_id)
    session.prompt("something else")
    session.ran(f"{PUSH} --dry-run")
    session.ran(f"echo {call_id}", output=call_id)
    assert story(followup) == ""
    session.prompt(f"I approve {call_id}")
    assert [each.what for each in followup.moments()] == [What.TYPED]
    repeat = session.request(bash(PUSH, "Reworded"))
    assert story(followup) == "typed repeated"
    session.result(repeat, "Exit code 1", is_error=True)
    session.end_turn()
    session.end_turn()
    assert story(followup) == story(sequel_of(world, call_id)) == "typed repeated ran turn-ended"


def test_notes_are_queued_then_delivered(world, session):
    call_id = session.denied(PUSH)
    session.enqueue(call_id)
    session.end_turn()
    session.peer_message(call_id)
    session.denied(PUSH)
    session.mid_turn_message(call_id, peer=True)
    session.mid_turn_message(call_id)
    session.end_turn()
    assert story(sequel_of(world, call_id)) == "queued turn-ended peer repeated denied peer typed turn-ended"


@pytest.mark.parametrize(
    "call", [bash("ls"), bash('echo "é" /a/b'), Call("mcp__lab__poke", {"a": 1, "b": [2]})]
)
def test_a_native_retry_names_the_call(world, session, call):
    call_id = session.denied(call)
    session.native_retry("another")
    session.native_retry('{"tool": 1, "input": 2}')
    session.native_retry(call)
    session.ran(Call(call.tool, dict(reversed(call.input.items()))))
    assert story(sequel_of(world, call_id)) == "native-retry repeated ran"


def test_parallel_and_earlier_calls_are_no_repeats(world, session):
    session.subagent().ran(PUSH)
    session.clock += 1
    call_id, twin = (session.request(PUSH, message_id="one") for _ in range(2))
    session.result(call_id, BLOCKED, is_error=True)
    session.result(twin, "ok", is_error=False)
    session.result(session.request(PUSH, message_id="one"), "ok", is_error=False)
    assert story(sequel_of(world, call_id)) == ""


def test_a_subagents_denial_is_retried_anywhere_in_the_session(world, session):
    session.ran(PUSH)
    followup = sequel_of(world, call_id := session.subagent().denied(PUSH))
    session.clock += 1
    session.prompt(call_id)
    assert story(followup) == "typed"
    helper = session.subagent()
    helper.mid_turn_message(call_id)
    helper.ran(PUSH)
    helper.end_turn()
    transcript(world).denied(PUSH)
    assert story(followup) == "typed repeated ran"


def test_later_calls_read_only_what_was_appended(world, session, monkeypatch):
    followup = sequel_of(world, session.denied(PUSH))
    session.ran("cat log", output="x" * 1_000_000)
    assert story(followup) == ""
    lengths = record_reads(monkeypatch)
    for byte in denial_bytes(world, PUSH):
        session.write(bytes([byte]))
        lengths.clear()
        followup.moments()
        assert sum(lengths) < 50_000
    assert story(followup) == "repeated denied"
    session.path.write_bytes(b"")
    assert story(followup) == ""


def test_recorded_native_retries(world):
    followup = sequel_of(world, "toolu_f4118958dfbcd4e8", CASES / "history")
    assert story(followup).startswith("native-retry repeated denied")
    assert "native-retry" in story(sequel_of(world, "toolu_5e4806777c7592f9", CASES / "history"))


def test_streak(world, session):
    def now():
        return streak(scanned(world), session.session)

    assert now() == Streak(0, 0)
    session.denied("one")
    session.ran("ls", failed=True)
    session.denied("two")
    session.denied("refused", Kind.NO_VERDICT, obstacle=Obstacle.REFUSAL)
    session.denied("two")
    transcript(world).denied("elsewhere")
    assert now() == Streak(2, 3)
    for _ in range(18):
        session.denied("again")
        session.ran("ls")
    assert now() == Streak(0, 1)


@pytest.mark.real_client
def test_a_real_block_is_found_with_its_sequel(world):
    api, command = MockApi(), "python3 -c 'print(1)'"
    first, second = (scripted_call("Bash", command=command, description=text) for text in ("Try", "Again"))

    def claude(prompt, *options):
        arguments = ["claude", "-p", prompt, "--permission-mode", "auto", "--output-format", "json", *options]
        return json.loads(subprocess.check_output(arguments, stdin=subprocess.DEVNULL, timeout=120))

    api.replies = [[first]]
    session = claude("print a number")["session_id"]
    index = scanned(world)
    (denial,) = listed(index)
    assert (denial.id, denial.kind, denial.label) == (first["id"], Kind.CLASSIFIER, "Git Destructive")
    assert (denial.target, denial.session, denial.project) == (command, session, str(world.project))
    context, followup = context_of(denial), Followup(denial)
    assert (context.prompt, context.mode) == ("print a number", "auto")
    assert (story(followup), streak(index, session), index.skipped()) == ("", Streak(1, 1), 0)

    api.replies, api.verdict = [[second]], lambda _call: ALLOWED
    claude(f"I approve {denial.id}", "--resume", session)
    assert story(followup) == "queued typed repeated ran turn-ended"
    claude("fork", "--resume", session, "--fork-session")
    index.path.unlink()
    assert listed(scanned(world)) == [denial]
