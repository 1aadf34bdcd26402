"""`rledger rebuild`."""

import click

from cli.output.terminal import print_result, progress
from cli.settings import Settings, json_option, pass_settings


@click.command()
@json_option
@pass_settings
def rebuild(settings: Settings, as_json: bool) -> None:
    """Make the lists, the queue and the metrics again from the records alone. Writers go on meanwhile."""
    ledger = settings.open()
    with ledger.store.reading() as tx:
        total = tx.last_seq()
    with progress("Rebuilding", total) as advance:
        count = ledger.rebuild(advance)
    print_result({"records": count}, f"Rebuilt the projections from {count:,} records.", as_json)
