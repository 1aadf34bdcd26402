"""The guard for asyncio."""

import asyncio
import inspect
import os
from collections.abc import Awaitable, Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any, Self

from rledger._base import BaseAction, BaseLedger
from rledger._script import TIME_TO_CANCEL, Classify, Command, Connection, Invoke, Pause, Permit, Script, Send, T
from rledger._sync import sending_heartbeats
from rledger._values import Category, Due, Effect, Failed, KeyFormat, Payload, Pending, PermitExpired, ReadbackResult
from rledger._wire import controls_of

Call = Callable[[Payload, str], Awaitable[Any]]
Readback = Callable[[Payload, str], Awaitable[ReadbackResult]]
Classifier = Callable[[Any], Failed | Pending | Awaitable[Failed | Pending | None] | None]


class AsyncAction(BaseAction):
    """`Action`, with its methods awaited. It comes from `AsyncLedger.action`."""

    async def __aenter__(self) -> Self:
        await drive(self._connection, self._block.enter())
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await drive(self._connection, self._block.leave(kind is None))

    async def step(
        self,
        name: str,
        call: Call,
        payload: Mapping[str, Any] | None = None,
        *,
        to: str | None = None,
        readback: Readback | None = None,
        wait: float = 0,
        effect: Effect = "record",
        approval: bool = False,
        classify: Classifier | None = None,
        same: bool | Sequence[str] = False,
        key_format: KeyFormat | None = None,
    ) -> Any:
        """As `Action.step`. A call that outlives its permit is cancelled, and its outcome is unknown."""
        spec = {"destination": to, "payload": payload, "effect": effect, "approval": approval}
        spec["controls"] = controls_of(same=same, key_format=key_format)
        return await self._run(self._block.step(name, call, readback, wait, spec, classify))

    async def compensate(
        self,
        step: str,
        call: Call,
        *,
        readback: Readback | None = None,
        wait: float = 0,
        classify: Classifier | None = None,
    ) -> Any:
        """As `Action.compensate`."""
        return await self._run(self._block.compensate(step, call, readback, wait, classify))

    async def raise_exception(
        self,
        code: str,
        message: str | None = None,
        *,
        category: Category = "business",
        needs: Sequence[str] = (),
        evidence: Any = None,
        impact: Any = None,
        recommendation: str | None = None,
    ) -> Payload:
        """As `Action.raise_exception`."""
        data = {"code": code, "message": message, "category": category, "needs": needs, "evidence": evidence}
        return await self._run(self._block.raise_exception(data | {"impact": impact, "recommendation": recommendation}))

    async def provide(self, fields: Mapping[str, Any]) -> None:
        """As `Action.provide`."""
        await self._run(self._block.provide(fields))

    async def source_changed(self, sources: Mapping[str, str | int]) -> None:
        """As `Action.source_changed`."""
        await self._run(self._block.report("source.changed", {"sources": dict(sources)}))

    async def model_calls(self, count: int = 1) -> None:
        """As `Action.model_calls`."""
        await self._run(self._block.report("usage.recorded", {"model_calls": count}))

    async def _run(self, script: Script[T]) -> T:
        return await drive(self._connection, self._block.counted(script))


class AsyncLedger(BaseLedger[AsyncAction]):
    """`Ledger` for asyncio. Only the constructor blocks."""

    _action_type = AsyncAction

    async def due(self, *, workflow: str | None = None, limit: int | None = None) -> list[Due]:
        """As `Ledger.due`."""
        return await _in_thread(self._due, workflow, limit)

    async def close(self) -> None:
        await _in_thread(self._connection.transport.close)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """In the loop's own pool, the caller's slow jobs could delay a result. A forked process needs a new pool."""
    return ThreadPoolExecutor(32, "rledger")


async def _in_thread(function: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(_threads(os.getpid()), function, *arguments)


async def drive(connection: Connection, script: Script[T]) -> T:
    resume: Callable[[], Any] = partial(script.send, None)
    try:
        while True:
            try:
                command = resume()
            except StopIteration as end:
                return end.value  # type: ignore[no-any-return]
            try:
                resume = partial(script.send, await _perform(connection, command))
            except Exception as error:
                resume = partial(script.throw, error)
    finally:
        script.close()


async def _perform(connection: Connection, command: Command) -> Any:
    if isinstance(command, Send):
        return await _in_thread(connection.send_queued, command.body, connection.timer())
    if isinstance(command, Pause):
        return await asyncio.sleep(command.seconds)
    if isinstance(command, Classify):
        return await _awaited(command.function(command.outcome))
    return await (_invoke_under_permit(command.permit, command) if command.permit else _invoke(command))


async def _invoke(call: Invoke) -> Any:
    return await _awaited(call.function(call.payload, call.key))


async def _awaited(result: Any) -> Any:
    return await result if inspect.isawaitable(result) else result


async def _invoke_under_permit(permit: Permit, call: Invoke) -> Any:
    limit = asyncio.timeout(None)
    watch = asyncio.create_task(_cancel_at_expiry(permit, limit))
    try:
        with sending_heartbeats(permit, TIME_TO_CANCEL):
            async with limit:
                permit.require_time_left()
                return await _invoke(call)
    except Exception as error:
        if limit.expired():  # The call may have turned its cancellation into any error, which then proves nothing.
            raise PermitExpired("timeout", "the call outlived its permit, and was cancelled") from error
        raise
    finally:
        watch.cancel()


async def _cancel_at_expiry(permit: Permit, limit: asyncio.Timeout) -> None:
    while (left := permit.left()) > 0:
        await asyncio.sleep(min(left, 1))  # Short sleeps, because the loop's clock may stop during a suspend.
    limit.reschedule(0)
