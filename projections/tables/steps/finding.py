"""Finds the steps that have a key or a reference."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from ledger.rules.claims import digest, keyed
from ledger.store import records_table
from ledger.store.base import Transaction
from projections.tables.ddl import INDEXED

Kind = Literal["key", "reference"]

_VALUES_AT_ONCE = 5_000
# CROSS JOIN and OFFSET 0 keep it one search of the index for each value, however stale the planner's statistics are.
_NAMED = {
    "sqlite": """SELECT {column}, action, step, undoes FROM json_each(?) AS asked
        CROSS JOIN steps ON {stored} = {asked} AND {column} = asked.value AND destination = ?""",
    "postgresql": """SELECT {column}, action, step, undoes
        FROM json_array_elements_text(CAST(? AS json)) AS asked (value),
        LATERAL (SELECT * FROM steps WHERE {stored} = {asked} OFFSET 0) AS found
        WHERE {column} = asked.value AND destination = ?""",
}


class Named(NamedTuple):
    kind: Kind
    value: str
    action: str
    step: str | None
    """None if the action has been erased."""
    undoes: bool
    """Whether the step is a compensation."""


def as_former(reference: str) -> str:
    """What the table has for a reference that a step once had. So only those who ask for that find it."""
    return digest("former", reference)


def steps_named(tx: Transaction, destination: str, keys: Iterable[str], references: Iterable[str]) -> Iterator[Named]:
    """Every step there that has or had one of the keys, or has one of the references now. Each match comes once."""
    digest_key = records_table.digest_key(tx) or b""
    kinds: dict[Kind, Iterable[str]] = {"key": keys, "reference": references}
    for kind, given in kinds.items():
        values = (each for each in dict.fromkeys(given) if each.isprintable() or _can_be_stored(each))
        while part := list(islice(values, _VALUES_AT_ONCE)):
            for value, action, step, undoes in _rows_with(tx, kind, part, destination):
                yield Named(kind, value, action, step, undoes is not None)
            kept = {keyed(digest_key, digest(destination, each)): each for each in part}
            for value, action, _, _ in _rows_with(tx, kind, list(kept), ""):
                yield Named(kind, kept[value], action, None, False)


def _rows_with(tx: Transaction, kind: Kind, values: list[str], destination: str) -> list[tuple[str, str, str, str]]:
    stored, asked = INDEXED[kind].format(f"steps.{kind}"), INDEXED[kind].format("asked.value")
    column = f"{'steps' if tx.dialect == 'sqlite' else 'found'}.{kind}"
    statement = _NAMED[tx.dialect].format(column=column, stored=stored, asked=asked)
    return tx.rows(statement, [msgspec.json.encode(values).decode(), destination])


def _can_be_stored(value: str) -> bool:
    """No name has a NUL or half a surrogate pair, and a database would refuse the question."""
    return not any(each == "\0" or "\ud800" <= each <= "\udfff" for each in value)
