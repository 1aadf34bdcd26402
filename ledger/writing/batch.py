"""What one commit will store: the actions that were read, and the commands that they were given."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from operator import attrgetter

from msgspec import Struct
from msgspec.structs import replace

from ledger import intake, restore_hold
from ledger.aggregate import Action, ReusedIdError
from ledger.basis import Basis
from ledger.errors import ConflictError, LedgerError, NeedsLockError
from ledger.intake import DeadLetter, Delivery, Outcome, dead_letter
from ledger.records import DEAD_LETTERS, HOLD, Record
from ledger.rules.callbacks.names import names_given
from ledger.rules.claims import references_in
from ledger.rules.entry import DUPLICATE
from ledger.rules.events.types import Callback, Data, Decision, Event, Prepared, Requested, StepSpec
from ledger.rules.events.values import to_json
from ledger.store import callbacks_table
from ledger.store.base import Store, Transaction
from ledger.writing.callbacks import Callbacks, FindSteps
from ledger.writing.claiming import Claiming
from ledger.writing.memory import StoreState

Content = Event | DeadLetter
Loader = Callable[[Iterable[str]], tuple[StoreState, dict[str, Action]]]

_COMMANDS = {Requested: Action.request_permit, Decision: Action.decide}


class Change(Struct):
    """An action, and those of its records that the projections have not seen."""

    action: Action
    records: list[Record]

    @property
    def is_new(self) -> bool:
        return len(self.records) == self.action.version


class Batch:
    """It is stored only if no action that it loaded has changed since, whether or not it wrote to that action."""

    id = "batch"  # The library asks this of whatever it collects events from.

    def __init__(
        self,
        store_state: StoreState,
        basis: Basis,
        actions: dict[str, Action],
        load: Loader,
        find_steps: FindSteps,
        tx: Transaction | None = None,
    ) -> None:
        self.store_state, self.basis, self.actions, self._load, self._tx = store_state, basis, actions, load, tx
        self.contract_version, self.now = basis.contract_version, basis.now
        self.read_at = {name: action.version - len(action.pending_events) for name, action in actions.items()}
        self.at_commit: list[Callable[[Transaction], None]] = []
        """Run under the write lock, before anything else is written. Each may write, or raise to stop the commit."""
        self.events: list[Action.Event] = []
        """This and `changes` are filled by `finish`."""
        self.changes: dict[str, Change] = {}
        self.duplicates = self.dropped = 0
        self.is_locked, self.is_bulk, self.is_rehearsal = tx is not None, False, False
        self._claiming: Claiming | None = None
        self._callbacks: Callbacks | None = None
        self._find_steps = find_steps
        self._has_unique_references = basis.contract_version.contract.has_unique_references
        self._hold_is_recorded = False

    @property
    def tx(self) -> Transaction:
        assert self._tx, "only `write_locked` gives a batch its transaction; use `at_commit`"
        return self._tx

    @property
    def claiming(self) -> Claiming:
        """Raises `NeedsLockError` outside the lock. The writer then runs the work again, under it."""
        if self._tx is None:
            raise NeedsLockError
        if self._claiming is None:
            claiming = self._claiming = Claiming(self._tx, self.basis, self.action)
            self.at_commit.append(lambda _: claiming.write_uses())
        return self._claiming

    @property
    def needed_lock(self) -> bool:
        return self._claiming is not None or bool(self._callbacks and self._callbacks.changed)

    def is_awaited(self, tx: Transaction, marks: Mapping[str, str]) -> bool:
        """Whether a callback waits for a name that this batch gives a step. It must then be judged under the lock."""
        if callbacks_table.SOME_WAIT not in marks:
            return False
        cases = ((each.action.case, len(each.records)) for each in self.changes.values())
        names = {name for case, count in cases for name in names_given(case, case.entries[-count:])}
        return bool(callbacks_table.waiting_for(tx, names))

    def concerns_others(self, action: Action, data: Data | None) -> bool:
        """Whether a command with this data may take or free a resource, or claim or undo a unique reference."""
        known = action.case.known
        if known.resource or (type(data) is Prepared and data.controls and data.controls.resource):
            return not self.is_rehearsal
        if not self._has_unique_references or self.is_rehearsal or data is None:
            return False
        if type(data) is Prepared or type(data) is StepSpec:  # It may give earlier references their destination.
            return any(step.references for step in known.plan.steps.values())
        name = references_in(data)[0]
        if type(data) is Decision and (data.readback or data.choice in ("compensate", "strike_reference")):
            name = data.step_name
        step = known.plan.steps.get(name)
        return step is not None and self.contract_version.contract.destination(step.destination).unique_references

    def reading(self, store: Store) -> AbstractContextManager[Transaction]:
        """For other reads than of actions. Nothing checks that what they find is still true at the commit."""
        return nullcontext(self._tx) if self._tx else store.reading()

    def load(self, names: Iterable[str]) -> None:
        """Brings these actions up to date, in one query. One that has no record yet is at version 0."""
        if missing := {name for name in names if name not in self.actions}:
            store_state, loaded = self._load(missing)
            if not store_state.continues(self.store_state):
                raise ConflictError("the contract has changed, or the store has lost records")
            self.actions |= loaded
            self.read_at |= {name: action.version for name, action in loaded.items()}

    def action(self, name: str) -> Action:
        if name not in self.actions:
            self.load([name])
        return self.actions[name]

    def receive(self, deliveries: Sequence[Delivery], contents: Sequence[Content] | None = None) -> list[Outcome]:
        """Hands each delivery to its action. `contents` saves reading them again."""
        contents = list(map(intake.read, deliveries)) if contents is None else contents
        if self._callbacks is None:
            self._watch_for_callbacks(contents)
        self.load(map(stream_of, contents))
        outcomes = []
        for delivery, content in zip(deliveries, contents, strict=True):
            outcome = self.take(content, delivery)
            if outcome.ruling == DUPLICATE:
                self.duplicates += 1
            elif not outcome.n:
                self.dropped += 1
            outcomes.append(outcome)
            if self._tx:
                self._tx.keep_alive()
        return outcomes

    def take(self, content: Content, delivery: Delivery) -> Outcome:
        """One part of `receive`, which counts nothing."""
        if self._callbacks is None:
            return self._command(content, delivery)
        if type(content) is Event and type(content.data) is Callback:
            return self._callbacks.receive(content, delivery)
        action = self.action(stream_of(content))
        before = action.version
        outcome = self._command(content, delivery)
        version = action.version
        delivered = self._callbacks.deliver_waiting(action, version - before)
        if action.version == version:
            return outcome
        return replace(outcome, verdict=action.case.span.verdict, delivered=delivered)

    def record_hold_changes(self, principal: str = "") -> None:
        """Records the restore hold's pending changes. `principal` is the system's user, if a command made them."""
        marks = self._tx.marks() if self._tx else self.store_state.marks
        for change in restore_hold.unrecorded(marks):
            delivery = Delivery(to_json(change), "hold", "cli" if principal else "ledger", principal)
            self.action(HOLD).record_own(change.type, delivery, self.basis, min(change.time, self.now))
        self._hold_is_recorded = True
        self.at_commit.append(restore_hold.mark_as_recorded)

    def finish(self) -> None:
        """Collects the actions' pending events, in the order of their commands."""
        self._collect()
        self.events.sort(key=attrgetter("place"))
        if self.events and self.basis.hold.unrecorded and not self._hold_is_recorded:
            later, self.events = self.events, []  # The hold's changes came first.
            self.record_hold_changes()
            self._collect()
            self.events += later

    def seal(self, after: int) -> None:
        for seq, event in enumerate(self.events, after + 1):
            self.actions[event.originator_id].seal(event.record, seq)

    def collect_events(self) -> list[Action.Event]:
        """For `Application.save`. Given the actions themselves, it would order the events by action."""
        return self.events

    def _collect(self) -> None:
        for name, action in self.actions.items():
            if action.pending_events:
                pending: Sequence[Action.Event] = action.collect_events()  # type: ignore[assignment]
                self.events += pending
                self.changes[name] = Change(action, [event.record for event in pending])

    def _watch_for_callbacks(self, contents: Sequence[Content]) -> None:
        """Outside the lock, those that wait are left to `is_awaited`."""
        some_wait = callbacks_table.SOME_WAIT in self.store_state.marks
        if has_callback(contents) or (some_wait and self._tx):
            if self.is_rehearsal:
                raise LedgerError("a callback cannot be rehearsed")
            if self._tx is None:
                raise NeedsLockError
            self._callbacks = Callbacks(self._tx, self, self._find_steps, some_wait=some_wait)
            self.at_commit.append(self._callbacks.write)

    def _command(self, content: Content, delivery: Delivery) -> Outcome:
        if type(content) is not Event:
            assert isinstance(content, DeadLetter)
            return self._keep(content, delivery)
        action, command = self.actions[content.subject], _COMMANDS.get(type(content.data), Action.report)
        try:
            if self.concerns_others(action, content.data):
                run = partial(command, action, content, delivery, self.basis)
                return self.claiming.around(action, content, delivery, run)
            return command(action, content, delivery, self.basis)
        except ReusedIdError as error:
            return self._keep(dead_letter(delivery, str(error)), delivery)

    def _keep(self, dead: DeadLetter, delivery: Delivery) -> Outcome:
        action = self.action(stream_of(dead))
        named = self.action(dead.letter.subject) if dead.letter.subject else action
        if named.erased or action.erased:
            return named.answer_when_erased(dead.letter)
        keep = partial(action.keep_dead_letter, dead, delivery, self.basis)
        return self.claiming.around(action, None, delivery, keep) if self.concerns_others(action, None) else keep()


def has_callback(contents: Sequence[Content]) -> bool:
    return Callback in [type(each.data) for each in contents if type(each) is Event]


def stream_of(content: Content) -> str:
    if type(content) is Event:
        return content.subject
    assert isinstance(content, DeadLetter)
    # A letter that halts no action gets a stream of its own, since one shared stream would grow without bound.
    return content.halts or DEAD_LETTERS + content.letter.sha256
