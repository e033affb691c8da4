"""The recorded calls that other settings would decide differently."""

import json
import random
from dataclasses import replace

import pytest

from differential.scenarios import generate_scenario, lay_out
from permdash.claude.calls import Call
from permdash.history.changes import ChangeCount, by_rule, changes
from permdash.rules.matcher import Matcher
from support.history import calls_since, matchers, transcript


def drafted(world, permissions, **options):
    draft = replace(world.places, flag=json.dumps({"permissions": permissions}))
    return changes(calls_since(world, 7, **options), matchers(world), matchers(world, draft))


def test_a_draft_lists_what_changes_and_by_which_rule(world):
    world.write("user", {"permissions": {"allow": ["Bash(git *)"], "deny": ["Bash(rm *)"]}})
    session = transcript(world)
    for command in ("git push a", "git fetch", "rm x", "git fetch && make", "git push b"):
        session.ran(command)
    draft = {"deny": ["Bash(git push *)", "Bash(rm x)"], "allow": ["Bash(make)"]}
    for _ in range(2):
        found = drafted(world, draft, cache=world.storage.cache)
        assert [(each.read()[1].target, each.before, each.after, each.rule) for each in found] == [
            ("git push b", "allow", "deny", "Bash(git push *)"),
            ("git fetch && make", "none", "allow", "Bash(make)"),
            ("git push a", "allow", "deny", "Bash(git push *)"),
        ]
    assert by_rule(found)[0] == ChangeCount("Bash(git push *)", "allow", "deny", 2)
    assert (found[0].source, found[0].project) == ("--settings", str(world.project))
    assert drafted(world, {"ask": ["Bash(unrelated)"]}, cache=world.storage.cache) == []


def test_a_switch_changes_calls_that_no_new_rule_matches(world):
    world.write("user", {"permissions": {"allow": ["Bash(touch *)"]}})
    (world.root / "extra").mkdir()
    session = transcript(world, mode="default")
    session.prompt("Go")
    session.ran(f"touch {world.root.as_posix()}/extra/b", "person")
    (change,) = drafted(world, {"additionalDirectories": [str(world.root / "extra")]})
    assert (change.before, change.after, change.rule) == ("none", "allow", "Bash(touch *)")


def test_repeats_with_another_description_are_told_apart_where_a_rule_reads_it(world):
    session = transcript(world)
    for description in ("Build", "Deploy", "Build"):
        session.ran(Call("Bash", {"command": "make", "description": description}))
    assert len(drafted(world, {"deny": ["Bash(description:Deploy)"]})) == 1


@pytest.mark.posix("symbolic links")
@pytest.mark.parametrize("seed", [0, 1, 57, 108])
def test_skipping_calls_loses_no_change(world, seed):
    """Each generated rule is taken away in turn, and every call is judged both ways."""
    lay_out(world)
    scenario = generate_scenario(random.Random(seed), world)
    lists = {name: [] for name in ("allow", "ask", "deny")}
    for permissions in scenario.permissions.values():
        for name in lists:
            lists[name] += permissions.get(name, [])
    world.write("user", {"permissions": lists})
    session = transcript(world, mode=scenario.mode)
    session.prompt("Go")
    calls = {session.ran(call, "person"): call for call in scenario.calls if not _through_a_link(call)}
    whole = Matcher(world.setup())
    decisions = {key: whole.decide(call, mode=scenario.mode).decision for key, call in calls.items()}
    for rule in whole.rules:
        fewer = Matcher(whole.setup, [each for each in whole.rules if each is not rule])
        expected = {
            key
            for key, call in calls.items()
            if fewer.decide(call, mode=scenario.mode).decision != decisions[key]
        }
        found = changes(calls_since(world, 7), lambda _: whole, lambda _, fewer=fewer: fewer)
        missed = expected ^ {each.read()[0].id for each in found}
        assert not missed, (rule.behavior, rule.text, [calls[key] for key in missed])


def _through_a_link(call):
    return call.tool == "Bash" and any(
        name in call.target for name in ("link.txt", "shortcut", "way", "/out")
    )
