"""The merge of the auto mode lists, against answers recorded from the client."""

import itertools
import json
import subprocess

import pytest

from permdash.rules.auto_mode import looks_like_defaults, merge, rule_named
from support.world import read_cases

MERGES = read_cases("merge.jsonl")


def lay_out(world, case):
    options = case.get("options", {})
    for scope, text in case["files"].items():
        raw = text.encode(options.get("encoding", {}).get(scope, "utf-8"))
        path = world.write(scope, raw.ljust(options.get("pad_with_spaces_to_bytes", {}).get(scope, 0)))
        if scope in options.get("symlink", ()):
            path.symlink_to(path.rename(world.root / "linked.json"))
    if options.get("flag_inline"):
        world.flag = case["files"]["flag"]


def folded(section):
    runs = itertools.groupby(section.rules, lambda rule: rule.entry is None)
    return [
        text for builtin, rules in runs for text in (["<builtin>"] if builtin else [r.text for r in rules])
    ]


@pytest.mark.parametrize("case", MERGES, ids=[case["name"] for case in MERGES])
def test_recorded_merge(world, case):
    lay_out(world, case)
    setup = world.setup()
    merged = None if setup.refusal else {name: folded(section) for name, section in merge(setup).items()}
    assert merged == case["expected"]


@pytest.mark.parametrize(
    "release",
    [pytest.param(each, marks=pytest.mark.real_client(each)) for each in ("2.1.358", "2.1.246", "2.1.198")],
)
def test_each_release_merges_as_predicted(world, release):
    own = {name: [f"{name} mine", "$defaults"] for name in ("allow", "soft_deny", "environment")}
    layouts = [
        {"user": {"autoMode": own}, "local": {"autoMode": {"allow": ["local"]}}, "flag": {"autoMode": own}},
        {"flag": {"autoMode": own}, "managed": {"autoMode": {"allow": ["m"], "environment": ["m"]}}},
        {"flag": {"autoMode": own}, "managed": {"autoMode": {"allow": ["m"], "soft_deny": ["m", 1]}}},
        {
            "flag": {"autoMode": own},
            "managed": {"autoMode": {"allow": ["$defaults"]}},
            "managed.d/1.json": {"autoMode": {"allow": 1}},
        },
        {"user": {"autoMode": own}, "flag": {}, "managed": {"autoMode": {"hard_deny": ["m"]}}},
    ]
    world.trust()
    for layout in layouts:
        paths = [world.write(scope, content) for scope, content in layout.items()]
        answer = subprocess.check_output(["claude", "--settings", world.flag, "auto-mode", "config"])
        setup = world.setup()
        assert setup.release == release
        merged = {name: [rule.text for rule in section.rules] for name, section in merge(setup).items()}
        assert merged == json.loads(answer), layout
        for path in paths:
            path.unlink()


def test_project_entries_are_listed_as_ignored(world):
    world.write("project", {"autoMode": {"allow": ["anything goes"]}})
    section = merge(world.setup())["allow"]
    assert [entry.ignored for entry in section.entries] == [
        "Claude Code ignores autoMode in a project's files"
    ]
    assert section.builtins_on


@pytest.mark.parametrize(
    "text", [" $defaults", "$Defaults", "$default", "$defaults\n", "defaults", "${defaults}"]
)
def test_misspelt_defaults_is_recognised(text):
    assert looks_like_defaults(text)


@pytest.mark.parametrize("text", ["$defaults", "Use the defaults", ""])
def test_other_text_is_no_misspelling(text):
    assert not looks_like_defaults(text)


def test_a_label_names_its_rule_in_either_spelling(world):
    world.install_fake_client()
    sections = merge(world.setup())
    assert rule_named(sections, "git_destructive").section == "soft_deny"
    assert rule_named(sections, "Data Exfiltration").section == "hard_deny"
    assert rule_named(sections, "Git") is None
