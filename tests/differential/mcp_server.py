"""An MCP server with two tools that do nothing."""

import json
import sys

TOOLS = [{"name": name, "inputSchema": {"type": "object"}} for name in ("get_a", "put_b")]

if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        results = {
            "initialize": {
                "protocolVersion": request.get("params", {}).get("protocolVersion"),
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "idle", "version": "1"},
            },
            "tools/list": {"tools": TOOLS},
            "tools/call": {"content": [{"type": "text", "text": "done"}]},
        }
        if "id" in request:
            result = results.get(request["method"], {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
