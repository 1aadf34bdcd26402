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

from rledger._owners import Module
from rledger._shapes import package_of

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
    _addresses: set[object] = field(default_factory=set)

    def note_connection(self, address: object) -> None:
        if any(package_of(frame) in ("httpcore", "anyio") for frame, _ in walk_stack(sys._getframe())):
            # One request may try several addresses of a name, but none of them twice.
            self.tried_again |= address in self._addresses
            self._addresses.add(address)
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
