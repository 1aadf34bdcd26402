"""`rledger ingest`."""

import os
from collections.abc import Callable, Sequence
from typing import IO, BinaryIO, cast

import click

from cli.output.dry_run import print_dry_run
from cli.output.terminal import DONE_WITH_DEAD_LETTERS, name_of, print_result, progress, warn
from cli.settings import Settings, json_option, pass_settings, system_user
from consumers.files.read import Deliveries, batches
from ledger.application import RecoveryLedger
from ledger.intake import Counts, Delivery, Outcome
from ledger.rules.entry import DEAD_LETTER
from projections.dry_run import dry_run

Noting = Callable[[Sequence[Delivery], Sequence[Outcome]], None]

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
    dropped = f", {counts.dropped:,} dropped because of an erasure" if counts.dropped else ""
    waiting = f"; {counts.waiting:,} callback{'s wait' if counts.waiting != 1 else ' waits'}" if counts.waiting else ""
    return (
        f"{counts.recorded:,} recorded ({counts.refused:,} refused), "
        f"{counts.duplicates:,} duplicate{'s' * (counts.duplicates != 1)}, "
        f"{counts.dead_letters:,} dead letter{'s' * (counts.dead_letters != 1)}{dropped}{waiting}"
    )


@click.command()
@files_argument
@click.option("--dry-run", "is_dry", is_flag=True, help="Record nothing, and say where the actions would then stand.")
@json_option
@pass_settings
def ingest(settings: Settings, files: tuple[str, ...], is_dry: bool, as_json: bool) -> None:
    """Record the events in files: JSON Lines, arrays or objects. `-` is standard input.

    It is safe to run again, also after a crash: an event that is already recorded counts as a duplicate.
    """
    if is_dry:
        _try_files(settings.store, files, as_json)
        return
    counts = _record_files(settings.open(create=True), files)
    if counts.dead_letters > MOST_NAMED:
        warn(f"And {counts.dead_letters - MOST_NAMED:,} more; `rledger dead-letters` lists them all.")
    report_counts(counts, as_json)


def _try_files(store: str, files: Sequence[str], as_json: bool) -> None:
    with dry_run(store) as run:
        if not run.has_store:
            warn("There is no store, so this is what a new one would do. If you have one, check --store.")
        counts = _record_files(run.ledger, files, run.note)
        print_dry_run(run, counts, counts_text(counts), as_json)
    if counts.dead_letters:
        raise click.exceptions.Exit(DONE_WITH_DEAD_LETTERS)


def _record_files(ledger: RecoveryLedger, files: Sequence[str], note: Noting | None = None) -> Counts:
    counts = Counts()
    for path in files:
        with click.open_file(path, "rb") as file:
            record_file(ledger, file, name_of(path), counts, os.path.getsize(path) if path != "-" else 0, note)
    return counts


def record_file(
    ledger: RecoveryLedger, file: IO[bytes], name: str, counts: Counts, size: int = 0, note: Noting | None = None
) -> None:
    """`note` is given each batch with its answers. Without it, the first dead letters are named as they come."""
    stream, done = Deliveries(cast(BinaryIO, file), name, system_user()), 0
    with progress(name, size or None, in_bytes=True) as advance:
        for batch in batches(stream):
            outcomes = [each for turn, _ in ledger.record_in_turns(batch) for each in turn]
            if note:
                note(batch, outcomes)
            else:
                _name_dead_letters(batch, outcomes, max(MOST_NAMED - counts.dead_letters, 0))
            counts.add(outcomes)
            advance(stream.bytes_read - done)
            done = stream.bytes_read
    if not done:
        warn(f"{name} holds no events.")


def _name_dead_letters(batch: Sequence[Delivery], outcomes: Sequence[Outcome], most: int) -> None:
    dead = [(each, outcome) for each, outcome in zip(batch, outcomes, strict=True) if outcome.ruling == DEAD_LETTER]
    for delivery, outcome in dead[:most]:
        halts = f"; it holds {outcome.action}" if outcome.action else ""
        warn(f"Dead letter at {delivery.origin}: {outcome.why}{halts}")
