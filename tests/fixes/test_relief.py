"""The fix that would have spared the most interruptions, and what else it covers."""

from dataclasses import replace

import pytest

from permdash.claude.decisions import Kind
from permdash.fixes.model import NoFix
from permdash.fixes.relief import best_relief
from permdash.settings.places import Scope
from support.denials import bash, denial, ran
from support.history import matchers


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()


def recorded(world, make, *commands, **more):
    return [(replace(make(world, bash(each), **more), id=each), bash(each)) for each in commands]


def test_for_blocks_an_exception_wins_a_tie_with_a_rule(world):
    calls = recorded(world, denial, "gh pr merge 1 --squash", "gh pr merge 2 --squash")
    others = recorded(world, denial, "gh pr merge 3 --squash", "gh pr merge 4 --admin", "gh pr close 5")
    relief = best_relief(calls, matchers(world), others)
    assert "`gh pr merge * --squash`" in relief.fix.texts[0] and relief.fix.place == "auto_allow"
    assert relief.spared == 2
    assert [call.target for _, call in relief.also] == ["gh pr merge 3 --squash"]


def test_for_prompts_it_is_the_narrowest_rule_that_covers_most(world):
    calls = recorded(world, ran, "gh pr close 1", "gh pr close 2", "gh pr close 3", by="person")
    refused = recorded(world, denial, "gh pr close 4", kind=Kind.PERSON)
    relief = best_relief(calls + refused, matchers(world))
    assert (relief.fix.texts, relief.fix.scope, relief.spared) == (("Bash(gh pr close *)",), Scope.LOCAL, 3)
    assert relief.also == refused
    assert best_relief(calls[:1], matchers(world)).fix.texts == ("Bash(gh pr close 1)",)


def test_calls_of_several_projects_take_a_rule_for_all_and_a_yes(world):
    (world.root / "other").mkdir()
    calls = recorded(world, ran, "gh pr close 1", "gh pr close 2", by="person")
    calls += recorded(world, ran, "gh pr close 3", by="person", project=world.root / "other")
    relief = best_relief(calls, matchers(world))
    assert (relief.fix.scope, relief.spared) == (Scope.USER, 3)
    assert relief.fix.edit(world.setup()).cautions


def test_no_relief_comes_with_its_reason(world):
    with pytest.raises(NoFix, match="You said no"):
        best_relief(recorded(world, denial, "make x", kind=Kind.PERSON), matchers(world))
    with pytest.raises(NoFix, match="its own settings"):
        best_relief(recorded(world, denial, "cp a .claude/settings.json"), matchers(world))
