"""Lays many payloads side by side, so that one which differs from the rest stands out."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from functools import lru_cache
from itertools import islice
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
    unread: bool = False
    """It should be an amount, and could not be read as a number."""


class Figure(Struct, frozen=True, kw_only=True):
    """One amount of one step, in one currency."""

    step: str
    field: str
    unit: str
    count: int
    """Of the values that are numbers. The figures below are of those alone."""
    far_above: frozenset[str]
    unread: frozenset[str]
    """The cases that have something else there, such as “5,000.00”, whose comma can mean two things."""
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
        self.figures = sorted(self._figures.values(), key=lambda each: (not each.unread, -abs(each.largest)))
        self.far_above = {action for each in self.figures for action in each.far_above}
        self.unread = {action for each in self.figures for action in each.unread}
        self.is_whole = all(len(case.steps) <= _MOST_STEPS for case in cases.values())

    def cells(self, action: str, place: int = 0) -> dict[str, Cell]:
        """The fields of one of the case's steps, amounts first."""
        steps = self._fields[action]
        fields = steps[place] if place < len(steps) else {}
        names = sorted(fields, key=lambda name: not _is_amount(name))
        return {name: self._cell(action, place, name) for name in names}

    def as_listed(self, action: str) -> Fields:
        """The case's payload with its amounts first, and written as in a list. Of several steps, each by its name."""
        steps: Fields = {}
        for place, step in enumerate(self._cases[action].steps[:_MOST_STEPS]):
            names = filter(_is_amount, self._fields[action][place])
            amounts = {name: self._grouped(action, place, name) for name in names}
            steps[step.name] = amounts | {name: value for name, value in step.payload.items() if name not in amounts}
        return next(iter(steps.values())) if len(steps) == 1 else steps

    def _grouped(self, action: str, place: int, name: str) -> Any:
        """A small number stays a number, or it would be marked as text."""
        value = self._fields[action][place][name]
        return f"{number:,f}" if (number := _number(value)) and abs(number) >= 1000 else value

    def _cell(self, action: str, place: int, name: str) -> Cell:
        value = self._fields[action][place][name]
        figure = self._figures.get(self._kind(action, place, name)) if _is_amount(name) else None
        if figure is None or (number := _number(value)) is None:
            return Cell(value if isinstance(value, str) else to_json(value).decode(), unread=figure is not None)
        return Cell(f"{number:,f}", action in figure.far_above)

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
                    amounts[self._kind(action, place, name)].append((fields[name], action))
        return {kind: figure for kind, found in amounts.items() if (figure := _figure(kind, found))}


def _figure(kind: tuple[str, str, str, str], found: Sequence[tuple[Any, str]]) -> Figure | None:
    step, _, field, unit = kind
    read = [(_number(value), action) for value, action in found]
    numbers = [(number, action) for number, action in read if number is not None]
    if not numbers and not any(re.search(r"\d", str(value)[:100]) for value, _ in found):
        return None  # The field only has the name of an amount.
    largest, action = max(numbers, key=lambda each: abs(each[0]), default=(Decimal(0), ""))
    by_size = sorted((number for number, _ in numbers if number), key=abs) or [Decimal(0)]
    usual = by_size[(len(by_size) - 1) // 2]
    with localcontext(prec=60):  # Enough for every digit of a plain number.
        total = sum((number for number, _ in numbers), Decimal(0))
    words = _words(field)
    adds_up = len(numbers) == len(found) and bool(words & _ADDS_UP) and not words & {"unit", "per", "rate"}
    return Figure(
        step=step,
        field=field,
        unit=unit,
        count=len(numbers),
        far_above=frozenset(each for number, each in numbers if usual and abs(number) >= _FAR_ABOVE * abs(usual)),
        unread=frozenset(each for number, each in read if number is None),
        usual=usual,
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
