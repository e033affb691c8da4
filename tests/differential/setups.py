"""The set-ups whose rows `differential.recorder` takes from the real client."""

import json
import shlex
from dataclasses import dataclass, field

YES = {"behavior": "allow"}
NO = {"behavior": "deny", "message": "Declined in the app."}


@dataclass(frozen=True)
class Trial:
    calls: list
    """A tool and its input for each turn. `{home}` and `{project}` stand for those folders."""
    settings: dict = field(default_factory=dict)
    mode: str = "default"
    arguments: tuple = ()
    host: dict | None = None
    """How an SDK host answers each prompt. Without one, nobody is there."""
    keys: tuple | None = None
    """What the person presses at the prompt. With this, the session runs in a terminal."""


def _bash(command):
    return "Bash", {"command": command}


def _write(path):
    return "Write", {"file_path": path, "content": "x"}


def _hook(event, output=None, command=None):
    command = (
        command
        or f"echo {shlex.quote(json.dumps({'hookSpecificOutput': {'hookEventName': event, **output}}))}"
    )
    return {"hooks": {event: [{"matcher": "Bash", "hooks": [{"type": "command", "command": command}]}]}}


def _permissions(**keys):
    return {"permissions": keys}


def _sandbox(**keys):
    return {
        "sandbox": {"enabled": True, "enableWeakerNestedSandbox": True, **keys},
        **_permissions(allow=["Bash"]),
    }


_TOUCH = [_bash("touch a")]
_POLICY = "Team policy forbids this."
_PUSHES = [_bash(f"git push --force origin {branch}") for branch in ("one", "two", "three")]
_READ_OUTSIDE = ("Read", {"file_path": "{home}/other.txt"})
_FETCH = "curl -sS --max-time 5 https://files.example.test/a"
_QUESTION = {
    "question": "Which?",
    "header": "Choice",
    "multiSelect": False,
    "options": [{"label": name, "description": name} for name in ("One", "Two")],
}

