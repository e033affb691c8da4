"""The matcher's quick test, by which history skips calls, never rules out a call that it would allow."""

import random
from collections import Counter

import pytest

from differential import commands, everyday
from permdash.claude.calls import Call
from permdash.claude.modes import MODES
from permdash.rules.matcher import Matcher
from permdash.settings.setup import load_setup


def matcher(world, permissions):
    world.write("user", {"permissions": permissions})
    return Matcher(load_setup(world.places))


def bash(command):
    return Call("Bash", {"command": command})


@pytest.mark.parametrize(
    ("rule", "mode", "expected"),
    [
        ("Bash(make *)", "auto", False),
        ("Bash(make *)", "default", True),
        ("Bash(make a && ls)", "auto", True),
        ("Bash(ls)", "default", False),
        ("Bash", "default", True),
    ],
)
def test_each_part_needs_a_rule_unless_one_covers_the_whole(world, rule, mode, expected):
    assert matcher(world, {"allow": [rule]}).could_allow(bash("make a && ls"), mode=mode) is expected


def test_it_agrees_with_the_decision(world):
    draw, outcomes = random.Random(5), Counter()
    for _ in range(15):
        stock, permissions = commands.generate_stock(draw), everyday.generate_permissions(draw)
        permissions["allow"] += [commands.generate_bash_rule(draw, stock) for _ in range(15)]
        judge = matcher(world, permissions)
        texts = [commands.generate_command(draw, stock) for _ in range(40)]
        texts += [everyday.generate_command(draw, str(world.project)) for _ in range(40)]
        for call in map(bash, texts):
            mode = draw.choice(MODES)
            is_allowed = judge.decide(call, mode=mode).decision == "allow"
            outcomes[judge.could_allow(call, mode=mode), is_allowed] += 1
    assert outcomes[False, True] == 0
    assert min(outcomes[False, False], outcomes[True, True]) > 100
