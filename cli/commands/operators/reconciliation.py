"""A reconciliation in words."""

from itertools import groupby, islice
from operator import attrgetter

import click

from cli.output.terminal import plural, print_table, print_wrapped
from consumers.reconciling.results import Item, Reconciliation
from consumers.reconciling.wording import MEANINGS, what_follows

_MOST_OF_AN_OUTCOME = 10


def print_reconciliation(result: Reconciliation) -> None:
    print_wrapped("", f"{result.file}: {plural(result.rows, 'row')} for {result.destination}.", bold=True)
    if result.read_as:
        print_wrapped("", "Read with " + ", ".join(f"{name} {value!r}" for name, value in result.read_as.items()) + ".")
    click.echo()
    for outcome, count in (result.counts | {name: n for name, n in result.other_counts.items() if n}).items():
        click.echo(f"{count:>9,}  {outcome:<12} {MEANINGS[outcome]}")
    notable = [item for item in result.items if item.outcome != "found" or item.note or item.state == "needs_decision"]
    shown = [item for _, same in groupby(notable, attrgetter("outcome")) for item in islice(same, _MOST_OF_AN_OUTCOME)]
    if shown:
        click.echo()
        print_table(("outcome", "action", "rows", "then" if result.dry_run else "now", "note"), map(_cells, shown))
    if len(notable) > len(shown):
        click.echo(f"And {len(notable) - len(shown):,} more; --csv and --json give them all.")
    click.echo()
    for line in what_follows(result):
        print_wrapped("", line)
    if result.dry_run:
        click.echo("Nothing was recorded.")


def _cells(item: Item) -> tuple[object, ...]:
    row = " ".join(str(cell) for cell in (item.booked, item.amount, item.key, *item.references[:1]) if cell)
    note = ": ".join(filter(None, [row if item.step is None else None, item.note]))
    action = item.action if item.step in (None, "main") else f"{item.action} ({item.step})"
    return item.outcome, action, ", ".join(map(str, item.rows[:5])) or None, item.reason, note
