"""Which call a waiting session is asking about."""

import time

import pytest

from permdash.claude.calls import Call
from permdash.claude.sessions import live_sessions
from permdash.demo.session import register
from permdash.denials.context import context_of
from permdash.history.streaks import Streaks
from permdash.history.waiting import WaitingPrompts
from support.history import scanned
from support.transcripts import Transcript


@pytest.fixture
def session(world):
    transcript = Transcript(world.config, world.project)
    transcript.prompt("go on")
    return transcript


def wait(world, session, what="permission prompt", later=0):
    now = (time.time() + later) * 1000
    register(world.config, session, status="waiting", waitingFor=what, statusUpdatedAt=now)


def prompts(world, has_ask_rule=False):
    return WaitingPrompts(world.config, lambda _: has_ask_rule).of(live_sessions(world.config))


def test_each_waiting_session_is_listed_with_its_call(world, session):
    busy, second = (Transcript(world.config, world.project) for _ in range(2))
    session.ran("ls")
    session.request("helm uninstall ledger")
    wait(world, session)
    busy.request("make")
    register(world.config, busy, status="busy")
    second.request("terraform apply")
    wait(world, second, later=1)
    first, last = prompts(world)
    assert (first.target, last.target) == ("helm uninstall ledger", "terraform apply")
    assert (first.caveat, first.is_block) == (None, False)
    assert (context_of(first).call.target, context_of(first).prompt) == (first.target, "go on")


def test_of_parallel_calls_the_first_open_one_leads_and_the_doubt_is_stated(world, session):
    ids = [session.request(f"make {name}", message_id="m") for name in "abc"]
    session.result(ids[0], "ok", is_error=False)
    wait(world, session)
    (waiting,) = prompts(world)
    assert [each.target for each in (waiting, *waiting.others)] == ["make b", "make c"]
    assert "2 calls" in waiting.caveat


def test_a_subagents_call_goes_before_the_call_that_started_it(world, session):
    session.request(Call("Agent", {"subagent_type": "review"}))
    session.subagent("finished").ran("ls")
    session.subagent("review").request("git push")
    wait(world, session)
    (waiting,) = prompts(world)
    assert (waiting.target, waiting.agent_name, waiting.others) == ("git push", "review", ())


@pytest.mark.parametrize(
    ("blocks", "has_ask_rule", "is_block"), [(1, False, False), (2, False, True), (2, True, False)]
)
def test_the_third_block_in_a_row_is_told_from_other_prompts(world, session, blocks, has_ask_rule, is_block):
    for number in range(blocks):
        session.denied(f"git push {number}")
    session.request("git push")
    wait(world, session)
    assert prompts(world, has_ask_rule)[0].is_block == is_block


def test_a_prompt_is_listed_before_its_call_is_written_and_until_it_is_answered(world, session):
    session.clock = time.time() - 600
    session.request("left open by a killed process")
    session.clock = None
    wait(world, session)
    finder, sessions = WaitingPrompts(world.config, bool), live_sessions(world.config)
    assert finder.of(sessions)[0].target == "permission prompt"
    session.request("git push")
    assert finder.of(sessions)[0].tool == ""
    assert finder.of(sessions, {session.session})[0].target == "git push"
    register(world.config, session, status="busy")
    assert finder.of(live_sessions(world.config)) == []


def test_a_question_is_shown_in_its_own_words_and_is_never_a_block(world, session):
    for number in range(2):
        session.denied(f"git push {number}")
    session.request(Call("AskUserQuestion", {"questions": [{"question": "Which database?", "options": []}]}))
    wait(world, session, "input needed")
    assert [(each.act, each.is_block) for each in prompts(world)] == [("Which database?", False)]


def test_a_streak_is_read_again_only_when_its_session_grows(world, session):
    session.denied("git push")
    streaks, live = Streaks(scanned(world)), [session.session]
    assert streaks.of(live)[session.session].warning is None
    session.denied("git push -f")
    assert streaks.of(live)[session.session].warning is None
    assert streaks.of(live, live)[session.session].warning == "2 blocks in a row; the next asks"


def test_a_dialog_that_the_person_opened_is_no_prompt(world, session):
    wait(world, session, "dialog open")
    assert prompts(world) == []


def test_a_session_of_another_container_is_not_live(world, session):
    register(world.config, session, pidDomain="linux:0123abcd:pid:[1]")
    assert live_sessions(world.config) == {}
