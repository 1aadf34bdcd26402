"""One ledger topic holds one store's history, however its relays start, race and die."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import pytest
from kafka import TopicPartition
from kafka.record import MemoryRecordsBuilder

from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.properties import client_options
from consumers.kafka.client.topics import Topics
from consumers.kafka.relay import claiming, loop
from consumers.kafka.relay.loop import Relay
from ledger.audit.lines import encode_line, line_of
from ledger.errors import LedgerError
from ledger.intake import Delivery
from projections.opening import open_ledger
from tests.consumers.kafka.installation import eventually, plans, stored


class Died(Exception):
    pass


class Interrupted(Topics):
    """Runs the test's own steps just before and just after a claim goes to the broker."""

    before = after = staticmethod(lambda: None)

    def ask_leader(self, partition, request):
        self.before()
        response = super().ask_leader(partition, request)
        self.after()
        return response


def die():
    raise Died


def add(store, *actions):
    with closing(open_ledger(str(store), create=True)) as ledger:
        ledger.record([Delivery(body, "test", "file") for body in plans(*actions)])
    return store


def hashes(store):
    return {record.hash.hex() for record in stored(store)}


def on_topic(site):
    return {json.loads(message.value)["hash"] for message in site.messages()}


def write_as_released(site, store, partition=0):
    """Records with no claim before them."""
    values = [encode_line(line_of(record)) for record in stored(store)]
    site.send(values, site.ledger_topic, partition=partition)


def finish(relay):
    """Whether it got through, or was refused for a record of another store's."""
    try:
        return eventually(relay.finish)
    except LedgerError as error:
        assert "nothing is relayed" in str(error)
        return False


@pytest.fixture
def start(site):
    """Starts a relay, which has then looked at the topic and sent nothing."""
    site.create_topics(partitions=3)
    cluster = Cluster(client_options(site.broker.address, {}), site.topic, site.ledger_topic, 6_000)
    with ExitStack() as stack:

        def start(store, **steps):
            topics = stack.enter_context(closing(Interrupted(cluster)))
            vars(topics).update(steps)
            ledger = stack.enter_context(closing(open_ledger(str(store))))
            relay = stack.enter_context(closing(Relay(ledger, topics)))
            relay.start()
            return relay

        yield start


def race(start, stores):
    """No relay's claim leaves until all have found the topic free."""
    together = threading.Barrier(len(stores), timeout=30)
    relays = [start(store, before=together.wait) for store in stores]
    with ThreadPoolExecutor(len(relays)) as pool:
        return list(pool.map(finish, relays))


def test_of_stores_that_claim_at_the_same_instant_only_one_gets_into_the_topic(site, start):
    stores = [add(site.folder / f"{n}.db", f"A{n}", f"B{n}", f"C{n}") for n in range(4)]
    through = race(start, stores)
    assert sorted(through) == [False, False, False, True]
    winner = stores[through.index(True)]
    assert on_topic(site) == hashes(winner)
    site.run("restore")
    assert hashes(winner) <= hashes(site.store)


def test_copies_of_one_store_that_went_apart_are_two_stores(site, start):
    copy = shutil.copy(add(site.store, "A"), site.folder / "copy.db")
    stores = [add(site.store, "B"), add(copy, "C")]
    through = race(start, stores)
    assert sorted(through) == [False, True]
    assert on_topic(site) == hashes(stores[through.index(True)])


def test_of_two_stores_restored_from_the_topic_only_one_goes_on_with_it(site, start):
    assert finish(start(add(site.store, "A", "B")))
    stores = [site.folder / "one.db", site.folder / "other.db"]
    for store in stores:
        site.run("restore", store=store)
        add(store, store.stem)
    through = race(start, stores)
    assert sorted(through) == [False, True]
    assert on_topic(site) == hashes(stores[through.index(True)])


def test_relays_of_one_store_share_the_topic_and_a_restart_claims_nothing(site, start):
    assert race(start, [add(site.store, "A", "B", "C")] * 3) == [True] * 3
    one, other = start(site.store), start(site.store)
    for action, relay in zip("DEFG", [one, other, one, other], strict=True):
        add(site.store, action)
        assert finish(relay)
    assert on_topic(site) == hashes(site.store)
    assert sum(bool(message.headers) for message in site.messages()) == 1


