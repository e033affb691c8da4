"""Where the local file lives, and repositories that are not what they seem."""

import os
import re
import subprocess
import sys

import pytest

from permdash.settings.places import Scope
from permdash.settings.repository import git
from permdash.settings.setup import load_setup
from support.editing import repository_with_worktree


def local_folders(world, folder, release=None):
    setup = load_setup(world.places.for_project(folder)).with_client(release, None)
    return [file.path.parents[1] for file in setup.in_scope(Scope.LOCAL)]


@pytest.mark.posix("the local file at the repository's root")
def test_before_2_1_211_the_local_file_stays_in_the_starting_folder(world):
    tree = repository_with_worktree(world.project)
    assert local_folders(world, tree, "2.1.211") == [tree, world.project]
    assert local_folders(world, tree, "2.1.210") == [tree]


def test_on_windows_the_local_file_stays_in_the_starting_folder(world, monkeypatch):
    tree = repository_with_worktree(world.project)
    repository = load_setup(world.places.for_project(tree)).repository
    monkeypatch.setattr(sys, "platform", "win32")
    assert repository.root == world.project and not repository.holds_local_file


@pytest.mark.posix("pipes and devices")
@pytest.mark.parametrize("kind", ["pipe", "device", "huge"])
@pytest.mark.parametrize("name", ["commondir", "gitdir"])
def test_a_git_file_that_never_ends_does_not_hang(world, monkeypatch, name, kind):
    tree = repository_with_worktree(world.project)
    (tree / ".claude").mkdir()
    (tree / ".claude/settings.local.json").write_text("{}")
    path = world.project / ".git/worktrees" / tree.name / name
    path.unlink()
    if kind == "pipe":
        os.mkfifo(path)
    elif kind == "device":
        path.symlink_to("/dev/zero")
    else:
        path.write_bytes(b"x" * 100_000)
    if name == "commondir" and kind != "huge":
        monkeypatch.setattr(subprocess, "run", lambda *_, **__: pytest.fail("git would hang on it"))
    assert local_folders(world, tree) == [tree]


@pytest.mark.posix("a program without a suffix")
def test_git_is_not_taken_from_the_current_folder(world, monkeypatch):
    (world.project / "git").write_text("#!/bin/sh\necho planted\n")
    (world.project / "git").chmod(0o755)
    monkeypatch.setenv("PATH", f".{os.pathsep}{world.bin}")
    assert git(world.project, "--version").startswith("git version")


@pytest.mark.real_client
def test_the_local_files_agree_with_the_client(world):
    def give_away(name):
        return lambda root: os.chown(root / name, 1234, -1)

    def name_back(text):
        return lambda root: (root / ".git/worktrees" / f"{root.name}-tree/gitdir").write_text(text(root))

    oddities = [
        lambda root: None,
        *map(give_away, (".", ".git", ".claude", ".claude/settings.local.json")),
        name_back(lambda root: "/elsewhere/.git\n"),
        name_back(lambda root: f"../../../../{root.name}-tree/.git\n"),
    ]
    for number, oddity in enumerate(oddities):
        root = world.root / f"r{number}"
        tree = repository_with_worktree(root)
        for folder in (root, tree):
            (folder / ".claude").mkdir()
            (folder / ".claude/settings.local.json").write_text('{"model": 5}')
        oddity(root)
        report = subprocess.check_output(["claude", "doctor"], cwd=tree, stdin=subprocess.DEVNULL, text=True)
        loaded = set(re.findall(r"(/\S+)/\.claude/settings\.local\.json", report))
        assert loaded == set(map(str, local_folders(world, tree))), number
