"""The event stores."""

import re

from ledger.errors import StoreError
from ledger.store.base import LOCK_TIMEOUT, SERVER_TIMEOUT, Store
from ledger.store.sqlite.store import SQLiteStore

_MEANT_FOR_A_SERVER = re.compile(r"://|^\W*postgres(ql)?:|\b(password|dbname)\s*=", re.IGNORECASE)


def open_store(
    location: str, *, create: bool = False, lock_timeout: int = LOCK_TIMEOUT, server_timeout: float = SERVER_TIMEOUT
) -> Store:
    """An empty store would permit everything again, so none is made unless `create` asks for it."""
    if location.startswith(("postgresql://", "postgres://")):
        try:
            from ledger.store.postgres.store import PostgresStore
        except ImportError as error:
            raise StoreError(
                "PostgreSQL needs the extra `postgres`; run pip install '.[postgres]' in a clone"
            ) from error
        return PostgresStore(location, create=create, lock_timeout=lock_timeout, server_timeout=server_timeout)
    if _MEANT_FOR_A_SERVER.search(location):  # It may have a password, so never print it or name a file so.
        raise StoreError("the store must be a file's path, or a URL that starts with postgresql://")
    return SQLiteStore(location, create=create, lock_timeout=lock_timeout)
