"""Which repository a worktree belongs to."""

import shutil

import pytest

from permdash.denials.model import GroupBy, Query
from permdash.settings.worktrees import checkout_of
from support.history import scanned, transcript


def add_worktree(repository, folder, git_dir=".git"):
    """The files that `git worktree add` leaves."""
    own = repository / git_dir / "worktrees" / folder.name
    own.mkdir(parents=True)
    (own / "commondir").write_text("../..\n")
    (own / "gitdir").write_text(f"{folder / '.git'}\n")
    folder.mkdir(parents=True)
    (folder / ".git").write_text(f"gitdir: {own}\n")
    return folder


@pytest.mark.parametrize(
    "place",
    [
        "shop/.claude/worktrees/1",
        "shop/.worktrees/1",
        "shop/worktrees/1",
        "shop.worktrees/1",
        "shop-worktrees/1",
    ],
)
def test_a_worktree_in_a_usual_place_is_known_even_when_deleted(world, place):
    shop = world.root / "shop"
    folder = add_worktree(shop, world.root / place)
    assert checkout_of(str(folder)) == str(shop)
    shutil.rmtree(folder)
    assert checkout_of(str(folder)) == checkout_of(str(folder / "src")) == str(shop)


@pytest.mark.parametrize("git_dir", [".git", ".bare"])
def test_git_tells_wherever_it_lies(world, git_dir):
    folder = add_worktree(world.root / "shop", world.root / "7", git_dir)
    assert checkout_of(str(folder)) == str(world.root / "shop")


@pytest.mark.parametrize("pool", [".claude-worktrees", ".editor/worktrees", "worktrees"])
def test_a_folder_for_the_worktrees_of_all_repositories(world, pool):
    deleted = world.home / pool / "shop" / "1"
    assert checkout_of(str(deleted)) == str(deleted.parent)
    add_worktree(world.root / "shop", deleted.with_name("2"))
    assert checkout_of(str(deleted)) == str(world.root / "shop")


def test_other_folders_stay(world):
    (world.root / "shop/.git").mkdir(parents=True)
    for name in ("shop", "shop/web", "shop/worktrees/docs"):
        (world.root / name).mkdir(parents=True, exist_ok=True)
        assert checkout_of(str(world.root / name)) == str(world.root / name)
    for folder in ("", "/gone", "/a\0b", "relative/.worktrees/1"):
        assert checkout_of(folder) == folder


def test_denials_are_named_grouped_and_filtered_by_repository(world):
    shop = world.root / "shop"
    beside = add_worktree(shop, world.root / "scratch" / "1")
    for folder in (shop, beside, shop / ".claude/worktrees/2", world.project):
        transcript(world, folder).denied("deploy")
    index = scanned(world)
    groups = index.groups(Query(), GroupBy.PROJECT)
    assert [(each.newest.project_name, each.count) for each in groups] == [("shop", 3), ("project", 1)]
    assert len(index.rows(Query(group=(GroupBy.PROJECT, groups[0].key)), 9)) == 3
    for folder, denials in ((shop, 3), (beside, 3), (beside.parent, 1)):
        query = Query(project=str(folder))
        assert len(index.rows(query, 9)) == index.unseen(query) == denials
