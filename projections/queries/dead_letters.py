"""Searches the dead letters, and says whether each still holds its action."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Literal

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.records import read_dead_letter, reading_body, unpack
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.times import instant
from ledger.rules.events.types import MAX_EVENT_BYTES
from ledger.rules.reasons import UNREADABLE_EVENT
from ledger.store.base import Transaction
from projections.queries.held_cases import affordable_cases
from projections.queries.lists import page_of
from projections.queries.search import as_searched
from projections.tables.reading import reading_tables

Hold = Literal["holds", "accepted", "closed", "nothing", "unknown"]

# A search reads the bytes of only the newest letters, so that it takes well under a second.
_MOST_OPENED = 20_000
_MOST_BYTES = 16 * 1024 * 1024
_AT_ONCE = 500


class Letter(Struct, frozen=True, kw_only=True):
    id: str
    origin: str
    error: str
    received: datetime
    action: str | None
    hold: Hold
    """`unknown` if its case was too large for a list to read."""


class Matches(Struct, frozen=True):
    seqs: list[int]
    """The newest is first."""
    unopened: int = 0
    """The number of older letters whose bytes were not searched."""


def matching_letters(ledger: RecoveryLedger, text: str) -> Matches:
    """Those with this text in their ID, action, origin, cause or bytes. Case and spaces do not count."""
    with reading_tables(ledger) as tx:
        if not (wanted := as_searched(text)):
            return Matches([seq for (seq,) in tx.rows("SELECT seq FROM dead_letters ORDER BY seq DESC")])
        rows = tx.rows("""SELECT seq, size, id || '|' || COALESCE(subject, '') || '|' || origin || '|' || error
            FROM dead_letters ORDER BY seq DESC""")
        found, opened, left = {seq for seq, _, about in rows if wanted in as_searched(about)}, [], _MOST_BYTES
        for seq, size, _ in rows[:_MOST_OPENED]:
            if (left := left - min(size, MAX_EVENT_BYTES)) < 0:
                break
            opened.append(seq)
        found.update(seq for seq, kept in _bytes_of(tx, opened) if wanted in as_searched(kept.decode(errors="ignore")))
    return Matches(sorted(found, reverse=True), len(rows) - len(opened))


def letters_at(ledger: RecoveryLedger, seqs: Sequence[int], now: datetime) -> list[Letter]:
    return _letters(ledger, f"seq IN ({','.join('?' * len(seqs))})", seqs, now) if seqs else []


def letters_named(ledger: RecoveryLedger, name: str, now: datetime) -> list[Letter]:
    """The same bytes can halt several actions, as an ambiguous callback does."""
    return _letters(ledger, "id = ?", [name], now)


def _letters(ledger: RecoveryLedger, where: str, values: Sequence[object], now: datetime) -> list[Letter]:
    statement = f"SELECT id, origin, error, received, stream, n FROM dead_letters WHERE {where} ORDER BY seq DESC"
    rows = page_of(ledger, statement, values, 100, 0)
    actions = list(dict.fromkeys(row[4] for row in rows if not row[4].startswith("$")))
    cases = {case.action: (case, version) for case, version in affordable_cases(ledger, actions)}
    return [
        Letter(
            id=name,
            origin=origin,
            error=error,
            received=instant(received),
            action=stream if stream in actions else None,
            hold=_hold(*cases[stream], n, now) if stream in cases else "unknown" if stream in actions else "nothing",
        )
        for name, origin, error, received, stream, n in rows
    ]


def _hold(case: Case, version: ContractVersion, n: int, now: datetime) -> Hold:
    standing = case.standing(version, now)
    if not standing.view.unaccepted(UNREADABLE_EVENT, n):
        return "accepted"
    return "closed" if standing.span.verdict.closed else "holds"


def _bytes_of(tx: Transaction, seqs: Sequence[int]) -> Iterator[tuple[int, bytes]]:
    for start in range(0, len(seqs), _AT_ONCE):
        part = seqs[start : start + _AT_ONCE]
        statement = f"SELECT state FROM stored_events WHERE notification_id IN ({','.join('?' * len(part))})"
        for (packed,) in tx.rows(statement, part):
            record = unpack(packed)
            with reading_body(record.header):
                yield record.header.seq, read_dead_letter(record.body)[1] if record.body else b""
