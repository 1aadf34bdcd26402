"""Where a runner's runs take place: plain functions in threads, and async ones on an event loop."""

import asyncio
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from typing import Any

from rledger._drivers import tasks, threads
from rledger._running.runner import Runner
from rledger._running.workflows import RunEnd
from rledger._script import Connection, Script
from rledger._values import Error

_MOST_THREADS = 100_000  # The backlog sets the real limit.
_UNHANDLED: dict[int, Any] = {signal.SIGTERM: signal.SIG_DFL, signal.SIGINT: signal.default_int_handler}


def work_in_threads(runner: Runner) -> None:
    with _stopping_on_signals(runner), ExitStack() as stack:
        _work(runner, cache(lambda: stack.enter_context(_loop_in_a_thread())))


async def work_in_tasks(runner: Runner) -> None:
    loop = asyncio.get_running_loop()
    with _stopping_on_signals(runner), ThreadPoolExecutor(1, "rledger-runner") as own_thread:
        working = loop.run_in_executor(own_thread, _work, runner, lambda: loop)
        try:
            await asyncio.shield(working)
        finally:
            runner.stop()
            while not working.done():  # The runs need this loop until they end, however often it is cancelled.
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([working])


def _work(runner: Runner, loop: Callable[[], asyncio.AbstractEventLoop]) -> None:
    connection = runner.workflows.connection

    def launch(script: Script[RunEnd], is_async: bool) -> Future[RunEnd]:
        if is_async:
            return asyncio.run_coroutine_threadsafe(_in_a_task(connection, script), loop())
        return pool.submit(threads.drive, connection, script)

    with ThreadPoolExecutor(_MOST_THREADS, "rledger-run") as pool:
        runner.work(launch)


async def _in_a_task(connection: Connection, script: Script[RunEnd]) -> RunEnd:
    try:
        return await tasks.drive(connection, script)
    except SystemExit as error:  # It would end the loop, and every other run's call with it.
        raise Error(f"the function called sys.exit({error.code!r})") from error


@contextmanager
def _loop_in_a_thread() -> Iterator[asyncio.AbstractEventLoop]:
    """One loop serves all async tools, because a client that they share belongs to the loop that first used it."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, name="rledger-loop", daemon=True)
    thread.start()
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


@contextmanager
def _stopping_on_signals(runner: Runner) -> Iterator[None]:
    """The first signal lets calls finish, and a second ends the process. A program's own handlers are left alone."""
    is_main = threading.current_thread() is threading.main_thread()
    taken = [number for number, handler in _UNHANDLED.items() if is_main and signal.getsignal(number) == handler]

    def stop(*_: object) -> None:
        runner.stop()
        for number in taken:
            signal.signal(number, signal.SIG_DFL)

    for number in taken:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, _UNHANDLED[number])
