"""Which part of a list a page shows."""

from collections.abc import Sequence
from typing import Annotated, Self, TypeVar

from litestar.params import QueryParameter
from msgspec import Struct

from ledger.rules.events.types import MAX_NAME

T = TypeVar("T")

Text = Annotated[str, QueryParameter(max_length=5 * MAX_NAME, pattern=r"^[^\x00]*$")]


class Paging(Struct, frozen=True):
    offset: int
    size: int
    total: int

    @classmethod
    def at(cls, offset: int, size: int, total: int) -> Self:
        """A list shrinks while people work it. So a page past its end becomes the last page that has rows."""
        return cls(offset if offset < total else max(total - 1, 0) // size * size, size, total)

    @property
    def end(self) -> int:
        return min(self.offset + self.size, self.total)

    def of(self, rows: Sequence[T]) -> Sequence[T]:
        return rows[self.offset : self.end]
