"""One installation: the real program, a store, and two topics of its own on a real broker."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pytest

from projections.case.packet import packet
from projections.opening import open_ledger
from tests.forking import forker
from tests.story import at, event

PROGRAM = [sys.executable, "-c", "from cli.main import main; main()"]
PATIENCE = 90
# The first of them imports the program's entry point. A command's own modules are still imported only when it runs.
IMPORTED_AHEAD = ("tests.cli.running", "kafka", "structlog", "rich.table")


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return result


def plans(*actions):
    return [event("0", "action.prepared", action=action, id="plan") for action in actions]


def cases(store):
    """What a person is told of each action, and the ruling of each of its events."""
    with closing(open_ledger(str(store))) as ledger:
        found = {}
        for record in ledger.scan():
            if not record.header.action.startswith("$"):
                found.setdefault(record.header.action, []).append((record.header.id, record.header.ruling))
        for action, rulings in found.items():
            shown = packet(ledger.case(action), ledger.contract_version(), at("1:00:00"), None)
            found[action] = (rulings, shown.state, shown.reason, shown.next, shown.steps, shown.breaches)
        return found


def stored(store):
    with closing(open_ledger(str(store))) as ledger:
        return list(ledger.scan())


class Running:
    def __init__(self, process, log):
        self.process, self.log = process, log

    def logged(self, name):
        lines = [json.loads(line) for line in self.log.read_text().split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"] == name]

    def stop(self, signal):
        self.process.send_signal(signal)
        return self.process.communicate(timeout=PATIENCE)[0]


class Site:
    def __init__(self, broker, topic, folder):
        self.broker, self.topic, self.ledger_topic, self.folder = broker, topic, f"{topic}.ledger", folder
        self.store = str(folder / "ledger.db")
        self.started = []

    def environment(self, **overrides):
        ours = {
            "store": self.store,
            "kafka": self.broker.address,
            "topic": self.topic,
            "ledger_topic": self.ledger_topic,
        }
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("RLEDGER_")}
        return inherited | {f"RLEDGER_{name.upper()}": str(value) for name, value in (ours | overrides).items()}

    def run(self, *arguments, status=0, stdin=None, **overrides):
        command, options = [*PROGRAM, *map(str, arguments)], {"env": self.environment(**overrides), "timeout": PATIENCE}
        if stdin is None:
            done = forker(*IMPORTED_AHEAD).run(command, **options)
        else:
            done = subprocess.run(command, input=stdin, capture_output=True, text=True, **options)
        assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def consume(self, *arguments, **options):
        """Recorded, duplicates and dead letters."""
        counts = self.json("consume", "--until-idle", *arguments, **options)
        return counts["recorded"], counts["duplicates"], counts["dead_letters"]

    def start(self, *arguments, program=PROGRAM, **overrides):
        log = self.folder / f"{len(self.started)}.log"
        with log.open("w") as errors:
            command = [*program, *arguments]
            process = subprocess.Popen(
                command, env=self.environment(**overrides), stdout=subprocess.PIPE, stderr=errors, text=True
            )
        self.started.append(Running(process, log))
        return self.started[-1]

    def close(self):
        for running in self.started:
            with running.process:
                running.process.kill()
            assert "Traceback" not in running.log.read_text()

    def file(self, events, name="events.jsonl"):
        path = self.folder / name
        path.write_bytes(b"\n".join(events) + b"\n")
        return path

    def ingest(self, events, **options):
        return self.json("ingest", self.file(events), **options)

    def create_topics(self, partitions=1):
        for name in (self.topic, self.ledger_topic):
            self.broker.create_topic(name, partitions=partitions)

    def admin(self):
        from kafka import KafkaAdminClient

        return KafkaAdminClient(bootstrap_servers=self.broker.address)

    def producer(self, **options):
        from kafka import KafkaProducer

        return KafkaProducer(bootstrap_servers=self.broker.address, **options)

    def send(self, values, topic=None, **options):
        with self.producer() as producer:
            for sent in [producer.send(topic or self.topic, value, **options) for value in values]:
                sent.get(PATIENCE)

    def replace_topic(self, name):
        with self.admin() as admin:
            admin.delete_topics([name])
        self.broker.create_topic(name)

    def kcat(self, *arguments, stdin=b""):
        if not shutil.which("kcat"):
            pytest.skip("kcat is not on PATH (Debian: kcat)")
        command = ["kcat", "-b", self.broker.address, "-P", "-t", self.topic, *arguments]
        subprocess.run(command, input=stdin, check=True, timeout=PATIENCE)

    def messages(self, topic=None):
        from kafka import KafkaConsumer, TopicPartition

        topic, found = topic or self.ledger_topic, []
        with KafkaConsumer(
            bootstrap_servers=self.broker.address, auto_offset_reset="earliest", fetch_max_wait_ms=50
        ) as consumer:
            partitions = [TopicPartition(topic, each) for each in consumer.partitions_for_topic(topic)]
            consumer.assign(partitions)
            total = sum(consumer.end_offsets(partitions).values())
            eventually(
                lambda: found.extend(m for got in consumer.poll(100).values() for m in got) or len(found) >= total
            )
        return found

    def relayed(self, topic=None):
        """The records on the ledger topic, without the copies that serve as claims."""
        values = (json.loads(message.value) for message in self.messages(topic) if not message.headers)
        return sorted(values, key=lambda each: each["seq"])

    def records(self):
        """How many the store holds."""
        with closing(open_ledger(self.store)) as ledger, ledger.store.reading() as tx:
            return (tx.head() or [0])[0]
