"""`rledger consume` and `rledger relay`."""

from collections.abc import Callable
from contextlib import ExitStack, closing, suppress

import click

from cli.commands.admins.ingest import report_counts
from cli.kafka_settings import connect, topic_for_use
from cli.output.terminal import print_result
from cli.settings import Settings, env_option, json_option, pass_settings
from cli.signals import stop_on_signal
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError
from ledger.intake import Counts

_CUT_SHORT = "a signal stopped this before it was through; run it again to do the rest"


@click.command()
@click.option(
    "--until-idle", is_flag=True, help="Stop once every partition is read to its end, and the relay is through."
)
@env_option("--group", metavar="NAME", help="The consumer group: one for each store.  [default: rledger.TOPIC]")
@click.option("--no-relay", is_flag=True, help="Leave the ledger topic to `rledger relay`.")
@click.option(
    "--accept-loss", is_flag=True, help="Go on past offsets that Kafka has deleted; each gap is a dead letter."
)
@json_option
@pass_settings
def consume(
    settings: Settings, until_idle: bool, group: str | None, no_relay: bool, accept_loss: bool, as_json: bool
) -> None:
    """Record the events on Kafka, and relay every record to the ledger topic.

    Several may run at once, and any may be killed. It waits while the store or Kafka is away, and stops cleanly on
    SIGINT and SIGTERM. With --until-idle, the exit status is 1 if the relay is stuck or a signal ends it early.
    """
    from cli.output.logs import start_logging
    from consumers.kafka.consuming import Consumption, RelayStuckError
    from consumers.kafka.member import Member
    from consumers.kafka.relay.loop import Relay

    stopped, counts, unfinished = stop_on_signal(), Counts(), None
    start_logging()
    topics = connect(settings)
    for name in [settings.topic] if no_relay else [settings.topic, settings.ledger_topic]:
        topic_for_use(topics, name)
    if ledger := _open(settings, stopped, create=True, wait=not until_idle):
        ledger.store.keep_watch()
        ledger.refresh_in_background()
        with ExitStack() as stack:
            relaying = None if no_relay else stack.enter_context(closing(Relay(ledger, topics)))
            member = stack.enter_context(closing(Member(topics.cluster, group or f"rledger.{settings.topic}")))
            consumption = Consumption(ledger, topics, member, relaying, accept_loss=accept_loss)
            try:
                if not consumption.run(stopped, until_idle=until_idle) and until_idle:
                    unfinished = _CUT_SHORT
            except RelayStuckError as stuck:
                unfinished = str(stuck)
            counts = consumption.counts
    if unfinished:
        with suppress(click.exceptions.Exit):  # It exits with 3 for dead letters, which would mean "done".
            report_counts(counts, as_json)
        raise LedgerError(unfinished)
    report_counts(counts, as_json)


@click.command()
@click.option("--until-idle", is_flag=True, help="Stop once every record is on the topic.")
@json_option
@pass_settings
def relay(settings: Settings, until_idle: bool, as_json: bool) -> None:
    """Send every record, with its ruling and verdict, to the ledger topic. `consume` does this too."""
    from cli.output.logs import start_logging
    from consumers.kafka.relay.loop import Relay

    stopped, relayed, through = stop_on_signal(), 0, False
    start_logging()
    topics = connect(settings)
    if ledger := _open(settings, stopped, create=False, wait=not until_idle):
        topic_for_use(topics, settings.ledger_topic)
        with closing(Relay(ledger, topics)) as relaying:
            through = relaying.run(stopped, until_idle=until_idle)
        relayed = relaying.relayed
    print_result({"relayed": relayed}, f"{relayed:,} relayed to {settings.ledger_topic}", as_json)
    if until_idle and not through:
        raise LedgerError(_CUT_SHORT)


def _open(settings: Settings, stopped: Callable[[], bool], *, create: bool, wait: bool) -> RecoveryLedger | None:
    """None if the command was stopped while it waited for the store."""
    from consumers.kafka.client.outages import Outages

    outages = Outages("store")
    while wait and not stopped():
        with outages.waited_out():
            return settings.open(create=create)
    return None if wait else settings.open(create=create)
