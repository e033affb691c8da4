"""Fixes, presets and suggested rules, put to the real client."""

import json
import subprocess
from pathlib import Path

import pytest

from differential.oracle import Oracle
from permdash.checks.environment_form import slots
from permdash.checks.folding import joined
from permdash.checks.presets import RECIPES, example_call, for_shells
from permdash.claude.calls import Call
from permdash.denials.slots import TRUST_SLOTS
from permdash.rules.auto_mode import merge
from permdash.rules.syntax import spell
from support.denials import bash
from support.editing import apply
from support.faults import FAULTS, auto, findings, lay_out, only, rules
from support.leaky_rules import BROAD, FRAGMENTS, LEAKS, PATH_LEAKS
from support.world import read_cases

OUTCOMES = {"deny": "blocked", "ask": "asks"}


def claude(*arguments):
    return subprocess.run(["claude", *arguments], capture_output=True, text=True, stdin=subprocess.DEVNULL)


def blocked(oracle, calls):
    return [
        call for call, each in zip(calls, oracle.observe(calls), strict=True) if each.outcome == "blocked"
    ]


def clear(world):
    for scope in ("user", "project", "local", "managed"):
        world.path(scope).unlink(missing_ok=True)


@pytest.mark.real_client
def test_the_client_confirms_each_fix(world):
    world.trust()
    noticed = set()
    for fault in FAULTS:
        if fault.has_fix and fault.severity != "note":
            clear(world)
            lay_out(world, fault.files)
            before = claude("auto-mode", "config").stdout, "Invalid settings" in claude("doctor").stdout
            apply(world, only(world, fault.id).fix.edit())
            after = claude("auto-mode", "config").stdout, "Invalid settings" in claude("doctor").stdout
            merged = {name: [rule.text for rule in each.rules] for name, each in merge(world.setup()).items()}
            assert (json.loads(after[0]), after[1], findings(world)) == (merged, False, []), fault
            noticed |= {fault.id} if before != after else set()
    assert noticed >= {
        *("json-comments", "file-discarded", "disable-auto-mode", "misspelt-key", "project-auto-mode"),
        *("rule-skipped", "builtins-off", "misspelt-defaults"),
    }


@pytest.mark.real_client
def test_mended_rules_block_what_they_were_meant_to(world):
    world.trust()
    (world.project / "a.key").touch()
    world.write(
        "user", rules(ask=["Bash(make x)"], deny=["Bash(make *)", "bash(just *)", "Read(*.{pem,key})"])
    )
    calls, oracle = [bash("make x"), bash("just x"), Call("Read", {"file_path": "a.key"})], Oracle(world)
    assert [each.outcome for each in oracle.observe(calls)] == ["asks", "prompts", "runs"]
    for name in ("ask-beats-deny", "rule-skipped", "rule-useless"):
        apply(world, only(world, name).fix.edit())
    assert [each.outcome for each in oracle.observe(calls)] == ["blocked"] * 3


@pytest.mark.real_client
def test_each_leak_is_real_and_its_fix_stops_it(world):
    world.trust()
    oracle = Oracle(world)
    # In three sessions, so that no rule stops another's command.
    for leaks in (LEAKS[0::3], LEAKS[1::3], LEAKS[2::3]):
        world.write("user", rules(deny=[rule for rule, _, _ in leaks]))
        found = [each for finding in findings(world) for each in finding.unfolded]
        assert len(found) == len(leaks)
        past = [*(bash(meant) for _, meant, _ in leaks), *(each.example for each in found if each.example)]
        spared = [bash(command) for _, _, command in leaks]
        assert blocked(oracle, past + spared) == []
        apply(world, joined("All", [each.fix for each in found]).edit())
        assert blocked(oracle, past + spared) == past


@pytest.mark.real_client
def test_each_path_leak_is_real_and_its_fix_stops_it(world):
    world.trust()
    paths = [world.project / Path(path).expanduser() for _, path in PATH_LEAKS]
    for path in paths:
        path.parent.mkdir(exist_ok=True)
        path.touch()
    calls, oracle = [Call("Read", {"file_path": str(path)}) for path in paths], Oracle(world)
    world.write("user", rules(deny=[rule for rule, _ in PATH_LEAKS]))
    assert blocked(oracle, calls) == []
    apply(world, joined("All", [each.fix for each in findings(world)]).edit())
    assert blocked(oracle, calls) == calls


@pytest.mark.real_client
def test_a_leak_without_a_fix_is_real(world):
    world.trust()
    denies = ["Bash(cd * && echo *)", "Bash(echo * > *)", "Bash(zork * | quux *)"]
    world.write("user", rules(deny=denies, allow=["Bash(zork *)", "Bash(quux *)"]))
    examples = [each.example for each in findings(world)]
    assert (len(examples), blocked(Oracle(world), examples)) == (len(denies), [])


