"""The rows that belong to no step for certain. One of them may be a step's effect, with its key lost or altered."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from itertools import accumulate, groupby
from typing import NamedTuple

from ledger.rules.events.values import Fields
from ledger.rules.state.step import Step
from ledger.rules.statements.comparing import Comparer, as_number, other_currency
from ledger.rules.statements.matching import Matches, Place
from ledger.rules.statements.rows import Row
from ledger.rules.statements.tally import Tally

_TELLING = 6  # A part of a key with fewer letters and digits would be found everywhere.
_MOST_COMBINED = 10
_MOST_SUMS = 5_000_000


class Stray(NamedTuple):
    row: Row
    file: str = ""
    """Empty for a row of the statement at hand."""
    is_excess: bool = False
    """The row is a step's, and has another amount than that step."""

    def __str__(self) -> str:
        if self.is_excess:
            return f"the excess in row {self.row.number}"
        return f"row {self.row.number}" + (f" of {self.file}" if self.file else "")


class Lookalike(NamedTuple):
    stray: Stray
    why: str


class Unlisted(NamedTuple):
    """A step that has had an effect, or may have, and has no row."""

    tried: datetime
    place: Place
    payload: Fields


class Lookalikes:
    def __init__(self, matches: Matches, earlier: Iterable[Stray], comparer: Comparer, tally: Tally) -> None:
        """`earlier` has the unexplained rows of other statements. `tally` is what the matched rows show."""
        self._comparer, self._amounts_agree = comparer, tally.amounts_agree
        self._own = [Stray(row) for row in (*matches.unexplained, *(each.row for each in matches.unclear))]
        self._by_place = {place: Stray(each.row) for each in matches.unclear for place in each.places}
        self._by_amount: dict[Decimal, list[Stray]] = defaultdict(list)
        self._by_name: dict[str, Stray] = {}
        self._by_currency = {stray.row.currency: stray for stray in reversed(self._own)}
        self._without_amount = next((stray for stray in self._own if not stray.row.amounts), None)
        self._in_batch: dict[Place, Stray] = {}
        for stray in (*self._own, *earlier):
            for amount in stray.row.amounts:
                self._by_amount[amount].append(stray)
            for name in filter(None, (stray.row.key, stray.row.reference)):
                self._by_name.setdefault(_letters_and_digits(name), stray)
        for row, amounts in tally.excesses:  # A bank may book a batch under the name of its first payment.
            for amount in amounts:
                self._by_amount[amount].append(Stray(row, is_excess=True))
        self._all_names = "\n".join(self._by_name)
        self.have_amounts = bool(self._by_amount)

    def find_batches(self, unlisted: Sequence[Unlisted]) -> None:
        """A bank may book several payments as one row, which then has their sum."""
        in_order = sorted(unlisted, key=lambda each: (each.tried, each.place))
        for field in {name for each in in_order for name in each.payload}:
            parts = [(each, abs(amount)) for each in in_order if (amount := as_number(each.payload.get(field)))]
            units = self._comparer.units_of(field)
            totals = {total / unit: strays[0] for total, strays in self._by_amount.items() for unit in units}
            for total, members in (*_runs(parts, totals), *_selections_of_a_day(parts, totals)):
                self._in_batch |= dict.fromkeys((each.place for each in members), totals[total])

    def names(self, place: Place) -> bool:
        """Whether a row has its key or reference, and cannot be given to it only because of some other step."""
        return place in self._by_place

    def of(self, place: Place, step: Step) -> Lookalike | None:
        """The row that may be this step's."""
        if stray := self._by_place.get(place):
            return Lookalike(stray, f"{stray} has its key or reference")
        if found := self.by_key(step) or self.by_amount(step):
            return found
        if stray := self._in_batch.get(place):
            return Lookalike(stray, f"{stray} may be a batch, since it has the sum of this payment and others")
        return self._beyond_comparing(step) if self._own else None

    def by_key(self, step: Step) -> Lookalike | None:
        for key in map(_letters_and_digits, _sent(step)):
            if stray := next(filter(None, map(self._by_name.get, self._near(key))), None):
                return Lookalike(stray, f"{stray} has nearly its key")
        return None

    def by_amount(self, step: Step, days: tuple[date, date] | None = None) -> Lookalike | None:
        """With `days`, only a row that was booked within them counts."""
        strays = (stray for amount in self._amounts_of(step) for stray in self._by_amount.get(amount, ()))
        in_time = (it for it in strays if days is None or (it.row.booked and days[0] <= it.row.booked <= days[1]))
        stray = min(in_time, key=lambda each: (each.file, each.row.number), default=None)
        if stray and stray.is_excess:
            return Lookalike(stray, f"row {stray.row.number} is another step's, and has this amount in excess")
        return stray and Lookalike(stray, f"{stray} has its amount, and no step explains that row")

    def _near(self, key: str) -> Iterator[str]:
        """The key, what is left when it is cut at either end, and a longer text that has it."""
        yield key
        for length in range(_TELLING, len(key)):
            yield from (key[:length], key[-length:])
        if len(key) >= _TELLING and (at := self._all_names.find(key)) >= 0:
            yield self._all_names[self._all_names.rfind("\n", 0, at) + 1 :].partition("\n")[0]

    def _beyond_comparing(self, step: Step) -> Lookalike | None:
        stray = self._without_amount or self._own[0]
        if self._without_amount or not self._amounts_of(step):
            return Lookalike(stray, f"no step explains {stray}, and there are no amounts to tell the two apart")
        if not self._amounts_agree:
            why = "the matched rows do not have their payloads' amounts, so an amount tells nothing"
            return Lookalike(stray, f"no step explains {stray}, and {why}")
        foreign = (each for each in self._by_currency.values() if other_currency(each.row, step.payload))
        return next((Lookalike(it, f"no step explains {it}, which is in another currency") for it in foreign), None)

    def _amounts_of(self, step: Step) -> set[Decimal]:
        return {amount for payload in _sent(step).values() for amount in self._comparer.amounts_in(payload)}


