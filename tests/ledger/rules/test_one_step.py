"""A decision that names a step leaves the other steps as they are."""

from tests.story import at


def side_by_side(story, destination="shop", **plan):
    steps = [{"name": name, "destination": destination, "after": []} for name in ("post", "pay")]
    story.tell("0:00", "action.prepared", steps=steps, **plan)
    return story


def reasons(story, time="9:00"):
    return [step.reason for step in story.show(time).steps]


def offered(story, choice):
    return [offer.step for offer in story.show("9:00").offers if offer.choice == choice]


def test_a_retry_is_offered_for_each_step_where_several_are_stopped(story):
    side_by_side(story)
    for step, error in (("post", "permission"), ("pay", "policy")):
        story.ask("0:10", 1, step=step)
        story.tell("0:10", "attempt.failed", step=step, attempt=1, error=error)
    assert offered(story, "retry") == ["post", "pay"]
    assert story.decide("1:00", "retry", step="post") == "granted"
    assert (reasons(story), offered(story, "retry")) == (["safe_retry", "policy_denied"], [None])


def test_the_deadline_stays_on_a_step_that_runs_beside_the_retried_one(story):
    side_by_side(story, deadline=at("1:00"))
    assert story.decide("2:00", "retry", step="post") == "granted"
    assert reasons(story) == ["first_attempt", "deadline_passed"]
    assert story.decide("3:00", "retry", step="pay") == "granted"
    assert reasons(story) == ["first_attempt", "first_attempt"]


def test_the_deadline_is_lifted_for_the_steps_that_wait_for_the_retried_one(story):
    story.tell("0:00", "action.prepared", steps=[{"name": name} for name in "abc"], deadline=at("1:00"))
    assert story.decide("2:00", "retry", step="a") == "granted"
    for step in "abc":
        assert story.ask("3:00", 1, step=step) == "granted"
        story.tell("3:00", "attempt.succeeded", step=step, attempt=1)
    assert story.reason("9:00") == "confirmed"


def test_accepting_one_steps_duplicate_leaves_anothers(story):
    side_by_side(story)
    for step in ("post", "pay"):
        story.read("1:00", "found", step=step, references=[f"{step}-1", f"{step}-2"])
    assert offered(story, "accept") == ["post", "pay"]
    assert story.decide("2:00", "accept", step="post") == "granted"
    assert reasons(story) == ["confirmed", "duplicate_effect"]
    assert story.decide("3:00", "accept", step="post") == "nothing_to_decide"


def test_accepting_one_unauthorized_step_lets_no_other_run(story):
    side_by_side(story, "bank", workflow="narrow")
    assert story.decide("1:00", "accept", step="post") == "granted"
    assert story.ask("2:00", 1, step="pay") == "unauthorized_step"


def test_accepting_one_standing_effect_leaves_another(story):
    side_by_side(story)
    for step in ("post", "pay"):
        story.read("1:00", "found", step=step)
    story.tell("1:00", "step.added", name="more")
    assert [story.decide("2:00", "cancel"), story.decide("3:00", "accept", step="post")] == ["granted"] * 2
    assert (story.reason("9:00"), story.show("9:00").step) == ("effects_standing", "pay")


def test_an_accept_that_names_no_step_covers_them_all(story):
    side_by_side(story, "bank", workflow="narrow")
    assert story.decide("1:00", "accept") == "granted"
    assert reasons(story) == ["first_attempt", "first_attempt"]
