"""Asks the real client what it does with calls, and which rules it has in effect. Runs sealed."""

import json
import shlex
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

from differential.headless import AS_HOST, headless, session_rows
from support.mock_api import ALLOWED, BLOCKED, MockApi, call
from support.world import wait_for

_FILE_TOOLS = ("Bash", "Read", "Edit", "Write")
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

    def _client(self, *arguments):
        env = {"CLAUDE_CODE_SHELL_PREFIX": str(self.world.bin / "run-nothing")}
        return headless(self.world, *arguments, env=env | {"MCP_CONNECTION_NONBLOCKING": "false"})

    def rules(self, mode="default"):
        """The client's own list of rules and directories."""
        with self._client("--permission-mode", mode) as client:
            return client.ask("list_permission_rules")

    def observe(self, calls, mode="default"):
        """What the client does with each call."""
        blocks = [call(each.tool, **each.input) for each in calls]
        self.api.replies[:] = [blocks]
        self.api.requests.clear()
        session, prompts = str(uuid.uuid4()), {}
        options = ["--permission-mode", mode, *AS_HOST, "--session-id", session]
        options += ["--tools", ",".join({each.tool for each in calls} | set(_FILE_TOOLS))]
        if any(each.tool.startswith("mcp__") for each in calls):
            options += ["--mcp-config", _SERVERS]

        def refuse(prompt):
            prompts[prompt["tool_use_id"]] = prompt
            return {"behavior": "deny", "message": "Not now."}

        with self._client(*options) as client:
            wait_for(
                lambda: all(each["status"] != "pending" for each in client.ask("mcp_status")["mcpServers"])
            )
            client.take_turn(refuse)
        results = {
            block["tool_use_id"]: (row.get("permissionDecision", {}), str(block["content"]))
            for row in session_rows(self.world, session)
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
