"""Finding the files, the managed source that applies, and asking the client which files load."""

import json
import os
import plistlib
import subprocess

import pytest

from permdash.rules.auto_mode import merge
from permdash.settings import os_policy
from permdash.settings.places import Places, Scope
from permdash.settings.repository import git
from permdash.settings.setup import load_setup
from permdash.settings.verification import verified


def rule(text):
    return {"autoMode": {"allow": [text]}}


def allowed(world):
    return [each.text for each in merge(world.setup())["allow"].rules]


def test_config_folder_follows_the_variable_and_the_env_block(world, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", "elsewhere")
    assert Places.find().config_dir == world.project / "elsewhere"
    world.write("user", {"env": {"CLAUDE_CONFIG_DIR": str(world.root)}})
    assert load_setup(world.places).file_for(Scope.USER).path == world.root / "settings.json"


@pytest.mark.posix("the local file at the repository's root")
def test_a_worktree_loads_its_own_local_file_and_the_main_checkouts(world):
    git(world.project, "init")
    git(world.project, "-c", "user.name=x", "-c", "user.email=x@x.test", "commit", "--allow-empty", "-m", "x")
    git(world.project, "worktree", "add", "../tree")
    world.trust()
    setup = load_setup(world.places.for_project(world.root / "tree"))
    assert [file.path.parents[1].name for file in setup.in_scope(Scope.LOCAL)] == ["tree", "project"]
    assert setup.trusted


@pytest.mark.posix("pipes")
def test_settings_linked_to_a_pipe_do_not_hang(world):
    world.path("project").parent.mkdir()
    os.mkfifo(world.path("project"))
    assert "regular file" in str(world.setup().file_for(Scope.PROJECT).problem)


def test_the_servers_cache_outranks_the_files_but_proves_nothing(world, monkeypatch):
    world.write("managed", rule("file"))
    world.config.mkdir()
    (world.config / "remote-settings.json").write_text(json.dumps(rule("server")))
    assert allowed(world) == ["server"]
    assert "does not prove" in str(world.setup().policy)
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    assert allowed(world) == ["file"]


def test_macos_preferences_outrank_the_files(world, monkeypatch):
    world.write("managed", rule("file"))
    plist = world.root / "policy.plist"
    plist.write_bytes(plistlib.dumps(rule("profile"), fmt=plistlib.FMT_BINARY))
    monkeypatch.setattr(os_policy, "machine_policy", lambda: [os_policy.read_preferences(plist)])
    assert allowed(world) == ["profile"]


def test_no_managed_settings_is_said_only_after_looking(world):
    assert str(world.setup().policy) == "No managed settings were found."
    world.path("managed").mkdir()
    assert str(world.setup().policy).startswith("Cannot tell")


def test_a_policy_helper_is_a_doubt(world):
    world.write("managed", {"policyHelper": {"path": "/opt/helper"}})
    assert "cannot see its output" in str(world.setup().policy)


@pytest.mark.real_client
def test_whether_a_file_loads_agrees_with_the_client(world):
    world.trust()
    extras = [
        {"statusLine": "x"},
        {"hooks": "x"},
        {"hooks": {"Nope": []}},
        {"hooks": {"PreToolUse": [{"matcher": 1}]}},
        {"permissions": {"deny": ["Bash(", 3, "Nope"]}},
        {"permissions": {"denyInsteadOfPrompting": "x"}},
        {"crossSessionInbound": "x"},
        {"cleanupPeriodDays": 30.0},
        {"$schema": 1},
        {"theme": 3},
    ]
    for extra in extras:
        world.write("user", {**rule("SENTINEL"), **extra})
        loads = b"SENTINEL" in subprocess.check_output(["claude", "auto-mode", "config"])
        world.flag = json.dumps(extra)
        setup = verified(load_setup(world.places), world.client)
        assert setup.unverified is None
        assert [file.loads for file in setup.in_scope(Scope.USER, Scope.FLAG)] == [loads, loads], extra


def test_a_draft_folder_is_named_without_its_detours(world):
    assert Places.find(managed=str(world.project / ".." / "draft")).managed_dir == world.root / "draft"
