"""The fixtures give real servers that check credentials, survive restarts and never outlive the test run."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Any

import psycopg
import pytest
from kafka import KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError

from tests.servers import HOST, KafkaBroker, PostgresServer, SecureKafkaBroker

ROOT = Path(__file__).parent.parent


def produce(address: str, topic: str, value: bytes, **options: Any) -> None:
    with closing(KafkaProducer(bootstrap_servers=address, **options)) as producer:
        producer.send(topic, value).get(timeout=30)


def consume(address: str, topic: str, count: int, **options: Any) -> list[bytes]:
    options |= {"auto_offset_reset": "earliest", "enable_auto_commit": False, "consumer_timeout_ms": 30_000}
    with closing(KafkaConsumer(topic, bootstrap_servers=address, **options)) as consumer:
        return [record.value for record in islice(consumer, count)]


def sasl(broker: SecureKafkaBroker, protocol: str, mechanism: str, password: str) -> dict[str, str]:
    return {
        "security_protocol": protocol,
        "sasl_mechanism": mechanism,
        "sasl_plain_username": broker.username,
        "sasl_plain_password": password,
        "ssl_cafile": str(broker.ca_file),
    }


def eventually(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def refuses_connections(port: int) -> bool:
    with socket.socket() as connection:
        return connection.connect_ex((HOST, port)) != 0


@pytest.mark.parametrize("compression", [None, "gzip", "lz4", "snappy", "zstd"])
def test_the_broker_returns_what_was_produced(broker: KafkaBroker, topic: str, compression: str | None) -> None:
    broker.create_topic(topic, partitions=2)
    produce(broker.address, topic, b"hello" * 100, compression_type=compression)
    assert consume(broker.address, topic, 1) == [b"hello" * 100]


def test_a_group_may_have_a_short_session(broker: KafkaBroker, topic: str) -> None:
    broker.create_topic(topic)
    produce(broker.address, topic, b"hello")
    group = {"group_id": topic, "session_timeout_ms": 2000, "heartbeat_interval_ms": 200}
    assert consume(broker.address, topic, 1, **group) == [b"hello"]


def test_retention_acts_within_seconds(broker: KafkaBroker, topic: str) -> None:
    broker.create_topic(topic, configs={"retention.ms": "1"})
    produce(broker.address, topic, b"short-lived")
    partition = TopicPartition(topic, 0)
    with closing(KafkaConsumer(bootstrap_servers=broker.address)) as consumer:
        assert eventually(lambda: consumer.beginning_offsets([partition]) == {partition: 1})


@pytest.mark.soak
@pytest.mark.parametrize("crash", [False, True], ids=["stopped", "killed"])
def test_the_broker_comes_back_with_its_records(own_broker: KafkaBroker, topic: str, crash: bool) -> None:
    broker = own_broker
    broker.create_topic(topic)
    produce(broker.address, topic, b"before")
    with broker.down(crash=crash):
        assert refuses_connections(broker.port)
    produce(broker.address, topic, b"after")
    assert consume(broker.address, topic, 2) == [b"before", b"after"]


@pytest.mark.parametrize("protocol", ["SASL_PLAINTEXT", "SASL_SSL"])
@pytest.mark.parametrize("mechanism", SecureKafkaBroker.mechanisms)
def test_sasl_accepts_the_password(secure_broker: SecureKafkaBroker, topic: str, protocol: str, mechanism: str) -> None:
    address = secure_broker.sasl_ssl_address if protocol == "SASL_SSL" else secure_broker.sasl_address
    secure_broker.create_topic(topic)
    produce(address, topic, b"hello", **sasl(secure_broker, protocol, mechanism, secure_broker.password))
    assert consume(secure_broker.address, topic, 1) == [b"hello"]


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-512"])
def test_sasl_refuses_a_wrong_password(secure_broker: SecureKafkaBroker, topic: str, mechanism: str) -> None:
    refusals = secure_broker.log.read_text().count("Failed authentication")
    options = sasl(secure_broker, "SASL_PLAINTEXT", mechanism, "wrong")
    with pytest.raises(KafkaError):
        produce(secure_broker.sasl_address, topic, b"hello", bootstrap_timeout_ms=2000, **options)
    assert eventually(lambda: secure_broker.log.read_text().count("Failed authentication") > refusals)


def test_tls_verifies_against_the_generated_authority(secure_broker: SecureKafkaBroker, topic: str) -> None:
    secure_broker.create_topic(topic)
    produce(secure_broker.ssl_address, topic, b"hello", security_protocol="SSL", ssl_cafile=str(secure_broker.ca_file))
    assert consume(secure_broker.address, topic, 1) == [b"hello"]


def test_mutual_tls_needs_the_client_certificate(secure_broker: SecureKafkaBroker, topic: str) -> None:
    tls = {"security_protocol": "SSL", "ssl_cafile": str(secure_broker.ca_file)}
    identity = {"ssl_certfile": str(secure_broker.client_cert_file), "ssl_keyfile": str(secure_broker.client_key_file)}
    secure_broker.create_topic(topic)
    with pytest.raises(KafkaError):
        produce(secure_broker.mutual_ssl_address, topic, b"anonymous", bootstrap_timeout_ms=2000, **tls)
    produce(secure_broker.mutual_ssl_address, topic, b"known", **tls, **identity)
    assert consume(secure_broker.address, topic, 1) == [b"known"]


@pytest.mark.parametrize("crash", [False, True], ids=["stopped", "killed"])
def test_postgres_comes_back_with_its_commits(postgres: PostgresServer, postgres_url: str, crash: bool) -> None:
    with closing(psycopg.connect(postgres_url)) as connection:
        connection.execute("CREATE TABLE notes AS SELECT 'committed' AS note")
        connection.commit()
        connection.execute("INSERT INTO notes VALUES ('in flight')")
        with postgres.down(crash=crash):
            assert refuses_connections(postgres.port)
    with psycopg.connect(postgres_url) as connection:
        assert connection.execute("SELECT note FROM notes").fetchall() == [("committed",)]


def test_postgres_refuses_a_wrong_password(postgres_url: str) -> None:
    with pytest.raises(psycopg.OperationalError, match="password authentication failed"):
        psycopg.connect(postgres_url, password="wrong")


def test_a_location_holds_no_store_yet(location: str) -> None:
    if location.startswith("postgresql://"):
        with psycopg.connect(location) as connection:
            assert connection.execute("SELECT relname FROM pg_stat_user_tables").fetchall() == []
    else:
        assert not Path(location).exists()
        assert Path(location).parent.is_dir()


@pytest.mark.usefixtures("postgres")
def test_a_server_ends_when_its_test_run_is_killed() -> None:
    script = (
        "from tests.servers import PostgresServer\n"
        "with PostgresServer() as server:\n"
        "    print(server.port, server.folder, flush=True)\n"
        "    input()\n"
    )
    pipe = subprocess.PIPE
    with subprocess.Popen([sys.executable, "-c", script], cwd=ROOT, stdin=pipe, stdout=pipe, text=True) as run:
        assert run.stdout is not None
        port, folder = run.stdout.readline().strip().split(maxsplit=1)
        assert not refuses_connections(int(port))
        run.kill()
    assert eventually(lambda: refuses_connections(int(port)))
    assert eventually(lambda: not Path(folder).exists())


@pytest.mark.parametrize(
    ("ci", "source", "outcome"),
    [
        ("", "def test_it(): pytest.skip('no server')", "1 skipped"),
        ("true", "def test_it(): pytest.skip('no server')", "1 failed"),
        ("true", "pytest.skip('no server', allow_module_level=True)", "1 error"),
    ],
)
def test_a_skip_fails_only_in_ci(tmp_path: Path, ci: str, source: str, outcome: str) -> None:
    (tmp_path / "test_it.py").write_text(f"import pytest\n{source}\n")
    environment = os.environ | {"CI": ci, "PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.conftest"]
    run = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, timeout=60)
    assert outcome in run.stdout.splitlines()[-1]
