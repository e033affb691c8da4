"""Set-ups off the usual path, as `differential.recorder` took them from three releases of the client."""

import json
import os
import threading

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Obstacle
from permdash.claude.sandbox import Access, stopped_by_sandbox, violation_in
from permdash.denials.causes import cause_of
from permdash.denials.context import context_of
from permdash.denials.explanation import Prospect, deny_rule_of, explain
from permdash.denials.followup import Followup, What
from permdash.denials.model import Query
from permdash.history.ran import RanCalls
from permdash.history.streaks import blocks_in_a_row
from permdash.rules.matcher import Matcher
from support.history import listed, scanned, transcript
from support.world import read_cases

CASES = {(case["name"], case["release"]): case for case in read_cases("setups.jsonl")}
RELEASES = ("2.1.358", "2.1.246", "2.1.198")
RAN, UNKNOWN, NO, NOBODY = "Ran", "Denied, cause unknown", "You said no", "Unanswered prompt"
RULE, BLOCK, SANDBOX, BY_RULE = "Deny rule", "Git Destructive", "Sandbox", "Allowed by rule"
UNNAMED = "a block without a label"
# The title of each call's row, in the list or in What ran, from the newest release to the oldest.
# The last entry also stands for the releases after it. None is a call that is in neither.
TITLES = {
    "host-no": [[NO], [UNKNOWN]],
    "host-no-to-ask-rule": [[NO], [UNKNOWN]],
    "host-no-and-stop": [[NO]],
    "host-yes": [["Allowed by you"], [RAN]],
    "host-yes-always": [["Allowed by you"], [RAN]],
    "host-no-to-plan": [[None]],
    "host-no-to-question": [[None]],
    "hook-json": [["Hook"], [UNKNOWN]],
    "hook-exit": [["Hook"]],
    "request-hook-no": [["Hook said no"], [UNKNOWN]],
    "request-hook-yes": [["Allowed by hook"], [RAN]],
    "deny-agent": [[RULE]],
    "deny-read": [[RULE] * 5, [RULE] * 5, [NOBODY, NOBODY, RULE, RULE, RULE]],
    "deny-others": [[RULE] * 6],
    "deny-by-flag": [["Deny rule at launch"], [RULE]],
    "sandbox-host": [[SANDBOX] * 2, [SANDBOX] * 2, [RAN] * 2],
    "sandbox-denied-host": [[SANDBOX], [SANDBOX], [RAN]],
    "sandbox-host-no": [[SANDBOX], [SANDBOX], [RAN]],
    "sandbox-approves": [["Allowed by sandbox"] * 2, [RAN] * 2],
    "sandbox-path": [[SANDBOX, SANDBOX, BY_RULE], [RAN] * 3],
    "reads-outside": [["Read outside workspace", "Allowed by you"], [RAN] * 2],
    "reads-outside-nobody": [["Read outside workspace"] * 2, [RAN] * 2],
    "writes-outside": [["Write outside workspace", "Allowed by you"], [RAN] * 2],
    "deny-instead": [["Prompts are off"] * 3, [RAN] * 3],
    "deny-instead-terminal": [["Prompts are off"], [NO]],
    "prompts-none": [["Could not ask"] * 2, []],
    "nobody-there": [[NOBODY] * 4],
    "worktree": [["Outside its worktree"] * 3, ["Outside its worktree"] * 3, [RAN] * 3],
    "plan-write": [["Plan mode", BLOCK], ["Plan mode", UNNAMED], ["Plan mode", RAN]],
    "allowed-headless": [[BY_RULE] * 3, [RAN] * 3],
    "allowed-terminal": [[BY_RULE], [RAN]],
    "terminal-yes-always": [["Allowed by you"], [RAN]],
    "third-block-headless": [[BLOCK] * 3, [UNNAMED, UNNAMED, NOBODY], [BLOCK, BLOCK, NOBODY]],
    "third-block-host-no": [[BLOCK] * 3, [UNNAMED, UNNAMED, UNKNOWN], [BLOCK, BLOCK, UNKNOWN]],
    "third-block-host-yes": [
        [BLOCK, BLOCK, "Blocked, then allowed by you"],
        [UNNAMED, UNNAMED, RAN],
        [BLOCK, BLOCK, RAN],
    ],
    "third-block-no": [[BLOCK] * 3, [UNNAMED, UNNAMED, NO], [BLOCK, BLOCK, NO]],
    "third-block-no-with-words": [[BLOCK] * 3, [UNNAMED, UNNAMED, NO], [BLOCK, BLOCK, NO]],
    "third-block-yes": [
        [BLOCK, BLOCK, "Blocked, then allowed by you"],
        [UNNAMED, UNNAMED, RAN],
        [BLOCK, BLOCK, RAN],
    ],
    "third-block-timeout": [[BLOCK] * 3, [UNNAMED, UNNAMED], [BLOCK, BLOCK]],
}


