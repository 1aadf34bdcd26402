import pytest

from ledger.rules.assessment import conditions
from ledger.rules.statements.lookalikes import Lookalikes
from ledger.writing.claiming import Claiming
from projections.queries import worker
from rledger import _script
from rledger._failures import proof
from tests.simulation import world
from tests.simulation.run import simulate
from tests.simulation.statements import KEY_LOST, WithStatements

SEED = 1
MISLEADING = ("gateway", "legacy")
OF_CONTROLS = (
    *("halted as resource_busy", "permits after waiting for a resource", "resources taken again"),
    *("halted as payload_changed", "payloads kept", "payloads taken"),
    *("halted as scheduled", "calls of scheduled actions", "calls of scheduled retries"),
    "effect from before the ledger",
)


def test_no_second_effect_no_untrue_ending_and_no_case_that_nobody_can_close(location, size):
    actions, seldom = size(quick=(250, 0), full=(1_500, 10))
    faults, counts = simulate(location, actions, SEED)
    assert faults == [], f"seed {SEED}"
    endings = ("completed", "cancelled", "compensated")
    assert sum(counts[ending] for ending in endings) == actions
    happenings = ("crash", "freeze", "delayed", "repeated", "reply lost", "decisions granted", "decisions refused")
    happenings += ("hidden retry", "outage during a call", *(f"refused with effect at {it}" for it in MISLEADING))
    assert [each for each in (*endings, *happenings, *OF_CONTROLS) if counts[each] <= seldom] == []


def test_without_the_wait_for_settling_effects_are_doubled(tmp_path, size):
    faults, _ = simulate(str(tmp_path / "store.db"), size(quick=80, full=400), SEED, settle=0)
    assert "second effect" in dict(faults), f"seed {SEED}"


def test_statements_lead_to_no_second_effect(location, size):
    faults, counts = WithStatements(location, SEED).run(size(quick=150, full=1_500))
    assert faults == [], f"seed {SEED}"
    assert [
        each for each in ("found", "absent", "pending", "unexplained") if not counts[f"{each} by a statement"]
    ] == []


@pytest.mark.soak
def test_with_an_untrue_statement_lag_effects_are_doubled(tmp_path):
    faults, _ = WithStatements(str(tmp_path / "store.db"), SEED, stated_lag=0).run(600)
    assert "second effect" in dict(faults), f"seed {SEED}"


@pytest.mark.soak
def test_without_looking_at_unexplained_rows_effects_are_doubled(tmp_path, monkeypatch):
    monkeypatch.setitem(KEY_LOST, "mail", 0.2)  # Only a statement can settle a step there.
    assert WithStatements(str(tmp_path / "looking.db"), SEED).run(600)[0] == [], f"seed {SEED}"
    monkeypatch.setattr(Lookalikes, "of", lambda *_: None)
    faults, _ = WithStatements(str(tmp_path / "store.db"), SEED).run(600)
    assert "second effect" in dict(faults), f"seed {SEED}"


def leave_waiters_untold(patch):
    """Both when the holder closes, and when they ask again."""
    real = Claiming._lacks_only_resource
    patch.setattr(Claiming, "_settle_all", lambda _: None)
    patch.setattr(
        Claiming,
        "_lacks_only_resource",
        lambda self, action, request: not action.case.known.resource_holder and real(self, action, request),
    )


SAFEGUARDS = {
    "doubting other packages": lambda patch: patch.setattr(proof, "is_own", lambda *_: True),
    "the contract's statuses": lambda patch: patch.setitem(world.DESTINATIONS, "gateway", world.DESTINATIONS["shop"]),
    "asking under earlier keys": lambda patch: patch.setattr(worker.Step, "earlier_keys", lambda _: {}),
    "heartbeats": lambda patch: patch.setattr(_script.Permit, "heartbeats", lambda _: (yield _script.Pause(999))),
    "asking first": lambda patch: patch.setitem(world.DESTINATIONS, "archive", world.DESTINATIONS["shop"]),
    "taking the resource": lambda patch: patch.setattr(Claiming, "_lacks_only_resource", lambda *_: False),
    "telling those who wait": leave_waiters_untold,
    "comparing payloads": lambda patch: patch.setattr(worker, "is_change", lambda *_: False),
    "the action's not_before": lambda patch: patch.setattr(conditions, "later", lambda of_retry, _: of_retry),
    "a retry's not_before": lambda patch: patch.setattr(conditions, "later", lambda _, of_action: of_action),
}
# What the lack of a safeguard must lead to, unless that is a second effect or an untrue ending.
FAULTS = {
    "taking the resource": "two on one resource",
    "telling those who wait": "nobody could close it",
    "comparing payloads": "receipt for another payload",
    "the action's not_before": "called too early",
    "a retry's not_before": "called too early",
}


@pytest.mark.parametrize("safeguard", SAFEGUARDS)
@pytest.mark.soak
def test_without_any_other_safeguard_it_finds_a_fault(tmp_path, monkeypatch, safeguard):
    SAFEGUARDS[safeguard](monkeypatch)
    actions = 150 if safeguard == "telling those who wait" else 600  # Each stuck case uses up all of its visits.
    faults, _ = simulate(str(tmp_path / "store.db"), actions, SEED)
    expected = {FAULTS[safeguard]} if safeguard in FAULTS else {"second effect", "closed on an untruth"}
    assert expected & set(dict(faults)), f"seed {SEED}"
