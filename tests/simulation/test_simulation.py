from tests.simulation.run import simulate

SEED = 1


def test_no_second_effect_no_untrue_ending_and_no_case_that_nobody_can_close(tmp_path):
    faults, counts = simulate(str(tmp_path / "store.db"), 1_500, SEED)
    assert faults == [], f"seed {SEED}"
    endings = ("completed", "cancelled", "compensated")
    assert sum(counts[ending] for ending in endings) == 1_500
    happenings = ("crash", "freeze", "delayed", "repeated", "reply lost", "decisions granted", "decisions refused")
    assert all(counts[each] > 10 for each in (*endings, *happenings))


def test_without_the_wait_for_settling_effects_are_doubled(tmp_path):
    faults, _ = simulate(str(tmp_path / "store.db"), 400, SEED, settle=0)
    assert "second effect" in dict(faults), f"seed {SEED}"
