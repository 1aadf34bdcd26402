"""`same`: another intent under the same ID."""

import pytest

import rledger
from ledger.rules.events.decode import UnreadableError, read_event
from tests.cli.running import Shell
from tests.story import event

ROLES = """
[roles.operations]
members = ["ops", "boss"]
may = ["take_payload", "approve"]
amend = ["payee"]
"""


def plan(cents, **controls):
    return [{"name": "pay", "payload": {"cents": cents, "memo": str(cents % 7)}, "controls": controls or None}]


def test_without_it_a_second_refund_is_told_that_it_succeeded(firm):
    assert (firm.pay("R", 1000), firm.pay("R", 7350), firm.bank.cents) == ("TX-1", "TX-1", [1000])


@pytest.mark.parametrize("where", ["the step", "the destination", "only the rerun"])
def test_a_second_refund_under_the_same_id_gets_no_receipt(firm, where):
    firm.declare("same = true" if where == "the destination" else "")
    assert firm.pay("R", 1000, same=where == "the step") == "TX-1"
    halted = firm.pay("R", 7350, same=where != "the destination")
    assert (halted.reason, halted.next, firm.bank.cents) == ("payload_changed", "decide", [1000])
    shown = firm.case("R")
    assert (shown.blocker, shown.breaches) == ("payload_changed@default", [])
    assert (shown.steps[0].payload, shown.steps[0].changed_payload) == ({"cents": 1000}, {"cents": 7350})
    assert "take_payload" not in shown.choices and firm.choose("R", "take_payload", step="pay") == "already_done"
    assert firm.pay("R", 1000, same=True) == "TX-1"


def test_after_the_first_is_kept_the_second_reopens_nothing_and_is_told_to_use_a_new_id(firm):
    for cents in (1000, 7350):
        firm.pay("R", {"cents": cents, "at": 1}, same=["cents"])
    assert firm.choose("R", "accept") == "granted"
    for at in (1, 2):
        halted = firm.pay("R", {"cents": 7350, "at": at}, same=["cents"])
        assert (halted.reason, "new action ID" in halted.why) == ("payload_changed", True)
        assert (firm.case("R").reason, firm.bank.cents) == ("confirmed", [1000])
    assert (firm.pay("R", {"cents": 9, "at": 1}, same=["cents"]).next, firm.case("R").next) == ("decide", "decide")


def test_after_the_first_is_kept_the_second_does_not_send_it_either(firm):
    for cents in (1000, 7350):
        firm.pay("R", cents, same=True, approval=True)
    assert [firm.choose("R", choice) for choice in ("accept", "approve")] == ["granted"] * 2
    assert (firm.pay("R", 7350, same=True).reason, firm.bank.cents) == ("payload_changed", [])
    assert (firm.pay("R", 1000, same=True), firm.bank.cents) == ("TX-1", [1000])


def test_other_fields_and_amendments_are_no_change(firm):
    firm.pay("R", {"cents": 1000, "at": 1}, same=["cents"], approval=True)
    assert firm.choose("R", "amend", step="pay", fields={"cents": 900}) == firm.choose("R", "approve") == "granted"
    runs = [firm.pay("R", {"cents": cents, "at": 2}, same=["cents"]) for cents in (1000, 900, 900.0)]
    assert (runs, firm.bank.paid) == (["TX-1"] * 3, [("R:pay:v2", {"cents": 900, "at": 1})])
    assert (firm.case("R").reason, firm.case("R").breaches) == ("confirmed", [])


@pytest.mark.parametrize("same", [False, True])
def test_a_payee_that_is_corrected_before_the_approval(firm, same):
    wrong, right = {"cents": 5, "payee": "Acme", "note": "x"}, {"cents": 5, "payee": "Acme Ltd"}
    for payload in (wrong, right):
        firm.pay("P", payload, same=same, approval=True)
    firm.choose("P", "approve")
    result = firm.pay("P", right, same=same)
    if not same:
        assert (result, firm.bank.paid) == ("TX-1", [("P:pay:v1", wrong)])
        return
    assert (result.reason, firm.choose("P", "take_payload", step="pay")) == ("payload_changed", "granted")
    assert (firm.pay("P", right, same=True).reason, firm.bank.paid) == ("approval_required", [])
    firm.choose("P", "approve")
    assert (firm.pay("P", right, same=True), firm.bank.paid) == ("TX-1", [("P:pay:v2", right)])


