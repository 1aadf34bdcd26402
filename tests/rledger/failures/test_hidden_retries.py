"""A refusal proves nothing if other code may have sent a request before it. The worker's own code keeps its proof."""

import asyncio
import importlib
import sys
from contextlib import suppress
from functools import partial

import backoff
import httpx
import pytest
import requests
import slack_sdk
import square
import stamina
import tenacity
from slack_sdk.http_retry import ConnectionErrorRetryHandler
from slack_sdk.http_retry.builtin_interval_calculators import FixedValueRetryIntervalCalculator

import rledger
from tests.rledger.loopback import first_attempt, run, run_async, run_awaited, serving

HOUR = 3600


@pytest.fixture
def destination(monkeypatch):
    with serving(monkeypatch) as destination:
        yield destination


def post(url, *_):
    return httpx.post(url, verify=False).raise_for_status()


async def post_async(url, *_):
    async with httpx.AsyncClient(verify=False) as client:
        return (await client.post(url)).raise_for_status()


NO_PAUSE = {"wait_initial": 0, "wait_max": 0, "wait_jitter": 0}
decorators = pytest.mark.parametrize(
    "retrying",
    [
        pytest.param(tenacity.retry(stop=tenacity.stop_after_attempt(2), reraise=True), id="tenacity"),
        pytest.param(backoff.on_exception(backoff.constant, Exception, max_tries=2, interval=0), id="backoff"),
        pytest.param(stamina.retry(on=Exception, attempts=2, **NO_PAUSE), id="stamina"),
    ],
)
refused_retries = pytest.mark.parametrize("answers", [["die"], ["drop", 429]], ids=["no connection", "429"])


def test_slack_retries_a_lost_connection_by_itself(world, destination):
    destination.answers = ["die"]
    default_but_quick = ConnectionErrorRetryHandler(interval_calculator=FixedValueRetryIntervalCalculator(0))
    client = slack_sdk.WebClient("dummy", base_url=destination.url, retry_handlers=[default_but_quick])
    attempt = run(world, lambda *_: client.chat_postMessage(channel="C", text="hello"))
    assert (attempt.error, attempt.outcome, destination.posts) == ("connection", "in_doubt", 1)


def test_square_retries_a_server_error_by_itself(world, destination, monkeypatch):
    monkeypatch.setattr("square.core.http_client.MAX_RETRY_DELAY_SECONDS", 0)
    destination.answers, destination.body = [500], {}

    def go_down(response):
        destination.refuse_connections()

    http = httpx.Client(event_hooks={"response": [go_down]}, verify=False)
    client = square.Square(base_url=destination.url, token="dummy", httpx_client=http)
    attempt = run(world, lambda *_: client.customers.create(given_name="Ada"))
    assert (attempt.error, attempt.outcome, destination.posts) == ("connection", "in_doubt", 1)


@decorators
@refused_retries
@pytest.mark.parametrize("as_helper", [False, True], ids=["the call", "a helper"])
@pytest.mark.parametrize(("send", "runner"), [(post, run), (post_async, run_async)], ids=["sync", "async"])
def test_a_retry_decorator_hides_the_first_request(world, destination, retrying, answers, as_helper, send, runner):
    destination.answers = list(answers)

    def call(payload, key):
        return send(destination.url)

    async def call_async(payload, key):
        return await send(destination.url)

    decorated = retrying(call if send is post else call_async)
    attempt = runner(world, (lambda *both: decorated(*both)) if as_helper else decorated)
    assert (attempt.outcome, destination.posts) == ("in_doubt", len(answers))


@refused_retries
@pytest.mark.parametrize(
    "tries",
    [
        lambda: tenacity.Retrying(stop=tenacity.stop_after_attempt(2), reraise=True),
        lambda: stamina.retry_context(on=Exception, attempts=2, **NO_PAUSE),
        lambda: stamina.retry_context(on=httpx.RemoteProtocolError, attempts=5, **NO_PAUSE),
    ],
)
def test_so_does_a_retrying_block(world, destination, answers, tries):
    destination.answers = list(answers)

    def call(payload, key):
        for each in tries():
            with each:
                post(destination.url)

    assert run(world, call).outcome == "in_doubt"


