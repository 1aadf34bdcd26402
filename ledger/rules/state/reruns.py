"""A rerun of a workflow may give a recorded step another payload. The recorded one stands; this finds the others."""

from collections.abc import Hashable

from ledger.rules.contract.model import Contract
from ledger.rules.entry import Entry
from ledger.rules.events.types import Rerun, Started, StepSpec
from ledger.rules.events.values import Fields, frozen, same
from ledger.rules.state.action_state import ActionState
from ledger.rules.state.intents import compared, intent_of, is_change
from ledger.rules.state.step import Step


def other_payloads(known: ActionState, step: Step) -> list[Entry[Rerun | StepSpec]]:
    """The first record of each other payload, oldest first. One that the step itself had by then does not count."""
    firsts: dict[Hashable, Entry[Rerun | StepSpec]] = {}
    for entry in sorted(known.given_payloads.get(step.name, ())) if step.spec else ():
        payload = entry.data.payload
        if entry.data is step.spec or (isinstance(entry.data, StepSpec) and not payload):
            continue  # A `step.added` without a payload only names the step.
        had = (each for each in step.versions() if each.n < entry.n or not each.is_revision)
        if not any(same(payload, each.payload) for each in had):
            firsts.setdefault(frozen(payload), entry)
    return list(firsts.values())


def unsent_payloads(known: ActionState, step: Step) -> list[Fields]:
    """The other payloads, except one that has since become the step's own through an amendment."""
    payloads = (entry.data.payload for entry in other_payloads(known, step))
    return [payload for payload in payloads if not same(payload, step.payload)]


def is_unrecorded_change(known: ActionState, rerun: Rerun, contract: Contract) -> bool:
    """Whether `same` makes it another intent, which is either new or not the one that was given last."""
    step = known.plan.steps.get(rerun.step)
    if not (step and step.spec and is_change(step, rerun.payload, fields := compared(step.spec, contract, rerun))):
        return False
    intents = known.intents.get(step.name)
    if not (intents and intents.last and intents.first_with(rerun.payload, fields)):
        return True
    return intent_of(intents.last.data.payload, fields) != intent_of(rerun.payload, fields)


def stated_in(known: ActionState, request: Started) -> Rerun:
    """The payload that a request states, to be compared as a rerun's is."""
    intents = known.intents.get(request.step)
    return Rerun(step=request.step, payload=request.payload or {}, controls=intents.declared() if intents else None)


def record_with_payload(known: ActionState, rerun: Rerun) -> int | None:
    """The number of a record that already gave the step this payload, or asked for it."""
    step = known.plan.steps.get(rerun.step)
    given = [(each.n, each.payload) for each in step.versions()] if step else []
    given += ((entry.n, entry.data.payload) for entry in known.given_payloads.get(rerun.step, ()))
    return next((n for n, payload in given if same(payload, rerun.payload)), None)
