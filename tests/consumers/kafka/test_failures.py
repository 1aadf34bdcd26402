"""Consumers, the broker and the database die while events flow. Nothing may be lost, or recorded twice."""

import json
import random
import signal
from contextlib import closing

import pytest

from bench import workload
from projections.opening import open_ledger
from tests.consumers.kafka.installation import Site, cases, eventually, stored

ROUNDS = 10


@pytest.fixture
def site_with_own_broker(own_broker, topic, tmp_path):
    with closing(Site(own_broker, topic, tmp_path)) as site:
        yield site


@pytest.mark.soak
def test_kills_and_restarts_leave_the_cases_of_a_calm_ingest(site_with_own_broker, postgres, location):
    site = site_with_own_broker
    print("seed", seed := random.SystemRandom().randrange(2**32))
    chance, events, calm = random.Random(seed), list(workload.events(4_000)), site.folder / "calm.db"
    assert site.ingest(events, store=calm)["recorded"] == 20_000
    site.store = location
    site.run("topics", "create", "--partitions", 4)
    site.consume()

    def consumer():
        return site.start("consume", kafka_session_timeout_ms=2_000)

    consumers, share = [consumer(), consumer()], len(events) // ROUNDS
    for turn in range(ROUNDS):
        # Each kill falls while there is work: once a little of a new share is in the store.
        before = site.records()
        publisher = site.start("publish", site.file(events[turn * share : (turn + 1) * share]))
        eventually(lambda: site.records() > before + chance.randrange(share // 2))  # noqa: B023
        victim = chance.randrange(2)
        assert consumers[victim].process.poll() is None, consumers[victim].log.read_text()
        consumers[victim].stop(signal.SIGKILL)
        consumers[victim] = consumer()
        if turn == 6 and location.startswith("postgresql"):
            postgres.restart(crash=True)
        assert publisher.process.wait(60) == 0
        if turn == 3:
            survivor = consumers[1 - victim]
            eventually(lambda: survivor.logged("reading"))  # noqa: B023  One that is still starting would give up.
            site.broker.restart(crash=True)
            assert survivor.process.poll() is None, survivor.log.read_text()
            # One that started while there was no broker gives up, which may be just after the broker is back.
            newcomer = consumers[victim]
            eventually(lambda: newcomer.logged("reading") or newcomer.process.poll() is not None)  # noqa: B023
            if newcomer.process.poll() is not None:
                assert f"Kafka at {site.broker.address}" in newcomer.log.read_text()
                consumers[victim] = consumer()

    eventually(lambda: site.records() >= 20_000 and site.json("status")["relay_backlog"] == 0)
    for each in consumers:
        each.stop(signal.SIGTERM)
    assert cases(site.store) == cases(calm)
    assert site.json("verify")["passed"]
    status = site.json("status")
    assert (status["records"], status["duplicates"], status["dead_letters"]) == (20_000, 0, 0)
    assert [each["lag"] for each in status["partitions"]] == [0] * 4

    # Repeats aside, the ledger topic has each action's records in order.
    relayed, expected = {}, {}
    for message in site.messages():
        relayed.setdefault(message.key.decode(), {})[json.loads(message.value)["hash"]] = None
    for record in stored(site.store):
        expected.setdefault(record.header.action, []).append(record.hash.hex())
    assert {action: list(hashes) for action, hashes in relayed.items()} == expected


@pytest.mark.soak
def test_a_member_that_wakes_after_its_partitions_moved_records_nothing_twice(site):
    events = list(workload.events(1_200))
    site.run("topics", "create", "--partitions", 2)
    sleeper = site.start("consume", kafka_session_timeout_ms=2_000)
    eventually(lambda: sleeper.logged("reading"))
    # With the write lock taken, it is frozen with a batch in hand, and never inside a transaction.
    with site.producer() as producer, closing(open_ledger(site.store)) as ledger, ledger.store.writing():
        for body in events:
            producer.send(site.topic, body, json.loads(body)["subject"].encode())
        producer.flush()
        sleeper.process.send_signal(signal.SIGSTOP)
    assert site.consume() == (6_000, 0, 0)
    sleeper.process.send_signal(signal.SIGCONT)
    eventually(lambda: len(sleeper.logged("reading")) > 1)
    sleeper.stop(signal.SIGTERM)
    status = site.json("status")
    assert (status["records"], status["duplicates"]) == (6_000, 0)
