"""A webhook on loopback, which keeps what it is sent."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Semaphore, Thread

from ledger.intake import Delivery
from tests.story import event

SECRET = "whsec_dGhlIGtleSBvZiB0aGlzIHRlc3QncyBvd24gaG9vaw=="
TOKEN = "hook-token-91c4"


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/services/{TOKEN}"
        self.requests, self.arrived = [], Semaphore(0)
        self.answers = []
        """The status and headers of the next answers. After them it answers 200."""

    @property
    def bodies(self):
        return [json.loads(body) for _, body in self.requests]

    @property
    def ids(self):
        return [headers["webhook-id"] for headers, _ in self.requests]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.requests.append((dict(self.headers), self.rfile.read(int(self.headers["content-length"]))))
        self.server.arrived.release()
        status, headers = self.server.answers.pop(0) if self.server.answers else (200, {})
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


@contextmanager
def receiving():
    with Receiver() as receiver:
        Thread(target=receiver.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield receiver
        finally:
            receiver.shutdown()


def fail(story, actions, time, status=403, destination="erp"):
    """At `time`, each of these actions makes one attempt, which fails."""
    history = [
        ("action.prepared", {"steps": [{"name": "main", "destination": destination}]}),
        ("attempt.requested", {"attempt": 1}),
        ("attempt.failed", {"attempt": 1, "status": status}),
    ]
    bodies = [event(time, kind, data, action=str(action)) for action in actions for kind, data in history]
    story.ledger.record([Delivery(body, "test", "file") for body in bodies])
