"""A worker that pays whenever it is given a permit, on a ledger whose limits are short."""

import threading
import time
from concurrent.futures import Future
from contextlib import closing, contextmanager

import httpx

from consumers.server.listen import Server
from ledger.application import RecoveryLedger
from ledger.intake import Delivery
from ledger.store import open_store
from projections.tables.write import Tables
from tests.story import event

NEVER = 60  # Seconds after which a test takes something for hung.


def impatient_ledger(location, **limits):
    limits = {"lock_timeout": 1, "server_timeout": 1} | limits
    ledger = RecoveryLedger(open_store(str(location), create=True, **limits), Tables())
    ledger.refresh_projections()
    return ledger


def send(ledger, kind, action="A", **data):
    return ledger.record([Delivery(event(None, kind, data, action=action), "test", "file")])[0]


def pay(ledger, bank, attempt=1, action="A"):
    """Returns the ruling. `bank` is the destination: it lists the payments that were made."""
    outcome = send(ledger, "attempt.requested", action, attempt=attempt)
    if outcome.permit:
        bank.append(action)
    return outcome.ruling


def in_background(call, *arguments):
    """A future. Its thread does not keep the tests from ending if the call hangs."""
    future = Future()

    def run():
        try:
            future.set_result(call(*arguments))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def wait_until(condition):
    deadline = time.monotonic() + NEVER
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)


@contextmanager
def client_of(ledger):
    """An HTTP client of a real server on this ledger."""
    server = Server(ledger, "127.0.0.1", 0)
    running = in_background(server.run)
    try:
        with closing(httpx.Client(base_url=server.url, timeout=NEVER, trust_env=False)) as client:
            yield client
    finally:
        server.stop()
        running.result(NEVER)
