"""A destination on loopback that fails as it is told to, and keeps its own count of effects."""

from __future__ import annotations

import json
import threading
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import unquote

from ledger.application import Clock

AT_ONCE = timedelta(0)
HANG_UP = 0


@dataclass(frozen=True, kw_only=True)
class Conduct:
    """How the destination treats one call."""

    status: int = 201
    writes: bool = True
    visible_after: timedelta = AT_ONCE
    """When look-ups begin to show the write: the time that it takes to commit, and their own lag."""
    retry_after: int = 0
    meanwhile: Callable[[], object] = lambda: None
    """Happens after the write, while the caller waits for its answer."""


@dataclass(frozen=True)
class Effect:
    reference: str
    visible: datetime


class Destination(ThreadingHTTPServer):
    """`POST /ORDER` writes, and `GET /ORDER` lists the references of what was written."""

    request_queue_size = 512

    def __init__(self, clock: Clock, key_memory: timedelta = AT_ONCE) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.clock, self.key_memory = clock, key_memory
        self.behave()
        self.effects: defaultdict[str, list[Effect]] = defaultdict(list)
        self.calls: Counter[str] = Counter()
        self.too_soon: Counter[str] = Counter()
        self._closed_until: dict[str, datetime] = {}
        self._keys: dict[str, tuple[datetime, Effect]] = {}
        self._lock = threading.Lock()

    def behave(self) -> None:
        self.conduct: Callable[[str, int], Conduct] = lambda order, nth_call: Conduct()
        self.look_ups_down = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def write(self, order: str, key: str) -> tuple[Conduct, str | None]:
        with self._lock:
            now = self.clock()
            self.calls[order] += 1
            if now < self._closed_until.get(order, now):
                self.too_soon[order] += 1
                return Conduct(status=429, writes=False), None
            conduct = self.conduct(order, self.calls[order])
            self._closed_until[order] = now + timedelta(seconds=conduct.retry_after)
            if not conduct.writes:
                return conduct, None
            if key not in self._keys or now >= self._keys[key][0] + self.key_memory:
                effect = Effect(f"{order}#{len(self.effects[order]) + 1}", now + conduct.visible_after)
                self.effects[order].append(effect)
                self._keys[key] = (now, effect)
            return conduct, self._keys[key][1].reference

    def look_up(self, order: str) -> list[str]:
        with self._lock:
            now = self.clock()
            return [effect.reference for effect in self.effects[order] if effect.visible <= now]


class _Handler(BaseHTTPRequestHandler):
    server: Destination

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        conduct, reference = self.server.write(unquote(self.path[1:]), self.headers.get("Idempotency-Key", ""))
        conduct.meanwhile()
        if conduct.status != HANG_UP:
            self._answer(conduct.status, reference if conduct.status == 201 else None, conduct.retry_after)

    def do_GET(self) -> None:
        if self.server.look_ups_down:
            self._answer(503, None)
        else:
            self._answer(200, self.server.look_up(unquote(self.path[1:])))

    def _answer(self, status: int, content: object, retry_after: int = 0) -> None:
        body = json.dumps(content).encode()
        with suppress(ConnectionError):  # The worker may have been killed.
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            if retry_after:
                self.send_header("Retry-After", str(retry_after))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, format: str, *args: Any) -> None:
        pass