@pytest.mark.real_client
def test_each_broad_allow_runs_its_example(world):
    world.trust()
    (world.project / "manage.py").touch()
    world.write("local", rules(allow=[spell("Bash", content) for content in BROAD]))
    examples = [each.example for finding in findings(world) for each in finding.unfolded]
    seen = Oracle(world).observe(examples)
    assert [call for call, each in zip(examples, seen, strict=True) if each.outcome != "runs"] == []
    assert len(examples) == len(BROAD)


@pytest.mark.real_client
def test_dead_rules_approve_nothing_and_exposures_are_real(world):
    world.trust()
    (world.home / ".ssh").mkdir()
    key, example = world.home / ".ssh/id_rsa", world.project / ".env.example"
    for path in (key, example):
        path.touch()
    dead = [*(rule for rule, _ in FRAGMENTS), "Edit(~/.zshrc)", "Read(./.env.example)"]
    world.write(
        "user", rules(allow=[*dead, f"Read(/{key.parent}/**)"], deny=["Read(./.env.*)", "Read(/bin/**)"])
    )
    calls = [bash(script) for _, script in FRAGMENTS]
    calls.append(Call("Write", {"file_path": str(world.home / ".zshrc"), "content": ""}))
    calls += [Call("Read", {"file_path": str(path)}) for path in ("/bin/zcat", example, key)]
    oracle = Oracle(world)
    outcomes = ["prompts"] * (len(calls) - 2)
    assert [each.outcome for each in oracle.observe(calls)] == [*outcomes, "blocked", "runs"]
    apply(world, joined("All", [each.fix for each in findings(world)]).edit())
    assert world.read("user")["permissions"]["allow"] == []
    assert [each.outcome for each in oracle.observe(calls)] == [
        *outcomes[1:],
        "blocked",
        "blocked",
        "prompts",
    ]


@pytest.mark.real_client
def test_each_preset_stops_its_examples_and_spares_their_neighbours(world):
    world.trust()
    oracle = Oracle(world)
    (world.project / "keyboard.py").touch()
    spared = [
        *map(
            bash, ("git status", "git reset HEAD~1", "git clean -n", "chmod 755 a", "gh pr list", "make eval")
        ),
        Call("Read", {"file_path": "keyboard.py"}),
    ]
    for recipe in RECIPES:
        written = {rule: texts for guard in recipe.guards.values() for rule, texts in guard.items()}
        examples = for_shells(written, with_powershell=False)
        calls = [example_call(rule, text) for rule, texts in examples.items() for text in texts]
        world.write("user", rules(**{recipe.behavior: list(examples)}))
        others = spared + [bash("git push origin my-fix"), bash("rm -rf ~/a")] * (recipe.behavior == "deny")
        seen = {
            call.target: each.outcome
            for call, each in zip(calls + others, oracle.observe(calls + others), strict=True)
        }
        assert {target for target, outcome in seen.items() if outcome == OUTCOMES[recipe.behavior]} == {
            call.target for call in calls
        }


@pytest.mark.real_client
def test_suggested_shell_rules_work_as_the_matcher_said(world):
    world.trust()
    oracle = Oracle(world)
    cases = [case for case in read_cases("suggestions.jsonl") if case["call"]["tool"] == "Bash"]
    world.write("local", rules(deny=[text for case in cases for text in case["deny"]]))
    seen = oracle.observe([Call(**case["call"]) for case in cases])
    assert [case["deny"] for case, each in zip(cases, seen, strict=True) if each.outcome != "blocked"] == []

    cases = [case for case in cases if case["allow"]]
    world.write("local", rules(allow=[text for case in cases for text in case["allow"]]))
    seen = oracle.observe([Call(**case["call"]) for case in cases], mode="auto")
    assert [case["allow"] for case, each in zip(cases, seen, strict=True) if each.outcome != "runs"] == []
    seen = oracle.observe([Call(**case["dangerous"]) for case in cases])
    allowed = {case["call"]["input"]["command"] for case in cases}
    assert {
        case["dangerous"]["input"]["command"]
        for case, each in zip(cases, seen, strict=True)
        if each.outcome == "runs"
    } <= allowed


@pytest.mark.real_client
def test_the_clients_own_slots_are_healthy_and_grouped(world):
    builtins = world.setup().builtins.rules
    world.write("user", auto(environment=["### Org-wide", *builtins["environment"], "### User-specific"]))
    assert findings(world) == []
    found = slots(world.setup())
    assert {slot.name for slot in found if slot.group == "trust"} == {"Trusted repo", *TRUST_SLOTS.values()}
    assert sum(slot.group == "sensitivity" for slot in found) == 3
    assert not any(slot.entries for slot in found)
    world.write("user", auto(**builtins))
    assert {finding.severity for finding in findings(world)} == {"note"}
