"""The file's tools, matched with the server's own list, and the calls of them that are under way."""

import asyncio
from collections.abc import Collection
from difflib import get_close_matches

from mcp import types

from cli.gateway import results
from cli.gateway.server.upstream import Upstream
from cli.gateway.tools import GuardedTool, ReadingTool
from cli.gateway.tools_file import ToolsFile, ToolsFileError
from rledger import AsyncLedger, Error
from rledger._values import Payload


def only_reads(tool: types.Tool) -> bool:
    """By the server's own word."""
    return bool(tool.annotations and tool.annotations.read_only_hint and not tool.annotations.destructive_hint)


class Toolbox:
    def __init__(self, file: ToolsFile, upstream: Upstream, ledger: AsyncLedger) -> None:
        name = file.name or (upstream.info and upstream.info.name)
        if not name:
            raise ToolsFileError('the server gives no name, so begin the file with one, such as name = "shop"')
        self.name, self._file, self._upstream = name, file, upstream
        self._running: set[asyncio.Task[types.CallToolResult]] = set()
        self._is_closed = False
        try:
            self.tools = {each: self._build(each, ledger) for each in file.tools}
        except Error as error:
            raise ToolsFileError(str(error)) from None

    async def call(self, name: str, arguments: Payload) -> types.CallToolResult:
        if (tool := self.tools.get(name)) is None:
            return results.failed(f"Refused: {name!r:.200} is none of the tools that you may use. Nothing was sent.")
        if self._is_closed:
            return results.failed("This call was not sent: the gateway is stopping. The same call later is safe.")
        if isinstance(tool, ReadingTool):
            return await tool.call(arguments)
        # In a task of its own, so that the result is recorded even if the client cancels or hangs up.
        self._running.add(task := asyncio.create_task(tool.call(arguments)))
        task.add_done_callback(self._running.discard)
        return await asyncio.shield(task)

    async def close(self) -> None:
        """Takes no more calls, and waits for the guarded ones that have begun."""
        self._is_closed = True
        if self._running:
            await asyncio.wait(self._running)

    def _build(self, name: str, ledger: AsyncLedger) -> GuardedTool | ReadingTool:
        entry = self._file.tools[name]
        renamed = f". If it has been renamed, keep its actions' IDs with was = {entry.was or name!r}"
        listed = self._find(name, f"tools.{name}", renamed if entry.identity else "")
        if entry.identity is None:
            return ReadingTool(self._upstream, listed, entry)
        self._upstream.rely_on(listed)
        if entry.readback:
            self._upstream.rely_on(self._find_look_up(entry.readback.tool, f"tools.{name}.readback"))
        return GuardedTool(self._upstream, listed, entry, ledger, self.name)

    def _find(self, name: str, place: str, advice: str = "") -> types.Tool:
        if (tool := self._upstream.tools.get(name)) is None:
            nearest = _nearest(name, self._upstream.tools)
            raise ToolsFileError(f"{place}: the server has no tool {name!r}; {nearest}{advice}")
        if tool.execution and tool.execution.task_support == "required":
            raise ToolsFileError(f"{place}: {name!r} runs only as a task, which the gateway does not support")
        return tool

    def _find_look_up(self, name: str, place: str) -> types.Tool:
        """A readback is called without a permit, and again and again."""
        tool, entry = self._find(name, place), self._file.tools.get(name)
        if not (entry.effect == "read" if entry else only_reads(tool)):
            raise ToolsFileError(
                f'{place}: {name!r} is not known to only read; if it does, list it with effect = "read"'
            )
        return tool


def _nearest(name: str, known: Collection[str]) -> str:
    return f"the nearest is {get_close_matches(name[:100], known, 1, 0)[0]!r}" if known else "it has none at all"
