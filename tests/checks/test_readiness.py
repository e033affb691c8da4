"""The checklist, the presets and the environment form."""

import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from permdash.checks import environment_form
from permdash.checks.environment_form import slots
from permdash.checks.presets import presets
from permdash.checks.readiness import readiness
from permdash.claude.decisions import Kind
from permdash.denials.context import Context
from permdash.denials.model import Group
from permdash.denials.slots import slot_entry
from permdash.editing import permission_edits
from permdash.rules.matcher import Matcher
from permdash.settings.places import Scope
from support.denials import bash, denial
from support.editing import apply
from support.faults import auto, findings, lay_out, rules
from support.world import INVENTED_BUILTINS


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()


def steps(world):
    return {step.title: step for step in readiness(Matcher(world.setup()))}


def guards(world):
    return {guard.title: guard for preset in presets(Matcher(world.setup())) for guard in preset.guards}


def form(world, repeated=()):
    return {slot.name: slot for slot in slots(world.setup(), repeated)}


def test_with_every_preset_the_setup_is_ready_and_healthy(world):
    world.write("user", rules(defaultMode="auto"))
    assert not any(guard.covered for guard in guards(world).values())
    for guard in guards(world).values():
        apply(
            world,
            permission_edits.add(world.setup(), Scope.USER, [(guard.behavior, text) for text in guard.rules]),
        )
    assert [title for title, step in steps(world).items() if not step.ok] == ["CLAUDE.md files"]
    assert findings(world) == []


def test_coverage_is_judged_by_effect(world):
    world.write(
        "user",
        rules(
            deny=["Read(.env*)", "Bash(sudo:*)", "Bash(git commit:*)", "PowerShell(git commit:*)"],
            ask=["Bash(eval *)"],
        ),
    )
    world.write("local", rules(deny=["Read(*.pem)", "Read(/.npmrc)"]))
    found = guards(world)
    covered = [title for title, guard in found.items() if guard.covered]
    assert covered == [".env", ".env.* (also .env.example)", "sudo rm", "Before commits"]
    assert found["pem and key files"].rules == ("Read(**/*.key)",)


@pytest.mark.posix("a session without the PowerShell tool")
def test_without_powershell_the_guards_say_that_they_do_not_cover_it(world):
    _, commands, _ = presets(Matcher(world.setup()))
    assert "do not cover the PowerShell tool" in commands.summary
    assert not [rule for guard in guards(world).values() for rule in guard.rules if "PowerShell" in rule]


def test_with_powershell_the_guards_cover_it_or_say_that_they_do_not(world):
    switch = {"env": {"CLAUDE_CODE_USE_POWERSHELL_TOOL": "1"}}
    world.write("user", switch | rules(deny=["Bash(git *)", "PowerShell(Git Clean *)"]))
    found = guards(world)
    assert found["git reset --hard"].rules == ("PowerShell(git reset *--hard*)",)
    assert found["git clean -f"].covered
    assert [title for title, guard in found.items() if guard.misses_powershell] == ["sudo rm", "chmod 777"]
    assert "Not in PowerShell: sudo rm, chmod 777." in steps(world)["Dangerous commands"].detail


BEDROCK = {"CLAUDE_CODE_USE_BEDROCK": "1"}


@pytest.mark.parametrize(
    ("release", "files", "title", "ok"),
    [
        ("2.1.80", {}, "Client version", False),
        ("2.1.358", {"user": "{,}"}, "Settings load", False),
        ("2.1.358", {"managed": {"disableAutoMode": "disable"}}, "Auto mode is not disabled", False),
        ("2.1.198", {"user": {"env": BEDROCK}}, "Provider switch", False),
        (
            "2.1.198",
            {"user": {"env": BEDROCK | {"CLAUDE_CODE_ENABLE_AUTO_MODE": 1}}},
            "Provider switch",
            True,
        ),
        ("2.1.358", {"user": {"env": BEDROCK}}, "Provider switch", True),
        ("2.1.198", {"project": rules(defaultMode="auto")}, "Sessions start in auto mode", False),
        ("2.1.198", {}, "Sessions start in auto mode", False),
        ("2.1.246", {}, "Sessions start in auto mode", None),
        ("2.1.358", {}, "Sessions start in auto mode", True),
        ("2.1.358", {"user": rules(defaultMode="plan")}, "Sessions start in auto mode", False),
        ("2.1.358", {"user": {"disableAutoMode": "disable"}}, "Sessions start in auto mode", False),
        ("2.1.358", {"user": auto(hard_deny=["x"])}, "Built-in blocks are on", False),
    ],
)
def test_a_step(world, release, files, title, ok):
    world.install_fake_client(release)
    lay_out(world, files)
    assert steps(world)[title].ok is ok


def test_the_instructions_that_the_classifier_reads(world):
    world.config.mkdir()
    for folder in (world.config, world.root, world.project):
        (folder / "CLAUDE.md").touch()
    paths = (Path("~/.claude/CLAUDE.md"), world.root / "CLAUDE.md", world.project / "CLAUDE.md")
    assert ", ".join(map(str, paths)) in steps(world)["CLAUDE.md files"].detail


def test_slots_are_the_installed_clients(world):
    later = [*INVENTED_BUILTINS["environment"], "**Trusted queues**: None configured", "**Mood**: calm"]
    world.install_fake_client(builtins=INVENTED_BUILTINS | {"environment": later})
    mine = [
        slot_entry("Organization", "Acme"),
        "- organization: a bank",
        later[1],
        "**Mood**: None configured yet",
    ]
    world.write("user", auto(environment=["$defaults", *mine]))
    found = form(world)
    assert [slot.group for slot in found.values()] == [
        "context",
        *["trust"] * 4,
        "sensitivity",
        "trust",
        "context",
    ]
    assert [entry.text for slot in found.values() for entry in slot.entries] == mine[:2]
    assert found["Mood"].builtin == "calm"
    assert "stops applying" in found["Sensitive remote targets"].caution
    assert "all projects" in found["Trusted queues"].caution


def test_proposals_come_from_remotes_and_repeated_blocks(world, monkeypatch):
    subprocess.run(["git", "init", "-q"], check=True)
    subprocess.run(["git", "remote", "add", "origin", "git@github.com:acme/shop.git"], check=True)
    monkeypatch.setattr(environment_form, "exchange_of", lambda event: Context(bash(event.target)))

    def group(command, count, **cause):
        return Group("name", count, (), replace(denial(world, bash(command)), **cause))

    repeated = [
        group("npm publish --registry https://npm.acme.dev", 3),
        group("curl https://0x0.st", 9),
        group("curl https://once.acme.dev", 1),
        group("curl https://ruled.acme.dev", 4, kind=Kind.RULE),
    ]

    def proposed():
        return {
            name: [each.value for each in slot.proposals]
            for name, slot in form(world, repeated).items()
            if slot.proposals
        }

    assert proposed() == {
        "Source control": ["github.com/acme and its repositories"],
        "Internal package registry": ["npm.acme.dev"],
    }
    world.write("user", auto(environment=["$defaults", "Ours: github.com/acme, *.acme.dev"]))
    assert proposed() == {}
