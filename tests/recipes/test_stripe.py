"""The Stripe recipe, with Stripe's SDK and the recipe's own contract."""

import pytest

import rledger

REFUND = {"payment_intent": "pi_1", "amount": 1200}
HOUR = 3600


@pytest.fixture
def start(load, stripe):
    def start(*faults, mistake=None):
        stripe.faults = list(faults)
        return load("refunds.py", "stripe.toml", "refund", REFUND, mistake)

    return start


def test_a_refund_is_made_once_and_another_amount_under_its_id_not_at_all(start, stripe):
    recipe = start()
    assert [recipe.run(), recipe.run()] == ["re_1", "re_1"]
    with pytest.raises(rledger.Error):
        recipe.workflow("A", input=REFUND | {"amount": 1500})
    assert (stripe.paid(), len(stripe.keys_sent)) == ([1200], 1)


@pytest.mark.parametrize(
    ("fault", "outcomes"),
    [
        ("lost_reply", ["in_doubt"]),
        ("internal_after_refund", ["in_doubt"]),
        ("lost_request", ["in_doubt", "succeeded"]),
        ("bad_gateway", ["in_doubt", "succeeded"]),
        ("idempotency_key_in_use", ["in_doubt", "succeeded"]),
        ("lock_timeout", ["in_doubt", "succeeded"]),
        ("rate_limit", ["no_effect", "succeeded"]),
    ],
)
def test_a_passing_fault_needs_no_person(start, stripe, fault, outcomes):
    recipe = start(fault)
    assert (recipe.go_on(), recipe.outcomes(), stripe.paid()) == ("confirmed", outcomes, [1200])
    assert stripe.keys_sent == stripe.keys_sent[:1] * len(outcomes)  # The SDK added no request of its own.


def test_the_clients_timeout_ends_a_call_that_hangs(start, stripe, monkeypatch):
    monkeypatch.setenv("STRIPE_TIMEOUT", "1")
    recipe = start("hang")
    assert (recipe.go_on(), stripe.paid()) == ("confirmed", [1200])
    assert recipe.world.show().steps[0].tries[0].error == "timeout"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("api_key_expired", "permission_denied"),
        ("secret_key_required", "permission_denied"),
        ("charge_disputed", "rejected_input"),
        ("card_declined", "rejected_input"),
    ],
)
def test_a_refusal_is_proof_and_goes_to_a_person(start, stripe, fault, reason):
    recipe = start(fault)
    assert (recipe.go_on(), recipe.outcomes(), stripe.paid()) == (reason, ["no_effect"], [])


def test_a_key_that_was_used_with_other_parameters_proves_nothing(start, stripe):
    recipe = start("lost_request")
    recipe.run()
    stripe.create(stripe.keys_sent[0], {"payment_intent": "pi_1", "amount": "700"})
    assert (recipe.go_on(), recipe.outcomes(), stripe.paid()) == ("cannot_verify", ["in_doubt"] * 2, [700])


def test_a_person_is_led_from_a_replayed_500_to_a_new_key(start, stripe):
    recipe = start("internal")
    recipe.run()
    assert "Suggested" not in recipe.show()
    recipe.wait_and_run()
    assert "probably replaying a stored answer" in recipe.show() and not recipe.offered("--new-key")

    assert recipe.go_on() == "cannot_verify"
    assert "look for the effect" in recipe.show() and not recipe.offered("--new-key")
    recipe.paste("confirm_absent")
    recipe.paste("--new-key")
    assert (recipe.go_on(), stripe.paid(), len(set(stripe.keys_sent))) == ("confirmed", [1200], 2)


def test_a_plain_retry_gets_the_500_again_and_leads_back_to_the_new_key(start, stripe):
    recipe = start("internal")
    recipe.go_on()
    recipe.paste("confirm_absent")
    recipe.world.decide("retry")
    assert (recipe.go_on(), stripe.paid(), recipe.offered("--new-key")) == ("cannot_verify", [], [])
    recipe.paste("confirm_absent")
    recipe.paste("--new-key")
    assert (recipe.go_on(), stripe.paid()) == ("confirmed", [1200])


