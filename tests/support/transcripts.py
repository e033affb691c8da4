"""Invented transcripts for tests and benchmarks: the demo's, with the rows that only they need."""

import json
import os
from contextlib import contextmanager

from permdash.claude.calls import Call
from permdash.claude.decisions import Kind, Obstacle
from permdash.demo.transcript import DENIAL_ROWS, DemoTranscript, bash

__all__ = ["Transcript", "bash"]

_NOT_EVALUATED = "Auto mode could not evaluate this action"
_NO_VERDICT = ("automode-parsing-error", "classifier:auto-mode:no-verdict")
_DENIAL_ROWS = {
    **DENIAL_ROWS,
    Kind.HOOK: ("PreToolUse:{tool} hook error: {reason}", "permission-rule", "hook:PreToolUse"),
    Kind.MODE: (
        "Permission to use {tool} has been denied because Claude Code is running in don't ask mode.",
        "permission-rule",
        "mode:dontAsk",
    ),
    Kind.UNANSWERED: ("This command requires approval", "user-rejected", "bashMiss:no-rule-match"),
    Kind.SANDBOX: (
        "Exit code 56\n<sandbox_violations>\ndeny network-outbound files.example.test:443\n"
        "</sandbox_violations>",
        None,
        None,
    ),
    Kind.WORKSPACE: ("This session is isolated in the worktree. {reason}", None, None),
    Kind.OTHER: ("{reason}", "something-new", None),
    Obstacle.OUTAGE: DENIAL_ROWS[Kind.NO_VERDICT],
    Obstacle.UNPARSED: (f"{_NOT_EVALUATED}.", *_NO_VERDICT),
    Obstacle.REFUSAL: (f"{_NOT_EVALUATED}: a safety check separate from auto mode stopped it.", *_NO_VERDICT),
    Obstacle.OVERFLOW: (
        "Auto mode classifier transcript exceeded context window",
        "automode-unavailable",
        None,
    ),
}


class Transcript(DemoTranscript):
    denial_rows = _DENIAL_ROWS

    def __init__(self, config_dir, project, session=None, *, mode="auto", headless=False, **options):
        super().__init__(config_dir, project, **options)
        self.session = session or self.session
        self.path = self.path.with_stem(self.session)
        self.mode, self.entrypoint = mode, "sdk-cli" if headless else "cli"
        self._held = None

    def title(self, text, *, custom=False):
        if custom:
            self.write({"type": "custom-title", "customTitle": text, "sessionId": self.session})
        else:
            super().title(text)

    def enqueue(self, text):
        queued = {"type": "queue-operation", "operation": "enqueue", "timestamp": self._tick()}
        self.write({**queued, "sessionId": self.session, "content": text})

    def mid_turn_message(self, text, *, peer=False):
        origin = {"kind": "peer" if peer else "human"}
        self.row("attachment", attachment={"type": "queued_command", "prompt": text, "origin": origin})

    def native_retry(self, call):
        named = call if isinstance(call, str) else call.target
        if isinstance(call, Call) and call.tool != "Bash":
            named = json.dumps({"tool": call.tool, "input": call.input}, separators=(",", ":"))
        super().native_retry(named)

    def denied(self, call, kind=Kind.CLASSIFIER, *, obstacle=Obstacle.OUTAGE, **why):
        """`obstacle` applies to a no-verdict."""
        return super().denied(call, obstacle if kind is Kind.NO_VERDICT else kind, **why)

    def fork(self):
        """A new session that begins with a copy of this one's rows."""
        fork = self._branch()
        fork.session = fork._uuid()
        fork.path = self.path.with_stem(fork.session)
        for line in self.path.read_bytes().splitlines():
            row = json.loads(line)
            origin = {"requestSessionId": self.session} if row["type"] == "assistant" else {}
            fork.write({**origin, **row, "sessionId": fork.session})
        return fork

    def write(self, row):
        """Append a row, or bytes exactly as given."""
        if isinstance(row, bytes):
            self._append(row)
        else:
            super().write(row)

    @contextmanager
    def in_one_write(self):
        """Hold rows back until the end, and date the file by the last of them."""
        held = self._held = []
        yield
        self._held = None
        self._append(b"".join(held))
        if self.clock is not None:
            os.utime(self.path, (self.clock, self.clock))

    def _append(self, data):
        if self._held is None:
            super()._append(data)
        else:
            self._held.append(data)

    def _branch(self):
        branch = super()._branch()
        branch._held = None
        return branch
