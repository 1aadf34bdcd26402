"""One measurement, in a process of its own: `python -m bench.jobs NAME ARGUMENT…`.

Its last line gives the seconds, the peak megabytes and the time of the start. Each job does its imports and set-up
first, and returns the function to be timed.
"""

import contextlib
import json
import os
import resource
import statistics
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from bench import workload

Timed = Callable[[], object]


def command(*words: str) -> Timed:
    """What the command prints is thrown away, unless it is JSON."""
    from cli.main import COMMANDS, main

    import_module("projections.opening")
    import_module(next(COMMANDS[word] for word in words if word in COMMANDS).split(":")[0])

    def run() -> None:
        with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(sys.stdout if "--json" in words else nowhere):
            if status := main(list(words), standalone_mode=False):
                sys.exit(status)

    return run


def lock_holds(store: str, events: str) -> Timed:
    """Runs `ingest`, and prints for how long each of its transactions had the store-wide lock, its commit included."""
    from projections.opening import open_ledger

    with contextlib.closing(open_ledger(store, create=True).store) as created:
        store_class: Any = type(created)
    writing, ingest = store_class.writing, command("--store", store, "ingest", events)
    holds: list[float] = []

    @contextlib.contextmanager
    def timed_writing(*arguments: object, **options: object) -> Iterator[object]:
        taken = None
        try:
            with writing(*arguments, **options) as tx:
                taken = time.perf_counter()
                yield tx
        finally:
            if taken is not None:
                holds.append(time.perf_counter() - taken)

    def run() -> None:
        ingest()
        print(json.dumps(holds))

    store_class.writing = timed_writing
    return run


def peer(name: str, store: str, events: str) -> Timed:
    return partial(getattr(import_module("bench.peers"), name), store, Path(events))


def guarded(store: str, count: str, threads: str) -> Timed:
    import rledger

    ledger = rledger.Ledger(store, create=True)

    def run(name: str) -> None:
        with ledger.action(name, workflow="bench") as action:
            action.step("pay", lambda payload, key: "PAY-1", {"amount": 40})

    return _repeatedly(run, int(count), int(threads))


def submitted(store: str, count: str, at_once: str) -> Timed:
    """The same actions as `guarded` has, for the runner. Submitting them is not timed."""
    import rledger

    ledger = rledger.Ledger(store, create=True)

    @ledger.workflow("bench")
    def run(action: rledger.Action) -> None:
        action.step("pay", lambda payload, key: "PAY-1", action.input)

    run("warm-up", {"amount": 40})
    for number in range(int(count)):
        ledger.submit(f"A-{number}", workflow="bench", input={"amount": 40})
    return partial(ledger.work, concurrency=int(at_once), until_idle=True)


def resuming(store: str, decisions: str) -> Timed:
    from bench.runner import time_resuming

    return lambda: print(json.dumps(time_resuming(store, int(decisions))))


def dbos(store: str, count: str, threads: str) -> Timed:
    from bench.peers import dbos_workflow

    return _repeatedly(dbos_workflow(store), int(count), int(threads))


def _repeatedly(run: Callable[[str], object], count: int, threads: int) -> Timed:
    names = [f"A-{number}" for number in range(count)]
    run("warm-up")
    if threads == 1:
        return lambda: list(map(run, names))
    pool = ThreadPoolExecutor(threads)
    list(pool.map(run, (f"warm-up-{number}" for number in range(threads))))
    return lambda: list(pool.map(run, names))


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


def first_turns(store: str, count: str, used: str) -> Timed:
    """Prints the median time of a first turn: with no resource, with an unused one, and with the resource `used`."""
    from bench.resources import time_first_turns

    return lambda: print(json.dumps(time_first_turns(store, int(count), used)))


def _measure(name: str, *arguments: str) -> tuple[float, float]:
    """The seconds that the job took, and when it started."""
    if name == "one_more":
        return one_more(*arguments), 0
    jobs: list[Callable[..., Timed]] = [command, lock_holds, peer, guarded, submitted, resuming, dbos, first_turns]
    timed = {each.__name__: each for each in jobs}[name](*arguments)
    started = time.monotonic()
    timed()
    return time.monotonic() - started, started


def _peak_megabytes() -> float:
    """Linux's `ru_maxrss` is never below the size of the process that started this one, so prefer its own figure."""
    status = Path("/proc/self/status")
    if status.exists():
        return int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


if __name__ == "__main__":
    seconds, started = _measure(*sys.argv[1:])
    print(json.dumps([seconds, _peak_megabytes(), started]), flush=True)
    os._exit(0)  # DBOS leaves threads running.
