"""Asking `claude doctor` which files load: seldom, in a fixed environment, and never trusting a guess."""

import json

import pytest

from permdash.claude import client
from permdash.rules.auto_mode import merge
from permdash.settings.places import Scope

BROKEN = "- {path} › statusLine: Expected object, but received string"


@pytest.fixture(autouse=True)
def start_the_client(world):
    world.answers_in_process = False


def doctor_calls(world):
    return [call for call in world.client_calls() if "doctor" in call]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_doctor_is_asked_once_for_a_content_and_without_traffic(world, line_end):
    path = world.write("user", {"statusLine": "x"})
    report = f"Claude Code doctor\n\nInvalid settings\n{BROKEN.format(path=path)}\n  Suggested fix: none\n\n"
    world.install_fake_client(report=report.replace("\n", line_end))
    for _ in range(2):
        assert "Expected object" in str(world.setup().file_for(Scope.USER).problem)
    assert [call for call in world.client_calls() if "version" not in call] == [
        "auto-mode defaults 1",
        "doctor 1",
    ]


def test_a_change_of_rules_alone_raises_no_doubt(world):
    world.install_fake_client()
    world.write("local", {"permissions": {"allow": ["Bash(ls)"]}, "autoMode": {"allow": ["$defaults"]}})
    assert world.setup().unverified is None
    assert not doctor_calls(world)
    for rules in ({}, {"permissions": {"deny": ["Bash(rm *)"]}}, {"autoMode": {"environment": ["Ours"]}}):
        world.write("user", {"theme": "dark", **rules})
        assert world.setup().unverified is None
    assert len(doctor_calls(world)) == 1
    world.write("user", {"theme": "dark", "permissions": {"denyInsteadOfPrompting": "x"}})
    world.setup()
    assert len(doctor_calls(world)) == 2


@pytest.mark.parametrize(
    "body",
    [
        f"\x1b[33mInvalid settings\x1b[39m\n{BROKEN}",
        f"Problems with settings\n{BROKEN}",
        "Invalid settings\n* {path} is not valid",
        "Invalid settings\n- ~/.claude/settings.json › statusLine: Expected object",
    ],
    ids=["coloured", "another heading", "another list", "another path"],
)
def test_a_report_that_is_not_understood_verifies_nothing(world, body):
    path = world.write("user", {"statusLine": "x"})
    world.install_fake_client(report=f"Claude Code doctor\n\n{body.format(path=path)}\n\n")
    assert "claude doctor" in world.setup().unverified
    world.install_fake_client(invalid=BROKEN.format(path=path))
    assert not world.setup().file_for(Scope.USER).loads


def test_the_verdicts_of_0_2_0_are_not_reused(world):
    path = world.write("user", {"statusLine": "x"})
    digest = world.setup().file_for(Scope.USER).document.digest
    world.storage.cache.mkdir(parents=True, exist_ok=True)
    (world.storage.cache / "verdicts.json").write_text(json.dumps({f"2.1.358 user {digest}": []}))
    world.install_fake_client(invalid=BROKEN.format(path=path))
    assert not world.setup().file_for(Scope.USER).loads


@pytest.mark.parametrize(
    ("script", "batch", "why"),
    [
        (None, None, "not installed"),
        ("exec sleep 60", ":again\ngoto again", "did not answer"),
        ("echo broken >&2; exit 3", ">&2 echo broken\nexit 3", "failed: broken"),
        ("echo hello", "echo hello", "no version"),
        ("echo 2.1.358", "echo 2.1.358", "no rules"),
    ],
)
def test_a_client_that_gives_no_answer_costs_only_the_builtins(world, monkeypatch, script, batch, why):
    if script:
        world.install_program("claude", script, batch)
    if "answer" in why:
        monkeypatch.setattr(client, "ANSWER_SECONDS", 0.1)
    world.write("user", {"autoMode": {"allow": ["$defaults", "mine"]}})
    setup = world.setup()
    assert why in setup.unverified
    assert [entry.text for entry in merge(setup)["allow"].entries] == ["$defaults", "mine"]


def test_a_clone_cannot_supply_the_client(world):
    world.install_program("claude", "echo ran > ran", "echo ran > ran")
    next(world.bin.glob("claude*")).rename(world.project / next(world.bin.glob("claude*")).name)
    world.write("user", {"theme": "dark"})
    assert "not installed" in world.permdash("check").stderr
    assert not (world.project / "ran").exists()


@pytest.mark.real_client
def test_inherited_variables_do_not_change_the_verdict(world, monkeypatch):
    for name in ("FORCE_COLOR", "CLAUDE_CODE_RESTRICTED", "CLAUDE_CODE_USE_COWORK_PLUGINS"):
        monkeypatch.setenv(name, "1")
    world.write("user", {"statusLine": "x"})
    setup = world.setup()
    assert setup.unverified is None
    assert not setup.file_for(Scope.USER).loads
