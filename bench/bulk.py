"""The bulk work that guarded actions run beside. Each function prepares one command, and returns its words."""

import json
from collections.abc import Callable
from itertools import chain
from typing import Any, NamedTuple

from bench import workload
from bench.rig import LARGE, OPEN_CASES, SMALL, Rig, rledger

IN_ONE_BLOCKER, OPEN_IN_ALL = 10_000, 20_000
_DESTINATION = "warehouse"
_CONTRACT = '[owners.default]\nowner = "treasury"\nrespond_within = "2h"\n'


class Bulk(NamedTuple):
    words: list[object]
    work_done: Callable[[Any], int]
    """How many of `unit` the command dealt with, given the JSON that it printed."""
    unit: str


def _rebuild(rig: Rig, store: str) -> Bulk:
    return Bulk(["rebuild"], lambda answer: answer["records"], "records")


def _ingest(rig: Rig, store: str) -> Bulk:
    file = workload.write(rig.folder / "more.jsonl", workload.events(rig.scaled(SMALL), first=rig.scaled(LARGE)))
    return Bulk(["ingest", file], lambda answer: answer["recorded"], "events")


def _contract(rig: Rig, store: str) -> Bulk:
    """Adds open cases, also those for `_decision`. The contract gives each of them a new owner and time to respond."""
    present, blocked, total = rig.scaled(OPEN_CASES), rig.scaled(IN_ONE_BLOCKER), rig.scaled(OPEN_IN_ALL)
    cases = chain(
        workload.open_cases(blocked, first=present, destination=_DESTINATION),
        workload.open_cases(total - present - blocked, first=present + blocked),
    )
    rledger(store, "ingest", workload.write(rig.folder / "open.jsonl", cases))
    file = rig.folder / "contract.toml"
    file.write_text(_CONTRACT)
    words: list[object] = ["contracts", "apply", file, "--actor", "bench"]
    return Bulk(words, lambda answer: total if answer["changed"] else 0, "open cases")


def _decision(rig: Rig, store: str) -> Bulk:
    blocker = f"permission_denied@{_DESTINATION}"
    seen = json.loads(rledger(store, "blockers", "show", blocker, "--json").output)["seen"]
    return Bulk(
        ["decide", "retry", "--blocker", blocker, "--seen", seen, "--actor", "bench", "--reason", "access is restored"],
        lambda answer: sum(result["ruling"] == "granted" for result in answer["results"]),
        "cases",
    )


def _retention(rig: Rig, store: str) -> Bulk:
    """About a tenth of the workload's actions close before its `START`."""
    words: list[object] = ["erase", "--closed-before", workload.START.date(), "--reason", "retention", "--yes"]
    return Bulk(words, lambda answer: answer["actions"], "actions")


# They run in this order, on one store.
BULK_WORK: dict[str, Callable[[Rig, str], Bulk]] = {
    "`rebuild`": _rebuild,
    "`ingest`": _ingest,
    "a new contract": _contract,
    "a bulk decision": _decision,
    "retention": _retention,
}
