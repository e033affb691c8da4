"""The mode that sessions start in, and the settings that refuse instead of asking."""

import json

import pytest

from permdash.claude.calls import Call
from permdash.rules.matcher import Matcher
from permdash.rules.switches import start_mode
from support.terminal import Tmux

ALLOW_PYTHON = {"permissions": {"allow": ["Bash(python3 *)"]}}


@pytest.mark.parametrize(
    ("release", "settings", "summary"),
    [
        ("2.1.358", {}, "auto"),
        ("2.1.283", {}, "auto"),
        ("2.1.246", {}, "auto or default"),
        ("2.1.198", {}, "default"),
        (None, {}, "default or auto"),
        ("2.1.358", {"permissions": {"defaultMode": "manual"}}, "default"),
        ("2.1.358", {"disableAutoMode": "disable"}, "default"),
        ("2.1.246", {"permissions": {"defaultMode": "auto"}}, "auto"),
    ],
)
def test_the_mode_follows_the_release(world, release, settings, summary):
    if release:
        world.install_fake_client(release)
    world.write("user", settings)
    assert start_mode(world.setup()).summary == summary


@pytest.mark.parametrize(
    ("release", "decision", "notes"),
    [("2.1.358", "none", 0), ("2.1.246", "none", 1), ("2.1.198", "allow", 0)],
)
def test_explain_gives_both_answers_where_the_plan_decides(world, release, decision, notes):
    world.install_fake_client(release)
    world.write("user", ALLOW_PYTHON)
    answer = json.loads(world.permdash("explain", "Bash", "python3 x.py", "--json").stdout)
    assert (answer["decision"], len(answer["notes"])) == (decision, notes)
    assert all("In default mode: Allowed by Bash(python3 *)" in note for note in answer["notes"])


@pytest.mark.parametrize(("release", "decision"), [("2.1.358", "none"), ("2.1.246", "allow")])
def test_a_block_on_outside_paths_beats_an_allow_rule(world, release, decision):
    world.install_fake_client(release)
    blocks = {"blockReadsOutsideWorkingDirectories": True, "blockWritesOutsideWorkingDirectories": True}
    world.write("user", {"permissions": {"allow": ["Read(~/**)", "Edit(~/**)"], **blocks}})
    for tool in ("Read", "Write"):
        verdict = Matcher(world.setup()).decide(Call(tool, {"file_path": "~/a.txt"}), mode="default")
        assert (verdict.decision, verdict.is_outside) == (decision, decision == "none")
        assert "asks" not in verdict.why


def test_nothing_is_said_to_ask_while_prompts_are_off(world):
    world.write("user", {"permissions": {"denyInsteadOfPrompting": True, "ask": ["Bash(rm *)"]}})
    for command in ("make", "rm a"):
        verdict = Matcher(world.setup()).decide(Call("Bash", {"command": command}), mode="default")
        assert verdict.consequence.startswith("denyInsteadOfPrompting denies")


@pytest.mark.real_client
@pytest.mark.parametrize(
    ("settings", "mode"),
    [
        ({}, "auto"),
        (
            {"permissions": {"defaultMode": "bypassPermissions", "disableBypassPermissionsMode": "disable"}},
            "auto",
        ),
        ({"disableAutoMode": "disable"}, "default"),
    ],
    ids=["unset", "cancelled", "disabled"],
)
def test_the_real_client_starts_in_that_mode(world, settings, mode):
    world.trust()
    world.write("user", settings)
    assert start_mode(world.setup()).summary == mode
    with Tmux(world.root / "tmux") as tmux:
        tmux.open("claude", 120, 40).wait_for({"auto": "auto mode on", "default": "manual mode on"}[mode])


@pytest.mark.parametrize(
    ("release", "chosen", "mode", "unasked"),
    [
        ("2.1.246", {}, "auto", True),
        ("2.1.358", {}, "default", False),
        ("2.1.358", {"autoAllowBashIfSandboxed": True}, "default", True),
        ("2.1.358", {"autoAllowBashIfSandboxed": True}, "auto", False),
    ],
)
def test_whether_the_sandbox_approves_follows_the_release(world, release, chosen, mode, unasked):
    world.install_fake_client(release)
    world.write("user", {"sandbox": {"enabled": True, **chosen}})
    verdict = Matcher(world.setup()).decide(Call("Bash", {"command": "make"}), mode=mode)
    assert ("sandbox" in verdict.consequence) == unasked


@pytest.mark.parametrize(("scope", "is_outside"), [("project", True), ("local", False)])
def test_a_shared_file_cannot_widen_what_a_block_leaves_open(world, scope, is_outside):
    world.trust()
    world.write("user", {"permissions": {"blockReadsOutsideWorkingDirectories": True}})
    world.write(scope, {"permissions": {"additionalDirectories": ["~"]}})
    assert Matcher(world.setup()).decide(Call("Read", {"file_path": "~/a.txt"})).is_outside == is_outside
