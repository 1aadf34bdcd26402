"""Numbers as statements write them. A number that could be read in two ways is read only on evidence."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import cache, lru_cache

from msgspec import Struct

from consumers.statements.cells import Number
from ledger.rules.events.types import Direction

SIDES: dict[str, Direction] = {
    **dict.fromkeys(("s", "d", "dr", "db", "dbit", "debit", "débit", "debet", "soll", "af", "debe"), "debit"),
    **dict.fromkeys(("h", "c", "cr", "crdt", "credit", "crédit", "haben", "bij", "haber"), "credit"),
}

_PLAIN = re.compile(r"-?[0-9]{1,20}(?:\.[0-9]{1,2})?")
_PARTS = re.compile(r"(\D*?)((?:(?<!\w)[.,])?[0-9](?:[0-9.,' ]*[0-9])?)([.,]--?)?(\D*)")
_SHAPES = {
    mark: re.compile(
        rf"(?:[0-9]*|[1-9][0-9]{{0,2}}(?P<group>[{other}' ])(?:[0-9]{{2,3}}(?P=group))*[0-9]{{3}})(?:[{mark}][0-9]+)?"
    )
    for mark, other in (".,", ",.")
}
_TOKENS = re.compile(r"[-+()]|[^-+()\s]+")
_SAME = str.maketrans("\u2212\u2012\u2013\u2014\u2010\u2011\u2019\u2018\u02bc`", "------''''")
_COUNTRY = re.compile(r"[ACRS]?|[A-Z]{2,3}")  # As in R$ and US$.
_LONGEST = 60


class Written(Struct, frozen=True, gc=False):
    """A number, before the decimal mark is settled."""

    with_point: Decimal | None
    with_comma: Decimal | None
    negative: bool = False
    side: Direction | None = None
    currency: str | None = None
    shows: str = ""
    """The decimal mark that it is evidence for."""

    def size(self, mark: str | None) -> Decimal | None:
        """Without the sign. It is None if it depends on the mark, and that is not known."""
        if self.with_point is None or self.with_comma is None or self.with_point == self.with_comma:
            return self.with_comma if self.with_point is None else self.with_point
        return {".": self.with_point, ",": self.with_comma}.get(mark or "")

    def signed(self, mark: str | None) -> Decimal | None:
        size = self.size(mark)
        return -size if size and (self.side == "debit" if self.side else self.negative) else size


def written(cell: str) -> Written | None:
    if not cell or len(cell) > _LONGEST:
        return None
    if (exact := isinstance(cell, Number)) or _PLAIN.fullmatch(cell):
        size = Decimal(cell).copy_abs()
        return Written(size, None, cell[0] == "-", shows="." if "." in cell and not exact else "")
    parts = _PARTS.fullmatch(cell if cell.isascii() else unicodedata.normalize("NFKC", cell).translate(_SAME))
    if parts is None or (around := _around(parts[1], parts[4])) is None:
        return None
    point = None if parts[2][-3:-2] == "," else _size(parts[2], ".")
    comma = None if parts[2][-3:-2] == "." else _size(parts[2], ",")
    if point is None and comma is None:
        return None
    if point == comma:
        return Written(point, None, *around)
    return Written(point, comma, *around, shows="." if comma is None else "," if point is None else "")


def marks_shown(numbers: Iterable[Written | None]) -> set[str]:
    return {each.shows for each in numbers if each is not None} - {""}


def _size(digits: str, mark: str) -> Decimal | None:
    if not (shape := _SHAPES[mark].fullmatch(digits)):
        return None
    return Decimal((digits.replace(shape["group"], "") if shape["group"] else digits).replace(",", "."))


@lru_cache(maxsize=256)
def _around(before: str, after: str) -> tuple[bool, Direction | None, str | None] | None:
    """Whether the number is negative, its side and its currency. It is None if there is anything else around it."""
    tokens = _TOKENS.findall(f"{before} {after}")
    signs = "".join(token for token in tokens if token in "-+()")
    words = [token for token in tokens if token not in "-+()"]
    sides = [SIDES[word] for each in words if (word := each.lower().rstrip(".")) in SIDES]
    units = [word for word in words if word.lower().rstrip(".") not in SIDES]
    codes = [unit.upper() for unit in units if unit.upper() in currency_codes()]
    if signs not in ("", "+", "-", "()") or len(sides) > 1 or len(codes) > 1:
        return None
    if not all(unit.upper() in codes or _is_symbol(unit) for unit in units):
        return None
    return signs in ("-", "()"), next(iter(sides), None), next(iter(codes), "EUR" if "€" in units else None)


def _is_symbol(unit: str) -> bool:
    if unit != "¢" and _COUNTRY.fullmatch(unit[:-1]) and unicodedata.category(unit[-1]) == "Sc":
        return True
    return unit.lower().rstrip(".") in ("fr", "sfr", "kr", "zł", "kč", "ft", "lei", "rs", "euro", "euros")


@cache
def currency_codes() -> frozenset[str]:
    from babel.numbers import list_currencies

    return frozenset(list_currencies())
