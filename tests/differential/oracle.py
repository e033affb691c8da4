"""Asks the real client what it does with calls, and which rules it has in effect. Runs sealed."""

import json
import os
import shlex
import subprocess
import sys
import uuid
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from support.mock_api import ALLOWED, BLOCKED, MockApi, call
from support.world import wait_for

_FILE_TOOLS = ("Bash", "Read", "Edit", "Write")
_STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json")
_SCRIPT = str(Path(__file__).with_name("mcp_server.py"))
_SERVER = {"command": sys.executable, "args": [_SCRIPT], "alwaysLoad": True}
_SERVERS = json.dumps({"mcpServers": {"srv": _SERVER, "srv2": _SERVER}})


class Observation(NamedTuple):
    outcome: str
    """runs; prompts (or the mode refuses); asks or blocked (by a rule); invalid (never judged)."""
    code: str
    detail: str

    @property
    def by_mode(self):
        return self.outcome == "runs" and self.code in ("mode", "classifier", "other", "")


class Oracle:
    def __init__(self, world):
        self.world = world
        self.api = MockApi()
        # A subagent's deny rule is applied only after the classifier has let the call through.
        self.api.verdict = lambda block: ALLOWED if block["name"] == "Agent" else BLOCKED
        # The client hands every command to this program, which starts the MCP server and nothing else.
        serve = f"exec {shlex.join((sys.executable, _SCRIPT))}"
        world.install_program(
            "run-nothing", f'case "$1" in *mcp_server.py*) {serve};; *) echo skipped;; esac'
        )

    @contextmanager
    def _client(self, *arguments):
        flag = ("--settings", self.world.flag) if self.world.flag else ()
        command = ["claude", "-p", "--verbose", *_STREAMS, *flag, *arguments]
        env = {**os.environ, "CLAUDE_CODE_SHELL_PREFIX": str(self.world.bin / "run-nothing")}
        env |= {"ENABLE_TOOL_SEARCH": "false", "MCP_CONNECTION_NONBLOCKING": "false"}
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, env=env, cwd=self.world.project, encoding="utf-8", **pipes) as client:
            try:
                yield client
            finally:
                client.kill()

    def rules(self, mode="default"):
        """The client's own list of rules and directories."""
        with self._client("--permission-mode", mode) as client:
            return _ask(client, "list_permission_rules")

    def observe(self, calls, mode="default"):
        """What the client does with each call."""
        blocks = [call(each.tool, **each.input) for each in calls]
        self.api.replies[:] = [blocks]
        self.api.requests.clear()
        session, prompts = str(uuid.uuid4()), {}
        options = ["--permission-mode", mode, "--permission-prompt-tool", "stdio", "--session-id", session]
        options += ["--tools", ",".join({each.tool for each in calls} | set(_FILE_TOOLS))]
        if any(each.tool.startswith("mcp__") for each in calls):
            options += ["--mcp-config", _SERVERS]
        with self._client(*options) as client:
            wait_for(
                lambda: all(each["status"] != "pending" for each in _ask(client, "mcp_status")["mcpServers"])
            )
            _send(client, type="user", message={"role": "user", "content": "go"})
            for row in map(json.loads, client.stdout):
                if row["type"] == "result":
                    client.stdin.close()
                elif row["type"] == "control_request":
                    prompts[row["request"]["tool_use_id"]] = row["request"]
                    answer = {"behavior": "deny", "message": "Not now."}
                    response = {"subtype": "success", "request_id": row["request_id"], "response": answer}
                    _send(client, type="control_response", response=response)
        (transcript,) = self.world.config.glob(f"projects/*/{session}.jsonl")
        results = {
            block["tool_use_id"]: (row.get("permissionDecision", {}), str(block["content"]))
            for row in map(json.loads, transcript.read_bytes().splitlines())
            if row["type"] == "user" and isinstance(row["message"]["content"], list)
            for block in row["message"]["content"]
            if "tool_use_id" in block
        }
        return [_observation(prompts.get(block["id"]), *results[block["id"]]) for block in blocks]


def _observation(prompt, decision, result):
    code = decision.get("reasonCode") or decision.get("reasonType", "")
    if prompt:
        by_rule = "rule:" in code or "matched_ask_rule" in prompt
        return Observation("asks" if by_rule else "prompts", code, prompt.get("decision_reason", ""))
    if decision.get("decision") == "accept" and "denied by permission rule" not in result:
        return Observation("runs", code, "")
    if decision.get("decision") == "reject" and code.startswith(("classifier", "mode:", "safetyCheck")):
        return Observation("prompts", code, result)
    refusals = ("No such tool available", "denied by your permission settings", "deny rule")
    blocked = decision or any(words in result for words in refusals)
    return Observation("blocked" if blocked else "invalid", code, result)


def _ask(client, question):
    _send(client, type="control_request", request_id=str(uuid.uuid4()), request={"subtype": question})
    rows = map(json.loads, client.stdout)
    return next(row for row in rows if row["type"] == "control_response")["response"]["response"]


def _send(client, **message):
    print(json.dumps(message), file=client.stdin, flush=True)