def test_a_relay_that_dies_before_its_claim_leaves_the_topic_free(site, start):
    with pytest.raises(Died):
        start(add(site.store, "A"), before=die).finish()
    other = add(site.folder / "other.db", "B")
    assert finish(start(other))
    assert on_topic(site) == hashes(other)


def test_a_relay_that_dies_after_its_claim_keeps_the_topic_for_its_store(site, start):
    rival = start(add(site.folder / "other.db", "C"))
    with pytest.raises(Died):
        start(add(site.store, "A", "B"), after=die).finish()
    assert not finish(rival)
    assert finish(start(site.store))
    assert on_topic(site) == hashes(site.store)


def test_a_store_restored_from_a_claim_alone_goes_on(site, start):
    with pytest.raises(Died):
        start(add(site.folder / "lost.db", "A", "B"), after=die).finish()
    assert site.json("restore")["records"] == 1
    assert finish(start(add(site.store, "C")))
    assert on_topic(site) == hashes(site.store)


def test_a_topic_that_has_no_claim_belongs_to_the_store_whose_records_it_has(site, start):
    write_as_released(site, add(site.store, "A", "B"), partition=1)
    site.send([b"hello"], site.ledger_topic, partition=1)
    other = add(site.folder / "other.db", "C")
    assert "nothing is relayed" in site.run("relay", "--until-idle", store=other, status=1).stderr
    add(site.store, "D")
    assert "stray_message" in site.run("relay", "--until-idle").stderr
    assert {json.loads(each.value)["hash"] for each in site.messages() if each.value != b"hello"} == hashes(site.store)


def test_a_topic_that_retention_emptied_can_be_claimed_again(site, start):
    assert finish(start(add(site.store, "A", "B", "C")))
    ends = {TopicPartition(each.topic, each.partition): each.offset + 1 for each in site.messages()}
    with site.admin() as admin:
        admin.delete_records(ends)
    assert sorted(race(start, [add(site.folder / f"{n}.db", n) for n in "XY"])) == [False, True]


def test_a_long_page_shows_on_the_topic_before_all_of_it_is_ready(site, start, monkeypatch):
    def value_once_some_have_landed(record, outcome, value=loop.message_value):
        if record.header.action == "last":
            eventually(site.relayed, 20)
        return value(record, outcome)

    monkeypatch.setattr(loop, "message_value", value_once_some_have_landed)
    assert finish(start(add(site.store, *(f"A{n}" for n in range(200)), "last")))
    assert on_topic(site) == hashes(site.store)


def test_a_running_relay_notices_another_writer_and_sends_no_more(site):
    site.create_topics()
    add(site.store, "A")
    consumer = site.start("consume")
    eventually(site.relayed)
    write_as_released(site, add(site.folder / "other.db", "X"))
    assert "nothing is relayed" in eventually(lambda: consumer.logged("waiting"), 20)[0]["error"]
    assert consumer.logged("permits_held")
    add(site.store, "B")
    site.run("relay", "--until-idle", status=1)
    assert "B" not in {each["action"] for each in site.relayed()}


def test_another_writer_is_noticed_also_when_the_stores_own_records_have_buried_it(site, start):
    assert finish(start(add(site.store, "A")))
    write_as_released(site, add(site.folder / "other.db", "X"))
    write_as_released(site, add(site.store, *(f"B{n}" for n in range(30))))
    assert "nothing is relayed" in site.run("relay", "--until-idle", status=1).stderr


def test_a_broker_that_refuses_the_claims_producer_id_is_still_relayed_to(site, start):

    # A later epoch of the ID that the next claim will use makes this broker refuse it.
    batch = MemoryRecordsBuilder(2, 0, 10_000, producer_id=2**62 + 1, producer_epoch=5, base_sequence=0)
    batch.append(None, b"A", encode_line(line_of(stored(add(site.store, "A", "B"))[0])))
    batch.close()
    with closing(Topics(Cluster(client_options(site.broker.address, {}), "in", "out", 6_000))) as topics:
        claiming._produce(topics, site.ledger_topic, bytes(batch.buffer()))
    assert "claim_not_exclusive" in site.run("relay", "--until-idle").stderr
    assert on_topic(site) == hashes(site.store)
