"""Checks records against their hashes and against each other, wherever they come from."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from hashlib import sha256

from ledger import records
from ledger.audit.checkpoint import Checkpoint
from ledger.errors import DamageError
from ledger.records import CONTRACT, NO_HASH, SALT_BYTES, Header, Record

_UNOPENED = NO_HASH + bytes(8)
_MISSING = "it is missing or out of order"


class Chains:
    """Follows every action's chain through one pass over the records. It keeps none of them."""

    def __init__(self, checkpoints: Iterable[Checkpoint] = ()) -> None:
        self.count = self.actions = 0
        self.erased: set[str] = set()
        self.vouched = 0
        """How many records are covered by a checkpoint that matched."""
        self._checkpoints = sorted(checkpoints, key=lambda each: -each.count)
        self._seq = 0
        self._digest = sha256()
        self._heads: dict[str, bytes] = {}  # Each chain's last hash and `n`, packed together to save memory.
        self._bodiless: dict[str, Header] = {}  # By action, the first record that has no body and no erasure yet.

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(count=self.count, digest=self._digest.hexdigest())

    def checked(
        self, source: Iterable[Record], *, extract: bool = False, where: Callable[[], str] = str
    ) -> Iterator[Record]:
        """Passes on records that are in the order of `seq`, and raises `DamageError` at the first bad one.

        An extract has chosen actions only, so its `seq` may have gaps. `where` gives the file and line for an error.
        """
        rest = iter(source)
        self._compare_checkpoints()
        for record in rest:
            header = record.header
            head = self._heads.get(header.action, _UNOPENED)
            last_n = int.from_bytes(head[32:])
            if header.n > last_n + 1:
                raise DamageError(_MISSING, action=header.action, n=last_n + 1, where=where())
            if problem := self._misplaced(header, last_n) or _altered(record, head[:32]):
                raise records.damage(header, problem, where())
            if header.seq > self._seq + 1 and not extract:
                raise self._gap(where(), header, rest)
            self._advance(record)
            yield record
        self._finish()

    def _misplaced(self, header: Header, last_n: int) -> str | None:
        if header.n <= last_n or header.seq <= self._seq:
            return f"it is repeated or out of order: it comes after seq {self._seq}"
        return "it comes after its action's erasure" if header.action in self.erased else None

    def _gap(self, where: str, after: Header, rest: Iterator[Record]) -> DamageError:
        """Reads on, because only a later record can tell which action the missing one belonged to."""
        seq, whole = self._seq + 1, {after.action}
        with suppress(DamageError):
            for header in (record.header for record in rest):
                if header.seq == seq:
                    return records.damage(header, f"it is out of order: seq {after.seq} stands in its place", where)
                n = int.from_bytes(self._heads.get(header.action, _UNOPENED)[32:]) + 1
                if header.action not in whole and header.n > n:
                    problem = f"{_MISSING}; the first gap is at seq {seq}"
                    return DamageError(problem, action=header.action, n=n, where=where)
                whole.add(header.action)
        problem = "it is missing: the last record of an action, or a whole case, is gone"
        return DamageError(problem, seq=seq, where=where)

    def _advance(self, record: Record) -> None:
        header = record.header
        if record.body is None:
            self._bodiless.setdefault(header.action, header)
        elif records.is_erasure(header):
            self._bodiless.pop(header.action, None)
            self.erased.add(header.action)
        self._heads[header.action] = record.hash + header.n.to_bytes(8)
        self._digest.update(record.hash)
        self._seq = header.seq
        self.count += 1
        self.actions += header.n == 1 and not header.action.startswith("$")
        self._compare_checkpoints()

    def _compare_checkpoints(self) -> None:
        while self._checkpoints and self._checkpoints[-1].count == self.count:
            if self._checkpoints.pop() != self.checkpoint():
                raise DamageError(
                    f"the records from seq {min(self.vouched + 1, self.count)} to {self.count} do not give the "
                    "checkpoint's digest: they were rewritten, hashes and all, or the checkpoint is another store's"
                )
            self.vouched = self.count

    def _finish(self) -> None:
        self._heads.clear()
        for header in self._bodiless.values():
            raise records.damage(header, "its body is missing, and no erasure follows it")
        if self._checkpoints:
            problem = f"the checkpoint counts {self._checkpoints[0].count:,} records, and only {self.count:,} are here"
            raise DamageError(f"it is missing: {problem}", seq=self.count + 1)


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
