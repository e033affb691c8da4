"""A repair is proven before it is offered, and none loosens with Enter alone."""

import json
import os
import random

import pytest

from permdash.checks.dismissals import sort_out
from permdash.checks.folding import joined
from permdash.checks.run import run_checks
from permdash.claude.calls import Call
from permdash.editing.preview import preview
from permdash.rules.matcher import Matcher
from permdash.settings.setup import load_setup
from support.denials import bash
from support.editing import apply
from support.faults import auto, findings, lay_out, only, rules


@pytest.fixture(autouse=True)
def trusted(world):
    world.trust()


def consequences(world, remedy):
    shown = preview(world.setup(), remedy.edit())
    return " ".join(each.text for each in shown.consequences if each.needs_confirmation)


@pytest.mark.parametrize("behavior", ["allow", "deny"])
def test_a_prefix_rule_for_the_shells_command_builtin_is_not_respelt(world, behavior):
    world.write("user", rules(**{behavior: ["Bash(command:*)"]}))
    assert not [each for each in findings(world) if each.id == "rule-useless" or "Bash(*)" in each.message]


@pytest.mark.parametrize("text", ["LS", "MultiEdit", "Search", "Bash(rm :*)", "Bash(:*)", "bash(done)"])
def test_an_allow_rule_that_would_come_back_too_wide_or_dead_is_only_removed(world, text):
    world.write("user", rules(allow=[text]))
    (finding,) = findings(world)
    assert "Write" not in finding.message
    assert not apply(world, finding.fix.edit()).needs_confirmation
    assert world.read("user") == rules(allow=[])


def test_waking_an_allow_rule_names_it_takes_a_yes_and_has_removal_beside_it(world):
    world.write("user", rules(allow=["Bash(make :*)"]))
    (finding,) = findings(world)
    assert finding.fix.loosens
    assert "Bash(make *)" in consequences(world, finding.fix)
    assert not apply(world, finding.removal.edit()).needs_confirmation
    assert world.read("user") == rules(allow=[])


def test_fixes_that_loosen_and_fixes_that_tighten_fold_apart(world):
    allow, deny = ([f"Bash({name}{number} :*)" for number in range(6)] for name in ("make", "zork"))
    world.write("user", rules(allow=[*allow, "Bash(rm :*)"], deny=deny))
    waking, removing, tightening = findings(world)
    assert [each.rule.text for each in waking.members] == allow
    assert all(f"Bash(make{number} *)" in consequences(world, waking.fix) for number in range(6))
    assert (waking.removal.title, removing.fix.title) == ("Remove the rule (all 6)", "Remove the rule")
    assert (consequences(world, tightening.fix), tightening.removal) == ("", None)


@pytest.mark.parametrize(
    ("deny", "left"),
    [
        (["Edit(**/*.pem)", "Write(**/*.pem)"], ["Edit(**/*.pem)"]),
        (["Edit(keys/**)", "Write(keys/a.pem)"], ["Edit(keys/**)"]),
        (["Read(*.pem)", "Read(*.{pem,key})"], ["Read(*.pem)", "Read(*.key)"]),
        (["Write(a)", "MultiEdit(a)", "Write(a)", "NotebookEdit(a)"], ["Edit(a)"]),
    ],
)
def test_no_repair_adds_a_duplicate(world, deny, left):
    world.write("user", rules(deny=deny))
    assert not apply(world, joined("All", [each.fix for each in findings(world)]).edit()).needs_confirmation
    assert (world.read("user"), findings(world)) == (rules(deny=left), [])


@pytest.mark.parametrize("text", ["Bash(rm\\s+-[rf]+ .*)", "LS", "Read(../a)"])
def test_a_deny_whose_correction_is_not_proven_keeps_its_finding(world, text):
    world.write("user", rules(deny=[text]))
    (finding,) = findings(world)
    assert (finding.fix, "Write" in finding.message) == (None, False)


def test_an_exact_rule_is_kept_where_the_wildcard_would_not_approve_its_command(world):
    world.write("user", rules(allow=["Bash(find:*)", "Bash(find . -delete)", "Bash(find . -name a)"]))
    assert [each.rule.text for each in findings(world)] == ["Bash(find . -name a)"]


