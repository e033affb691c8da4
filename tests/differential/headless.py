"""Drives the real client as an SDK host does, over its standard streams. Runs sealed."""

import json
import os
import subprocess
import uuid
from contextlib import contextmanager

_STREAMS = ("--input-format", "stream-json", "--output-format", "stream-json")
AS_HOST = ("--permission-prompt-tool", "stdio")


class Headless:
    def __init__(self, process):
        self._process = process

    def _send(self, **message):
        print(json.dumps(message), file=self._process.stdin, flush=True)

    def ask(self, question):
        self._send(type="control_request", request_id=str(uuid.uuid4()), request={"subtype": question})
        rows = map(json.loads, self._process.stdout)
        return next(row for row in rows if row["type"] == "control_response")["response"]["response"]

    def take_turn(self, answer):
        """Run one turn to the client's exit. `answer` maps each prompt to the host's reply."""
        self._send(type="user", message={"role": "user", "content": "go"})
        for row in map(json.loads, self._process.stdout):
            if row["type"] == "result":
                self._process.stdin.close()
            elif row["type"] == "control_request":
                response = {"subtype": "success", "request_id": row["request_id"]}
                self._send(type="control_response", response={**response, "response": answer(row["request"])})


@contextmanager
def headless(world, *arguments, program="claude", env=None):
    flag = ("--settings", world.flag) if world.flag else ()
    command = [program, "-p", "--verbose", *_STREAMS, *flag, *arguments]
    env = {**os.environ, "ENABLE_TOOL_SEARCH": "false", **(env or {})}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=env, cwd=world.project, encoding="utf-8", **pipes) as process:
        try:
            yield Headless(process)
        finally:
            process.kill()


def session_rows(world, session):
    """The rows of a session's main transcript, up to the last whole one."""
    paths = world.config.glob(f"projects/*/{session}.jsonl")
    return [json.loads(line) for path in paths for line in path.read_bytes().split(b"\n")[:-1]]
