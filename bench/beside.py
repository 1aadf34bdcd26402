"""How long a guarded action takes while another process does bulk work on the same store."""

import json
import math
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from bench.bulk import BULK_WORK, Bulk
from bench.paced import Paced
from bench.rig import KINDS, LARGE, JobFailedError, Measured, Rig, rledger
from bench.rows import Row, duration, yes_or_no

QUIET_SECONDS = 20
P99_SECONDS, WORST_SECONDS = 0.1, 0.5
_TARGET = f"p99 ≤ {duration(P99_SECONDS)}, worst ≤ {duration(WORST_SECONDS)}"


def beside(rig: Rig) -> Iterator[Row]:
    for kind in KINDS:
        store = rig.take_filled(rig.scaled(LARGE), kind)
        _, quiet = paced_during(rig, store, partial(_do_nothing, rig.scaled(QUIET_SECONDS)))
        yield Row(f"a guarded action, alone, {kind}", _counts(quiet), "", _times(quiet))
        for name, prepare in BULK_WORK.items():
            yield _compared(rig, store, f"a guarded action beside {name}, {kind}", prepare(rig, store), quiet)


def _compared(rig: Rig, store: str, what: str, bulk: Bulk, quiet: list[Paced]) -> Row:
    against = f"alone, {_times(quiet)}"
    try:
        measured, actions = paced_during(rig, store, partial(rledger, store, *bulk.words, "--json"))
    except JobFailedError as error:
        print(error, file=sys.stderr)
        return Row(what, "the bulk command failed", against, "", _TARGET, yes_or_no(False))
    done = bulk.work_done(json.loads(measured.output))
    assert done > 0, f"{bulk.words} did nothing: {measured.output}"
    ours = f"{_counts(actions)}, beside {done:,} {bulk.unit} in {duration(measured.seconds)}"
    return judged(what, ours, against, actions)


def judged(what: str, ours: str, against: str, actions: list[Paced]) -> Row:
    if not actions:
        return Row(what, ours, against, "none was due", _TARGET)
    sound = all(each.error is None and each.effects == 1 for each in actions)
    quick = _percentile(actions, 99) <= P99_SECONDS and _percentile(actions, 100) <= WORST_SECONDS
    return Row(what, ours, against, _times(actions), _TARGET, yes_or_no(sound and quick))


def paced_during(rig: Rig, store: str, work: Callable[[], Measured]) -> tuple[Measured, list[Paced]]:
    """Gives the work's cost, and the actions that were due while it ran, however late they ended."""
    words = [sys.executable, "-m", "bench.paced", store, rig.name()]
    with subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        try:
            assert worker.stdout and worker.stdout.readline(), "the worker did not start"
            measured = work()
        finally:
            output = worker.communicate()[0]
    actions = (Paced(*each) for each in json.loads(output))
    return measured, [each for each in actions if 0 <= each.due - measured.started <= measured.seconds]


def _do_nothing(seconds: float) -> Measured:
    started = time.monotonic()
    time.sleep(seconds)
    return Measured(seconds, 0, started)


def _percentile(actions: list[Paced], percent: int) -> float:
    """By nearest rank, so it is always the time of some action."""
    return sorted(each.seconds for each in actions)[math.ceil(len(actions) * percent / 100) - 1]


def _times(actions: list[Paced]) -> str:
    ranks = {"median": 50, "p99": 99, "worst": 100}
    return ", ".join(f"{name} {duration(_percentile(actions, percent))}" for name, percent in ranks.items())


def _counts(actions: list[Paced]) -> str:
    errors = Counter(each.error for each in actions if each.error)
    failures = "".join(f", {count:,} failed with `{error}`" for error, count in errors.items())
    return f"{len(actions):,} actions, {sum(each.effects for each in actions):,} effects{failures}"
