"""The drill's worker, written as a user would write one. Run as a program, it is a process that can be killed."""

import json
import sys
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote
from urllib.request import ProxyHandler, Request, build_opener

import rledger

_open = build_opener(ProxyHandler({})).open
_TIMEOUT = 120


@dataclass(frozen=True, kw_only=True)
class Job:
    action: str
    url: str
    workflow: str = "default"
    destination: str = "default"
    can_look_up: bool = True
    steps: tuple[str, ...] = ("write",)

    def order(self, step: str) -> str:
        return f"{self.action}/{step}"

    def write(self, payload: dict[str, Any], key: str) -> Any:
        return self._request(payload, json.dumps(payload).encode(), {"Idempotency-Key": key})

    def look_up(self, payload: dict[str, Any], key: str) -> Any:
        return self._request(payload, None, {})

    def _request(self, payload: dict[str, Any], body: bytes | None, headers: dict[str, str]) -> Any:
        with _open(Request(f"{self.url}/{quote(payload['order'])}", body, headers), timeout=_TIMEOUT) as response:
            return json.load(response)

    def run_guarded(self, ledger: rledger.Ledger, wait: float = 0) -> None:
        readback = self.look_up if self.can_look_up else None
        with ledger.action(self.action, workflow=self.workflow) as action:
            for step in self.steps:
                payload = {"order": self.order(step)}
                action.step(step, self.write, payload, to=self.destination, readback=readback, wait=wait)

    def run_blind(self, step: str) -> None:
        """For a fair comparison it sends a stable idempotency key too, as a careful retry loop would."""
        self.write({"order": self.order(step)}, f"{self.action}:{step}")


def main(job_json: str, ledger_url: str = "") -> None:
    job = Job(**json.loads(job_json))
    if ledger_url:
        job.run_guarded(rledger.Ledger(ledger_url))
    else:
        job.run_blind(job.steps[-1])


if __name__ == "__main__":
    main(*sys.argv[1:])
