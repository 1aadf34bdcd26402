"""What shows only on a cluster with a second broker, or with ACLs."""

from contextlib import ExitStack, closing, suppress

import pytest
from kafka.admin import ACL, ACLOperation, ACLPermissionType, ResourcePattern, ResourceType

from consumers.kafka.client.cluster import Cluster, KafkaUnavailableError
from consumers.kafka.client.properties import client_options, session_timeout
from consumers.kafka.client.topics import Topics
from tests.consumers.kafka.installation import Site, eventually, plans
from tests.ledger.proxy import proxy_to
from tests.servers import HOST, KafkaBroker, NotInstalled, SecureKafkaBroker

CLUSTER_ID = "--cluster-id=cmxlZGdlci10d28tYnJva2"


def join(broker, running):
    command = broker._command
    broker._command = lambda: [*command(), CLUSTER_ID]
    try:
        running.enter_context(broker)
    except NotInstalled as missing:
        pytest.skip(str(missing))


def warm_up(second):
    """A broker takes long over its first partition, and meanwhile says that newer topics do not exist."""
    site = Site(second, "warm-up", second.folder)
    with site.admin() as admin:
        admin.create_topics({site.topic: {"assignments": {0: [2, 1], 1: [1, 2]}}}, wait_for_metadata=True)
    for partition in range(2):
        site.send([b"hello"], partition=partition)


# Two brokers are slow to start, so one worker runs all these tests.
pytestmark = [pytest.mark.soak, pytest.mark.xdist_group("cluster")]


@pytest.fixture(scope="module")
def brokers():
    """Two brokers whose defaults are unsafe. A user who signs in may do only what an ACL allows."""
    shared = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "super.users": "User:ANONYMOUS",
        "unclean.leader.election.enable": "true",
    }
    first = SecureKafkaBroker(shared)
    second = KafkaBroker(shared | {"process.roles": "broker", "node.id": "2"})
    with ExitStack() as running:
        second.link_to_controller = running.enter_context(proxy_to(first.port + 1))
        second._settings |= {
            "controller.quorum.voters": f"1@{HOST}:{second.link_to_controller.server_address[1]}",
            "listeners": f"PLAINTEXT://{second.address}",
        }
        join(first, running)
        # Only the first broker takes sign-ins, so the groups' offsets must be placed before there is another.
        first.create_topic("__consumer_offsets", configs={"cleanup.policy": "compact"})
        join(second, running)
        warm_up(second)
        yield first, second


@pytest.fixture
def site(brokers, topic, tmp_path):
    with closing(Site(brokers[0], topic, tmp_path)) as site:
        yield site


def warnings(site, *arguments, **options):
    """The start of each warning about the ledger topic."""
    return [each.split(",")[0] for each in site.json("topics", "create", *arguments, **options)[1]["warnings"]]


def create(site, assignment, **configs):
    settings = {"retention.ms": "-1", "max.message.bytes": "9000000", "unclean.leader.election.enable": "false"}
    settings |= {name.replace("_", "."): value for name, value in configs.items()}
    with site.admin() as admin:
        for name in (site.topic, site.ledger_topic):
            topic = {"assignments": dict.fromkeys(range(2), assignment), "configs": settings}
            admin.create_topics({name: topic}, wait_for_metadata=True)


def test_a_new_topic_is_warned_of_the_defaults_that_it_takes_from_the_brokers(site):
    assert warnings(site, "--replication", 2) == ["unclean.leader.election.enable is true", "min.insync.replicas is 1"]
    made_in_passing = site.run("publish", site.file(plans("A")), topic=f"{site.topic}.2").stderr
    assert "unclean.leader.election.enable is true" in made_in_passing and "only 1 replica" in made_in_passing


def test_more_replicas_in_sync_than_there_are_is_warned_of(site):
    create(site, [1, 2], min_insync_replicas="3")
    assert warnings(site) == ["min.insync.replicas is 3"]


def test_the_documented_acls_are_enough_and_a_relay_without_them_is_stuck(site):
    create(site, [1])
    site.send(plans("A"))
    broker = site.broker
    signed_in = {"kafka": broker.sasl_address, "kafka_security_protocol": "SASL_PLAINTEXT"}
    signed_in |= {"kafka_sasl_username": broker.username, "kafka_sasl_password": broker.password}

    def allow(operation, kind, name):
        acl = ACL(f"User:{broker.username}", "*", operation, ACLPermissionType.ALLOW, ResourcePattern(kind, name))
        with site.admin() as admin:
            assert not admin.create_acls([acl])["failed"]
            eventually(lambda: admin.describe_acls(acl)[0])  # The broker learns of it a little after the controller.

    allow(ACLOperation.READ, ResourceType.TOPIC, site.topic)
    allow(ACLOperation.READ, ResourceType.TOPIC, site.ledger_topic)
    allow(ACLOperation.READ, ResourceType.GROUP, f"rledger.{site.topic}")
    assert "denied access" in site.run("consume", "--until-idle", status=1, **signed_in).stderr.splitlines()[-1]
    assert warnings(site, **signed_in) == ["the settings cannot be read"]

    allow(ACLOperation.WRITE, ResourceType.TOPIC, site.ledger_topic)
    site.consume(**signed_in)
    assert [each["action"] for each in site.relayed()] == ["A"]


def test_a_replica_that_is_away_is_warned_of_and_the_relay_waits_for_it(site, brokers):
    create(site, [1, 2], min_insync_replicas="2")
    assert warnings(site) == []
    site.ingest(plans("A"))
    with brokers[1].down():
        assert warnings(site) == ["a partition has only 1 of its 2 replicas in sync; bring the other brokers back"]
        relay = site.start("relay", "--until-idle")
        assert "min.insync.replicas" in eventually(lambda: relay.logged("waiting"))[0]["error"]
    assert relay.process.wait(90) == 0
    assert [each["action"] for each in site.relayed()] == ["A"]


def has_reached_the_leader(topics):
    with suppress(KafkaUnavailableError):
        return topics.ends(topics.get(topics.cluster.topic))


def test_a_new_topic_is_known_whichever_broker_is_asked_next(site, brokers, monkeypatch):
    """Each question goes to any broker, and here the second hears of a new topic late."""
    cluster = Cluster(client_options(site.broker.address, {}), site.topic, site.ledger_topic, session_timeout({}))
    create(site, [2])
    with closing(Topics(cluster)) as topics:
        eventually(lambda: has_reached_the_leader(topics))
        monkeypatch.setattr(brokers[1].link_to_controller, "seconds_before_each_reply", 0.5)
        for number in range(5):
            name = f"{site.topic}.{number}"
            assert topics.create(name, partitions=1)
            assert all(topics.find(name) for _ in range(10))
