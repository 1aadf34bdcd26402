"""Stripe's refunds on loopback, as its docs describe them. It counts the refunds itself."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

# These come before the idempotency layer, so they are not stored.
UNSTORED = {
    "rate_limit": (429, "invalid_request_error"),
    "lock_timeout": (429, "invalid_request_error"),
    "api_key_expired": (401, "invalid_request_error"),
    "secret_key_required": (403, "invalid_request_error"),
    "idempotency_key_in_use": (409, "idempotency_error"),
    "bad_gateway": (502, "api_error"),
}
STORED = {
    "internal": (500, "api_error"),
    "internal_after_refund": (500, "api_error"),
    "charge_disputed": (400, "invalid_request_error"),
    "card_declined": (402, "card_error"),
}


def error(code, status, kind):
    return status, {"error": {"type": kind, "code": code, "message": code}}


class FakeStripe(ThreadingHTTPServer):
    """Each of `faults` befalls one new request: an error's code, `lost_request`, `lost_reply` or `hang`."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.faults, self.new_status, self.lists_fail_from = [], "succeeded", None
        self.refunds, self.keys_sent, self.stored, self.pages = [], [], {}, 0
        self.lock, self.hanging, self.released = threading.Lock(), threading.Event(), threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self.shutdown()
        self.server_close()

    def paid(self, payment_intent="pi_1"):
        return [
            r["amount"] for r in self.refunds if (r["payment_intent"], r["status"]) == (payment_intent, "succeeded")
        ]

    def add(self, amount, key=None, payment_intent="pi_1"):
        refund = {"id": f"re_{len(self.refunds) + 1}", "object": "refund", "amount": amount, "status": self.new_status}
        self.refunds.append(
            refund | {"payment_intent": payment_intent, "metadata": {"rledger_key": key} if key else {}}
        )
        return dict(self.refunds[-1])

    def create(self, key, fields):
        """The status and the body, and the fault that befalls the reply."""
        self.keys_sent.append(key)
        if key in self.stored:
            first, answer = self.stored[key]
            return (answer if first == fields else error("other_parameters", 400, "idempotency_error")), None
        fault = self.faults.pop(0) if self.faults else None
        if fault == "lost_request":
            return None, fault
        if fault in UNSTORED:
            return error(fault, *UNSTORED[fault]), None
        if fault not in STORED or fault == "internal_after_refund":
            answer = 200, self.add(int(fields["amount"]), fields.get("metadata[rledger_key]"), fields["payment_intent"])
        if fault in STORED:
            answer = error(fault, *STORED[fault])
        if key:
            self.stored[key] = fields, answer
        return answer, fault

    def page(self, query):
        self.pages += 1
        if self.lists_fail_from is not None and self.pages >= self.lists_fail_from:
            return error("internal", 500, "api_error")
        newest_first = [each for each in reversed(self.refunds) if each["payment_intent"] == query["payment_intent"]]
        after = query.get("starting_after")
        start = [each["id"] for each in newest_first].index(after) + 1 if after else 0
        end = start + min(int(query.get("limit", 10)), 100)
        data = newest_first[start:end]
        return 200, {"object": "list", "url": "/v1/refunds", "data": data, "has_more": end < len(newest_first)}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        assert self.path == "/v1/refunds"
        fields = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        with self.server.lock:
            answer, fault = self.server.create(self.headers["Idempotency-Key"], fields)
        if fault == "hang":
            self.server.hanging.set()
            self.server.released.wait(120)
        if fault not in ("lost_request", "lost_reply"):
            self.reply(*answer)

    def do_GET(self):
        url = urlsplit(self.path)
        assert url.path == "/v1/refunds"
        with self.server.lock:
            self.reply(*self.server.page(dict(parse_qsl(url.query))))

    def reply(self, status, body):
        content = json.dumps(body).encode()
        with suppress(ConnectionError):  # The client may have given up, or been killed.
            self.send_response(status)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

    def log_message(self, *_):
        pass
