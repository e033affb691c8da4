"""Writes invented sessions in the shapes of Claude Code's rows."""

import json
import random
import re
import time
import uuid
from collections.abc import Mapping
from copy import copy
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind
from permdash.claude.transcripts import projects_folder

Fields = dict[str, Any]
_BLOCKED = (
    "Permission for this action was denied by the Claude Code auto mode classifier. Reason: {reason}. "
    "If you have other tasks, carry on with them."
)
_OUTAGE = "The server-side auto mode classifier gave no verdict (error)."
# By cause: the result's text, its `toolDenialKind` and its `reasonCode`.
DENIAL_ROWS: dict[Kind, tuple[str, str | None, str | None]] = {
    Kind.CLASSIFIER: (_BLOCKED, "automode-blocked", "classifier:auto-mode"),
    Kind.RULE: ("Permission to use {tool} has been denied.", "permission-rule", "rule:userSettings"),
    Kind.PERSON: ("The user doesn't want to proceed with this tool use.", "user-rejected", None),
    Kind.NO_VERDICT: (_OUTAGE, "automode-unavailable", "classifier:auto-mode:unavailable"),
}


def bash(command: str, description: str = "Run a command") -> Call:
    return Call("Bash", {"command": command, "description": description})


class DemoTranscript:
    """Appends each row at once. Wherever a call is wanted, a string stands for that Bash command.

    Rows carry the present time, unless `clock` is set: then they start at it, 10 ms apart.
    """

    denial_rows = DENIAL_ROWS
    mode, entrypoint = "auto", "cli"

    def __init__(
        self, config_dir: Path, project: Path | str, *, clock: float | None = None, seed: int | None = None
    ) -> None:
        self.clock, self._random = clock, random.Random(seed)
        self.project = self.cwd = str(project)
        self.session = self._uuid()
        self.agent: str | None = None
        slug = re.sub(r"[^A-Za-z0-9]", "-", self.project)
        self.path = projects_folder(config_dir) / slug / f"{self.session}.jsonl"
        self._parent_row: str | None = None
        self._last_time = 0.0

    def title(self, text: str) -> None:
        self.write({"type": "ai-title", "aiTitle": text, "sessionId": self.session})

    def prompt(self, text: str) -> None:
        """The person submits a message; in a subagent, the parent gives the task."""
        typed = {"permissionMode": self.mode, "origin": {"kind": "human"}, "promptSource": "typed"}
        self.row("user", message={"role": "user", "content": text}, **({} if self.agent else typed))

    def peer_message(self, text: str) -> None:
        self.row("user", message={"role": "user", "content": text}, isMeta=True, origin={"kind": "peer"})

    def native_retry(self, command: str) -> None:
        self.row("system", subtype="permission_retry", commands=[command])

    def end_turn(self, text: str = "Done.") -> None:
        self._reply({"type": "text", "text": text}, "end_turn")

    def request(self, call: Call | str, *, message_id: str | None = None) -> str:
        """A call that has no result yet. Returns its id."""
        call = bash(call) if isinstance(call, str) else call
        call_id = f"toolu_{self._random.getrandbits(96):024x}"
        block = {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.input}
        self._reply(block, "tool_use", message_id)
        return call_id

    def result(self, call_id: str, content: Any, *, is_error: bool, **fields: Any) -> str:
        block = {"type": "tool_result", "content": content, "is_error": is_error, "tool_use_id": call_id}
        self.row("user", message={"role": "user", "content": [block]}, toolUseResult=content, **fields)
        return call_id

    def ran(
        self, call: Call | str, by: str = "classifier", *, output: str = "ok", failed: bool = False
    ) -> str:
        """`by` is classifier, rule, hook, mode or person. Returns the call's id."""
        cause = {"source": "user_temporary"} if by == "person" else {"source": "config", "reasonType": by}
        text = f"Exit code 1\n{output}" if failed else output
        decision = {"decision": "accept", **cause}
        return self.result(self.request(call), text, is_error=failed, permissionDecision=decision)

    def denied(self, call: Call | str, kind: Kind, *, label: str | None = None, reason: str = "") -> str:
        """Returns the call's id."""
        text, denial_kind, code = self.denial_rows[kind]
        if kind is Kind.CLASSIFIER:
            reason = (f"[{label}] {reason}" if label else reason).strip(" .") or "Blocked by classifier"
        fields: Fields = {"toolDenialKind": denial_kind} if denial_kind else {}
        if code:
            fields["permissionDecision"] = {"decision": "reject", "source": "config", "reasonCode": code}
        if kind is Kind.PERSON:
            fields["toolDenialByPerson"] = True
        text = text.format(tool="Bash" if isinstance(call, str) else call.tool, reason=reason)
        return self.result(self.request(call), text, is_error=True, **fields)

    def subagent(self, name: str = "general-purpose", description: str = "Help with the task") -> Self:
        child = self._branch()
        child.agent = f"a{self._random.getrandbits(64):016x}"
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.agent}.jsonl"
        child.path.parent.mkdir(parents=True, exist_ok=True)
        meta = json.dumps({"agentType": name, "description": description})
        child.path.with_suffix(".meta.json").write_text(meta, "utf-8")
        return child

    def row(self, kind: str, **fields: Any) -> None:
        """A row of the conversation, with the fields that all of them have."""
        row_id = self._uuid()
        self.write(
            {
                "parentUuid": self._parent_row,
                "isSidechain": self.agent is not None,
                **({"agentId": self.agent} if self.agent else {}),
                "type": kind,
                **fields,
                "uuid": row_id,
                "timestamp": self._tick(),
                "userType": "external",
                "entrypoint": self.entrypoint,
                "cwd": self.cwd,
                "sessionId": self.session,
                "version": "2.1.358",
                "gitBranch": "main",
            }
        )
        self._parent_row = row_id

    def write(self, row: Mapping[str, Any]) -> None:
        text = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
        self._append(text.encode(errors="backslashreplace") + b"\n")

    def _append(self, data: bytes) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(data)

    def _reply(self, block: Fields, stop_reason: str, message_id: str | None = None) -> None:
        message = {"id": message_id or f"msg_{self._random.getrandbits(96):024x}", "role": "assistant"}
        self.row("assistant", message={**message, "content": [block], "stop_reason": stop_reason})

    def _branch(self) -> Self:
        """A copy with ids and a chain of rows of its own."""
        branch = copy(self)
        branch._random, branch._parent_row = random.Random(self._random.getrandbits(64)), None
        return branch

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _tick(self) -> str:
        if self.clock is None:
            # Timestamps have milliseconds, and rows written within one should keep their order.
            moment = self._last_time = max(time.time(), self._last_time + 0.001)
        else:
            moment = self.clock = self.clock + 0.01
        return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
