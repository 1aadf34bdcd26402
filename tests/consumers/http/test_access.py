import json
from base64 import b64encode

import pytest

from consumers.server.app import GUARDED
from ledger.store import tokens
from tests.serving import envelope, problem

NEEDS = {
    "POST /v1/events": {"publish", "decide"},
    "POST /v1/permits": {"publish"},
    "POST /v1/heartbeats": {"publish"},
    "POST /v1/results": {"publish"},
    "POST /v1/readbacks": {"publish"},
    "POST /v1/callbacks": {"publish"},
    "POST /v1/decisions": {"decide"},
    "POST /v1/work": {"publish"},
    "GET /v1/due": {"publish", "read"},
    "GET /v1/changes": {"publish", "read"},
    "GET /v1/runs": {"publish"},
    "GET /v1/adoptable": {"publish"},
    "GET /v1/case": {"read"},
    "GET /v1/history": {"read"},
    "GET /v1/actions": {"read"},
    "GET /v1/queue": {"read"},
    "GET /v1/blockers": {"read"},
    "GET /v1/dead-letters": {"read"},
    "GET /metrics": {"read"},
}
CANCEL = {"actor": "ops", "choice": "cancel", "reason": "why"}


def test_every_route_is_in_this_files_table():
    assert {f"{method} {path}" for each in GUARDED for method in each.http_methods for path in each.paths} == set(NEEDS)


@pytest.mark.parametrize("route", NEEDS)
def test_a_route_refuses_the_wrong_token(server, route):
    def ask(client, **headers):
        return client.request(*route.split(), json=[] if route.startswith("POST") else None, headers=headers)

    revoked = server.client("ops", *tokens.SCOPES)
    tokens.revoke(server.ledger.store, tokens.listed(server.ledger.store)[0].id, server.ledger.clock())
    nobody = server.client()
    assert problem(ask(revoked)) == problem(ask(nobody)) == (401, "unauthenticated")
    assert problem(ask(nobody, Authorization=f"Bearer {server.token('ops', *tokens.SCOPES)[:-1]}"))[0] == 401
    assert problem(ask(server.client("ops", *set(tokens.SCOPES) - NEEDS[route]))) == (403, "missing_scope")
    for scope in NEEDS[route]:
        assert ask(server.client("ops", scope)).status_code not in (401, 403)


def spellings(kind, data):
    """Requests that all carry this one event for the action A."""
    event, plain = envelope(kind, **data), {"Content-Type": "application/json"}
    text = json.dumps(event)
    headers = {"ce-specversion": "1.0", "ce-id": "x", "ce-subject": "A", "ce-type": kind}
    return {
        "plain": ("events", text, plain),
        "prefixed": ("events", json.dumps(event | {"type": f"com.acme.{kind.upper()}"}), plain),
        "escaped": ("events", text.replace('"type"', '"\\u0074ype"').replace('"actor"', '"\\u0061ctor"'), plain),
        "keys twice": ("events", '{"type": "action.sealed", "data": {"actor": "bot"}, ' + text[1:], plain),
        "byte order mark": ("events", "\ufeff" + text, plain),
        "base64": (
            "events",
            json.dumps(event | {"data": None, "data_base64": b64encode(json.dumps(data).encode()).decode()}),
            plain,
        ),
        "batch": ("events", json.dumps([envelope("source.changed", sources={}), event]), plain),
        "binary": ("events", json.dumps(data), headers | {"ce-type": kind.replace(".", "%2E")}),
        "binary around structured": ("events", text, headers | {"ce-id": event["id"]}),
        "turn": (
            "work",
            json.dumps({"action": "A", "events": [{"id": "x", "type": kind.title(), "data": data}]}),
            plain,
        ),
    }


@pytest.mark.parametrize("spelling", spellings("decision.made", CANCEL))
@pytest.mark.parametrize(
    ("kind", "data"),
    [("decision.made", CANCEL), ("note.added", {"actor": "ops", "text": "x"})],
    ids=["decision", "note"],
)
def test_no_spelling_gets_past_the_scope_or_the_actor(server, spelling, kind, data):
    route, body, headers = spellings(kind, data)[spelling]

    def send(actor, *scopes):
        return server.client(actor, *scopes).post(f"/v1/{route}", content=body.encode(), headers=headers)

    server.client("bot", "publish").post("/v1/events", json=envelope("action.prepared"))
    if kind == "decision.made":
        assert problem(send("ops", "publish", "read")) == (403, "missing_scope")
    assert problem(send("bot", *tokens.SCOPES)) == (403, "wrong_actor")
    assert len(list(server.ledger.scan())) == 1

    if (route, kind) != ("work", "decision.made"):  # The spelling is one that the reader takes.
        send("ops", *tokens.SCOPES).raise_for_status()
        assert server.ledger.case("A").entries[-1].data.actor == "ops"


def test_a_decisions_actor_is_its_tokens(server):
    server.client("bot", "publish").post("/v1/events", json=envelope("action.prepared"))
    api = server.client("7", "decide")
    hold = {"action": "A", "choice": "hold", "reason": "why"}
    assert problem(api.post("/v1/decisions", json=hold | {"actor": 8})) == (403, "wrong_actor")
    api.post("/v1/decisions", json=hold).raise_for_status()
    last = server.ledger.history("A")[-1]
    (token,) = (each for each in tokens.listed(server.ledger.store) if each.actor == "7")
    assert (last.entry.data.actor, last.record.header.principal) == ("7", f"7 (token {token.id})")


@pytest.mark.parametrize("event", [envelope("attempt.requested", attempt=1), envelope("attempt.failed"), 7])
def test_a_decider_sends_no_fact_and_gets_no_permit(server, event):
    assert problem(server.client("ops", "decide").post("/v1/events", json=event)) == (403, "missing_scope")


@pytest.mark.parametrize(
    ("headers", "name"),
    [
        ({"Host": "pages.example"}, "not_local"),
        ({"Host": "localhost.pages.example:8080"}, "not_local"),
        ({"Host": "[oops"}, "not_local"),
        ({"X-Forwarded-For": "192.0.2.1"}, "not_local"),
        ({"Origin": "https://pages.example"}, "cross_origin"),
        ({"Origin": "http://127.0.0.1:1"}, "cross_origin"),
        ({"Origin": "null"}, "cross_origin"),
    ],
)
def test_with_no_tokens_another_page_is_refused(api, server, headers, name):
    assert problem(api.post("/v1/events", json=envelope("action.prepared"), headers=headers)) == (403, name)
    for path in ("/v1/queue", "/health", "/openapi.json"):
        assert problem(api.get(path, headers=headers)) == (403, name)
    assert list(server.ledger.scan()) == []


@pytest.mark.parametrize("host", ["localhost:9", "LOCALHOST", "[::1]:9", "127.0.0.1"])
def test_with_no_tokens_its_own_page_is_answered(api, host):
    assert api.get("/v1/queue", headers={"Host": host, "Origin": f"http://{host}"}).status_code == 200


def test_a_server_that_has_seen_a_token_stays_closed_on_an_older_backup(api, server):
    server.token("ops", "read")
    assert api.get("/v1/queue").status_code == 401
    with server.ledger.store.writing() as tx:
        tx.run("DELETE FROM tokens")
    assert api.get("/v1/queue").status_code == 401
    assert api.get("/health").json() == {"status": "ok"}
