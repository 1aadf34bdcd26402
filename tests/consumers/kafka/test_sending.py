"""Whole batches, handed to the producer."""

from contextlib import ExitStack, closing

import pytest
from kafka.partitioner import murmur2

from consumers.kafka.client.cluster import MAX_MESSAGE_BYTES, Cluster
from consumers.kafka.client.properties import client_options
from consumers.kafka.client.sending import Sender
from consumers.kafka.client.topics import Topics
from ledger.errors import LedgerError


@pytest.fixture
def sender_to(site):
    cluster = Cluster(client_options(site.broker.address, {}), site.topic, site.ledger_topic, 6_000)
    with ExitStack() as stack:

        def sender_to(partitions, largest):
            site.broker.create_topic(site.ledger_topic, partitions=partitions, configs={"max.message.bytes": largest})
            with closing(Topics(cluster)) as topics:
                return stack.enter_context(closing(Sender(cluster, topics.get(site.ledger_topic))))

        yield sender_to


@pytest.mark.parametrize("largest", ["1000000", "50000"], ids=["whole", "split by the producer"])
def test_each_message_lands_once_and_in_order_where_the_sender_says(site, sender_to, largest):
    sender, landed = sender_to(3, largest), []
    sent = [(f"A-{number % 20}", b"%04d" % number * 500, [("n", b"1")] * (number % 2)) for number in range(600)]
    sender.send(sent)
    assert sender.confirm(30, lambda partition, offsets: landed.extend((partition, each) for each in offsets))

    found = sorted(site.messages(), key=lambda each: (each.partition, each.offset))
    assert sorted(landed) == [(each.partition, each.offset) for each in found]
    in_order = sorted(sent, key=lambda each: (murmur2(each[0].encode()) & 0x7FFFFFFF) % 3)
    assert [(each.key.decode(), each.value, each.headers) for each in found] == in_order


@pytest.mark.parametrize("size", [9_000, MAX_MESSAGE_BYTES])
def test_a_message_that_is_too_large_fails_even_as_the_last_of_a_batch(sender_to, size):
    sender = sender_to(1, "5000")
    with pytest.raises(LedgerError, match=r"max\.message\.bytes"):
        sender.send([("A", b"small", []), ("A", b"small", []), ("A", b"x" * size, [])])
        sender.confirm(30)
