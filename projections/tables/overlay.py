"""Lets a reader's queries see rows of the metrics that it has made itself, without storing them."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, Protocol

import msgspec

from ledger.store.base import Row, Transaction
from projections.tables.ddl import METRICS, columns_of
from projections.tables.metric_rows import MetricRows, rows_of

_USED = re.compile(rf"\b(?:FROM|JOIN) ({'|'.join(METRICS)})\b")


class Queries(Protocol):
    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]: ...

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]: ...

    def marks(self) -> dict[str, str]: ...

    def last_seq(self) -> int: ...


class Overlay:
    """Puts a WITH clause before each query, in which each table has these actions' new rows in place of their old."""

    def __init__(self, tx: Transaction, made: Sequence[MetricRows]) -> None:
        self._tx, self._made = tx, made
        self.marks, self.last_seq = tx.marks, tx.last_seq

    def rows(self, statement: str, parameters: Sequence[Any] = ()) -> list[Row]:
        return self._tx.rows(*self._overlaid(statement, parameters))

    def stream(self, statement: str, parameters: Sequence[Any] = ()) -> Iterator[Row]:
        return self._tx.stream(*self._overlaid(statement, parameters))

    def _overlaid(self, statement: str, parameters: Sequence[Any]) -> tuple[str, list[Any]]:
        tables, values = sorted(set(_USED.findall(statement))), []
        for table in tables:
            values += [_json([each.action for each in self._made]), _json(rows_of(table, self._made))]
        define = _on_sqlite if self._tx.dialect == "sqlite" else _on_postgresql
        clause = ", ".join(f"{table} AS ({define(table)})" for table in tables)
        return f"WITH {clause} {statement}" if tables else statement, [*values, *parameters]


def _on_sqlite(table: str) -> str:
    cells = ", ".join(f"json_extract(value, '$[{place}]')" for place in range(len(columns_of(table))))
    return f"""SELECT * FROM main.{table} WHERE action NOT IN (SELECT value FROM json_each(?))
        UNION ALL SELECT {cells} FROM json_each(?)"""


def _on_postgresql(table: str) -> str:
    cells = ", ".join(
        f"CAST(cells ->> {place} AS {kind})" + (' COLLATE "C"' if kind == "TEXT" else "")
        for place, kind in enumerate(columns_of(table).values())
    )
    return f"""SELECT * FROM {table} WHERE NOT EXISTS (
            SELECT FROM jsonb_array_elements_text(CAST(? AS jsonb)) AS made (name) WHERE made.name = action)
        UNION ALL SELECT {cells} FROM jsonb_array_elements(CAST(? AS jsonb)) AS made (cells)"""


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()
