"""How much of a writer's time passes under the store-wide lock, which bounds what more writers can add."""

import json
from collections.abc import Iterator

from bench.rig import KINDS, SMALL, Rig, job
from bench.rows import Row, at_most, duration
from bench.workload import EVENTS_AN_ACTION


def lock(rig: Rig) -> Iterator[Row]:
    actions = rig.scaled(SMALL)
    for kind in KINDS:
        rounds = [job("lock_holds", rig.store(kind), rig.events(actions)) for _ in range(3)]
        measured = sorted(rounds, key=lambda each: sum(json.loads(each.output)) / each.seconds)[1]
        holds: list[float] = json.loads(measured.output)
        assert holds, "`ingest` never called the store's `writing`"
        held, events = sum(holds), actions * EVENTS_AN_ACTION
        what, percent = f"`ingest` under the lock, {kind}, %", 100 * held / measured.seconds
        ours = f"{held / events * 1e6:.1f} µs an event; {len(holds):,} holds, the longest {duration(max(holds))}"
        against = f"in all, {measured.seconds / events * 1e6:.1f} µs an event"
        if kind == "PostgreSQL":
            yield at_most(what, ours, against, percent, 25)
        else:
            yield Row(what, ours, against, f"{percent:.3g}")
