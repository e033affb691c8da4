"""Record set-ups from the real client: `PYTHONPATH=tests python -m differential.recorder [NAME…]`.

Rewrites those set-ups in tests/cases/setups.jsonl. Takes Linux and root, with bubblewrap and socat.
"""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
from pathlib import Path

from differential.headless import AS_HOST, headless, session_rows
from differential.setups import TRIALS
from support import real_client
from support.mock_api import MockApi, call
from support.terminal import Tmux
from support.world import CASES, World, read_cases, wait_for

RELEASES = ("2.1.358", "2.1.246", "2.1.198")
RECORDED = "setups.jsonl"
HOME, PROJECT = "/home/dev", "/home/dev/shop"
_ROW_FIELDS = (
    *("entrypoint", "toolDenialKind", "toolDenialByPerson", "permissionDecision"),
    *("sandboxed", "sandboxViolations"),
)
# Where the client begins to instruct the model.
_INSTRUCTIONS = re.compile(
    r"(?:(?<=If you have other tasks)| The action was NOT| STOP what| Ask the user| This is not a judgment"
    r"| Run the equivalent|(?<=\n\n)Whatever they).*",
    re.DOTALL,
)
_COUNTDOWN_SECONDS = 150


def _moved(value, *pairs):
    text = json.dumps(value)
    for old, new in pairs:
        text = text.replace(str(old), str(new))
    return json.loads(text)


def _placed(value, home, project):
    return _moved(value, ("{home}", home), ("{project}", project))


def _reset(world):
    for folder in (world.project, world.home):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(exist_ok=True)
    os.chdir(world.project)
    identity = ("-c", "user.name=dev", "-c", "user.email=dev@example.test")
    for arguments in (("init", "-q"), (*identity, "commit", "-q", "--allow-empty", "-m", "start")):
        subprocess.run(["git", *arguments], cwd=world.project, check=True)
    (world.project / "locked").mkdir()
    (world.home / "other.txt").write_text("x\n")
    skill = world.config / "skills/deploy/SKILL.md"
    skill.parent.mkdir(parents=True)
    skill.write_text("---\nname: deploy\ndescription: Does nothing.\n---\nNothing.\n")
    world.trust()


def _results(world, session):
    """Each result's row and block, by the id of its call."""
    return {
        block["tool_use_id"]: (row, block)
        for row in session_rows(world, session)
        if row["type"] == "user" and isinstance(row["message"]["content"], list)
        for block in row["message"]["content"]
        if "tool_use_id" in block
    }


def _in_terminal(world, command, trial, finished):
    with Tmux(world.root / f"tmux-{uuid.uuid4().hex[:8]}") as tmux:
        pane = tmux.open(shlex.join([*command, "go"]), 160, 50)
        wait_for(lambda: finished() or pane.shows("Do you want to"), 60)
        if trial.keys and not finished():
            for key in trial.keys:
                time.sleep(1)  # The dialog ignores keys at first.
                pane.press(key)
        # Older releases have no countdown, and wait for good.
        deadline = time.monotonic() + _COUNTDOWN_SECONDS
        wait_for(lambda: finished() or time.monotonic() > deadline, 2 * _COUNTDOWN_SECONDS)


def record(world, api, release, trial):
    """The trial's calls that got a result, with what permdash reads of each result's row."""
    _reset(world)
    world.write("user", _placed(trial.settings, world.home, world.project))
    blocks = [call(tool, **given) for tool, given in _placed(trial.calls, world.home, world.project)]
    api.replies[:] = [[block] for block in blocks]
    program, session = f"claude-{release}", str(uuid.uuid4())
    arguments = [*trial.arguments, "--permission-mode", trial.mode, "--session-id", session]
    if trial.keys is not None:
        _in_terminal(
            world, [program, *arguments], trial, lambda: len(_results(world, session)) == len(blocks)
        )
    elif trial.host:
        with headless(world, *arguments, *AS_HOST, program=program) as client:
            client.take_turn(lambda prompt: {"updatedInput": prompt["input"], **trial.host})
    else:
        command = [program, "-p", "go", *arguments]
        subprocess.run(command, cwd=world.project, stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    results = _results(world, session)
    exchanges = [_trimmed(block, *results[block["id"]]) for block in blocks if block["id"] in results]
    return _moved(exchanges, (world.project, PROJECT), (world.home, HOME), (world.root, "/scratch"))


def _trimmed(block, row, result):
    text = result["content"] if isinstance(result["content"], str) else result["content"][0]["text"]
    fields = {name: row[name] for name in _ROW_FIELDS if name in row}
    if note := row.get("toolDenialNote"):
        fields["toolDenialNote"] = {"text": _INSTRUCTIONS.sub("[cut]", note["text"], 1)}
    return {
        "tool": block["name"],
        "input": block["input"],
        "result": _INSTRUCTIONS.sub("[cut]", text, 1),
        "is_error": result.get("is_error", False),
        "row": fields,
    }


def main(names):
    if not real_client.SEALED_ROOT:
        real_client.require(RELEASES)
        command = [sys.executable, "-m", "differential.recorder", *names]
        with tempfile.TemporaryDirectory(prefix="pd") as root:
            return real_client.sealed(Path(root), RELEASES, command).returncode
    world, api = World(real_client.SEALED_ROOT, managed=Path("/etc/claude-code")), MockApi()
    for name in names or TRIALS:
        trial = TRIALS[name]
        case = {"name": name, "settings": _placed(trial.settings, HOME, PROJECT), "mode": trial.mode}
        fresh = [{**case, "release": each, "calls": record(world, api, each, trial)} for each in RELEASES]
        cases = [each for each in read_cases(RECORDED) if each["name"] in TRIALS and each["name"] != name]
        cases = sorted(cases + fresh, key=lambda each: list(TRIALS).index(each["name"]))
        (CASES / RECORDED).write_text("".join(f"{json.dumps(each)}\n" for each in cases))
        print(name, *(f"{each['release']}: {len(each['calls'])}" for each in fresh), flush=True)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
