import socket
from contextlib import closing
from pathlib import Path

import pytest

from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.properties import client_options, read_properties
from consumers.kafka.client.topics import Topics
from ledger.errors import LedgerError
from tests.consumers.kafka.installation import Site, plans


def test_topics_create_is_safe_to_repeat_and_warns_of_a_topic_that_forgets(site):
    site.broker.create_topic(site.topic, configs={"cleanup.policy": "compact", "max.message.bytes": "9000000"})
    events, ledger = site.json("topics", "create", "--partitions", 4)
    assert events["warnings"] == ["cleanup.policy is compact, not delete", "retention.ms is 604800000, not -1"]
    assert ledger == {"topic": site.ledger_topic, "created": True, "partitions": 4, "warnings": []}
    assert site.json("topics", "create") == [events, ledger | {"created": False}]
    assert (
        "replication factor"
        in site.run("topics", "create", "--replication", 3, topic=f"{site.topic}.3", status=1).stderr
    )


def test_status_gives_counts_lag_and_backlog(site):
    site.create_topics(partitions=2)
    site.send(plans("A", "A"), partition=0)
    site.consume("--no-relay")
    site.send(plans("B", "C", "D"), partition=1)

    status = site.json("status")
    assert [status[name] for name in ("format", "records", "actions", "duplicates", "relay_backlog")] == [2, 1, 1, 1, 1]
    assert [(each["offset"], each["end"], each["lag"]) for each in status["partitions"]] == [(2, 2, 0), (0, 3, 3)]
    assert site.run("status").stdout.split("\n")[-2].split() == [site.topic, "1", "0", "3", "3", "0"]


def test_a_broker_that_cannot_be_reached_is_one_line_and_makes_no_store(site):
    with socket.socket() as ours:  # Bound and not listening, so it refuses.
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        (line,) = site.run("consume", kafka=address, status=1).stderr.splitlines()
    assert line.startswith(f"Error: cannot reach Kafka at {address}")
    assert not Path(site.store).exists()


def connect(address, properties):
    with closing(Topics(Cluster(client_options(address, properties), "in", "out", 6_000))) as topics:
        return topics.find("in")


def signed_in(broker, mechanism="PLAIN", **changes):
    stated = {"security_protocol": "SASL_PLAINTEXT", "sasl_mechanism": mechanism, "sasl_username": broker.username}
    stated |= {"sasl_password": broker.password, **changes}
    return {name.replace("_", "."): str(value) for name, value in stated.items()}


def test_events_flow_under_scram_and_tls_from_a_java_properties_file(secure_broker, topic, tmp_path):
    broker, site = secure_broker, Site(secure_broker, topic, tmp_path)
    (tmp_path / "client.properties").write_text(
        f"# As Java's tools take it\nbootstrap.servers={broker.sasl_ssl_address}\nacks=all\n"
        "security.protocol = SASL_SSL\nsasl.mechanism=SCRAM-SHA-512\n"
        "sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\\n"
        f"    username=\"{broker.username}\" password='{broker.password}';\n"
        f"ssl.truststore.type=PEM\nssl.truststore.location={broker.ca_file}\n"
    )
    options = {"kafka": "", "kafka_config": tmp_path / "client.properties", "log_level": "debug"}
    site.run("publish", site.file(plans("A")), **options)
    assert broker.password not in site.run("consume", "--until-idle", **options).stderr
    assert [each["action"] for each in site.relayed()] == ["A"]

    (line,) = site.run(
        "consume", status=1, kafka_sasl_password="mistyped-pw", **options | {"log_level": ""}
    ).stderr.splitlines()
    assert "user and password" in line and "mistyped-pw" not in line


@pytest.mark.parametrize("mechanism", ["PLAIN", "SCRAM-SHA-256"])
def test_each_mechanism_signs_in_and_a_wrong_password_is_named(secure_broker, mechanism):
    assert connect(secure_broker.sasl_address, signed_in(secure_broker, mechanism)) is None
    with pytest.raises(LedgerError, match="user and password"):
        connect(secure_broker.sasl_address, signed_in(secure_broker, mechanism, sasl_password="mistyped"))


def test_mutual_tls_and_an_unknown_authority(secure_broker):
    files = {
        "ca": secure_broker.ca_file,
        "certificate": secure_broker.client_cert_file,
        "key": secure_broker.client_key_file,
    }
    properties = {f"ssl.{name}.location": str(path) for name, path in files.items()}
    assert connect(secure_broker.mutual_ssl_address, {"security.protocol": "ssl", **properties}) is None
    with pytest.raises(LedgerError, match="certificate verify failed"):
        connect(secure_broker.ssl_address, {"security.protocol": "SSL"})


def test_a_properties_file_from_windows_reads_as_a_clean_one_and_the_environment_wins(tmp_path):
    path = tmp_path / "client.properties"
    path.write_bytes(b"\xef\xbb\xbfsasl.mechanisms=PLAIN \r\n\r\nsasl.username: ops\r\nsasl.password=a=b#c\r\n")
    assert read_properties(str(path), {"RLEDGER_KAFKA_SASL_USERNAME": "ledger"}) == {
        "sasl.mechanism": "PLAIN",
        "sasl.username": "ledger",
        "sasl.password": "a=b#c",
    }


@pytest.mark.parametrize(
    ("brokers", "text", "message"),
    [
        (None, "client.id=x", "no Kafka broker is named"),
        ("localhost:99999", "client.id=x", "is not HOST:PORT"),
        ("localhost", "sasl.username=ops", "security.protocol is PLAINTEXT, which has no SASL"),
        ("localhost", "security.protocol=TLS", "must be one of"),
        ("localhost", "security.protocol=SASL_SSL\nsasl.username=ops", "SASL needs sasl.password"),
        ("localhost", "ssl.truststore.password=x", "is not supported"),
        ("localhost", "security.protocol=SSL\nssl.ca.location=missing.pem", "cannot load missing.pem"),
        ("localhost", '{"security.protocol": "SSL"}', "sets no Kafka client property"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, brokers, text, message):
    (tmp_path / "client.properties").write_text(text)
    with pytest.raises(LedgerError, match=message):
        client_options(brokers, read_properties(str(tmp_path / "client.properties"), {}))
