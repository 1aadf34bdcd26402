"""Tools with typed arguments. As a program, it is a runner for them that prints what each was given."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from datetime import UTC, date, datetime
from decimal import Decimal
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from pydantic import BaseModel, Field, HttpUrl

import rledger

if TYPE_CHECKING:
    from typing import Never as Unresolved


class Room(Enum):
    SUITE = "suite"


class Guest(BaseModel, strict=True):
    name: str = Field(alias="fullName")
    born: date
    deposit: Decimal
    site: HttpUrl | None = None


class Firm(BaseModel):
    vat: str


@dataclass
class Stay:
    nights: int
    rate: float


GUEST = Guest(fullName="Ann", born=date(1990, 1, 2), deposit=Decimal("50.10"), site=HttpUrl("https://example.com/"))
ARGUMENTS = {
    "number": 7,
    "room": Room.SUITE,
    "day": date(2026, 3, 2),
    "price": Decimal("129.90"),
    "guests": [GUEST],
    "payer": Firm(vat="X1"),
    "stay": Stay(2, 0.1),
    "arrives": datetime(2026, 3, 2, 9, tzinfo=UTC),
    "extras": frozenset({"cot"}),
    "floors": (1, 2),
    "form": Path("forms/a.pdf"),
    "board": "half",
}


def define(ledger, seen):
    @ledger.tool(identity=["number"], effect="payment", approval=True)
    def book(
        number: int,
        room: Room,
        day: date,
        price: Decimal,
        guests: list[Guest],
        payer: Guest | Firm,
        stay: Stay,
        arrives: datetime | None,
        extras: frozenset[str],
        floors: tuple[int, int],
        form: Path,
        board: Literal["half", "full"],
    ) -> Unresolved:
        given = locals()
        seen(repr({name: given[name] for name in ARGUMENTS}))
        return Firm(vat="booked")

    @ledger.tool(identity=["day"], approval=True)
    async def remind(day: date, /, *, guest: Guest) -> str:
        seen(repr((day, guest)))
        return "M-1"

    return book, remind


if __name__ == "__main__":
    with rledger.Ledger(sys.argv[1]) as runner:
        define(runner, print)
        runner.work(concurrency=1, until_idle=True)