def test_narrow_rules_are_kept_when_their_cover_is_itself_flagged(world):
    world.write("user", rules(allow=["Bash(git:*)", "Bash(git status:*)", "Bash(git add:*)"]))
    assert [(each.id, each.rule.text) for each in findings(world)] == [("broad-allow", "Bash(git:*)")]


@pytest.mark.posix("symbolic links")
@pytest.mark.parametrize("target", ["user", "project"])
def test_one_file_under_two_names_holds_no_duplicates(world, target):
    world.write(target, rules(deny=["Bash(sudo *)"], allow=["Bash(done)"], additionalDirectories=["$A"]))
    world.path("local").parent.mkdir(exist_ok=True)
    world.path("local").symlink_to(world.path(target))
    assert [(each.id, each.file.scope) for each in findings(world)] == [
        ("directory-ignored", target),
        ("dead-rule", target),
    ]


@pytest.mark.parametrize("scope", ["managed", "flag"])
@pytest.mark.parametrize("own", [{}, auto(soft_deny=["$defaults"])])
def test_a_finding_about_a_policy_is_judged_on_the_policy(world, scope, own):
    world.install_fake_client()
    lay_out(world, {scope: auto(soft_deny=["Theirs"]), "user": own})
    finding = only(world, "builtins-off")
    assert (finding.file.path, finding.fix) == (world.path(scope), None)


def test_a_finding_dismissed_alone_leaves_its_fold(world):
    world.write("user", rules(allow=[f"Bash(kill 10{number})" for number in range(7)]))
    (folded,) = findings(world)
    (shown,), hidden = sort_out([folded], frozenset([folded.members[2].key]))
    assert hidden == [folded.members[2]]
    apply(world, shown.fix.edit())
    assert world.read("user") == rules(allow=["Bash(kill 102)"])


COMMANDS = [
    "make",
    "make test",
    "rm -r cache/",
    "git push",
    "git push --force",
    "mkfs",
    "zork -x",
    "command",
    "find . -delete",
    "find",
]
PATHS = ["a.pem", "src", "src/a.pem", "/src", "/bin", "//bin", "~/k", "$HOME/k", "*.{pem,key}", "!src/a.pem"]
COMMAND_FORMS = [
    *("Bash({})", "Bash({} *)", "Bash({}:*)", "Bash({}*)", "Bash({} :*)", "bash({} *)", "Bash({} *"),
    *("Bash(command:{} *)", "Bash(* {} *)", "Bash({} * a:*)", "Bash({} *|sh*)", "Bash({} * | sh *)"),
    *("Bash({} > src/*)", "Bash({} && make)", "Bash( {})", "Bash({}), Bash(zork *)", "Bash(do {})"),
]
PATH_FORMS = ["Read({})", "Read({}/**)", "Edit({})", "Edit({}/**)", "Write({})", "Glob({})", "read({}:*)"]
OTHERS = [
    *("Bash", "Bash()", "Bash(:*)", "Read", "Edit", "LS", "MultiEdit", "Search", "WebFetch", "mcp__a"),
    *("mcp__a*", "mcp__a__b", "mcp__a(*)", "WebFetch(a.test)", "WebFetch(domain:*.test)", "Skill(a)"),
    *("WebFetch(domain:a.test)", "WebFetch(domain:a.test:80)", "WebSearch(a)", "Agent", "Bsah(make *)"),
]
ENDINGS = ["", " a", " x a", "x", " a | sh", " a | sh -s", " > src/a", " && make", " --force"]
STRICTNESS = {"allow": 0, "none": 1, "ask": 2, "deny": 3}


def generated_settings(chance, commands, paths):
    def rule():
        kind = chance.random()
        if kind < 0.55:
            return chance.choice(COMMAND_FORMS).format(chance.choice(commands))
        return (
            chance.choice(PATH_FORMS).format(chance.choice(paths)) if kind < 0.85 else chance.choice(OTHERS)
        )

    lists = {name: [rule() for _ in range(chance.randint(0, 4))] for name in ("allow", "ask", "deny")}
    settings = rules(**lists)
    damage = chance.randrange(16)
    if damage == 0:
        return json.dumps(settings) + " // mine"
    extras = {1: {"model": 5}, 2: {"allowedTools": [rule()]}, 3: {"disableAutoMode": True}}
    modes = {4: "bypassPermissions", 5: "auto", 6: "accept-edits"}
    if damage in modes:
        settings["permissions"]["defaultMode"] = modes[damage]
    return settings | extras.get(damage, {})


