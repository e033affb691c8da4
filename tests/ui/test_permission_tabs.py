"""The Allow, Ask, Deny and Workspace tabs, the tester and the replay."""

from support.pane import open_pane
from support.transcripts import Transcript


def rules(world, scope):
    return world.read(scope)["permissions"]


async def test_the_editor_completes_explains_and_refuses(world):
    async with open_pane(world) as pane:
        await pane.type("4abash(rm *)")
        await pane.press("enter")
        await pane.see("would skip this rule", "Write Bash(rm *)")
        await pane.press("ctrl+u", "B", "a", "tab", *"(rm *)")
        await pane.see("+ Bash(rm *)", "project/.claude/settings.local.json (new)")
        await pane.press("ctrl+o", "ctrl+o", "enter")
        await pane.see("Saved")
    assert rules(world, "user") == {"deny": ["Bash(rm *)"]}


async def test_rules_not_in_effect_are_marked_with_the_reason(world):
    world.write("user", {"permissions": {"allow": ["Bash(python *)", "bash(ls)"]}})
    world.write("project", {"permissions": {"allow": ["Bash(make)"]}})
    async with open_pane(world) as pane:
        await pane.press("2")
        await pane.see("Bash(python *) suspended user", "bash(ls) ignored user", "Bash(make) ignored project")
        await pane.see("Not in effect:", "trust")


async def test_several_rules_move_and_are_deleted_at_once(world):
    world.write("user", {"permissions": {"ask": ["Bash(a)", "Bash(b)", "Bash(c)"]}})
    async with open_pane(world) as pane:
        await pane.press("3", "space", "space", "m")
        await pane.see("Move 2 rules")
        await pane.press("3", "enter")
        assert (rules(world, "local"), rules(world, "user")) == (
            {"ask": ["Bash(a)", "Bash(b)"]},
            {"ask": ["Bash(c)"]},
        )
        await pane.press("A", "m", "2", "enter", "4", "A", "d")
        await pane.see("Delete 3 deny rules")
        await pane.press("enter")
        await pane.see("No deny rules")


async def test_the_tester_answers_part_by_part(world):
    world.write("user", {"permissions": {"allow": ["Bash(make *)"], "deny": ["Bash(curl *)", "Read(.env)"]}})
    async with open_pane(world) as pane:
        await pane.type("tmake x")
        await pane.see("✓ Allowed", "Bash(make *)")
        await pane.type(" && curl y")
        await pane.see("✗ Denied", "✓ make x", "✗ curl y", "~/.claude/settings.json")
        await pane.press("ctrl+u", "shift+tab", *".env")
        await pane.see("Read(.env)")


async def test_a_rule_is_replayed_before_it_is_saved(world):
    session = Transcript(world.config, world.project)
    for command in ("git push origin main", "git status", "git push -f"):
        session.ran(command)
    async with open_pane(world) as pane:
        await pane.type("4aBash(git push *)")
        await pane.see("+ Bash(git push *)")
        await pane.press("ctrl+r")
        await pane.see("2 blocked", "git push -f")
        await pane.press("escape")
        await pane.see("+ Bash(git push *)")
    assert not world.path("local").exists()


async def test_a_prose_rule_lists_the_denials_with_its_label(world):
    world.write("user", {"autoMode": {"soft_deny": ["Migrations: never by hand"]}})
    Transcript(world.config, world.project).denied("psql -f up.sql", label="Migrations")
    async with open_pane(world) as pane:
        await pane.see("psql")
        await pane.press("5")
        await pane.go_to("Migrations")
        await pane.press("p")
        await pane.see("Labelled Migrations", "psql -f up.sql")


async def test_folders_complete_and_missing_ones_are_marked(world):
    (world.home / "notebooks").mkdir()
    world.write("user", {"permissions": {"additionalDirectories": ["~/gone"]}})
    async with open_pane(world) as pane:
        await pane.press("6")
        await pane.see("~/gone missing user")
        await pane.press("a", *"~/no", "tab", "enter")
        await pane.see("Saved")
    assert rules(world, "local") == {"additionalDirectories": ["~/notebooks/"]}


async def test_switches_are_written_as_the_client_wants_and_locked_when_managed(world):
    world.write("managed", {"permissions": {"disableBypassPermissionsMode": "disable"}})
    async with open_pane(world) as pane:
        await pane.press("6")
        await pane.go_to("defaultMode")
        await pane.press("e", "5", "enter")
        await pane.go_to("disableAutoMode")
        await pane.press("e", "2", "1", "enter")
        assert rules(world, "user") == {"defaultMode": "auto", "disableAutoMode": "disable"}
        await pane.go_to("disableBypass")
        await pane.press("e")
        await pane.see("! Read-only")


async def test_a_path_that_starts_in_the_config_folder_is_doubted_in_the_list_and_the_editor(world):
    world.write("user", {"permissions": {"deny": ["Read(/.env)"]}})
    async with open_pane(world) as pane:
        await pane.press("4")
        await pane.see("Read(/.env) doubtful", "Write Read(./.env)")
        await pane.press("e")
        await pane.see("Edit a permission rule", "Write Read(./.env)")
