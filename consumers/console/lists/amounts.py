"""Lays many payloads side by side, so that one which differs from the rest stands out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from itertools import islice
from statistics import median_low
from typing import Any

from msgspec import Struct

from ledger.rules.events.values import Fields, to_json
from projections.queries.held_cases import HeldCase

_MOST_FIELDS = 100
_MOST_COLUMNS = 4
_MOST_STEPS = 50
_FAR_ABOVE = 10  # An amount of this many times the usual one is flagged.
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_ADDS_UP = frozenset({"amount", "cents", "pence", "total", "sum", "quantity", "qty", "fee", "cost"})
_AMOUNTS = _ADDS_UP | {"price", "value", "limit", "balance"}
_NO_AMOUNTS = frozenset({"id", "code", "ref", "reference", "date", "center", "centre", "account", "currency"})
_UNITS = frozenset({"currency", "ccy", "unit", "uom"})
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,23})(\.[0-9]{1,18})?")


class Cell(Struct, frozen=True):
    text: str
    stands_out: bool = False


class Figure(Struct, frozen=True, kw_only=True):
    """One amount of one step, in one currency."""

    step: str
    field: str
    unit: str
    count: int
    usual: Decimal
    largest: Decimal
    largest_in: str
    total: Decimal | None
    """None if the field does not add up, such as a price, or if some case has something else there than a number."""


class Comparison:
    def __init__(self, cases: Mapping[str, HeldCase]) -> None:
        self._cases = cases
        self._fields = {
            action: [dict(islice(_flat(step.payload), _MOST_FIELDS)) for step in case.steps[:_MOST_STEPS]]
            for action, case in cases.items()
        }
        self.columns = _columns([steps[0] for steps in self._fields.values() if steps])
        self.amount_columns = list(filter(_is_amount, self.columns))
        self._figures = self._sum_up()
        self.figures = sorted(self._figures.values(), key=lambda each: -abs(each.largest))

    def cells(self, action: str, place: int = 0) -> dict[str, Cell]:
        """The fields of one of the case's steps, amounts first."""
        steps = self._fields[action]
        fields = steps[place] if place < len(steps) else {}
        names = sorted(fields, key=lambda name: not _is_amount(name))
        return {name: self._cell(action, place, name) for name in names}

    def _cell(self, action: str, place: int, name: str) -> Cell:
        value = self._fields[action][place][name]
        if not _is_amount(name) or (number := _number(value)) is None:
            return Cell(value if isinstance(value, str) else to_json(value).decode())
        usual = self._figures[self._kind(action, place, name)].usual
        return Cell(f"{number:,f}", bool(usual) and abs(number) >= _FAR_ABOVE * abs(usual))

    def _kind(self, action: str, place: int, name: str) -> tuple[str, str, str, str]:
        """Amounts are compared and added only if they agree in all of these."""
        step, fields = self._cases[action].steps[place], self._fields[action][place]
        units = (str(value)[:20] for other, value in fields.items() if _is_unit(other))
        return step.name, step.destination, name, " ".join(dict.fromkeys(units))

    def _sum_up(self) -> dict[tuple[str, str, str, str], Figure]:
        amounts = defaultdict(list)
        for action, steps in self._fields.items():
            for place, fields in enumerate(steps):
                for name in filter(_is_amount, fields):
                    amounts[self._kind(action, place, name)].append((_number(fields[name]), action))
        return {kind: figure for kind, found in amounts.items() if (figure := _figure(kind, found))}


def _figure(kind: tuple[str, str, str, str], found: Sequence[tuple[Decimal | None, str]]) -> Figure | None:
    step, _, field, unit = kind
    if not (numbers := [(number, action) for number, action in found if number is not None]):
        return None
    largest, action = max(numbers, key=lambda each: abs(each[0]))
    with localcontext(prec=60):  # Enough for every digit of a plain number.
        total = sum((number for number, _ in numbers), Decimal(0))
    words = _words(field)
    adds_up = len(numbers) == len(found) and bool(words & _ADDS_UP) and not words & {"unit", "per", "rate"}
    return Figure(
        step=step,
        field=field,
        unit=unit,
        count=len(numbers),
        usual=median_low(number for number, _ in numbers),
        largest=largest,
        largest_in=action,
        total=total if adds_up else None,
    )


def _columns(payloads: Sequence[Fields]) -> list[str]:
    """The fields that most cases have: amounts, then their currency, then those that differ between the cases."""
    counts = Counter(name for fields in payloads for name in fields)

    def place(name: str) -> tuple[bool, bool, bool]:
        alike = all(fields.get(name) == payloads[0].get(name) for fields in payloads)
        return not _is_amount(name), not _is_unit(name), alike

    common = [name for name, count in counts.most_common(_MOST_FIELDS) if 2 * count >= len(payloads)]
    return sorted(common, key=place)[:_MOST_COLUMNS]


def _flat(payload: Fields, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in payload.items():
        if isinstance(value, dict) and value and prefix.count(".") < 3:
            yield from _flat(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _number(value: Any) -> Decimal | None:
    """Money is often sent as text. A number with a vast exponent is left as it was written."""
    if type(value) is Decimal and abs(value.adjusted()) < 24:
        value = f"{value:f}"
    if type(value) is int and abs(value) < 10**24:
        return Decimal(value)
    return Decimal(value) if type(value) is str and _PLAIN_NUMBER.fullmatch(value) else None


def _is_amount(name: str) -> bool:
    return bool(_words(name) & _AMOUNTS) and not _words(name) & _NO_AMOUNTS


def _is_unit(name: str) -> bool:
    return bool(_words(name) & _UNITS) and not _is_amount(name)


def _words(name: str) -> frozenset[str]:
    return _words_of(name.rpartition(".")[2][:100])


@lru_cache(1024)
def _words_of(name: str) -> frozenset[str]:
    return frozenset(word.lower() for word in _WORD.findall(name))
