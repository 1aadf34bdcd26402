"""The table that finds callbacks: those that wait for a key or a reference, and those that belong to an action.

Like the claims' tables, it follows from the records but is never behind, and an upgrade does not empty it.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ledger.rules.claims import digest
from ledger.store.base import Transaction

TABLE = "callbacks"
DEFINITIONS = (
    """CREATE TABLE IF NOT EXISTS callbacks (stream TEXT NOT NULL, link TEXT NOT NULL, state TEXT NOT NULL,
        received BIGINT NOT NULL, PRIMARY KEY (stream, link))""",
    "CREATE INDEX IF NOT EXISTS callbacks_link ON callbacks (link)",
    "CREATE INDEX IF NOT EXISTS callbacks_state ON callbacks (state, received)",
)
WAITING, AMBIGUOUS, DELIVERED = "waiting", "ambiguous", "delivered"
SOME_WAIT = "callbacks_waiting"
"""A mark. Every writer reads the marks anyway, so while no callback waits, none has to look at the table."""

_UNDELIVERED = f"FROM callbacks WHERE state IN ('{WAITING}', '{AMBIGUOUS}')"
_AT_ONCE = 500
_NO_LIMIT = 2**62


class CallbackRow(NamedTuple):
    stream: str
    link: str
    """While it waits, the digest of a name that it waits for, or a `reversal_link`. After that, an action it names."""
    state: str
    received: int


def reversal_link(destination: str | None = None) -> str:
    """A waiting reversal has a row with each of the two, by which it is counted. No action's ID starts with $."""
    return "$reversal" if destination is None else f"$reversal/{digest(destination)}"


def replace(tx: Transaction, streams: Sequence[str], rows: Sequence[CallbackRow]) -> None:
    """Call `mark_waiting` before the commit."""
    tx.delete(TABLE, "stream", streams)
    tx.insert(TABLE, rows)


def mark_waiting(tx: Transaction) -> None:
    tx.mark(SOME_WAIT, "1" if any_waits(tx) else None)


def any_waits(tx: Transaction) -> bool:
    return bool(tx.rows("SELECT 1 FROM callbacks WHERE state = ? ORDER BY received LIMIT 1", [WAITING]))


def waiting_for(tx: Transaction, names: Collection[str]) -> set[str]:
    """The streams of those that wait for one of these digests."""
    return {stream for stream, _, state in _linked(tx, names) if state == WAITING}


def naming(tx: Transaction, actions: Collection[str]) -> dict[str, str]:
    """The streams of those that have matched one of these actions, each with that action."""
    return {stream: action for stream, action, state in _linked(tx, actions) if state != WAITING}


def undelivered(tx: Transaction, before: int | None = None, most: int | None = None) -> list[str]:
    """The streams of those that wait or are ambiguous, and came before that time. The oldest is first."""
    statement = f"SELECT DISTINCT received, stream {_UNDELIVERED} AND received < ? ORDER BY received, stream LIMIT ?"
    limits = [_NO_LIMIT if each is None else each for each in (before, most)]
    return [stream for _, stream in tx.rows(statement, limits)]


def count_undelivered(tx: Transaction) -> int:
    return int(tx.rows(f"SELECT COUNT(DISTINCT stream) {_UNDELIVERED}")[0][0])


def count_reversals(tx: Transaction, destination: str | None = None) -> int:
    """Those that wait, at this destination or at any."""
    return int(tx.rows("SELECT COUNT(*) FROM callbacks WHERE link = ?", [reversal_link(destination)])[0][0])


def waiting_reversals(tx: Transaction) -> set[str]:
    return waiting_for(tx, [reversal_link()])


def _linked(tx: Transaction, links: Collection[str]) -> Iterator[tuple[str, str, str]]:
    rest = iter(links)
    while part := list(islice(rest, _AT_ONCE)):
        yield from tx.rows(
            f"SELECT stream, link, state FROM callbacks WHERE link IN ({','.join('?' * len(part))})", part
        )
