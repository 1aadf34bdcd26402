"""Faults that a user can fix. Each message is one line that says what is wrong, where, and what to do."""

BUGS = (
    ArithmeticError,
    AssertionError,
    AttributeError,
    LookupError,
    NotImplementedError,
    RecursionError,
    TypeError,
    ValueError,
)
"""What a mistake in the code raises. Any other exception may be a signal handler's, and must get through."""


class LedgerError(Exception):
    pass


class StoreError(LedgerError):
    """The store cannot be used as it is."""


class MissingStoreError(StoreError):
    """There is no store there, and none was to be created."""


class StoreUnavailableError(StoreError):
    """The store is locked or out of reach. Waiting may help."""


class ListsNotReadyError(StoreUnavailableError):
    """The projections are being filled after an upgrade. Records can be read and written as usual."""

    def __init__(self) -> None:
        super().__init__("the lists are being made again after an upgrade, and permits go on meanwhile; try later")


class ConnectionLostError(StoreUnavailableError):
    """If it broke during a commit, that commit may or may not have landed."""


class UnconfirmedCommitError(ConnectionLostError):
    """A commit got no reply, or did not wait for the synchronous standby. A failover could still undo it."""


class ConflictError(LedgerError):
    """What was judged has changed since it was read, so nothing was stored. Read it again, and judge again."""


class NeedsLockError(ConflictError):
    """The work concerns other actions than its own, and can be judged only under the write lock."""


class UnknownActionError(LedgerError):
    def __init__(self, action: str, store: str) -> None:
        super().__init__(f"there is no action {action!r} in {store}")


class DamageError(LedgerError):
    """Records are not as they were written. It names the first bad one, as far as that can be told."""

    def __init__(
        self, problem: str, *, action: str | None = None, n: int | None = None, seq: int | None = None, where: str = ""
    ) -> None:
        self.problem, self.action, self.n, self.seq, self.where = problem, action, n, seq, where

    def __str__(self) -> str:
        which = f"seq {self.seq}" if self.seq is not None else ""
        if self.action is not None:
            which = f"record {self.n} of {self.action!r}" + (which and f" ({which})")
        return ": ".join(part for part in (self.where, which, self.problem) if part)
