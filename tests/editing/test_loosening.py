"""Whether an edit lets more through."""

import random
from dataclasses import replace

import pytest

from permdash.claude.calls import Call
from permdash.editing import permission_edits
from permdash.editing.loosening import loosenings
from permdash.editing.preview import preview
from permdash.rules.matcher import Matcher
from permdash.rules.permissions import permission_rules
from permdash.settings.places import Scope
from support.editing import apply, history


def compare(world, before, after):
    """Each side gives the content of some scopes."""
    sides = []
    for side in (before, after):
        for scope in before | after:
            world.write(scope, side.get(scope, {}))
        sides.append(world.setup())
    return loosenings(*sides)


def rules(scope="local", **lists):
    return {scope: {"permissions": lists}}


WIDER = [
    ("Bash(command:*)", "Bash(*)"),
    ("Bash(rm :*)", "Bash(rm:*)"),
    ("Bash(git push *)", "Bash(git *)"),
    ("Bash(git push)", "Bash(git push:*)"),
    ("Bash(mkfs:*)", "Bash(mkfs*)"),
    ("Bash(git * main)", "Bash(git *)"),
    ("Read(src/a.py)", "Read(src/**)"),
    ("Read(~/.ssh/id_*)", "Read(~/.ssh/**)"),
    ("Read(.env)", "Read(**)"),
    ("Edit(docs/*.md)", "Edit(*.md)"),
    ("WebFetch(domain:a.example.com)", "WebFetch(domain:*.example.com)"),
    ("WebFetch(domain:*.example.com)", "WebFetch"),
    ("mcp__db__query", "mcp__db"),
    ("mcp__db__get_*", "mcp__db__*"),
]


@pytest.mark.parametrize(("narrow", "wide"), WIDER)
def test_a_wider_allow_and_a_narrower_restriction_loosen(world, narrow, wide):
    assert [each.subject for each in compare(world, rules(allow=[narrow]), rules(allow=[wide]))] == [wide]
    for behavior in ("ask", "deny"):
        was, now = (rules(**{behavior: [text]}) for text in (wide, narrow))
        assert [each.subject for each in compare(world, was, now)] == [wide]
        assert compare(world, now, was) == []


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (rules(allow=["Bash(ls:*)"]), rules(allow=["Bash(ls *)"])),
        (rules(allow=["Bash(git *)"]), rules(allow=["Bash(git status)"])),
        (rules(allow=["mcp__db"]), rules(allow=["mcp__db__*"])),
        (rules(allow=["Bash(x)"]), rules(deny=["Bash(x)"])),
        (rules(ask=["Bash(x)"]), rules(deny=["Bash(x)"])),
        (rules(deny=["Bash(x)", "Bash(x)"]), rules(deny=["Bash(x)"])),
        (rules(deny=["Write(.env)"]), rules(deny=["Edit(.env)"])),
        (rules(deny=["Bash(command:rm *)"]), rules(deny=["Bash(rm *)"])),
        (rules(deny=["Read($HOME/.ssh/**)"]), rules(deny=["Read(~/.ssh/**)"])),
        (rules(deny=["bash(rm *)"]), rules(deny=["Bash(rm *)"])),
        (rules(deny=["Bash(x)"]), rules("user", deny=["Bash(x)"])),
        (rules("user", allow=["Bash(x)"]), rules(allow=["Bash(x)"])),
        ({}, {"user": {"autoMode": {"soft_deny": ["$defaults", "No Deploys: never."]}}}),
        ({}, rules(defaultMode="plan")),
    ],
)
def test_what_lets_nothing_more_through(world, before, after):
    assert compare(world, before, after) == []


@pytest.mark.parametrize(
    ("before", "after", "named"),
    [
        (rules(allow=["LS"]), rules(allow=["Read"]), "Read"),
        (rules(allow=["Read(*)"]), rules(allow=["Read"]), "Read"),
        (rules(allow=["Write(src/**)"]), rules(allow=["Edit(src/**)"]), "Edit(src/**)"),
        (rules(allow=["Bash"]), rules(allow=["Bash(rm *)"]), "Bash(rm *)"),
        (rules(allow=["Bash(a *)"]), rules(allow=["Bash(a && b)"]), "Bash(a && b)"),
        (rules(allow=["Bash(x)"]), rules("user", allow=["Bash(x)"]), "Bash(x)"),
        ({}, rules("project", allow=["Bash(x)"]), "Bash(x)"),
        (rules(deny=["Bash(x)"]), rules(ask=["Bash(x)"]), "Bash(x)"),
        (rules(deny=["Read(.env)"]), rules(deny=["Read"]), "Read(.env)"),
        (rules(deny=["Read(/bin/**)"]), rules("user", deny=["Read(/bin/**)"]), "Read(/bin/**)"),
        (rules("user", deny=["Bash(x)"]), rules(deny=["Bash(x)"]), "Bash(x)"),
        (rules("project", deny=["Bash(x)"]), rules("user", deny=["Bash(x)"]), "Bash(x)"),
        (rules("user", deny=["Bash(x)"]), rules("managed", deny=["Bash(x)"]), "Bash(x)"),
        (rules(deny=["Bash(a *)"]), rules(deny=["Bash(a *)"], ask=["Bash(a b)"]), "a b"),
        (rules(deny=["Bash(a:*)"], ask=["Bash(a)"]), rules(deny=["Bash(a *)"], ask=["Bash(a)"]), "a"),
        (rules(deny=["Bash(a * | sh)"]), rules(deny=["Bash(a * | sh)"], ask=["Bash(sh *)"]), "a * | sh"),
        (rules(deny=["Read(*.key)"]), rules(deny=["Read(*.key)", "Read(!a.key)"]), "Read(!a.key)"),
        (rules(additionalDirectories=["$HOME"]), rules(additionalDirectories=["~"]), "~"),
        (rules(defaultMode="dontAsk"), rules(defaultMode="default"), "default mode"),
        (rules("user", disableBypassPermissionsMode="disable"), {}, "disableBypassPermissionsMode"),
        ({"user": {"autoMode": {"classifyAllShell": True}}}, {}, "classifyAllShell"),
        ({"user": '{"permissions": {"allow": ["Edit"]},}'}, rules("user", allow=["Edit"]), "Edit"),
        ({}, {"user": {"autoMode": {"allow": ["$defaults", "Deploys: fine."]}}}, "Deploys: fine."),
        ({}, {"user": {"autoMode": {"environment": ["$defaults", "x.io is ours"]}}}, "x.io is ours"),
        ({}, {"user": {"autoMode": {"hard_deny": ["Mine: no."]}}}, "built-in"),
        (
            {"user": {"autoMode": {"hard_deny": ["$defaults", "A: no."]}}},
            {"user": {"autoMode": {"soft_deny": ["$defaults", "A: no."]}}},
            "A: no.",
        ),
    ],
)
def test_what_lets_more_through_is_named(world, before, after, named):
    assert any(named in each.subject for each in compare(world, before, after))


