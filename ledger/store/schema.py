"""The store's format: the tables that cannot be rebuilt from the records, and the migrations from older formats."""

from collections.abc import Callable, Mapping

from ledger.errors import MissingStoreError, StoreError
from ledger.rules.events.formats import FORMAT
from ledger.store import claims_tables
from ledger.store.base import Store, Transaction

# `stored_events` is the library's table, which each store defines in its own dialect.
TABLES = (
    "CREATE TABLE alerts_told (subject TEXT PRIMARY KEY, told TEXT NOT NULL)",
    """CREATE TABLE alerts_unsent (place BIGINT PRIMARY KEY, id TEXT NOT NULL UNIQUE, subject TEXT NOT NULL,
        alert TEXT NOT NULL, tries BIGINT NOT NULL, due BIGINT NOT NULL)""",
    "CREATE TABLE marks (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE tokens (id TEXT PRIMARY KEY, digest TEXT NOT NULL UNIQUE, actor TEXT NOT NULL,
        scopes TEXT NOT NULL, created BIGINT NOT NULL, revoked BIGINT)""",
    "CREATE TABLE sign_ins (digest TEXT PRIMARY KEY, token TEXT NOT NULL, expires BIGINT NOT NULL)",
)

# MIGRATIONS[n] takes a store from format n to n + 1, inside one transaction.
MIGRATIONS: dict[int, Callable[[Transaction], None]] = {
    1: claims_tables.create,  # Each record names its own format, so the old ones stay as they are.
}


def missing(name: str) -> StoreError:
    return MissingStoreError(f"there is no store at {name}; check --store, or make one with `rledger ingest`")


def prepare(
    store: Store, events_table: str, *, create: bool, before_writing: Callable[[], None] = lambda: None
) -> bool:
    """Makes or migrates the store if it needs that, and says whether it was made. A current one is only read."""
    with store.reading() as tx:
        found = _format(store, tx)
    if found == FORMAT:
        return False
    if found is None and not create:
        raise missing(store.name)
    before_writing()
    with store.writing() as tx:
        found = _format(store, tx)  # Another process may have come first.
        if found is None:
            for table in (events_table, *TABLES):
                tx.define(table)
            claims_tables.create(tx)
        for old in range(found or FORMAT, FORMAT):
            MIGRATIONS[old](tx)
        tx.mark("format", str(FORMAT))
    return found is None


def require_current(marks: Mapping[str, str], name: str) -> None:
    """Another version may have migrated the store, or an old backup replaced it, since this process opened it."""
    if _read_format(marks, name) < FORMAT:
        raise StoreError(f"{name} has gone back to an older format; restart this process, which migrates it")


def _read_format(marks: Mapping[str, str], name: str) -> int:
    """A format that this version cannot use is refused."""
    stated = marks.get("format", "")
    if not stated.isdecimal() or not int(stated):
        raise StoreError(f"{name} is not a Recovery Ledger store")
    if int(stated) > FORMAT:
        raise StoreError(f"{name} has format {stated}, and this version reads up to {FORMAT}; upgrade recovery-ledger")
    return int(stated)


def _format(store: Store, tx: Transaction) -> int | None:
    relations = store.relations(tx)
    if not relations:
        return None
    if not {"marks", "stored_events"} <= relations:
        place = "file" if tx.dialect == "sqlite" else "database or schema"
        raise StoreError(f"{store.name} is not a Recovery Ledger store; it has other tables, so use an empty {place}")
    return _read_format(tx.marks(), store.name)