@decorators
def test_a_failed_under_a_retry_decorator_speaks_only_for_the_last_try(world, retrying):
    failures = [TimeoutError(), rledger.Failed(status=429)]

    @retrying
    def call(payload, key):
        raise failures.pop(0)

    attempt = run(world, call)
    assert (attempt.error, attempt.outcome) == ("rate_limited", "in_doubt")


@decorators
@pytest.mark.parametrize("raising", [True, False], ids=["raised", "returned"])
def test_the_write_is_not_sent_again(world, destination, retrying, raising):
    destination.answers = ["drop", 429, 200]
    send = post if raising else requests.post
    run(world, retrying(lambda *_: send(destination.url)), wait=HOUR)
    assert (world.show().state, destination.posts) == ("outcome_unknown", 2)


def test_a_returned_exception_proves_nothing(world, destination):
    destination.answers = ["drop", 429]

    def call(payload, key):
        try:
            post(destination.url)
        except httpx.HTTPError as error:
            return error

    retrying = tenacity.retry(retry=tenacity.retry_if_result(lambda error: isinstance(error, httpx.TransportError)))
    assert (run(world, retrying(call)).outcome, destination.posts) == ("in_doubt", 2)


@pytest.mark.parametrize("made", [lambda url: lambda *_: post(url), lambda url: partial(post, url)])
def test_the_workers_own_helpers_keep_their_proof(world, destination, made):
    destination.answers = [429]
    assert run(world, made(destination.url)).outcome == "no_effect"


SOURCES = {
    "shop_worker/__init__.py": """
def work(ledger, call):
    with ledger.action("A") as action:
        action.step("pay", call)
""",
    "shop_worker/calls.py": "def call(send, *_): send()",
    "shop_helpers.py": "def call(send, *_): send()",
    "bank_sdk.py": "def call(send, *_): send()",
    "bank_adapter.py": "import rledger\ndef call(send, *_): raise rledger.Failed('invalid')",
}


@pytest.fixture
def install(tmp_path, monkeypatch):
    def install(folder):
        root = tmp_path / folder
        for name, source in SOURCES.items():
            owner = "shop" if name.startswith("shop") else name.removesuffix(".py")
            for path, text in {
                name: source,
                f"{owner}-1.dist-info/METADATA": f"Name: {owner}\n",
                f"{owner}-1.dist-info/RECORD": f"{name},,\n",
            }.items():
                (root / path).parent.mkdir(parents=True, exist_ok=True)
                with (root / path).open("a") as file:
                    file.write(text)
        monkeypatch.syspath_prepend(root)

    yield install
    for name in [name for name in sys.modules if name.startswith(("shop_", "bank_"))]:
        del sys.modules[name]


@pytest.mark.parametrize("folder", ["site-packages", "bundle"])
@pytest.mark.parametrize(
    ("module", "outcome"),
    [
        ("shop_worker.calls", "no_effect"),
        ("shop_helpers", "no_effect"),
        ("bank_sdk", "in_doubt"),
        ("bank_adapter", "no_effect"),
    ],
)
def test_an_installed_worker_is_told_from_the_packages_beside_it(world, destination, install, folder, module, outcome):
    install(folder)
    destination.answers = [429]
    call = partial(importlib.import_module(module).call, partial(post, destination.url))
    with pytest.raises(rledger.Halted):
        importlib.import_module("shop_worker").work(world.guard(), call)
    assert first_attempt(world).outcome == outcome


@pytest.mark.parametrize("refusal", ["no connection", 429])
@pytest.mark.parametrize("client", ["httpx", "requests", "async"])
def test_what_the_worker_was_already_handling_is_no_part_of_the_call(world, destination, client, refusal):
    destination.answers = [refusal]
    if refusal == "no connection":
        destination.refuse_connections()

    async def main():
        try:
            raise KeyError("unrelated")
        except KeyError:
            if client == "async":
                return await run_awaited(world, partial(post_async, destination.url))
            send = post if client == "httpx" else lambda url: requests.post(url).raise_for_status()
            return run(world, lambda *_: send(destination.url))

    assert asyncio.run(main()).outcome == "no_effect"


