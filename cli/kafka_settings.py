"""The Kafka cluster that the global options and the environment name."""

from __future__ import annotations

import os
from contextlib import closing
from typing import TYPE_CHECKING

import click

from cli.output.terminal import warn
from cli.settings import Settings

# Importing kafka is slow, and `rledger --help` loads every command.
if TYPE_CHECKING:
    from consumers.kafka.client.cluster import Cluster
    from consumers.kafka.client.topics import Topic, Topics


def cluster_of(settings: Settings) -> Cluster:
    from consumers.kafka.client.cluster import Cluster
    from consumers.kafka.client.properties import client_options, read_properties, session_timeout

    properties = read_properties(settings.kafka_config, os.environ, warn)
    options = client_options(settings.kafka, properties)
    return Cluster(options, settings.topic, settings.ledger_topic, session_timeout(properties))


def connect(settings: Settings) -> Topics:
    """A connection that closes with the command."""
    from consumers.kafka.client.topics import Topics

    return click.get_current_context().with_resource(closing(Topics(cluster_of(settings))))


def topic_for_use(topics: Topics, name: str) -> Topic:
    """Creates a missing topic. The broker's own would keep messages for only a week, and refuse our largest."""
    if topics.create(name):
        warn(f"Created a new topic {name}.")
        for concern in topics.concerns(name):
            warn(f"Warning: on {name}, {concern}.")
    return topics.get(name)
