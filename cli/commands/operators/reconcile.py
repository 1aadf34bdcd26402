"""`rledger reconcile`."""

import os
import sys
from collections.abc import Callable
from datetime import datetime
from typing import IO, Any, get_args

import click

from cli.commands.operators.reconciliation import print_reconciliation
from cli.output.terminal import Failure, name_of, plain, print_json, progress, warn
from cli.settings import (
    Bound,
    Settings,
    csv_option,
    default_actor_option,
    json_option,
    only_one,
    pass_settings,
    system_user,
)
from consumers.reconciling import recording
from consumers.reconciling.results import Reconciliation
from consumers.reconciling.survey import Survey, options_of
from consumers.reconciling.wording import items_csv, what_follows
from ledger.rules.contract.statement import RowStatus, StatementOptions
from ledger.rules.statements.rows import Statement, StatementError
from ledger.rules.statements.tally import Claim

Decorator = Callable[[Callable[..., None]], Callable[..., None]]


def _column(flag: str, text: str) -> Decorator:
    return click.option(f"--{flag}", metavar="COLUMN", multiple=True, callback=only_one, help=text)


def _one_of(flag: str, words: tuple[str, ...], text: str) -> Decorator:
    return click.option(f"--{flag}", type=click.Choice(words, case_sensitive=False), help=text)


