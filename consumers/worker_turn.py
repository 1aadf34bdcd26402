"""A worker's turn: it sends its events, and gets back what to do next. The guard talks to the ledger only this way."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from consumers.submitting import Answer, answer, compose
from ledger import intake, restore_hold
from ledger.application import RecoveryLedger
from ledger.basis import Hold
from ledger.errors import UnknownActionError
from ledger.intake import Delivery
from ledger.rules.case import Case
from ledger.rules.events.decode import UnreadableError, action_id
from ledger.rules.events.times import Zoned
from ledger.rules.events.types import Callback, Decision, Event, Name, Rerun
from ledger.rules.events.values import Fields
from ledger.rules.runs import GUARD_SOURCE
from ledger.writing.batch import Batch
from ledger.writing.memory import StoreState
from projections.queries.worker import Orders, orders


class WorkerEvent(Struct, frozen=True):
    """An event of the turn's action, without its envelope."""

    id: Name
    type: Name
    data: Fields = {}
    time: Zoned | None = None


class Turn(Struct, frozen=True):
    action: Name
    step: Name | None = None
    """The step whose orders are wanted."""
    events: Annotated[list[WorkerEvent], Meta(max_length=100)] = []
    seen: int | None = None
    """If given, the events are recorded only if the action has exactly this many records."""


class Reply(Struct, frozen=True):
    answers: list[Answer]
    """One for each event. Empty if nothing was recorded because the action did not have `seen` records."""
    orders: Orders
    """As they stand after these events."""


def take_turn(ledger: RecoveryLedger, turn: Turn, *, via: str, principal: str = "") -> Reply:
    """Records all of the events or none. A bad one raises `UnreadableError`, and is not kept as a dead letter."""
    if not action_id(turn.action):
        raise UnreadableError("an action's ID has 1 to 255 characters, no control characters, and no $ at its start")
    if not turn.events:
        return Reply([], _read(ledger, turn))
    return ledger.write(turn_writer(turn, deliveries_of(turn, via=via, principal=principal)), [turn.action])


def deliveries_of(turn: Turn, *, via: str, principal: str) -> list[Delivery]:
    event = partial(compose, turn.action, via=via, principal=principal, source=GUARD_SOURCE)
    return [event(each.type, each.data, time=each.time, event_id=each.id) for each in turn.events]


def turn_writer(turn: Turn, deliveries: list[Delivery]) -> Callable[[Batch], Reply]:
    """The part of a turn that needs the action. It may share a commit with other turns."""
    contents = list(map(intake.read, deliveries))
    if any(isinstance(each, Event) and isinstance(each.data, Decision | Callback) for each in contents):
        raise UnreadableError("a worker's turn cannot hold a decision or a callback")
    given = (each.data for each in contents if isinstance(each, Event))
    rerun = next((each for each in given if type(each) is Rerun and each.step == turn.step), None)

    def work(batch: Batch) -> Reply:
        action = batch.action(turn.action)
        outcomes = batch.receive(deliveries, contents) if turn.seen in (None, action.version) else []
        after = orders(action.case, batch.contract_version, batch.now, turn.step, inputs=False, rerun=rerun)
        return Reply(list(map(answer, outcomes)), _under(batch.basis.hold, after))

    return work


def _read(ledger: RecoveryLedger, turn: Turn) -> Orders:
    def of_case(case: Case, store_state: StoreState) -> Orders:
        read = orders(case, store_state.contract_version, ledger.clock(), turn.step, inputs=not turn.step)
        return _under(restore_hold.read(store_state.marks), read) if turn.step else read

    try:
        return ledger.ask_with_state(turn.action, of_case)
    except UnknownActionError:
        return Orders(now=ledger.clock())


def _under(hold: Hold, said: Orders) -> Orders:
    return replace(said, restored=True) if hold.everything or hold.replaying_since else said
