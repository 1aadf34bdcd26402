"""The event stores."""

from ledger.store.base import Store
from ledger.store.sqlite import SQLiteStore


def open_store(location: str, *, create: bool = False) -> Store:
    """An empty store would permit everything again, so none is made unless `create` asks for it."""
    return SQLiteStore(location, create=create)
