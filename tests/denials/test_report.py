"""`permdash denials`."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from support.history import transcript
from support.transcripts import Transcript
from support.world import CASES, read_cases


def reported(world, *options):
    done = world.permdash("denials", "--json", *options)
    assert (done.returncode, done.stderr) == (0, "")
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_json_has_the_whole_masked_input(world):
    session = transcript(world, clock=1_700_000_000)
    first = session.denied("mysql -phunter2", label="Production Reads", reason="Not asked")
    helper = session.subagent()
    helper.denied(
        Call("Write", {"file_path": "a", "content": "x" * 50_000 + " token=hunter2"}), reason="y" * 900
    )
    newest, oldest = reported(world)
    assert oldest == {
        "id": first,
        "time": "2023-11-14T22:13:20.020Z",
        "kind": "classifier",
        "tool": "Bash",
        "input": {"command": "mysql -p•••", "description": "Run a command"},
        "act": "mysql -p•••",
        "reason": "[Production Reads] Not asked",
        "label": "Production Reads",
        "rule": None,
        "source": None,
        "session": session.session,
        "agent": None,
        "project": str(world.project),
    }
    assert newest["input"]["content"] == "x" * 50_000 + " token=•••"
    assert (newest["reason"], newest["label"], newest["agent"]) == ("y" * 900, None, helper.agent)
    assert reported(world) == [newest, oldest]


def test_filters(world):
    session = transcript(world, clock=time.time() - 3 * 86400)
    old = session.denied("deploy")
    session.clock = time.time() - 60
    repeat, ruled = session.denied("deploy"), session.denied("rm", Kind.RULE)
    away = transcript(world, "/elsewhere").denied("curl", Kind.HOOK)
    for options, expected in {
        "": [away, ruled, repeat, old],
        "--since 1d": [away, ruled, repeat],
        "--here": [ruled, repeat, old],
        "--kind rule --kind hook": [away, ruled],
    }.items():
        assert [each["id"] for each in reported(world, *options.split())] == expected


def test_text_for_people_is_inert(world):
    session = transcript(world)
    session.denied("echo \x1b[2J\u202e\npassword=hunter2", label="A\x07", reason="Because")
    session.write(b'{"is_error":true,\n')
    done = world.permdash("denials")
    assert (
        done.stdout[18:] == "classifier: A‹U+0007›  project\n  Bash  echo ‹U+001B›[2J‹U+202E›↵password=•••\n"
        "  likely for: echo ‹U+001B›[2J‹U+202E›\n  Because\n"
    )
    assert (done.returncode, done.stderr) == (0, "permdash: skipped 1 unreadable row or file\n")


def test_no_history(world):
    assert reported(world) == []
    assert world.permdash("denials").stderr == f"permdash: no denials in ~{os.sep}.claude\n"


def test_a_moved_config_folder_and_no_usable_storage(world):
    world.write("user", {"env": {"CLAUDE_CONFIG_DIR": str(world.root / "moved")}})
    call_id = Transcript(world.root / "moved", world.project).denied("deploy")
    for name in (".cache", ".local"):
        (world.home / name).write_text("a file, where a folder should be")
    assert [each["id"] for each in reported(world)] == [call_id]


@pytest.mark.posix("a shell that can close a stream")
@pytest.mark.parametrize("closed", [">&-", "2>&-", "<&- >&- 2>&-"])
def test_a_closed_stream_is_no_error(world, closed):
    transcript(world).denied("deploy")
    done = subprocess.run(
        ["sh", "-c", f'"$0" -m permdash denials {closed}', sys.executable], capture_output=True
    )
    assert (done.returncode, done.stderr) == (0, b"")


def test_an_answer_to_a_plan_or_a_question_is_no_denial(world):
    session = transcript(world)
    for tool in ("ExitPlanMode", "AskUserQuestion"):
        session.denied(Call(tool, {"plan": "Rewrite it"}), Kind.PERSON)
    refused = session.denied("deploy", Kind.PERSON)
    assert [each["id"] for each in reported(world)] == [refused]


def test_the_act_and_the_deny_rule_that_matches_now(world):
    world.write("user", {"permissions": {"deny": ["Bash(git push *)"]}})
    session = transcript(world)
    session.denied("rm x", Kind.RULE)
    session.denied("cd a && git add -A && git push origin main 2>&1 | tail -3")
    session.denied("git push", Kind.RULE)
    ruled, blocked, unexplained = reported(world)
    assert (ruled["rule"], ruled["source"]) == ("Bash(git push *)", str(world.path("user")))
    assert (blocked["act"], blocked["rule"], unexplained["rule"]) == ("git push origin main", None, None)
    text = world.permdash("denials").stdout
    assert "rule: Bash(git push *)" in text and "likely for: git push origin main" in text


def test_it_works_without_stringzilla(world):
    call_id = transcript(world).denied("deploy")
    script = "import sys; sys.modules['stringzilla'] = None; from permdash.cli import main; sys.exit(main())"
    output = subprocess.check_output([sys.executable, "-c", script, "denials", "--json"])
    assert json.loads(output)["id"] == call_id


def test_the_recorded_history_is_reported_as_expected(world):
    shutil.copytree(CASES / "history/projects", world.config / "projects")
    expected = sorted(
        (case["id"], case["kind"], case["tool"]) for case in read_cases("history/expected.jsonl")
    )
    assert sorted((each["id"], each["kind"], each["tool"]) for each in reported(world)) == expected
    for kind in ("person", "classifier"):
        ids = sorted(each["id"] for each in reported(world, "--kind", kind))
        assert ids == [call_id for call_id, its_kind, _ in expected if its_kind == kind]


def test_a_no_to_a_third_block_is_the_persons_and_keeps_its_label(world):
    session = transcript(world)
    session.result(
        session.request("git push -f"),
        "The user doesn't want to proceed with this tool use.",
        is_error=True,
        toolDenialKind="user-rejected",
        toolDenialNote={"text": "Latest blocked action: [Git Destructive] Not asked"},
    )
    assert [(each["kind"], each["label"]) for each in reported(world)] == [("person", "Git Destructive")]
    assert "  person: Git Destructive  " in world.permdash("denials").stdout


def test_it_does_not_wait_for_pydantic(world):
    world.write("user", {"permissions": {"deny": ["Bash(deploy)"]}})
    transcript(world).denied("deploy", Kind.RULE)
    script = "import sys; sys.modules['pydantic'] = None; from permdash.cli import main; sys.exit(main())"
    output = subprocess.check_output([sys.executable, "-c", script, "denials", "--json"])
    assert json.loads(output)["rule"] == "Bash(deploy)"
