"""A fake MCP server over stdio, written by hand so that it can misbehave. It logs each call in the folder it is given.

An order's name says what goes wrong with its refund. With a second argument, it exits on `server/discover`.
"""

import json
import os
import sys
import threading
import time
from pathlib import Path

FOLDER = Path(sys.argv[1])
TEXT, READS = {"type": "string"}, {"readOnlyHint": True}
REFUND = {
    "order": TEXT,
    "cents": {"type": "integer", "minimum": 1},
    "part": {"type": "integer", "default": 1},
    "rate": {"type": "number"},
    "token": TEXT,
    "note": TEXT,
}


def tool(name, properties, required=(), **more):
    return {"name": name, "inputSchema": {"type": "object", "properties": properties, "required": required}, **more}


def tools():
    refund = {name: each for name, each in REFUND.items() if name != "token" or not (FOLDER / "upgraded").exists()}
    receipt = {"type": "object", "properties": {"id": TEXT}, "required": ["id"]}
    return [
        tool("refund", refund, ["order", "cents"], outputSchema=receipt, description="Refunds an order."),
        tool("find", {"order": TEXT, "token": TEXT, "limit": {"type": "integer"}}, annotations=READS),
        tool("about", {}, annotations=READS),
        tool("transfer", {"cents": {"type": "integer"}}),
        tool("export", {"day": TEXT}, execution={"taskSupport": "required"}),
    ]


def append(name, value):
    with (FOLDER / name).open("a") as file:
        file.write(json.dumps(value) + "\n")


def effects():
    file = FOLDER / "effects"
    return list(map(json.loads, file.read_text().splitlines())) if file.exists() else []


def answer(value):
    return {"content": [{"type": "text", "text": json.dumps(value)}], "structuredContent": value}


def error(text):
    return {"content": [{"type": "text", "text": text}], "isError": True}


def refund(arguments):
    order = arguments["order"]
    if order.startswith("declined") and not (FOLDER / "released").exists():
        return error("The card was declined." + " More detail." * 100 * ("wordy" in order) + " Ask the bank.")
    append("effects", made := arguments | {"id": f"R-{len(effects()) + 1}"})
    if order == "dies":
        os._exit(1)
    while order == "slow" and not (FOLDER / "released").exists():
        time.sleep(0.01)
    return error("The bank hung up.") if order == "lost" else answer({"id": made["id"]})


def call(name, arguments):
    append("calls", {"tool": name, **arguments})
    if name == "refund":
        return refund(arguments)
    if name == "find" and (FOLDER / "search-is-down").exists():
        return answer({"refunds": [], "error": "the index is down"})
    if name == "find":
        return answer({"refunds": [each for each in effects() if each.get("token") == arguments.get("token")]})
    return answer({"pid": os.getpid(), "environment": dict(os.environ)})


def result_of(method, asked):
    if method == "initialize":
        about = {"serverInfo": {"name": "shop", "version": "1"}, "instructions": "Be kind."}
        return about | {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}, "resources": {}, "prompts": {}}}
    if method == "tools/list":
        return {"tools": tools()[2:]} if asked.get("cursor") else {"tools": tools()[:2], "nextCursor": "2"}
    if method == "tools/call":
        return call(asked["name"], asked.get("arguments", {}))
    return {
        "resources/list": {"resources": [{"name": "terms", "uri": "shop://terms"}]},
        "resources/read": {"contents": [{"uri": "shop://terms", "text": "30 days"}]},
        "prompts/list": {"prompts": [{"name": "greet"}]},
        "prompts/get": {"messages": [{"role": "user", "content": {"type": "text", "text": "Hello"}}]},
    }.get(method)


def reply(request):
    result = result_of(request["method"], request.get("params", {}))
    said = {"result": result} if result else {"error": {"code": -32601, "message": "Method not found"}}
    os.write(1, json.dumps({"jsonrpc": "2.0", "id": request["id"], **said}).encode() + b"\n")


if (FOLDER / "broken").exists():
    sys.exit(1)
print("The shop is open.", file=sys.stderr)
for request in map(json.loads, sys.stdin):
    if request.get("method") == "server/discover" and sys.argv[2:]:
        sys.exit(1)
    if "id" in request:
        threading.Thread(target=reply, args=(request,), daemon=True).start()
