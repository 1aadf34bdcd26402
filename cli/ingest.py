"""`rledger ingest`."""

from typing import BinaryIO

import click

from cli.settings import Settings, json_option, pass_settings, system_user
from cli.terminal import DONE_WITH_DEAD_LETTERS, print_json
from consumers.files import batches, deliveries
from ledger.intake import Counts


def report_counts(counts: Counts, as_json: bool) -> None:
    """Prints what became of the events, and ends with the exit status that goes with it."""
    if as_json:
        print_json(counts)
    else:
        click.echo(
            f"{counts.recorded:,} recorded ({counts.refused:,} refused), {counts.duplicates:,} duplicates, "
            f"{counts.dead_letters:,} dead letters"
        )
    if counts.dead_letters:
        raise click.exceptions.Exit(DONE_WITH_DEAD_LETTERS)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.File("rb"), metavar="FILE…")
@json_option
@pass_settings
def ingest(settings: Settings, files: tuple[BinaryIO, ...], as_json: bool) -> None:
    """Record the events in files. `-` is standard input."""
    ledger, counts = settings.open(create=True), Counts()
    for file in files:
        for batch in batches(deliveries(file, click.format_filename(file.name), system_user())):
            counts.add(ledger.record(batch))
    report_counts(counts, as_json)
