"""Verifies a store or an export: the records against their hashes, and the projections against the records."""

import logging
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import starmap, zip_longest

from msgspec import Struct

from ledger.application import RecoveryLedger
from ledger.audit.chain import Chains
from ledger.audit.checkpoint import Checkpoint
from ledger.audit.lines import Export
from ledger.audit.sources import checked_export, stored_records
from ledger.errors import DamageError, LedgerError
from ledger.loading import Progress
from ledger.records import CONTRACT, Header, Record
from ledger.rules.claims import ReferenceClaim, ResourceUse
from ledger.store import callbacks_table, claims_tables
from ledger.store.base import Transaction
from ledger.store.sqlite.store import scratch
from projections.tables import marks
from projections.tables.ddl import CURRENT, METRICS, TABLES, columns_of
from projections.tables.following import behind
from projections.tables.replacing import create_tables

log = logging.getLogger("rledger")

_NEVER_BEHIND: dict[str, tuple[str, ...]] = {
    claims_tables.RESOURCES: ResourceUse._fields,
    callbacks_table.TABLE: callbacks_table.CallbackRow._fields,
}


class Damage(Struct, frozen=True):
    message: str
    action: str | None
    n: int | None
    seq: int | None


class Difference(Struct, frozen=True):
    table: str
    message: str


class Extent(Struct):
    """What an extract has, by its hashed headers. Nothing can show by what rule its cases were chosen."""

    first: datetime | None = None
    """The date of its earliest record, apart from the contracts."""
    last: datetime | None = None
    contracts: int = 0
    contracts_needed: int = 0
    """The number of the newest contract that was in force at any of its records."""

    def add(self, header: Header) -> None:
        if header.action == CONTRACT:
            self.contracts = header.n
            return
        self.first, self.last = min(self.first or header.time, header.time), max(self.last or header.time, header.time)
        self.contracts_needed = max(self.contracts_needed, header.contract)


class Verification(Struct, kw_only=True):
    """Its fields are `verify --json`."""

    passed: bool
    records: int
    """How many were intact: all of them, or those before the damage."""
    actions: int
    erased: list[str]
    digest: str | None
    """As a checkpoint of all these records would state it."""
    checkpoint: int | None
    """How many records the newest checkpoint covers."""
    extract: bool = False
    extent: Extent | None = None
    damage: Damage | None
    projections: list[Difference] | None = None
    """None where they were not compared."""


def verify_export(export: Export, checkpoints: Sequence[Checkpoint], progress: Progress) -> Verification:
    chains, extent = Chains(checkpoints), Extent()

    def records() -> Iterator[Record]:
        checked = checked_export(export, chains)
        if export.extract and checkpoints:
            raise LedgerError(f"{export.name} holds chosen actions only, and a checkpoint is about all records")
        for record in checked:
            if export.extract:
                extent.add(record.header)
            yield record

    result = _verify_chains(chains, records(), bool(checkpoints), progress)
    if export.extract:
        result.extract, result.extent, result.digest = True, extent, None
    return result


def verify_store(ledger: RecoveryLedger, checkpoints: Sequence[Checkpoint], progress: Progress) -> Verification:
    """Writes nothing and blocks no writer. It reads the records twice: to check their hashes, and to rebuild tables."""
    chains, store = Chains(checkpoints), ledger.store
    with store.reading() as tx:
        result = _verify_chains(chains, chains.checked(stored_records(tx)), bool(checkpoints), progress)
        # Tables of another version, or that are still being filled, are never read.
        stored = tx.marks()
        if result.passed and marks.are_full(stored, ledger.projector.version):
            with scratch() as rebuilt:
                create_tables(rebuilt)
                claims_tables.create(rebuilt)
                ledger.project(tx, rebuilt, progress)
                result.projections = list(_differences(tx, store.relations(tx), rebuilt))
            result.passed = not result.projections
            if marks.REASSESSING in stored:
                log.warning("Rows that an earlier contract left were not compared; `rledger status` makes them again")
    return result


def _verify_chains(chains: Chains, checked: Iterator[Record], has_checkpoint: bool, progress: Progress) -> Verification:
    damage = None
    try:
        for count, _ in enumerate(checked, 1):
            if not count % 1_000:
                progress(1_000)
    except DamageError as error:
        damage = Damage(str(error), error.action, error.n, error.seq)
    return Verification(
        passed=damage is None,
        records=chains.count,
        actions=chains.actions,
        erased=sorted(name for name in chains.erased if not name.startswith("$")),
        digest=None if damage else chains.checkpoint().digest,
        checkpoint=chains.vouched if has_checkpoint else None,
        damage=damage,
    )


def _differences(stored: Transaction, present: set[str], rebuilt: Transaction) -> Iterator[Difference]:
    if missing := [table for table in (*TABLES, *claims_tables.TABLES) if table not in present]:
        yield from (Difference(table, "the table is missing") for table in missing)
        return
    yield from _missing_claims(stored, rebuilt)
    if callbacks_table.any_waits(rebuilt) and callbacks_table.SOME_WAIT not in stored.marks():
        yield Difference("marks", "it does not say that callbacks wait")
    for table, excused in (_not_due_yet(stored) | {table: set[str]() for table in _NEVER_BEHIND}).items():
        columns = list(_NEVER_BEHIND.get(table) or columns_of(table))
        order = ", ".join(f"{column} NULLS FIRST" for column in columns)
        statement = f"SELECT {', '.join(columns)} FROM {table} ORDER BY {order}"
        both = [(row for row in tx.stream(statement) if row[0] not in excused) for tx in (stored, rebuilt)]
        for actual, expected in zip_longest(*both):
            if actual != expected:
                yield Difference(table, _describe(columns, actual, expected))
                break


def _missing_claims(stored: Transaction, rebuilt: Transaction) -> Iterator[Difference]:
    """That table may have more than the records give. It may have less only while a new contract's are being added."""
    cursor = marks.cursor(stored.marks(), marks.REASSESSING)
    for claim in starmap(ReferenceClaim, rebuilt.stream(f"SELECT * FROM {claims_tables.REFERENCES}")):
        not_due_yet = cursor and cursor.closed_too and claim.action > (cursor.after or "")
        if not (not_due_yet or claims_tables.has_claim(stored, claim)):
            yield Difference(claims_tables.REFERENCES, f"it lacks a reference of {claim.action!r}")
            return


def _not_due_yet(tx: Transaction) -> dict[str, set[str]]:
    """For each table, the actions whose rows are known to be out of date, and will be made again."""
    stored, old_contract = tx.marks(), set()
    if cursor := marks.cursor(stored, marks.REASSESSING):
        old_contract = {
            action for (action,) in tx.rows("SELECT action FROM standings WHERE action > ?", [cursor.after])
        }
    unfollowed = old_contract.union(behind(tx, marks.followed(stored), tx.last_seq()))
    return dict.fromkeys(CURRENT, old_contract) | dict.fromkeys(METRICS, unfollowed)


def _describe(columns: list[str], actual: tuple[object, ...] | None, expected: tuple[object, ...] | None) -> str:
    """The first row that differs. A table's first column says whose row it is."""
    if actual and expected and actual[0] == expected[0]:
        at = next(place for place in range(len(columns)) if actual[place] != expected[place])
        return f"{columns[0]} {actual[0]!r} has {columns[at]} {actual[at]!r}, and the records give {expected[at]!r}"
    has, give = (f"{columns[0]} {row[0]!r}" if row else "no more rows" for row in (actual, expected))
    return f"it has {has} where the records give {give}"
