"""Has work judged, and commits its records together with their projections."""

import time
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, Protocol, TypeVar

from eventsourcing.persistence import Recording

from ledger import records, restore_hold
from ledger.aggregate import Action
from ledger.errors import ConflictError, ConnectionLostError, LedgerError, NeedsLockError, StoreUnavailableError
from ledger.rules.callbacks.matching import Match
from ledger.rules.contract.model import ContractVersion
from ledger.rules.events.types import Callback
from ledger.store import forks, records_table, schema
from ledger.store.base import Head, Store, Transaction
from ledger.writing.batch import Batch, Change
from ledger.writing.cache import ActionCache
from ledger.writing.memory import StoreState
from ledger.writing.reader import Clock, Reader
from ledger.writing.sharing import Job, SharedCommits
from ledger.writing.turns import FEW, Pace

T = TypeVar("T")
Item = TypeVar("Item")
Work = Callable[[Batch], T]
"""It may run more than once, so it must have no effect but on its batch and its result."""

_RECONNECT_PAUSE = 0.25
_LONG_CASE = 200  # Records. After a conflict a case must be folded again, which for a longer one costs too much.
_FRESH_SECONDS = 1.0  # A permit that waited longer for the lock would have used up that much of its lease.
_LOCK_FIRST_SECONDS = 1.0  # After work that needed the lock, more is likely, and judging it outside would be wasted.
_LOCKED_TURN = 2 * FEW
_DISTRUST_CACHE_SECONDS = 5.0  # After a conflict, another process is likely to write to the same actions again.

system_clock: Clock = partial(datetime.now, UTC)


class Rows(Protocol):
    def write(self, tx: Transaction) -> None: ...


class Projector(Protocol):
    """What the write path asks of the read models."""

    def take_over(self, ledger: "Writer", tx: Transaction, marks: Mapping[str, str]) -> None:
        """Makes sure, quickly, that the tables are this version's. Raises if a newer version has them."""

    def rows(self, changes: Sequence[Change], version: ContractVersion) -> Rows:
        """What commits together with the records. They are not sealed until the rows are written."""

    def find_steps(self, tx: Transaction, callback: Callback) -> Iterable[Match]:
        """The stored steps that it names. Raises `ListsNotReadyError` while the tables are being filled."""

    def follow(self, ledger: "Writer", batch: Batch) -> None:
        """Told of each commit, while the batch's actions are still as it left them."""


class _Write:
    """One call's work, across its tries."""

    def __init__(self, work: Work[Any], actions: Collection[str], deadline: float, *, bulk: bool = False) -> None:
        self.work, self.actions, self.deadline, self.bulk = work, actions, deadline, bulk
        self.sent: list[tuple[Batch, Any]] = []  # Each try that may have reached its commit, and its result.
        self.lock_seconds = 0.0
        self.came_after: Head | None = None

    def time_left(self) -> float:
        return max(self.deadline - time.monotonic(), 0)


