"""The case that stands for a row which no step explains."""

from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta

from ledger.rules.assessment.statement_proof import Period
from ledger.rules.case import Case
from ledger.rules.claims import digest, keyed
from ledger.rules.events.types import Prepared
from ledger.rules.statements.comparing import as_number
from ledger.rules.statements.findings import Reading
from ledger.rules.statements.lookalikes import Stray
from ledger.rules.statements.matching import Matches
from ledger.rules.statements.rows import Row

_LONGEST_DESTINATION, _LONGEST_TEXT = 200, 1_000
_DAY = timedelta(days=1)


def workflow_of(destination: str) -> str:
    return f"unexplained/{destination[:_LONGEST_DESTINATION]}"


def recorded_rows(cases: Iterable[Case], period: Period, matches: Matches) -> Iterator[Stray]:
    """The rows of these cases that may be effects of the period's steps, and that no step has come to explain."""
    explained = {row.reference for rows in matches.by_step.values() for row in rows if row.reference}
    for case in cases:
        source, cells = case.known.prepared.statement, case.known.prepared.input
        if source and isinstance(cells, dict) and source.reference not in explained:
            is_recent = source.booked >= period.start.date() - _DAY if source.booked else not case.span.verdict.closed
            if is_recent:
                key, amount = str(cells.get("key", "")), as_number(cells.get("amount"))
                number = source.rows[0] if source.rows else 0
                yield Stray(Row(number=number, key=key, reference=source.reference, amount=amount), source.file)


def cases_for(reading: Reading, destination: str, rows: list[Row], key: bytes) -> Iterator[tuple[str, Prepared]]:
    """Each row's action ID and plan. An overlapping statement gives the row the same ID again.

    An ID outlasts an erasure, so it is made with the store's `key`, and tells nothing about the row.
    """
    workflow, alike = workflow_of(destination), Counter[str]()
    for row in rows:
        if row.reference:
            identity = digest(destination, row.reference, str(row.direction))
        else:
            amount = row.amount and row.amount.normalize()
            file = "" if row.key or row.booked else reading.statement.sha256
            identity = digest(destination, *map(str, (row.key, row.booked, amount, row.direction, file)))
        alike[identity] += 1
        name = keyed(key, digest(identity, str(alike[identity])))[:16]
        yield f"{workflow}/{name}", _plan(reading, workflow, destination, row)


def _plan(reading: Reading, workflow: str, destination: str, row: Row) -> Prepared:
    cells = {
        **dict(zip(reading.statement.compared, row.texts, strict=True)),
        "key": row.key,
        "reference": row.reference,
        "booked": row.booked and str(row.booked),
        "amount": row.amount,
        "currency": row.currency,
        "direction": row.direction,
    }
    shown = {name: cell[:_LONGEST_TEXT] if isinstance(cell, str) else cell for name, cell in cells.items() if cell}
    intent = f"Explain a row in a statement of {destination}"
    return Prepared(workflow=workflow, intent=intent, input=shown, steps=(), statement=reading.source([row]))
