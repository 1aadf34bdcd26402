"""Runs examples/curl.sh, and the requests on the HTTP and n8n pages."""

import json
import os
import re
import shutil
import subprocess
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from ledger.rules.times import stamp
from tests.serving import serving

ROOT = Path(__file__).parents[3]
needs_curl = pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is not installed")


class Returns(BaseHTTPRequestHandler):
    """Counts its own effects, ignores idempotency keys, and fails as it is told to."""

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = self.server.faults.pop() if self.server.faults else None
        if fault != "before":
            self.server.effects.append((self.headers["Idempotency-Key"], payload))
        self.answer(502 if fault else 201, {"id": len(self.server.effects)})

    def do_GET(self):
        (key,) = parse_qs(urlsplit(self.path).query)["key"]
        self.answer(200, [{"id": n} for n, (made_under, _) in enumerate(self.server.effects, 1) if made_under == key])

    def answer(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def returns():
    with ThreadingHTTPServer(("127.0.0.1", 0), Returns) as destination:
        destination.effects, destination.faults = [], []
        threading.Thread(target=destination.serve_forever, args=(0.01,), daemon=True).start()
        yield destination
        destination.shutdown()


def shell(server, arguments, **variables):
    variables |= {"PATH": os.environ["PATH"], "LEDGER": server.url, "TOKEN": server.token("bot", "publish", "read")}
    return subprocess.run(arguments, env=variables, capture_output=True, text=True)


@needs_curl
@pytest.mark.parametrize(("fault", "statuses"), [(None, [0, 0, 0]), ("after", [75, 0, 0]), ("before", [75, 0, 0])])
def test_the_curl_worker_makes_one_return(tmp_path, clock, returns, fault, statuses):
    returns.faults.append(fault)
    with serving(tmp_path / "ledger.db", clock) as server:
        server.ledger.apply_contract('[destinations.returns]\nlookup = "authoritative"', "ops", "test")
        url, runs = f"http://127.0.0.1:{returns.server_port}/returns", []
        for _ in statuses:
            runs.append(shell(server, [ROOT / "examples/curl.sh", "R/184 b", 'A"1'], RETURNS=url))
            clock.now += timedelta(hours=1)
    assert [run.returncode for run in runs] == statuses, runs
    assert returns.effects == [("R/184 b:main:v1", {"item": 'A"1'})]


@needs_curl
def test_the_http_pages_calls_complete_an_action(server):
    script = re.findall(r"```sh\n(call\(\).*?)```", (ROOT / "docs/http.md").read_text(), re.DOTALL)[0]
    run = shell(server, ["sh", "-ec", script])
    assert run.returncode == 0, run
    assert server.ledger.case("R-184").span.verdict.state == "completed"


class Workflow:
    """Sends the page's requests, putting a value in for each expression."""

    REQUESTS = re.findall(r"```http\n(\w+) ([^\n]+)\n(.*?)```", (ROOT / "docs/n8n.md").read_text(), re.DOTALL)
    NAMES = ("plan", "exception", "queue", "case", "decision", "due", "permit", "success", "failure", "readback")

    def __init__(self, client, **nodes):
        self.client, self.nodes = client, nodes

    def send(self, name, execution="231", client=None, **item):
        method, path, body = dict(zip(self.NAMES, self.REQUESTS, strict=True))[name]
        path, body = (re.sub(r"\{\{ (.*?) \}\}", lambda m: self.value(m[1], execution, item), x) for x in (path, body))
        headers = {"Content-Type": "application/json"}
        return (client or self.client).request(method, path, content=body.strip(), headers=headers)

    def value(self, expression, execution, item):
        if expression == "$execution.id":
            return execution
        if expression == "$json.ids.length ? 'found' : 'absent'":
            return "found" if item["ids"] else "absent"
        function, node, field = re.fullmatch(
            r"(?:([\w.]+)\()?\$(?:\('(\w+)'\)\.item\.)?json\.(\w+)\)?", expression
        ).groups()
        write = {"JSON.stringify": json.dumps, "encodeURIComponent": lambda text: quote(text, ""), None: str}[function]
        return write((self.nodes[node] if node else item)[field])


@pytest.mark.parametrize("matches", [[], ["RMA-7"]], ids=["absent", "found"])
def test_the_n8n_pages_three_flows(server, clock, matches):
    server.ledger.apply_contract('[destinations.returns]\nlookup = "authoritative"', "ops", "test")
    action = 'R/184 "b"'
    flow = Workflow(server.client("n8n", "publish", "read"), Action={"id": action, "payload": {"item": "A1"}})
    flow.send("plan")
    assert flow.send("exception", message='"41" days').json()["verdict"]["reason"] == "outside_return_window"
    assert flow.send("plan", execution="232").json()["verdict"]["reason"] == "outside_return_window"
    assert flow.send("permit").status_code == 409

    (waiting,) = flow.send("queue").json()["items"]
    flow.nodes["Case"] = flow.send("case", **waiting).json()
    decided = flow.send("decision", client=server.client("ops", "decide"), choice="resolve", reason="goodwill")
    assert decided.json()["ruling"] == "granted"

    assert [(each["action"], each["next"]) for each in flow.send("due").json()] == [(action, "attempt")]
    flow.nodes["Permit"] = flow.send("permit").json()
    assert flow.send("failure").json()["verdict"]["state"] == "outcome_unknown"
    clock.now += timedelta(hours=1)
    assert [each["next"] for each in flow.send("due").json()] == ["reconcile"]
    flow.nodes["Asked"] = {"asked": stamp(clock.now)}
    last = flow.send("readback", ids=matches)
    if not matches:
        flow.nodes["Permit"] = flow.send("permit").json()
        last = flow.send("success", id="RMA-8")
    assert last.json()["verdict"]["state"] == "completed"
    assert flow.send("permit").json()["ruling"] == "already_done"
