"""The ledger's state in Prometheus's text format. No label is a user's text, apart from the Kafka topic."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Protocol

from prometheus_client import generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from ledger.application import RecoveryLedger
from ledger.rules.contract.model import CATEGORIES, Operations
from ledger.rules.events.times import micros
from ledger.rules.refusals import REFUSALS
from ledger.rules.verdict import STATES
from projections.metrics.capacity import RECENT_DAYS, pause_of, recent_load
from projections.queries import search
from projections.tables.collect import REFUSAL
from projections.tables.overlay import Queries
from projections.tables.reading import reading_metrics

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"

# A refusal or breach may be named after an exception's code, which can be any text. Names not listed count as "other".
_NAMES = (*sorted(code for code, refusal in REFUSALS.items() if refusal.labelled), "other")


class Lag(Protocol):
    @property
    def topic(self) -> str: ...
    @property
    def partition(self) -> int: ...
    @property
    def lag(self) -> int: ...


class _Families(Collector):
    def __init__(self, families: list[Metric]) -> None:
        self._families = families

    def collect(self) -> list[Metric]:
        return self._families


def exposition(
    ledger: RecoveryLedger, now: datetime, lags: Sequence[Lag] | None = (), relay_backlog: int | None = None
) -> bytes:
    """`lags` is empty where there is no Kafka, and None where it did not answer."""
    operations = ledger.contract_version().contract.operations
    with reading_metrics(ledger) as tx:
        families = [*_counts(tx, now), *_load(tx, now, operations), *_kafka(lags, relay_backlog)]
    return generate_latest(_Families(families))


def _counts(tx: Queries, now: datetime) -> Iterator[Metric]:
    current, clock = "FROM standings WHERE starts <= ? AND ? < ends", [micros(now)] * 2
    closed = tx.rows("SELECT state, COUNT(*), COUNT(duplicated) FROM summaries GROUP BY state")
    still_open = tx.rows(f"SELECT state, category, blocker, COUNT(*) {current} GROUP BY 1, 2, 3", clock)
    refusals = tx.rows("SELECT value, COUNT(*) FROM remarks WHERE kind = ? GROUP BY value", [REFUSAL])
    [(dead_letters,)] = tx.rows("SELECT COUNT(*) FROM dead_letters")
    records, marks = tx.last_seq(), tx.marks()
    states = _summed((row[0], row[1]) for row in closed) + _summed((row[0], row[3]) for row in still_open)
    queued = _summed((category, count) for _, category, blocker, count in still_open if blocker)
    breaches = ((each.name, 1) for found in search.breaches(tx).values() for each in found)
    yield _gauges("actions", "Actions in each state.", "state", {state: states[state] for state in STATES})
    yield _gauges("queue_cases", "Cases in the queue.", "category", {name: queued[name] for name in CATEGORIES})
    yield _gauge("blockers", "Causes that hold up the queue.", len({row[2] for row in still_open} - {None}))
    yield _gauge("duplicate_effects", "Actions in which a step took effect twice.", sum(row[2] for row in closed))
    yield _gauges("breaches", "Reported attempts that would not have been permitted.", "name", _bounded(breaches))
    yield _gauges("permits_refused", "Permits refused.", "name", _bounded(refusals))
    yield _gauge("dead_letters", "Events that could not be read.", dead_letters)
    yield CounterMetricFamily("rledger_records", "Records stored.", records)
    yield CounterMetricFamily("rledger_duplicate_events", "Events that came again.", int(marks.get("duplicates", 0)))


def _load(tx: Queries, now: datetime, operations: Operations) -> Iterator[Metric]:
    load, recently = recent_load(tx, now), f"over the last {RECENT_DAYS} days"
    backlog = {priority: each.backlog for priority, each in load.by_priority.items()}
    oldest = {priority: each.oldest_open_seconds or 0 for priority, each in load.by_priority.items()}
    yield _gauges("backlog", "Open episodes.", "priority", backlog)
    yield _gauges("oldest_open_seconds", "The age of the oldest open episode.", "priority", oldest)
    yield _gauge("reviews_per_day", f"Reviews begun a day, {recently}.", load.reviews_per_day)
    if load.staff_hours_per_day is not None:
        yield _gauge("staff_hours_per_day", f"Hours of review a day, {recently}.", load.staff_hours_per_day)
    pause = pause_of(load, operations)
    yield _gauge("pause_expansion", "1 if a limit in the contract's [operations] is passed.", pause.value)


def _kafka(lags: Sequence[Lag] | None, relay_backlog: int | None) -> Iterator[Metric]:
    if lags is None or lags:
        yield _gauge("kafka_up", "1 if Kafka answered.", lags is not None)
    if lags:
        family = GaugeMetricFamily("rledger_consumer_lag", "Events not yet recorded.", labels=["topic", "partition"])
        for each in lags:
            family.add_metric([each.topic, str(each.partition)], each.lag)
        yield family
    if relay_backlog is not None:
        yield _gauge("relay_backlog", "Records not yet sent to the ledger's topic.", relay_backlog)


def _summed(counts: Iterable[tuple[str, int]]) -> Counter[str]:
    total: Counter[str] = Counter()
    for name, count in counts:
        total[name] += count
    return total


def _bounded(counts: Iterable[tuple[str, int]]) -> dict[str, int]:
    total = _summed((name if name in _NAMES else "other", count) for name, count in counts)
    return {name: total[name] for name in _NAMES}


def _gauge(name: str, description: str, value: float) -> Metric:
    return GaugeMetricFamily(f"rledger_{name}", description, value)


def _gauges(name: str, description: str, label: str, values: Mapping[str, float]) -> Metric:
    family = GaugeMetricFamily(f"rledger_{name}", description, labels=[label])
    for labelled, value in values.items():
        family.add_metric([labelled], value)
    return family
