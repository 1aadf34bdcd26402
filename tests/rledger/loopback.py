"""A destination on loopback that counts what reaches it, and ways to run one step against it."""

import asyncio
import json
import os
import socket
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer

import rledger

RETRY_AFTER = 77


class Destination(HTTPServer):
    """Gives each request the next of `answers`, and the last one for ever.

    An answer is a status, "drop" to hang up without one, or "die" to hang up and refuse all further connections.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.body, self.posts = [200], None, 0

    def refuse_connections(self):
        with suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)

    def serve(self):
        with suppress(OSError):
            while True:
                self.process_request(*self.get_request())


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.posts += 1
        self.do_GET()

    def do_GET(self):
        server = self.server
        answer = server.answers.pop(0) if server.answers[1:] else server.answers[0]
        if answer == "die":
            server.refuse_connections()
        elif answer != "drop":
            body = b"" if server.body is None else json.dumps(server.body).encode()
            self.send_response(answer)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", str(RETRY_AFTER))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(monkeypatch):
    """Also keeps the clients from proxies, and from this machine's own settings for them."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith(("AWS_", "OPENAI_", "ANTHROPIC_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG", "NETRC"):
        monkeypatch.setenv(name, os.devnull)
    with Destination() as destination:
        thread = threading.Thread(target=destination.serve, daemon=True)
        thread.start()
        try:
            yield destination
        finally:
            destination.refuse_connections()
            thread.join()


def run(world, call, **options):
    """One run of a one-step action, whether or not it halts. Gives the step's first attempt."""
    with suppress(rledger.Halted), world.guard().action("A") as action:
        action.step("pay", call, **options)
    return first_attempt(world)


async def run_awaited(world, call, **options):
    with suppress(rledger.Halted):
        async with world.guard(rledger.AsyncLedger).action("A") as action:
            await action.step("pay", call, **options)
    return first_attempt(world)


def run_async(world, call, **options):
    return asyncio.run(run_awaited(world, call, **options))


def first_attempt(world):
    return world.show().steps[0].tries[0]


def recorded_failure(world):
    """The first failure's error, status, effect and Retry-After, as they were recorded."""
    failure = next(entry.data for entry in world.entries() if entry.data.TYPE == "attempt.failed")
    return failure.error, failure.status, failure.effect, failure.retry_after and int(failure.retry_after)