class Writer(Reader):
    """Safe across threads, and beside other processes on the same store."""

    def __init__(self, store: Store, projector: Projector, clock: Clock = system_clock) -> None:
        self.projector = projector
        self._commits = SharedCommits(self._write_jobs)
        self._distrust_cache_until = self._lock_first_until = 0.0
        super().__init__(store, clock)
        forks.watch(self)

    def before_fork(self) -> None:
        """The parent goes on as it was."""

    def in_child(self) -> None:
        """The parent's other threads are gone, and may have held these objects' locks."""
        self._memory.cache, self._commits = ActionCache(), SharedCommits(self._write_jobs)

    def save(self, *objs: Any, **kwargs: Any) -> list[Recording[str]]:
        """Stores these actions' pending events. Raises `ConflictError` if what they were judged on has changed.

        After any failure the actions are of no further use, and must be loaded again.
        """
        if any(action.has_lost_events for action in objs):
            raise ConflictError("an earlier save of this action failed; load it again")
        store_state, actions = self.load(())[0], {action.id: action for action in objs}
        batch = self._batch(store_state, actions)
        if not all(event.basis.same_as(batch.basis) for action in objs for event in action.pending_events):
            raise ConflictError("the contract or the restore hold has changed")
        if any(
            batch.concerns_others(action, event.entry and event.entry.data)
            for action in objs
            for event in action.pending_events
        ):
            raise LedgerError("`save` cannot check resources or unique references; use `record`")
        # They may have been loaded before the store lost records, and by another way than `load`.
        bases = [_head_of(action.last_sealed) for action in objs if action.last_sealed]
        batch.at_commit.append(lambda tx: _require_records(tx, bases))
        self._commit_if_current(_Write(lambda _: None, (), self._deadline()), batch)
        self.projector.follow(self, batch)
        return []

    def write(self, work: Work[T], actions: Collection[str] = (), *, asked: float | None = None) -> T:
        """Runs `work`, and returns its result once its records are durable. Other threads' work may share the commit.

        The named `actions` may be taken from the cache unchecked, so `work` must not raise because of what they say.
        `asked` is when the wait for the lock began, by `time.monotonic`, if the caller has kept the work waiting.
        """
        result: T = self._commits.run(Job(work, actions, self._deadline(asked)))
        return result

    def write_locked(self, work: Work[T]) -> T:
        """Runs `work` under the write lock, with the transaction as `batch.tx`. Keep it short: others wait."""
        result: T = self._until_answered(_Write(work, (), self._deadline()), self._judge_under_lock)
        return result

    def write_in_turns(
        self, items: Sequence[Item], work: Callable[[Sequence[Item], Batch], T], pace: Pace
    ) -> Iterator[T]:
        """For bulk work. It commits the items in order, a part at a time, and lets other writers go first."""
        done = 0
        while done < len(items):
            lock_first = time.monotonic() < self._lock_first_until
            part = items[done : done + (min(pace.size, _LOCKED_TURN) if lock_first else pace.size)]
            write = _Write(partial(work, part), (), self._deadline(), bulk=True)
            try:
                first_try = self._judge if len(part) <= FEW else self._judge_outside
                result = self._until_answered(write, self._judge_under_lock if lock_first else first_try)
            except ConflictError:
                pace.conflicted(len(part))  # In the end it is judged under the lock, so no busy action can starve it.
                continue
            if write.came_after:
                pace.saw(records.unpack(write.came_after[1]).header, self.clock())
            pace.done(len(part), write.lock_seconds)
            done += len(part)
            yield result

    def rehearse(self, work: Work[T]) -> T:
        """Runs `work`, and stores nothing. It takes no lock."""
        while True:
            with suppress(ConflictError):
                batch = self._begin(())
                batch.is_rehearsal = True
                result = work(batch)
                batch.store_state.memory.cache.put(each for each in batch.actions.values() if not each.pending_events)
                return result

    def _deadline(self, asked: float | None = None) -> float:
        return (asked or time.monotonic()) + self.store.lock_timeout

    def _write_jobs(self, jobs: Sequence[Job]) -> list[Any]:
        actions = {name for job in jobs for name in job.actions}
        write = _Write(lambda batch: [job.work(batch) for job in jobs], actions, jobs[0].deadline)
        results: list[Any] = self._until_answered(write, self._judge)
        return results

    def _until_answered(self, write: _Write, first_try: Callable[[_Write], Any]) -> Any:
        """After a lost connection the work runs again, unless its records prove to have been stored."""
        try:
            return first_try(write)
        except ConnectionLostError:
            deadline = time.monotonic() + self.store.server_timeout
        while True:
            write.deadline = max(write.deadline, deadline)
            try:
                return self._judge_under_lock(write)
            except StoreUnavailableError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(_RECONNECT_PAUSE)

    def _judge(self, write: _Write) -> Any:
        """Tries once with no lock. After a conflict it judges under the lock, which cannot fail in that way."""
        try:
            return self._judge_outside(write)
        except NeedsLockError:
            pass
        except ConflictError:
            self._distrust_cache_until = time.monotonic() + _DISTRUST_CACHE_SECONDS
        store_state, actions = self.load(write.actions)  # So that only what comes after this is folded under the lock.
        store_state.memory.cache.put(actions.values())
        return self._judge_under_lock(write)

    def _judge_outside(self, write: _Write) -> Any:
        batch = self._begin_from_cache(write.actions) or self._begin(write.actions)
        lock_first = not write.bulk and time.monotonic() < self._lock_first_until
        if lock_first or any(action.version > _LONG_CASE for action in batch.actions.values()):
            batch.store_state.memory.cache.put(batch.actions.values())
            return self._judge_under_lock(write)
        try:
            result = write.work(batch)
            write.sent.append((batch, result))
            self._commit_if_current(write, batch)
        except NeedsLockError:
            self._lock_first_until = time.monotonic() + _LOCK_FIRST_SECONDS
            batch.store_state.memory.cache.put(each for each in batch.actions.values() if not each.pending_events)
            raise
        finally:
            write.actions = batch.actions.keys()
        self._committed(write, batch)
        return result

    def _begin(self, names: Collection[str]) -> Batch:
        return self._batch(*self.load(names))

    def _batch(self, store_state: StoreState, actions: dict[str, Action], tx: Transaction | None = None) -> Batch:
        load = partial(self.load, tx=tx) if tx else self.load
        return Batch(store_state, self._basis(store_state), actions, load, self.projector.find_steps, tx)

    def _begin_from_cache(self, names: Collection[str]) -> Batch | None:
        """Saves a read by guessing that nothing has changed. The check under the lock is the same either way."""
        memory = self._memory
        if not (names and memory.latest) or time.monotonic() < self._distrust_cache_until:
            return None
        batch = self._batch(memory.latest, memory.cache.take(names))
        if len(batch.actions) == len(names):
            return batch
        memory.cache.put(batch.actions.values())
        return None

    def _commit_if_current(self, write: _Write, batch: Batch) -> None:
        rows, judged = self._rows(batch), time.monotonic()
        with self.store.writing(seconds=write.time_left(), bulk=write.bulk) as tx:
            locked = time.monotonic()
            store_state, unseen = self.read_state(tx, self.expectation(), batch.read_at)
            store_state = self._prepare_to_write(tx, store_state)
            is_current = (
                not unseen
                and store_state.continues(batch.store_state)
                and self._basis(store_state).same_as(batch.basis)
                and not batch.is_awaited(tx, store_state.marks)
            )
            is_current &= write.bulk or locked - judged < _FRESH_SECONDS
            if is_current:
                self._store(tx, store_state, batch, rows)
        write.lock_seconds, write.came_after = time.monotonic() - locked, store_state.head
        self._remember_commit(store_state, batch if is_current else None)
        if not is_current:
            raise ConflictError("another writer came first, or a callback waits for this")

    def _judge_under_lock(self, write: _Write) -> Any:
        with self.store.writing(seconds=write.time_left(), bulk=write.bulk) as tx:
            locked = time.monotonic()
            store_state, actions = self.load(write.actions, tx)
            store_state = self._prepare_to_write(tx, store_state)
            # We have the write lock, so each earlier try has either committed or rolled back. Its last record tells
            # which: the random salt means that no other writer can have made the same one. If it did commit, this
            # transaction writes nothing, but its own commit still waits until the standby has caught up.
            landed = [(batch, result) for batch, result in write.sent if _has_landed(tx, batch)]
            if landed:
                batch, result = landed[0]
            else:
                batch = self._batch(store_state, actions, tx)
                result = write.work(batch)
                write.sent.append((batch, result))
                self._store(tx, store_state, batch, self._rows(batch))
        write.lock_seconds, write.came_after = time.monotonic() - locked, store_state.head
        self._remember_commit(store_state, None if landed else batch)
        if not landed:  # An earlier try's actions may be out of date: another writer may have come since.
            self._committed(write, batch)
        return result

    def _prepare_to_write(self, tx: Transaction, store_state: StoreState) -> StoreState:
        """What must come before any write. Returns the state after it."""
        schema.require_current(store_state.marks, self.store.name)
        self.projector.take_over(self, tx, store_state.marks)
        if store_state.memory.needs_hold and restore_hold.place(tx, self.clock()):
            store_state = StoreState(store_state.memory, tx.marks(), store_state.head, store_state.contract_version)
        return store_state

    def _rows(self, batch: Batch) -> Rows:
        batch.finish()
        return self.projector.rows(list(batch.changes.values()), batch.contract_version)

    def _store(self, tx: Transaction, store_state: StoreState, batch: Batch, rows: Rows) -> None:
        """All that needs the write lock, apart from the check."""
        for step in batch.at_commit:
            step(tx)
        if batch.events:
            batch.seal(store_state.seq)
            super().save(batch, tx=tx, after=store_state.seq)  # type: ignore[arg-type]
            rows.write(tx)
        for name, count in (("duplicates", batch.duplicates), ("dropped", batch.dropped)):
            if count:
                tx.mark(name, str(int(store_state.marks.get(name, 0)) + count))

    def _remember_commit(self, store_state: StoreState, batch: Batch | None) -> None:
        """Call it before caching the actions. The cache must never be ahead of the heads, or a loss goes unnoticed."""
        store_state.memory.needs_hold = False
        if batch and batch.events:
            passed = frozenset([store_state.head] if store_state.head else [])
            store_state.memory.move_on(passed, _head_of(batch.events[-1].record))

    def _committed(self, write: _Write, batch: Batch) -> None:
        batch.is_bulk = write.bulk
        if batch.needed_lock:
            self._lock_first_until = time.monotonic() + _LOCK_FIRST_SECONDS
        self.projector.follow(self, batch)
        batch.store_state.memory.cache.put(batch.actions.values())


def _head_of(record: records.Record) -> Head:
    return record.header.seq, records.pack(record)


def _has_landed(tx: Transaction, batch: Batch) -> bool:
    last = batch.events[-1].record if batch.events else None
    return bool(last and last.hash and records_table.has_record(tx, *_head_of(last)))


def _require_records(tx: Transaction, heads: Iterable[Head]) -> None:
    if not all(records_table.has_record(tx, *each) for each in heads):
        raise ConflictError("the store has lost records of this action")
