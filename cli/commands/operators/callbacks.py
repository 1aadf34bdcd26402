"""`rledger callbacks`."""

import click

from cli.output.evidence import warn_of_waiting_reversals
from cli.output.terminal import print_json, print_table
from cli.settings import Settings, json_option, limit_option, pass_settings
from projections.queries.callbacks import WaitingCallback, waiting_callbacks
from projections.queries.waiting_reversals import count_waiting_reversals

_COLUMNS = ("id", "received", "destination", "key", "reference", "result")


@click.command()
@limit_option
@json_option
@pass_settings
def callbacks(settings: Settings, limit: int | None, as_json: bool) -> None:
    """List the providers' callbacks that match no step yet, or that match several."""
    ledger = settings.open()
    rows = waiting_callbacks(ledger, limit)
    if as_json:
        print_json(rows)
    elif rows:
        print_table(
            (*_COLUMNS, "matches"), ([*(getattr(row, name) for name in _COLUMNS), _matches(row)] for row in rows)
        )
        warn_of_waiting_reversals(count_waiting_reversals(ledger))
    else:
        click.echo("No callback waits.", err=True)


def _matches(row: WaitingCallback) -> str:
    return ", ".join(f"{each.action} ({each.step or 'erased'})" for each in row.matches) or "no step"