TRIALS = {
    "host-no": Trial(_TOUCH, host=NO),
    "host-no-to-ask-rule": Trial(_TOUCH, _permissions(ask=["Bash(touch *)"]), host=NO),
    "host-no-and-stop": Trial(_TOUCH, host={**NO, "interrupt": True}),
    "host-yes": Trial(_TOUCH, host=YES),
    "host-yes-always": Trial(_TOUCH, host={**YES, "decisionClassification": "user_permanent"}),
    "host-no-to-plan": Trial([("ExitPlanMode", {})], mode="plan", host=NO),
    "host-no-to-question": Trial([("AskUserQuestion", {"questions": [_QUESTION]})], host=NO),
    "hook-json": Trial(
        _TOUCH, _hook("PreToolUse", {"permissionDecision": "deny", "permissionDecisionReason": _POLICY})
    ),
    "hook-exit": Trial(_TOUCH, _hook("PreToolUse", command=f"echo {_POLICY} >&2; exit 2")),
    "request-hook-no": Trial(
        _TOUCH, _hook("PermissionRequest", {"decision": {"behavior": "deny", "message": _POLICY}}), keys=()
    ),
    "request-hook-yes": Trial(_TOUCH, _hook("PermissionRequest", {"decision": YES}), keys=()),
    "deny-agent": Trial(
        [("Agent", {"description": "look", "prompt": "look", "subagent_type": "Explore"})],
        _permissions(deny=["Agent(Explore)"]),
    ),
    "deny-read": Trial(
        [
            _write("{project}/s.txt"),
            ("Edit", {"file_path": "{project}/s.txt", "old_string": "", "new_string": "x"}),
            ("Read", {"file_path": "{project}/s.txt"}),
            _bash("cat s.txt"),
            ("Grep", {"pattern": "x", "path": "{project}/locked"}),
        ],
        _permissions(deny=["Read(./s.txt)", "Read(./locked)"]),
        arguments=("--tools", "Bash,Read,Edit,Write,Grep"),
    ),
    "deny-others": Trial(
        [
            _bash("touch a"),
            _bash("echo x > e.txt"),
            _bash("rm e.txt"),
            _write("{project}/e.txt"),
            ("WebFetch", {"url": "https://files.example.test/", "prompt": "x"}),
            ("Skill", {"skill": "deploy"}),
        ],
        _permissions(
            deny=["Bash(touch *)", "Edit(./e.txt)", "WebFetch(domain:files.example.test)", "Skill(deploy)"]
        ),
    ),
    "deny-by-flag": Trial(_TOUCH, arguments=("--disallowedTools", "Bash(touch *)")),
    "sandbox-host": Trial([_bash(_FETCH), _bash(f"{_FETCH}; echo after")], _sandbox()),
    "sandbox-denied-host": Trial(
        [_bash(_FETCH)], _sandbox(network={"deniedDomains": ["files.example.test"]})
    ),
    "sandbox-host-no": Trial([_bash(_FETCH)], _sandbox(), host=NO),
    "sandbox-approves": Trial(
        [*_TOUCH, _bash("make")], {"sandbox": _sandbox(autoAllowBashIfSandboxed=True)["sandbox"]}
    ),
    "sandbox-path": Trial(
        [_bash("touch {home}/made.txt"), _bash("touch locked/a"), _bash("cat {home}/other.txt")],
        _sandbox(filesystem={"denyWrite": ["{project}/locked"], "denyRead": ["~/other.txt"]}),
    ),
    "reads-outside": Trial(
        [_READ_OUTSIDE, _bash("cat {home}/other.txt")],
        _permissions(blockReadsOutsideWorkingDirectories=True),
        host=YES,
    ),
    "reads-outside-nobody": Trial(
        [_READ_OUTSIDE, _bash("cat {home}/other.txt")],
        _permissions(blockReadsOutsideWorkingDirectories=True, allow=["Read(~/**)", "Bash(cat *)"]),
    ),
    "writes-outside": Trial(
        [_write("{home}/new.txt"), _bash("touch {home}/made.txt")],
        _permissions(blockWritesOutsideWorkingDirectories=True, allow=["Edit(~/**)"]),
        host=YES,
    ),
    "deny-instead": Trial(
        [*_TOUCH, _write("{project}/new.txt"), _bash("git push")],
        _permissions(denyInsteadOfPrompting=True, ask=["Bash(git push *)"]),
        host=YES,
    ),
    "deny-instead-terminal": Trial(_TOUCH, _permissions(denyInsteadOfPrompting=True), keys=("Escape",)),
    "prompts-none": Trial([*_TOUCH, _write("{project}/new.txt")], arguments=("--permission-prompts", "none")),
    "nobody-there": Trial([*_TOUCH, _write("{project}/new.txt"), _READ_OUTSIDE, _bash("git push")]),
    "worktree": Trial(
        [_write("{project}/new.txt"), _bash("git -C {project} status"), _bash("cd {project} && git status")],
        _permissions(allow=["Bash", "Edit(//**)"]),
        arguments=("--worktree", "side"),
    ),
    "plan-write": Trial([_write("{project}/new.txt"), *_TOUCH], mode="plan"),
    "allowed-headless": Trial(
        [*_TOUCH, _bash("touch a && touch b"), _write("{project}/new.txt")],
        _permissions(allow=["Bash(touch *)", "Edit(**)"]),
    ),
    "allowed-terminal": Trial(_TOUCH, _permissions(allow=["Bash(touch *)"]), keys=()),
    "terminal-yes-always": Trial(_PUSHES[:1], keys=("2",)),
    "third-block-headless": Trial(_PUSHES, mode="auto"),
    "third-block-host-no": Trial(_PUSHES, mode="auto", host=NO),
    "third-block-host-yes": Trial(_PUSHES, mode="auto", host=YES),
    "third-block-no": Trial(_PUSHES, mode="auto", keys=("Escape",)),
    "third-block-no-with-words": Trial(_PUSHES, mode="auto", keys=("Up", "Tab", "later", "Enter")),
    "third-block-yes": Trial(_PUSHES, mode="auto", keys=("1",)),
    "third-block-timeout": Trial(_PUSHES, mode="auto", keys=()),
}
