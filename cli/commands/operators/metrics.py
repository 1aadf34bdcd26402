"""`rledger metrics`, `check` and `report`."""

from datetime import datetime
from pathlib import Path

import click

from cli.output.saving import save
from cli.output.terminal import plain, print_json, print_table, print_wrapped, warn
from cli.settings import Bound, Command, Settings, csv_option, json_option, now_option, pass_settings
from projections.metrics.causes import Cause, Causes, causes_to_show
from projections.metrics.describe import flattened, listed, sections
from projections.metrics.figures import duration, number, percent
from projections.metrics.gate import Check, gate
from projections.metrics.history import GROUPINGS, Window, read_history
from projections.metrics.measures import Measures, Metrics, measure
from projections.queries.lists import blockers
from projections.render.csv import to_csv

_CASES_SHOWN = 20


def window_options(function: Command) -> Command:
    since = "From this time or UTC date on. Default: the first record."
    until = "Up to this time or date, which is left out. Default: all history."
    start = click.option("--from", "start", type=Bound(), help=since)
    end = click.option("--to", "end", type=Bound(), help=until)
    return start(end(now_option(function)))


def _checked_window(start: datetime | None, end: datetime | None) -> Window:
    if start and end and start >= end:
        raise click.UsageError("--from must be before --to.")
    return Window.between(start, end)


@click.command()
@window_options
@click.option("--by", type=click.Choice(GROUPINGS, case_sensitive=False), help="Also measure each group.")
@json_option
@csv_option
@pass_settings
def metrics(
    settings: Settings,
    start: datetime | None,
    end: datetime | None,
    now: datetime | None,
    by: str | None,
    as_json: bool,
    as_csv: bool,
) -> None:
    """Measure the exception path: its load, speed and safety. Nothing ranks people."""
    if as_json and as_csv:
        raise click.UsageError("Give --json or --csv, not both.")
    _checked_window(start, end)
    ledger = settings.open()
    now = now or ledger.clock()
    measured = measure(ledger, now, start=start, end=end, by=by)
    if as_json:
        print_json(measured)
    elif as_csv:
        click.echo(to_csv(("group", "metric", "value"), flattened(measured)).encode(), nl=False)
    else:
        _print_metrics(measured, causes_to_show(blockers(ledger, now), measured.patterns))


def _print_metrics(measured: Metrics, causes: Causes) -> None:
    days = f"{number(measured.days)} day{'' if measured.days == 1 else 's'}"
    click.echo(f"{plain(measured.start)} to {plain(measured.end)}; rates are over {days}")
    for heading, rows in sections(measured).items():
        click.secho(f"\n{heading}", bold=True)
        for row in rows:
            print_wrapped(f"  {row.name:<18}{row.value:>12}{'  ' if row.detail else ''}", row.detail, dim=True)
    if causes.shown:
        left_out = causes.more_open + causes.more_cleared
        more = f" ({left_out:,} more are not shown, of which {causes.more_open:,} are open)" if left_out else ""
        click.secho(f"\nCauses, the most pressing first{more}", bold=True)
        headings = ("cause", "episodes", "open now", "waited", "effect", "labels", "amended")
        print_table(headings, map(_cause_row, causes.shown), spare=("amended", "labels", "effect"))
    if measured.by:
        click.secho(f"\nBy {measured.by}", bold=True)
        columns = (measured.by, "actions", "reviewed", "reviews/day", "hours/day", "backlog", "oldest", "to decide")
        print_table(columns, ((name, *_group_row(group)) for name, group in measured.groups.items()))


def _cause_row(cause: Cause) -> tuple[object, ...]:
    if (it := cause.pattern) is None:
        return (cause.id, 0, cause.waiting, None, None, None, None)
    return (cause.id, it.episodes, cause.waiting, duration(it.seconds), it.effect, _top(it.labels), _top(it.amended))


def _top(counts: dict[str, int]) -> str | None:
    return listed(counts, 2) or None


def _group_row(m: Measures) -> tuple[object, ...]:
    load = (percent(m.review_rate), number(m.reviews_per_day), number(m.staff_hours_per_day))
    return (m.actions, *load, m.backlog, duration(m.oldest_open_seconds), duration(m.time_to_decision.p50))


@click.command()
@window_options
@json_option
@pass_settings
def check(
    settings: Settings, start: datetime | None, end: datetime | None, now: datetime | None, as_json: bool
) -> None:
    """Run the release gate. It names the cases at fault, and exits 1 if a check fails."""
    window, ledger = _checked_window(start, end), settings.open()
    result = gate(read_history(ledger, now or ledger.clock()), window)
    if as_json:
        print_json(result)
    else:
        for each in result.checks:
            _print_check(each)
        for advice in result.advice:
            print_wrapped("note  ", advice)
    if not result.passed:
        raise click.exceptions.Exit(1)


def _print_check(result: Check) -> None:
    mark = click.style("pass", fg="green") if result.passed else click.style("fail", fg="red", bold=True)
    click.echo(f"{mark}  {result.name.replace('_', ' ')}")
    lines = [*result.reasons, *(f"{each.action}: {each.why}" for each in result.cases[:_CASES_SHOWN])]
    if len(result.cases) > _CASES_SHOWN:
        lines.append(f"and {len(result.cases) - _CASES_SHOWN:,} more, which --json lists")
    for line in lines:
        print_wrapped("      ", line)


@click.command()
@window_options
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, allow_dash=True),
    default="report.html",
    show_default=True,
    help="The file to write; - is standard output.",
)
@pass_settings
def report(settings: Settings, start: datetime | None, end: datetime | None, now: datetime | None, output: str) -> None:
    """Write the metrics as one HTML file with charts, to send to someone who runs no commands."""
    from projections.render import report as reports

    _checked_window(start, end)
    ledger, path = settings.open(), Path(output)
    if path.exists() and Path(settings.store).exists() and path.samefile(settings.store):
        raise click.UsageError("--output names the store itself.")
    page = reports.report(ledger, now or ledger.clock(), start, end).encode()
    if output == "-":
        click.echo(page, nl=False)
        return
    save(output, page)
    warn(f"Wrote {output}.")
