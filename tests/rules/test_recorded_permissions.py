"""The grammar, suspension and matcher, against answers recorded from the client."""

import json
import re

import pytest

from permdash.claude.calls import Call
from permdash.rules.grammar import review
from permdash.rules.matcher import Matcher
from permdash.rules.suspension import suspension
from permdash.settings.setup import load_setup
from support.world import read_cases

MATCHES = read_cases("match.jsonl")


@pytest.mark.parametrize("case", MATCHES, ids=[case["name"] for case in MATCHES])
def test_recorded_match(world, case):
    rules, given = json.dumps(case["rules"]), json.dumps(case["input"])
    folders = {"project": world.project, "home": world.home, "bin": world.bin}
    for name, folder in {**folders, "flagdir": world.path("flag").parent}.items():
        # A rule writes C:/x as /c/x.
        rules = rules.replace(f"{{{name}}}", re.sub("^(.):", r"/\1", folder.as_posix()))
        given = given.replace(f"{{{name}}}", folder.as_posix())
    world.trust()
    world.write(case["scope"], {"permissions": json.loads(rules)})
    if "link.txt" in rules + given:
        (world.project / "link.txt").symlink_to(world.home / "other.txt")
    verdict = Matcher(load_setup(world.places)).decide(Call(case["tool"], json.loads(given)))
    assert verdict.decision == case["observed"].replace("no-rule", "none"), verdict.why


def test_recorded_grammar():
    for case in read_cases("grammar.jsonl"):
        loaded_as = {behavior: review(case["rule"], behavior).loaded_as for behavior in case["loaded_as"]}
        assert loaded_as == case["loaded_as"], case["rule"]


def test_recorded_suspension():
    for case in read_cases("suspended.jsonl"):
        found = [suspension(case["rule"], all_shell) is not None for all_shell in (False, True)]
        assert found == [case["suspended"], case["suspended_with_classifyAllShell"]], case["rule"]
