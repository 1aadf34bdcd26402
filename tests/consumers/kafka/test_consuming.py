import json
import signal
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest
from cloudevents.core.bindings.kafka import to_binary, to_structured
from cloudevents.core.formats.json import JSONFormat
from cloudevents.core.v1.event import CloudEvent
from kafka import TopicPartition
from kafka.partitioner import murmur2

from bench import workload
from ledger.records import read_dead_letter
from projections.opening import open_ledger
from tests.consumers.kafka.installation import PROGRAM, cases, eventually, plans, stored
from tests.impatience import impatient
from tests.story import Story, event


def actions(site):
    return [record.header.action for record in stored(site.store)]


def test_publish_and_consume_give_the_cases_of_ingest_though_every_event_comes_twice(site, location):
    site.store, calm = location, site.folder / "calm.db"
    file = site.file(workload.events(100))
    site.run("ingest", file, store=calm)

    assert site.json("publish", file, file) == {"published": 1_000, "dead_letters": 0}
    assert site.consume() == (500, 500, 0)
    assert cases(site.store) == cases(calm)
    assert site.consume() == (0, 0, 0)

    messages = site.messages(site.topic)
    assert {(each.key.decode(), each.partition) for each in messages} == {
        (action, (murmur2(action.encode()) & 0x7FFFFFFF) % 6) for action in cases(calm)
    }
    with site.admin() as admin:
        (committed,) = admin.list_group_offsets(f"rledger.{site.topic}").values()
    assert sum(each.offset for each in committed.values()) == 1_000


def test_a_poll_that_fails_between_two_turns_goes_on_after_the_last_one_stored(site):
    site.run("publish", site.file(workload.events(300)))
    open_ledger(site.store, create=True).close()
    failing = "BEFORE INSERT ON stored_events WHEN new.notification_id > 700 BEGIN SELECT RAISE(ABORT, 'no'); END"
    with closing(sqlite3.connect(site.store, isolation_level=None)) as database:
        database.execute(f"CREATE TRIGGER failing {failing}")
        site.run("consume", "--until-idle", status=1)
        database.execute("DROP TRIGGER failing")

    done = site.records()
    assert 0 < done <= 700
    assert site.consume() == (1_500 - done, 0, 0)


def test_what_a_file_holds_that_is_no_event_still_holds_its_action(site):
    large = event("1", "attempt.succeeded", {"attempt": 1, "response": "x" * 3_000_000}, action="B")
    file = site.file([b"Events of March", *plans("A", "B", "C"), event("1", "attempt.faild"), large])

    done = site.run("publish", file, status=3)
    assert f"{file}:5: unknown type 'attempt.faild'" in done.stderr
    assert site.consume(status=3) == (3, 0, 3)
    reasons = {action: case[2] for action, case in cases(site.store).items()}
    assert reasons == {"A": "unreadable_event", "B": "unreadable_event", "C": "first_attempt"}
    assert any(f"{file}:6: the event has 3,000," in each["error"] for each in site.json("dead-letters"))


def test_events_from_kcat_in_both_modes_and_every_compression(site):
    site.create_topics()
    codecs = ["gzip", "lz4", "snappy", "zstd"]
    for codec in codecs:
        site.kcat("-z", codec, stdin=event("0", "action.prepared", {"intent": "again " * 500}, action=codec))
    headers = [
        "ce_specversion=1.0",
        "ce_id=1",
        "ce_source=kcat",
        "ce_type=com.acme.action.prepared",
        "ce_subject=binary",
    ]
    site.kcat(*(f"-H{each}" for each in headers), stdin=b'{"steps":[{"name":"pay","payload":{"amount":12.50}}]}')

    assert site.consume() == (5, 0, 0)
    assert actions(site) == [*codecs, "binary"]
    assert "12.50" in site.run("show", "binary", "--json").stdout


