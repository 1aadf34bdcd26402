"""The size and speed of the console's largest pages."""

import statistics
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import chain

from bench import workload
from bench.rig import KINDS, SMALL, Rig, rledger
from bench.rows import Row, at_most, duration
from bench.serving import serving

_LOADS = 6


def console(rig: Rig) -> Iterator[Row]:
    actions, records, held = rig.scaled(SMALL), rig.scaled(20_000), rig.scaled(10_000)
    long_case = (workload.of_long_case("LONG", number) for number in range(records))
    lines = chain(workload.events(actions), long_case, workload.open_cases(held, destination="erp"))
    file = workload.write(rig.folder / "console.jsonl", lines)
    pages = {
        f"a case of {records:,} records": "/case?action=LONG",
        f"a blocker of {held:,} cases": "/blocker?id=permission_denied@erp",
        "the queue": "/",
        "a search": "/actions?q=open-7",
        "the dashboard": "/dashboard",
    }
    for kind in KINDS:
        rledger(store := rig.store(kind), "ingest", file)
        rledger(store, "metrics")
        with serving(store) as port:
            _load(port, "/planner")  # The first page of all reads the templates.
            for name, path in pages.items():
                (first, size), *later = (_load(port, path) for _ in range(_LOADS))
                again = statistics.median(seconds for seconds, _ in later)
                measured = f"{duration(first)} at first, then {duration(again)}"
                yield at_most(f"the console, {name}, {kind}, seconds", measured, "", max(first, again), 1)
                yield at_most(f"the console, {name}, {kind}, kB", "", "", size / 1000, 500)


def _load(port: int, path: str) -> tuple[float, int]:
    connection, start = HTTPConnection("127.0.0.1", port), time.perf_counter()
    connection.request("GET", path, headers={"Cookie": "rledger_name=ops"})
    response = connection.getresponse()
    size = len(response.read())
    assert response.status == 200, (path, response.status)
    return time.perf_counter() - start, size
