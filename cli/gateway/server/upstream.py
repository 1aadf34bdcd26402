"""The server behind the gateway. Once it has gone, the next request starts it, or connects to it, again."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, Self, TypeVar

from mcp import ClientSession, SessionNotFoundError, types

from cli.gateway.server.connection import Connection, UnreachableError, list_tools
from cli.gateway.server.transports import Child, Remote, was_never_delivered

T = TypeVar("T")
log = logging.getLogger("rledger.gateway")


class ServerError(Exception):
    """The request may have reached the server, and gave no result."""


class Upstream:
    def __init__(self, way: Child | Remote) -> None:
        self._way, self._current = way, Connection(way)
        self._tasks = {self._current.task}
        self._relied_on: dict[str, set[str]] = {}

    async def __aenter__(self) -> Self:
        try:
            await self._current.wait_until_open()
        except BaseException:
            await self.__aexit__()
            raise
        client, self.tools = self._current.client, self._current.tools
        self.info, self.instructions = client.server_info, client.instructions
        self.capabilities = client.server_capabilities
        return self

    async def __aexit__(self, *_: object) -> None:
        self._current.end()
        await asyncio.wait(self._tasks)

    def rely_on(self, tool: types.Tool) -> None:
        """A server that comes back without one of this tool's arguments, such as its key, is not called."""
        self._relied_on[tool.name] = _arguments_of(tool)

    async def call(self, tool: str, arguments: dict[str, Any] | None, timeout: float) -> types.CallToolResult:
        if isinstance(self._way, Remote) and tool in self._relied_on:
            await self._list_again(timeout)
        # `Client.call_tool` would answer a request for input by sending the call again. The session sends it once.
        result = await self.ask(lambda session: session.call_tool(tool, arguments, allow_input_required=True), timeout)
        if not isinstance(result, types.CallToolResult):
            raise ServerError("the server asked for more input, which the gateway does not pass on")
        return result

    async def ask(self, request: Callable[[ClientSession], Awaitable[T]], timeout: float) -> T:
        """Sends one request, once. Only `UnreachableError` says that the server cannot have acted on it."""
        connection = await self._connected()
        try:
            async with asyncio.timeout(timeout):
                return await request(connection.client.session)
        except TimeoutError:
            raise TimeoutError(f"the server gave no answer within {timeout:g} s") from None
        except Exception as error:
            if isinstance(error, SessionNotFoundError):
                connection.end()
            if was_never_delivered(error):
                raise UnreachableError(f"the server ({self._way.name}) cannot be reached: {error}") from None
            raise

    async def _list_again(self, timeout: float) -> None:
        """A server behind a URL can be replaced with no sign on the connection. `_connected` checks the new list."""
        connection = await self._connected()
        try:
            async with asyncio.timeout(timeout):
                connection.tools = await list_tools(connection.client)
        except Exception as error:
            if isinstance(error, SessionNotFoundError):
                connection.end()
            cause = str(error) or type(error).__name__
            raise UnreachableError(f"the server ({self._way.name}) cannot be reached: {cause}") from None

    async def _connected(self) -> Connection:
        if self._current.has_ended:
            log.warning("reconnecting", extra={"server": self._way.name})
            self._current = Connection(self._way)
            self._tasks = {each for each in self._tasks if not each.done()} | {self._current.task}
        connection = self._current
        await connection.wait_until_open()
        if connection.has_ended:
            raise UnreachableError(f"the server ({self._way.name}) ended as soon as it had started")
        for name, arguments in self._relied_on.items() if connection.tools is not self.tools else ():
            if name not in connection.tools or arguments - _arguments_of(connection.tools[name]):
                connection.end()  # The next request tries a new one, in case the change has been taken back.
                raise UnreachableError(
                    f"the server's tool {name!r} has changed; check the file, and restart the gateway"
                )
        return connection


def _arguments_of(tool: types.Tool) -> set[str]:
    return set(tool.input_schema.get("properties") or ())
