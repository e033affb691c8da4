"""How often each rule would have decided a recorded call."""

import os
import threading
import time

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.history import recorded
from permdash.history.recorded import Cancelled
from permdash.history.usage import RecordedSpan, Use, rule_use
from permdash.rules.matcher import Matcher
from support.history import calls_since, matchers, record_reads, transcript

DAY = 86400


def allow(world, *rules, scope="user", **lists):
    world.write(scope, {"permissions": {"allow": list(rules), **lists}})


def used(world, days=30, **options):
    usage = rule_use(calls_since(world, days, **options), matchers(world))
    return {rule.text: usage.of(rule).count for rule in Matcher(world.setup()).rules}


@pytest.fixture
def decided(monkeypatch):
    """The targets of the calls that reach the matcher."""
    targets, decide = [], Matcher.decide

    def recording(self, call, **options):
        targets.append(call.target)
        return decide(self, call, **options)

    monkeypatch.setattr(Matcher, "decide", recording)
    return targets


def test_a_rule_counts_the_calls_that_it_decides(world):
    allow(world, "Bash(make *)", "Bash(npm test)", "Bash(idle)", "Edit(src/**)", deny=["Bash(git push *)"])
    session = transcript(world, mode="default")
    session.prompt("Go")
    for command in ("make a", "make a", "make b && npm test", "make c && deploy"):
        session.ran(command, "person")
    session.denied("make d && git push origin", Kind.RULE)
    session.subagent().ran(Call("Write", {"file_path": str(world.project / "src/a.py")}), "rule")
    session.request("make waiting")
    session.result(session.request("make stopped"), "", is_error=True, toolDenialKind="interrupted")
    session.fork()
    expected = {"Bash(make *)": 3, "Bash(npm test)": 1, "Bash(idle)": 0, "Edit(src/**)": 1}
    assert used(world) == {**expected, "Bash(git push *)": 1}


def test_the_last_use_and_the_span_of_history(world):
    allow(world, "Bash(make *)", "Bash(idle)")
    now = time.time()
    session = transcript(world, clock=now - 40 * DAY)
    session.ran("make old")
    for days, command in ((9.5, "ls"), (3, "make a"), (2, "make b")):
        session.clock = now - days * DAY
        session.ran(command)
    transcript(world, world.root / "other").ran("ls")
    usage = rule_use(calls_since(world, 30), matchers(world))
    make, idle = Matcher(world.setup()).rules
    assert usage.of(make) == Use(2, pytest.approx(now - 2 * DAY, abs=1))
    assert usage.of(idle) == Use(0, None)
    assert (usage.span(), usage.span(world.project)) == (RecordedSpan(4, 10), RecordedSpan(3, 10))
    assert usage.span(world.root / "unknown") == RecordedSpan(0, 0)


def test_a_call_is_judged_in_the_mode_of_its_session(world):
    allow(world, "Bash(python *)")
    session = transcript(world, mode="default", clock=time.time() - 100)
    session.prompt("By hand")
    session.ran("python a.py", "rule")
    helper = session.subagent()
    helper.ran("python b.py", "rule")
    session.clock += 10
    session.write({"type": "permission-mode", "permissionMode": "auto"})
    session.ran("python c.py", "hook")
    assert used(world) == {"Bash(python *)": 2}


def test_a_project_has_its_own_rules_and_its_worktrees_count(world):
    world.trust()
    allow(world, "Bash(make *)", "Edit(/src/**)", scope="project")
    deleted = world.project / ".claude/worktrees/1"
    for folder in (world.project, deleted, world.root / "other"):
        session = transcript(world, folder)
        session.ran("make")
        session.ran(Call("Edit", {"file_path": str(folder / "src/a.py")}))
    assert used(world) == {"Bash(make *)": 2, "Edit(/src/**)": 2}


@pytest.mark.posix("symbolic links")
def test_a_file_under_two_names_has_one_count(world):
    allow(world, "Bash(make *)")
    world.path("local").parent.mkdir(exist_ok=True)
    world.path("local").symlink_to(world.path("user"))
    for folder in (world.project, world.root / "other"):
        transcript(world, folder).ran("make")
    usage = rule_use(calls_since(world, 30), matchers(world))
    assert {usage.of(rule).count for rule in Matcher(world.setup()).rules} == {2}


def test_only_what_changed_is_judged_again(world, decided, monkeypatch):
    allow(world, "Bash(make *)", "Bash(npm *)")
    session = transcript(world)
    session.ran("make a")
    session.ran("npm ci")
    waiting = session.request("make b")
    cache = {"cache": world.storage.cache}
    assert used(world, **cache) == {"Bash(make *)": 1, "Bash(npm *)": 1}
    decided.clear()
    reads = record_reads(monkeypatch)
    assert (used(world, **cache), reads) == ({"Bash(make *)": 1, "Bash(npm *)": 1}, [])
    session.result(waiting, "ok", is_error=False)
    assert (used(world, **cache), decided) == ({"Bash(make *)": 2, "Bash(npm *)": 1}, ["make b"])
    allow(world, "Bash(make *)", "Bash(npm *)", deny=["Bash(npm ci)"])
    assert used(world, **cache) == {"Bash(make *)": 2, "Bash(npm *)": 0, "Bash(npm ci)": 1}
    assert decided == ["make b", "npm ci"]


def test_the_cache_follows_the_period_and_the_files(world):
    allow(world, "Bash(make *)")
    session = transcript(world, clock=time.time() - 10 * DAY)
    session.ran("make old")
    session.clock = None
    session.ran("make new")
    assert [used(world, days, cache=world.storage.cache)["Bash(make *)"] for days in (7, 30, 7)] == [1, 2, 1]
    session.path.unlink()
    assert used(world, cache=world.storage.cache) == {"Bash(make *)": 0}


def test_the_cache_holds_no_text_of_a_call_or_a_rule(world):
    allow(world, "Bash(zanzibar *)")
    transcript(world).ran("zanzibar quokka")
    assert used(world, cache=world.storage.cache) == {"Bash(zanzibar *)": 1}
    stored = b"".join(file.read_bytes() for file in world.storage.cache.iterdir())
    assert b".jsonl" in stored
    assert b"zanzibar" not in stored and b"quokka" not in stored


def test_progress_rises_to_the_end_and_cancelling_stops(world):
    allow(world, "Bash(make *)")
    transcript(world).ran("make")
    fractions, cancelled = [], threading.Event()
    used(world, progress=fractions.append)
    assert (fractions == sorted(fractions), fractions[-1]) == (True, 1)
    with pytest.raises(Cancelled):
        used(world, cancelled=cancelled, progress=lambda _: cancelled.set())


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_workers_give_the_same_counts(world, monkeypatch, decided):
    allow(world, "Bash(make *)", "Read(src/**)")
    for number in range(3):
        transcript(world).ran(f"make {number}")
    monkeypatch.setattr(os, "cpu_count", lambda: 2)
    monkeypatch.setattr(recorded, "_WORTH_WORKERS", 0)
    assert (used(world, use_workers=True), decided) == ({"Bash(make *)": 3, "Read(src/**)": 0}, [])
