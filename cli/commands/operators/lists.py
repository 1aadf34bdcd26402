"""`rledger list`, `queue`, `blockers` and `dead-letters`."""

import sys
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import click
from msgspec import Struct
from msgspec.structs import astuple

from cli.output.evidence import print_differences
from cli.output.pasting import command
from cli.output.terminal import Failure, plain, print_json, print_table, print_wrapped, warn
from cli.settings import (
    Bound,
    Command,
    Settings,
    checked_period,
    csv_option,
    json_option,
    limit_option,
    now_option,
    only_one,
    pass_settings,
)
from consumers.blocker_decisions import BlockerCases, show_blocker, with_differences
from ledger.application import RecoveryLedger
from ledger.rules.verdict import STATES
from projections.case.packet import packet
from projections.queries import lists
from projections.queries.held_cases import HeldCase, common_errors, held_cases
from projections.queries.lists import Blocker, DeadLetterRow, Listed
from projections.queries.payloads import FieldFilter
from projections.queries.search import with_breach
from projections.render.csv import to_csv

_MOST_ERRORS = 5

owner_option = click.option("--owner", metavar="NAME", help="Only what this person or role holds now.")
workflow_option = click.option("--workflow", metavar="NAME", help="Only this workflow's.")


def list_options(function: Command) -> Command:
    return limit_option(json_option(csv_option(function)))


def _print_rows(
    rows: Sequence[Struct], kind: type[Struct], columns: str, empty: str, as_json: bool, as_csv: bool
) -> None:
    """JSON and CSV have every field. A table has `columns`, of which a narrow terminal may lose those marked `?`."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    if as_json:
        print_json(rows)
    elif as_csv:
        click.echo(to_csv(kind.__struct_fields__, map(astuple, rows)).encode(), nl=False)
    elif rows:
        names = columns.replace("?", "").split()
        spare = [name[:-1] for name in columns.split() if name.endswith("?")]
        print_table(names, ([getattr(row, name) for name in names] for row in rows), spare)
    else:
        click.echo(empty, err=True)


def _field_filters(ctx: click.Context, param: click.Parameter, typed: tuple[str, ...]) -> list[FieldFilter]:
    try:
        return list(map(FieldFilter, typed))
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("list")
@click.option("--state", type=click.Choice(STATES, case_sensitive=False), metavar="STATE", help=f"{', '.join(STATES)}.")
@click.option("--reason", metavar="REASON", help="Only those whose verdict has this reason.")
@owner_option
@workflow_option
@click.option("--reference", metavar="ID", help="Only those that a destination ever gave this reference.")
@click.option("--key", metavar="KEY", help="Only those that ever had this idempotency key.")
@click.option(
    "--destination", multiple=True, callback=only_one, metavar="NAME", help="Only those with a step that goes there."
)
@click.option(
    "--field",
    "fields",
    multiple=True,
    callback=_field_filters,
    metavar="NAME=VALUE",
    help="Only those in which a step's payload has this now. Give it once for each field.",
)
@click.option(
    "--breach", is_flag=False, flag_value="any", metavar="[NAME]", help="Only those with a breach, or this one."
)
@click.option(
    "--from", "start", type=Bound(), help="Only those whose last record is at or after this time or UTC date."
)
@click.option("--to", "end", type=Bound(), help="Only those whose first record is before this time or date.")
@click.option("--opened-from", type=Bound(), help="Only those that were opened at or after this time or UTC date.")
@click.option("--opened-to", type=Bound(), help="Only those that were opened before this time or date.")
@now_option
@list_options
@pass_settings
def list_actions(settings: Settings, /, now: datetime | None, as_json: bool, as_csv: bool, **filters: Any) -> None:
    """List actions, or find them by reference, key, workflow, destination, payload, breach or period."""
    period, breach = checked_period(filters.pop("start"), filters.pop("end")), filters.pop("breach")
    opened = checked_period(filters.pop("opened_from"), filters.pop("opened_to"), "--opened-")
    ledger = settings.open()
    among = None if breach is None else with_breach(ledger, None if breach == "any" else breach)
    rows = lists.list_actions(ledger, now or ledger.clock(), period=period, opened=opened, among=among, **filters)
    _print_rows(rows, Listed, "action state reason next? owner due?", "No action matches.", as_json, as_csv)


@click.command()
@owner_option
@workflow_option
@now_option
@list_options
@pass_settings
def queue(settings: Settings, /, now: datetime | None, as_json: bool, as_csv: bool, **filters: Any) -> None:
    """List the cases that someone must act on, most pressing first."""
    ledger = settings.open()
    rows = lists.queue(ledger, now or ledger.clock(), **filters)
    _print_rows(rows, Listed, "action reason next? owner due", "Nothing is waiting.", as_json, as_csv)


@click.group(invoke_without_command=True, subcommand_metavar="[show ID]")
@owner_option
@now_option
@list_options
@click.pass_context
def blockers(ctx: click.Context, /, now: datetime | None, as_json: bool, as_csv: bool, **filters: Any) -> None:
    """List the causes that hold up the queue, each with its owner and its number of cases."""
    if ctx.invoked_subcommand:
        _pass_options_down(ctx)
        return
    ledger = ctx.obj.open()
    print_blockers(lists.blockers(ledger, now or ledger.clock(), **filters), as_json, as_csv)


def _pass_options_down(ctx: click.Context) -> None:
    """Options given before a subcommand count as its own."""
    ctx.default_map = {"show": {name: value for name, value in ctx.params.items() if value}}


def print_blockers(rows: Sequence[Blocker], as_json: bool = False, as_csv: bool = False) -> None:
    _print_rows(rows, Blocker, "id count owner oldest? due", "Nothing is blocked.", as_json, as_csv)


@blockers.command("show")
@click.argument("blocker", metavar="ID")
@now_option
@json_option
@click.option("--csv", "as_csv", is_flag=True, help="Print the cases as CSV that is safe in a spreadsheet.")
@pass_settings
def blocker_cases(settings: Settings, blocker: str, now: datetime | None, as_json: bool, as_csv: bool) -> None:
    """List a blocker's cases, and the commands that decide them all."""
    ledger = settings.open()
    now = now or ledger.clock()
    shown = with_differences(ledger, show_blocker(ledger, blocker, now))
    if as_json and not as_csv:
        print_json(shown)
        return
    print_cases(shown, as_json, as_csv)
    if not as_csv:
        _print_advice(ledger, shown, now)


