"""Writes a message so that, of several processes that try at once, only one succeeds. It needs no special ACL.

A broker drops a batch whose producer ID and sequence number it has just seen on that partition, taking it for a retry.
Rivals that saw the partition end at the same offset all send under one ID, so the broker keeps only the first batch.
There is no lock to expire or to leave behind: after a crash the message is either there or not.
"""

import time

from kafka import TopicPartition, errors
from kafka.protocol.producer import ProduceRequest
from kafka.record import MemoryRecordsBuilder

from consumers.kafka.client.cluster import MAX_MESSAGE_BYTES
from consumers.kafka.client.outages import log
from consumers.kafka.client.sending import Message
from consumers.kafka.client.topics import Topics

PARTITION = 0
_FIRST_PRODUCER_ID = 2**62  # Brokers hand out IDs upwards from 0, and never get this far.
_NO_PRODUCER_ID = -1
_ALL_REPLICAS = -1
_ID_REFUSED = (
    errors.UnknownProducerIdError,
    errors.InvalidProducerEpochError,
    errors.InvalidProducerIdMappingError,
    errors.OutOfOrderSequenceNumberError,
)


def write_unless_taken(topics: Topics, topic: str, offset: int, message: Message) -> None:
    """`offset` is where `PARTITION` was seen to end. Losing raises nothing, so read the topic to learn who won."""
    with topics.cluster.faults():
        try:
            _produce(topics, topic, _batch(message, _FIRST_PRODUCER_ID + offset))
        except _ID_REFUSED as error:
            # A broker other than Apache's may take only IDs that it gave out. Then all rivals write, and `check` tells.
            log.warning("claim_not_exclusive", extra={"topic": topic, "error": str(error)})
            _produce(topics, topic, _batch(message, _NO_PRODUCER_ID))


def _batch(message: Message, producer_id: int) -> bytes:
    action, value, headers = message
    first = -1 if producer_id == _NO_PRODUCER_ID else 0
    builder = MemoryRecordsBuilder(
        magic=2,
        compression_type=0,
        batch_size=MAX_MESSAGE_BYTES,
        producer_id=producer_id,
        producer_epoch=first,
        base_sequence=first,
    )
    builder.append(int(time.time() * 1000), (action or "").encode(), value, headers)
    builder.close()
    return bytes(builder.buffer())


def _produce(topics: Topics, topic: str, batch: bytes) -> None:
    """Sends the request directly, because kafka-python's producer does not let us choose the producer ID."""
    to_topic = ProduceRequest.TopicProduceData
    to_partition = to_topic.PartitionProduceData(index=PARTITION, records=batch)
    request = ProduceRequest(
        transactional_id=None,
        acks=_ALL_REPLICAS,
        timeout_ms=topics.cluster.request_timeout_ms,
        topic_data=[to_topic(name=topic, partition_data=[to_partition])],
        min_version=3,  # The first with producer IDs.
        max_version=9,  # As kafka-python's own producer.
    )
    response = topics.ask_leader(TopicPartition(topic, PARTITION), request)
    code = response.responses[0].partition_responses[0].error_code
    if code and code != errors.DuplicateSequenceNumberError.errno:
        raise errors.for_code(code)(topic)
