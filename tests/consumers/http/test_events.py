import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from cloudevents.core.bindings import http as binding
from cloudevents.core.v1.event import CloudEvent

from tests.serving import envelope, problem, serving

BATCH = {"Content-Type": "application/cloudevents-batch+json"}
JSON = {"Content-Type": "application/json"}
PLAN = envelope("action.prepared")


def test_an_event_is_answered_with_its_ruling_and_verdict(api):
    assert api.post("/v1/events", json=PLAN).json() == {
        "ruling": "recorded",
        "action": "A",
        "n": 1,
        "why": None,
        "first": None,
        "verdict": {"state": "ready", "reason": "first_attempt", "next": "attempt", "step": "main", "not_before": None},
        "key": None,
        "payload": None,
        "expires": None,
    }
    again = api.post("/v1/events", json=PLAN)
    assert (again.status_code, again.json()["ruling"]) == (200, "duplicate")


@pytest.mark.parametrize("mode", [binding.to_binary_event, binding.to_structured_event])
def test_the_cloudevents_sdk_is_understood(api, mode):
    action = 'Bücher/100% "neu"'
    attributes = {"id": "1", "source": "sdk", "type": "com.acme.action.prepared", "subject": action}
    message = mode(CloudEvent(attributes | {"datacontenttype": "application/json"}, {"workflow": "returns"}))
    assert api.post("/v1/events", headers=message.headers, content=message.body).json()["ruling"] == "recorded"
    assert api.get("/v1/case", params={"action": action}).json()["workflow"] == "returns"


@pytest.mark.parametrize("subject", ['"a \\"é\\""', "a%20%22%C3%A9%22", 'a "é"'])
def test_a_binary_event_holds_its_action_however_its_header_is_written(api, subject):
    sent = api.post("/v1/events", headers={"ce-type": "attempt.failed", "ce-subject": subject.encode()}, json={})
    assert (problem(sent), sent.json()["action"]) == ((422, "dead_letter"), 'a "é"')


def test_a_batch_answers_each_event_in_order(api):
    asks = [envelope("attempt.requested", attempt=attempt) for attempt in "12"]
    sent = api.post("/v1/events", json=[PLAN, *asks, asks[0], 7], headers=BATCH)
    rulings = [each["ruling"] for each in sent.json()]
    assert (sent.status_code, rulings) == (200, ["recorded", "granted", "attempt_running", "duplicate", "dead_letter"])
    assert api.post("/v1/events", json=[]).json() == []


def test_a_single_request_is_a_2xx_only_when_granted(api):
    api.post("/v1/events", json=PLAN)
    ask = envelope("attempt.requested", attempt="1")
    assert api.post("/v1/events", json=ask).status_code == 200
    again = api.post("/v1/events", json=ask)
    assert problem(again) == (409, "refused")
    assert [again.json()[name] for name in ("ruling", "first", "key")] == ["duplicate", "granted", None]


def test_an_unreadable_event_is_kept_and_holds_its_action(api):
    api.post("/v1/events", json=PLAN)
    assert problem(api.post("/v1/events", json=envelope("attempt.failed"))) == (422, "dead_letter")
    assert api.get("/v1/case", params={"action": "A"}).json()["reason"] == "unreadable_event"
    assert [each["action"] for each in api.get("/v1/dead-letters").json()["items"]] == ["A"]


@pytest.mark.parametrize(
    ("body", "headers", "expected"),
    [
        (b'[{"id": 1},', BATCH, (400, "invalid_request")),
        (b"{}", BATCH, (400, "invalid_request")),
        (b"[" * 100_000, JSON, (400, "invalid_request")),
        (b"[" + b"1," * 1_000 + b"1]", BATCH, (413, "too_large")),
        (b"{}", {"Content-Type": "text/plain"}, (415, "unsupported_media_type")),
        (b"{}", JSON | {"Content-Encoding": "gzip"}, (415, "unsupported_media_type")),
        (b"{}", {"ce-id": "%ff"}, (400, "invalid_request")),
        (b'{"id": 1, "subject": "A", "type": "decision.made"}', JSON, (400, "invalid_request")),
    ],
    ids=range(8),
)
def test_a_request_that_is_turned_away_records_nothing(api, server, body, headers, expected):
    assert problem(api.post("/v1/events", content=body, headers=headers)) == expected
    assert list(server.ledger.scan()) == []


@pytest.mark.parametrize("route", ["events", "permits", "results", "readbacks", "decisions", "work"])
def test_a_body_past_the_limit_is_refused_before_any_of_it_is_sent(api, route):
    head = f"POST /v1/{route} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    with socket.create_connection((api.base_url.host, api.base_url.port), timeout=10) as connection:
        connection.sendall(f"{head}Content-Length: {9 * 2**20}\r\n\r\n".encode())
        assert connection.recv(12) == b"HTTP/1.1 413"


def test_a_body_of_no_stated_length_is_cut_off_at_the_limit(api, server):
    assert problem(api.post("/v1/events", content=iter([b" " * 2**19] * 3), headers=JSON)) == (413, "too_large")
    assert list(server.ledger.scan()) == []


def test_racing_clients_get_one_permit_an_action(location):
    with serving(location) as server:
        api = server.client("worker", "publish")
        actions = [f"A{number}" for number in range(20)]
        api.post("/v1/events", json=[envelope("action.prepared", action) for action in actions])
        asked = [action for action in actions for _ in range(8)]
        with ThreadPoolExecutor(16) as pool:
            answers = list(pool.map(lambda action: api.post("/v1/permits", json={"action": action}), asked))
    assert [each.json()["action"] for each in answers] == asked
    assert [each.json()["action"] for each in answers if each.is_success] == actions


def test_a_store_that_is_away_gives_503_and_no_permit(postgres, postgres_url):
    with serving(postgres_url) as server:
        api = server.client("worker", "publish")
        api.post("/v1/events", json=PLAN)
        postgres.stop()
        assert problem(api.post("/v1/permits", json={"action": "A"})) == (503, "store_unavailable")
