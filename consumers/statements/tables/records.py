"""A table as it comes out of a file, before its header is known."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

MAX_LINES = 2**20  # As many as a sheet has, so that blank rows below a table do no harm.
MAX_COLUMNS = 1_000


class Record(Struct, frozen=True, gc=False):
    number: int
    cells: list[str]
    """Without the space around them. At least one is filled, unless there is a fault."""
    fault: str = ""
    unended: bool = False
    """The file stops here without a line break."""


class Grid(NamedTuple):
    """One way to see the file as a table: a sheet, or the text split at one separator."""

    name: str
    records: Callable[[], Iterator[Record]]
