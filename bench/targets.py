"""The comparisons that time one process at a time."""

import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial

from bench import workload
from bench.rig import KINDS, LARGE, RLEDGER, SMALL, Measured, Rig, job, rledger, side_by_side, whole_process
from bench.rows import Row, at_least, at_most, duration
from bench.workload import EVENTS_AN_ACTION

# A get and a save an event would take minutes for the whole file, and their rate does not rise with its size.
BY_THE_BOOK = 2_000


def rate(actions: int, measured: Measured) -> float:
    return actions * EVENTS_AN_ACTION / measured.seconds


def ingest(rig: Rig) -> Iterator[Row]:
    actions, few = rig.scaled(SMALL), rig.scaled(BY_THE_BOOK)
    for kind in KINDS:
        measured = side_by_side(
            3, partial(_ingest, rig, kind, actions), partial(_peer, rig, kind, actions, "bare_insert")
        )
        ours, bare = (rate(actions, each) for each in measured)
        what, shown = f"`ingest`, {kind}", f"{ours:,.0f} events/s"
        yield at_least(what, shown, f"bare insert, {bare:,.0f}/s", ours / bare, 0.09 if kind == "SQLite" else 0.12)
        book = rate(few, _peer(rig, kind, few, "by_the_book"))
        yield at_least(what, shown, f"a get and a save, {book:,.0f}/s", ours / book, 8)


def _ingest(rig: Rig, kind: str, actions: int) -> Measured:
    return rledger(rig.store(kind), "ingest", rig.events(actions))


def _peer(rig: Rig, kind: str, actions: int, name: str) -> Measured:
    return job("peer", name, rig.store(kind), rig.events(actions))


def consume(rig: Rig) -> Iterator[Row]:
    actions = rig.scaled(SMALL)
    topic = rig.published(rig.broker, actions)

    def consuming(*flags: str) -> Measured:
        fresh = ("--ledger-topic", rig.name())
        job("command", *topic, *fresh, "topics", "create", "--partitions", 4)
        return rledger(rig.store(), *topic, *fresh, "consume", "--until-idle", "--group", rig.name(), *flags)

    ingesting = partial(_ingest, rig, "SQLite", actions)
    measured = side_by_side(2, ingesting, consuming, partial(consuming, "--no-relay"))
    ingested, *consumed = (rate(actions, each) for each in measured)
    for what, ours in zip(("`consume`", "`consume --no-relay`"), consumed, strict=True):
        yield at_least(what, f"{ours:,.0f} events/s", f"`ingest`, {ingested:,.0f}/s", ours / ingested, 0.7)


def guard(rig: Rig) -> Iterator[Row]:
    for who, threads, count, target in (
        ("one thread", 1, rig.scaled(500), 2),
        ("16 threads", 16, rig.scaled(1_600), 3),
    ):
        ours, dbos = side_by_side(3, *(partial(one_step, rig, name, count, threads) for name in ("guarded", "dbos")))
        shown, against = f"{count / ours.seconds:,.0f} actions/s", f"DBOS, {count / dbos.seconds:,.0f}/s"
        yield at_least(f"a guarded one-step action, {who}", shown, against, dbos.seconds / ours.seconds, target)


def one_step(rig: Rig, name: str, count: int, threads: int) -> Measured:
    return job(name, rig.store(), count, threads)


def million(rig: Rig) -> Iterator[Row]:
    small, large = rig.scaled(SMALL), rig.scaled(LARGE)
    few, many = rate(small, rig.filled(small)[1]), rate(large, cost := rig.filled(large)[1])
    what = f"`ingest`, {large * EVENTS_AN_ACTION:,} events"
    yield at_least(what, f"{many:,.0f} events/s", f"a tenth of them, {few:,.0f}/s", many / few, 0.8)
    yield at_most(f"{what}, MB", "", "", cost.megabytes, 300)


