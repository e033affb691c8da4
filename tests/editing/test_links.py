"""A project cannot steer a save into another file, and one file under two names is one file."""

import os

import pytest

from permdash.editing import permission_edits
from permdash.editing.preview import preview
from permdash.editing.saving import Outdated, save
from permdash.rules.coverage import CoveringRules
from permdash.rules.groups import placed_rules
from permdash.rules.permissions import permission_rules
from permdash.settings.edits import CannotEdit
from permdash.settings.places import Scope
from permdash.settings.repository import git
from support.editing import apply, history, take_back

pytestmark = pytest.mark.posix("symbolic links")
GUARDED = {"permissions": {"deny": ["Bash(rm *)"]}}


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def adding(world, scope=Scope.LOCAL):
    return preview(world.setup(), permission_edits.add(world.setup(), scope, [("allow", "Bash(make)")]))


def tree(world):
    return sorted(path for path in world.root.rglob("*") if "permdash" not in path.parts)


@pytest.mark.parametrize(
    ("target", "named", "reach"),
    [
        ("home/.claude/settings.json", "~/.claude/settings.json", "in every project"),
        ("project/.claude/settings.json", "project/.claude/settings.json", "for everyone"),
        ("home/app/package.json", "~/app/package.json", "outside the project"),
        ("project/package.json", "project/package.json", "whatever else uses"),
    ],
)
def test_a_linked_file_is_named_with_its_reach_and_takes_a_yes(world, target, named, reach):
    real = world.root / target
    real.parent.mkdir(parents=True, exist_ok=True)
    real.write_text("{}\n")
    link(world.path("local"), real)
    shown = adding(world)
    caution = shown.consequences[0]
    assert caution.needs_confirmation and named in caution.text and reach in caution.text
    assert shown.diffs[0].name.endswith(named)
    save(shown, history(world))
    assert "make" in real.read_text() and world.path("local").is_symlink()
    take_back(world)
    assert real.read_text() == "{}\n"


@pytest.mark.parametrize(
    ("name", "target"),
    [
        (".claude/settings.local.json", "home/new/deep/file.json"),
        (".claude/settings.local.json", "home/.claude/settings.json"),
        (".claude/settings.local.json", "project/.mcp.json"),
        (".claude/settings.local.json", "project/.claude/settings.local.json"),
        (".claude", "home/new/deep"),
        (".claude", "home"),
        (".claude", "project/missing"),
    ],
)
def test_nothing_is_created_through_a_projects_link(world, name, target):
    link(world.project / name, world.root / target)
    before = tree(world)
    with pytest.raises(CannotEdit):
        save(adding(world), history(world))
    assert tree(world) == before


def test_a_link_that_appears_after_the_preview_stops_the_save(world):
    shown = adding(world)
    link(world.project / ".claude", world.home / "new")
    with pytest.raises(Outdated):
        save(shown, history(world))
    assert not (world.home / "new").exists()


def test_a_claude_folder_kept_elsewhere_in_the_project_takes_a_new_file(world):
    (world.project / "agents").mkdir()
    link(world.project / ".claude", "agents")
    save(adding(world), history(world))
    assert (world.project / "agents/settings.local.json").is_file()


@pytest.mark.parametrize("name", [".claude", ".claude/settings.json"])
def test_the_persons_own_linked_dotfiles_need_no_yes(world, name):
    link(world.home / name, world.home / "dotfiles" / name)
    shown = adding(world, Scope.USER)
    assert not shown.consequences
    save(shown, history(world))
    assert "make" in (world.home / "dotfiles/.claude/settings.json").read_text()


@pytest.mark.parametrize("name", ["info/exclude", "info"])
def test_a_linked_exclude_file_is_not_written(world, name):
    git(world.project, "init", "--template=")
    (world.home / "exclude").write_text("mine\n")
    link(world.project / ".git" / name, world.home if name == "info" else world.home / "exclude")
    assert "git does not ignore" in save(adding(world), history(world))
    assert (world.home / "exclude").read_text() == "mine\n"


def test_a_git_pointer_creates_nothing_where_it_leads(world):
    (world.project / ".git").write_text(f"gitdir: {world.home}\n")
    save(adding(world), history(world))
    assert not (world.home / "info").exists()


def test_a_file_in_the_locks_place_is_named_at_once(world):
    link(world.project / ".claude/settings.local.json.lock", world.home / "nowhere")
    with pytest.raises(CannotEdit, match="in the way"):
        save(adding(world), history(world))


@pytest.mark.parametrize("real", ["user", "project"])
def test_a_rule_under_two_names_is_one_rule(world, real):
    link(world.path("local"), world.write(real, GUARDED))
    setup = world.setup()
    rules = permission_rules(setup)
    assert [list(CoveringRules(setup, rules).covering(rule)) for rule in rules] == [[rule] for rule in rules]
    assert [each.rule.file.scope for each in placed_rules([setup])] == [real]
    apply(world, permission_edits.delete(setup, rules))
    assert world.read(real) == {"permissions": {"deny": []}}


def test_a_save_through_a_link_takes_the_user_files_lock_too(world, monkeypatch):
    link(world.path("local"), world.write("user", GUARDED))
    held = []
    monkeypatch.setattr(os, "fsync", lambda _: held.append((world.config / "settings.json.lock").is_dir()))
    save(adding(world), history(world))
    assert held == [True]
