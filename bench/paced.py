"""A worker that starts guarded actions on a fixed schedule: `python -m bench.paced STORE PREFIX`.

It prints a line when it is ready, runs until its standard input ends, and then prints what became of each action.
"""

import json
import sys
import time
from concurrent.futures import Future, ThreadPoolExecutor
from typing import NamedTuple

import rledger

ACTIONS_A_SECOND = 20
THREADS = 16


class Paced(NamedTuple):
    due: float
    """By `time.monotonic`, which all processes share."""
    seconds: float
    """From when it was due, so that a stall counts against every action that it held up."""
    effects: int
    error: str | None


def _act(ledger: rledger.Ledger, name: str, due: float) -> Paced:
    effects: list[str] = []

    def pay(payload: object, key: str) -> str:
        effects.append(key)
        return "PAY-1"

    try:
        with ledger.action(name, workflow="bench") as action:
            action.step("pay", pay, {"amount": 40})
    except Exception as error:
        return Paced(due, time.monotonic() - due, len(effects), type(error).__name__)
    return Paced(due, time.monotonic() - due, len(effects), None)


def _run(store: str, prefix: str) -> list[Paced]:
    started: list[Future[Paced]] = []
    with rledger.Ledger(store) as ledger, ThreadPoolExecutor(THREADS + 1) as threads:
        _act(ledger, f"{prefix}-warm-up", time.monotonic())
        stop, due = threads.submit(sys.stdin.read), time.monotonic()
        print("ready", flush=True)
        while not stop.done():
            started.append(threads.submit(_act, ledger, f"{prefix}-{len(started)}", due))
            due += 1 / ACTIONS_A_SECOND
            time.sleep(max(due - time.monotonic(), 0))
    return [each.result() for each in started]


if __name__ == "__main__":
    print(json.dumps(_run(*sys.argv[1:])))
