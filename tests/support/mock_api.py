"""A scripted Messages API on loopback, enough to make a real Claude Code deny a call."""

import json
import threading
import uuid
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

ALLOWED = {"type": "evaluated", "outcome": "not_flagged"}
BLOCKED = {"type": "evaluated", "outcome": "flagged", "explanation": "[Git Destructive]"}
OUTAGE = {"type": "unavailable", "reason": "timeout"}
_USAGE = {"input_tokens": 1, "output_tokens": 1}


def call(tool: str, **arguments: object) -> dict:
    return {"type": "tool_use", "id": f"toolu_{uuid.uuid4().hex[:20]}", "name": tool, "input": arguments}


def _message(request: dict) -> dict:
    message = {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": []}
    return {**message, "model": request["model"], "usage": _USAGE}


class MockApi:
    """A main request gets what `script` gives, else the next of `replies`; `verdict` judges each call."""

    def __init__(self, port: int = 8765) -> None:
        self.replies: list[list[dict]] = []
        self.requests: list[dict] = []
        self.verdict: Callable[[dict], dict] = lambda _call: BLOCKED
        self.script: Callable[[dict], list[dict] | None] = lambda _request: None
        self._last_call: dict | None = None
        api = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                request = json.loads(self.rfile.read(int(self.headers["content-length"])))
                known = self.path.split("?")[0] == "/v1/messages"
                self.send_response(200 if known else 404)
                if known and not request.get("stream"):
                    self.send_header("content-type", "application/json")
                    self.end_headers()
                    self.wfile.write(json.dumps(api.classify(request)).encode())
                    return
                events = api.answer(request) if known else []
                self.send_header("content-type", "text/event-stream")
                self.end_headers()
                for event in events:
                    self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

            def log_message(self, *_args: object) -> None:
                pass

        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        threading.Thread(target=server.serve_forever, daemon=True).start()

    def classify(self, request: dict) -> dict:
        """Older releases ask the classifier in a request of its own, about the last call that was made."""
        verdict = self.verdict(self._last_call) if self._last_call else ALLOWED
        text = "<block>no</block><severity>0</severity>"
        if verdict.get("outcome") == "flagged":
            reason = verdict["explanation"]
            text = f"<block>yes</block><reason>{reason}</reason>"
            text += f"<severity>90</severity><category>{reason.strip('[]')}</category>"
        content = [{"type": "text", "text": text}]
        return {**_message(request), "content": content, "stop_reason": "end_turn"}

    def answer(self, request: dict) -> Iterator[dict]:
        blocks = [
            {"type": "text", "text": '{"title": "Scripted"}'}
        ]  # a request without tools asks for a title
        if request.get("tools"):
            self.requests.append(request)
            done = [{"type": "text", "text": "done"}]
            blocks = self.script(request) or (self.replies.pop(0) if self.replies else done)
        calls = [block for block in blocks if block["type"] == "tool_use"]
        self._last_call = calls[-1] if calls else self._last_call
        yield {"type": "message_start", "message": _message(request)}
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
        yield {"type": "message_delta", "delta": ending, "usage": _USAGE}
        yield {"type": "message_stop"}
