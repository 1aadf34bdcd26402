"""The store's format: the tables that cannot be made again from the records, and the way from older formats."""

from collections.abc import Callable

from ledger.errors import StoreError
from ledger.store.base import Transaction

FORMAT = 1

# `stored_events` is the library's table, which each store defines in its own dialect.
TABLES = (
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE tokens (id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, actor TEXT NOT NULL,
        scopes TEXT NOT NULL, created BIGINT NOT NULL, revoked BIGINT)""",
    "CREATE TABLE sign_ins (digest TEXT PRIMARY KEY, token TEXT NOT NULL, expires BIGINT NOT NULL)",
)

# MIGRATIONS[n] takes a store from format n to n + 1, inside one transaction.
MIGRATIONS: dict[int, Callable[[Transaction], None]] = {}


def create(tx: Transaction) -> None:
    for table in TABLES:
        tx.define(table)
    tx.mark("format", str(FORMAT))


def is_current(tx: Transaction, name: str) -> bool:
    """False for a store that must be migrated. One that cannot be is refused."""
    stated = tx.marks().get("format", "")
    if not stated.isdecimal() or not int(stated):
        raise StoreError(f"{name} is not a Recovery Ledger store")
    if int(stated) > FORMAT:
        raise StoreError(f"{name} has format {stated}, and this version reads up to {FORMAT}; upgrade recovery-ledger")
    return int(stated) == FORMAT


def migrate(tx: Transaction) -> None:
    for old in range(int(tx.marks()["format"]), FORMAT):
        MIGRATIONS[old](tx)
        tx.mark("format", str(old + 1))
