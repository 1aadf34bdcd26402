"""Decides what spans actions: who has a resource, whether it is used too often, and who had a reference first.

It runs under the write lock, and tells each action that is affected in a record of its own. So a case still folds from
its records alone.
"""

from collections.abc import Callable
from functools import cached_property

from msgspec.structs import replace

from ledger.aggregate import Action, time_of
from ledger.basis import Basis
from ledger.intake import Delivery, Outcome
from ledger.rules import claims, reasons
from ledger.rules.claims import HOLDS, ReferenceClaim, ResourceUse
from ledger.rules.contract.parse import duration_text
from ledger.rules.events.times import TICK
from ledger.rules.events.types import (
    REQUESTS,
    Decision,
    Event,
    OverLimit,
    Own,
    Requested,
    ResourceHolder,
    SharedReference,
)
from ledger.store import claims_tables, records_table
from ledger.store.base import Transaction

# When a resource changes hands, this many of those in line are told. Telling all would cost the square of their number.
TOLD_AT_ONCE = 10
_MOST_NAMED = 10  # In one record, or by the step that had a reference first.


class Claiming:
    """For one transaction."""

    def __init__(self, tx: Transaction, basis: Basis, action_named: Callable[[str], Action]) -> None:
        self._tx, self._basis, self._action_named = tx, basis, action_named
        self._contract = basis.contract_version.contract
        self._time = basis.now
        self._unsettled: set[str] = set()  # Resources whose line has changed.
        # These two save a permit most of its statements.
        self._unawaited: set[str] = set()
        self._unwritten: dict[str, tuple[ResourceUse | None, ResourceUse | None]] = {}  # As stored, and as it is now.

    def around(
        self, action: Action, event: Event | None, delivery: Delivery, command: Callable[[], Outcome]
    ) -> Outcome:
        """Runs a command of the action, with what must be recorded before and after it. A dead letter has no event."""
        if action.erased or (event and (event.source, event.id) in action.records_by_id):
            return command()
        self._time = time_of(event, delivery, self._basis) if event else self._basis.now
        if event:
            self._before(action, event)
        use, claimed = claims.resource_use(action.case), claims.reference_claims(action.case, self._contract)
        outcome = command()
        version = action.version
        self._note_references(action, claimed)
        if event and type(event.data) is Decision and event.data.choice == "strike_reference" and not outcome.refused:
            self._pass_on(action, event.data, claimed)
        self._note_use(action, use)
        self._settle_all()
        if action.version > version and not (event and type(event.data) in REQUESTS and outcome.refused):
            return replace(outcome, verdict=action.case.span.verdict)
        return outcome

    def write_uses(self) -> None:
        """Call it before the commit."""
        rows, self._unwritten = self._unwritten.values(), {}
        replaced = [stored.action for stored, _ in rows if stored]
        claims_tables.replace_uses(self._tx, replaced, [use for _, use in rows if use])

    def settle(self, resource: str) -> str | None:
        """Frees it if its holder has closed, and tells those who are next in line. Returns who holds it."""
        while True:
            if any(use and use.place is not None for both in self._unwritten.values() for use in both):
                self.write_uses()
            line = claims_tables.line(self._tx, resource, 1 + TOLD_AT_ONCE)
            holder = line[0].action if line and line[0].place == HOLDS else None
            if holder and self._is_closed(self._action_named(holder)):  # A contract can close it with no record.
                self._tell(self._action_named(holder), ResourceHolder(holder=None))
                continue
            waiting = map(self._action_named, [each.action for each in line if each.action != holder][:TOLD_AT_ONCE])
            untold = [each for each in waiting if each.case.known.resource_holder != holder]
            for each in untold:
                self._tell(each, ResourceHolder(holder=holder))
            if holder or not untold:  # Otherwise some of them may have left the line.
                self._unsettled.discard(resource)
                if len(line) == bool(holder):
                    self._unawaited.add(resource)
                return holder

    def _settle_all(self) -> None:
        while self._unsettled:
            self.settle(min(self._unsettled))

    def _before(self, action: Action, event: Event) -> None:
        """These go before the event's own record, so that its answer is right when it is read from the ledger topic."""
        known, data = action.case.known, event.data
        if type(data) is Requested:
            if known.resource and known.resource_holder != action.id and self._lacks_only_resource(action, data):
                holder = self.settle(claims.digest(known.resource))
                if holder != known.resource_holder:
                    self._tell(action, ResourceHolder(holder=holder))
            return
        if type(data) is Decision and data.choice == "compensate":
            self._look_for_older_claims(action, data.step_name)
            return
        name, references = claims.references_in(data)
        step = known.plan.steps.get(name)
        if step and step.planned and self._contract.destination(step.destination).unique_references:
            for reference in references:
                if reference not in step.references:
                    self._look_for_owner(action, name, reference)

    def _lacks_only_resource(self, action: Action, request: Requested) -> bool:
        """Compensations never wait. Nor does an action join the line before it could use its turn."""
        step = action.case.known.plan.steps.get(request.step)
        if step is None or step.undoes:
            return False
        verdict = action.case.assess(self._basis.contract_version, self._time).verdict_of(step)
        return verdict.next == "attempt" or verdict.kind is reasons.RESOURCE_BUSY or verdict.kind.resendable

    def _is_closed(self, action: Action) -> bool:
        return action.case.standing(self._basis.contract_version, self._time).span.verdict.closed

    def _tell(self, action: Action, news: Own) -> None:
        use = claims.resource_use(action.case)
        action.learn(news, self._basis, self._time)
        self._note_use(action, use)

    def _note_use(self, action: Action, before: ResourceUse | None) -> None:
        use = claims.resource_use(action.case)
        if use != before:
            self._unwritten[action.id] = self._unwritten.get(action.id, (before,))[0], use
            if use and use.place not in (None, HOLDS):
                self._unawaited.discard(use.resource)
            self._unsettled |= {each.resource for each in (before, use) if each and each.place is not None}
            self._unsettled -= self._unawaited
        if use and use.place == HOLDS and action.case.span.verdict.closed:
            self._tell(action, ResourceHolder(holder=None))
        elif use and (before is None or before.resource != use.resource):
            self._count_uses(action, use)

    def _count_uses(self, action: Action, use: ResourceUse) -> None:
        """Later ones count too, or two actions that arrive out of order would both go through."""
        workflow = self._contract.workflow(use.workflow)
        limit, period = workflow.resource_limit, workflow.resource_period
        if limit is None or period is None:
            return
        self.write_uses()
        others = [
            other
            for resource in self._with_keyed(use.resource)
            for other in claims_tables.opened_near(self._tx, use, resource, period // TICK, max(limit, _MOST_NAMED))
        ]
        if len(others) >= limit:
            self._tell(action, OverLimit(limit=limit, period=duration_text(period), others=tuple(others[:_MOST_NAMED])))

    def _note_references(self, action: Action, before: dict[ReferenceClaim, str]) -> None:
        claimed = claims.reference_claims(action.case, self._contract)
        if claimed != before:
            claims_tables.replace_claims(self._tx, [action.id], claimed)
            for claim, reference in claimed.items():
                if claim not in before:
                    self._look_for_owner(action, claim.step, reference)

    def _pass_on(self, action: Action, strike: Decision, before: dict[ReferenceClaim, str]) -> None:
        """A struck reference belongs to the step that had it next, unless its effect may have been undone."""
        known, name = action.case.known, strike.step_name
        step, view = known.plan.steps[name], action.case.assess(self._basis.contract_version, self._time)
        notes = (each.data for each in known.shared_references if each.data.reference == strike.reference)
        if any(each.undone for each in notes) or view.may_be_undone(step) or any(map(view.is_left, step.compensations)):
            return
        for claim, reference in before.items():
            is_struck = (claim.step, reference) == (name, strike.reference)
            if is_struck and (heir := self._first_claim(claim.claim, action.id, name)):
                told = SharedReference(step=heir.step, reference=reference, action=action.id, its_step=name)
                owner = self._action_named(heir.action)
                if any(each.data == told for each in owner.case.known.shared_references):
                    self._tell(owner, replace(told, struck=True))

    def _look_for_older_claims(self, action: Action, name: str) -> None:
        """Two steps may have shared a reference before the contract looked. Only the first may undo that effect."""
        for claim, reference in claims.reference_claims(action.case, self._contract).items():
            if claim.step == name:
                first = self._first_claim(claim.claim, action.id, name)
                if first and (not first.step or first < claim):
                    self._look_for_owner(action, name, reference)

    def _look_for_owner(self, action: Action, name: str, reference: str) -> None:
        known = action.case.known
        step = known.plan.steps[name]
        if any(each.data.reference == reference for each in known.notes_on_references(step)):
            return
        if first := self._first_claim(claims.digest(step.destination, reference), action.id, name):
            news = SharedReference(step=name, reference=reference, action=first.action, its_step=first.step or None)
            self._tell(action, news)
            owner = self._action_named(first.action)
            undone = action.case.assess(self._basis.contract_version, self._time).may_be_undone(step)
            if not owner.erased and (undone or len(owner.case.known.shared_references) < _MOST_NAMED):
                mirrored = replace(news, step=first.step, action=action.id, its_step=name)
                self._tell(owner, replace(mirrored, had_it_first=True, undone=undone))

    def _first_claim(self, claim: str, action: str, step: str) -> ReferenceClaim | None:
        for each in reversed(self._with_keyed(claim)):  # An erased action came before any other.
            while first := claims_tables.first_other_claim(self._tx, each, action, step):
                standing = claims.reference_claims(self._action_named(first.action).case, self._contract)
                if first in standing:
                    return first
                claims_tables.replace_claims(self._tx, [first.action], standing)
        return None

    def _with_keyed(self, plain_digest: str) -> list[str]:
        """It, and the form in which erased actions have it."""
        return [plain_digest, claims.keyed(self._key, plain_digest)] if self._key else [plain_digest]

    @cached_property
    def _key(self) -> bytes | None:
        return records_table.digest_key(self._tx)