def _pairs(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    pairs: dict[str, str] = {}
    for value in values:
        name, _, other = (part.strip() for part in value.partition("="))
        if not (name and other):
            raise click.BadParameter(f"write {param.metavar}, not {value!r}")
        if pairs.setdefault(name, other) != other:
            raise click.BadParameter(f"{name!r} is given twice")
    return pairs or None


def _statuses(ctx: click.Context, param: click.Parameter, values: tuple[str, ...]) -> dict[str, str] | None:
    means = {word: status.lower() for word, status in (_pairs(ctx, param, values) or {}).items()}
    if unknown := [status for status in means.values() if status not in get_args(RowStatus)]:
        raise click.BadParameter(f"{unknown[0]!r} is not one of {', '.join(get_args(RowStatus))}")
    return means or None


@click.command()
@click.argument("file", type=click.File("rb"))
@click.option("--destination", required=True, metavar="NAME", help="Whose statement it is.")
@_column("key", "The column with our idempotency key.")
@_column("reference", "The column with the destination's own ID.")
@click.option(
    "--compare",
    metavar="FIELD=COLUMN",
    multiple=True,
    callback=_pairs,
    help="A payload field that must agree with a column. Repeatable.",
)
@click.option("--from", "start", metavar="DATE", help="The first day that the statement covers, or a time with a zone.")
@click.option("--to", "end", metavar="DATE", help="The first day that it does not cover, or a time with a zone.")
@click.option(
    "--complete",
    is_flag=True,
    help="You vouch that it has every payment of that period. Steps in doubt may then be ruled out, and sent again.",
)
@default_actor_option("Who vouches for it.  [default: the system's user]")
@click.option("--dry-run", is_flag=True, help="Say what would follow, and record nothing.")
@click.option("--yes", is_flag=True, help="At a terminal, do not ask first.")
@_one_of("unexplained", ("open", "list"), "Open a case for each row that no step explains, or only list them.")
@_one_of(
    "direction", ("debit", "credit", "both"), "Which way the steps' money goes. A row the other way is a reversal."
)
@_one_of("minor-units", ("payload", "statement", "neither"), "Which side alone counts in cents, or the like.")
@click.option("--trust-file", is_flag=True, help="Go on despite odd or missing payments, or an unclear period.")
@_column("amount", "The amount. This and the next six are usually found by their names.")
@_column("debit", "The amount of a debit, where credits have another column.")
@_column("credit", "The amount of a credit.")
@_column("currency", "The currency.")
@_column("date", "The day of booking.")
@_column("status", "Whether a row is booked, pending, failed or reversed.")
@_column("balance", "The running balance.")
@click.option(
    "--status-means",
    metavar="WORD=STATUS",
    multiple=True,
    callback=_statuses,
    help="What a word in the status column means. Repeatable.",
)
@click.option("--sheet", metavar="NAME", help="A workbook's sheet.")
@click.option("--encoding", metavar="NAME", help="A text file's encoding, such as cp1252.")
@click.option("--separator", metavar="CHARACTER", help="What stands between its cells.")
@_one_of("decimal", (".", ","), "The decimal mark.")
@_one_of("date-order", ("dmy", "mdy"), "How to read a date such as 05/03/2026.")
@json_option
@csv_option
@pass_settings
def reconcile(
    settings: Settings,
    /,
    file: IO[bytes],
    destination: str,
    start: str | None,
    end: str | None,
    complete: bool,
    trust_file: bool,
    actor: str,
    dry_run: bool,
    yes: bool,
    as_json: bool,
    as_csv: bool,
    **options: Any,
) -> None:
    """Check a statement (CSV, Excel or camt) against the steps that went to a destination, and record what it shows.

    Running the same or an overlapping statement again adds nothing. Options about the file can be kept in the
    contract, under [destinations.NAME.statement].
    """
    if as_json and as_csv:
        raise click.UsageError("Give either --json or --csv.")
    claim, ledger = _claim(start, end, complete, trust_file), settings.open()
    try:
        merged = options_of(ledger, destination, {name: value for name, value in options.items() if value is not None})
        survey = Survey(ledger, _read(file, merged), destination, merged, claim, actor.strip())
        with progress("Checking", len(survey.statement.rows)) as advance:
            survey.run(advance)
    except StatementError as error:
        raise Failure(f"{name_of(file)}: {error}. Nothing was recorded") from None
    ask = sys.stdin.isatty() and not yes and bool(survey.tasks)
    if dry_run or ask:
        with progress("Rehearsing", len(survey.tasks)) as advance:
            recording.rehearse(survey, system_user(), advance)
    if not dry_run:
        if ask and (preview := survey.result(dry_run=True)).recorded:
            click.confirm("\n".join([*map(plain, what_follows(preview)), "Record this?"]), abort=True, err=True)
        with progress("Recording", len(survey.tasks)) as advance:
            recording.record(survey, system_user(), advance)
    _report(survey.result(dry_run=dry_run), as_json, as_csv)


def _claim(start: str | None, end: str | None, complete: bool, trusted: bool) -> Claim:
    if start is None or end is None:
        if complete or start or end:
            raise click.UsageError("Give the statement's period with both --from and --to.")
        return Claim(trusted=trusted)
    bounds = [_in_own_zone(start), _in_own_zone(end)]
    if bounds[0] >= bounds[1]:
        raise click.UsageError("--to must be later than --from. It is the first day that is not covered.")
    return Claim(start=bounds[0], end=bounds[1], start_has_zone=":" in start, complete=complete, trusted=trusted)


def _in_own_zone(bound: str) -> datetime:
    """The zone says on which of the destination's days the period begins and ends."""
    in_utc = Bound().convert(bound, None, click.get_current_context())
    return in_utc.astimezone(datetime.fromisoformat(bound.upper()).tzinfo) if ":" in bound else in_utc


def _read(file: IO[bytes], options: StatementOptions) -> Statement:
    from consumers.statements.read import MAX_STATEMENT_BYTES, read_statement, require_size

    if os.path.isfile(name := name_of(file)):
        require_size(os.path.getsize(name))
    return read_statement(file.read(MAX_STATEMENT_BYTES + 1), os.path.basename(name), options)


def _report(result: Reconciliation, as_json: bool, as_csv: bool) -> None:
    if as_json:
        print_json(result)
    elif as_csv:
        click.echo(items_csv(result).encode(), nl=False)
        for line in what_follows(result):
            warn(line)
    else:
        print_reconciliation(result)