def test_a_replayed_refusal_leads_to_a_new_key_too(start, stripe):
    recipe = start("charge_disputed")
    recipe.go_on()
    recipe.world.decide("retry")
    assert recipe.go_on() == "rejected_input"
    recipe.paste("--new-key")
    assert (recipe.go_on(), stripe.paid()) == ("confirmed", [1200])


def finished_late_behind_100_others(recipe, stripe):
    """Stripe finishes the refund of a 500 after a person has chosen a new key, and before a worker uses that."""
    recipe.go_on()
    recipe.paste("confirm_absent")
    recipe.paste("--new-key")
    stripe.add(1200, stripe.keys_sent[0])
    for _ in range(100):
        stripe.add(1)


def test_a_refund_under_the_old_key_is_found_on_any_page(start, stripe):
    finished_late_behind_100_others(recipe := start("internal"), stripe)
    assert (recipe.run(), stripe.paid().count(1200)) == ("re_1", 1)


def test_a_list_that_breaks_off_is_no_absence(start, stripe):
    finished_late_behind_100_others(recipe := start("internal"), stripe)
    stripe.lists_fail_from = stripe.pages + 2
    assert (recipe.run().verdict.reason, stripe.paid().count(1200)) == ("unconfirmed_attempt", 1)


def test_reading_only_the_first_page_would_pay_twice(start, stripe):
    recipe = start("internal", mistake=("pages.auto_paging_iter()", "pages.data"))
    finished_late_behind_100_others(recipe, stripe)
    recipe.go_on()
    assert stripe.paid().count(1200) == 2


@pytest.mark.parametrize(("mistake", "paid"), [(None, [1200]), (('{"idempotency_key": key}', "{}"), [1200, 1200])])
def test_while_the_list_is_down_only_the_key_prevents_a_second_refund(start, stripe, mistake, paid):
    recipe, stripe.lists_fail_from = start("lost_reply", mistake=mistake), 0
    recipe.run()
    recipe.wait_and_run()
    assert (len(stripe.keys_sent), stripe.paid()) == (2, paid)


@pytest.mark.parametrize(("mistake", "paid"), [(None, [1200]), (('"24h"', '"7d"\nretry_for = "7d"'), [1200, 1200])])
def test_a_key_that_stripe_may_have_forgotten_is_not_sent_again(start, stripe, mistake, paid):
    recipe, stripe.lists_fail_from = start("lost_reply", mistake=mistake), 0
    recipe.run()
    recipe.world.sleep(24 * HOUR)
    stripe.stored.clear()
    recipe.run()
    assert stripe.paid() == paid


@pytest.mark.parametrize("status", ["pending", "requires_action"])
@pytest.mark.parametrize(("ending", "reason"), [("succeeded", "confirmed"), ("failed", "wrong_effect")])
def test_an_unfinished_refund_is_watched_and_never_sent_again(start, stripe, status, ending, reason):
    recipe, stripe.new_status = start(), status
    assert recipe.run().verdict.reason == "unverified"
    recipe.world.sleep(72 * HOUR)
    assert recipe.run().verdict.reason == "unverified"
    stripe.refunds[0]["status"] = ending
    assert (recipe.go_on(), len(stripe.keys_sent)) == (reason, 1)


@pytest.mark.parametrize("status", ["failed", "canceled"])
@pytest.mark.parametrize(("mistake", "reason"), [(None, "wrong_effect"), (("verify = true", ""), "confirmed")])
def test_a_failed_refund_goes_to_a_person_because_of_verify(start, stripe, status, mistake, reason):
    recipe, stripe.new_status = start(mistake=mistake), status
    assert (recipe.go_on(), stripe.paid()) == (reason, [])


@pytest.mark.parametrize("wrong", [{"amount": None}, {"amout": 1200}, {"amount": "12.00"}])
def test_a_refund_with_no_clear_amount_is_not_sent_and_can_be_amended(load, stripe, wrong):
    recipe = load("refunds.py", "stripe.toml", "refund", {"payment_intent": "pi_1", **wrong}, None)
    assert (recipe.go_on(), stripe.keys_sent) == ("rejected_input", [])
    recipe.world.decide("amend", step="pay", fields={"amount": 1200})
    assert (recipe.go_on(), stripe.paid()) == ("confirmed", [1200])
