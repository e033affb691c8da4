"""The acts that were blocked or that prompted, ranked."""

import time

from permdash.claude.decisions import Kind
from permdash.history.interruptions import interruptions
from support.history import calls_since, matchers, scanned, transcript


def ranked(world):
    return interruptions(scanned(world), calls_since(world, 30), matchers(world))


def test_blocks_and_prompts_of_one_kind_of_act_count_together(world):
    session = transcript(world, clock=time.time() - 40 * 86400)
    session.denied("gh pr merge 1 --squash")
    session.ran("gh pr merge 2 --squash", "person")
    session.clock = time.time() - 60
    session.denied("cd shop && gh pr merge 412 --squash 2>&1 | tail -2")
    session.ran("gh pr merge 7 --squash", "person")
    session.subagent().denied("gh pr merge 9 --squash", Kind.PERSON)
    session.ran("terraform apply", "person")
    session.ran("gh pr merge 8 --squash", "classifier")
    for kind in (Kind.RULE, Kind.HOOK, Kind.NO_VERDICT):
        session.denied("gh pr merge 5 --squash", kind)
    session.fork()
    merges, applies = ranked(world)
    assert merges.name.startswith("gh pr merge") and applies.name == "terraform apply"
    assert (merges.blocked, merges.prompted, merges.refused) == (1, 2, 1)
    assert merges.calls[0][1].target == "gh pr merge 9 --squash"


def test_what_a_rule_allows_by_now_no_longer_ranks(world):
    session = transcript(world)
    for command in ("make deploy", "make deploy", "npm publish", "npm publish && ./notify"):
        session.ran(command, "person")
    world.write("user", {"permissions": {"allow": ["Bash(make deploy)", "Bash(npm publish)"]}})
    assert [(each.name, len(each.calls)) for each in ranked(world)] == [("npm publish", 1)]
