"""The application: it loads actions, has a batch judged, and commits the records with their projections."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import UTC, datetime
from functools import partial
from threading import RLock
from typing import TypeVar

from eventsourcing.application import AggregateNotFoundError, Application
from eventsourcing.utils import Environment, EnvType

from ledger import intake, records, restore_hold
from ledger.aggregate import Action, RecordMapper
from ledger.batch import Batch, Change
from ledger.cache import ActionCache
from ledger.errors import ConnectionLostError, StoreError, StoreUnavailableError, UnknownActionError
from ledger.intake import Delivery, Outcome
from ledger.rebuild import Progress, Projector, every_action, load_uncached
from ledger.records import CONTRACT, Record
from ledger.rules.case import Case
from ledger.rules.contract.model import DEFAULTS, ContractVersion
from ledger.rules.contract.parse import read_contract, read_stored_contract
from ledger.rules.contract_impact import Impact
from ledger.rules.events.decode import action_id
from ledger.store import records_table, schema
from ledger.store.base import Store, Transaction

T = TypeVar("T")
Clock = Callable[[], datetime]

CONTRACT_APPLIED = "$contract.applied"
_RECONNECT_PAUSE = 0.25
_RECORDS_AT_ONCE = 500

system_clock: Clock = partial(datetime.now, UTC)


class RecoveryLedger(Application[str]):
    """Safe across threads, and beside other processes on the same store."""

    name = "rledger"
    mapper: RecordMapper

    def __init__(self, store: Store, projector: Projector, clock: Clock = system_clock) -> None:
        self.store, self.projector, self.clock = store, projector, clock
        self._versions = [DEFAULTS]
        self._cache = ActionCache()
        self._head: tuple[int, bytes] | None = None  # The newest record seen. If it vanishes, the cache is invalid.
        self._saw_loss = False  # The store has lost a record, and the restore hold is still to be placed.
        self._lock = RLock()
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        return Environment(name, {})  # The library would read the process's variables, such as CIPHER_KEY.

    def construct_mapper(self) -> RecordMapper:
        return RecordMapper(self.contract_version)

    def construct_recorder(self) -> Store:
        return self.store

    def close(self) -> None:
        self.store.close()

    def record(self, deliveries: Sequence[Delivery]) -> list[Outcome]:
        """The one way in. The answers are given only once their records are durable."""
        contents = list(map(intake.read, deliveries))  # Before the lock, which other writers are waiting for.
        return self.write(lambda batch: batch.receive(deliveries, contents))

    def write(self, work: Callable[[Batch], T]) -> T:
        """Runs `work` under the write lock, and commits its records together with their projections.

        After a lost connection `work` runs again, unless its records prove to have been stored.
        """
        sent: list[tuple[Batch, T]] = []
        try:
            return self._write_once(work, sent)
        except ConnectionLostError:
            deadline = time.monotonic() + self.store.server_timeout
        while True:
            try:
                return self._write_once(work, sent)
            except StoreUnavailableError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(_RECONNECT_PAUSE)

    def _write_once(self, work: Callable[[Batch], T], sent: list[tuple[Batch, T]]) -> T:
        """One try. If it gets as far as its commit, it adds its batch and result to `sent` for later tries to check."""
        with self._lock:
            with self.store.writing() as tx:
                # We have the write lock, so each earlier try has either committed or rolled back. Its last record
                # tells which: the random salt means that no other writer can have made the same one. If it did commit,
                # this transaction writes nothing, but its own commit still waits until the standby has caught up.
                landed = [(batch, result) for batch, result in sent if records_table.has_record(tx, *_newest(batch))]
                if landed:
                    batch, result = landed[0]
                else:
                    batch = self._begin(tx)
                    result = work(batch)
                    self._save(batch)
                    if batch.events:
                        sent.append((batch, result))
            self._committed(batch, just_now=not landed)
            return result

    def _begin(self, tx: Transaction) -> Batch:
        marks = tx.marks()
        schema.require_current(marks, self.store.name)
        seq = self._catch_up(tx)
        if (theirs := marks.get("projections", "")) != self.projector.version:
            if theirs.isdecimal() and int(theirs) > int(self.projector.version):
                # Otherwise two versions side by side would rebuild at every turn.
                raise StoreError(f"a newer version has opened {self.store.name}; upgrade this process and restart it")
            self._rebuild(tx)
        if self._saw_loss and restore_hold.place(tx, self.clock()):
            marks = tx.marks()
        return Batch(tx, partial(self._load, tx), seq, self._versions[-1], self.clock(), marks)

    def _save(self, batch: Batch) -> None:
        if batch.events:
            self.events.put(batch.events, tx=batch.tx, after=batch.seq - len(batch.events))
            self.projector.write(batch.tx, list(batch.changes.values()), batch.contract_version)
        for name, count in (("duplicates", batch.duplicates), ("dropped", batch.dropped)):
            if count:
                batch.tx.mark(name, str(int(batch.tx.marks().get(name, 0)) + count))

    def _committed(self, batch: Batch, *, just_now: bool) -> None:
        # Update the head before the cache. If Ctrl-C came between the two the other way round, the cache would have
        # records newer than the head, and `_catch_up` would not notice if the store lost them.
        # After a new contract the head is left behind on purpose, so that `_catch_up` reads that contract.
        if batch.events and CONTRACT not in batch.changes and (not self._head or self._head[0] < batch.seq):
            self._head = _newest(batch)
        if just_now:  # An earlier try's actions may be out of date: another writer may have come since.
            self._saw_loss = False
            self._cache.put(batch.actions.values())

    def _catch_up(self, tx: Transaction) -> int:
        """Reads contracts that other processes applied, notices lost records, and returns the last `seq`."""
        head = tx.head()
        if head != self._head:
            if self._head and not records_table.has_record(tx, *self._head):
                # A backup was restored or a replica promoted: the lost records may have been permits.
                self._saw_loss = True
                self._cache, self._versions = ActionCache(), [DEFAULTS]
            for stored in tx.events_after({CONTRACT: self._versions[-1].number}):
                self._versions.append(_contract_version(records.unpack(stored.state), self._versions[-1]))
            self._head = head
        return head[0] if head else 0

    def _load(self, tx: Transaction, names: Iterable[str]) -> dict[str, Action]:
        now = self.clock()
        actions = {name: self._cache.pop(name) or Action.blank(name, now) for name in names}
        self.mapper.fold(actions, tx.events_after({name: action.version for name, action in actions.items()}))
        return actions

    def apply_contract(
        self, text: str, actor: str, origin: str, principal: str = "", review: Callable[[Impact], None] = lambda _: None
    ) -> tuple[ContractVersion, bool]:
        """Returns the contract in force, and whether it is new. Raises `ContractError`.

        `review` is told what a new contract does before that is committed, and stops it by raising.
        """
        contract = read_contract(text)
        delivery = Delivery(records.contract_body(actor, text), origin, "cli", principal)

        def apply(batch: Batch) -> bool:
            if batch.contract_version.number and batch.contract_version.contract == contract:
                return False
            record = batch.record_own(CONTRACT, CONTRACT_APPLIED, delivery)
            version, impact = _contract_version(record, batch.contract_version), Impact()
            for changes in load_uncached(batch.tx, self.mapper, self.projector.open_actions(batch.tx)):
                for change in changes:
                    impact.add(change.action.case, batch.contract_version, version, batch.now)
                self.projector.write(batch.tx, [Change(change.action, []) for change in changes], version)
            review(impact)
            return True

        applied = self.write(apply)
        return self.contract_version(), applied

    def preview_contract(self, text: str) -> Impact:
        """What applying it now would do. It writes nothing, and blocks no writer."""
        current, now, impact = self.contract_version(), self.clock(), Impact()
        trial = ContractVersion(number=current.number + 1, applied=now, contract=read_contract(text), previous=current)
        with self.store.reading() as tx:
            for changes in load_uncached(tx, self.mapper, self.projector.open_actions(tx)):
                for change in changes:
                    impact.add(change.action.case, current, trial, now)
        return impact

    def contract_version(self, number: int | None = None) -> ContractVersion:
        """The contract with this number; by default the one in force."""
        if number is None or number >= len(self._versions):
            with self._lock, self.store.reading() as tx:
                self._catch_up(tx)
        try:
            return self._versions[-1 if number is None else number]
        except IndexError:
            raise StoreError(f"contract {number} is missing from {self.store.name}; run `rledger verify`") from None

    def case(self, action: str) -> Case:
        """Folds the case from its records, bypassing the cache, so the caller may keep or change it."""
        try:
            if action_id(action):
                aggregate: Action = self.repository.get(action)
                return aggregate.case
        except AggregateNotFoundError:
            pass
        raise UnknownActionError(action, self.store.name)

    def ask(self, action: str, question: Callable[[Case, ContractVersion], T]) -> T:
        """Calls `question` with the cached case, which is quick however long the case is. It must not keep the case."""
        if not action_id(action):
            raise UnknownActionError(action, self.store.name)
        with self._lock:
            with self.store.reading() as tx:
                self._catch_up(tx)
                aggregate = self._load(tx, [action])[action]
            if not aggregate.version:
                raise UnknownActionError(action, self.store.name)
            self._cache.put([aggregate])
            return question(aggregate.case, self._versions[-1])

    def history(self, action: str) -> list[Action.Event]:
        """An action's records, each with its entry, not yet folded."""
        stored = self.events.get(action) if action_id(action) else ()
        if events := [each for each in stored if isinstance(each, Action.Event)]:
            return events
        raise UnknownActionError(action, self.store.name)

    def scan(self, after: int = 0) -> Iterator[Record]:
        """Every record whose `seq` is above `after`, in that order."""
        while True:
            with self.store.reading() as tx:
                page = records_table.rows_after(tx, after, _RECORDS_AT_ONCE)
            if not page:
                return
            yield from (records.unpack(row.packed) for row in page)
            after = page[-1].seq

    def refresh_projections(self) -> None:
        """Rebuilds projections that are missing, or that another version made."""
        with self.store.reading() as tx:
            current = tx.marks().get("projections") == self.projector.version
        if not current:
            with self._lock, self.store.writing() as tx:
                if tx.marks().get("projections") != self.projector.version:  # Another process may have come first.
                    self._rebuild(tx)

    def rebuild(self, progress: Progress = lambda _: None) -> int:
        """Makes the projections again from the records alone, in one transaction. Returns how many it read."""
        return self.write(lambda batch: self._rebuild(batch.tx, progress))

    def load_records(self, insert: Callable[[Transaction], None]) -> None:
        """For a restore: `insert` stores ready-made records, and the projections are rebuilt in that transaction."""
        with self._lock:
            try:
                with self.store.writing() as tx:
                    insert(tx)
                    self._rebuild(tx)
            finally:
                self._versions, self._head = [DEFAULTS], None  # They may come from records that were rolled back.

    def project(self, source: Transaction, target: Transaction, progress: Progress) -> int:
        """Makes in `target` the projections that the records in `source` give. Returns how many records it read."""
        with self._lock:
            self._catch_up(source)
            self.projector.reset(target)
            total = 0
            for changes in every_action(source, self.mapper):
                self.projector.write(target, changes, self._versions[-1])
                count = sum(len(change.records) for change in changes)
                progress(count)
                total += count
            return total

    def _rebuild(self, tx: Transaction, progress: Progress = lambda _: None) -> int:
        total = self.project(tx, tx, progress)
        tx.mark("projections", self.projector.version)
        return total


def _newest(batch: Batch) -> tuple[int, bytes]:
    return batch.seq, records.pack(batch.events[-1].record)


def _contract_version(record: Record, previous: ContractVersion) -> ContractVersion:
    with records.reading_body(header := record.header):
        actor, text = records.read_contract_body(record.body or b"")
        contract = read_stored_contract(text)
    return ContractVersion(header.n, header.time, actor, text, contract, previous)
