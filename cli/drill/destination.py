"""A destination on loopback that fails as it is told to, and keeps its own count of effects."""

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
class Behaviour:
    """How the destination treats one call."""

    status: int = 201
    writes: bool = True
    visible_after: timedelta = AT_ONCE
    """When look-ups begin to show the write: the time that it takes to commit, and their own lag."""
    retry_after: int = 0
    meanwhile: Callable[[], object] = lambda: None
    """Happens after the write, while the caller waits for its answer."""


class FakeDestination(ThreadingHTTPServer):
    """`POST /ORDER` writes, and `GET /ORDER` lists the references of what was written."""

    request_queue_size = 512

    def __init__(self, clock: Clock, key_memory: timedelta = AT_ONCE) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.clock, self.key_memory = clock, key_memory
        self.reset_faults()
        self.effects: defaultdict[str, dict[str, datetime]] = defaultdict(dict)  # Each reference, and when it shows.
        self.calls: Counter[str] = Counter()
        self.too_soon: Counter[str] = Counter()
        self._throttled_until: dict[str, datetime] = {}
        self._keys: dict[str, tuple[datetime, str]] = {}
        self._lock = threading.Lock()

    def reset_faults(self) -> None:
        self.behaviour: Callable[[str, int], Behaviour] = lambda order, nth_call: Behaviour()
        self.look_ups_down = False

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def write(self, order: str, key: str) -> tuple[Behaviour, str | None]:
        with self._lock:
            now = self.clock()
            self.calls[order] += 1
            if now < self._throttled_until.get(order, now):
                self.too_soon[order] += 1
                return Behaviour(status=429, writes=False), None
            behaviour = self.behaviour(order, self.calls[order])
            self._throttled_until[order] = now + timedelta(seconds=behaviour.retry_after)
            if not behaviour.writes:
                return behaviour, None
            if key not in self._keys or now >= self._keys[key][0] + self.key_memory:
                reference = f"{order}#{len(self.effects[order]) + 1}"
                self.effects[order][reference] = now + behaviour.visible_after
                self._keys[key] = (now, reference)
            return behaviour, self._keys[key][1]

    def look_up(self, order: str) -> list[str]:
        with self._lock:
            now = self.clock()
            return [reference for reference, visible_from in self.effects[order].items() if visible_from <= now]


class _Handler(BaseHTTPRequestHandler):
    server: FakeDestination

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        behaviour, reference = self.server.write(unquote(self.path[1:]), self.headers.get("Idempotency-Key", ""))
        behaviour.meanwhile()
        if behaviour.status != HANG_UP:
            self._answer(behaviour.status, reference if behaviour.status == 201 else None, behaviour.retry_after)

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
