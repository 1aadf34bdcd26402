"""`rledger checkpoint`, `export` and `verify`."""

import json
import sys
from contextlib import closing
from datetime import datetime
from typing import BinaryIO

import click

from cli.output.terminal import name_of, plain, plural, print_json, print_result, print_wrapped, progress, warn
from cli.settings import Bound, Settings, checked_period, json_option, pass_settings
from ledger.application import RecoveryLedger
from ledger.audit.chain import Chains
from ledger.audit.checkpoint import read_checkpoints
from ledger.audit.lines import Export, encode_line, line_of
from ledger.audit.sources import records_of, records_of_period, stored_records
from ledger.store import open_store
from projections.tables.write import Tables
from projections.verifying import Extent, Verification, verify_export, verify_store

_MOST_NAMED = 10


def _open_untouched(settings: Settings) -> closing[RecoveryLedger]:
    """Unlike `settings.open`, this never rebuilds the projections. An audit must not change what it checks."""
    return closing(RecoveryLedger(open_store(settings.store), Tables()))


@click.command()
@json_option
@pass_settings
def checkpoint(settings: Settings, as_json: bool) -> None:
    """Print a count and a digest of all records, to keep outside the store."""
    chains = Chains()
    with _open_untouched(settings) as ledger, ledger.store.reading() as tx, progress("Reading") as advance:
        for _ in chains.checked(stored_records(tx)):
            advance(1)
    print_result(chains.checkpoint(), str(chains.checkpoint()), as_json)


@click.command()
@click.argument("actions", nargs=-1, metavar="[ACTION…]")
@click.option("--from", "start", type=Bound(), help="Only the cases with a record at or after this time or UTC date.")
@click.option("--to", "end", type=Bound(), help="Only the cases with a record before this time or date.")
@pass_settings
def export(settings: Settings, actions: tuple[str, ...], start: datetime | None, end: datetime | None) -> None:
    """Write all records, or those of some actions or of a period, as JSON Lines.

    A period gives the whole of each case that has a record in it, and the contracts. Only an export of all records
    can be restored.
    """
    has_period = any(checked_period(start, end))
    if actions and has_period:
        raise click.UsageError("Give actions or a period, not both.")
    output, on_terminal = sys.stdout.buffer, sys.stdout.isatty()
    with _open_untouched(settings) as ledger, ledger.store.reading() as tx:
        if has_period:
            chosen = records_of_period(tx, start, end, ledger.store.name)
        else:
            chosen = records_of(tx, actions, ledger.store.name) if actions else stored_records(tx)
        for record in chosen:
            line = encode_line(line_of(record, extract=has_period or bool(actions)))
            if on_terminal:  # In ASCII, so that nothing in it can act on the terminal.
                line = json.dumps(json.loads(line)).encode()
            output.write(line + b"\n")
    output.flush()
    if has_period:
        warn("This is an extract, and no backup: `rledger verify` checks it, and `rledger restore` refuses it.")


@click.command()
@click.argument("file", required=False, type=click.File("rb"), metavar="[EXPORT]")
@click.option("--checkpoint", "kept", multiple=True, type=click.File("rb"), metavar="FILE", help="Earlier checkpoints.")
@json_option
@pass_settings
def verify(settings: Settings, file: BinaryIO | None, kept: tuple[BinaryIO, ...], as_json: bool) -> None:
    """Check that no record was changed: in the store, or in an export, which needs no store."""
    checkpoints = [each for one in kept for each in read_checkpoints(one, name_of(one))]
    with progress("Verifying") as advance:
        if file:
            result = verify_export(Export(file, name_of(file)), checkpoints, advance)
        else:
            with _open_untouched(settings) as ledger:
                result = verify_store(ledger, checkpoints, advance)
    if as_json:
        print_json(result)
    else:
        _print_verification(result)
        if result.passed and not file and result.projections is None:
            click.echo("The projections were not compared: another version made them, and they are due to be rebuilt.")
    if not result.passed:
        raise click.exceptions.Exit(1)


def _print_extent(extent: Extent) -> None:
    click.echo("This is an extract. It cannot show that a case has no further records, or that no case is left out.")
    if extent.first:
        click.echo(f"Its cases' records are dated from {plain(extent.first)} to {plain(extent.last)}.")
    if extent.contracts < extent.contracts_needed:
        click.echo(f"It lacks contract {extent.contracts_needed}, under which some of them were recorded.")
    elif extent.contracts_needed:
        click.echo("It has each contract under which they were recorded.")


def _print_verification(result: Verification) -> None:
    if result.damage:
        click.echo(click.style("DAMAGED: ", fg="red", bold=True) + plain(result.damage.message))
        return
    click.echo(f"The hashes hold for {plural(result.records, 'record')} of {plural(result.actions, 'action')}.")
    if result.erased:
        more = len(result.erased) - _MOST_NAMED
        names = ", ".join(result.erased[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
        print_wrapped("Erased, so without bodies: ", names)
    if result.extent:
        _print_extent(result.extent)
    elif result.checkpoint is None:
        click.echo("Without --checkpoint, a cut tail or a rewrite with new hashes would not show.")
    else:
        later = result.records - result.checkpoint
        click.echo(f"The checkpoint of {plural(result.checkpoint, 'record')} matches; {later:,} came after it.")
    differs = click.style("DIFFERS: ", fg="red", bold=True)
    for each in result.projections or ():
        click.echo(differs + plain(f"the projection {each.table}: {each.message}"))
    if result.projections:
        click.echo("`rledger rebuild` makes them again.")
    elif result.projections is not None:
        click.echo("The projections match the records.")
