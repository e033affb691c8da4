"""The groups and the replay pages."""

from permdash.claude.decisions import Kind
from support.history import transcript
from support.pane import open_pane


async def test_a_replay_shows_the_part_of_each_call_that_the_rule_decides(world):
    world.write("user", {"permissions": {"deny": ["Bash(git push -f)"]}})
    session = transcript(world)
    for command in ("rm -rf dist && git push origin main", "git status", "git push -f"):
        session.ran(command)
    async with open_pane(world) as pane:
        await pane.type("4aBash(git push *)")
        await pane.see("+ Bash(git push *)")
        await pane.press("ctrl+r")
        await pane.see("7 days, 2 blocked, 1 anyway")
        await pane.go_to("git push origin main")
        assert "rm -rf" not in pane.selected


async def test_groups_tell_deny_rules_apart_and_lead_to_their_calls(world):
    world.write("user", {"permissions": {"deny": ["Bash(git push *)", "Bash(rm *)"]}})
    session = transcript(world, world.project / ".claude/worktrees/1")
    for command in ("git push a", "git push b", "rm old"):
        session.denied(command, Kind.RULE)
    async with open_pane(world) as pane:
        await pane.press("a")
        await pane.see("rm old")
        await pane.press("g")
        await pane.see("Deny Bash(git push *) 2", "Deny Bash(rm *) 1")
        await pane.press("3")
        await pane.see("project 3")
        await pane.press("1", "enter")
        await pane.see("git push a", "git push b")
        await pane.lose("rm old")
