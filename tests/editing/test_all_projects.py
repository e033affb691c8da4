"""Finding every project, grouping their rules, and one edit that spans them."""

import errno
import json
import os
from dataclasses import replace

import pytest

from permdash.editing import group_edits, permission_edits
from permdash.editing.combining import combine
from permdash.editing.preview import preview
from permdash.editing.saving import Outdated, save
from permdash.rules.groups import group_rules, placed_rules
from permdash.settings.edits import CannotEdit
from permdash.settings.projects import load_projects
from support.editing import apply, history, record_projects, repository_with_worktree, take_back, write_rules


def groups(world):
    return {group.text: group for group in group_rules(load_projects(world.setup()))}


def contents(world):
    return {path: path.read_bytes() for path in world.root.rglob("settings*.json")}


@pytest.fixture
def folders(world):
    folders = [world.root / f"app{number}" for number in range(10)]
    for number, folder in enumerate(folders):
        own = [f"Bash(./run{number} {each})" for each in range(26)]
        listing = "Bash(ls:*)" if number % 2 else "Bash(ls *)"
        path = write_rules(folder, allow=[listing, *own, "Bash(done)", "Bash(done)"], deny=["Read(.env)"])
        if number % 3 == 0:
            path.write_bytes(
                b"\xef\xbb\xbf" + path.read_bytes().replace(b"  ", b"\t").replace(b"\n", b"\r\n")
            )
    record_projects(world, [*folders, world.root / "deleted"])
    return folders


def test_projects_come_from_the_clients_record_and_from_transcripts(world):
    recorded, headless, bare = (world.root / name for name in ("recorded", "head less", "bare"))
    for folder in (recorded, headless):
        write_rules(folder, allow=["Bash(make)"])
    bare.mkdir()
    record_projects(world, [recorded, bare, world.root / "deleted"])
    transcript = world.config / "projects/-head-less/a.jsonl"
    transcript.parent.mkdir(parents=True)
    transcript.write_text('{"type":"mode"}\n' + json.dumps({"cwd": str(headless)}) + "\n")
    assert [each.places.project for each in load_projects(world.setup())] == [
        world.project,
        headless,
        recorded,
    ]


@pytest.mark.parametrize(
    "content", ["[]", '{"projects": [1]}', '{"projects": {"\\u0000": 1, "x": null}}', "{"]
)
def test_a_damaged_record_lists_this_project_alone(world, content):
    (world.home / ".claude.json").write_text(content)
    assert len(load_projects(world.setup())) == 1


def test_worktrees_count_with_their_repository(world):
    root = world.root / "shop"
    tree = repository_with_worktree(root)
    for folder in (root, tree):
        write_rules(folder, allow=["Bash(make)"])
        write_rules(folder, "settings.json", deny=["Read(.env)"])
    record_projects(world, [tree])
    found = groups(world)
    assert found["Bash(make)"].projects == [root] and len(found["Bash(make)"].copies) == 2
    assert len(found["Read(.env)"].copies) == 1


def test_a_rule_in_several_projects_shows_once(world, folders):
    world.write("user", {"permissions": {"deny": ["Read(.env)"]}})
    found = groups(world)
    assert list(found)[:3] == ["Read(.env)", "Bash(ls *)", "Bash(done)"] and len(found) == 263
    assert found["Bash(ls *)"].projects == folders and not found["Bash(ls *)"].is_everywhere
    assert found["Read(.env)"].is_everywhere and len(found["Read(.env)"].copies) == 11


def test_promotion_takes_a_yes_and_undo_restores_every_byte(world, folders):
    before, found = contents(world), groups(world)
    shown = apply(world, group_edits.promote(world.setup(), [found["Bash(ls *)"], found["Read(.env)"]]))
    assert [each.text.split("\n")[:2] for each in shown.consequences if each.needs_confirmation] == [
        ["Blocked in every project:", "Read(.env)"],
        ["Will run unasked, in every project: Bash(ls *)", "Allows ls, alone or with any arguments."],
    ]
    assert shown.diffs[0].file.path == world.path("user") and len(shown.diffs) == 11
    assert world.read("user") == {"permissions": {"allow": ["Bash(ls *)"], "deny": ["Read(.env)"]}}
    assert groups(world)["Bash(ls *)"].projects == []
    after = contents(world)
    take_back(world)
    assert contents(world) == before
    take_back(world, "redo")
    assert contents(world) == after


