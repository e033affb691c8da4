"""The real client treats a saved fix as its note says."""

import pytest

from differential.oracle import Oracle
from support.denials import bash, denial, suggestions_for

# The blocked call, the list and step of its fix, a call that the fix covers and one that it must not.
CASES = [
    ("psql devdb < report.sql", "allow", 0, "psql devdb < report.sql", "psql devdb < drop.sql"),
    ("gh pr merge 41 --squash | tail -3", "allow", 1, "gh pr merge 42 --squash | tail -3", "gh pr merge 42"),
    ("git push origin -d fix/a", "allow", 0, "git push origin -d fix/a", "git push origin -d fix/a main"),
    ("git push mirror HEAD:snapshot", "deny", 0, "git push mirror main", "git push origin main"),
    ("ssh web1 'systemctl stop api'", "deny", 0, "ssh web1 'systemctl stop db'", "ssh web1 uptime"),
]


@pytest.mark.real_client
def test_a_fix_covers_what_it_says_and_no_more(world):
    world.trust()
    rules = {"allow": [], "deny": []}
    for command, place, step, _, _ in CASES:
        found = suggestions_for(world, bash(command), denial(world, bash(command)))
        rules[place] += found.steps(place)[step].texts
    world.write("user", {"permissions": rules})
    calls = [bash(command) for case in CASES for command in case[3:]]
    by_rule = [each.code.startswith(("rule", "subcommand")) for each in Oracle(world).observe(calls, "auto")]
    assert by_rule == [True, False] * len(CASES)
