"""A reconciliation in words and as CSV, for the command and the console alike."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import astuple

from consumers.reconciling.results import Item, Reconciliation
from projections.render.csv import to_csv

MEANINGS = {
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


def what_follows(result: Reconciliation) -> Iterator[str]:
    """What a person must know before it is recorded, or afterwards."""
    yield from map(_sentence, result.warnings)
    yield from (_sentence(f"nothing is ruled out: {why}") for why in result.rules_nothing_out)
    counts, would = result.counts, result.dry_run
    if not result.rules_nothing_out:
        ruled_out = f"Steps that {'would be' if would else 'are'} ruled out: {counts['absent']:,}."
        ready = f"Of those, {result.ready:,} {'would be' if would else 'are'} ready to send again"
        rest = "; the others wait for a decision, or are stopped." if result.ready < counts["absent"] else "."
        yield f"{ruled_out} {ready}{rest}" if counts["absent"] else ruled_out
        yield f"Successes that are missing, for a person to look at: {counts['missing']:,}."
    new = [item.outcome for item in result.items if item.recorded]
    kinds = ", ".join(f"{new.count(outcome):,} {outcome}" for outcome in MEANINGS if outcome in new)
    yield f"{'To record' if would else 'Recorded'}: {kinds or 'nothing new'}."


def items_csv(result: Reconciliation) -> str:
    return to_csv(Item.__struct_fields__, ([_joined(cell) for cell in astuple(item)] for item in result.items))


def _sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def _joined(cell: object) -> object:
    return " ".join(map(str, cell)) if isinstance(cell, tuple) else str(cell) if isinstance(cell, date) else cell
