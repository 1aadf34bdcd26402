"""`rledger topics` and `rledger publish`."""

from collections.abc import Iterator
from contextlib import closing
from typing import BinaryIO, cast

import click

from cli.commands.admins.ingest import MOST_NAMED, files_argument
from cli.kafka_settings import connect, topic_for_use
from cli.output.terminal import DONE_WITH_DEAD_LETTERS, name_of, print_json, print_result, progress, warn
from cli.settings import Settings, json_option, pass_settings
from consumers.files.read import Deliveries
from ledger.intake import Delivery


@click.group()
def topics() -> None:
    """Set up Kafka's topics."""


@topics.command()
@click.option("--partitions", type=click.IntRange(1, 10_000), default=6, metavar="N", help="[default: 6]")
@click.option("--replication", type=click.IntRange(1, 100), metavar="N", help="[default: the broker's]")
@json_option
@pass_settings
def create(settings: Settings, partitions: int, replication: int | None, as_json: bool) -> None:
    """Create the events topic and the ledger topic. They keep all messages, and have room for the largest record.

    A topic that exists is left as it is. New or not, each gets a warning for every setting that could lose or refuse
    a message.
    """
    kafka, rows = connect(settings), []
    for name in (settings.topic, settings.ledger_topic):
        created = kafka.create(name, partitions, replication)
        count, concerns = len(kafka.get(name).partitions), kafka.concerns(name)
        rows.append({"topic": name, "created": created, "partitions": count, "warnings": concerns})
        if not as_json:
            click.echo(f"{name} {'created' if created else 'exists'}, with {count} partition{'s' * (count != 1)}")
        for concern in concerns:
            warn(f"Warning: on {name}, {concern}.")
    if as_json:
        print_json(rows)


@click.command()
@files_argument
@json_option
@pass_settings
def publish(settings: Settings, files: tuple[str, ...], as_json: bool) -> None:
    """Send the events in files to Kafka, keyed by action. It reads what `ingest` reads, and is as safe to repeat."""
    from consumers.kafka import publishing
    from consumers.kafka.client.sending import Sender

    kafka, named = connect(settings), iter(range(MOST_NAMED))

    def complain(problem: str) -> None:
        if next(named, None) is not None:
            warn(f"Will be a dead letter: {problem}")

    with closing(Sender(kafka.cluster, topic_for_use(kafka, settings.topic))) as sender:
        counts = publishing.publish(sender, _read(files), complain)
    unreadable = f", {counts.dead_letters:,} of them unreadable" if counts.dead_letters else ""
    print_result(counts, f"{counts.published:,} published to {settings.topic}{unreadable}", as_json)
    if counts.dead_letters:
        raise click.exceptions.Exit(DONE_WITH_DEAD_LETTERS)


def _read(files: tuple[str, ...]) -> Iterator[Delivery]:
    for path in files:
        with click.open_file(path, "rb") as file, progress(name_of(path)) as advance:
            for delivery in Deliveries(cast(BinaryIO, file), name_of(path)):
                advance(1)
                yield delivery