def test_events_from_the_cloudevents_sdk_in_both_modes(site):
    site.create_topics()
    time = datetime(2026, 3, 2, 9, tzinfo=UTC)
    for action, modes in {"A": (to_binary, to_structured), "B": (to_structured, to_binary)}.items():
        for mode in modes:
            attributes = {"id": "1", "source": "sdk", "type": "action.prepared", "subject": action, "time": time}
            made = CloudEvent(attributes | {"datacontenttype": "application/json"}, {"workflow": "retours-été"})
            message = mode(made, JSONFormat())
            site.send([message.value], headers=list(message.headers.items()))

    assert site.consume() == (2, 2, 0)
    assert [(each.header.action, each.header.time) for each in stored(site.store)] == [("A", time), ("B", time)]
    assert site.json("show", "A")["workflow"] == "retours-été"


def test_the_subject_outranks_the_key_and_the_timestamp_stands_in_for_a_missing_time(site):
    site.run("topics", "create", "--partitions", 1)  # The broker's own retention would delete so old a message.
    site.send([event(None, "action.prepared", action="A")], key=b"other", timestamp_ms=1_772_442_000_123)
    site.send([event(None, "action.prepared", action="B")], key=b"\xff")

    assert site.consume() == (2, 0, 0)
    first, second = (record.header for record in stored(site.store))
    assert (first.action, first.time) == ("A", datetime(2026, 3, 2, 9, 0, 0, 123_000, tzinfo=UTC))
    assert second.action == "B"


def test_poison_is_a_dead_letter_with_its_place_and_headers_and_the_partition_goes_on(site):
    site.create_topics()
    site.send([b"\xff\x00 not JSON"], key=b"A", headers=[("trace", b"t-1")])
    site.send([None], key=b"B")
    site.kcat(b"-Hn\xe4me=1", "-Hempty", stdin=plans("C")[0])
    site.send(plans("D"))

    assert site.consume(status=3) == (2, 0, 2)
    assert actions(site) == ["A", "B", "C", "D"]
    poison, tombstone, *_ = stored(site.store)
    letter, kept = read_dead_letter(poison.body)
    assert (poison.header.origin, letter.headers, kept) == (
        f"{site.topic}[0]@0",
        (("trace", "t-1"),),
        b"\xff\x00 not JSON",
    )
    assert "tombstone" in read_dead_letter(tombstone.body)[0].error


def test_an_aborted_transaction_is_never_read_and_its_markers_do_not_keep_the_consumer_waiting(site):
    site.create_topics()
    with site.producer(transactional_id=site.topic) as producer:
        producer.init_transactions()
        for action, end in [
            ("A", producer.abort_transaction),
            ("B", producer.commit_transaction),
            ("C", producer.abort_transaction),
        ]:
            producer.begin_transaction()
            producer.send(site.topic, plans(action)[0]).get(30)
            end()

    assert site.consume() == (1, 0, 0)
    assert actions(site) == ["B"]


def test_a_decision_by_kafka_can_be_shut_out(site):
    site.run("contracts", "apply", site.file([b"[operations]", b"topic_decisions = false"], "contract.toml"))
    site.create_topics()
    site.send([*plans("A"), event("1", "decision.made", {"actor": "ops", "choice": "cancel", "reason": "why not"})])
    site.consume()
    assert stored(site.store)[-1].header.ruling == "not_authorized"


def test_a_new_store_reads_from_the_start_whatever_its_group_has_committed(site):
    site.create_topics()
    site.send(plans("A", "B"))
    assert site.consume() == (2, 0, 0)

    done = site.run("consume", "--until-idle", "--json", store=site.folder / "new.db", status=1)
    assert json.loads(done.stdout)["recorded"] == 2
    assert "nothing is relayed" in done.stderr
    assert len(site.relayed()) == 2

    # The old store may have granted permits that never came by Kafka.
    new = Story(site.folder / "new.db")
    assert new.tell(None, "attempt.requested", attempt=1).ruling == "restored"
    assert new.deliver(event(None, "attempt.requested", {"attempt": 1}, action="B"), "kafka").ruling == "granted"
    # A request that was sent since is no part of the history, and a worker is waiting to act on its answer.
    site.send([event(None, "attempt.requested", {"attempt": "new"})])
    site.consume("--no-relay", store=site.folder / "new.db")
    assert stored(site.folder / "new.db")[-1].header.ruling == "restored"
    site.run("restore", "--release", store=site.folder / "new.db")
    assert new.tell(None, "attempt.requested", attempt=2).ruling == "granted"