def print_cases(shown: BlockerCases, as_json: bool = False, as_csv: bool = False) -> None:
    _print_rows(shown.cases, Listed, "action step owner since? due", "", as_json, as_csv)
    if not as_csv:
        print_differences(shown.differences)
    warn_of_other_payloads(shown)


def warn_of_other_payloads(shown: BlockerCases) -> None:
    for action in shown.other_payloads:
        warn(f"In {action}, a rerun asked for another payload. See `rledger show` before you approve it.")


def _print_advice(ledger: RecoveryLedger, shown: BlockerCases, now: datetime) -> None:
    first = packet(ledger.case(shown.cases[0].action), ledger.contract_version(), now)
    click.echo()
    print_wrapped("", f"Cases: {len(shown.cases):,}. In the first, {first.why}.")
    held = held_cases(ledger, [case.action for case in shown.cases], now)
    _print_errors(list(held.values()), len(shown.cases))
    if first.state == "awaiting_approval":
        print_wrapped("", "An approval covers every step that a case has left, not only the one listed.", fg="yellow")
    click.secho("To decide them all, paste one. Add --dry-run to see each ruling first.", bold=True)
    if sum(case.suggests_new_key for case in held.values()) == len(shown.cases):
        click.secho("  # Suggested above:", dim=True)
        click.echo(
            "  " + command(ledger.store, "decide", ["retry"], **{"new-key": True}, blocker=shown.id, seen=shown.seen)
        )
    for choice in dict.fromkeys(offer.choice for offer in first.offers if offer.step in (None, first.step)):
        click.echo("  " + command(ledger.store, "decide", [choice], blocker=shown.id, seen=shown.seen))


def _print_errors(held: Sequence[HeldCase], count: int) -> None:
    errors = common_errors(held)
    if errors:
        click.secho("Errors" + (f", in {len(held):,} of the cases:" if len(held) < count else ":"), bold=True)
    for error, times in errors[:_MOST_ERRORS]:
        print_wrapped(f"  {times:,} x ", error if len(error) <= 300 else f"{error[:300]}...")
    if len(errors) > _MOST_ERRORS:
        click.echo(f"  and {len(errors) - _MOST_ERRORS:,} more")
    if new_keys := sum(case.suggests_new_key for case in held):
        why = "once the cause is mended, retry with --new-key. The destination may replay its answer to the old key."
        which = "" if new_keys == count else " `rledger show` says so in each such case."
        print_wrapped("", f"Suggested for {new_keys:,} of {count:,}: {why}{which}", fg="yellow")


@click.group("dead-letters", invoke_without_command=True, subcommand_metavar="[show ID]")
@list_options
@click.pass_context
def dead_letters(ctx: click.Context, /, limit: int | None, as_json: bool, as_csv: bool) -> None:
    """List what could not be read, with where it came from and why."""
    if ctx.invoked_subcommand:
        _pass_options_down(ctx)
        return
    rows = lists.dead_letters(ctx.obj.open(), limit=limit)
    _print_rows(rows, DeadLetterRow, "id origin action error", "There are no dead letters.", as_json, as_csv)


@dead_letters.command("show")
@click.argument("letter", metavar="ID")
@pass_settings
def dead_letter_bytes(settings: Settings, letter: str) -> None:
    """Print the bytes that were kept of a dead letter. A file or pipe gets them exactly, a terminal escaped."""
    ledger = settings.open()
    if (found := lists.dead_letter(ledger, letter)) is None:
        raise Failure(f"there is no dead letter {letter!r} in {ledger.store.name}; `rledger dead-letters` lists them")
    _, about, kept = found
    if len(kept) < about.size:
        click.echo(f"Only the first {len(kept):,} of its {about.size:,} bytes were kept.", err=True)
    if sys.stdout.isatty():
        click.echo("\n".join(map(plain, kept.decode(errors="backslashreplace").split("\n"))))
    else:
        click.echo(kept, nl=False)
