"""What `rledger ingest --dry-run` prints."""

from collections.abc import Iterable, Sequence

import click
from msgspec.structs import asdict

from cli.output.terminal import plain, plural, print_json, print_table, print_wrapped
from ledger.intake import Counts
from projections.dry_run import Cause, DryRun, Ending


def print_dry_run(run: DryRun, counts: Counts, counts_text: str, as_json: bool) -> None:
    endings, refusals, letters = run.endings(), _by_count(run.refusals.values()), _by_count(run.dead_letters.values())
    if as_json:
        found = {"endings": endings, "refusals": refusals, "dead_letter_causes": letters}
        print_json(asdict(counts) | {"dry_run": True} | found)
        return
    click.echo(f"Dry run, so nothing is recorded. It would be: {counts_text}")
    if endings:
        _print_endings(endings)
    if refusals:
        _print_refusals(refusals)
    if letters:
        _print_dead_letters(letters, counts.dead_letters)


def _by_count(causes: Iterable[Cause]) -> list[Cause]:
    return sorted(causes, key=lambda each: -each.count)


def _print_endings(endings: Sequence[Ending]) -> None:
    click.echo(f"\nWhere {plural(sum(each.count for each in endings), 'action')} would then stand:")
    rows = [(f"{each.count:,}", f"{each.changed:,}", each.state, each.reason) for each in endings]
    print_table(("actions", "changed", "state", "reason"), rows)
    for ending in endings:
        if ending.examples and not ending.closed:
            click.secho(f"\n{plain(ending.reason)}, for example:", bold=True)
            for example in ending.examples:
                print_wrapped("  ", f"{example.action}: {example.why}")


def _print_refusals(refusals: Sequence[Cause]) -> None:
    click.secho("\nRefusals:", bold=True)
    for each in refusals:
        first = each.examples[0]
        print_wrapped(f"  {each.count:,} ", f"{each.cause}, first of {first.action} at {first.origin}: {first.why}")


def _print_dead_letters(letters: Sequence[Cause], total: int) -> None:
    click.secho("\nDead letters:", bold=True)
    for each in letters:
        first = each.examples[0]
        halts = f"; it would hold {first.action}" if first.action else ""
        print_wrapped(f"  {each.count:,} ", f"like the one at {first.origin}: {each.cause}{halts}")
    if others := total - sum(each.count for each in letters):
        click.echo(f"  {others:,} with other causes")