def test_the_second_cannot_be_taken_while_the_first_may_have_had_an_effect(firm):
    firm.pay("P", 1, same=True, call=firm.bank.pay_and_time_out)
    assert firm.pay("P", 2, same=True, readback=firm.bank.find).reason == "payload_changed"
    assert (firm.choose("P", "take_payload", step="pay"), firm.bank.cents) == ("outcome_unknown", [1])


def test_taking_the_second_is_held_to_the_roles_like_an_amendment(firm):
    firm.declare(ROLES)
    for action, second in (("A", {"cents": 2, "payee": "a"}), ("B", {"cents": 1, "payee": "b"})):
        for payload in ({"cents": 1, "payee": "a"}, second):
            firm.pay(action, payload, same=True, approval=True)
    assert [firm.choose(each, "take_payload", step="pay") for each in "AB"] == ["field_not_allowed", "granted"]
    assert [firm.choose("B", "approve", actor) for actor in ("ops", "boss")] == ["own_change", "granted"]


def test_a_change_that_the_decider_has_not_seen_makes_the_decision_stale(firm):
    for cents in (1, 2):
        firm.pay("P", cents, same=True, approval=True)
    seen = firm.case("P").seen
    firm.pay("P", 3, same=True)
    assert firm.choose("P", "accept", seen=seen) == "stale"


def test_a_rerun_from_before_the_contract_halts_the_action_when_it_comes_again(firm):
    firm.pay("R", 1), firm.pay("R", 2)
    firm.declare('same = ["cents"]')
    assert firm.case("R").reason == "confirmed"
    assert firm.pay("R", 2).reason == firm.case("R").reason == "payload_changed"


def test_a_destinations_list_with_a_typo_compares_everything(firm):
    firm.declare('same = ["cnts", "to"]')
    first, second = (firm.pay("R", {"cents": cents, "to": "Acme"}) for cents in (1, 2))
    assert (first, second.reason) == ("TX-1", "payload_changed")


@pytest.mark.parametrize("payload", [{}, {"cents": 2, "scan": "x" * 2**20}], ids=["empty", "too large to record"])
def test_a_payload_that_cannot_be_told_from_another_intent_gets_no_receipt(firm, payload):
    firm.pay("R", 1, same=True)
    try:
        assert firm.pay("R", payload, same=True).reason == "payload_changed"
    except rledger.Error as error:
        assert "the limit is" in str(error) and payload
    assert firm.pay("R", None, same=True) == "TX-1"


@pytest.mark.parametrize("by", ["a request", "step.added", "a second plan"])
def test_any_worker_is_refused_however_it_gives_the_other_payload(firm, by):
    first, second = plan(1000, same=["cents"]), plan(7350, same=["cents"])
    firm.send("R", "action.prepared", steps=first)
    firm.send("R", "attempt.succeeded", step="pay", attempt=1)

    def ask(**stated):
        return firm.send("R", "attempt.requested", "kafka", step="pay", attempt=2, **stated)

    for open_reason in ("payload_changed", "confirmed"):
        if by == "step.added":
            firm.send("R", "step.added", **second[0])
        elif by == "a second plan":
            firm.send("R", "action.prepared", steps=second)
        refused = ask(payload=second[0]["payload"]) if by == "a request" else ask()
        assert (refused.ruling, firm.case("R").reason) == ("payload_changed", open_reason)
        assert ask(payload={"cents": 1000, "memo": "other"}).ruling == "already_done"
        firm.choose("R", "accept")


def test_a_request_is_held_to_the_same_that_only_a_rerun_has_declared(firm):
    firm.pay("R", 1000)
    firm.send("R", "step.rerun", step="pay", payload={"cents": 7350}, controls={"same": True})
    for cents in (7350, 9):
        assert (
            firm.send("R", "attempt.requested", step="pay", attempt=2, payload={"cents": cents}).ruling
            == "payload_changed"
        )
        assert firm.choose("R", "accept") == "granted"


