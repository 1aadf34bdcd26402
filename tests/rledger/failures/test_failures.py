"""What the real clients' exceptions prove, against a real server."""

import asyncio
import socket
import threading
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import httpx
import pytest
import requests
from urllib3 import Retry

import rledger
from tests.guarding import Shop


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, _, location = unquote(self.path[1:].partition("?")[0]).partition("/")
        if status == "hang":
            self.rfile.read(1)
        elif status != "drop":
            self.send_response(int(status))
            for header in {"Location": location, "Retry-After": "77", "Content-Length": "0"}.items():
                self.send_header(*header)
            self.end_headers()

    do_GET = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def urls():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server, socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield {"up": f"http://127.0.0.1:{server.server_port}", "deaf": f"http://127.0.0.1:{deaf.getsockname()[1]}"}
        server.shutdown()


def patience(url):
    return 0.2 if "hang" in url else 30


def by_httpx(method, url):
    options = {"follow_redirects": True, "timeout": patience(url), "trust_env": False, "verify": False}
    httpx.request(method, url, **options).raise_for_status()


def by_async_httpx(method, url):
    async def main():
        async with httpx.AsyncClient(follow_redirects=True, timeout=patience(url), trust_env=False, verify=False) as it:
            (await it.request(method, url)).raise_for_status()

    asyncio.run(main())


def by_requests(method, url, retries=0):
    with requests.Session() as session:
        session.trust_env = False
        session.mount("http://", requests.adapters.HTTPAdapter(max_retries=retries))
        session.request(method, url, timeout=patience(url)).raise_for_status()


def by_urllib(method, url):
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    opener.open(url, b"{}" if method == "POST" else None, patience(url))


clients = pytest.mark.parametrize("send", [by_httpx, by_async_httpx, by_requests, by_urllib])


def tried(world, call):
    shop = Shop(world)
    shop.call = lambda payload, key: call()
    world.halt(shop, readback=None)
    return world.show().steps[0].tries[0]


@clients
@pytest.mark.parametrize(
    ("method", "url", "error", "outcome"),
    [
        ("POST", "{deaf}", "not_sent", "no_effect"),
        ("POST", "{up}/429", "rate_limited", "no_effect"),
        ("POST", "{up}/403", "permission", "no_effect"),
        ("POST", "{up}/422", "invalid", "no_effect"),
        ("POST", "{up}/424", "invalid", "in_doubt"),
        ("POST", "{up}/499", "invalid", "in_doubt"),
        ("POST", "{up}/409", "conflict", "in_doubt"),
        ("POST", "{up}/500", "server_error", "in_doubt"),
        ("POST", "{up}/hang", "timeout", "in_doubt"),
        ("POST", "{up}/drop", "unknown", "in_doubt"),
        ("GET", "{deaf}", "connection", "in_doubt"),
        ("GET", "{up}/404", "invalid", "in_doubt"),
        ("POST", "{up}/303/{deaf}", "connection", "in_doubt"),
        ("POST", "{up}/303/{up}/429", "rate_limited", "in_doubt"),
        ("POST", "{up}/307/{deaf}", None, "in_doubt"),
        ("POST", "{up}/307/{up}/429", None, "in_doubt"),
    ],
)
def test_what_one_request_proves(world, urls, send, method, url, error, outcome):
    attempt = tried(world, lambda: send(method, url.format(**urls)))
    assert (attempt.error, attempt.outcome) == (error or attempt.error, outcome)


@clients
@pytest.mark.parametrize("last", ["{deaf}", "{up}/429"])
@pytest.mark.parametrize("first", ["{up}/drop", "{up}/500", "{deaf}"])
def test_a_failure_while_another_is_handled_proves_nothing(world, urls, send, first, last):
    def call():
        try:
            send("POST", first.format(**urls))
        except Exception:
            send("POST", last.format(**urls))

    assert tried(world, call).outcome == "in_doubt"


@clients
def test_retry_after_is_passed_on(world, urls, send):
    tried(world, lambda: send("POST", f"{urls['up']}/429"))
    assert round((world.show().not_before - world.story.now).total_seconds()) == 77


@pytest.mark.parametrize("url", ["{deaf}", "{up}/429"])
def test_a_client_that_has_retried_proves_nothing(world, urls, url):
    retry = Retry(
        1, allowed_methods=None, status_forcelist=[429], raise_on_status=False, respect_retry_after_header=False
    )
    assert tried(world, lambda: by_requests("POST", url.format(**urls), retry)).outcome == "in_doubt"


@pytest.mark.parametrize("status", [500, 302, 422])
def test_an_error_response_that_is_returned_is_no_success_and_no_proof(world, urls, status):
    assert tried(world, lambda: httpx.post(f"{urls['up']}/{status}", trust_env=False)).outcome == "in_doubt"


@pytest.mark.parametrize(
    ("failure", "outcome"),
    [
        (rledger.Failed(status=424), "in_doubt"),
        (rledger.Failed(status=499), "in_doubt"),
        (rledger.Failed("invalid", status=424), "no_effect"),
        (rledger.Failed(status=499, effect="none"), "no_effect"),
    ],
)
def test_424_and_499_prove_nothing_unless_the_caller_says_more(world, failure, outcome):
    assert tried(world, lambda: failure).outcome == outcome


@pytest.mark.parametrize("error", [ConnectionRefusedError(), KeyError("id"), StopIteration(), rledger.Unavailable()])
def test_any_other_exception_is_unknown(world, error):
    world.halt(Shop(world, error), readback=None)
    assert world.show().steps[0].tries[0].outcome == "in_doubt"


def test_a_wrapped_failure_is_unknown_unless_the_caller_says(world, urls):
    def call(wrapper):
        try:
            by_httpx("POST", urls["deaf"])
        except httpx.ConnectError as error:
            raise wrapper from error

    for name, wrapper, state in [
        ("A", RuntimeError(), "outcome_unknown"),
        ("B", rledger.Failed("not_sent"), "waiting"),
    ]:
        with suppress(rledger.Halted), world.guard().action(name) as action:
            action.step("pay", lambda *_, wrapper=wrapper: call(wrapper))
        assert action.verdict.state == state


def test_a_urls_secrets_stay_out_of_the_record(world, urls):
    url = f"{urls['up']}/500?api_key=hush".replace("://", "://user:hush@")
    message = tried(world, lambda: by_httpx("POST", url)).message
    assert "/500" in message
    assert "hush" not in message
