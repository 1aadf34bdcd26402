"""Runs examples/curl.sh, and the requests on the HTTP page."""

import json
import os
import re
import shutil
import subprocess
import threading
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.serving import envelope

ROOT = Path(__file__).parents[3]
ACTION = "R/184 b"
needs_curl = pytest.mark.skipif(not (shutil.which("curl") and shutil.which("jq")), reason="curl or jq is not installed")


class Returns(BaseHTTPRequestHandler):
    """Counts its own effects, ignores idempotency keys, and fails as it is told to."""

    def do_POST(self):
        payload = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        fault = self.server.faults.pop() if self.server.faults else None
        if fault not in ("before", "error as 200"):
            self.server.effects.append((self.headers["Idempotency-Key"], payload))
        if fault == "error as 200":
            return self.answer(200, {"error": "try later"})
        return self.answer(502 if fault else 201, {"id": len(self.server.effects)})

    def do_GET(self):
        if self.server.failed_searches:
            return self.answer(*self.server.failed_searches.pop())
        (key,) = parse_qs(urlsplit(self.path).query)["key"]
        return self.answer(
            200, [{"id": n} for n, (made_under, _) in enumerate(self.server.effects, 1) if made_under == key]
        )

    def answer(self, status, body):
        self.send_response(status)
        if status == 302:
            self.send_header("Location", "/sign-in")
        self.end_headers()
        self.wfile.write(b"" if body is None else json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def returns():
    with ThreadingHTTPServer(("127.0.0.1", 0), Returns) as destination:
        destination.effects, destination.faults, destination.failed_searches = [], [], []
        threading.Thread(target=destination.serve_forever, args=(0.01,), daemon=True).start()
        yield destination
        destination.shutdown()


def shell(server, arguments, **variables):
    usual = {"PATH": os.environ["PATH"], "LEDGER": server.url, "TOKEN": server.token("bot", "publish", "read")}
    return subprocess.run(arguments, env=usual | variables, capture_output=True, text=True)


@pytest.fixture
def work(server, clock, returns):
    """Runs the curl worker, and then lets an hour pass."""
    server.ledger.apply_contract('[destinations.returns]\nlookup = "authoritative"', "ops", "test")

    def work(item='A"1', **variables):
        url = f"http://127.0.0.1:{returns.server_port}/returns"
        run = shell(server, [ROOT / "examples/curl.sh", ACTION, item], RETURNS=url, **variables)
        clock.now += timedelta(hours=1)
        return run

    return work


@needs_curl
@pytest.mark.parametrize(("fault", "first"), [(None, 0), ("after", 75), ("before", 75), ("error as 200", 75)])
@pytest.mark.parametrize("later_item", ['A"1', "B2"])
def test_the_curl_worker_makes_one_return_whatever_a_rerun_asks_for(work, returns, fault, first, later_item):
    returns.faults.append(fault)
    runs = [work(), work(later_item), work(later_item)]
    assert [run.returncode for run in runs] == [first, 0, 0], runs
    assert returns.effects == [(f"{ACTION}:main:v1", {"item": 'A"1'})]
    assert ("which stands" in runs[-1].stderr) == (later_item == "B2")


@needs_curl
def test_the_curl_worker_goes_on_with_a_closed_plan(work, server, returns):
    steps = [{"name": "main", "destination": "returns", "payload": {"item": "A1"}}]
    plan = envelope("action.prepared", ACTION, steps=steps) | {"id": "plan", "source": "curl"}
    server.client("earlier", "publish").post("/v1/events", json=plan).raise_for_status()
    assert [work("B2").returncode, work("C3").returncode] == [0, 0]
    assert [payload for _, payload in returns.effects] == [{"item": "A1"}]


@needs_curl
def test_a_curl_worker_that_looked_before_its_rival_planned_reopens_nothing(work, returns, tmp_path):
    # This curl gives the first request the answer that it would have had before the other run.
    (late := tmp_path / "curl").write_text(
        f"""#!/bin/sh
        mkdir {tmp_path}/looked 2>/dev/null || exec {shutil.which("curl")} "$@"
        echo '{{"type": "urn:rledger:unknown_action"}}'; exit 22"""
    )
    late.chmod(0o755)
    assert [work("A1").returncode, work("B2", PATH=f"{tmp_path}:{os.environ['PATH']}").returncode] == [0, 0]
    assert [payload for _, payload in returns.effects] == [{"item": "A1"}]


@needs_curl
@pytest.mark.parametrize(
    "search", [(503, []), (200, None), (200, {}), (200, {"error": "busy"}), (200, [{}]), (302, [])]
)
def test_the_curl_worker_reports_nothing_of_a_search_that_failed(work, server, returns, search):
    returns.faults.append("after")
    returns.failed_searches.append(search)
    assert [work().returncode, work().returncode] == [75, 75]
    assert "readback.recorded" not in [each.header.type for each in server.ledger.scan()]
    assert (work().returncode, len(returns.effects)) == (0, 1)


@needs_curl
def test_the_http_pages_calls_complete_an_action(server):
    script = re.findall(r"```sh\n(call\(\).*?)```", (ROOT / "docs/http.md").read_text(), re.DOTALL)[0]
    run = shell(server, ["sh", "-ec", script])
    assert run.returncode == 0, run
    assert server.ledger.case("R-184").span.verdict.state == "completed"
