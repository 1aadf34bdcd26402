"""Watches a call's HTTP requests, for earlier ones that leave no trace in the exception that ends the call.

A helper may retry and hand back its last response, on which the worker then calls `raise_for_status()`. Python's audit
events show each request of requests and urllib, and each new connection of httpx. What they show can only take a proof
away.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from traceback import walk_stack
from typing import Any

from rledger._authorship import Module
from rledger._shapes import attribute, package_of

# A look-up has no effect of its own. It may follow the write, so its failure says nothing of that write either.
LOOK_UPS = ("GET", "HEAD", "OPTIONS", "TRACE")
_CLIENTS = {"httpx", "httpcore", "anyio", "requests", "urllib3", "urllib", "http"}
_REQUEST_LINE = re.compile(rb"(?!GET|HEAD|OPTIONS|TRACE|CONNECT)[A-Z]+ \S+ HTTP/1\.")


@dataclass
class Traffic:
    """What one call was seen to do."""

    handling: BaseException | None
    """The exception that the worker was handling before the call began, if the step runs in an `except` block."""
    writes: int = 0
    """Requests that left, other than look-ups. Those of httpx are not counted."""
    tried_again: bool = False
    callers: set[Module] = field(default_factory=set)
    """The code that lay between the guard and an HTTP client."""
    connected_for: list[object] = field(default_factory=list)
    """The requests of httpx that opened a connection, other than look-ups. Those of its async client are not known."""
    _addresses: list[tuple[Any, ...]] = field(default_factory=list)

    def note_connection(self, address: tuple[Any, ...]) -> None:
        frames = [frame for frame, _ in walk_stack(sys._getframe())]
        if not any(package_of(frame) in ("httpcore", "anyio") for frame in frames):
            return
        requests = (frame.f_locals.get("request") for frame in frames if package_of(frame) == "httpx")
        request = next(filter(None, requests), None)
        if attribute(request, "method") in LOOK_UPS:
            return
        # One request may try several addresses of a name, but none of them twice. With no request to go by, only the
        # step from IPv6 to IPv4, whose addresses differ in length, is taken for that.
        self.tried_again |= any(
            address == earlier or (request is None and (len(address) == len(earlier) or address[1] != earlier[1]))
            for earlier in self._addresses
        )
        self._addresses.append(address)
        if request is not None:
            self.connected_for.append(request)
        self._note_callers()

    def note_bytes(self, data: object) -> None:
        if isinstance(data, bytes) and _REQUEST_LINE.match(data):
            self.writes += 1
            self._note_callers()

    def _note_callers(self) -> None:
        self.tried_again |= sys.exception() not in (None, self.handling)
        outside: list[Module] = []
        for frame, _ in walk_stack(sys._getframe()):
            if package_of(frame) in _CLIENTS:
                outside.clear()
            elif package_of(frame) != "rledger":
                outside.append(Module.running_in(frame))
            elif frame.f_globals is not globals():
                self.callers.update(outside)
                return
        # The guard is not on this stack: it is that of a task or a thread that the call started.


_current: ContextVar[Traffic | None] = ContextVar("rledger_traffic", default=None)


@contextmanager
def watching(traffic: Traffic) -> Iterator[None]:
    _listen()
    outer = _current.get()
    _current.set(traffic)
    try:
        yield
    finally:
        _current.set(outer)


@cache
def _listen() -> None:
    sys.addaudithook(_hear)


def _hear(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "http.client.send") and (traffic := _current.get()):
        with suppress(Exception):  # An exception here would abort the caller's request.
            (traffic.note_connection if event == "socket.connect" else traffic.note_bytes)(arguments[1])
