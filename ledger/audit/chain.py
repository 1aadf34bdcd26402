"""Checks records against their hashes and against each other, wherever they come from."""

from functools import partial
from hashlib import sha256

from ledger import records
from ledger.audit.checkpoint import Checkpoint
from ledger.errors import DamageError
from ledger.records import CONTRACT, NO_HASH, SALT_BYTES, Record

_UNOPENED = NO_HASH + bytes(8)


class Chains:
    """Takes records in the order of `seq`, and raises `DamageError` at the first bad one. It keeps none of them."""

    def __init__(self, checkpoint: Checkpoint | None = None) -> None:
        self.count = 0
        self.erased: set[str] = set()
        self._checkpoint = checkpoint
        self._seq = 0
        self._digest = sha256()
        self._heads: dict[str, bytes] = {}  # Each chain's last hash, then its `n`: one small object an action.
        self._bodiless: dict[str, tuple[int, int]] = {}  # The first `seq` and `n` that wait for an erasure.

    @property
    def actions(self) -> int:
        return sum(not name.startswith("$") for name in self._heads)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(self.count, self._digest.hexdigest())

    def add(self, record: Record, *, extract: bool = False) -> None:
        """An extract holds chosen actions only, so its `seq` may have gaps."""
        header = record.header
        head = self._heads.get(header.action, _UNOPENED)
        if problem := self._misplaced(record, int.from_bytes(head[32:]), extract) or _altered(record, head[:32]):
            raise DamageError(problem, action=header.action, n=header.n, seq=header.seq)
        if record.body is None:
            self._bodiless.setdefault(header.action, (header.seq, header.n))
        elif records.is_erasure(header):
            self._bodiless.pop(header.action, None)
            self.erased.add(header.action)
        self._heads[header.action] = record.hash + header.n.to_bytes(8)
        self._digest.update(record.hash)
        self._seq = header.seq
        self.count += 1
        if self._checkpoint and self._checkpoint.count == self.count and self._checkpoint != self.checkpoint():
            raise DamageError(
                f"records 1 to {self.count} do not give the checkpoint's digest: "
                "one was rewritten or removed with its hashes made anew, or the checkpoint is another store's"
            )

    def _misplaced(self, record: Record, last_n: int, extract: bool) -> str | None:
        header = record.header
        if header.n > last_n + 1:
            return f"record {last_n + 1} of this action should come before it, and is missing or out of order"
        if header.n <= last_n or header.seq <= self._seq:
            return f"it is repeated or out of order: it comes after seq {self._seq}"
        if header.seq > self._seq + 1 and not extract:
            return f"seq {self._seq + 1} should come before it, and is missing or out of order"
        if header.action in self.erased:
            return "it comes after the action's erasure"
        return None

    def finish(self) -> None:
        """Call it after the last record."""
        for action, (seq, n) in self._bodiless.items():
            raise DamageError("its body is missing, and no erasure follows it", action=action, n=n, seq=seq)
        if self._checkpoint and self._checkpoint.count > self.count:
            damage = partial(DamageError, seq=self.count + 1)
            raise damage(f"it is missing: the checkpoint counts {self._checkpoint.count:,} records, not {self.count:,}")


def _altered(record: Record, previous: bytes) -> str | None:
    header, salt, body = record.header, record.salt, record.body
    if body is None:
        if salt is not None or header.action == CONTRACT or records.is_erasure(header):
            return "its body is missing"
    # Without a fixed length, bytes could be moved between the body and the salt under the same digest.
    elif salt is None or len(salt) != SALT_BYTES or records.body_digest(salt, body) != record.digest:
        return "its body does not match its digest"
    if len(record.digest) != 32 or records.chain_hash(previous, record.header_bytes, record.digest) != record.hash:
        return "its hash does not match: its header (which holds the ruling), or the record before it, was changed"
    return None