def test_a_repair_that_loosens_takes_a_yes_and_a_typed_rule_does_not(world):
    typed = permission_edits.add(world.setup(), Scope.LOCAL, [("allow", "Bash(rm *)")])
    assert not preview(world.setup(), typed).needs_confirmation
    shown = apply(world, replace(typed, confirm_loosening=True))
    assert shown.needs_confirmation
    assert shown.consequences[0].text.startswith("Will run unasked: Bash(rm *)\nAllows rm, alone or with")
    assert not preview(world.setup(), history(world).latest("undo").edit).needs_confirmation


@pytest.mark.posix("symbolic links")
def test_deleting_a_rule_through_a_second_name_of_its_file_loosens(world):
    user = world.write("user", {"permissions": {"deny": ["Bash(rm *)"]}})
    world.path("local").parent.mkdir()
    world.path("local").symlink_to(user)
    setup = world.setup()
    edit = permission_edits.delete(setup, permission_rules(setup)[:1])
    assert preview(setup, replace(edit, confirm_loosening=True)).needs_confirmation


POOL = [
    *(text for pair in WIDER for text in pair),
    *("Bash(git push origin main)", "Bash(git:*)", "Bash(* main)", "Bash(git status && rm x)", "Bash(rm *)"),
    *(
        "Read",
        "Edit",
        "Edit(*)",
        "Edit(**)",
        "Read(!src/a.py)",
        "Read(src/)",
        "Read(/src/**)",
        "Read(*/a.py)",
    ),
    *("Read(**/a.py)", "Read(~/**)", "Write(src/**)", "LS", "mcp__*", "*", "WebFetch(domain:*)"),
]
COMMANDS = ["git push", "git push origin main", "git merge main", "git status && rm x", "rm x", "mkfs.ext4 x"]
PATHS = ["src/a.py", "lib/src/a.py", "a.py", ".env", "docs/a.md", "b.md", "~/.ssh/id_a", "~/.ssh/config"]
CALLS = [
    *(Call("Bash", {"command": command}) for command in (*COMMANDS, "command rm x", "cat .env", "cat ~/x")),
    *(Call(tool, {"file_path": path}) for tool in ("Read", "Edit", "Write") for path in PATHS),
    *(Call("WebFetch", {"url": f"https://{host}/"}) for host in ("a.example.com", "b.c.example.com", "x.io")),
    *(Call(tool, {}) for tool in ("mcp__db__query", "mcp__db__get_x", "mcp__web__get")),
]
STRICTNESS = {"allow": 0, "none": 1, "ask": 2, "deny": 3}


def test_a_change_that_is_not_said_to_loosen_lets_no_call_through(world):
    world.trust()
    chance, compared = random.Random(11), 0
    for _ in range(300):
        entries = [
            (chance.choice(["user", "local"]), chance.choice(["allow", "ask", "deny"]), text)
            for text in chance.choices(POOL, k=12)
        ]
        matchers = []
        for side in (entries[: chance.choice([11, 12])], entries[chance.choice([0, 1, 1]) :]):
            for scope in ("user", "local"):
                lists = {name: [each[2] for each in side if each[:2] == (scope, name)] for name in STRICTNESS}
                world.write(scope, {"permissions": lists})
            matchers.append(Matcher(world.setup()))
        if loosenings(*(each.setup for each in matchers)):
            continue
        compared += 1
        for call in CALLS:
            for mode in ("default", "auto"):
                was, now = (each.decide(call, mode=mode).decision for each in matchers)
                if "unknown" not in (was, now):
                    assert STRICTNESS[now] >= STRICTNESS[was], (entries, call, mode)
    assert compared > 100


def test_a_restriction_that_one_file_sets_is_lost_only_with_that_file(world):
    world.write("user", {"permissions": {"denyInsteadOfPrompting": True}})
    plain = world.setup()
    world.write("local", {"permissions": {"denyInsteadOfPrompting": False}})
    contradicted = world.setup()
    world.write("user", {})
    assert loosenings(plain, contradicted) == []
    lost = loosenings(contradicted, world.setup())
    assert [each.subject for each in lost] == ["permissions.denyInsteadOfPrompting"]
