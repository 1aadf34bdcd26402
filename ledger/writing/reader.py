"""Loads actions and contracts, and notices when the store has lost records. It takes no lock."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial

from eventsourcing.application import Application
from eventsourcing.utils import Environment, EnvType

from ledger import restore_hold
from ledger.aggregate import Action
from ledger.basis import Basis
from ledger.errors import StoreError
from ledger.mapper import RecordMapper, fold
from ledger.rules.contract.model import ContractVersion
from ledger.store.base import Store, Stored, Transaction
from ledger.writing.memory import Expectation, Memory, StoreState

Clock = Callable[[], datetime]


class Reader(Application[str]):
    name = "rledger"

    def __init__(self, store: Store, clock: Clock) -> None:
        self.store, self.clock = store, clock
        self._memory = Memory()
        super().__init__()

    def construct_env(self, name: str, env: EnvType | None = None) -> Environment:
        return Environment(name, {})  # The library would read the process's variables, such as CIPHER_KEY.

    def construct_mapper(self) -> RecordMapper:
        return RecordMapper(self.contract_version)

    def construct_recorder(self) -> Store:
        return self.store

    def expectation(self) -> Expectation:
        return self._memory.expectation()

    @contextmanager
    def reading(self) -> Iterator[tuple[Transaction, StoreState]]:
        """A reading transaction, and the store as it sees it."""
        expected = self.expectation()
        with self.store.reading() as tx:
            yield tx, self.read_state(tx, expected, {})[0]

    def read_state(
        self, tx: Transaction, expected: Expectation, versions: Mapping[str, int]
    ) -> tuple[StoreState, list[Stored]]:
        """As `Expectation.read_state`. If the store has lost a record, the state has a new memory."""
        while not (seen := expected.read_state(tx, versions)):
            # A backup was restored or a replica promoted: the lost records may have been permits.
            if self._memory is expected.memory:  # Otherwise another thread has noticed it already.
                self._memory = Memory(after_loss=True)
            expected = Expectation(self._memory, frozenset(), 0)
        return seen

    def load(self, names: Iterable[str], tx: Transaction | None = None) -> tuple[StoreState, dict[str, Action]]:
        """These actions, up to date. They are the caller's until it puts them into the cache of that state's memory.

        `tx`, if given, must have the write lock.
        """
        names = list(names)
        while True:
            memory = self._memory
            actions = self._take(memory, names)
            expected, versions = memory.expectation(), {name: action.version for name, action in actions.items()}
            if tx:
                store_state, unseen = self.read_state(tx, expected, versions)
            else:
                with self.store.reading() as reading:
                    store_state, unseen = self.read_state(reading, expected, versions)
            if store_state.memory is memory:
                fold(actions, unseen, partial(self.contract_in, memory))
                return store_state, actions

    def contract_version(self, number: int | None = None) -> ContractVersion:
        """The contract with this number; by default the one in force."""
        if number is None:
            return self.load(())[0].contract_version
        return self._memory.versions.get(number) or self.contract_in(self.load(())[0].memory, number)

    def contract_in(self, memory: Memory, number: int) -> ContractVersion:
        try:
            return memory.versions[number]
        except KeyError:
            raise StoreError(f"contract {number} is missing from {self.store.name}; run `rledger verify`") from None

    def basis(self) -> Basis:
        """For giving commands to an action from `repository`, which `save` then stores."""
        return self._basis(self.load(())[0])

    def _basis(self, store_state: StoreState) -> Basis:
        return Basis(store_state.contract_version, restore_hold.read(store_state.marks), self.clock())

    def _take(self, memory: Memory, names: Collection[str]) -> dict[str, Action]:
        cached, now = memory.cache.take(names), self.clock()
        return {name: cached.get(name) or Action.blank(name, now) for name in names}
