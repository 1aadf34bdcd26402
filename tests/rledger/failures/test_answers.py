"""Only a success counts as one, and only an empty list of references as an absence."""

import asyncio
import http.client
import io
import sqlite3
import tempfile
import urllib.request
from contextlib import closing
from dataclasses import dataclass

import aiohttp
import httpx
import httpx2
import mcp.types
import pytest
import requests
import slack_sdk
import stripe
import urllib3

import rledger
from tests.guarding import Shop
from tests.rledger.loopback import RETRY_AFTER, recorded_failure, run, serving

HOUR = 3600


@pytest.fixture
def destination(monkeypatch):
    with serving(monkeypatch) as destination:
        yield destination


def by_httpx(url):
    return httpx.post(url, verify=False)


def by_httpx2(url):
    return httpx2.post(url, verify=False)


def by_urllib3(url):
    return urllib3.request("POST", url)


def by_aiohttp(url):
    async def main():
        async with aiohttp.ClientSession() as session, session.post(url) as response:
            return response

    return asyncio.run(main())


def by_http_client(url):
    connection = http.client.HTTPConnection(url.removeprefix("http://"))
    connection.request("POST", "/")
    return connection.getresponse()


def by_urllib(url):
    opener = urllib.request.OpenerDirector()  # It has no handler that would raise for a status.
    opener.add_handler(urllib.request.HTTPHandler())
    return opener.open(url, b"")


def by_slack_webhook(url):
    return slack_sdk.WebhookClient(url).send(text="hello")


clients = pytest.mark.parametrize(
    "send",
    [requests.post, by_httpx, by_httpx2, by_urllib3, by_aiohttp, by_http_client, by_urllib, by_slack_webhook],
)


@clients
def test_a_returned_error_response_stops_the_next_step(world, destination, send):
    destination.answers = [402]
    with pytest.raises(rledger.Halted), world.guard().action("A") as action:
        for name in ("pay", "ship"):
            action.step(name, lambda *_: send(destination.url))
    assert (recorded_failure(world), destination.posts) == ((None, 402, "unknown", RETRY_AFTER), 1)


@clients
def test_a_returned_201_is_a_success(world, destination, send):
    destination.answers = [201]
    run(world, lambda *_: send(destination.url))
    assert world.show().state == "completed"


TOOL_ERROR = mcp.types.CallToolResult.model_validate({"content": [], "isError": True})


@pytest.mark.parametrize(
    ("result", "error"),
    [
        (rledger.Pending(), "pending"),
        (rledger.Pending, "pending"),
        (mcp.types.InputRequiredResult(request_state="s"), "pending"),
        (rledger.Found(["P-1"]), "unknown"),
        (rledger.Found, "unknown"),
        (rledger.Failed, "unknown"),
        (TOOL_ERROR, "unknown"),
        (TOOL_ERROR.model_dump(), "unknown"),
        (TOOL_ERROR.model_dump(by_alias=True), "unknown"),
    ],
)
def test_these_results_are_no_success(world, result, error):
    run(world, lambda *_: result)
    assert (recorded_failure(world), world.show().state) == ((error, None, "unknown", None), "outcome_unknown")


def test_a_readback_follows_a_pending_call(world):
    shop, answers = Shop(world), [rledger.Pending(), ["P-1"]]
    run(world, lambda *both: shop.call(*both) and rledger.Pending(), readback=lambda *_: answers.pop(0), wait=HOUR)
    assert (world.show().state, answers, len(shop.effects)) == ("completed", [], 1)


@dataclass
class Order:
    status: int


@pytest.mark.parametrize(
    "result",
    [
        {"status": 402, "headers": {}},
        Order(402),
        stripe.StripeObject.construct_from({"status": 402, "headers": {}}, "dummy"),
        mcp.types.CallToolResult(content=[]),
        {"isError": False},
        {"isError": "0"},
    ],
)
def test_a_result_that_merely_has_a_status_is_a_success(world, result):
    run(world, lambda *_: result)
    assert world.show().state == "completed"


def assert_refused(world, readback):
    shop = Shop(world, "lost_response")
    with pytest.raises(rledger.Error, match="a readback returns a list of references"):
        world.step(shop, readback=readback, wait=HOUR)
    assert (world.show().steps[0].readbacks, len(shop.effects)) == ([], 1)


@clients
@pytest.mark.parametrize("wrap", [lambda answer: answer, rledger.Found], ids=["bare", "in Found"])
def test_an_empty_response_is_no_absence(world, destination, send, wrap):
    assert_refused(world, lambda *_: wrap(send(destination.url)))


@pytest.mark.parametrize(
    "empty",
    [
        lambda url: io.StringIO(),
        lambda url: tempfile.NamedTemporaryFile(),  # noqa: SIM115
        lambda url: bytearray(),
        lambda url: memoryview(b""),
        lambda url: requests.get(url, stream=True).raw,
        lambda url: requests.get(url).iter_lines(),
        lambda url: requests.get(url).iter_content(),
        lambda url: by_httpx(url).iter_lines(),
    ],
)
def test_an_empty_file_or_stream_is_no_absence(world, destination, empty):
    assert_refused(world, lambda *_: empty(destination.url))


def test_the_lines_of_a_file_are_no_references(world):
    assert_refused(world, lambda *_: rledger.Found(io.StringIO("Not found")))


class QuerySet:
    def __init__(self, rows):
        self.rows = rows

    def __iter__(self):
        return iter(self.rows)


@pytest.mark.parametrize(
    "lazy",
    [
        lambda found: (each for each in found),
        lambda found: map(str, found),
        lambda found: filter(None, found),
        lambda found: dict.fromkeys(found).keys(),
        set,
        tuple,
        QuerySet,
    ],
)
@pytest.mark.parametrize("fault", ["lost_request", "lost_response"])
def test_a_lazy_list_of_references_is_read(world, lazy, fault):
    shop = Shop(world, fault)
    assert world.step(shop, readback=lambda *both: lazy(shop.find(*both)), wait=HOUR) == "P-1"
    assert len(shop.effects) == 1


def test_a_cursor_without_rows_is_an_absence(world):
    shop = Shop(world, "lost_request")
    with closing(sqlite3.connect(":memory:")) as database:
        assert world.step(shop, readback=lambda *_: database.execute("SELECT 1 WHERE 0"), wait=HOUR) == "P-1"