def replayed(world, name, release=RELEASES[0]):
    """The event of each recorded call, read from a transcript that follows the case's settings."""
    text = json.dumps(CASES[name, release]).replace("/home/dev/shop", world.project.as_posix())
    case = json.loads(text.replace("/home/dev", world.home.as_posix()))
    world.write("user", case["settings"])
    session = transcript(world, mode=case["mode"])
    session.prompt("go")
    ids = []
    for each in case["calls"]:
        ids.append(session.request(Call(each["tool"], each["input"])))
        session.result(ids[-1], each["result"], is_error=each["is_error"], **each["row"])
    ran = RanCalls()
    ran.read(world.config, 0, lambda _fraction: None, threading.Event())
    denials, calls = listed(scanned(world)), [row.event for row in ran.rows(Query(), 100)]
    in_both = {each.id for each in denials} & {each.id for each in calls}
    assert in_both == {each.id for each in denials if each.obstacle is Obstacle.OVERRIDDEN}
    events = [*denials, *calls]
    return [next((event for event in events if event.id == call_id), None) for call_id in ids]


def explained(world, event):
    return explain(event, context_of(event), Matcher(world.setup()))


def words_of(explanation):
    return " ".join((explanation.headline, explanation.remedy or "", *explanation.notes))


@pytest.mark.parametrize(("name", "release"), CASES)
def test_each_recorded_call_gets_its_cause(world, name, release):
    titles = TITLES[name][: RELEASES.index(release) + 1][-1]
    assert [event and (cause_of(event) or UNNAMED) for event in replayed(world, name, release)] == titles


@pytest.mark.parametrize(
    ("name", "position", "kind", "prospect", "words"),
    [
        ("host-no", 0, "person", Prospect.APPROVAL, "You said no"),
        ("request-hook-no", 0, "hook", Prospect.NEVER, "A PermissionRequest hook"),
        ("deny-by-flag", 0, "rule", Prospect.NEVER, "--disallowedTools"),
        (
            "sandbox-host",
            1,
            "sandbox",
            Prospect.NEVER,
            "files.example.test. To allow that, add the host to sandbox.network.allowedDomains",
        ),
        ("sandbox-denied-host", 0, "sandbox", Prospect.NEVER, "sandbox.network.deniedDomains"),
        (
            "sandbox-path",
            0,
            "sandbox",
            Prospect.NEVER,
            "made.txt. To allow that, add the path to sandbox.filesystem.allowWrite",
        ),
        ("reads-outside", 0, "workspace", Prospect.NEVER, "blockReadsOutsideWorkingDirectories"),
        ("writes-outside", 0, "workspace", Prospect.NEVER, "It is set in"),
        ("deny-instead", 0, "unanswered", Prospect.NEVER, "remove permissions.denyInsteadOfPrompting"),
        ("deny-instead", 2, "unanswered", Prospect.NEVER, "An ask rule matches"),
        ("prompts-none", 0, "unanswered", Prospect.NEVER, "--permission-prompts none"),
        ("worktree", 1, "workspace", Prospect.NEVER, "confined to its worktree"),
        ("plan-write", 0, "mode", Prospect.APPROVAL, "Plan mode"),
        ("third-block-no", 2, "classifier", Prospect.APPROVAL, "Soft block"),
    ],
)
def test_advice(world, name, position, kind, prospect, words):
    world.install_fake_client()
    event = replayed(world, name)[position]
    found = explained(world, event)
    assert (event.kind, found.prospect) == (kind, prospect)
    assert words in words_of(found) and "Try again" not in words_of(found)


