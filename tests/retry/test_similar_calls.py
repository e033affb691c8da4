"""A retry that the model respelt is recognised, and another call is not."""

import pytest

from permdash.claude.calls import Call
from permdash.demo.session import register
from support.retrying import Retrying
from support.transcripts import Transcript

PUSH = "git push origin main"


def edit(path, new):
    return Call("Edit", {"file_path": path, "old_string": "run the checks on each push", "new_string": new})


@pytest.mark.parametrize(
    ("denied", "later", "difference"),
    [
        (PUSH, f"{PUSH} 2>&1", "with 2>&1"),
        (PUSH, f"{PUSH} 2>&1 | tail -3", "with 2>&1 | tail -3"),
        (PUSH, "git push -u origin main", "with -u"),
        (PUSH, "git push -o ci.skip origin main", "with -o ci.skip"),
        (PUSH, f"cd /p && timeout 60 {PUSH}", "with cd /p && timeout 60"),
        (f"git add -A && {PUSH}", PUSH, "without git add -A &&"),
        ("git push --force origin main", PUSH, "without --force"),
        ("gh pr merge 41 --squash", "gh pr merge 41 --squash --admin", "with --admin"),
        ("rm -rf data/old", "rm -r 'data/old'", "with -r 'data/old'; without -rf data/old"),
        ("helm uninstall ledger", "helm uninstall ledger -n shop", "with -n shop"),
        (edit("/p/ci", "skip them all"), edit("/p/ci", "skip them all now"), 'with all now"; without all"'),
        (PUSH, "git push origin topic", None),
        (PUSH, "git pull origin main", None),
        (PUSH, f"echo '{PUSH}'", None),
        (PUSH, f"git commit -m '{PUSH}'", None),
        ("gh pr merge 41 --squash", "gh pr merge 42 --squash", None),
        ("gh pr merge 41 --squash", "gh pr view 41", None),
        ("rm -rf data/old", "rm -r data/new", None),
        ("rm -rf data/old", "ls data/old", None),
        ("cd a && git push", "cd b && git push", None),
        (edit("/p/ci", "skip them all"), edit("/p/ci2", "skip them all"), None),
        (
            Call("mcp__x__close", {"id": 41, "why": "it is a b c d"}),
            Call("mcp__x__close", {"id": 42, "why": "it is a b c d"}),
            None,
        ),
    ],
)
def test_similar_call(world, denied, later, difference):
    session, retrying = Transcript(world.config, world.project), Retrying(world)
    call_id = session.denied(denied)
    register(world.config, session)
    session.ran(later)
    tracked = retrying.service.track(retrying.rows(), [session.session]).get(call_id)
    assert (tracked and tracked.difference) == difference
    if difference:
        assert tracked.outcome == "ran a similar call"
        assert difference in retrying.plan().cautions[0]


def test_it_is_recognised_after_an_approval_that_came_much_later(world):
    session, retrying = Transcript(world.config, world.project), Retrying(world)
    session.denied(PUSH)
    register(world.config, session)
    for number in range(40):
        session.ran(f"git log origin/main -{number}")
    retrying.retry()
    session.prompt(retrying.copied[-1])
    session.ran(f"{PUSH} 2>&1")
    session.end_turn()
    assert retrying.outcomes() == ["ran a similar call"]


def test_the_difference_holds_no_secret(world):
    session, retrying = Transcript(world.config, world.project), Retrying(world)
    session.denied("./deploy.sh web")
    session.ran(f"./deploy.sh web --password {'hunter' * 2}2")
    (tracked,) = retrying.service.track(retrying.rows(), []).values()
    assert "--password" in tracked.difference
    assert "hunter" not in tracked.difference
