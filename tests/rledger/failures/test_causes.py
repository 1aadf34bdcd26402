"""Other libraries' exceptions give a cause, and leave the effect unknown."""

import asyncio
import smtplib
import socket
import threading

import aiohttp
import botocore.config
import botocore.session
import httpx
import httpx2
import pytest
import slack_sdk
import square
import stripe
import tenacity

from tests.guarding import Shop
from tests.rledger.loopback import RETRY_AFTER, recorded_failure, run, serving

HOUR = 3600


@pytest.fixture
def destination(monkeypatch):
    monkeypatch.setattr(stripe, "enable_telemetry", False)
    with serving(monkeypatch) as destination:
        destination.body = {"error": {"message": "no"}}
        yield destination


def by_stripe(url):
    stripe.StripeClient("dummy", base_addresses={"api": url}, max_network_retries=0).v1.customers.create()


def by_openai(url):
    import openai  # At the top of the file, it would slow the start of every run.

    openai.OpenAI(api_key="dummy", base_url=url, max_retries=0).post("/", cast_to=object)


def by_anthropic(url):
    import anthropic  # At the top of the file, it would slow the start of every run.

    anthropic.Anthropic(api_key="dummy", base_url=url, max_retries=0).post("/", cast_to=object)


def by_square(url):
    square.Square(base_url=url, token="dummy").customers.create(request_options={"max_retries": 0})


def by_slack(url):
    slack_sdk.WebClient("dummy", base_url=url).chat_postMessage(channel="C", text="hello")


def by_botocore(url):
    keys = {"aws_access_key_id": "dummy", "aws_secret_access_key": "dummy"}
    once = botocore.config.Config(retries={"total_max_attempts": 1})
    queues = botocore.session.Session().create_client("sqs", "eu-west-1", endpoint_url=url, config=once, **keys)
    queues.send_message(QueueUrl=url, MessageBody="hello")


def by_aiohttp(url):
    async def main():
        async with aiohttp.ClientSession(raise_for_status=True) as session:
            await session.post(url)

    asyncio.run(main())


def by_httpx2(url):
    httpx2.post(url, verify=False).raise_for_status()


@tenacity.retry(stop=tenacity.stop_after_attempt(1))
def by_tenacity(url):
    httpx.post(url, verify=False).raise_for_status()


clients = pytest.mark.parametrize(
    "send", [by_stripe, by_openai, by_anthropic, by_square, by_slack, by_botocore, by_aiohttp, by_httpx2, by_tenacity]
)


@clients
def test_the_status_and_retry_after_are_read(world, destination, send):
    destination.answers = [429]
    run(world, lambda *_: send(destination.url))
    assert recorded_failure(world) == (None, 429, "unknown", RETRY_AFTER)


@clients
def test_a_wrong_key_is_tried_once(world, destination, send):
    destination.answers = [401]
    run(world, lambda *_: send(destination.url), readback=lambda *_: [], wait=HOUR)
    assert (world.show().reason, destination.posts) == ("permission_denied", 1)


@pytest.mark.parametrize(
    ("send", "status", "body", "error"),
    [
        (by_botocore, 400, {"__type": "ThrottlingException"}, "rate_limited"),
        (by_botocore, 400, {"__type": "RequestLimitExceeded"}, "rate_limited"),
        (by_botocore, 400, {"__type": "UnrecognizedClientException"}, "permission"),
        (by_botocore, 400, {"__type": "RequestTimeout"}, "timeout"),
        (by_botocore, 400, {"__type": "InvalidMessageContents"}, "invalid"),
        (by_slack, 200, {"ok": False, "error": "invalid_auth"}, "permission"),
        (by_slack, 200, {"ok": False, "error": "fatal_error"}, "unknown"),
    ],
)
def test_a_services_own_code_comes_before_its_status(world, destination, send, status, body, error):
    destination.answers, destination.body = [status], body
    attempt = run(world, lambda *_: send(destination.url))
    assert (attempt.error, attempt.outcome) == (error, "in_doubt")


def refuse_mail(listener, refused, code):
    """An SMTP server for one connection, which answers the command `refused` with `code`."""
    replies = {b"EHLO": b"250-ok\r\n250 AUTH PLAIN", b"QUIT": b"221 bye", refused.encode(): b"%d no" % code}
    connection, _ = listener.accept()
    with connection, connection.makefile("rb") as lines:
        connection.sendall(b"220 ready\r\n")
        for line in lines:
            connection.sendall(replies.get(line[:4].upper(), b"250 ok") + b"\r\n")


@pytest.mark.parametrize(
    ("refused", "code", "error"),
    [
        ("AUTH", 535, "permission"),
        ("AUTH", 454, "server_error"),
        ("MAIL", 530, "permission"),
        ("RCPT", 450, "server_error"),
        ("RCPT", 550, "invalid"),
        ("DATA", 451, "server_error"),
        ("DATA", 554, "invalid"),
    ],
)
def test_an_smtp_code_is_not_an_http_status(world, refused, code, error):
    def call(payload, key):
        with smtplib.SMTP(*listener.getsockname(), local_hostname="localhost") as mail:
            if refused == "AUTH":
                mail.login("dummy", "dummy")
            mail.sendmail("a@example.com", "b@example.com", "hello")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=refuse_mail, args=(listener, refused, code), daemon=True).start()
        run(world, call)
    assert recorded_failure(world) == (error, None, "unknown", None)


def odd(**members):
    return type("OddError", (Exception,), members)()


def broken(*_):
    raise RuntimeError


def its_own_cause():
    error = ValueError()
    error.__cause__ = error
    return error


@pytest.mark.parametrize(
    ("error", "status"),
    [
        (odd(status_code=401, __str__=broken), 401),
        (odd(status_code=property(broken), status=401, headers=property(broken), response=property(broken)), 401),
        (odd(status=401, headers=7), 401),
        (odd(status="failed", code=404), None),
        (odd(status=True), None),
        (odd(status=10**30), None),
        (odd(response=property(lambda self: self)), None),
        (odd(response={"ResponseMetadata": 7}), None),
        (odd(__bool__=broken, __eq__=broken), None),
        (its_own_cause(), None),
    ],
    ids=lambda value: type(value).__name__,
)
def test_an_odd_exception_is_still_recorded(world, error, status):
    run(world, Shop(world, error).call)
    assert recorded_failure(world)[1:3] == (status, "unknown")


@pytest.mark.parametrize("member", ["status_code", "__str__"])
def test_an_exception_that_blocks_when_read_is_still_recorded(world, member):
    released = threading.Event()

    def blocks(_):
        released.wait()

    error = odd(**{member: blocks if member == "__str__" else property(blocks)})
    ledger = world.guard()
    ledger._connection.inspect_timeout = 0
    world.guard = lambda: ledger
    try:
        run(world, Shop(world, error).call, readback=Shop(world, error).call)
    finally:
        released.set()
    assert recorded_failure(world) == ("unknown", None, "unknown", None)
    assert [asked.result for asked in world.show().steps[0].readbacks] == ["inconclusive"]
