"""The case that stands for a row which no step explains."""

from collections import Counter
from collections.abc import Iterator

from ledger.rules.claims import digest, keyed
from ledger.rules.events.types import Prepared
from ledger.rules.statements.findings import Reading
from ledger.rules.statements.rows import Row

_LONGEST_DESTINATION, _LONGEST_TEXT = 200, 1_000


def cases_for(reading: Reading, destination: str, rows: list[Row], key: bytes) -> Iterator[tuple[str, Prepared]]:
    """Each row's action ID and plan. An overlapping statement gives the row the same ID again.

    An ID outlasts an erasure, so it is made with the store's `key`, and tells nothing about the row.
    """
    workflow, alike = f"unexplained/{destination[:_LONGEST_DESTINATION]}", Counter[str]()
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
