"""A scripted Messages API on loopback, enough to make a real Claude Code deny a call."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ALLOWED = {"type": "evaluated", "outcome": "not_flagged"}
BLOCKED = {"type": "evaluated", "outcome": "flagged", "explanation": "[Git Destructive]"}
OUTAGE = {"type": "unavailable", "reason": "timeout"}


def call(tool: str, **arguments: object) -> dict:
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": tool, "input": arguments}


class MockApi:
    """A main request gets what `script` gives, else the next of `replies`; `verdict` judges each call."""

    def __init__(self, port: int = 8765) -> None:
        self.replies: list[list[dict]] = []
        self.requests: list[dict] = []
        self.verdict: Callable[[dict], dict] = lambda _call: BLOCKED
        self.script: Callable[[dict], list[dict] | None] = lambda _request: None
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                known = self.path.split("?")[0] == "/v1/messages"
                events = api.answer(request) if known else []
                self.send_response(200 if known else 404)
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in events:
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

            def log_message(self, *_args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def answer(self, request: dict) -> Iterator[dict]:
        blocks = [
            {"type": "text", "text": '{"title": "Scripted"}'}
        ]  # a request without tools asks for a title
        if request.get("tools"):
            self.requests.append(request)
            done = [{"type": "text", "text": "done"}]
            blocks = self.script(request) or (self.replies.pop(0) if self.replies else done)
        calls = [block for block in blocks if block["type"] == "tool_use"]
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
        yield {"type": "message_start", "message": {**message, "model": request["model"], "usage": usage}}
        for index, block in enumerate(blocks):
            if block["type"] == "text":
                start, delta = {**block, "text": ""}, {"type": "text_delta", "text": block["text"]}
            else:
                start = {**block, "input": {}}
                delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
            yield {"type": "content_block_start", "index": index, "content_block": start}
            yield {"type": "content_block_delta", "index": index, "delta": delta}
            yield {"type": "content_block_stop", "index": index}
        ending: dict = {"stop_reason": "tool_use" if calls else "end_turn"}
        if "safeguards" in request:
            status = {"type": "available", "tool_uses": {each["id"]: self.verdict(each) for each in calls}}
            ending["safeguard_results"] = [{"type": "dangerous_tool_use", "status": status}]
        yield {"type": "message_delta", "delta": ending, "usage": usage}
        yield {"type": "message_stop"}
