"""The two ways in for clients. Each serves until `stop` is set, and stdio also until its client hangs up."""

import asyncio
import os
import socket
import sys
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio
import uvicorn
from mcp import stdio_server
from mcp.server import Server

HOST = "127.0.0.1"
_SECONDS_FOR_LAST_ANSWERS = 0.1
_CHUNK_BYTES = 65_536


class _Input(anyio.AsyncFile[str]):
    """The SDK's own reader blocks a thread, so an exit would have to wait for the client's next line."""

    async def __aiter__(self) -> AsyncIterator[str]:
        descriptor, unfinished = self.wrapped.fileno(), bytearray()
        while chunk := await _read(descriptor):
            unfinished += chunk
            if b"\n" in chunk:
                *lines, unfinished = unfinished.split(b"\n")
                for line in lines:
                    yield line.decode(errors="replace")


async def _read(descriptor: int) -> bytes:
    loop, readable = asyncio.get_running_loop(), asyncio.Event()
    try:
        with suppress(PermissionError):  # A file or /dev/null cannot be watched, and never blocks.
            loop.add_reader(descriptor, readable.set)
            await readable.wait()
    finally:
        loop.remove_reader(descriptor)
    return os.read(descriptor, _CHUNK_BYTES)


class _Listener(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """The gateway has handlers of its own."""
        yield


async def serve_stdio(front: Server[Any], stop: asyncio.Event) -> None:
    async def cancel_on_stop() -> None:
        await stop.wait()
        await asyncio.sleep(_SECONDS_FOR_LAST_ANSWERS)
        group.cancel_scope.cancel()

    try:
        async with anyio.create_task_group() as group:
            group.start_soon(cancel_on_stop)
            # While it serves, the SDK sends whatever else is written to standard output to standard error.
            async with stdio_server(_Input(sys.stdin)) as (incoming, outgoing):
                await front.run(incoming, outgoing, front.create_initialization_options())
            group.cancel_scope.cancel()
    except* ConnectionError:
        pass  # The client has gone, with an answer still on its way.


async def serve_http(listening: socket.socket, front: Server[Any], stop: asyncio.Event) -> None:
    # For a loopback host the SDK refuses any other Host or Origin, which stops DNS rebinding.
    app = front.streamable_http_app(host=HOST, stateless_http=True, json_response=True)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, ws="none", timeout_keep_alive=75, timeout_graceful_shutdown=1
    )
    listener = _Listener(config)
    stopping = asyncio.create_task(stop.wait())
    stopping.add_done_callback(lambda _: setattr(listener, "should_exit", True))
    try:
        await listener.serve([listening])
    finally:
        stopping.cancel()
