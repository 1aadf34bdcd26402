"""Many clients of one server at once. This has no target."""

import json
import statistics
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from http.client import HTTPConnection

from bench import workload
from bench.rig import KINDS, Rig, rledger
from bench.rows import Row
from bench.serving import serving

CLIENTS = 16


def permits(rig: Rig) -> Iterator[Row]:
    count = CLIENTS * rig.scaled(250)
    plans = (workload.event(f"P-{n}", 1, workload.START, ("action.prepared", {})) for n in range(count))
    file = workload.write(rig.folder / "plans.jsonl", plans)
    for kind in KINDS:
        rledger(store := rig.store(kind), "ingest", file)
        with serving(store) as port:
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as clients:
                shares = (range(first, count, CLIENTS) for first in range(CLIENTS))
                waits = [wait for share in clients.map(partial(_ask, port), shares) for wait in share]
            seconds = time.perf_counter() - start
        p99 = statistics.quantiles(waits, n=100)[-1]
        yield Row(
            f"permits over HTTP, {CLIENTS} clients, {kind}", f"{count / seconds:,.0f}/s, p99 {p99 * 1000:.0f} ms", ""
        )


def _ask(port: int, actions: range) -> list[float]:
    connection, waits = HTTPConnection("127.0.0.1", port), []
    for number in actions:
        body, start = json.dumps({"action": f"P-{number}", "attempt": "1"}).encode(), time.perf_counter()
        connection.request("POST", "/v1/permits", body, {"Content-Type": "application/json"})
        answer = json.load(connection.getresponse())
        waits.append(time.perf_counter() - start)
        assert answer["ruling"] == "granted", answer
    return waits
