"""`permdash rules` and `permdash replay`."""

import json
import time

import pytest

from permdash.claude.calls import Call
from support.history import transcript

DRAFT = {"permissions": {"deny": ["Bash(git push *)"], "ask": ["Bash(mysql *)"]}}


def lines(world, *arguments):
    done = world.permdash(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def other(world):
    """A second project, with calls in both."""
    world.write("user", {"permissions": {"allow": ["Bash(git *)"], "deny": ["Bash(mkfs *)", "Bash("]}})
    world.write("local", {"permissions": {"allow": ["Bash(make)"]}})
    folder = world.root / "other"
    (folder / ".claude").mkdir(parents=True)
    (folder / ".claude/settings.local.json").write_text('{"permissions": {"allow": ["Bash(make)"]}}')
    here, there = transcript(world, clock=time.time() - 10 * 86400), transcript(world, folder)
    here.ran("git push old")
    here.clock = time.time() - 7300
    here.ran("cd docs && rm -rf site && git push origin main")
    here.ran("mysql -phunter2")
    there.ran("make")
    there.ran("git push fork")
    return folder


def test_rules_of_this_project_and_of_all(world, other):
    local, git, mkfs, broken = sorted(lines(world, "rules"), key=lambda each: each["project"] is None)
    assert local == {
        "list": "allow",
        "rule": "Bash(make)",
        "source": str(world.path("local")),
        "project": str(world.project),
        "in_effect": True,
        "uses": 0,
        "last_used": None,
    }
    assert (git["uses"], git["project"], git["last_used"][-1]) == (2, None, "Z")
    assert (mkfs["in_effect"], broken["in_effect"]) == (True, False)
    everywhere = {(each["rule"], each["project"]): each["uses"] for each in lines(world, "rules", "--all")}
    assert (len(everywhere), everywhere["Bash(make)", str(other)]) == (5, 1)
    assert [each["uses"] for each in lines(world, "rules", "--since", "1d") if each["uses"]] == [1]


def test_rules_for_people_say_over_how_much_history(world, other):
    text = world.permdash("rules").stdout
    assert "settings.local.json  (uses in 3 calls over 10 days)\n  allow       0   unused  Bash(make)" in text
    assert "settings.json  (uses in 5 calls over 10 days)" in text
    assert "An unused deny or ask rule still guards" in text


@pytest.mark.parametrize("given_as", ["json", "file", "policy"])
def test_a_draft_is_replayed_over_every_project(world, other, given_as):
    draft = world.root / "draft" / "managed-settings.json"
    draft.parent.mkdir()
    draft.write_text(json.dumps(DRAFT))
    options = {
        "json": ("--settings", json.dumps(DRAFT)),
        "file": ("--settings", str(draft)),
        "policy": ("--managed-dir", str(draft.parent)),
    }[given_as]
    fork, mysql, compound = lines(world, "replay", *options)
    assert (fork["before"], fork["after"], fork["project"]) == ("allow", "deny", str(other))
    assert mysql == {
        "id": mysql["id"],
        "tool": "Bash",
        "input": {"command": "mysql -p•••", "description": "Run a command"},
        "project": str(world.project),
        "before": "none",
        "after": "ask",
        "rule": "Bash(mysql *)",
    }
    assert compound["rule"] == "Bash(git push *)"
    assert len(lines(world, *options, "replay", "--since", "2w")) == 4


def test_a_drafted_policy_replaces_the_one_in_force(world, other):
    world.write("managed", DRAFT)
    (world.root / "draft").mkdir()
    (world.root / "draft/managed-settings.json").write_text('{"permissions": {"ask": ["Bash(mysql *)"]}}')
    found = lines(world, "replay", "--managed-dir", str(world.root / "draft"))
    assert {(each["before"], each["rule"]) for each in found} == {("deny", "Bash(git push *)")}


def test_a_draft_that_policy_voids_is_named(world):
    world.write("managed", {"allowManagedPermissionRulesOnly": True})
    assert (
        "allowManagedPermissionRulesOnly" in world.permdash("replay", "--settings", json.dumps(DRAFT)).stderr
    )


def test_a_file_call_names_its_tool_once(world):
    transcript(world).ran(Call("Read", {"file_path": "a.pem"}))
    done = world.permdash("replay", "--settings", '{"permissions": {"deny": ["Read(*.pem)"]}}')
    assert done.stdout.splitlines()[1] == "  Read  a.pem"


def test_a_managed_folder_that_is_missing_is_named(world):
    assert "typo is not a folder" in world.permdash("check", "--managed-dir", "typo").stderr


def test_the_summary_goes_by_rule_and_prose_is_ruled_out(world, other):
    draft = json.dumps({**DRAFT, "autoMode": {"soft_deny": ["$defaults", "No deploys"]}})
    text = world.permdash("replay", "--settings", draft).stdout
    assert "none → deny  project\n  Bash  git push origin main\n" in text
    assert text.splitlines()[-5:] == [
        "3 calls would be decided differently:",
        "        1  allow → deny     Bash(git push *)",
        "        1  none → ask       Bash(mysql *)",
        "        1  none → deny      Bash(git push *)",
        "Prose rules (autoMode) cannot be replayed: only the classifier can apply them.",
    ]
    assert "cannot be replayed" in world.permdash("replay", "--json", "--settings", draft).stderr


@pytest.mark.parametrize(
    ("options", "status", "said"),
    [
        ((), 2, "needs a draft"),
        (("--settings", "missing.json"), 1, "missing.json does not exist"),
        (("--settings", '{"permissions": '), 1, "cannot be tried"),
        (("--settings", '{"permissions": {"deny": "Bash"}}'), 1, "is not in effect"),
        (("--managed-dir", "missing"), 1, "no managed settings"),
        (("--settings", '{"permissions": {"deny": ["bash(x"]}}'), 0, "is skipped, so it stops nothing"),
        (("--settings", '{"permissions": {"deny": ["Write(src/**)"]}}'), 0, "Edit(src/**)"),
        (("--settings", '{"permissions": {"disallow": ["Bash(curl *)"]}}'), 0, "The key is permissions.deny"),
    ],
)
def test_a_draft_that_would_not_load_does_not_pass_for_harmless(world, options, status, said):
    transcript(world).ran(Call("Read", {"file_path": "a"}))
    done = world.permdash("replay", "--json", *options)
    assert (done.returncode, done.stdout) == (status, "")
    assert said in done.stderr