def generated_calls(world, commands):
    files = ["a.pem", "a.key", "src/a.pem", "src/b", "x/src/b", "/bin/b", "~/k", "~/k/b", "~/.claude/bin/b"]
    return [
        *(bash(command + ending) for command in (*commands, "zork") for ending in ENDINGS),
        *(Call(tool, {"file_path": path}) for tool in ("Read", "Edit", "Write") for path in files),
        *(bash(f"cat {path}") for path in files[:3]),
        *(Call("WebFetch", {"url": f"https://{host}/"}) for host in ("a.test", "b.test")),
        *(Call("mcp__a__b", {}), Call("mcp__a__c", {}), Call("WebSearch", {"query": "a"})),
        *(Call("Skill", {"skill": "a"}), Call("Agent", {"subagent_type": "Explore"})),
    ]


def decisions(setup, calls):
    """A call that is asked about, and perhaps denied, counts as asked about."""
    matcher = Matcher(setup)
    asking = Matcher(setup, [rule for rule in matcher.rules if rule.behavior == "ask"])
    found = [(call, matcher.decide(call).decision) for call in calls]
    return [
        "ask" if each == "unknown" and asking.decide(call).decision == "ask" else each for call, each in found
    ]


def lets_more_through(before, after):
    if "unknown" in (before, after):
        return before in ("ask", "deny")
    return STRICTNESS[after] < STRICTNESS[before]


@pytest.mark.parametrize("seed", range(int(os.environ.get("PERMDASH_TEST_SEEDS", 40))))
def test_no_fix_taken_with_enter_alone_lets_a_call_through(world, seed):
    chance = random.Random(seed)
    (world.home / "k").mkdir()
    commands, paths = chance.sample(COMMANDS, 2), chance.sample(PATHS, 2)
    for scope in ("user", *chance.sample(["project", "local"], chance.randint(0, 2))):
        world.write(scope, generated_settings(chance, commands, paths))
    setup, calls = load_setup(world.places), generated_calls(world, commands)
    found = run_checks(Matcher(setup))
    members = [each for finding in found for each in finding.unfolded]
    remedies = [remedy for each in (*found, *members) for remedy in (each.fix, each.removal) if remedy]
    about_rules = [each.fix for each in members if each.fix and each.rule]
    for chosen in (about_rules, [fix for fix in about_rules if fix.cleans_up]):
        remedies += [joined("Picked", chosen)] if chosen else []
    before = decisions(setup, calls)
    for remedy in dict.fromkeys(remedies):
        shown = preview(setup, remedy.edit())
        if not shown.needs_confirmation:
            outcomes = list(zip(calls, before, decisions(shown.plan.after, calls), strict=True))
            assert [each for each in outcomes if lets_more_through(*each[1:])] == [], remedy.edit()
            changed = [each for each in outcomes if each[1] != each[2] and "unknown" not in each]
            assert not (remedy.cleans_up and changed), remedy.edit()
    places = [(each.file.name, each.rule.keys, each.rule.item) for each in members if each.rule]
    assert len(places) == len(set(places))


@pytest.mark.parametrize("entry", [{"tool": "Bash", "command": "rm"}, ["Bash(rm *)"]])
def test_a_deny_written_as_an_object_or_a_list_is_an_error_and_is_not_removed(world, entry):
    world.write("user", rules(deny=[entry]))
    (finding,) = findings(world)
    assert (finding.id, finding.severity, finding.fix) == ("rule-skipped", "error", None)


@pytest.mark.parametrize(
    ("key", "value", "takes_a_yes"),
    [
        ("apiKeyHelper", '"./key.sh"', True),
        ("enableAllProjectMcpServers", "true", True),
        ("sandbox", '{"excludedCommands": ["bash"]}', True),
        ("model", '"opus"', False),
    ],
)
def test_a_file_that_loads_again_names_the_settings_that_it_brings(world, key, value, takes_a_yes):
    world.write("project", f'{{"{key}": {value},}}')
    shown = preview(world.setup(), only(world, "json-comments").fix.edit())
    assert shown.needs_confirmation == takes_a_yes
    assert any(key in each.text for each in shown.consequences) == takes_a_yes
