"""What a resource adds to a permit.

It times the guard's first turn, which records the plan and the step and gets the permit, as the ledger takes it.
"""

import json
import statistics
import time
from collections.abc import Iterator

from bench import workload
from bench.rig import KINDS, SMALL, Rig, job, rledger
from bench.rows import Row, at_most, duration
from consumers.worker_turn import Turn, WorkerEvent, take_turn
from ledger.application import RecoveryLedger
from projections.opening import open_ledger

USED = "wallet/42"
PERMITS, IN_A_ROW = 500, 20


def resources(rig: Rig) -> Iterator[Row]:
    closed = rig.scaled(SMALL)
    history = workload.write(rig.folder / "one-resource.jsonl", workload.on_one_resource(closed, USED))
    for kind in KINDS:
        rledger(store := rig.store(kind), "ingest", history)
        plain, *timed = json.loads(job("first_turns", store, rig.scaled(PERMITS), USED).output)
        for which, ours in zip(("an unused resource", f"a resource of {closed:,} closed actions"), timed, strict=True):
            what = f"a permit with {which}, {kind}"
            yield at_most(what, duration(ours), f"with none, {duration(plain)}", ours / plain, 1.3)


def time_first_turns(store: str, count: int, used: str) -> list[float]:
    """The contenders take turns. Each has its own ledger, since one that has just met a resource writes otherwise."""
    ledgers = [open_ledger(store) for _ in range(3)]
    times: list[list[float]] = [[] for _ in ledgers]
    for start in range(0, count, IN_A_ROW):
        for place, ledger in enumerate(ledgers):
            for number in range(start, min(start + IN_A_ROW, count)):
                resource = (None, f"unused/{number}", used)[place]
                times[place].append(_one_action(ledger, f"A-{number}-{place}", resource))
    return list(map(statistics.median, times))


def _one_action(ledger: RecoveryLedger, action: str, resource: str | None) -> float:
    """Runs it to its end, as the guard would, and returns how long its first turn with events took."""
    controls = {"controls": {"resource": resource}} if resource else {}
    attempt = {"step": "pay", "attempt": "1"}
    first = [
        WorkerEvent("1", "action.prepared", {"workflow": "bench", "open": True} | controls),
        WorkerEvent("2", "step.added", {"name": "pay", "payload": {"amount": 40}}),
        WorkerEvent("3", "attempt.requested", attempt),
    ]
    take_turn(ledger, Turn(action), via="guard")
    start = time.perf_counter()
    reply = take_turn(ledger, Turn(action, "pay", first, seen=0), via="guard")
    seconds = time.perf_counter() - start
    assert reply.answers[-1].ruling == "granted", reply
    last = [WorkerEvent("4", "attempt.succeeded", attempt), WorkerEvent("5", "action.sealed")]
    take_turn(ledger, Turn(action, "pay", last), via="guard")
    return seconds
