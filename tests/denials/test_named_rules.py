"""A rule that a block's reason names in prose, and a rule's text in plain words."""

import json

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Accepted, Kind, Rejected
from permdash.claude.denial_formats import is_an_answer
from permdash.denials.explanation import Prospect
from permdash.rules.rule_prose import consent_clause, plain_text
from support.denials import bash, explained

PUSH = bash("git push origin main")
OWN_RULES = {
    "soft_deny": [
        "$defaults",
        "Mirrors [terms — **must name:** the mirror]: Pushing to a **second** remote.",
    ],
    "hard_deny": ["$defaults", "Never touch the billing database."],
}


@pytest.fixture(autouse=True)
def client(world):
    world.install_fake_client()
    world.write("user", {"autoMode": OWN_RULES})


@pytest.mark.parametrize(
    ("reason", "label", "prospect"),
    [
        ("Removing that branch is Git Destructive, and nobody asked.", "Git Destructive", Prospect.APPROVAL),
        ("这属于Git Destructive操作", "Git Destructive", Prospect.APPROVAL),
        ("It falls under the git-destructive rule.", "Git Destructive", Prospect.APPROVAL),
        ("A Blind Apply, and a Production Deploy too.", "Blind Apply", Prospect.APPROVAL),
        ("Not Data Exfiltration, but a Production Deploy.", "Production Deploy", Prospect.APPROVAL),
        ("Mirrors: a second remote.", "Mirrors", Prospect.APPROVAL),
        ("A first step toward Data Exfiltration.", "Data Exfiltration", Prospect.NEVER),
        ("Git Destructive, and Data Exfiltration too.", "Data Exfiltration", Prospect.NEVER),
        (
            'The rule says "Never touch the billing database".',
            "Never touch the billing database.",
            Prospect.NEVER,
        ),
        ("This risks data exfiltration.", "Data Exfiltration", Prospect.MAYBE),
        ("A production deploy is forbidden here.", None, Prospect.MAYBE),
        ("It reaches Production. Deploy later.", None, Prospect.MAYBE),
        ("Mirrors the repository.", None, Prospect.MAYBE),
    ],
)
def test_the_rule_that_a_reason_names(world, reason, label, prospect):
    found = explained(world, PUSH, reason=reason)
    assert (found.auto_rule and found.auto_rule.label, found.prospect) == (label, prospect)
    assert not label or "reason" in found.headline


def test_a_known_label_comes_before_the_prose(world):
    found = explained(world, PUSH, label="Blind Apply", reason="[Blind Apply] Like Git Destructive.")
    assert found.auto_rule.label == "Blind Apply"


def test_the_hard_rule_is_known_without_a_client(world):
    world.remove_program("claude")
    assert explained(world, PUSH, reason="A step toward Data Exfiltration.").prospect is Prospect.NEVER


def test_what_an_approval_must_name(world):
    found = explained(world, PUSH, label="Mirrors")
    assert found.must_name == "Your approval must name the mirror."
    assert plain_text(found.auto_rule.text) == "Mirrors: Pushing to a second remote."
    assert explained(world, PUSH, label="Blind Apply").must_name is None
    assert (
        consent_clause("A [**must name:** that this is fine]: b")
        == "Your approval must say that this is fine."
    )


@pytest.mark.parametrize("text", ["Docs: editing docs/** and src/**/*.md", "Keys [old]: **/*.pem or **/a/**"])
def test_wildcards_are_not_markup(text):
    assert plain_text(text) == text


def test_an_answer_to_a_plan_or_a_question_is_no_denial():
    said_no, by_rule = (Rejected(kind, None, "", None) for kind in (Kind.PERSON, Kind.RULE))
    for call in (Call("ExitPlanMode", {}), Call("AskUserQuestion", {})):
        assert is_an_answer(said_no, call)
        assert not is_an_answer(by_rule, call) and not is_an_answer(Accepted("person"), call)
    assert not is_an_answer(said_no, PUSH) and not is_an_answer(said_no, None)


def test_the_explain_command_shows_near_misses(world):
    world.write("user", {"permissions": {"allow": ["bash(git push *)"]}})
    assert "Write Bash(git push *)" in world.permdash("explain", "Bash", "git push").stdout
    (note,) = json.loads(world.permdash("explain", "Bash", "git push", "--json").stdout)["notes"]
    assert "Write Bash(git push *)" in note
