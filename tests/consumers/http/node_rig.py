"""Runs examples/worker.mjs against the real server, through a relay that loses messages, and a fake destination."""

import json
import os
import select
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, urlsplit

WORKER = Path(__file__).parents[3] / "examples/worker.mjs"
ACTION = "R/184 b"


class Handler(BaseHTTPRequestHandler):
    """One that returns without an answer closes the connection."""

    def body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0)))

    def answer(self, status, body):
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/returns")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def caller_hangs_up_within(self, seconds):
        return bool(select.select([self.connection], [], [], seconds)[0])

    def log_message(self, *_):
        pass


class Returns(Handler):
    """Counts its own effects and ignores idempotency keys. A function in `rig.calls` serves one call in its place."""

    def do_POST(self):
        self.rig, self.payload = self.server.rig, json.loads(self.body())
        self.rig.called += 1
        (self.rig.calls.pop(0) if self.rig.calls else Returns.create)(self)

    def make_effect(self):
        self.rig.effects.append((self.headers["Idempotency-Key"], self.payload))

    def create(self, status=201):
        self.make_effect()
        self.answer(status, {"id": len(self.rig.effects)})

    def do_GET(self):
        rig, keys = self.server.rig, parse_qs(urlsplit(self.path).query).get("key")
        matches = [{"id": n} for n, (key, _) in enumerate(rig.effects, 1) if [key] == keys]
        self.answer(*(rig.searches.pop(0) if rig.searches else (200, matches)))


class Relay(Handler):
    """`rig.faults` says, by route, what becomes of the next requests: "request lost", "reply lost" or "502"."""

    def do_POST(self):
        rig, route, body = self.server.rig, urlsplit(self.path).path.removeprefix("/v1/"), self.body()
        fault = rig.faults[route].pop(0) if rig.faults.get(route) else None
        if fault == "request lost":
            return
        headers = {name: self.headers[name] for name in ("Authorization", "Content-Type")}
        response = rig.api.request(self.command, self.path, content=body, headers=headers)
        if fault != "reply lost":
            self.answer(*((502, {}) if fault else (response.status_code, response.json())))
        if route == "heartbeats":
            rig.heartbeats.release()

    def do_GET(self):
        self.do_POST()


class Rig:
    def __init__(self, server, folder):
        self.server, self.folder, self.script = server, folder, WORKER
        self.api, self.token = server.client("ops", "read", "publish", "decide"), server.token("bot", "publish", "read")
        self.effects, self.called, self.calls, self.searches, self.faults = [], 0, [], [], {}
        self.heartbeats, self.urls = threading.Semaphore(0), {}
        self.contract()

    def contract(self, more=""):
        terms = f'[destinations.returns]\nlookup = "authoritative"\nbackoff = "0s"\n{more}'
        self.server.ledger.apply_contract(terms, "ops", "test")

    def run(self, item="A1", preload="", **variables):
        """Gives the exit status. `preload` is JavaScript that runs first, and may falsify Node's clocks."""
        command = ["node", "--import", f"data:text/javascript,{quote(preload)}", self.script, ACTION, item]
        usual = {"PATH": os.environ["PATH"], "TOKEN": self.token} | self.urls
        run = subprocess.run(command, env=usual | variables, capture_output=True, text=True, timeout=50)
        print(run.stdout)
        if run.stderr:
            raise RuntimeError(run.stderr)  # Not an assertion, so that a crash cannot pass for a fault that was caught.
        return run.returncode

    def plant(self, right, wrong):
        """From now on it runs a copy of the worker, with one piece replaced."""
        source, self.script = WORKER.read_text(), self.folder / "worker.mjs"
        assert source.count(right) == 1
        self.script.write_text(source.replace(right, wrong))

    def case(self):
        return self.api.get("/v1/case", params={"action": ACTION}).json()

    def tries(self):
        return [(each["outcome"], each["error"]) for each in self.case()["steps"][0]["tries"]]


@contextmanager
def rigged(server, folder):
    rig = Rig(server, folder)
    with _listening(Relay, rig) as ledger, _listening(Returns, rig) as returns:
        rig.urls = {"LEDGER": ledger, "RETURNS": f"{returns}/returns"}
        yield rig


@contextmanager
def _listening(handler, rig):
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        server.rig, server.daemon_threads = rig, False
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
