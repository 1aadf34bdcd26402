"""What a reader notes beside the rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from ledger.rules.events.times import LONG_AGO, NEVER

MAX_FLAWS = 6


@dataclass
class Findings:
    unit: str = "line"
    """What a row's number counts in this kind of file."""
    has_keys: bool = False
    period: tuple[datetime, datetime] | None = None
    made: datetime | None = None
    encoding_doubt: str | None = None
    read_as: dict[str, str] = field(default_factory=dict)
    not_numbers: dict[str, str] = field(default_factory=dict)
    _first: dict[str, str] = field(default_factory=dict)
    _counts: Counter[str] = field(default_factory=Counter)

    def flaw(self, kind: str, sentence: str) -> None:
        """Only the first of each kind is told. The others are counted."""
        self._first.setdefault(kind, sentence)
        self._counts[kind] += 1

    def cover(self, start: datetime, end: datetime, made: datetime) -> None:
        """`LONG_AGO` and `NEVER` stand for what the file does not say."""
        self.made = made if made < NEVER else None
        if (period := (start, min(end, made))) != (LONG_AGO, NEVER):
            self.period = period

    def place(self, number: int) -> str:
        return f"{self.unit} {number}"

    def told(self, kind: str) -> str | None:
        more = self._counts[kind] - 1
        return f"{self._first[kind]} (and {more:,} more like it)" if more > 0 else self._first.get(kind)

    def flaws(self) -> list[str]:
        told = list(filter(None, map(self.told, self._first)))
        if len(told) > MAX_FLAWS:
            told[MAX_FLAWS - 1 :] = [f"there are {len(told) - MAX_FLAWS + 1} more kinds of flaw"]
        return told


def quoted(text: str) -> str:
    """Text from the file, made short and safe to print."""
    return repr(text if len(text) <= 60 else f"{text[:57]}...")


def listed(names: Sequence[str]) -> str:
    shown = [quoted(name) for name in names if name]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60:,} more" if len(shown) > 60 else "")
