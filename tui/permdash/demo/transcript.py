"""Writes invented sessions in the shapes of Claude Code's rows, for the demo, tests and benchmarks."""

import json
import os
import random
import re
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.claude.transcripts import projects_folder
from permdash.demo.denial_rows import DENIAL_ROWS

Fields = dict[str, Any]


def bash(command: str, description: str = "Run a command") -> Call:
    return Call("Bash", {"command": command, "description": description})


class Transcript:
    """Appends each row at once. Wherever a call is wanted, a string stands for that Bash command.

    Rows carry the present time, unless `clock` is set: then they start at it, 10 ms apart.
    """

    def __init__(
        self,
        config_dir: Path,
        project: Path | str,
        session: str | None = None,
        *,
        clock: float | None = None,
        mode: str = "auto",
        headless: bool = False,
        seed: int | None = None,
    ) -> None:
        self._config_dir, self._random = config_dir, random.Random(seed)
        self.project = self.cwd = str(project)
        self.session = session or self._uuid()
        self.clock, self.mode, self.headless = clock, mode, headless
        self.agent: str | None = None
        slug = re.sub(r"[^A-Za-z0-9]", "-", self.project)
        self.path = projects_folder(config_dir) / slug / f"{self.session}.jsonl"
        self._parent_row: str | None = None
        self._last_time = 0.0
        self._held: list[bytes] | None = None

    def title(self, text: str, *, custom: bool = False) -> None:
        kind, name = ("custom-title", "customTitle") if custom else ("ai-title", "aiTitle")
        self.write({"type": kind, name: text, "sessionId": self.session})

    def prompt(self, text: str) -> None:
        """The person submits a message; in a subagent, the parent gives the task."""
        typed = {"permissionMode": self.mode, "origin": {"kind": "human"}, "promptSource": "typed"}
        self.row("user", message={"role": "user", "content": text}, **({} if self.agent else typed))

    def enqueue(self, text: str) -> None:
        queued = {"type": "queue-operation", "operation": "enqueue", "timestamp": self._tick()}
        self.write({**queued, "sessionId": self.session, "content": text})

    def peer_message(self, text: str) -> None:
        self.row("user", message={"role": "user", "content": text}, isMeta=True, origin={"kind": "peer"})

    def mid_turn_message(self, text: str, *, peer: bool = False) -> None:
        origin = {"kind": "peer" if peer else "human"}
        self.row("attachment", attachment={"type": "queued_command", "prompt": text, "origin": origin})

    def native_retry(self, call: Call | str) -> None:
        named = call if isinstance(call, str) else call.target
        if isinstance(call, Call) and call.tool != "Bash":
            named = json.dumps({"tool": call.tool, "input": call.input}, separators=(",", ":"))
        self.row("system", subtype="permission_retry", commands=[named])

    def end_turn(self, text: str = "Done.") -> None:
        self._reply({"type": "text", "text": text}, "end_turn")

    def request(self, call: Call | str, *, message_id: str | None = None) -> str:
        """A call that has no result yet. Returns its id."""
        call = bash(call) if isinstance(call, str) else call
        call_id = f"toolu_{self._random.getrandbits(96):024x}"
        self._reply(
            {"type": "tool_use", "id": call_id, "name": call.tool, "input": call.input},
            "tool_use",
            message_id,
        )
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

    def denied(
        self,
        call: Call | str,
        kind: Kind = Kind.CLASSIFIER,
        *,
        label: str | None = None,
        reason: str = "",
        obstacle: Obstacle = Obstacle.OUTAGE,
    ) -> str:
        """`obstacle` applies to a no-verdict. Returns the call's id."""
        text, denial_kind, code = DENIAL_ROWS[obstacle if kind is Kind.NO_VERDICT else kind]
        if kind is Kind.CLASSIFIER:
            reason = (f"[{label}] {reason}" if label else reason).strip(" .") or "Blocked by classifier"
        fields: Fields = {"toolDenialKind": denial_kind} if denial_kind else {}
        if code:
            fields["permissionDecision"] = {"decision": "reject", "source": "config", "reasonCode": code}
        if kind is Kind.PERSON:
            fields["toolDenialByPerson"] = True
        text = text.format(tool="Bash" if isinstance(call, str) else call.tool, reason=reason)
        return self.result(self.request(call), text, is_error=True, **fields)

    def subagent(
        self, name: str = "general-purpose", description: str = "Help with the task"
    ) -> "Transcript":
        child = self._relative(self.session)
        child.agent = f"a{self._random.getrandbits(64):016x}"
        child.path = self.path.with_suffix("") / "subagents" / f"agent-{child.agent}.jsonl"
        child.path.parent.mkdir(parents=True, exist_ok=True)
        meta = json.dumps({"agentType": name, "description": description})
        child.path.with_suffix(".meta.json").write_text(meta, "utf-8")
        return child

    def fork(self) -> "Transcript":
        """A new session that begins with a copy of this one's rows."""
        copy = self._relative(None)
        for line in self.path.read_bytes().splitlines():
            row = json.loads(line)
            origin = {"requestSessionId": self.session} if row["type"] == "assistant" else {}
            copy.write({**origin, **row, "sessionId": copy.session})
        return copy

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
                "entrypoint": "sdk-cli" if self.headless else "cli",
                "cwd": self.cwd,
                "sessionId": self.session,
                "version": "2.1.358",
                "gitBranch": "main",
            }
        )
        self._parent_row = row_id

    def write(self, row: Mapping[str, Any] | bytes) -> None:
        """Append a row, or bytes exactly as given."""
        if not isinstance(row, bytes):
            text = json.dumps(row, ensure_ascii=False, separators=(",", ":"))
            row = text.encode(errors="backslashreplace") + b"\n"
        if self._held is not None:
            self._held.append(row)
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(row)

    @contextmanager
    def in_one_write(self) -> Iterator[None]:
        """Hold rows back until the end, and date the file by the last of them."""
        held = self._held = []
        yield
        self._held = None
        self.write(b"".join(held))
        if self.clock is not None:
            os.utime(self.path, (self.clock, self.clock))

    def _reply(self, block: Fields, stop_reason: str, message_id: str | None = None) -> None:
        message = {"id": message_id or f"msg_{self._random.getrandbits(96):024x}", "role": "assistant"}
        self.row("assistant", message={**message, "content": [block], "stop_reason": stop_reason})

    def _relative(self, session: str | None) -> "Transcript":
        seed = self._random.getrandbits(64)
        other = Transcript(
            self._config_dir, self.project, session, clock=self.clock, mode=self.mode, seed=seed
        )
        other.cwd, other.headless = self.cwd, self.headless
        return other

    def _uuid(self) -> str:
        return str(uuid.UUID(int=self._random.getrandbits(128), version=4))

    def _tick(self) -> str:
        if self.clock is None:
            # Timestamps have milliseconds, and rows written within one should keep their order.
            moment = self._last_time = max(time.time(), self._last_time + 0.001)
        else:
            moment = self.clock = self.clock + 0.01
        return datetime.fromtimestamp(moment, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")
