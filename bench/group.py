"""How fast a group of consumers fills one store on PostgreSQL."""

import json
import statistics
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from typing import NamedTuple

from bench.rig import RLEDGER, SMALL, Rig
from bench.rows import Row, at_least
from bench.workload import EVENTS_AN_ACTION
from ledger.store.base import Store
from projections.opening import open_ledger
from tests.servers import KafkaBroker

ROUNDS = 3
POLL_SECONDS = 0.05
# A new group waits for all of its members, so that none starts alone and no rebalance falls into the measured time.
# The other benchmarks would count that wait, so this one has its own broker.
_GATHERING = {"group.initial.rebalance.delay.ms": "3000"}


class Sample(NamedTuple):
    time: float
    records: int


def consumers(rig: Rig) -> Iterator[Row]:
    actions, sizes = rig.scaled(SMALL), (1, 2, 4)
    with KafkaBroker(_GATHERING) as broker:
        topic = rig.published(broker, actions)
        rounds = [[_rate(rig, topic, actions * EVENTS_AN_ACTION, size) for size in sizes] for _ in range(ROUNDS)]
    one, two, four = map(statistics.median, zip(*rounds, strict=True))
    against = f"one, {one:,.0f}/s"
    yield at_least("two consumers, PostgreSQL", f"{two:,.0f} events/s", against, two / one, 1.5)
    yield Row("four consumers, PostgreSQL", f"{four:,.0f} events/s", against, f"{four / one:.3g}")


def _rate(rig: Rig, topic: list[str], events: int, size: int) -> float:
    """Records a second, from when the store has a tenth of the events until it has nine tenths."""
    url, log = rig.store("PostgreSQL"), rig.folder / f"{rig.name()}.log"
    words = [RLEDGER, "--store", url, *topic, "consume", "--until-idle", "--no-relay", "--json", "--group", rig.name()]
    with ExitStack() as stack:
        store = stack.enter_context(closing(open_ledger(url, create=True).store))
        errors = stack.enter_context(log.open("wb"))
        members = []
        for _ in range(size):
            members.append(stack.enter_context(subprocess.Popen(words, stdout=subprocess.PIPE, stderr=errors)))
            stack.callback(members[-1].kill)
        samples = _watch(store, members, 0.9 * events)
        assert samples[-1].records >= 0.9 * events, f"a consumer ended early:\n{log.read_text()}"
        shares = [json.loads(member.communicate()[0])["recorded"] for member in members]
    assert sum(shares) == events and all(shares), f"of {events} events, the consumers recorded {shares}"
    # At a tiny scale, a single commit can pass both marks.
    first = next((sample for sample in samples[:-1] if sample.records >= 0.1 * events), samples[-2])
    return (samples[-1].records - first.records) / (samples[-1].time - first.time)


def _watch(store: Store, members: Sequence[subprocess.Popen[bytes]], until: float) -> list[Sample]:
    """Counts the records until there are enough, or a consumer has ended."""
    samples, running = [Sample(time.perf_counter(), 0)], True
    while running and samples[-1].records < until:
        time.sleep(POLL_SECONDS)
        running = all(member.poll() is None for member in members)
        with store.reading() as tx:
            [(last,)] = tx.rows("SELECT max(notification_id) FROM stored_events")
        samples.append(Sample(time.perf_counter(), last or 0))
    return samples
