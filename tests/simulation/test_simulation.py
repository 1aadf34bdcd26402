import pytest

from projections.queries import worker
from rledger import _script
from rledger._failures import proof
from tests.simulation import world
from tests.simulation.run import simulate

SEED = 1
MISLEADING = ("gateway", "legacy")


def test_no_second_effect_no_untrue_ending_and_no_case_that_nobody_can_close(location, size):
    actions, seldom = size(quick=(250, 0), full=(1_500, 10))
    faults, counts = simulate(location, actions, SEED)
    assert faults == [], f"seed {SEED}"
    endings = ("completed", "cancelled", "compensated")
    assert sum(counts[ending] for ending in endings) == actions
    happenings = ("crash", "freeze", "delayed", "repeated", "reply lost", "decisions granted", "decisions refused")
    happenings += ("hidden retry", "outage during a call", *(f"refused with effect at {it}" for it in MISLEADING))
    assert all(counts[each] > seldom for each in (*endings, *happenings))


def test_without_the_wait_for_settling_effects_are_doubled(tmp_path, size):
    faults, _ = simulate(str(tmp_path / "store.db"), size(quick=80, full=400), SEED, settle=0)
    assert "second effect" in dict(faults), f"seed {SEED}"


SAFEGUARDS = {
    "doubting other packages": lambda patch: patch.setattr(proof, "is_own", lambda *_: True),
    "the contract's statuses": lambda patch: patch.setitem(world.DESTINATIONS, "gateway", world.DESTINATIONS["shop"]),
    "asking under earlier keys": lambda patch: patch.setattr(worker.Step, "earlier_keys", lambda _: {}),
    "heartbeats": lambda patch: patch.setattr(_script.Permit, "heartbeats", lambda _: (yield _script.Pause(999))),
}


@pytest.mark.parametrize("remove", SAFEGUARDS.values(), ids=SAFEGUARDS)
@pytest.mark.soak
def test_without_any_other_safeguard_it_finds_a_fault(tmp_path, monkeypatch, remove):
    remove(monkeypatch)
    faults, _ = simulate(str(tmp_path / "store.db"), 600, SEED)
    assert {"second effect", "closed on an untruth"} & set(dict(faults)), f"seed {SEED}"
