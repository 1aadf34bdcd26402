"""`rledger ingest`."""

import os
from typing import IO, BinaryIO, cast

import click

from cli.output.terminal import DONE_WITH_DEAD_LETTERS, name_of, print_result, progress, warn
from cli.settings import Settings, json_option, pass_settings, system_user
from consumers.files.read import Deliveries, batches
from ledger.application import RecoveryLedger
from ledger.intake import Counts
from ledger.rules.entry import DEAD_LETTER

MOST_NAMED = 10
files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(exists=True, dir_okay=False, allow_dash=True), metavar="FILE…"
)


def report_counts(counts: Counts, as_json: bool) -> None:
    """Prints what became of the events, and ends with the exit status that goes with it."""
    print_result(counts, counts_text(counts), as_json)
    if counts.dead_letters:
        raise click.exceptions.Exit(DONE_WITH_DEAD_LETTERS)


def counts_text(counts: Counts) -> str:
    dropped = f", {counts.dropped:,} dropped because their action is erased" if counts.dropped else ""
    return (
        f"{counts.recorded:,} recorded ({counts.refused:,} refused), "
        f"{counts.duplicates:,} duplicate{'s' * (counts.duplicates != 1)}, "
        f"{counts.dead_letters:,} dead letter{'s' * (counts.dead_letters != 1)}{dropped}"
    )


@click.command()
@files_argument
@json_option
@pass_settings
def ingest(settings: Settings, files: tuple[str, ...], as_json: bool) -> None:
    """Record the events in files: JSON Lines, arrays or objects. `-` is standard input.

    It is safe to run again, also after a crash: an event that is already recorded counts as a duplicate.
    """
    ledger, counts = settings.open(create=True), Counts()
    for path in files:
        with click.open_file(path, "rb") as file:
            record_file(ledger, file, name_of(path), counts, os.path.getsize(path) if path != "-" else 0)
    if counts.dead_letters > MOST_NAMED:
        warn(f"And {counts.dead_letters - MOST_NAMED:,} more; `rledger dead-letters` lists them all.")
    report_counts(counts, as_json)


def record_file(ledger: RecoveryLedger, file: IO[bytes], name: str, counts: Counts, size: int = 0) -> None:
    stream, done = Deliveries(cast(BinaryIO, file), name, system_user()), 0
    with progress(name, size or None, in_bytes=True) as advance:
        for batch in batches(stream):
            outcomes = [each for turn, _ in ledger.record_in_turns(batch) for each in turn]
            dead = [
                (each, outcome) for each, outcome in zip(batch, outcomes, strict=True) if outcome.ruling == DEAD_LETTER
            ]
            for delivery, outcome in dead[: max(MOST_NAMED - counts.dead_letters, 0)]:
                halts = f"; it holds {outcome.action}" if outcome.action else ""
                warn(f"Dead letter at {delivery.origin}: {outcome.why}{halts}")
            counts.add(outcomes)
            advance(stream.bytes_read - done)
            done = stream.bytes_read
    if not done:
        warn(f"{name} holds no events.")
