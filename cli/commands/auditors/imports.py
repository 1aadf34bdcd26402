"""`rledger import`."""

from contextlib import suppress
from datetime import datetime
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from msgspec import ValidationError, convert
from msgspec.structs import asdict

from cli.output.terminal import DONE_WITH_DEAD_LETTERS, plain, print_json, progress, warn
from cli.settings import Settings, json_option, now_option, pass_settings, system_user
from consumers.importers.facts import Options
from consumers.importers.files import ENGINES, read_runs
from consumers.importers.importing import Importer, ImportSummary
from ledger.application import RecoveryLedger
from ledger.errors import MissingStoreError
from ledger.rules.events.types import MAX_NAME, Name
from projections.opening import open_ledger

_HEADINGS = {
    "maybe_twice": "May have happened twice",
    "maybe_done": "May have happened, though the engine shows no success",
    "partly_done": "Did not finish, but some steps took effect",
    "unfinished": "Unfinished, with no effect in doubt",
    "running": "Still running",
}


def _name(ctx: click.Context, param: click.Parameter, value: str | None) -> str | None:
    try:
        return None if value is None else convert(value.encode().decode(), Name)
    except (ValidationError, UnicodeError):
        raise click.BadParameter(f"a name has 1 to {MAX_NAME} characters, and no control characters") from None


def _destinations(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str | None]:
    pairs = [value.rpartition("=") for value in values]
    if not all(step for step, _, _ in pairs):
        raise click.BadParameter("write it as STEP=NAME, such as charge=payments")
    return {step.strip(): _name(ctx, param, name.strip()) for step, _, name in pairs}


@click.command("import")
@click.argument("engine", type=click.Choice(list(ENGINES), case_sensitive=False))
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, readable=False), metavar="FILE…")
@click.option("--read-only", multiple=True, metavar="STEP", help="This step changes nothing, so a retry is harmless.")
@click.option(
    "--destination",
    "destinations",
    multiple=True,
    metavar="STEP=NAME",
    callback=_destinations,
    help="This step writes to that destination of the contract.",
)
@click.option("--keyed", multiple=True, metavar="STEP", help="All attempts of this step send one idempotency key.")
@click.option("--workflow", metavar="NAME", callback=_name, help="Record the runs under this workflow.")
@click.option("--dry-run", is_flag=True, help="Give the summary and store nothing.")
@json_option
@now_option
@pass_settings
def import_(
    settings: Settings,
    engine: str,
    files: tuple[Path, ...],
    read_only: tuple[str, ...],
    destinations: dict[str, str],
    keyed: tuple[str, ...],
    workflow: str | None,
    dry_run: bool,
    as_json: bool,
    now: datetime | None,
) -> None:
    """Find possible duplicates in an engine's histories.

    Records each run as an action, and says which may have done something twice and which "failed" runs may have
    succeeded. A FILE may be a folder. STEP is an activity's type or a state's name, or a pattern such as 'get_*';
    those options can be repeated.
    """
    runs, errors = read_runs(engine, files)
    summary = ImportSummary()
    if runs:
        options = Options(read_only=read_only, keyed=keyed, destinations=destinations, workflow=workflow)
        ledger = _ledger_for_dry_run(settings) if dry_run else settings.open(create=True)
        importer = Importer(ledger, options, principal=system_user(), dry_run=dry_run, now=now)
        with progress("Importing", len(runs)) as advance:
            summary = importer.run(runs, advance)
    if as_json:
        lists = {"actions": summary.actions, "concerns": summary.concerns, "warnings": summary.warnings}
        print_json({**asdict(summary.counts), **lists, "errors": errors, "dry_run": dry_run})
    elif runs:
        _print(summary, dry_run)
    for message in (*summary.warnings, *(f"Not imported: {error}" for error in errors)):
        warn(message)
    if errors or summary.counts.dead_letters:
        raise click.exceptions.Exit(1 if errors else DONE_WITH_DEAD_LETTERS)


def _ledger_for_dry_run(settings: Settings) -> RecoveryLedger:
    """A dry run goes by the store's contract and records if there is a store, and must not create one."""
    with suppress(MissingStoreError):
        return settings.open()
    context = click.get_current_context()
    ledger = open_ledger(str(Path(context.with_resource(TemporaryDirectory()), "dry-run.db")), create=True)
    context.call_on_close(ledger.close)
    return ledger


def _print(summary: ImportSummary, dry_run: bool) -> None:
    for kind, group in groupby(summary.concerns, key=lambda concern: concern.kind):
        concerns = list(group)
        click.secho(f"{_HEADINGS[kind]} ({len({concern.action for concern in concerns}):,})", bold=True)
        for (action, file), own in groupby(concerns, key=lambda concern: (concern.action, concern.file)):
            click.echo(f"  {plain(action)}  ({plain(file)})")
            for concern in own:
                click.echo(f"    {plain(concern.text)}")
        click.echo()
    counts, flagged = summary.counts, len({concern.action for concern in summary.concerns})
    click.echo(f"Actions: {len(summary.actions):,}, of which {flagged:,} to look at.")
    dead = f", {counts.dead_letters:,} dead letters" if counts.dead_letters else ""
    click.echo(f"Events: {counts.recorded:,} new, {counts.duplicates:,} already held{dead}.")
    if dry_run:
        click.echo("Dry run: nothing was stored.")
    elif flagged:
        click.echo("`rledger show ACTION` gives the evidence and the choices.")
