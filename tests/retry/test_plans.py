"""What `r` does, for each state of a denial and its session."""

import time
from types import SimpleNamespace

import pytest

from permdash.claude.decisions import Kind
from permdash.demo.session import live_session, register
from permdash.retry import service
from permdash.retry.carriers.base import IN_THE_BOX, Undeliverable
from permdash.retry.carriers.mod import ModCarrier
from permdash.retry.outcome import Outcome
from permdash.retry.plans import Confirm, Refuse, Resume, Send
from support.retrying import Retrying
from support.transcripts import Transcript
from support.world import WINDOWS, wait_for

PUSH = "git push --force origin main"


@pytest.fixture
def session(world):
    return Transcript(world.config, world.project)


@pytest.fixture
def retrying(world, monkeypatch):
    monkeypatch.setattr(service, "SETTLE_SECONDS", 0.01)
    return Retrying(world)


def summary(plan):
    match plan:
        case Refuse(reason):
            return f"refuse: {reason}"
        case Resume(command):
            return f"resume: {command}"
        case Confirm(cautions):
            return f"confirm: {cautions}"
    return "note" if plan.as_note else "approval"


@pytest.mark.parametrize(
    ("kind", "facts", "way", "words"),
    [
        (Kind.CLASSIFIER, "", "approval", ""),
        (Kind.CLASSIFIER, "inbox", "approval", ""),
        (Kind.HOOK, "", "refuse", "hook"),
        (Kind.HOOK, "ended", "refuse", "hook"),
        (Kind.CLASSIFIER, "ended", "resume", "claude --resume"),
        (Kind.CLASSIFIER, "waiting", "refuse", "Answer that first"),
        (Kind.CLASSIFIER, "headless", "refuse", "headless"),
        (Kind.CLASSIFIER, "headless inbox fixed", "note", ""),
        (Kind.NO_VERDICT, "inbox hidden", "note", ""),
        (Kind.NO_VERDICT, "", "approval", ""),
        (Kind.CLASSIFIER, "hidden", "confirm", "out of view"),
        (Kind.CLASSIFIER, "ran", "confirm", "run it again"),
        (Kind.CLASSIFIER, "repeated", "confirm", "run it twice"),
        (Kind.CLASSIFIER, "fixed inbox unattended", "note", ""),
        (Kind.CLASSIFIER, "fixed inbox unattended ran", "confirm", "run it again"),
        (Kind.CLASSIFIER, "fixed unattended", "refuse", "takes no notes"),
        (Kind.CLASSIFIER, "fixed unattended ended", "refuse", "has ended"),
    ],
)
def test_plan(world, session, retrying, kind, facts, way, words):
    facts = facts.split()
    if "inbox" in facts and WINDOWS:
        pytest.skip("Windows lacks an inbox socket")
    session.denied(PUSH, kind)
    (row,) = retrying.rows()
    # Only now, so that a plan that trusted what the list knew would miss it.
    if "ran" in facts:
        session.ran(PUSH)
    if "repeated" in facts:
        session.request(PUSH)
    if "fixed" in facts:
        retrying.service.mark_fixed(row)
    entry = {
        "status": "waiting" if "waiting" in facts else "idle",
        "entrypoint": "sdk-cli" if "headless" in facts else "cli",
        "messagingSocketPath": str(session.path) if "inbox" in facts else None,
    }
    if "ended" not in facts:
        register(world.config, session, **entry)
    options = {"in_view": []} if "hidden" in facts else {}
    said = summary(retrying.plan([row], unattended="unattended" in facts, **options))
    assert said.startswith(way)
    assert words in said


def test_a_yes_covers_only_what_was_asked(world, session, retrying):
    session.denied(PUSH)
    register(world.config, session)
    question = retrying.plan(in_view=[])
    assert isinstance(retrying.plan(in_view=[], confirmed=question), Send)
    session.ran(PUSH)
    assert "run it again" in summary(retrying.plan(in_view=[], confirmed=question))


def test_the_open_blocks_of_one_request_go_together(world, session, retrying):
    session.prompt("an earlier request")
    session.denied("make old")
    session.prompt("ship it")
    for command in ("make one", "make ran", "make two"):
        session.denied(command)
    session.denied("make hooked", Kind.HOOK)
    session.ran("make ran")
    Transcript(world.config, world.project).denied("make elsewhere")
    rows = {row.event.target: row for row in retrying.rows()}
    together = retrying.service.blocked_with(rows["make two"], list(rows.values()))
    assert [row.event.target for row in together] == ["make one", "make two"]


def test_rows_of_two_sessions_are_refused(world, session, retrying):
    session.denied(PUSH)
    Transcript(world.config, world.project).denied(PUSH)
    assert "one session" in retrying.plan().reason


@pytest.mark.posix("an inbox socket")
def test_a_note_after_a_fix_is_delivered_and_followed(world, session, retrying):
    with live_session(world.config, session, {session.denied(PUSH): PUSH}):
        retrying.service.mark_fixed(*retrying.rows())
        assert retrying.retry().sent
        wait_for(lambda: retrying.outcomes() == ["ran on retry"])


def test_an_attempt_stored_in_state_format_1_is_followed(world, session, retrying):
    session.denied(PUSH)
    world.state.shelf("retries").put(retrying.rows()[0].key, ["clipboard", time.time() + 1])
    assert retrying.outcomes() == ["copied, not sent"]


@pytest.fixture
def box(monkeypatch):
    """The text in the session's prompt box, which the mod fills if it holds what permdash expects."""
    box = SimpleNamespace(text="")

    def carry(_, session, text, after):
        if box.text not in ("", after):
            raise Undeliverable("its prompt box is not empty")
        box.text = f"{box.text} {text}".lstrip()
        return IN_THE_BOX

    monkeypatch.setattr(ModCarrier, "carry", carry)
    monkeypatch.setattr(ModCarrier, "holds", lambda *_: bool(box.text))
    return box


def test_an_approval_that_an_earlier_run_left_in_the_box_is_added_to(world, session, retrying, box):
    for name in ("one", "two", "three", "four"):
        session.denied(f"make {name}")
    register(world.config, session)
    one, two, three, four = retrying.rows()
    retrying.retry([three])
    retrying.service.deliver(retrying.plan([one, two], confirmed=retrying.plan([one, two])))
    restarted = Retrying(world)
    assert restarted.outcomes() == [Outcome.AWAITING_ENTER] * 3
    assert "already in the prompt box" in restarted.retry([one]).text
    assert "It names 4 calls" in restarted.retry([four]).text
    assert (box.text.count("Bash call"), restarted.copied) == (4, [])


def test_clearing_an_approval_that_an_earlier_run_left_is_noticed(world, session, retrying, box):
    session.denied("make one")
    register(world.config, session)
    retrying.retry()
    box.text, restarted = "", Retrying(world)
    wait_for(lambda: restarted.outcomes() == [Outcome.NOT_SENT])
