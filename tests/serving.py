"""The real server on loopback, in a thread of the test's own process."""

import threading
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime

import httpx

from consumers.server.listen import Server
from ledger.application import system_clock
from ledger.store import tokens
from projections.opening import open_ledger


class Clock:
    """Stands still until a test moves it. It lies in the past, so that a client's own time counts as this one."""

    now = datetime(2024, 3, 4, 9, tzinfo=UTC)

    def __call__(self):
        return self.now


def envelope(kind, action="A", /, **data):
    return {"id": uuid.uuid4().hex, "type": kind, "subject": action, "data": data}


def problem(response):
    """The status and the name of a well-formed problem."""
    assert response.headers["content-type"] == "application/problem+json", response.text
    body = response.json()
    assert body["status"] == response.status_code and body["title"] and body["detail"]
    return response.status_code, body["type"].removeprefix("urn:rledger:")


class Served:
    def __init__(self, url, ledger):
        self.url, self.ledger = url, ledger
        self._clients = []

    def token(self, actor, *scopes):
        """A new token's secret. From the first one on, the server needs them."""
        return tokens.create(self.ledger.store, actor, scopes, self.ledger.clock())[1]

    def client(self, actor=None, *scopes):
        """An HTTP client, with a new token if an actor is named."""
        headers = {"Authorization": f"Bearer {self.token(actor, *scopes)}"} if actor else {}
        # There is no TLS to verify, and loading the certificates takes longer than most tests.
        self._clients.append(
            httpx.Client(base_url=self.url, headers=headers, timeout=30, trust_env=False, verify=False)
        )
        return self._clients[-1]


@contextmanager
def serving(location, clock=system_clock):
    """Makes the store if it is missing."""
    ledger = open_ledger(str(location), create=True, clock=clock)
    server = Server(ledger, "127.0.0.1", 0)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    served = Served(server.url, ledger)
    try:
        yield served
    finally:
        for client in served._clients:
            client.close()
        server.stop()
        thread.join()
        ledger.close()
