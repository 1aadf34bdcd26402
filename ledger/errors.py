"""Faults that a user can mend. Each message is one line that says what is wrong, where, and what to do."""


class LedgerError(Exception):
    pass


class StoreError(LedgerError):
    """The store cannot be used as it is."""


class StoreUnavailableError(StoreError):
    """The store is locked or out of reach. Waiting may help."""


class UnknownActionError(LedgerError):
    def __init__(self, action: str, store: str) -> None:
        super().__init__(f"there is no action {action!r} in {store}")
