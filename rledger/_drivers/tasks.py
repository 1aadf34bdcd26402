"""Runs a script in the calling task, without blocking its event loop."""

import asyncio
import inspect
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from typing import Any

from rledger._drivers.threads import sending_heartbeats
from rledger._script import TIME_TO_CANCEL, Apply, Command, Connection, Fetch, Invoke, Pause, Permit, Script, Send, T
from rledger._values import PermitExpired


@cache
def _threads(process: int) -> ThreadPoolExecutor:
    """In the loop's own pool, the caller's slow jobs could delay a result. A forked process needs a new pool."""
    return ThreadPoolExecutor(32, "rledger")


async def in_thread(function: Callable[..., T], *arguments: object) -> T:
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
        return await in_thread(connection.send_queued, command.body, connection.timer())
    if isinstance(command, Pause):
        return await asyncio.sleep(command.seconds)
    if isinstance(command, Apply):
        return await _awaited(command.function(command.argument))
    if isinstance(command, Fetch):
        return await in_thread(connection.transport.fetch, command.route, command.query)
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
