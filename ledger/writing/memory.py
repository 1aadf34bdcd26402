"""What a process remembers of its store, and how it notices that the store has lost some of that."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from msgspec import Struct

from ledger import records
from ledger.records import CONTRACT, Record
from ledger.rules.contract.model import DEFAULTS, ContractVersion
from ledger.rules.contract.parse import read_stored_contract
from ledger.store import records_table
from ledger.store.base import Head, Stored, Transaction
from ledger.writing.cache import ActionCache


class Memory:
    """All of it is valid as long as the store has each of `heads`. Once one is gone, it is replaced as a whole.

    Threads share it with no lock. Each change below is one operation on a set or a dict, which cannot be divided.
    """

    def __init__(self, *, after_loss: bool = False) -> None:
        self.cache = ActionCache()
        self.versions = {0: DEFAULTS}
        self.heads: set[Head] = set()
        """The newest record seen. There are several while threads have seen different ones and not compared them."""
        self.latest: StoreState | None = None
        self.needs_hold = after_loss

    def expectation(self) -> Expectation:
        return Expectation(self, frozenset(self.heads), len(self.versions) - 1)

    def move_on(self, passed: frozenset[Head], head: Head) -> None:
        """`passed` were found in the store together with `head`, so looking for `head` will do from now on."""
        self.heads.add(head)
        self.heads.difference_update(passed - {head})


class StoreState(Struct, frozen=True):
    """The store as one transaction saw it."""

    memory: Memory
    marks: dict[str, str]
    head: Head | None
    contract_version: ContractVersion

    @property
    def seq(self) -> int:
        return self.head[0] if self.head else 0

    def continues(self, earlier: StoreState) -> bool:
        """Whether no record has been lost since then, and no contract applied."""
        return self.memory is earlier.memory and self.contract_version is earlier.contract_version


class Expectation(NamedTuple):
    """What the store must still have, by our memory at one moment. Take it before a reading transaction begins.

    Otherwise it could include another thread's later commit, whose absence from the snapshot would look like a loss.
    """

    memory: Memory
    heads: frozenset[Head]
    contract: int

    def read_state(self, tx: Transaction, versions: Mapping[str, int]) -> tuple[StoreState, list[Stored]] | None:
        """The store now, and each stream's records after the given version. None if the store has lost a record."""
        memory, asked = self.memory, versions.get(CONTRACT)
        marks, head, unseen = tx.news({**versions, CONTRACT: self.contract if asked is None else 0})
        if not all(each == head or records_table.has_record(tx, *each) for each in self.heads):
            return None
        if head:
            memory.move_on(self.heads, head)
        contract = self.contract
        if contracts := [row for row in unseen if row[0] == CONTRACT]:
            for _, contract, packed in contracts:
                if contract not in memory.versions and (previous := memory.versions.get(contract - 1)):
                    memory.versions.setdefault(contract, _contract_version(records.unpack(packed), previous))
            unseen = [row for row in unseen if row[0] != CONTRACT or (asked is not None and row[1] > asked)]
        if contract not in memory.versions:
            raise records.damage(records.unpack(contracts[-1][2]).header, "an earlier contract is missing")
        store_state = memory.latest = StoreState(memory, marks, head, memory.versions[contract])
        return store_state, unseen


def _contract_version(record: Record, previous: ContractVersion) -> ContractVersion:
    with records.reading_body(header := record.header):
        actor, text = records.read_contract_body(record.body or b"")
        contract = read_stored_contract(text)
    return ContractVersion(header.n, header.time, actor, text, contract, previous)
