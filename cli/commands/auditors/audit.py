"""`rledger checkpoint`, `export` and `verify`."""

import json
import sys
from contextlib import closing
from typing import BinaryIO

import click

from cli.output.terminal import name_of, plain, plural, print_json, print_result, print_wrapped, progress
from cli.settings import Settings, json_option, pass_settings
from ledger.application import RecoveryLedger
from ledger.audit.chain import Chains
from ledger.audit.checkpoint import read_checkpoints
from ledger.audit.lines import Export, encode_line, line_of
from ledger.audit.sources import records_of, stored_records
from ledger.store import open_store
from projections.tables.write import Tables
from projections.verifying import Verification, verify_export, verify_store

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
@pass_settings
def export(settings: Settings, actions: tuple[str, ...]) -> None:
    """Write all records, or those of some actions, as JSON Lines."""
    output, on_terminal = sys.stdout.buffer, sys.stdout.isatty()
    with _open_untouched(settings) as ledger, ledger.store.reading() as tx:
        for record in records_of(tx, actions, ledger.store.name) if actions else stored_records(tx):
            line = encode_line(line_of(record, extract=bool(actions)))
            if on_terminal:  # In ASCII, so that nothing in it can act on the terminal.
                line = json.dumps(json.loads(line)).encode()
            output.write(line + b"\n")
    output.flush()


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


def _print_verification(result: Verification) -> None:
    if result.damage:
        click.echo(click.style("DAMAGED: ", fg="red", bold=True) + plain(result.damage.message))
        return
    click.echo(f"The hashes hold for {plural(result.records, 'record')} of {plural(result.actions, 'action')}.")
    if result.erased:
        more = len(result.erased) - _MOST_NAMED
        names = ", ".join(result.erased[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
        print_wrapped("Erased, so without bodies: ", names)
    if result.extract:
        click.echo("This is an extract. It cannot show that a case has no further records.")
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
