"""The application: all that the ways in and the commands ask of the ledger."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from threading import Thread
from typing import Protocol, TypeVar

from eventsourcing.application import AggregateNotFoundError

from ledger import contracts, intake, records
from ledger.aggregate import Action
from ledger.errors import LedgerError, UnknownActionError
from ledger.intake import Delivery, Outcome
from ledger.loading import Progress
from ledger.records import Record
from ledger.rules.case import Case
from ledger.rules.contract.model import ContractVersion
from ledger.rules.contract.parse import read_contract
from ledger.rules.contract_impact import Impact
from ledger.rules.events.decode import action_id
from ledger.store import records_table
from ledger.store.base import Store, Transaction
from ledger.writing.batch import Batch, Content, has_callback, stream_of
from ledger.writing.memory import Memory, StoreState
from ledger.writing.reader import Clock
from ledger.writing.turns import Pace
from ledger.writing.writer import Projector, Writer, system_clock

__all__ = ["Clock", "RecoveryLedger", "system_clock"]

T = TypeVar("T")
log = logging.getLogger("rledger")

_RECORDS_AT_ONCE = 500


class Projections(Projector, contracts.OpenActions, Protocol):
    """All that the ledger asks of its read models."""

    version: str

    def open(self, ledger: Writer) -> None: ...

    def close(self, ledger: Writer) -> None: ...

    def are_full(self, stored: Mapping[str, str]) -> bool: ...

    def refresh(self, ledger: Writer, progress: Progress = ..., *, if_free: bool = False) -> None: ...

    def rebuild(self, ledger: Writer, progress: Progress) -> None: ...

    def fill(
        self, ledger: Writer, store_state: StoreState, source: Transaction, target: Transaction, progress: Progress
    ) -> None:
        """Writes to the empty tables of `target` the rows that the records in `source` give."""

    def forget(self, tx: Transaction, streams: Sequence[str]) -> None: ...


class RecoveryLedger(Writer):
    projector: Projections

    def __init__(self, store: Store, projector: Projections, clock: Clock = system_clock) -> None:
        super().__init__(store, projector, clock)
        self._pace = Pace(may_be_long=True)
        self._refresher: Thread | None = None

    def close(self) -> None:
        try:
            if not self.closing.is_set():
                self.closing.set()
                self.projector.close(self)
        finally:
            self.store.close()

    def __del__(self) -> None:
        """The library would call `close`, which writes. That cannot be done while Python exits."""
        self.store.close()

    def record(self, deliveries: Sequence[Delivery], asked: float | None = None) -> list[Outcome]:
        """Records all of them in one commit. The answers are given only once their records are durable."""
        contents = self._read(deliveries)
        return self.write(lambda batch: batch.receive(deliveries, contents), set(map(stream_of, contents)), asked=asked)

    def record_in_turns(
        self, deliveries: Sequence[Delivery], each_turn: Callable[[range, Batch], None] = lambda *_: None
    ) -> Iterator[tuple[list[Outcome], Batch]]:
        """As `record`, for bulk work. Gives each commit's answers. `each_turn` is told which deliveries it has."""
        contents = self._read(deliveries)

        def turn(places: Sequence[int], batch: Batch) -> tuple[list[Outcome], Batch]:
            start, stop = places[0], places[-1] + 1
            each_turn(range(start, stop), batch)
            return batch.receive(deliveries[start:stop], contents[start:stop]), batch

        return self.write_in_turns(range(len(deliveries)), turn, self._pace)

    def _read(self, deliveries: Sequence[Delivery]) -> list[Content]:
        """A callback is matched in the projections, so like a list it must wait until an upgrade has filled them."""
        contents = list(map(intake.read, deliveries))
        if has_callback(contents) and not self.projector.are_full(self.load(())[0].marks):
            self.refresh_projections()
        return contents

    def apply_contract(
        self,
        text: str,
        actor: str,
        origin: str,
        principal: str = "",
        *,
        review: Callable[[Impact], None] | None = None,
        report: Callable[[Impact], None] | None = None,
    ) -> tuple[ContractVersion, bool]:
        """Returns the contract in force, and whether it is new. Raises `ContractError`.

        `review` is told what a new contract would do, and stops it by raising. `report` is told what it has done.
        """
        contract = read_contract(text)
        delivery = Delivery(records.contract_body(actor, text), origin, "cli", principal)
        impact = contracts.apply(self, self.projector, contract, delivery, review)
        version = self.contract_version()
        try:
            contracts.free_resources(self)
            self.projector.refresh(self)
        except LedgerError as error:
            raise LedgerError(
                f"contract {version.number} is in force, but the lists may not show that yet: {error}. "
                "Run the same command again to finish"
            ) from error
        if impact and report:
            report(impact())
        return version, impact is not None

    def preview_contract(self, text: str) -> Impact:
        """What applying it now would do."""
        contract = read_contract(text)
        return contracts.Survey(self, self.projector, contract).assess(self.clock())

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
        return self.ask_with_state(action, lambda case, store_state: question(case, store_state.contract_version))

    def ask_with_state(self, action: str, question: Callable[[Case, StoreState], T]) -> T:
        """As `ask`, with all that the same read saw of the store."""
        if not action_id(action):
            raise UnknownActionError(action, self.store.name)
        store_state, loaded = self.load([action])
        aggregate = loaded[action]
        if not aggregate.version:
            store_state.memory.cache.put([aggregate])  # A worker that has asked is about to begin it.
            raise UnknownActionError(action, self.store.name)
        answer = question(aggregate.case, store_state)
        store_state.memory.cache.put([aggregate])
        return answer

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

    def refresh_projections(self, *, if_free: bool = False) -> None:
        """Finishes what an upgrade or a new contract has left to do.

        With `if_free`, it waits for a writer only if the tables could not be read otherwise.
        """
        if self._refresher is None:
            self.projector.refresh(self, if_free=if_free)
        elif not self._refresher.is_alive():
            self.refresh_in_background()

    def refresh_in_background(self) -> None:
        """For a process that runs for long. From now on, `refresh_projections` only starts the work."""

        def refresh() -> None:
            try:
                self.projector.refresh(self)
            except LedgerError as error:
                if not self.closing.is_set():
                    log.error("The lists could not be brought up to date: %s", error)

        self._refresher = thread = Thread(target=refresh, name="rledger-projections", daemon=True)
        thread.start()

    def rebuild(self, progress: Progress = lambda _: None) -> int:
        """Makes the projections again from the records alone, while writers go on. Returns their number."""
        self.projector.rebuild(self, progress)
        with self.store.reading() as tx:
            return tx.last_seq()

    def load_records(self, insert: Callable[[Transaction], None]) -> None:
        """For a restore: `insert` stores ready-made records, and the projections are filled in that transaction."""
        self.projector.refresh(self)
        with self.store.writing() as tx:
            insert(tx)
            self.project(tx, tx, lambda _: None)

    def project(self, source: Transaction, target: Transaction, progress: Progress) -> None:
        """Fills the empty tables of `target` from the records in `source`."""
        # With a memory of its own, since `source` may be an old snapshot, or be rolled back.
        store_state = self.read_state(source, Memory().expectation(), {})[0]
        self.projector.fill(self, store_state, source, target, progress)
