"""Which step each row belongs to. Only an equal key or reference matches: nothing is guessed."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from msgspec import Struct
from msgspec.structs import replace

from ledger.rules.statements.rows import Row


class Place(NamedTuple):
    action: str
    step: str | None
    """None if the action has been erased."""


class Name(Protocol):
    """A key or a reference that a step has."""

    @property
    def kind(self) -> Literal["key", "reference"]: ...
    @property
    def value(self) -> str: ...
    @property
    def action(self) -> str: ...
    @property
    def step(self) -> str | None: ...
    @property
    def undoes(self) -> bool: ...


class Unclear(NamedTuple):
    """A row that could be the effect of any of these steps."""

    row: Row
    places: tuple[Place, ...]
    why: str


class Matches(Struct):
    by_step: dict[Place, list[Row]] = {}
    unexplained: list[Row] = []
    unclear: list[Unclear] = []
    repeats: list[Row] = []
    """Rows that only list an earlier row's transaction again, as when two exports are pasted together."""
    compensations: set[Place] = set()


def match(rows: Sequence[Row], names: Iterable[Name]) -> Matches:
    matches, batches, listed = Matches(), _batch_references(rows), set[tuple[object, ...]]()
    holders: dict[str, dict[str, tuple[Place, ...]]] = {"key": {}, "reference": {}}
    for name in names:
        place, of_kind = Place(name.action, name.step), holders[name.kind]
        if place not in (others := of_kind.get(name.value, ())):
            of_kind[name.value] = (*others, place)
        if name.undoes:
            matches.compensations.add(place)
    for row in rows:
        by_key, by_reference = holders["key"].get(row.key or "", ()), holders["reference"].get(row.reference or "", ())
        if row.reference in batches:
            _add_of_batch(matches, replace(row, reference=None), by_key, by_reference)
        elif row.reference and (transaction := (row.reference, row.key, row.status, row.direction)) in listed:
            matches.repeats.append(row)
        else:
            if row.reference:
                listed.add(transaction)
            _add(matches, row, by_key, by_reference)
    return matches


def _batch_references(rows: Sequence[Row]) -> set[str]:
    """The references that several payments share. A payment and its own reversal do not count as several."""
    first: dict[str, Row] = {}
    sharing = defaultdict(list)
    for row in rows:
        if row.reference and first.setdefault(row.reference, row) is not row:
            sharing[row.reference].append(row)
    return {reference for reference, later in sharing.items() if _are_several([first[reference], *later])}


def _are_several(rows: list[Row]) -> bool:
    payments = {(row.status, row.direction, row.amount, row.booked) for row in rows}
    return len({row.key for row in rows if row.key}) > 1 or len(payments) > len({each[:2] for each in payments})


def _add_of_batch(matches: Matches, row: Row, by_key: tuple[Place, ...], by_reference: tuple[Place, ...]) -> None:
    if by_reference and not by_key:
        matches.unclear.append(Unclear(row, by_reference, "several rows have its reference, so that is a batch's"))
    else:
        _add(matches, row, by_key, ())


def _add(matches: Matches, row: Row, by_key: tuple[Place, ...], by_reference: tuple[Place, ...]) -> None:
    if by_key and by_reference:
        places = tuple(place for place in by_key if place in by_reference)
        if not places:
            matches.unclear.append(
                Unclear(row, by_key + by_reference, "its key and its reference name different steps")
            )
            return
        if len(by_reference) > 1:  # It is a batch's, although this statement has only one payment of that batch.
            row = replace(row, reference=None)
    else:
        places = by_key or by_reference
    if not places:
        matches.unexplained.append(row)
    elif len(places) > 1:
        matches.unclear.append(Unclear(row, places, f"several steps have its {'key' if by_key else 'reference'}"))
    else:
        matches.by_step.setdefault(places[0], []).append(row)
