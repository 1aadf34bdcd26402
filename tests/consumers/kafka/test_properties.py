"""A properties file gives the password and the paths that its writer meant, or says why it cannot."""

from contextlib import closing

import pytest
from kafka.admin import ScramMechanism, UserScramCredentialUpsertion

from consumers.kafka.client.cluster import Cluster
from consumers.kafka.client.properties import client_options, read_properties
from ledger.errors import LedgerError
from tests.consumers.kafka.installation import Site, plans

SASL = "security.protocol=SASL_PLAINTEXT\nsasl.username=ops\n"
JAAS = "sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required "
JAVA = "ssl.truststore.type=PEM\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "client.properties"


def read(path, text, **environment):
    path.write_text(text)
    return read_properties(str(path), environment)


def password(path, text, **environment):
    return client_options("localhost", read(path, SASL + text, **environment))["sasl_plain_password"]


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"sasl.password=se\cret", r"se\cret"),
        (r"sasl.password=se\tret\new", r"se\tret\new"),
        (r"sasl.password=se\users", r"se\users"),
        (r"sasl.password=se\\cr\et", r"se\\cr\et"),
        (r"sasl.password=se\\cret", r"se\cret"),
        ("sasl.password=secret\\\\\nacks=all", "secret\\"),
        ("log.dir=C:\\users\\ops\n# C:\\users\\\nsasl.password=secret", "secret"),
        (JAAS + r'password="se\\\\cret";', r"se\cret"),
        (JAAS + r'password="se\\"cret";', 'se"cret'),
        (JAAS + r"password\=\"secret\";", "secret"),
        (JAAS + '\\\n  username="ops" \\\n  password="secret";', "secret"),
    ],
)
def test_a_password_keeps_its_backslashes(path, text, meant):
    assert password(path, text) == meant


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        (r"ssl.ca.location=C:\Users\ops\ca.pem", r"C:\Users\ops\ca.pem"),
        (r"ssl.ca.location=\\server\share\ca.pem", r"\\server\share\ca.pem"),
        (r"ssl.truststore.location=C:\temp\new.pem", r"C:\temp\new.pem"),
        (r"ssl.truststore.location=C\:\\temp\\caf\u00e9.pem", r"C:\temp\café.pem"),
    ],
)
def test_a_windows_path_is_read_in_either_spelling(path, text, meant):
    assert read(path, text) == {"ssl.ca.location": meant}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (JAAS + r'password="hunter\2";', "line 3: sasl.jaas.config has a lone backslash"),
        (JAAS + r'password="hunter\\2";', "the password in sasl.jaas.config has a lone backslash"),
        (JAAS + r'password="hunter\\";', "lacks its closing quote"),
        (JAVA + r"ssl.key.password=hunter\2", "line 4: ssl.key.password has a lone backslash"),
        ("sasl.password=hunter\\\nclient.id=x", "line 3 ends in a backslash"),
        ("sasl.password=hunter\\\n\n", "line 3 ends in a backslash"),
        ("sasl.password=hunter\\", "line 3 ends in a backslash"),
        ("log.dir=C:\\logs\\\nsasl.password: hunter", "line 3 ends in a backslash"),
        ("sasl.passwordhunter2", "line 3: this key is not supported"),
        ("sasl.mechanism=PLAIN sasl.password=hunter2", "sasl.mechanism is not a single word"),
        ("request.timeout.ms=30s", "request.timeout.ms is '30s'"),
    ],
)
def test_what_could_be_misread_is_named_without_the_secret(path, text, message):
    with pytest.raises(LedgerError, match=message) as raised:
        password(path, text)
    assert "hunter" not in str(raised.value)


def test_a_value_that_both_conventions_fit_is_warned_of_unless_the_file_is_plainly_javas(path):
    def warnings(text, **environment):
        path.write_text(text)
        read_properties(str(path), environment, (given := []).append)
        return given

    (warning,) = warnings(r"sasl.password=hunter\\2")
    assert "line 1" in warning and "RLEDGER_KAFKA_SASL_PASSWORD" in warning and "hunter" not in warning
    assert warnings(r"sasl.password=hunter\\2", RLEDGER_KAFKA_SASL_PASSWORD="x") == []
    assert "the quotes count as part of sasl.password" in warnings('sasl.password="hunter2"')[0]
    assert warnings(JAVA + r"ssl.key.password=hunter\\2") == []
    assert warnings("bootstrap.servers=one\\:9092,\\\n  two.example.com\\:9092") == []


def test_the_environment_is_taken_as_it_is(path):
    assert password(path, JAAS + r'password="a\\b";', RLEDGER_KAFKA_SASL_PASSWORD=r"a\\b\t") == r"a\\b\t"


def test_a_password_with_a_backslash_signs_in(secure_broker, topic, path):
    site = Site(secure_broker, topic, path.parent)
    with site.admin() as admin:
        user = UserScramCredentialUpsertion(topic, ScramMechanism.SCRAM_SHA_256, rb"se\cret")
        admin.alter_user_scram_credentials([user])
    path.write_text(f"{SASL}sasl.mechanism=SCRAM-SHA-256\nsasl.username={topic}\nsasl.password=se\\cret\n")
    site.run("topics", "create", kafka=secure_broker.sasl_address, kafka_config=path)


@pytest.mark.parametrize("timeout", [5_000, 600_000, 2**31 - 1])
def test_each_client_takes_the_request_timeout(site, path, timeout):
    site.create_topics()
    options = client_options(site.broker.address, read(path, f"request.timeout.ms={timeout}"))
    cluster = Cluster(options, "in", "out", 6_000)
    for connect in (cluster.admin, cluster.producer, cluster.consumer):
        with closing(connect()) as client:
            assert client.config["request_timeout_ms"] == timeout


def test_events_flow_under_a_long_request_timeout(site):
    site.run("publish", site.file(plans("A")), kafka_request_timeout_ms=2**31 - 1)
    assert site.consume(kafka_request_timeout_ms=2**31 - 1) == (1, 0, 0)
