"""A gateway's life: it checks all that it can, serves, and lets the calls that have begun finish."""

import asyncio
import os
import signal
from collections.abc import Callable, Coroutine
from contextlib import ExitStack
from functools import partial
from typing import Any

from cli.gateway.front import build_front
from cli.gateway.server.connection import UnreachableError
from cli.gateway.server.transports import Child, Remote
from cli.gateway.server.upstream import Upstream
from cli.gateway.serving import HOST, serve_http, serve_stdio
from cli.gateway.toolbox import Toolbox
from cli.gateway.tools_file import ToolsFile
from cli.output.terminal import Failure, plural, warn
from consumers.sockets import ListenError, listen
from rledger import AsyncLedger, Error
from rledger._drivers.tasks import in_thread

_SIGNALS = (signal.SIGINT, signal.SIGTERM)


async def run_gateway(file: ToolsFile, way: Child | Remote, store: str, port: int | None) -> None:
    try:
        with ExitStack() as stack:
            listening = None if port is None else stack.enter_context(listen(HOST, port))
            async with _open_ledger(store) as ledger:
                await _check_access(ledger)
                async with Upstream(way) as upstream:
                    toolbox, stop = Toolbox(file, upstream, ledger), _stop_on_signal()
                    serve = partial(serve_http, listening) if listening else serve_stdio
                    where = f"at http://{HOST}:{listening.getsockname()[1]}/mcp" if listening else "over stdio"
                    if not file.name and ledger._workflows.by_name:
                        warn(f"Put name = {toolbox.name!r} into the file: under another name, calls could be repeated.")
                    warn(f"Serving {plural(len(toolbox.tools), 'tool')} as {toolbox.name!r} {where}")
                    await _serve(partial(serve, build_front(toolbox, upstream)), toolbox, ledger, stop)
    except ListenError as error:
        raise Failure(f"cannot listen on port {port}: {error}") from None
    except (Error, UnreachableError) as error:
        raise Failure(str(error)) from error


def _open_ledger(store: str) -> AsyncLedger:
    if store.lower().startswith(("http://", "https://")):
        return AsyncLedger(store, token=os.environ.get("RLEDGER_TOKEN"))
    from projections.opening import open_ledger

    open_ledger(store).close()  # For a missing store, this gives the command line's advice and not Python's.
    return AsyncLedger(store)


async def _check_access(ledger: AsyncLedger) -> None:
    """A wrong URL, or a token without the scope `publish`, shows now and not at an agent's first call."""
    await in_thread(ledger._connection.transport.fetch, "runs", {"workflow": ["default"]})


def _stop_on_signal() -> asyncio.Event:
    """The first signal lets calls finish. A second ends the process at once, and leaves their outcomes unknown."""
    stop, loop = asyncio.Event(), asyncio.get_running_loop()

    def ask() -> None:
        stop.set()
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_DFL)

    for number in _SIGNALS:
        loop.add_signal_handler(number, ask)
    return stop


async def _serve(
    serve: Callable[[asyncio.Event], Coroutine[Any, Any, None]],
    toolbox: Toolbox,
    ledger: AsyncLedger,
    stop: asyncio.Event,
) -> None:
    """Whichever ends first, the front or the runner, stops the other. The front goes on until calls are answered."""
    answered = asyncio.Event()
    tasks = [asyncio.create_task(serve(answered))]
    if ledger._workflows.by_name:
        tasks.append(asyncio.create_task(ledger.work(stop=stop)))
    for task in tasks:
        task.add_done_callback(lambda _: stop.set())
    await stop.wait()
    await toolbox.close()
    answered.set()
    await asyncio.wait(tasks)
    for task in tasks:
        task.result()
