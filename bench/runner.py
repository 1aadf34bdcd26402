"""The runner: its rate beside the guard's own, how soon it goes on after a decision, and what it costs when idle."""

import json
import random
import statistics
import threading
import time
from collections.abc import Iterator
from functools import partial
from queue import SimpleQueue

from bench.rig import KINDS, LARGE, Rig, job, side_by_side
from bench.rows import Row, at_least, at_most, duration
from bench.targets import one_step

_JOBS = ("submitted", "guarded")
_DECISIONS = 20
_IDLE_SECONDS = 5


def runner(rig: Rig) -> Iterator[Row]:
    for at_once, count in ((1, rig.scaled(500)), (16, rig.scaled(1_600))):
        contenders = (partial(one_step, rig, name, count, at_once) for name in _JOBS)
        ours, guard = side_by_side(3, *contenders)
        shown, against = f"{count / ours.seconds:,.0f} actions/s", f"the guard, {count / guard.seconds:,.0f}/s"
        yield at_least(f"the runner, {at_once} at once", shown, against, guard.seconds / ours.seconds, 0.7)
    large = rig.scaled(LARGE)
    for kind in KINDS:
        for stored, store in ((0, rig.store(kind)), (large, rig.filled(large, kind)[0])):
            waits, idle = json.loads(job("resuming", store, rig.scaled(_DECISIONS)).output)
            what = f"from a decision to its call, {kind}, {stored:,} actions stored, worst in seconds"
            shown = f"median {duration(statistics.median(waits))}; idle, {idle:.1%} of a core"
            yield at_most(what, shown, "", max(waits), 1)


def time_resuming(store: str, decisions: int) -> tuple[list[float], float]:
    """The seconds from each approval to its call, and the share of a core that the idle runner uses."""
    import rledger
    from consumers.submitting import compose, submit
    from projections.opening import open_ledger

    ledger, calls, stop = rledger.Ledger(store, create=True), SimpleQueue(), threading.Event()
    operator, waits = open_ledger(store), []

    @ledger.workflow("approved")
    def approved(action: rledger.Action) -> None:
        action.step("pay", lambda payload, key: calls.put(time.monotonic()), approval=True)

    for number in range(decisions):
        ledger.submit(f"APPROVED-{number}", workflow="approved")
    ledger.work(until_idle=True)
    working = threading.Thread(target=ledger.work, kwargs={"stop": stop})
    working.start()
    for number in range(decisions):
        time.sleep(random.uniform(0.5, 1))  # By then it is idle again, and at any point between two looks.
        decision, began = {"actor": "ops", "choice": "approve", "reason": "checked"}, time.monotonic()
        submit(operator, compose(f"APPROVED-{number}", "decision.made", decision, via="cli", principal=""))
        waits.append(calls.get(timeout=60) - began)
    time.sleep(1)
    used = time.process_time()
    time.sleep(_IDLE_SECONDS)
    idle = (time.process_time() - used) / _IDLE_SECONDS
    stop.set()
    working.join()
    return waits, idle
