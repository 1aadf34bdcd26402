"""A large statement against a large store, while a worker runs guarded actions."""

import json
from collections.abc import Iterator
from functools import partial

from bench import workload
from bench.beside import judged, paced_during
from bench.rig import KINDS, LARGE, Rig, rledger
from bench.rows import Row, at_most, duration

CONTRACT = '[destinations.bank]\nstatement_lag = "3d"\n'
OPTIONS = (
    *("--destination", "bank", "--key", "End-to-end ID", "--reference", "Transaction", "--compare", "amount=Amount"),
    *("--from", "2026-03-01", "--to", "2026-04-01", "--complete", "--actor", "finance", "--json"),
)


def statement(rig: Rig) -> Iterator[Row]:
    actions = rig.scaled(LARGE)
    (contract := rig.folder / "statement.toml").write_text(CONTRACT)
    file = workload.write(rig.folder / "march.csv", workload.statement(actions // 2))
    for kind in KINDS:
        rledger(store := rig.store(kind), "contracts", "apply", contract)
        rledger(store, "ingest", workload.write(rig.folder / "two-months.jsonl", workload.two_months(actions // 2)))
        measured, guarded = paced_during(rig, store, partial(rledger, store, "reconcile", file, *OPTIONS))
        counts = json.loads(measured.output)["counts"]
        assert counts["absent"] and not counts["missing"] + counts["unexplained"], counts
        what = f"`reconcile`, {counts['found']:,} rows against {actions:,} actions, {kind}"
        yield at_most(what, duration(measured.seconds), "", measured.seconds, 60)
        yield at_most(f"{what}, MB", "", "", measured.megabytes, 500)
        yield judged(f"a guarded action beside `reconcile`, {kind}", f"{len(guarded):,} actions", "", guarded)
