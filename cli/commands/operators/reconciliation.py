"""A reconciliation in words."""

from collections.abc import Iterator
from itertools import groupby, islice
from operator import attrgetter

import click

from cli.output.terminal import plural, print_table, print_wrapped, sentence
from consumers.reconciling.results import Item, Reconciliation

_MOST_OF_AN_OUTCOME = 10
_MEANINGS = {
    "found": "one row, and it agrees",
    "duplicate": "several rows for one step",
    "different": "a compared field differs",
    "absent": "in doubt, and not there",
    "missing": "reported as a success, and not there",
    "unexplained": "a row that no step explains",
    "pending": "not booked yet",
    "reversed": "failed, or taken back",
    "undecided": "the statement does not settle it",
}


def print_reconciliation(result: Reconciliation) -> None:
    print_wrapped("", f"{result.file}: {plural(result.rows, 'row')} for {result.destination}.", bold=True)
    if result.read_as:
        print_wrapped("", "Read with " + ", ".join(f"{name} {value!r}" for name, value in result.read_as.items()) + ".")
    click.echo()
    for outcome, count in (result.counts | {name: n for name, n in result.other_counts.items() if n}).items():
        click.echo(f"{count:>9,}  {outcome:<12} {_MEANINGS[outcome]}")
    notable = [item for item in result.items if item.outcome != "found" or item.note]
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


def what_follows(result: Reconciliation) -> Iterator[str]:
    """What a person must know before it is recorded, or afterwards."""
    yield from map(sentence, result.warnings)
    yield from (sentence(f"nothing is ruled out: {why}") for why in result.rules_nothing_out)
    counts, would = result.counts, result.dry_run
    if not result.rules_nothing_out:
        ruled_out = f"Steps that {'would be' if would else 'are'} ruled out: {counts['absent']:,}."
        ready = f"Of those, {result.ready:,} {'would be' if would else 'are'} ready to send again"
        rest = "; the others wait for a decision, or are stopped." if result.ready < counts["absent"] else "."
        yield f"{ruled_out} {ready}{rest}" if counts["absent"] else ruled_out
        yield f"Successes that are missing, for a person to look at: {counts['missing']:,}."
    new = [item.outcome for item in result.items if item.recorded]
    kinds = ", ".join(f"{new.count(outcome):,} {outcome}" for outcome in _MEANINGS if outcome in new)
    yield f"{'To record' if would else 'Recorded'}: {kinds or 'nothing new'}."


def _cells(item: Item) -> tuple[object, ...]:
    row = " ".join(str(cell) for cell in (item.booked, item.amount, item.key, *item.references[:1]) if cell)
    note = ": ".join(filter(None, [row if item.step is None else None, item.note]))
    action = item.action if item.step in (None, "main") else f"{item.action} ({item.step})"
    return item.outcome, action, ", ".join(map(str, item.rows[:5])) or None, item.reason, note