def test_a_repeated_rerun_counts_as_the_last_payload_given(firm):
    firm.pay("R", 1000, same=True)
    rulings = []
    for cents, kind in ((7350, "step.rerun"), (1000, "step.added"), (7350, "step.rerun")):
        firm.send("R", kind, step="pay", name="pay", payload={"cents": cents})
        firm.choose("R", "accept")
        rulings.append(firm.send("R", "attempt.requested", step="pay", attempt=2).ruling)
    assert rulings == ["payload_changed", "already_done", "payload_changed"]


def test_a_backdated_plan_does_not_get_the_receipt_for_an_earlier_effect(firm):
    firm.sleep(60)
    firm.send("R", "action.prepared", steps=plan(1000, same=True))
    firm.send("R", "attempt.succeeded", step="pay", attempt=1)
    second = plan(7350, same=True)
    firm.story.deliver(event("0:00", "action.prepared", {"steps": second}, action="R"))
    assert (
        firm.send("R", "attempt.requested", step="pay", attempt=2, payload=second[0]["payload"]).ruling
        == "payload_changed"
    )


def test_a_second_plan_that_differs_only_in_other_fields_changes_nothing(firm):
    for memo in "ab":
        firm.send("R", "action.prepared", steps=[plan(1, same=["cents"])[0] | {"payload": {"cents": 1, "memo": memo}}])
    granted = firm.send("R", "attempt.requested", step="pay", attempt=1, payload={"cents": 1, "memo": "c"})
    assert granted.permit.payload == {"cents": 1, "memo": "a"}


def test_a_rerun_that_arrives_before_its_plan_counts(firm):
    firm.send("R", "step.rerun", step="pay", payload={"cents": 2})
    assert firm.send("R", "action.prepared", steps=plan(1, same=True)).verdict.reason == "payload_changed"


@pytest.mark.parametrize(
    ("kind", "data", "message"),
    [
        ("action.prepared", {"controls": {"resorce": "w"}}, "unknown field `resorce`"),
        ("action.prepared", {"controls": {"same": True}}, "unknown field `same`"),
        ("action.prepared", {"controls": {"not_before": "2026-03-02T09:00:00"}}, "needs a zone"),
        ("action.prepared", {"steps": plan(1, same=["cnets"])}, "'cnets', which the payload lacks"),
        ("action.prepared", {"steps": plan(1, same="cents")}, "a list of fields"),
        ("action.prepared", {"steps": plan(1, key_format="uuid4")}, '"uuid" or "hex"'),
        ("action.prepared", {"steps": plan(1, same=[])}, "controls.same"),
        ("step.added", {"name": "pay", "key": "k", "controls": {"key_format": "hex"}}, "a `key` of its own"),
        (
            "decision.made",
            {"actor": "o", "reason": "r", "choice": "approve", "controls": {"not_before": "2026-03-02T09:00:00Z"}},
            "goes with `retry`",
        ),
    ],
)
def test_a_slip_in_controls_is_an_error(kind, data, message):
    with pytest.raises(UnreadableError, match=message):
        read_event(event(None, kind, data))


def test_a_publishers_own_resource_stays_unread(firm):
    for action in "AB":
        firm.send(action, "action.prepared", resource="wallet/42", not_before="2126-01-01T00:00:00Z")
        assert firm.send(action, "attempt.requested", attempt=1).ruling == "granted"


def test_the_guard_refuses_a_server_that_would_ignore_controls(firm):
    firm.on_turn = lambda send, body: send(body).replace(b',"controls":true', b"")
    for declared in ({"same": True}, {"resource": "w"}):
        with pytest.raises(rledger.Error, match="upgrade it"):
            firm.pay("R", **declared)
    assert firm.bank.paid == [] and firm.pay("R") == "TX-1"


def test_show_puts_them_side_by_side_and_check_advises_it(firm):
    firm.pay("A", workflow="refunds")
    shell = Shell(firm.location)
    assert "Declare `same` on the payments of 'refunds'" in shell("check").stdout
    for cents in (1000, "1000"):
        firm.pay("B", {"cents": cents, "payee": "Acme"}, same=True)
    assert 'cents 1000 "1000"' in " ".join(shell("show", "B").stdout.split())
    assert len(shell.json("check")["advice"]) == 1
    firm.declare("same = true")
    assert shell.json("check")["advice"] == []
