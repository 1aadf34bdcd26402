"""Compares a row's cells with a payload. The payload says what kind of value a field is, since a cell is only text."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple
from unicodedata import normalize

from babel.numbers import get_currency_precision

from ledger.rules.contract.statement import StatementOptions
from ledger.rules.events.values import Fields
from ledger.rules.statements.rows import Row, Statement, StatementError

_NUMBER_AS_TEXT = re.compile(r"-?[0-9]{1,30}(\.[0-9]{1,30})?")
_IN_MINOR_UNITS = re.compile(r"(?i:(?<![a-z])(cents?|pence|minor)(?![a-z]))|(?<=[a-z])(Cents|Pence|Minor)")
_CURRENCY_CODE = re.compile("[A-Z]{3}")
_SHIFTS = {"payload": 1, "statement": -1, "neither": 0}
_OTHER_UNITS = (Decimal(100), Decimal("0.01"), Decimal(1000), Decimal("0.001"))


class Comparison(NamedTuple):
    observed: Fields
    """The fields that differ, each as the statement has it, in the payload's kind of value and units."""
    compared: tuple[str, ...]
    unreadable: str | None = None
    """A field that is a number in the payload, and not in this row."""


class Comparer:
    def __init__(self, statement: Statement, options: StatementOptions) -> None:
        self._statement = statement
        self._shifts = {name: _shift(statement, options, place) for place, name in enumerate(statement.compared)}

    def compare(self, row: Row, payload: Fields) -> Comparison:
        """Raises `StatementError` if it needs numbers from a column that cannot be read so, or the code page."""
        observed, compared = {}, []
        for name, text, number in zip(self._statement.compared, row.texts, row.numbers, strict=True):
            planned = payload.get(name)
            if planned is None or isinstance(planned, dict | list):
                continue
            amount, seen = as_number(planned), self._in_payloads_units(name, number, row, payload)
            is_amount = amount is not None and (not isinstance(planned, str) or "." in planned)
            if is_amount and name in self._statement.not_numbers:
                raise StatementError(self._statement.not_numbers[name])
            if is_amount and seen is None:
                return Comparison({}, (), name)
            if amount is not None and seen is not None:
                compared.append(name)
                if seen != abs(amount):
                    observed[name] = _like(planned, seen.copy_sign(amount))
            elif text:
                compared.append(name)
                if _plain(text) != _plain(str(planned)):
                    self._require_known_encoding(name, row, text, str(planned))
                    observed[name] = text
        if compared and row.currency and "currency" in payload and "currency" not in compared:
            compared.append("currency")  # Equal numbers in two currencies do not agree.
            observed |= {"currency": row.currency} if other_currency(row, payload) else {}
        return Comparison(observed, tuple(compared))

    def _require_known_encoding(self, name: str, row: Row, text: str, planned: str) -> None:
        """The cell may be plain where the payload is not, since one code page's letter is another's space."""
        if (doubt := self._statement.encoding_doubt) and not (text.isascii() and planned.isascii()):
            raise StatementError(f"row {row.number}: {name} reads as {text[:60]!r}, unlike its payload, but {doubt}")

    def amounts_in(self, payload: Fields) -> set[Decimal]:
        """Every number that the statement could show as this payload's amount."""
        numbers = ((name, number) for name, value in payload.items() for number in numbers_in(value))
        return {number * unit for name, number in numbers for unit in self.units_of(name)}

    def excess_in(self, row: Row, payload: Fields) -> set[Decimal]:
        """If the row has another amount than the payload: what it may hold of other payments, up to all of it."""
        own = self.amounts_in(payload)
        if not own or not own.isdisjoint(row.amounts) or other_currency(row, payload):
            return set()
        return {total - part for total in row.amounts for part in (*own, Decimal(0)) if part < total}

    def units_of(self, field: str) -> tuple[Decimal, ...]:
        """Each factor that may lead from a payload's field to the statement's amount."""
        shift = self._shifts.get(field)
        if shift is None:
            return Decimal(1), *_OTHER_UNITS
        return Decimal(1), *(unit for unit in _OTHER_UNITS if shift and (unit < 1) == (shift > 0))

    def _in_payloads_units(self, name: str, number: Decimal | None, row: Row, payload: Fields) -> Decimal | None:
        if number is None or not self._shifts[name]:
            return number
        currency = row.currency or str(payload.get("currency", ""))
        return number.scaleb(self._shifts[name] * get_currency_precision(currency.upper()))


def other_currency(row: Row, payload: Fields) -> bool:
    """Only codes such as EUR are compared, since a sign such as $ stands for many."""
    codes = [str(each).upper() for each in (row.currency, payload.get("currency"))]
    return all(map(_CURRENCY_CODE.fullmatch, codes)) and codes[0] != codes[1]


def differs_only_in_units(observed: Fields, payload: Fields) -> bool:
    pairs = ((as_number(value), as_number(payload[name])) for name, value in observed.items())
    return any(seen and planned and seen / planned in _OTHER_UNITS for seen, planned in pairs)


def as_number(value: Any) -> Decimal | None:
    """Many APIs take an amount as text, such as "12.50"."""
    is_number = type(value) in (int, Decimal) or (isinstance(value, str) and _NUMBER_AS_TEXT.fullmatch(value))
    return number if is_number and abs((number := Decimal(value)).adjusted()) < 60 else None


def _shift(statement: Statement, options: StatementOptions, place: int) -> int:
    """1 if only the payload has this field in minor units, -1 if only the statement has, and otherwise 0."""
    name = statement.compared[place]
    says_minor = bool(_IN_MINOR_UNITS.search(name))
    if options.minor_units:
        is_the_amount = all(row.amount is None or row.amount == row.numbers[place] for row in statement.rows)
        return _SHIFTS[options.minor_units] if says_minor or is_the_amount else 0
    if not says_minor or _IN_MINOR_UNITS.search(options.compare.get(name, "")):
        return 0
    numbers = (number for row in statement.rows if (number := row.numbers[place]) is not None)
    return int(any(number != number.to_integral_value() for number in numbers))


def _like(planned: Any, number: Decimal) -> Any:
    if isinstance(planned, str):
        return f"{number:f}"
    return int(number) if type(planned) is int and number == number.to_integral_value() else Decimal(f"{number:f}")


def _plain(text: str) -> str:
    """Banks change the letter case and the spacing of names, currencies and account numbers."""
    return "".join(normalize("NFKC", text).casefold().split())


def numbers_in(value: Any) -> Iterator[Decimal]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(member)
    elif (number := as_number(value)) is not None:
        yield abs(number)
