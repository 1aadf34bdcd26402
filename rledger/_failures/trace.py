"""Watches a call's HTTP requests, for earlier ones that do not show in the exception that ends the call.

A helper may retry and hand back its last response, on which the worker then calls `raise_for_status()`. Python's audit
events show each request of requests and urllib, and each new connection of httpx. What they show can turn "no effect"
into "unknown", but never the reverse.
"""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from traceback import walk_stack
from typing import Any

from rledger._failures.authorship import Module
from rledger._introspection import attribute, package_of

# These methods have no effect of their own. One may come after the call's write, so its failure proves nothing.
LOOK_UPS = ("GET", "HEAD", "OPTIONS", "TRACE")
_CLIENTS = {"httpx", "httpcore", "anyio", "requests", "urllib3", "urllib", "http"}
_REQUEST_LINE = re.compile(rb"(?!GET|HEAD|OPTIONS|TRACE|CONNECT)[A-Z]+ \S+ HTTP/1\.")


@dataclass
class CallTrace:
    """Where one call was made from, and what it was seen to do."""

    worker: Module | None
    """The module that opened the action."""
    handling: BaseException | None
    """The exception that the worker was handling before the call began, if the step runs in an `except` block."""
    writes: int = 0
    """Requests that left, other than look-ups. Those of httpx are not counted."""
    tried_again: bool = False
    callers: set[Module] = field(default_factory=set)
    """The modules that were on the stack between the guard and an HTTP client."""
    connected_for: list[object] = field(default_factory=list)
    """The requests of httpx that opened a connection, other than look-ups. Those of its async client are not known."""
    tool_texts: list[str] = field(default_factory=list)
    """What guarded tools inside the call have returned in place of a result."""
    _addresses: list[tuple[Any, ...]] = field(default_factory=list)

    def note_connection(self, address: tuple[Any, ...]) -> None:
        frames = [frame for frame, _ in walk_stack(sys._getframe())]
        if not any(package_of(frame) in ("httpcore", "anyio") for frame in frames):
            return
        requests = (frame.f_locals.get("request") for frame in frames if package_of(frame) == "httpx")
        request = next(filter(None, requests), None)
        if attribute(request, "method") in LOOK_UPS:
            return
        # One request may try several addresses of a host, but none twice: a repeated address is a retry. If the request
        # is not known, any second connection counts as a retry, except IPv6 then IPv4 (a shorter tuple) on one port.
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
        # No frame of the guard was found, so this is a task or a thread that the call started. Its callers are unknown.


_current: ContextVar[CallTrace | None] = ContextVar("rledger_traffic", default=None)


@contextmanager
def tracing(trace: CallTrace) -> Iterator[None]:
    _install_audit_hook()
    outer = _current.get()
    _current.set(trace)
    try:
        yield
    finally:
        _current.set(outer)


def as_tool_text(text: str) -> str:
    """If a step's call returns this very text as its own result, it will not count as a success."""
    if trace := _current.get():
        trace.tool_texts.append(text)
    return text


@cache
def _install_audit_hook() -> None:
    sys.addaudithook(_on_audit_event)


def _on_audit_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.connect", "http.client.send") and (trace := _current.get()):
        with suppress(Exception):  # An exception here would abort the caller's request.
            (trace.note_connection if event == "socket.connect" else trace.note_bytes)(arguments[1])
