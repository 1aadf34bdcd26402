"""`rledger serve`."""

import webbrowser
from contextlib import nullcontext, suppress

import click

from cli.alerts import alert_options, sending_alerts
from cli.settings import Settings, pass_settings
from cli.terminal import warn
from consumers.alerts.webhook import Webhook
from ledger.application import RecoveryLedger


@click.command()
@click.option(
    "--host",
    envvar="RLEDGER_HOST",
    default="127.0.0.1",
    show_default=True,
    show_envvar=True,
    help="The address to listen on. Any but loopback needs tokens.",
)
@click.option(
    "--port",
    envvar="RLEDGER_PORT",
    type=click.IntRange(0, 65535),
    default=8080,
    show_default=True,
    show_envvar=True,
    help="0 takes a free one.",
)
@alert_options
@pass_settings
def serve(settings: Settings, host: str, port: int, webhook: Webhook | None) -> None:
    """Serve the HTTP API and the console, and send alerts if a webhook is set."""
    run_server(settings.open(), host=host, port=port, webhook=webhook)


def run_server(
    ledger: RecoveryLedger,
    *,
    host: str = "127.0.0.1",
    port: int = 8080,
    browse: bool = False,
    webhook: Webhook | None = None,
) -> None:
    from consumers.http.server import Server

    server = Server(ledger, host, port)
    warn(f"Serving {ledger.store.name} at {server.url}")
    if not server.needs_token:
        warn("The store has no tokens, so anyone on this machine may read and decide. See `rledger tokens`.")
    if browse:
        webbrowser.open(server.url)
    if webhook:
        webhook.console = webhook.console or server.url
    with suppress(KeyboardInterrupt), sending_alerts(ledger, webhook) if webhook else nullcontext():
        server.run()
