"""Follows docs/n8n.md against a real server. Node works out the expressions; n8n's nodes are played by `Flow`."""

import json
import re
import shutil
import subprocess
from datetime import timedelta

import pytest

from tests.docs.pages import blocks, rows

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed (Debian: nodejs)")

PAGE, ACTION = "docs/n8n.md", 'R/184 "b"'
REQUESTS = ("look", "plan", "exception", "queue", "case", "decision", "due", "permit", "success", "failure", "asked")
EXPRESSIONS = ("is new", "is granted", "is created", "key", "is a list")
# As in n8n, an expression that has no value leaves a blank.
EVALUATE = """
require('readline').createInterface({input: process.stdin}).on('line', line => {
  const {text, item: $json, nodes, now} = JSON.parse(line);
  const $ = name => ({item: {json: nodes[name]}}), $execution = {id: '231'}, $now = {toMillis: () => now};
  function value(code) {
    try { return eval(code) ?? ''; } catch (error) { if (error instanceof TypeError) return ''; throw error; }
  }
  console.log(JSON.stringify(text.replace(/{{(.*?)}}/gs, (_, code) => value(code))));
});
"""
# The item that the search node gives, as the HTTP Request node makes it.
FAILED_SEARCHES = {
    "a timeout or a 5xx": {"error": {"message": "timeout"}},
    "Always Output Data": {},
    "an empty body": {"statusCode": 200, "body": {}},
    "an error as 200": {"statusCode": 200, "body": {"error": "busy"}},
    "a sign-in page": {"statusCode": 200, "data": "<html>"},
    "Never Error": {"statusCode": 503, "body": []},
    "matches without IDs": {"statusCode": 200, "body": [{}]},
}


class Flow:
    def __init__(self, server, clock, node):
        self._node = node
        self.client, self.clock, self.nodes = server.client("n8n", "publish", "read"), clock, {}
        self.requests = dict(zip((*REQUESTS, "readback"), blocks(PAGE, "http"), strict=True))
        self.expressions = dict(zip(EXPRESSIONS, blocks(PAGE, "js"), strict=True))
        self.calls = []

    def render(self, text, item):
        self.clock.now += timedelta(milliseconds=1)
        given = {"text": text, "item": item, "nodes": self.nodes, "now": int(self.clock.now.timestamp() * 1000)}
        print(json.dumps(given), file=self._node.stdin, flush=True)
        answer = self._node.stdout.readline()
        assert answer, "node has stopped; its error is in the captured output"
        return json.loads(answer).strip()

    def holds(self, name, item):
        return self.render(self.expressions[name], item) == "true"

    def send(self, name, item=None, client=None):
        method, path, body = re.fullmatch(r"(\w+) (\S+)\s*(.*)", self.render(self.requests[name], item), re.S).groups()
        return (client or self.client).request(method, path, content=body, headers={"Content-Type": "application/json"})

    def first_run(self, payload, broken_rule=None, answer=None):
        kept = [cells[0].strip("`") for title, cells in rows(PAGE) if title == "Setting up"]
        self.nodes["Action"] = {
            name: value for name, value in {"id": ACTION, "payload": payload}.items() if name in kept
        }
        looked = self.send("look")
        if self.holds("is new", {"statusCode": looked.status_code, "body": looked.json()}):
            if broken_rule:
                self.send("exception", broken_rule).raise_for_status()
            self.send("plan").raise_for_status()
        self.attempt(answer or {"id": "RMA-7"})

    def attempt(self, answer):
        permit = self.nodes["Permit"] = self.send("permit").json()
        if self.holds("is granted", permit):
            self.calls.append(permit["payload"])
            self.send("success" if self.holds("is created", answer) else "failure", answer).raise_for_status()

    def reconcile(self, search):
        self.nodes["Asked"] = self.send("asked").json()
        assert self.render(self.expressions["key"], self.nodes["Asked"]) == f"{ACTION}:create:v1"
        if self.holds("is a list", search):
            self.send("readback", search).raise_for_status()

    def due(self):
        return [(each["action"], each["step"], each["next"]) for each in self.send("due").json()]

    def state(self):
        return self.send("look").json()["state"]


@pytest.fixture
def flow(server, clock):
    server.ledger.apply_contract('[destinations.returns]\nlookup = "authoritative"', "ops", "test")
    with subprocess.Popen(["node", "-e", EVALUATE], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as node:
        yield Flow(server, clock, node)


@pytest.fixture
def in_doubt(flow, clock):
    flow.first_run({"item": "A1"}, answer={"error": {"message": "timeout"}})
    clock.now += timedelta(hours=1)
    assert flow.due() == [(ACTION, "create", "reconcile")]
    return flow


def test_a_rerun_with_another_payload_or_a_broken_rule_reopens_nothing(flow):
    flow.first_run({"item": "A1"})
    flow.first_run({"item": "B2"}, broken_rule={"message": "too late by now"})
    assert (flow.calls, flow.state()) == ([{"item": "A1"}], "completed")


@pytest.mark.parametrize("broken_rule", [{"message": '"41" days'}, {"days": 41}])
def test_an_exception_waits_for_a_decision_and_then_runs_once(flow, server, broken_rule):
    flow.first_run({"item": "A1"}, broken_rule)
    assert (flow.calls, flow.due()) == ([], [])

    (waiting,) = flow.send("queue").json()["items"]
    flow.nodes["Case"] = flow.send("case", waiting).json()
    decided = flow.send("decision", {"choice": "resolve", "reason": "goodwill"}, server.client("ops", "decide"))
    assert decided.json()["ruling"] == "granted"
    assert flow.due() == [(ACTION, "create", "attempt")]
    flow.attempt({"id": 7})
    assert (flow.calls, flow.state()) == ([{"item": "A1"}], "completed")


@pytest.mark.parametrize(("matches", "calls"), [([], 2), ([{"id": "RMA-7"}], 1)], ids=["absent", "found"])
def test_a_search_settles_the_doubt(in_doubt, matches, calls):
    in_doubt.reconcile({"statusCode": 200, "body": matches})
    in_doubt.attempt({"id": "RMA-8"})
    assert (len(in_doubt.calls), in_doubt.state()) == (calls, "completed")


def test_a_search_that_failed_is_never_reported(in_doubt, server):
    for search in FAILED_SEARCHES.values():
        in_doubt.reconcile(search)
    in_doubt.attempt({"id": "RMA-8"})
    assert len(in_doubt.calls) == 1
    assert "readback.recorded" not in [each.header.type for each in server.ledger.scan()]


def test_only_a_permit_with_time_left_leads_to_a_call_and_only_an_id_is_a_success(in_doubt, clock):
    permit = in_doubt.nodes["Permit"]
    passed_on = [in_doubt.nodes["Action"], {"ruling": "recorded", "action": ACTION}, {}]
    assert not any(in_doubt.holds("is granted", item) for item in [permit, *passed_on])
    assert not any(in_doubt.holds("is created", item) for item in [permit, {}, {"id": None}, {"data": "<html>"}])
