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


async def test_the_act_that_interrupts_most_is_spared_with_f(world):
    world.trust()
    session = transcript(world, mode="default")
    session.prompt("Ship it")
    for number in (7, 19, 412):
        session.ran(f"gh pr merge {number} --squash", "person")
    session.denied("gh pr merge 500 --squash", Kind.PERSON)
    session.ran("make deploy", "person")
    async with open_pane(world) as pane:
        await pane.press("g", "a")
        await pane.see("4 asked, 1 refused by you", "would have spared 3 of 4", "also lets through 1 other")
        assert pane.selected.startswith("gh pr merge")
        await pane.press("f")
        await pane.see("gh pr merge 500")
        await pane.press("enter")
        assert not world.path("local").exists()
        await pane.agree("Saved")
        await pane.until(lambda: pane.selected.startswith("make deploy"), "the next act")
    (rule,) = world.read("local")["permissions"]["allow"]
    assert rule.startswith("Bash(gh pr merge *")


async def test_an_act_leads_to_its_calls_and_their_fixes(world):
    transcript(world).denied("terraform destroy", Kind.PERSON)
    async with open_pane(world) as pane:
        await pane.press("g", "a")
        await pane.see("You said no to these")
        await pane.press("f")
        assert pane.shows("! You said no")
        await pane.press("enter")
        await pane.see("1 call in 30 days")
        await pane.press("f")
        await pane.see("Never allow")


async def test_without_interruptions_it_says_so(world):
    async with open_pane(world) as pane:
        await pane.press("g", "a")
        await pane.see("No block or prompt of the last 30 days")
        await pane.press("f", "enter")
        await pane.see("The list is empty")


async def test_an_empty_replay_offers_no_key_for_a_row(world):
    world.write("user", {"permissions": {"deny": ["Bash(git push *)"]}})
    async with open_pane(world) as pane:
        await pane.press("4", "p")
        await pane.see("It decides no call", "esc back")
        assert not pane.shows("enter open")
