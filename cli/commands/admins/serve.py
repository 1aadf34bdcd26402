"""`rledger serve`."""

from __future__ import annotations

import logging
import signal
import sys
import webbrowser
from contextlib import nullcontext
from functools import partial
from threading import Thread
from typing import TYPE_CHECKING

import click

from cli.commands.admins.alerts import alert_options
from cli.kafka_settings import cluster_of
from cli.output.terminal import warn
from cli.settings import Settings, env_option, pass_settings
from consumers.alerts.webhook import Webhook
from ledger.application import RecoveryLedger
from ledger.errors import LedgerError

if TYPE_CHECKING:
    from consumers.http.service import KafkaStatus
    from consumers.kafka.client.cluster import Cluster
    from consumers.kafka.status import PartitionLag


@click.command()
@env_option("--host", default="127.0.0.1", help="The address to listen on. Any but loopback needs tokens.")
@env_option("--port", type=click.IntRange(0, 65535), default=8080, help="0 takes a free one.")
@alert_options
@pass_settings
def serve(settings: Settings, host: str, port: int, webhook: Webhook | None) -> None:
    """Serve the HTTP API and the console, and send alerts if a webhook is set."""
    ledger = settings.open()
    kafka = partial(_kafka_status, ledger, cluster_of(settings)) if settings.kafka else None
    run_server(ledger, host=host, port=port, webhook=webhook, kafka=kafka)


def _kafka_status(ledger: RecoveryLedger, cluster: Cluster) -> tuple[list[PartitionLag] | None, int | None]:
    from consumers.kafka.status import lag_and_backlog

    try:
        return lag_and_backlog(ledger, cluster)
    except LedgerError as error:  # Still serve the other metrics, which matter most while Kafka is down.
        logging.getLogger("rledger.http").warning("kafka_unavailable", extra={"error": str(error)})
        return None, None


def run_server(
    ledger: RecoveryLedger,
    *,
    host: str = "127.0.0.1",
    port: int = 8080,
    browse: bool = False,
    webhook: Webhook | None = None,
    kafka: KafkaStatus | None = None,
) -> None:
    from cli.output.logs import start_logging
    from consumers.alerts.loop import alerting
    from consumers.server.listen import Server

    start_logging()
    ledger.store.keep_watch()
    # A permit gives up Python's lock dozens of times. Beside a thread that is busy with a report or a bulk decision,
    # it would wait for the default 5 ms each time.
    sys.setswitchinterval(0.0005)
    ledger.refresh_in_background()
    server = Server(ledger, host, port, kafka=kafka)
    # uvicorn raises the signal again once it has stopped. These handlers keep that from cutting our shutdown short.
    for number in (signal.SIGINT, signal.SIGTERM):
        before = signal.signal(number, lambda *_: server.stop())
        click.get_current_context().call_on_close(partial(signal.signal, number, before))
    warn(f"Serving {ledger.store.name} at {server.url}")
    if not server.needs_token:
        warn("The store has no tokens, so anyone on this machine may read and decide. See `rledger tokens`.")
    if browse:
        # In a thread, because opening some browsers returns only when they are closed.
        Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    if webhook:
        webhook.console = webhook.console or server.url
    with alerting(ledger, webhook) if webhook else nullcontext():
        server.run()