@pytest.mark.parametrize("in_a_loop", [False, True], ids=["directly", "through asyncio.run"])
def test_an_unrelated_exception_does_not_hide_the_calls_own(world, destination, in_a_loop):
    destination.answers = ["drop", 429]

    def twice():
        try:
            post(destination.url)
        except httpx.TransportError:
            post(destination.url)

    async def twice_async():
        twice()

    try:
        raise KeyError("unrelated")
    except KeyError:
        attempt = run(world, lambda *_: asyncio.run(twice_async()) if in_a_loop else twice())
    assert (attempt.outcome, destination.posts) == ("in_doubt", 2)


def by_a_decorated_helper(send):
    return tenacity.retry(stop=tenacity.stop_after_attempt(2), reraise=True)(send)()


def by_a_second_try(send):
    try:
        return send()
    except Exception:
        return send()


def by_a_loop(send):
    for _ in range(2):
        with suppress(httpx.RemoteProtocolError, requests.ConnectionError):
            return send()
    return send()


@refused_retries
@pytest.mark.parametrize("retry", [by_a_decorated_helper, by_a_second_try, by_a_loop])
@pytest.mark.parametrize("client", [httpx, requests], ids=["httpx", "requests"])
def test_a_retry_that_left_no_trace_in_the_exception_is_seen_all_the_same(world, destination, client, retry, answers):
    destination.answers = list(answers)
    attempt = run(world, lambda *_: retry(lambda: client.post(destination.url, verify=False)).raise_for_status())
    assert (attempt.outcome, destination.posts) == ("in_doubt", len(answers))


def test_so_is_one_of_an_async_call(world, destination):
    destination.answers = ["drop", 429]

    async def call(payload, key):
        async with httpx.AsyncClient(verify=False) as client:
            with suppress(httpx.RemoteProtocolError):
                await client.post(destination.url)
            (await client.post(destination.url)).raise_for_status()

    assert (run_async(world, call).outcome, destination.posts) == ("in_doubt", 2)


@pytest.mark.parametrize(("first", "outcome"), [(requests.post, "in_doubt"), (requests.get, "no_effect")])
def test_a_write_before_the_refused_one_takes_the_proof_away_and_a_look_up_does_not(world, destination, first, outcome):
    destination.answers = [200, 429]

    def call(payload, key):
        first(destination.url)
        requests.post(destination.url).raise_for_status()

    assert run(world, call).outcome == outcome


@pytest.mark.parametrize("awaited", [False, True])
def test_a_failover_to_another_address_proves_nothing(world, destination, monkeypatch, awaited):
    destination.answers = ["drop"]

    def call(payload, key):
        with suppress(httpx.RemoteProtocolError):
            post(destination.url)
        post(secondary.url)

    async def call_async(payload, key):
        with suppress(httpx.RemoteProtocolError):
            await post_async(destination.url)
        await post_async(secondary.url)

    with serving(monkeypatch) as secondary:
        secondary.refuse_connections()
        attempt = run_async(world, call_async) if awaited else run(world, call)
    assert (attempt.outcome, destination.posts) == ("in_doubt", 1)


def test_a_look_up_by_httpx_before_the_refused_write_leaves_the_proof(world, destination):
    destination.answers = [200, 429]
    attempt = run(world, lambda *_: httpx.get(destination.url, verify=False) and post(destination.url))
    assert attempt.outcome == "no_effect"


@pytest.mark.parametrize("wrap", [lambda it: (it, "more"), lambda it: [ValueError(it)]], ids=["response", "exception"])
def test_a_failure_among_several_results_is_no_success(world, destination, wrap):
    destination.answers = [402]
    assert run(world, lambda *_: wrap(httpx.post(destination.url, verify=False))).outcome == "in_doubt"


def test_a_stream_that_was_never_entered_is_no_success(world, destination):
    with pytest.raises(rledger.Error, match="must return a result"):
        run(world, lambda *_: httpx.stream("POST", destination.url))
    assert (first_attempt(world).outcome, destination.posts) == ("in_doubt", 0)
