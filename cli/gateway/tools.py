"""The two kinds of tool that a gateway offers: guarded ones, and reading ones that pass through."""

import logging
from functools import partial

from mcp import types

from cli.gateway import results
from cli.gateway.arguments import ArgumentError, Schema, without
from cli.gateway.lookups import LookUp
from cli.gateway.server.connection import UnreachableError
from cli.gateway.server.upstream import ServerError, Upstream
from cli.gateway.tools_file import Entry
from rledger import AsyncLedger, Error, Failed
from rledger._drivers.tasks import drive
from rledger._tools import texts
from rledger._tools.calls import NoResult, Tool, ToolOptions
from rledger._tools.identity import canonical
from rledger._values import Payload

log = logging.getLogger("rledger.gateway")


class ReadingTool:
    def __init__(self, upstream: Upstream, listed: types.Tool, entry: Entry) -> None:
        self._upstream, self._timeout = upstream, entry.timeout
        self.shown = listed.model_copy(update={"execution": None})

    async def call(self, arguments: Payload) -> types.CallToolResult:
        try:
            return await self._upstream.call(self.shown.name, arguments, self._timeout)
        except Exception as error:
            return results.failed(f"The tool gave no result: {error}")


class GuardedTool:
    """Making one registers it with the ledger's runner."""

    def __init__(self, upstream: Upstream, listed: types.Tool, entry: Entry, ledger: AsyncLedger, gateway: str) -> None:
        assert entry.identity
        self._upstream, self._ledger, self._entry, name = upstream, ledger, entry, listed.name
        self._schema, shown = Schema(name, listed.input_schema), without(listed.input_schema, entry.key)
        self._agents_schema = Schema(name, shown)
        # A client refuses a success that misses the output schema, and a repeat may have only a reference to give.
        self.shown = listed.model_copy(update={"input_schema": shown, "output_schema": None, "execution": None})
        options = partial(ToolOptions, entry.identity, entry.to, effect=entry.effect, approval=entry.approval)
        options = partial(options, key=entry.key, same=entry.same, key_format=entry.key_format, wait=entry.wait)
        options().check(name, self._schema.properties)
        readback = entry.readback and LookUp(upstream, f"tools.{name}.readback", entry, self._schema)
        send = partial(self._send, [])
        self._tool = Tool(
            ledger._workflows,
            canonical(f"{gateway}/{entry.was or name}"),
            send,
            options(readback=readback),
            is_async=True,
            worker=None,
        )

    async def call(self, arguments: Payload) -> types.CallToolResult:
        refusals: list[types.CallToolResult] = []
        try:
            payload = self._payload_of(arguments)
            script = self._tool.call(payload, partial(self._send, refusals), payload.keys() - arguments.keys())
            return results.from_recorded(await drive(self._ledger._connection, script))
        except ArgumentError as error:
            return results.failed(f"These arguments were not sent. Correct them and call again. The problem: {error}")
        except NoResult as said:
            # The ledger's text has at most the start of the server's own words.
            whole = refusals[-1].content if refusals and results.text_of(refusals[-1]) not in str(said) else []
            return results.failed(str(said), *whole)
        except Error as error:
            log.error("call_failed", extra={"tool": self.shown.name, "error": str(error)})
            return results.failed(texts.set_up_wrongly(error))

    def _payload_of(self, arguments: Payload) -> Payload:
        if self._entry.key in arguments:
            raise ArgumentError(f"the tool has no argument {self._entry.key!r}")
        return self._agents_schema.with_defaults(self._agents_schema.checked(arguments), self._entry.identity or ())

    async def _send(self, refusals: list[types.CallToolResult], payload: Payload, key: str) -> Payload | Failed:
        """One attempt. It returns a `Failed` only if the server cannot have acted. What it raises is in doubt."""
        try:
            # Checked again, because a person may have amended the payload, and the key has to fit too.
            arguments = self._schema.checked(payload | ({self._entry.key: key} if self._entry.key else {}))
        except ArgumentError as error:
            return Failed("invalid", f"the arguments do not fit the server's schema: {error}")
        try:
            result = await self._upstream.call(self.shown.name, arguments, self._entry.timeout)
        except UnreachableError as error:
            return Failed("not_sent", str(error))
        if result.is_error:
            refusals[:] = [result]
            raise ServerError(results.text_of(result) or "the result is marked as an error")
        return results.as_recorded(result)