def test_offsets_lost_to_retention_stop_the_consumer_until_a_person_accepts_the_loss(site):
    site.create_topics()
    site.send(plans("A"))
    site.consume()
    site.send(plans("B", "C", "D"))
    with site.admin() as admin:
        admin.delete_records({TopicPartition(site.topic, 0): 3})

    assert f"offsets 1 to 2 of {site.topic}[0] were deleted" in site.run("consume", status=1).stderr
    assert site.json("status", status=1)["partitions"][0]["lost"] == 2
    assert actions(site) == ["A"]
    assert site.consume("--accept-loss", status=3) == (1, 0, 1)
    assert "offsets 1 to 2" in site.json("dead-letters")[0]["error"]
    assert site.consume() == (0, 0, 0)


def test_a_topic_that_is_made_again_is_read_from_its_start_also_under_a_running_consumer(site):
    site.create_topics()
    site.send(plans("A"))
    site.consume()
    site.replace_topic(site.topic)
    site.send(plans("B", "C"))
    consumer = site.start("consume")
    eventually(lambda: site.records() == 3)

    # Frozen, it cannot see the topic go. It wakes at an offset that the new topic has too.
    consumer.process.send_signal(signal.SIGSTOP)
    site.replace_topic(site.topic)
    site.send(plans("D", "E", "F"))
    consumer.process.send_signal(signal.SIGCONT)
    eventually(lambda: site.records() == 6)
    assert actions(site) == list("ABCDEF")
    assert len(consumer.logged("topic_replaced")) == 2


def test_a_partition_that_ends_before_the_stores_offset_is_read_again(site):
    site.create_topics()
    site.send(plans("A"))
    site.consume()
    with closing(sqlite3.connect(site.store)) as store, store:
        store.execute("""UPDATE marks SET value = replace(value, '"0":1', '"0":9') WHERE name LIKE 'consumed/%'""")
    site.send(plans("B"))
    assert site.consume() == (1, 1, 0)


def test_new_partitions_are_read_by_a_running_consumer(site):
    site.create_topics()
    consumer = site.start("consume")
    eventually(lambda: consumer.logged("reading"))
    with site.admin() as admin:
        admin.create_partitions({site.topic: 2})
        admin.wait_for_topics([site.topic])
        eventually(lambda: len(admin.describe_topics([site.topic])[0]["partitions"]) == 2)
    site.send(plans("A"), partition=1)
    eventually(lambda: site.records() == 1)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(site, how):
    site.create_topics()
    site.send(plans("A"))
    consumer = site.start("consume", "--json")
    eventually(lambda: consumer.logged("consumed"))

    assert json.loads(consumer.stop(how))["recorded"] == 1
    assert consumer.process.returncode == 0
    assert site.json("status")["relay_backlog"] == 0


def test_it_waits_for_a_store_that_is_down(site, postgres, postgres_url, size):
    site.store = postgres_url
    site.create_topics()
    consumer = site.start("consume", program=size(quick=impatient(PROGRAM, server_timeout=2), full=PROGRAM))
    eventually(lambda: consumer.logged("reading"))
    with postgres.down(crash=True):
        site.send(plans("A"))
        eventually(lambda: consumer.logged("waiting"))
    eventually(lambda: site.records() == 1)
    assert postgres.password not in consumer.log.read_text()
