"""300 actions, two racing workers each, and a destination that fails 30% of calls. It alone counts the effects.

A quick run races for the first 40 actions.
"""

import random
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from datetime import timedelta

import pytest

import rledger
from cli.drill.destination import HANG_UP, Behaviour, FakeDestination
from cli.drill.worker import Job
from ledger.application import system_clock
from projections.opening import open_ledger
from projections.queries.lists import list_actions
from tests.serving import serving

ACTIONS = [f"R-{n}" for n in range(300)]
CONTRACT = """
[destinations.default]
lookup = "authoritative"
lease = "3s"
settle = "1s"
backoff = "50ms"
max_backoff = "200ms"
max_attempts = 12
"""
FAULTS = [
    Behaviour(status=503, writes=False),
    Behaviour(status=HANG_UP),
    Behaviour(status=504, visible_after=timedelta(milliseconds=800)),
]


def unreliable():
    def behaviour(order, nth_call):
        draw = random.Random(f"{order} {nth_call}")
        return draw.choice(FAULTS) if draw.random() < 0.3 else Behaviour()

    destination = FakeDestination(system_clock)
    destination.behaviour = behaviour
    return destination


@pytest.fixture
def actions(size):
    return size(quick=ACTIONS[:40], full=ACTIONS)


def effects(destination, actions=ACTIONS):
    """How many actions had each number of effects."""
    return Counter(len(destination.effects[f"{action}/write"]) for action in actions)


def race(actions, store, location, **options):
    store.apply_contract(CONTRACT, "ops", "test")
    with ExitStack() as stack:
        destination = stack.enter_context(unreliable())
        ledgers = [stack.enter_context(rledger.Ledger(location, **options)) for _ in range(2)]
        pool = stack.enter_context(ThreadPoolExecutor(40))
        jobs = [Job(action=action, url=destination.url) for action in actions]
        for run in [pool.submit(job.run_guarded, ledger, wait=300) for job in jobs for ledger in ledgers]:
            run.result()
    assert effects(destination, actions) == {1: len(actions)}
    assert destination.calls.total() > len(actions) * 320 // 300
    assert Counter(row.state for row in list_actions(store, system_clock())) == {"completed": len(actions)}


def test_on_sqlite_none_is_duplicated_or_lost(tmp_path, actions):
    with closing(open_ledger(str(tmp_path / "ledger.db"), create=True)) as store:
        race(actions, store, store.store.name)


def test_over_http_on_postgresql_none_is_duplicated_or_lost(postgres_url, actions):
    with serving(postgres_url) as server:
        race(actions, server.ledger, server.url, token=server.token("worker", "publish"))


def test_the_same_faults_make_one_blind_worker_duplicate():
    with unreliable() as destination:
        for action in ACTIONS:
            for _ in range(12):
                with suppress(OSError):
                    Job(action=action, url=destination.url).run_blind("write")
                    break
    assert effects(destination) == {1: 233, 2: 51, 3: 12, 4: 4}