def test_promotion_leaves_the_teams_file_alone(world, folders):
    shared = write_rules(folders[0], "settings.json", deny=["Read(.env)"])
    apply(world, group_edits.promote(world.setup(), [groups(world)["Read(.env)"]]))
    assert "Read(.env)" in shared.read_text()
    assert group_edits.why_not_promotable(groups(world)["Read(.env)"])


def test_what_cannot_be_promoted(world, folders):
    for folder in folders[:2]:
        write_rules(folder, "settings.json", allow=["Bash(curl *)"], deny=["Read(/keys/**)", "Read(!a)"])
    record_projects(world, folders, untrusted=folders[:2])
    found = groups(world)
    assert {group.text for group in group_edits.common_rules(list(found.values()))} == {
        "Bash(ls *)",
        "Bash(done)",
        "Read(.env)",
    }
    with pytest.raises(CannotEdit, match="not trusted"):
        group_edits.promote(world.setup(), [found["Bash(curl *)"]])


def test_deleting_and_moving_reach_every_copy(world, folders):
    before = contents(world)
    assert not apply(world, group_edits.delete([groups(world)["Bash(done)"]])).needs_confirmation
    apply(world, group_edits.reword(groups(world)["Read(.env)"], "ask", "Read(.env*)"))
    found = groups(world)
    assert "Bash(done)" not in found and "Read(.env)" not in found
    assert (found["Read(.env*)"].behavior, found["Read(.env*)"].projects) == ("ask", folders)
    take_back(world)
    take_back(world)
    assert contents(world) == before


def test_a_clean_up_names_the_project_in_which_it_loosens(world, folders):
    wanted = {(folders[1], "Read(.env)"), (folders[2], "Bash(done)")}
    rules = [
        each
        for each in placed_rules(load_projects(world.setup()))
        if (each.project, each.rule.text) in wanted
    ]
    edits = [replace(permission_edits.delete(setup, [rule]), confirm_loosening=True) for setup, rule in rules]
    (told,) = preview(world.setup(), combine("Clean up", edits * 2)).consequences
    assert told.text.startswith("No longer blocked: Read(.env) in app1")


def test_no_file_changes_if_one_cannot_be_written_or_has_changed(world, folders, monkeypatch):
    shown = preview(world.setup(), group_edits.delete([groups(world)["Bash(done)"]]))
    before, synced = contents(world), iter(range(100))

    def fill_up(_):
        if next(synced) == 5:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(CannotEdit, match="No space"):
        patch.setattr(os, "fsync", fill_up)
        save(shown, history(world))
    assert contents(world) == before and not list(world.root.rglob("*.tmp.*"))
    changed = write_rules(folders[7], allow=["Bash(done)", "Bash(done)"], deny=None)
    with pytest.raises(Outdated):
        save(shown, history(world))
    assert contents(world) == before | {changed: changed.read_bytes()}


@pytest.mark.posix("symbolic links")
def test_another_projects_link_is_as_untrusted_as_this_ones(world, folders):
    local = folders[3] / ".claude/settings.local.json"
    local.symlink_to(local.rename(world.home / "other.json"))
    shown = preview(world.setup(), group_edits.delete([groups(world)["Bash(done)"]]))
    assert shown.needs_confirmation and "~/other.json, outside the project" in shown.consequences[0].text


def test_two_corrections_that_arrive_at_one_rule_write_it_once(world):
    world.write("local", {"permissions": {"deny": ["Write(a)", "MultiEdit(a)"]}})
    edits = [
        permission_edits.change(setup, rule, "deny", rule.file.scope, "Edit(a)")
        for setup, rule in placed_rules([world.setup()])
    ]
    apply(world, combine("Correct", edits))
    assert world.read("local") == {"permissions": {"deny": ["Edit(a)"]}}


def test_a_rule_is_not_promoted_away_from_its_exception(world):
    folders = [world.project, world.root / "other"]
    for folder in folders:
        write_rules(folder, deny=["Read(.env*)", "Read(!.env.example)", "Edit(dist/**)"])
    record_projects(world, folders)
    common = group_edits.common_rules(group_rules(load_projects(world.setup())))
    assert [group.text for group in common] == ["Edit(dist/**)"]
