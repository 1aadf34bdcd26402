"""A worker that speaks only Kafka: it asks for a permit, reads the answer, calls once and reports.

    python examples/kafka_worker.py BROKER ACTION

The action must have a plan with a step `main`. The "call" here prints the permit's key and payload.
"""

import json
import os
import sys
import time
import uuid
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from kafka import KafkaConsumer, KafkaProducer, TopicPartition

EVENTS = os.environ.get("RLEDGER_TOPIC", "recovery.events")
LEDGER = os.environ.get("RLEDGER_LEDGER_TOPIC", "recovery.ledger")
SOURCE = "kafka-worker"
ANSWER_SECONDS, ASKS = 10, 3
LONGEST_CALL = timedelta(seconds=30)


def call(key, payload):
    """The outside effect. Give it a timeout of LONGEST_CALL, and no retries of its own."""
    print(f"calling with {key}: {payload}")
    return "REF-1"


def send(producer, action, kind, **data):
    event_id = str(uuid.uuid4())
    event = {"specversion": "1.0", "id": event_id, "source": SOURCE, "type": kind, "subject": action}
    value = json.dumps(event | {"time": datetime.now(UTC).isoformat(), "data": {"step": "main", **data}})
    producer.send(EVENTS, key=action.encode(), value=value.encode()).get(ANSWER_SECONDS)
    return event_id


def listen(broker):
    """From the end of every partition, and in no group: each worker must see its own answers."""
    answers = KafkaConsumer(bootstrap_servers=broker, allow_auto_create_topics=False)
    partitions = [TopicPartition(LEDGER, number) for number in answers.partitions_for_topic(LEDGER)]
    answers.assign(partitions)
    for partition, end in answers.end_offsets(partitions).items():
        answers.seek(partition, end)
    return answers


def await_answer(answers, action, event_id):
    deadline = time.monotonic() + ANSWER_SECONDS
    while time.monotonic() < deadline:
        for messages in answers.poll(100).values():
            for message in messages:
                answer = json.loads(message.value, parse_float=Decimal)
                if (answer["action"], answer["source"], answer["id"]) == (action, SOURCE, event_id):
                    return answer
    return None


def work(producer, answers, action):
    for _ in range(ASKS):
        attempt = str(uuid.uuid4())  # Made here and never stored, so no other process can take this permit for its own.
        answer = await_answer(answers, action, send(producer, action, "attempt.requested", attempt=attempt))
        if answer is None:
            continue  # If it is granted after all, nobody uses it, and a readback rules it out.
        if answer["ruling"] != "granted":
            return f"refused as {answer['ruling']}: {answer['why']}"
        if datetime.now(UTC) + LONGEST_CALL > datetime.fromisoformat(answer["expires"]):
            send(producer, action, "attempt.failed", attempt=attempt, error="not_sent")
            return "the permit came too late"
        try:
            reference = call(answer["key"], answer["payload"])
        except Exception as error:
            send(producer, action, "attempt.failed", attempt=attempt, effect="unknown", message=str(error))
            raise
        send(producer, action, "attempt.succeeded", attempt=attempt, reference=reference)
        return None
    return "the ledger did not answer"


if __name__ == "__main__":
    broker, action = sys.argv[1:]
    with listen(broker) as answers, KafkaProducer(bootstrap_servers=broker) as producer:
        sys.exit(work(producer, answers, action))
