"""A client that goes quiet loses its connection, and one that waits for the server keeps it."""

import json
import os
import re
import resource
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from http.client import HTTPResponse
from urllib.parse import urlsplit

import pytest

from consumers.server.listen import Server
from projections.opening import open_ledger
from tests.serving import envelope

PATIENCE, LIMIT = 0.5, 20
HEALTH = b"GET /health HTTP/1.1\r\nHost: localhost\r\n\r\n"


def post(body, *, extra=b"", content_type=b"application/json"):
    head = b"POST /v1/events HTTP/1.1\r\nHost: localhost\r\nContent-Type: %s\r\nContent-Length: %d\r\n"
    return head % (content_type, len(body)) + extra + b"\r\n" + body


def plan(action="A", **data):
    return json.dumps(envelope("action.prepared", action, **data)).encode()


UNFINISHED = {"nothing": b"", "half a header": HEALTH[:30], "half a body": post(plan())[:-10]}


def status(client):
    with closing(HTTPResponse(client)) as response:
        response.begin()
        response.read()
        return response.status


def is_hung_up_on(client):
    with suppress(ConnectionError):
        return client.recv(1) == b""
    return True


@contextmanager
def clients_of(url):
    with ExitStack() as clients:

        def connect(sent=b""):
            client = clients.enter_context(socket.create_connection(("127.0.0.1", urlsplit(url).port), LIMIT))
            client.sendall(sent)
            return client

        yield connect


@pytest.fixture
def ledger(tmp_path):
    with closing(open_ledger(str(tmp_path / "ledger.db"), create=True)) as ledger:
        yield ledger


@pytest.fixture
def connect(ledger):
    server = Server(ledger, "127.0.0.1", 0, patience=PATIENCE)
    (thread := threading.Thread(target=server.run, daemon=True)).start()
    with clients_of(server.url) as connect:
        yield connect
    server.stop()
    thread.join()


def outlast_patience(connect):
    """Returns once the server has given up on a connection that is newer than all others."""
    assert is_hung_up_on(connect())


@pytest.mark.parametrize("sent", UNFINISHED.values(), ids=UNFINISHED)
def test_a_request_that_is_never_finished_is_cut_off_and_records_nothing(connect, ledger, sent):
    first, later = connect(sent), connect(HEALTH)
    assert status(later) == 200
    later.sendall(sent or b"G")
    assert is_hung_up_on(first) and is_hung_up_on(later)
    assert list(ledger.scan()) == []


def test_the_rest_of_a_body_that_was_refused_unread_is_not_waited_for(connect):
    client = connect(post(b"x" * 100, content_type=b"text/plain")[:-50])
    assert status(client) == 415
    client.sendall(b"x")
    assert is_hung_up_on(client)


def test_a_byte_now_and_then_does_not_keep_a_connection(connect):
    client = connect(b"GET /")
    client.settimeout(PATIENCE / 5)
    for _ in range(200):
        with suppress(TimeoutError):
            if is_hung_up_on(client):
                return
        with suppress(ConnectionError):
            client.sendall(b"x")
    pytest.fail("the server is still listening")


def test_a_client_that_reads_no_answers_is_cut_off(connect):
    client = connect()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4_096)
    request = b"GET /openapi.json HTTP/1.1\r\nHost: localhost\r\nPadding: " + b"x" * 10_000 + b"\r\n\r\n"
    with pytest.raises(ConnectionError):
        for _ in range(5_000):  # Until the buffers are full both ways, and this blocks.
            client.sendall(request)


def test_requests_that_wait_for_the_stores_lock_and_idle_connections_are_kept(connect, ledger):
    idle = connect(HEALTH)
    assert status(idle) == 200
    with closing(open_ledger(ledger.store.name)) as rival, rival.store.writing():
        waiting = [connect(post(plan("A"))), connect(post(plan("B", intent="x" * 500_000)))]
        outlast_patience(connect)
        outlast_patience(connect)
    idle.sendall(HEALTH)
    assert [status(each) for each in (*waiting, idle)] == [200] * 3


def test_an_upload_that_keeps_coming_may_take_longer_than_the_patience(connect):
    request, silent = post(plan(intent="x" * 900_000)), connect()
    client = connect(request[:1_000])
    silent.settimeout(PATIENCE / 20)
    for start in range(1_000, 80_000, 1_000):
        client.sendall(request[start : start + 1_000])
        with suppress(TimeoutError):
            if is_hung_up_on(silent):
                (silent := connect()).settimeout(PATIENCE / 20)
    client.sendall(request[80_000:])
    assert status(client) == 200


@pytest.fixture
def cramped(ledger):
    """The real command, with 128 descriptors and its usual patience."""
    command = [sys.executable, "-c", "from cli.main import main; main()", "--store", ledger.store.name, "serve"]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RLEDGER_")}
    limit = partial(resource.setrlimit, resource.RLIMIT_NOFILE, (128, 128))
    options = {"env": environment, "preexec_fn": limit, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--port", "0"], **options) as process:
        try:
            with clients_of(re.search(r"http://\S+", process.stderr.readline())[0]) as connect:
                yield process, connect
        finally:
            process.kill()


@pytest.mark.parametrize("sent", UNFINISHED.values(), ids=UNFINISHED)
def test_more_quiet_connections_than_descriptors_stop_neither_new_requests_nor_waiting_ones(cramped, ledger, sent):
    process, connect = cramped
    with ledger.store.writing():
        waiting = connect(post(plan("waiting")))
        for _ in range(150):
            connect(sent)
        assert status(connect(HEALTH)) == 200
    assert status(waiting) == status(connect(post(plan("new")))) == 200
    assert [each.header.action for each in ledger.scan()] == ["waiting", "new"]
    process.kill()
    assert [json.loads(line)["event"] for line in process.stderr if line.startswith("{")] == ["connections_full"]


def test_room_is_made_also_when_the_descriptors_run_out_below_the_limit_on_connections(cramped):
    process, connect = cramped
    assert status(connect(HEALTH)) == 200
    resource.prlimit(process.pid, resource.RLIMIT_NOFILE, (40, 128))
    for _ in range(50):
        connect()
    assert status(connect(HEALTH)) == 200