@pytest.mark.parametrize("name", ["host-no", "hook-json", "request-hook-no"])
def test_an_unknown_cause_keeps_the_clients_text_and_invites_no_retry(world, name):
    (event,) = replayed(world, name, "2.1.246")
    world.write("user", {"permissions": {"allow": ["Bash(touch *)"]}})
    words = words_of(explained(world, event))
    assert event.reason == CASES[name, "2.1.246"]["calls"][0]["result"]
    assert "unknown" in words and "Try again" not in words


@pytest.mark.parametrize("release", RELEASES[:2])
@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("deny-agent", ["Agent(Explore)"]),
        ("deny-read", [*["Read(./s.txt)"] * 4, "Read(./locked)"]),
        (
            "deny-others",
            ["Bash(touch *)", *["Edit(./e.txt)"] * 3, "WebFetch(domain:files.example.test)", "Skill(deploy)"],
        ),
    ],
)
def test_the_deny_rule_is_named(world, name, rules, release):
    events = replayed(world, name, release)
    matcher = Matcher(world.setup())
    assert [deny_rule_of(each, context_of(each).call, matcher).text for each in events] == rules


@pytest.mark.parametrize(
    ("name", "changed"),
    [
        ("sandbox-host", {"sandbox": {"enabled": True, "network": {"allowedDomains": ["*.example.test"]}}}),
        (
            "reads-outside",
            {"permissions": {"blockReadsOutsideWorkingDirectories": True, "additionalDirectories": ["~"]}},
        ),
        ("deny-instead", {}),
    ],
)
def test_a_changed_setting_reopens_a_denial(world, name, changed):
    event = replayed(world, name)[0]
    os.utime(world.write("user", changed), (event.time + 5, event.time + 5))
    assert explained(world, event).prospect is Prospect.MAYBE


@pytest.mark.parametrize(
    ("line", "violation"),
    [
        (
            "touch(812) deny(1) file-write-create /Users/dev/My Notes/a",
            (Access.WRITE, "/Users/dev/My Notes/a"),
        ),
        ("cat(9) deny(1) file-read-data /Users/dev/.ssh/id", (Access.READ, "/Users/dev/.ssh/id")),
        ("docker(7) deny(1) network-outbound /var/run/docker.sock", (Access.SOCKET, "/var/run/docker.sock")),
        ("bash: line 1: /etc/motd: Read-only file system", (Access.WRITE, "/etc/motd")),
        ("Error: EROFS: read-only file system, mkdir '/opt/x'", (Access.WRITE, "/opt/x")),
        ("node(3) deny(1) sysctl-read kern.version", None),
    ],
)
def test_what_the_sandbox_stopped(line, violation):
    assert violation_in(line) == violation


def test_output_that_only_quotes_a_violation_is_none():
    report = "<sandbox_violations>\ndeny network-outbound a.test:443\n</sandbox_violations>"
    assert stopped_by_sandbox(report, failed=False, sandboxed=None)
    assert not stopped_by_sandbox(report, failed=False, sandboxed=False)
    assert not stopped_by_sandbox(f"{report}\nand so on", failed=True, sandboxed=None)
    assert not stopped_by_sandbox("cp: Read-only file system", failed=True, sandboxed=None)


def test_a_block_that_the_person_overrode_is_listed_and_known_to_have_run(world):
    world.install_fake_client()
    event = replayed(world, "third-block-yes")[2]
    found = explained(world, event)
    assert (event.kind, found.auto_rule.label) == ("classifier", "Git Destructive")
    assert "needs no retry" in found.remedy
    assert [moment.what for moment in Followup(event).moments()] == [What.RAN]
    assert blocks_in_a_row(event.location.path) == 0
