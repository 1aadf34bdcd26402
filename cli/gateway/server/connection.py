"""One connection to the server, from its handshake until either side ends it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any, Literal, Self

from mcp import Client, ConnectionClosedError, types

from cli.gateway.server.transports import Child, Remote

_START_SECONDS = 60  # `npx` and `uvx` may first have to download the server.
_MOST_PAGES = 1_000


class UnreachableError(Exception):
    """The request was not sent, or the server provably did not take it."""


class Connection:
    """It has a task of its own, because the SDK's client must be left in the task that entered it."""

    client: Client
    tools: dict[str, types.Tool]

    def __init__(self, way: Child | Remote) -> None:
        self._way, self._ended = way, asyncio.Event()
        self._opened: asyncio.Future[str | None] = asyncio.get_running_loop().create_future()
        self.task = asyncio.create_task(self._run())

    @property
    def has_ended(self) -> bool:
        return self._ended.is_set() and self._opened.done()

    async def wait_until_open(self) -> None:
        if problem := await asyncio.shield(self._opened):
            raise UnreachableError(f"the server ({self._way.name}) {problem}")

    def end(self) -> None:
        self._ended.set()
        if not self._opened.done():
            self._opened.set_result("was given up while it started")
            self.task.cancel()

    async def _run(self) -> None:
        failure = await self._hold("auto")
        if isinstance(failure, ConnectionClosedError) and isinstance(self._way, Child) and not self._opened.done():
            # Some older servers exit when the first request is the newer protocol's `server/discover`.
            self._ended.clear()
            failure = await self._hold("legacy")
        self._ended.set()
        if not self._opened.done():
            self._opened.set_result(_problem(failure, self._way))

    async def _hold(self, mode: Literal["auto", "legacy"]) -> BaseException | None:
        """Returns what went wrong, if anything did."""
        # A result that misses its output schema is still the server's word that the call was carried out.
        client = Client(self._watched(), mode=mode, cache=None, validate_tool_results=False)
        try:
            async with asyncio.timeout(_START_SECONDS) as starting, client:
                self.client, self.tools = client, await list_tools(client)
                starting.reschedule(None)
                self._opened.set_result(None)
                await self._ended.wait()
        except Exception as error:
            return _first_of(error)
        return None

    @asynccontextmanager
    async def _watched(self) -> AsyncIterator[Any]:
        async with self._way.open() as (incoming, outgoing):
            yield _Watched(incoming, self._ended), outgoing


class _Watched:
    """The server's messages. The SDK tells of their end only by failing a request, which is then in doubt."""

    def __init__(self, stream: Any, ended: asyncio.Event) -> None:
        self._stream, self._ended = stream, ended

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def __aiter__(self) -> Any:
        return self._stream.__aiter__()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        self._ended.set()
        await self._stream.aclose()


async def list_tools(client: Client) -> dict[str, types.Tool]:
    tools: dict[str, types.Tool] = {}
    cursor = None
    for _ in range(_MOST_PAGES):
        page = await client.list_tools(cursor=cursor)
        tools |= {each.name: each for each in page.tools}
        if not (cursor := page.next_cursor):
            return tools
    raise ValueError(f"the list has more than {_MOST_PAGES:,} pages")


def _first_of(error: BaseException) -> BaseException:
    return _first_of(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _problem(error: BaseException | None, way: Child | Remote) -> str:
    if isinstance(error, TimeoutError):
        return f"did not list its tools within {_START_SECONDS} seconds"
    if isinstance(error, OSError):
        return f"cannot be started: {error.strerror}"
    if isinstance(error, ConnectionClosedError):
        return "ended before it had listed its tools" if isinstance(way, Child) else f"cannot be reached: {error}"
    return f"did not list its tools: {error}"
