"""The checks over all projects, and the one change that cleans them up."""

import json

import pytest

from permdash.checks.clean_up import clutter, picked_remedy, with_changed_calls
from permdash.checks.run import check_projects
from permdash.rules.matcher import Matcher
from permdash.settings.projects import load_projects
from support.editing import apply, record_projects, repository_with_worktree, take_back, write_rules
from support.faults import findings, rules
from support.history import calls_since, transcript


def in_all_projects(world):
    return check_projects(map(Matcher, load_projects(world.setup())))


def cleaning(world, found):
    edit = picked_remedy([each.fix for each in clutter(found)]).edit()
    return with_changed_calls(world.setup(), edit, calls_since(world, 30))


def test_several_projects_are_cleaned_up_and_restored_as_one(world):
    folders = [world.root / name for name in ("shop", "blog")]
    paths = [
        write_rules(each, allow=["Bash(done)", "Bash(make)", "Bash(make)", "Bash(rm *)"]) for each in folders
    ]
    paths.append(world.write("user", rules(allow=["Bash(kill 4242)"])))
    record_projects(world, folders)
    before = [path.read_bytes() for path in paths]
    assert len(clutter(findings(world))) == 1
    found = in_all_projects(world)
    assert (len(found), len(clutter(found))) == (7, 5)

    assert not apply(world, cleaning(world, found)).needs_confirmation
    kept = rules(allow=["Bash(make)", "Bash(rm *)"])
    assert [json.loads(path.read_bytes()) for path in paths] == [kept, kept, rules(allow=[])]
    take_back(world)
    assert [path.read_bytes() for path in paths] == before


def test_a_clean_up_says_which_recorded_calls_it_would_decide_otherwise(world):
    other = world.root / "other"
    write_rules(other, allow=["Bash(./old.sh:*)", "Bash(done)"])
    world.write("user", rules(allow=["Bash(./gone.sh)"]))
    record_projects(world, [other])
    session = transcript(world, other)
    for command in ("./old.sh a", "./old.sh b", "make"):
        session.ran(command)
    transcript(world, world.root).ran("./gone.sh")
    shown = apply(world, cleaning(world, in_all_projects(world)))
    assert [each.text.splitlines() for each in shown.consequences if each.needs_confirmation] == [
        [
            "This changes the decision on 3 recorded calls:",
            "Bash(./old.sh:*): 2 calls allowed, now left to the mode",
            "Bash(./gone.sh): 1 call allowed, now left to the mode",
        ]
    ]


@pytest.mark.posix("symbolic links")
def test_a_file_that_two_projects_share_keeps_what_either_needs(world):
    shop, blog = world.root / "shop", world.root / "blog"
    shared = write_rules(shop, allow=["Bash(./deploy.sh)", "Bash(done)"])
    (blog / ".claude").mkdir(parents=True)
    (blog / ".claude/settings.local.json").symlink_to(shared)
    (blog / "deploy.sh").touch()
    record_projects(world, [shop, blog])
    assert [each.rule.text for each in in_all_projects(world)] == ["Bash(done)"]


@pytest.mark.posix("git")
def test_a_worktrees_copy_of_the_shared_file_is_not_reported_again(world):
    shop = world.root / "shop"
    tree = repository_with_worktree(shop)
    shared = write_rules(shop, "settings.json", allow=["Bash(done)"])
    write_rules(tree, "settings.json", allow=["Bash(done)"])
    own = write_rules(tree, allow=["Bash(fi)"])
    record_projects(world, [shop, tree])
    assert {each.file.path for each in in_all_projects(world)} == {shared, own}


def test_the_report_covers_all_projects_when_asked(world):
    path = write_rules(world.root / "other", deny=["bash(rm *)"])
    record_projects(world, [world.root / "other"])
    assert world.permdash("check", "--json").stdout == ""
    done = world.permdash("check", "--all", "--json")
    assert (done.returncode, json.loads(done.stdout)["file"]) == (1, str(path))
