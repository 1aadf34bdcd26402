"""A server behind a URL, built on the SDK. None of the SDK's ways to send a call again may be used."""

import asyncio
import socket
from contextlib import asynccontextmanager

import httpx2
import pytest
import uvicorn
from mcp import ConnectionClosedError, types
from mcp.server import Server

from cli.gateway.server.transports import was_never_delivered
from tests.cli.gateway.rig import in_a_loop, text, until

TOOLS = '[tools.pay]\nidentity = ["order"]\nwait = 0'


class Bank:
    def __init__(self, rig, *, has_sessions=False):
        self.rig, self.has_sessions, self.port = rig, has_sessions, 0
        self.argument = "order"
        self.payments, self.tokens, self.redirects = [], set(), False

    async def list_tools(self, *_):
        schema = {"type": "object", "properties": {self.argument: {"type": "string"}}}
        return types.ListToolsResult(tools=[types.Tool(name="pay", input_schema=schema)])

    async def call_tool(self, _, asked):
        self.payments.append(order := asked.arguments["order"])
        if order == "asks":
            return types.InputRequiredResult(request_state="again")
        listed = {"structured_content": [1, 2]} if order == "list" else {}
        return types.CallToolResult(content=[types.TextContent(text="paid")], **listed)

    async def __call__(self, scope, receive, send):
        headers, status = dict(scope.get("headers", ())), None
        if scope["type"] == "http":
            self.tokens.add(headers.get(b"authorization"))
        if self.has_sessions and headers.get(b"mcp-method") == b"server/discover":
            status = 400
        elif self.redirects and headers.get(b"mcp-method") == b"tools/call":
            self.payments.append("redirected")
            status = 307
        if not status:
            return await self.app(scope, receive, send)
        await send({"type": "http.response.start", "status": status, "headers": [(b"location", b"/mcp")]})
        return await send({"type": "http.response.body"})

    @asynccontextmanager
    async def open(self):
        """On the same port each time, with none of the sessions that it had."""
        self.app = Server("bank", on_list_tools=self.list_tools, on_call_tool=self.call_tool).streamable_http_app()
        server = uvicorn.Server(uvicorn.Config(self, log_config=None, ws="none", timeout_graceful_shutdown=0))
        listening = socket.create_server(("127.0.0.1", self.port))
        self.port = listening.getsockname()[1]
        self.rig.server = [f"http://127.0.0.1:{self.port}/mcp"]
        serving = asyncio.create_task(server.serve([listening]))
        await until(lambda: server.started)
        try:
            yield
        finally:
            server.should_exit = True
            await serving


async def pay(client, order):
    return text(await client.call_tool("pay", {"order": order}))


@pytest.mark.parametrize("has_sessions", [False, True])
@in_a_loop
async def test_a_call_that_could_not_connect_or_lost_its_session_is_not_in_doubt(rig, monkeypatch, has_sessions):
    monkeypatch.setenv("RLEDGER_MCP_SERVER_TOKEN", "secret")
    bank = Bank(rig, has_sessions=has_sessions)
    await (first := bank.open()).__aenter__()
    async with rig.client(TOOLS) as client:
        assert [await pay(client, "1"), await pay(client, "1")] == ["paid", "paid"]
        await first.__aexit__(None, None, None)
        assert (await pay(client, "2")).startswith("Not done yet")
        async with bank.open():
            if has_sessions:
                assert (await pay(client, "3")).startswith("Not done yet")
            assert await pay(client, "2") == "paid"
    assert (bank.payments, bank.tokens) == (["1", "2"], {b"Bearer secret"})


@in_a_loop
async def test_a_server_that_is_upgraded_behind_its_url_is_checked_again(rig):
    async with (bank := Bank(rig)).open(), rig.client(TOOLS) as client:
        await pay(client, "1")
        bank.argument = "order_id"
        assert "'pay' has changed" in await pay(client, "2")
    assert bank.payments == ["1"]


@in_a_loop
async def test_neither_a_request_for_input_nor_a_redirect_sends_the_call_again(rig):
    async with (bank := Bank(rig)).open(), rig.client(TOOLS) as client:
        asked = await pay(client, "asks")
        bank.redirects = True
        redirected = await pay(client, "2")
    assert asked.startswith("Outcome unknown") and "asked for more input" in asked
    assert redirected.startswith("Outcome unknown") and bank.payments == ["asks", "redirected"]


@in_a_loop
async def test_a_result_that_an_older_client_cannot_take_loses_only_its_structure(rig):
    async with Bank(rig).open():
        for mode, structured in (("legacy", None), ("auto", [1, 2])):
            async with rig.client(TOOLS, mode) as client:
                result = await client.call_tool("pay", {"order": "list"})
            assert (text(result), result.structured_content) == ("paid", structured)


@pytest.mark.parametrize(
    ("kind", "method", "is_proof"),
    [(httpx2.ConnectError, "POST", True), (httpx2.ConnectError, "GET", False), (httpx2.ReadError, "POST", False)],
)
def test_only_the_calls_own_failure_to_connect_is_proof(kind, method, is_proof):
    error = ConnectionClosedError(types.CONNECTION_CLOSED, "closed")
    error.__cause__ = kind("failed", request=httpx2.Request(method, "http://127.0.0.1/mcp"))
    assert was_never_delivered(error) == is_proof
