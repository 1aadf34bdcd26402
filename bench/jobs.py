"""One measurement, in a process of its own: `python -m bench.jobs NAME ARGUMENT…` prints seconds and peak megabytes.

Each job does its imports and set-up first, and returns the function to be timed.
"""

import contextlib
import json
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path

from bench import workload

Timed = Callable[[], object]


def command(*words: str) -> Timed:
    from cli.main import COMMANDS, main

    import_module("projections.opening")
    import_module(next(COMMANDS[word] for word in words if word in COMMANDS).split(":")[0])

    def run() -> None:
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
            if status := main(list(words), standalone_mode=False):
                sys.exit(status)

    return run


def peer(name: str, store: str, events: str) -> Timed:
    return partial(getattr(import_module("bench.peers"), name), store, Path(events))


def guarded(store: str, count: str) -> Timed:
    import rledger

    ledger = rledger.Ledger(store, create=True)

    def run(name: str) -> None:
        with ledger.action(name, workflow="bench") as action:
            action.step("pay", lambda payload, key: "PAY-1", {"amount": 40})

    return _repeatedly(run, int(count))


def dbos(store: str, count: str) -> Timed:
    from bench.peers import dbos_workflow

    return _repeatedly(dbos_workflow(store), int(count))


def _repeatedly(run: Callable[[str], object], count: int) -> Timed:
    run("warm-up")
    return lambda: [run(f"A-{number}") for number in range(count)]


def one_more(store: str, records: str) -> float:
    """The median time to commit one more event, to each of 50 cases of 10 records or to one case of more."""
    from ledger.intake import Delivery
    from projections.opening import open_ledger

    def delivery(action: str, number: int) -> Delivery:
        return Delivery(workload.of_long_case(action, number), "bench", "file")

    ledger, size, times = open_ledger(store, create=True), int(records), []
    for case in range(50 if size == 10 else 1):
        ledger.record([delivery(f"A-{case}", number) for number in range(size)])
        for number in range(size, size + (4 if size == 10 else 200)):
            one, start = [delivery(f"A-{case}", number)], time.perf_counter()
            ledger.record(one)
            times.append(time.perf_counter() - start)
    return statistics.median(times)


def _seconds(name: str, *arguments: str) -> float:
    if name == "one_more":
        return one_more(*arguments)
    timed = {"command": command, "peer": peer, "guarded": guarded, "dbos": dbos}[name](*arguments)  # type: ignore[operator]
    start = time.perf_counter()
    timed()
    return time.perf_counter() - start


if __name__ == "__main__":
    seconds = _seconds(*sys.argv[1:])
    print(json.dumps([seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024]), flush=True)
    os._exit(0)  # DBOS leaves threads running.