def long_case(rig: Rig) -> Iterator[Row]:
    records = rig.scaled(10_000)
    long, short = side_by_side(3, *(partial(lambda size: job("one_more", rig.store(), size), n) for n in (records, 10)))
    what = f"one more event in a case of {records:,}"
    yield at_most(what, duration(long.seconds), f"of 10, {duration(short.seconds)}", long.seconds / short.seconds, 2)
    long, short = side_by_side(3, *(partial(_one_more_cold, rig, size) for size in (records, 10)))
    what = "the same, in a process that has not met the case"
    yield at_most(what, duration(long.seconds), f"of 10, {duration(short.seconds)}", long.seconds / short.seconds, 20)


def _one_more_cold(rig: Rig, records: int) -> Measured:
    store, file = rig.store(), rig.folder / "case.jsonl"
    rledger(store, "ingest", workload.write(file, (workload.of_long_case("A", n) for n in range(records))))
    return rledger(store, "ingest", workload.write(file, iter([workload.of_long_case("A", records)])))


def reads(rig: Rig) -> Iterator[Row]:
    for words in (["show", "OPEN-0"], ["queue", "--limit", "50"], ["blockers"]):
        yield _by_size(rig, f"`{words[0]}`", words, 7, 1.5)[0]


def scans(rig: Rig) -> Iterator[Row]:
    commands = {
        "`metrics`, first run": ["metrics"],  # It may have to catch up with the ingest that filled the store.
        "`metrics`, second run": ["metrics"],
        "`report`": ["report", "-o", os.devnull],
        "`rebuild`": ["rebuild"],
        "`verify`": ["verify"],
        "`export`": ["export"],
    }
    for name, words in commands.items():
        row, megabytes = _by_size(rig, name, words, 1, 12)
        yield row
        yield at_most(f"{row.what}, MB", "", "", megabytes, 500)


def exports(rig: Rig) -> Iterator[Row]:
    sizes = rig.scaled(LARGE), rig.scaled(SMALL)
    large, small = (_checkpoint_verify_and_restore(rig, size) for size in sizes)
    for name, measured in large.items():
        ours = f"{duration(measured.seconds)}, {measured.megabytes:.0f} MB"
        yield Row(f"{name}, {sizes[0]:,} actions", ours, f"{sizes[1]:,}, {duration(small[name].seconds)}")


def _checkpoint_verify_and_restore(rig: Rig, actions: int) -> dict[str, Measured]:
    store, export = rig.filled(actions)[0], rig.folder / "export.jsonl"
    with export.open("wb") as file:
        subprocess.run([RLEDGER, "--store", store, "export"], stdout=file, check=True)
    return {
        "`checkpoint`": rledger(store, "checkpoint"),
        "`verify EXPORT`": rledger(store, "verify", export),
        "`restore EXPORT`": rledger(rig.store(), "restore", export),
    }


def start_up(rig: Rig) -> Iterator[Row]:
    store = rig.filled(rig.scaled(SMALL))[0]
    ours, imports = side_by_side(
        11,
        partial(whole_process, RLEDGER, "--store", store, "show", "OPEN-0"),
        partial(whole_process, sys.executable, "-c", "import click, msgspec, eventsourcing.sqlite"),
    )
    against = f"three imports, {duration(imports.seconds)}"
    yield at_most("`show`, whole process", duration(ours.seconds), against, ours.seconds / imports.seconds, 4)


def _by_size(rig: Rig, name: str, words: list[str], rounds: int, target: float) -> tuple[Row, float]:
    sizes = rig.scaled(LARGE), rig.scaled(SMALL)
    large, small = side_by_side(rounds, *(partial(rledger, rig.filled(size)[0], *words) for size in sizes))
    what, against = f"{name}, {sizes[0]:,} actions", f"{sizes[1]:,}, {duration(small.seconds)}"
    return at_most(what, duration(large.seconds), against, large.seconds / small.seconds, target), large.megabytes
