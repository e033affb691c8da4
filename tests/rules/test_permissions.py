"""Which rules, switches and directories are in effect."""

import subprocess

import pytest

from permdash.rules.directories import directories, directory_fault
from permdash.rules.permissions import permission_rules, trial_rule
from permdash.rules.switches import classifies_all_shell, sandbox_state, start_mode, switches
from permdash.settings.places import Scope
from permdash.settings.setup import load_setup

RULES = {"allow": ["Bash(a)"], "ask": ["Bash(b)"], "deny": ["Bash(c)"]}


def setup_with(world, **files):
    for scope, content in files.items():
        world.write(scope, content)
    return load_setup(world.places)


def in_effect(setup):
    return [rule.text for rule in permission_rules(setup) if not rule.ignored]


def mode(value, **others):
    return {"permissions": {"defaultMode": value, **others}}


def test_rules_are_listed_by_falling_precedence(world):
    scopes = ("user", "project", "local", "flag", "managed")
    setup = setup_with(world, **{scope: {"permissions": {"deny": [f"Bash({scope})"]}} for scope in scopes})
    assert in_effect(setup) == [f"Bash({scope})" for scope in reversed(scopes)]


def test_invalid_entries_are_listed_with_their_reason(world):
    setup = setup_with(world, user={"permissions": {"deny": [{"a": 1}, "bash", "Bash"]}})
    assert [(rule.text, rule.ignored) for rule in permission_rules(setup)] == [
        ('{"a": 1}', "skipped as invalid (a rule must be a string)"),
        ("bash", "skipped as invalid (a tool's name starts with a capital letter)"),
        ("Bash", None),
    ]


def test_an_untrusted_project_loses_only_its_grants(world):
    setup = setup_with(world, project={"permissions": RULES | {"additionalDirectories": ["~"]}})
    assert in_effect(setup) == ["Bash(b)", "Bash(c)"]
    assert "not trusted" in directories(setup)[0].ignored
    assert "not trusted" in trial_rule(setup, "allow", "Bash(x)", Scope.PROJECT).ignored
    world.trust()
    assert in_effect(load_setup(world.places)) == ["Bash(a)", "Bash(b)", "Bash(c)"]


def test_an_untrusted_local_file_counts_until_git_tracks_it(world):
    subprocess.run(["git", "init", "-q"], check=True)
    assert "Bash(a)" in in_effect(setup_with(world, local={"permissions": RULES}))
    subprocess.run(["git", "add", "-f", "."], check=True)
    assert "Bash(a)" not in in_effect(load_setup(world.places))


@pytest.mark.parametrize(("value", "kept"), [(True, 0), ("yes", 0), (False, 3), (None, 3)])
def test_managed_rules_only(world, value, kept):
    setup = setup_with(world, user={"permissions": RULES}, managed={"allowManagedPermissionRulesOnly": value})
    assert len(in_effect(setup)) == kept


@pytest.mark.parametrize(
    ("deny", "granted"), [("x", False), (["x"], False), ([], True), (["x", "Read"], True)]
)
def test_an_unusable_managed_deny_list_withholds_the_grants(world, deny, granted):
    setup = setup_with(world, managed={"permissions": RULES | {"deny": deny, "defaultMode": "acceptEdits"}})
    assert ("Bash(a)" in in_effect(setup), start_mode(setup).mode == "acceptEdits") == (granted, granted)


def test_a_file_that_does_not_load_has_no_rules_in_effect(world):
    rules = permission_rules(setup_with(world, user={"permissions": RULES, "disableAutoMode": True}))
    assert [rule.ignored.startswith("its file does not load") for rule in rules] == [True] * 3


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({}, "default"),
        ({"user": mode("manual")}, "default"),
        ({"user": {"defaultMode": "plan"}}, "default"),
        ({"user": mode("plan"), "project": mode("dontAsk")}, "dontAsk"),
        ({"user": mode("plan"), "project": mode("auto")}, "plan"),
        ({"user": mode("plan"), "project": mode("acceptEdits"), "local": mode("auto")}, "plan"),
        ({"user": mode("auto"), "project": {"disableAutoMode": "disable"}}, "default"),
        ({"user": mode("plan"), "managed": mode("auto", disableAutoMode="disable")}, "default"),
        ({"user": mode("plan"), "managed": mode("junk")}, "default"),
        ({"user": mode("plan"), "managed": mode(["junk"])}, "default"),
        ({"user": mode("bypassPermissions", disableBypassPermissionsMode="disable")}, "default"),
        (
            {"user": mode("bypassPermissions") | {"disableBypassPermissionsMode": "disable"}},
            "bypassPermissions",
        ),
    ],
)
def test_default_mode(world, files, expected):
    assert start_mode(setup_with(world, **files)).mode == expected


def test_a_switch_names_its_source_and_every_place_it_is_written(world):
    setup = setup_with(world, user=mode("plan"), project=mode("auto"), managed={"disableAutoMode": True})
    default, auto, bypass, _ = switches(setup)
    assert (default.value, default.file.scope, default.locked) == ("plan", Scope.USER, False)
    assert [(each.value, bool(each.ignored)) for each in default.written] == [("auto", True), ("plan", False)]
    assert (auto.value, auto.locked, auto.choices) == ("disable", True, (None, "disable"))
    assert (bypass.value, bypass.file) == (None, None)


def test_classify_all_shell_is_on_if_any_counted_file_says_so(world):
    on, off = ({"autoMode": {"classifyAllShell": value}} for value in (True, False))
    assert not classifies_all_shell(setup_with(world, project=on))
    setup = setup_with(world, user=on | {"permissions": RULES}, managed=off)
    assert (switches(setup)[-1].file.scope, switches(setup)[-1].locked) == (Scope.USER, False)
    assert "classifyAllShell" in permission_rules(setup)[0].suspended
    assert classifies_all_shell(setup_with(world, user={}, managed={"autoMode": "broken"}))


def test_sandbox_state(world):
    assert sandbox_state(setup_with(world)) == ("off", None)
    phrase, file = sandbox_state(setup_with(world, user={"sandbox": {"enabled": True}}))
    assert (phrase, file.scope) == ("on; sandboxed commands run unasked", Scope.USER)
    setup = setup_with(world, local={"sandbox": {"autoAllowBashIfSandboxed": False}})
    assert sandbox_state(setup)[0] == "on; sandboxed commands still ask"


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("$HOME/x", "variables"),
        ("~/*", "wildcards"),
        ("nowhere", "no such folder"),
        ("a\0b", "no such folder"),
        ("file", "a file"),
        ("out", "a link out of the project"),
        (" ", "blank"),
    ],
)
def test_directories_that_the_client_leaves_out(world, text, fault):
    (world.project / "file").touch()
    (world.project / "out").symlink_to(world.home)
    assert fault in directory_fault(setup_with(world), text)


def test_directories_start_at_home_or_at_the_project(world):
    setup = setup_with(world, user={"permissions": {"additionalDirectories": ["~", "../bin/"]}})
    assert [(each.path, each.ignored) for each in directories(setup)] == [
        (world.home, None),
        (world.bin, None),
    ]
