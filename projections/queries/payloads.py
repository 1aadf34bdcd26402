"""Finds actions by a field of a payload. No table has payloads, so it reads the records of each candidate."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from decimal import Decimal, InvalidOperation
from itertools import accumulate, groupby, islice, takewhile
from operator import itemgetter
from typing import Any

from ledger.aggregate import Action
from ledger.application import RecoveryLedger
from ledger.mapper import fold
from ledger.rules.events.times import EPOCH
from ledger.rules.events.values import to_json
from ledger.store.base import Row, Stored
from projections.queries.held_cases import weights
from projections.tables.overlay import Queries

_ACTIONS_AT_ONCE = 200
_MOST_WEIGHT = 15_000_000
_JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_HAS_SHORT_ESCAPE = re.compile(r'["\\/\x00-\x1f]')


class FieldFilter:
    """`NAME=VALUE`, as a person types it. Text must be the same, letter for letter. A number must be equal."""

    def __init__(self, typed: str) -> None:
        self._name, equals, self._text = typed.partition("=")
        if not (self._name and equals):
            raise ValueError(f"{typed[:60]!r} is not NAME=VALUE, such as invoice=INV-77")
        self._number = _number_in(self._text)
        self._plainly_written = _pattern(self._name, self._text, self._number)
        # Any escape that could stand for one of its characters, or for one of the name `data_base64`.
        self._escape = re.compile(
            rb"\\" if _HAS_SHORT_ESCAPE.search(typed) else rb"\\u00[2-7]" if typed.isascii() else rb"\\u"
        )

    def may_be_in(self, stored: bytes) -> bool:
        """A quick look at an action's records, which saves folding most. It is never false if a payload matches."""
        return bool(self._plainly_written.search(stored) or self._escape.search(stored)) or b"data_base64" in stored

    def is_in(self, payload: Any) -> bool:
        return any(map(self._is_value, _values_at(payload, self._name)))

    def _is_value(self, value: Any) -> bool:
        if isinstance(value, str):
            return value == self._text
        if value is None or isinstance(value, bool):
            return to_json(value).decode() == self._text
        return self._number is not None and value == self._number


def with_fields(
    ledger: RecoveryLedger, tx: Queries, rows: Iterable[Row], fields: Sequence[FieldFilter]
) -> Iterator[Row]:
    """The rows, each of which starts with an action's ID, whose action has every field in some step's payload now."""
    rest = iter(rows)
    while group := list(islice(rest, _ACTIONS_AT_ONCE)):
        statement = f"""SELECT originator_id, originator_version, state FROM stored_events
            WHERE originator_id IN ({",".join("?" * len(group))}) ORDER BY originator_id, originator_version"""
        by_action = groupby(tx.rows(statement, [row[0] for row in group]), itemgetter(0))
        found = {name for name, stored in by_action if _has_fields(ledger, name, list(stored), fields)}
        yield from (row for row in group if row[0] in found)


def having_fields(ledger: RecoveryLedger, actions: Sequence[str], field: FieldFilter) -> tuple[set[str], int]:
    """Searches as many of the first actions as a page has time for. Gives those found, and how many it searched."""
    ledger.contract_version()  # Loads the contracts now, so that folding a case needs no second connection.
    with ledger.store.reading() as tx:
        spent = accumulate(weight for _, weight in weights(tx, actions))
        count = max(1, sum(1 for _ in takewhile(lambda weight: weight <= _MOST_WEIGHT, spent)))
        return {row[0] for row in with_fields(ledger, tx, [(name,) for name in actions[:count]], [field])}, count


def _has_fields(ledger: RecoveryLedger, name: str, stored: list[Stored], fields: Sequence[FieldFilter]) -> bool:
    joined = b"".join([packed for _, _, packed in stored])
    if not all(each.may_be_in(joined) for each in fields):
        return False
    action = Action.blank(name, EPOCH)
    fold({name: action}, stored, ledger.contract_version)
    steps = action.case.known.plan.steps.values()
    return all(any(each.is_in(step.payload) for step in steps) for each in fields)


def _values_at(value: Any, path: str | None) -> Iterator[Any]:
    """A dot leads into an object, unless it is part of a member's name. A list stands for each of its items."""
    if isinstance(value, list):
        for item in value:
            yield from _values_at(item, path)
    elif path is None:
        yield value
    elif isinstance(value, dict):
        for name, member in value.items():
            if name == path:
                yield from _values_at(member, None)
            elif path.startswith(f"{name}."):
                yield from _values_at(member, path[len(name) + 1 :])


def _number_in(text: str) -> Decimal | None:
    """Only what JSON would read as a number. So 007 is a name, and does not find invoice 7."""
    with suppress(InvalidOperation):
        return Decimal(text) if _JSON_NUMBER.fullmatch(text) else None
    return None


def _pattern(name: str, text: str, number: Decimal | None) -> re.Pattern[bytes]:
    """The member as JSON with no escapes could have it: the end of its name, and then the value or any list."""
    values = [r"\[", f'"{re.escape(text)}"']
    if text in ("true", "false", "null"):
        values.append(text)
    if number is not None:  # 12.5, 12.50 and 0.125e2 differ only in their zeros, their point and their exponent.
        digits = "".join(map(str, number.as_tuple().digits)).strip("0")
        values.append(r"-?[0.]*+" + r"\.?".join(digits) + r"[0.]*+(?![0-9])")
    member = rf'{re.escape(name.rpartition(".")[2])}"\s*:\s*(?:{"|".join(values)})'
    return re.compile(member.encode(errors="surrogatepass"))
