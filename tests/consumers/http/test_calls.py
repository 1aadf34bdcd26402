from datetime import timedelta

import pytest

from ledger.rules.events.times import stamp
from tests.serving import envelope, problem

AUTHORITATIVE = '[destinations.default]\nlookup = "authoritative"'


def test_a_timeout_gets_no_second_permit_until_an_absence_asked_after_settling(api, server, clock):
    server.ledger.apply_contract(AUTHORITATIVE, "ops", "test")
    api.post("/v1/events", json=envelope("action.prepared"))
    attempt = api.post("/v1/permits", json={"action": "A"}).json()["attempt"]
    api.post("/v1/results", json={"action": "A", "attempt": attempt, "outcome": "Failed", "error": "timeout"})
    early, clock.now = clock.now, clock.now + timedelta(hours=1)

    api.post("/v1/readbacks", json={"action": "A", "result": "absent", "asked": stamp(early)}).raise_for_status()
    refused = api.post("/v1/permits", json={"action": "A"})
    assert (problem(refused), refused.json()["ruling"]) == ((409, "refused"), "unconfirmed_attempt")

    api.post("/v1/readbacks", json={"action": "A", "result": "absent", "asked": stamp(clock.now)})
    attempt = api.post("/v1/permits", json={"action": "A"}).json()["attempt"]
    success = {"action": "A", "attempt": attempt, "outcome": "succeeded", "reference": 77}
    assert [api.post("/v1/results", json=success).json()["verdict"]["state"] for _ in "12"] == ["completed"] * 2


def test_a_permit_gives_the_payload_with_every_digit(api):
    steps = b'[{"name": "main", "payload": {"sum": 12.50, "id": 12345678901234567890123}}]'
    plan = b'{"id": 1, "type": "action.prepared", "subject": 184, "data": {"steps": %s}}' % steps
    api.post("/v1/events", content=plan, headers={"Content-Type": "application/json; charset=utf-8"})
    payload = '"payload":{"sum":12.50,"id":12345678901234567890123}'
    assert payload in api.post("/v1/permits", json={"action": 184, "step": None}).text
    assert payload in api.get("/v1/case?action=184").text


@pytest.mark.parametrize(
    ("route", "body", "says"),
    [
        ("permits", {}, "`action`, the action's ID, is missing"),
        ("permits", [], "must be a JSON object"),
        ("permits", {"action": "A", "stpe": "x"}, "takes no `stpe`; did you mean `step`?"),
        ("permits", {"action": "$contract"}, "`action` that starts with $"),
        ("permits", {"action": "A", "step": ""}, "may not be empty (at `step`)"),
        ("results", {"action": "A", "attempt": 1}, "`outcome` must be succeeded or failed"),
        ("results", {"action": "A", "outcome": "failed"}, "Missing `attempt`"),
        ("results", {"action": "A", "attempt": 1, "outcome": "succeeded", "error": "timeout"}, "takes no `error`"),
        ("readbacks", {"action": "A", "result": "absent"}, "a readback needs `asked`"),
        ("readbacks", {"action": "A", "result": "absent", "asked": "2026-03-02T09:00:00"}, "with a zone"),
        ("decisions", {"action": "A", "choice": "hold", "reason": "why"}, "Missing `actor`"),
        ("decisions", {"action": "A", "choice": "hold", "reason": " ", "actor": "ops"}, "not blank"),
    ],
)
def test_a_slip_is_named_and_records_nothing(api, server, route, body, says):
    refused = api.post(f"/v1/{route}", json=body)
    assert problem(refused) == (400, "invalid_request")
    assert says in refused.json()["detail"]
    assert list(server.ledger.scan()) == []


def test_a_decision_is_refused_when_stale_unauthorized_or_for_no_action(server):
    server.ledger.apply_contract('[roles.operations]\nmembers = ["ops"]\nmay = ["skip"]', "ops", "test")
    api = server.client("ops", "publish", "decide")
    api.post("/v1/events", json=envelope("action.prepared"))

    def decide(**fields):
        return api.post("/v1/decisions", json={"action": "A", "choice": "skip", "reason": "why"} | fields)

    assert problem(decide(action="B")) == (404, "unknown_action")
    assert problem(decide(choice="cancel")) == (403, "refused")
    assert (problem(stale := decide(seen=0)), stale.json()["ruling"]) == ((409, "refused"), "stale")
    assert decide(seen=1).json()["verdict"]["state"] == "completed"


@pytest.mark.parametrize("action", ["a/b c", "..", "/", "100%2F+&=#?", "null", "1.0", " é "])
def test_any_id_can_be_read_back(api, action):
    api.post("/v1/events", json=envelope("action.prepared", action))
    assert api.get("/v1/case", params={"action": action}).json()["action"] == action
    assert [each["event"]["subject"] for each in api.get("/v1/history", params={"action": action}).json()] == [action]


def test_the_queue_comes_in_pages(api):
    raised = [envelope("exception.raised", f"A{number}", code="late", category="business") for number in range(5)]
    api.post("/v1/events", json=[*raised, *(envelope("action.prepared", each["subject"]) for each in raised)])
    pages = [api.get("/v1/queue", params={"limit": 2, "offset": offset}).json() for offset in (0, 2, 4)]
    assert [([each["action"] for each in page["items"]], page["next_offset"]) for page in pages] == [
        (["A0", "A1"], 2),
        (["A2", "A3"], 4),
        (["A4"], None),
    ]
    assert [(each["id"], each["count"]) for each in api.get("/v1/blockers").json()["items"]] == [("late@default", 5)]
    assert api.get("/v1/queue?owner=nobody").json()["items"] == api.get("/v1/actions?state=ready").json()["items"] == []
    assert problem(api.get("/v1/queue?owner=%00")) == (400, "invalid_request")


@pytest.mark.parametrize(
    ("looked", "status", "ruling"),
    [(-60, 409, "stale"), (360, 409, "too_early"), (600, 200, "granted"), (7200, 400, None), ("noon", 400, None)],
)
def test_a_decision_counts_from_when_the_person_looked(api, clock, looked, status, ruling):
    api.post("/v1/events", json=envelope("action.prepared"))
    api.post("/v1/permits", json={"action": "A"})
    asked = looked if isinstance(looked, str) else stamp(clock.now + timedelta(seconds=looked))
    clock.now += timedelta(hours=1)
    decision = {"action": "A", "actor": "ops", "choice": "confirm_absent", "reason": "not on the statement"}
    response = api.post("/v1/decisions", json=decision | {"asked": asked})
    assert (response.status_code, response.json().get("ruling")) == (status, ruling)


def test_a_worker_learns_which_duplicate_to_undo(api, clock):
    api.post("/v1/events", json=envelope("action.prepared"))
    found = {"action": "A", "result": "found", "references": ["TX-1", "TX-2"], "asked": stamp(clock.now)}
    api.post("/v1/readbacks", json=found)
    order = {"action": "A", "actor": "ops", "choice": "compensate", "reason": "twice", "with": {"name": "refund"}}
    api.post("/v1/decisions", json=order | {"reference": "TX-2"}).raise_for_status()
    orders = api.post("/v1/work", json={"action": "A"}).json()["orders"]
    assert (orders["compensations"], orders["extra_effects"]) == ({"main": "refund"}, {"refund": "TX-2"})
    attempt = api.post("/v1/permits", json={"action": "A", "step": "refund"}).json()["attempt"]
    done = api.post("/v1/results", json={"action": "A", "step": "refund", "attempt": attempt, "outcome": "succeeded"})
    assert done.json()["verdict"]["reason"] == "confirmed"
