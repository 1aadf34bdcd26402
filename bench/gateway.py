"""The time that the MCP gateway adds to a call. Run as a program, this is the server, whose tool does nothing."""

import asyncio
import statistics
import sys
import time
from collections.abc import Iterator

from mcp import Client, StdioServerParameters
from mcp.server import MCPServer

import rledger
from bench.rig import KINDS, RLEDGER, Rig
from bench.rows import Row, at_most, duration

SERVER = [sys.executable, "-m", "bench.gateway"]
TOOLS = 'name = "bench"\n[tools.refund]\nidentity = ["order"]\neffect = "payment"\n'
WARM_UP = 20


def gateway(rig: Rig) -> Iterator[Row]:
    (tools := rig.folder / "tools.toml").write_text(TOOLS)
    for kind in KINDS:
        rledger.Ledger(store := rig.store(kind), create=True).close()
        command = [RLEDGER, "--store", store, "mcp", "--tools", str(tools), "--", *SERVER]
        guarded, direct = asyncio.run(_medians(rig.scaled(500), command, SERVER))
        what = f"a guarded call through `rledger mcp`, {kind}, ms added"
        yield at_most(what, duration(guarded), f"directly, {duration(direct)}", (guarded - direct) * 1000, 15)


async def _medians(calls: int, ours: list[str], theirs: list[str]) -> list[float]:
    """They take turns, so that a busy moment falls on both. Each call is a new action, and so reaches the server."""
    async with _client(ours) as guarded, _client(theirs) as direct:
        rounds = [[await _timed(each, f"A-{n}") for each in (guarded, direct)] for n in range(WARM_UP + calls)]
    return [statistics.median(times) for times in zip(*rounds[WARM_UP:], strict=True)]


def _client(command: list[str]) -> Client:
    return Client(StdioServerParameters(command=command[0], args=command[1:]))


async def _timed(client: Client, order: str) -> float:
    start = time.perf_counter()
    result = await client.call_tool("refund", {"order": order, "cents": 1200})
    seconds = time.perf_counter() - start
    assert result.structured_content == {"result": f"R-{order}"}, result
    return seconds


async def refund(order: str, cents: int) -> str:
    return f"R-{order}"


if __name__ == "__main__":
    server = MCPServer("bench")
    server.add_tool(refund)
    server.run()
