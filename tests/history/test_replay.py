"""Which past calls a rule decides."""

import shutil
import threading
import time

import pytest

from permdash.claude.calls import Call
from permdash.history import replay as replaying
from permdash.history.recorded import Cancelled
from permdash.history.replay import replay_rule
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import trial_rule
from permdash.settings.places import Scope
from support.history import calls_since, matchers, record_reads, transcript
from support.transcripts import bash
from support.world import read_cases

PUSH, FORCE, STATUS = bash("git push"), bash("cd a && 'git' push --force"), bash("git status")


def replayed(world, rule, *calls, **options):
    """The calls are first recorded as approved in manual mode."""
    session = transcript(world, mode="default")
    session.prompt("Go")
    for call in calls:
        session.ran(call, "person")
    return replay_rule(calls_since(world, 7, **options), rule, matchers(world))


def trial(world, behavior, text, scope=Scope.USER):
    return trial_rule(world.setup(), behavior, text, scope)


def outcomes(result):
    return {hit.event.target: (hit.decision, hit.before) for hit in result.hits}


def test_a_new_rule_shows_what_it_changes(world):
    world.write("user", {"permissions": {"allow": ["Bash(git push)"]}})
    result = replayed(world, trial(world, "deny", "Bash(git push *)"), PUSH, FORCE, STATUS, PUSH)
    assert outcomes(result) == {PUSH.target: ("deny", "allow"), FORCE.target: ("deny", "none")}
    assert (result.matched, result.changed) == (3, 3)
    assert result.hits[1].event.act.endswith("push --force")


def test_hits_are_reported_before_the_counts_are_final(world):
    for _ in range(2):
        transcript(world).ran(PUSH)
    parts, rule = [], trial(world, "deny", "Bash(git push *)")
    result = replay_rule(calls_since(world, 7), rule, matchers(world), parts.append)
    assert (len(parts[0].hits), parts[0].is_counted) == (1, False)
    assert (len(result.hits), result.is_counted) == (2, True)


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
    for project in (world.project, other):
        transcript(world, project).ran(PUSH)

    def projects(*rule):
        return {hit.event.project: hit.before for hit in replayed(world, trial(world, *rule)).hits}

    assert projects("deny", "Bash(git push)") == {str(world.project): "none", str(other): "ask"}
    assert projects("deny", "Bash(git push)", Scope.LOCAL) == {str(world.project): "none"}
    assert projects("allow", "Bash(git push)") == {str(world.project): "none"}


def test_a_suspended_rule_decides_nothing_in_auto_mode(world):
    call = bash("python x.py")
    transcript(world).ran(call, "classifier")
    result = replayed(world, trial(world, "allow", "Bash(python *)"), call)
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
            decides = Matcher(world.setup(), [rule]).decide(call, mode="default").decision == rule.behavior
            shutil.rmtree(world.config / "projects", ignore_errors=True)
            assert bool(replayed(world, rule, call).hits) is decides, case
            checked += decides
    assert checked > 100


def test_only_the_newest_hits_are_kept(world, monkeypatch):
    monkeypatch.setattr(replaying, "HITS_KEPT", 2)
    for age in (3, 1, 4, 2):
        transcript(world, clock=time.time() - age * 60).ran(f"git push {age}")
    result = replayed(world, trial(world, "ask", "Bash(git push *)"))
    assert ([hit.event.target for hit in result.hits], result.matched) == (["git push 1", "git push 2"], 4)


def test_a_long_transcript_is_read_from_the_start_of_the_period(world, monkeypatch):
    session = transcript(world, clock=time.time() - 9 * 86400)
    with session.in_one_write():
        for _ in range(40):
            session.ran("git push old", output="x" * 100_000)
    session.clock = None
    session.ran("git push new")
    reads = record_reads(monkeypatch)
    assert list(outcomes(replayed(world, trial(world, "deny", "Bash(git push *)")))) == ["git push new"]
    assert sum(reads) < session.path.stat().st_size


@pytest.mark.parametrize("text", ["bash(", ""])
def test_an_invalid_rule_finds_nothing(world, text):
    assert replayed(world, trial(world, "deny", text), PUSH).hits == []


def test_it_can_be_cancelled(world):
    cancelled = threading.Event()
    cancelled.set()
    with pytest.raises(Cancelled):
        replayed(world, trial(world, "deny", "Bash(git push *)"), PUSH, cancelled=cancelled)
