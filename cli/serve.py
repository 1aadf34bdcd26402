"""`rledger serve`."""

import webbrowser
from contextlib import suppress

import click

from cli.settings import Settings, pass_settings
from cli.terminal import warn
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
@pass_settings
def serve(settings: Settings, host: str, port: int) -> None:
    """Serve the HTTP API and the console."""
    run_server(settings.open(), host=host, port=port)


def run_server(ledger: RecoveryLedger, *, host: str = "127.0.0.1", port: int = 8080, browse: bool = False) -> None:
    from consumers.http.server import Server

    server = Server(ledger, host, port)
    warn(f"Serving {ledger.store.name} at {server.url}")
    if not server.needs_token:
        warn("The store has no tokens, so anyone on this machine may read and decide. See `rledger tokens`.")
    if browse:
        webbrowser.open(server.url)
    with suppress(KeyboardInterrupt):
        server.run()
