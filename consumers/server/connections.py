"""Closes connections whose client has gone quiet, and keeps them from taking all of the process's descriptors.

uvicorn times only the pause between two requests, and asyncio accepts until no descriptor is left for the store.
"""

import asyncio
import logging
import resource
import socket
import time
from typing import Any

import uvicorn
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE_SECONDS = 30.0
_SLOWEST_BYTES_A_SECOND = 1_000
_MOST_CONNECTIONS = 10_000
_KEPT_DESCRIPTORS = 256  # For the store's connections and files, Kafka and webhooks.
_TIME_TO_SPEAK = 0.5  # Seconds. Even a full server gives a new client this long to send its request.
_ACCEPTS_AT_ONCE, _ACCEPT_PAUSE, _WARN_EVERY = 64, 0.05, 30.0

_log = logging.getLogger("rledger.http")


class ClientConnection(H11Protocol):
    """Knows for how long it has waited for its client. Time that the server takes is never counted."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._since, self._unsent = time.monotonic(), 0

    def data_received(self, data: bytes) -> None:
        now = time.monotonic()
        # Each byte takes a little off the time waited. A slow upload thus goes on, but a byte now and then times out.
        self._since = now if self.is_idle else min(now, self._since + len(data) / _SLOWEST_BYTES_A_SECOND)
        super().data_received(data)

    def on_response_complete(self) -> None:
        self._since = time.monotonic()
        super().on_response_complete()

    @property
    def is_idle(self) -> bool:
        """Between two requests, where uvicorn's own, longer limit applies."""
        return self.timeout_keep_alive_task is not None and not self.transport.get_write_buffer_size()

    def waited(self, now: float) -> float:
        """Call it often. It restarts the count if the server is at work, or the client has read more of an answer."""
        unsent = self.transport.get_write_buffer_size()
        if unsent != self._unsent or not (unsent or self._needs_input()):
            self._since, self._unsent = now, unsent
        return now - self._since

    def _needs_input(self) -> bool:
        cycle = self.cycle
        if cycle is None or cycle.response_complete:
            return True
        return cycle.more_body and not (self.flow.read_paused or cycle.waiting_for_100_continue)


class Listener(uvicorn.Server):
    """Accepts connections itself. Those that find no room wait in the system's queue, and cost no descriptor."""

    def __init__(self, config: uvicorn.Config, listening: socket.socket, patience: float) -> None:
        super().__init__(config)
        self._listening, self._patience = listening, patience
        self._most = _room_for_connections()
        self._opening: set[asyncio.Task[Any]] = set()
        self._warn_at = 0.0

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup([])
        self._listening.setblocking(False)
        self._resume()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        asyncio.get_running_loop().remove_reader(self._listening)
        self._listening.close()
        await asyncio.gather(*self._opening, return_exceptions=True)
        await super().shutdown()

    async def on_tick(self, counter: int) -> bool:
        if counter % 5 == 0:  # Twice a second.
            for waited, connection in self._waits():
                if waited > self._patience and not connection.is_idle:
                    connection.transport.abort()
        return await super().on_tick(counter)

    def _resume(self) -> None:
        if not self.should_exit:
            asyncio.get_running_loop().add_reader(self._listening, self._accept)

    def _accept(self) -> None:
        room = self._most - len(self.server_state.connections) - len(self._opening)
        if room <= 0:
            self._make_room(f"all {self._most:,} connections are in use")
        for _ in range(min(room, _ACCEPTS_AT_ONCE)):
            try:
                accepted, _ = self._listening.accept()
            except (BlockingIOError, ConnectionAbortedError):
                return
            except OSError as error:  # Something else has taken the descriptors.
                self._make_room(str(error))
                return
            task = asyncio.create_task(self._open(accepted))
            self._opening.add(task)
            task.add_done_callback(self._opening.discard)

    async def _open(self, accepted: socket.socket) -> None:
        connection = ClientConnection(self.config, self.server_state, self.lifespan.state)
        try:
            await asyncio.get_running_loop().connect_accepted_socket(lambda: connection, accepted)
        except OSError:  # The client has hung up already.
            accepted.close()

    def _make_room(self, cause: str) -> None:
        """Closes the tenth of the connections that have waited longest for their clients, and accepts again shortly."""
        waits = sorted(self._waits(), key=lambda pair: -pair[0])
        for waited, connection in waits[: len(waits) // 10 + 1]:
            if waited > _TIME_TO_SPEAK:
                connection.transport.abort()
        loop = asyncio.get_running_loop()
        loop.remove_reader(self._listening)
        loop.call_later(_ACCEPT_PAUSE, self._resume)
        if loop.time() >= self._warn_at:
            self._warn_at = loop.time() + _WARN_EVERY
            advice = "quiet ones are closed to make room; if all are needed, raise `ulimit -n` or add a server"
            _log.warning("connections_full", extra={"error": f"{cause}, so {advice}"})

    def _waits(self) -> list[tuple[float, ClientConnection]]:
        now = time.monotonic()
        return [
            (each.waited(now), each) for each in self.server_state.connections if isinstance(each, ClientConnection)
        ]


def _room_for_connections() -> int:
    descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if descriptors == resource.RLIM_INFINITY:
        return _MOST_CONNECTIONS
    return min(_MOST_CONNECTIONS, max(descriptors - _KEPT_DESCRIPTORS, descriptors // 2))