Part = tuple[Unlisted, Decimal]


def _runs(parts: list[Part], totals: dict[Decimal, Stray]) -> Iterator[tuple[Decimal, list[Unlisted]]]:
    """Payments that followed each other. If there are too many ways to try, all of them may be in a batch."""
    if len(parts) * min(len(parts), len(totals)) > _MOST_SUMS:
        yield max(totals), [each for each, _ in parts]
        return
    sums = list(accumulate((amount for _, amount in parts), initial=Decimal(0)))
    ends = {reached: end for end, reached in enumerate(sums)}
    for start, before in enumerate(sums):
        for total in totals if len(totals) < len(parts) else (after - before for after in sums[start + 2 :]):
            if total in totals and (end := ends.get(before + total, 0)) > start + 1:
                yield total, [each for each, _ in parts[start:end]]


def _selections_of_a_day(parts: list[Part], totals: dict[Decimal, Stray]) -> Iterator[tuple[Decimal, list[Unlisted]]]:
    """Any of one day's payments, where they are few. With many, some selection would fit any row."""
    for _, of_day in groupby(parts, key=lambda part: part[0].tried.date()):
        if len(day := list(of_day)) <= _MOST_COMBINED:
            selections: list[tuple[Decimal, list[Unlisted]]] = [(Decimal(0), [])]
            for each, amount in day:
                selections += [(total + amount, [*members, each]) for total, members in selections]
            yield from ((total, members) for total, members in selections if len(members) > 1 and total in totals)


def _sent(step: Step) -> dict[str, Fields]:
    return {step.key: step.payload, **{each.key: each.payload for each in step.versions()}, **step.earlier_keys()}


def _letters_and_digits(name: str) -> str:
    """What is left of a key after a bank has changed its case and punctuation, and a spreadsheet its leading zeros."""
    return "".join(filter(str.isalnum, name.casefold())).lstrip("0") or name
