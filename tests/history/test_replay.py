"""Which past calls a rule decides."""

import threading

import pytest

from permdash.claude.calls import Call
from permdash.history import replay as replaying
from permdash.history.replay import replay
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import trial_rule
from permdash.settings.places import Scope
from permdash.settings.setup import load_setup
from support.denials import bash, ran
from support.world import read_cases

PUSH, FORCE, STATUS = bash("git push"), bash("cd a && 'git' push --force"), bash("git status")


def replayed(world, rule, *calls, cancelled=None):
    """A call may come with its event."""
    pairs = [each if isinstance(each, tuple) else (ran(world, each, "person"), each) for each in calls]

    def matcher_for(project):
        return Matcher(load_setup(world.places.for_project(project)))

    return replay(pairs, rule, matcher_for, cancelled or threading.Event())


def trial(world, behavior, text, scope=Scope.USER):
    return trial_rule(world.setup(), behavior, text, scope)


def outcomes(result):
    return {hit.event.target: (hit.decision, hit.before) for hit in result.hits}


def test_a_new_rule_shows_what_it_changes(world):
    world.write("user", {"permissions": {"allow": ["Bash(git push)"]}})
    result = replayed(world, trial(world, "deny", "Bash(git push *)"), PUSH, FORCE, STATUS, PUSH)
    assert outcomes(result) == {PUSH.target: ("deny", "allow"), FORCE.target: ("deny", "none")}
    assert (result.total, result.matched, result.changed) == (4, 3, 3)


def test_hits_are_reported_before_the_last_call_is_read(world):
    parts = []

    def calls():
        yield from ((ran(world, call), call) for call in (PUSH, STATUS))
        assert [outcomes(part) for part in parts] == [{PUSH.target: ("deny", "none")}]

    rule, matcher = trial(world, "deny", "Bash(git push *)"), Matcher(world.setup())
    assert replay(calls(), rule, lambda _: matcher, threading.Event(), parts.append).total == 2


def test_an_existing_rule_is_compared_with_its_absence(world):
    world.write(
        "user", {"permissions": {"allow": ["Bash(git *)", "Bash(git push)"], "deny": ["Bash(* --force)"]}}
    )
    result = replayed(world, Matcher(world.setup()).rules[0], PUSH, FORCE, bash("git fetch"))
    assert outcomes(result) == {PUSH.target: ("allow", "allow"), "git fetch": ("allow", "none")}
    assert result.changed == 1


def test_each_call_is_judged_in_its_own_project(world):
    other = world.root / "other"
    (other / ".claude").mkdir(parents=True)
    (other / ".claude/settings.json").write_text('{"permissions": {"ask": ["Bash(git push)"]}}')
    calls = (PUSH, (ran(world, PUSH, project=other), PUSH))

    def projects(*rule):
        return {hit.event.project: hit.before for hit in replayed(world, trial(world, *rule), *calls).hits}

    assert projects("deny", "Bash(git push)") == {str(world.project): "none", str(other): "ask"}
    assert projects("deny", "Bash(git push)", Scope.LOCAL) == {str(world.project): "none"}
    assert projects("allow", "Bash(git push)") == {str(world.project): "none"}


def test_a_suspended_rule_decides_nothing_in_auto_mode(world):
    call = bash("python x.py")
    result = replayed(
        world, trial(world, "allow", "Bash(python *)"), call, (ran(world, call, "classifier"), call)
    )
    assert [hit.event.by for hit in result.hits] == ["person"]


def test_the_prefilter_loses_no_recorded_match(world):
    def filled(value):
        return value.replace("{project}", str(world.project)).replace("{home}", str(world.home))

    checked = 0
    for case in read_cases("match.jsonl"):
        written = [(behavior, text) for behavior, texts in case["rules"].items() for text in texts]
        if len(written) == 1:
            call = Call(
                case["tool"], {k: filled(v) if isinstance(v, str) else v for k, v in case["input"].items()}
            )
            rule = trial(world, written[0][0], filled(written[0][1]), Scope.LOCAL)
            decides = Matcher(world.setup(), [rule]).decide(call).decision == rule.behavior
            assert bool(replayed(world, rule, call).hits) is decides, case
            checked += decides
    assert checked > 100


def test_only_the_newest_hits_are_kept(world, monkeypatch):
    monkeypatch.setattr(replaying, "HITS_KEPT", 2)
    calls = [
        (ran(world, bash(f"git push {age}"), age=age * 60), bash(f"git push {age}")) for age in (3, 1, 4, 2)
    ]
    result = replayed(world, trial(world, "ask", "Bash(git push *)"), *calls)
    assert ([hit.event.target for hit in result.hits], result.matched) == (["git push 1", "git push 2"], 4)


@pytest.mark.parametrize("text", ["Bash(git push *)", "bash(", ""])
def test_cancelled_or_invalid_finds_nothing(world, text):
    cancelled = threading.Event()
    if text.startswith("Bash"):
        cancelled.set()
    assert replayed(world, trial(world, "deny", text), PUSH, cancelled=cancelled).hits == []
