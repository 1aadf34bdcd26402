"""A request for a permit that carries its step."""

import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest

import rledger
from ledger.rules.events.times import stamp
from tests.cli.running import Shell
from tests.docs.pages import blocks
from tests.serving import envelope, problem, serving

PLANNED = ["action.prepared", "step.added", "action.sealed", "attempt.requested"]


def pay(cents=100, **more):
    return {"name": "pay", "destination": "bank", "payload": {"cents": cents}} | more


@pytest.fixture
def ask(api, clock):
    def ask(step, **more):
        clock.now += timedelta(seconds=1)
        return api.post("/v1/permits", json={"action": "A", "step": step} | more)

    return ask


def finish(api, permit, step="pay", **result):
    about = {"action": "A", "step": step, "attempt": permit.json()["attempt"], "outcome": "succeeded"}
    return api.post("/v1/results", json=about | result).json()["verdict"]


def decide(api, choice, **fields):
    decision = {"action": "A", "actor": "ops", "choice": choice, "reason": "why"}
    api.post("/v1/decisions", json=decision | fields).raise_for_status()


def types(server):
    return [each.header.type for each in server.ledger.scan() if each.header.action == "A"]


def case(api):
    return api.get("/v1/case?action=A").json()


def test_a_permit_gives_the_ledgers_clock_and_its_lease_and_a_refusal_only_the_clock(api, server, ask, clock):
    server.ledger.apply_contract('[destinations.default]\nlease = "1500ms"', "ops", "test")
    api.post("/v1/events", json=envelope("action.prepared"))
    permit, expires = ask("main", attempt="a1").json(), stamp(clock.now + timedelta(seconds=1.5))
    assert (permit["now"], permit["lease"], permit["expires"]) == (stamp(clock.now), 1.5, expires)
    refusal = ask("main", attempt="a1").json()
    assert (refusal["now"], refusal["expires"], "lease" in refusal) == (stamp(clock.now), None, False)


def test_one_request_and_one_result_complete_an_action(api, server, ask):
    permit = ask(pay(effect="payment"), plan={"workflow": "payables", "priority": "high", "input": [1]})
    assert (permit.json()["key"], permit.json()["payload"], types(server)) == ("A:pay:v1", {"cents": 100}, PLANNED)
    assert finish(api, permit)["state"] == "completed"
    shown = case(api)
    assert [shown[name] for name in ("workflow", "priority", "input")] == ["payables", "high", [1]]
    assert shown["steps"][0]["effect"] == "payment"


@pytest.mark.parametrize("same", [False, True])
def test_a_repeat_records_only_its_refusal(api, server, ask, same):
    step = pay(controls={"same": same})
    permit = ask(step, attempt="a1", plan={"input": 1})
    assert ask(step, attempt="a1", plan={"input": 2}).json()["ruling"] == "attempt_running"
    finish(api, permit)
    again = ask(step, attempt="a1").json()
    assert (again["ruling"], again["verdict"]["state"], case(api)["input"]) == ("already_done", "completed", 1)
    assert types(server) == [*PLANNED, "attempt.requested", "attempt.succeeded", "attempt.requested"]


def test_workers_that_race_through_two_servers_get_one_plan_and_one_permit(tmp_path):
    with serving(tmp_path / "ledger.db") as one, serving(tmp_path / "ledger.db") as other:
        clients = [server.client() for server in (one, other) * 4]
        with ThreadPoolExecutor(len(clients)) as pool:
            for action in map(str, range(10)):
                body = {"action": action, "step": pay()}
                answers = [pool.submit(client.post, "/v1/permits", json=body) for client in clients]
                assert sorted(each.result().json()["ruling"] for each in answers) == [
                    *["attempt_running"] * 7,
                    "granted",
                ]
                recorded = [each.header.type for each in one.ledger.scan() if each.header.action == action]
                assert recorded == [*PLANNED, *["attempt.requested"] * 7]


def test_an_action_of_two_steps_is_sealed_by_the_last_and_may_be_run_again(api, ask):
    assert finish(api, ask(pay(), seal=False))["reason"] == "plan_open"
    assert ask(pay(), seal=False).json()["ruling"] == "already_done"
    assert finish(api, ask({"name": "notify"}), "notify")["state"] == "completed"
    assert [ask(pay(), seal=False).json()["ruling"], ask({"name": "notify"}).json()["ruling"]] == ["already_done"] * 2
    assert case(api)["state"] == "completed"


def test_a_repeat_seals_a_plan_that_was_left_open(api, ask):
    finish(api, ask(pay(), seal=False))
    assert ask(pay()).json()["verdict"]["state"] == "completed"


def test_a_new_step_of_a_sealed_plan_goes_to_a_person(api, ask):
    finish(api, ask(pay()))
    assert (ask({"name": "notify"}).json()["ruling"], case(api)["next"]) == ("plan_changed", "decide")


def test_a_plan_from_upstream_is_used_as_it_is(api, server, ask):
    api.post("/v1/events", json=envelope("action.prepared", steps=[pay()]))
    assert ask({"name": "pay"}).json()["payload"] == {"cents": 100}
    assert types(server) == ["action.prepared", "attempt.requested"]


def test_a_step_that_waits_for_approval_is_recorded_though_its_permit_is_refused(api, ask):
    assert ask(pay(approval=True)).json()["verdict"]["state"] == "awaiting_approval"
    decide(api, "approve")
    assert ask(pay(approval=True)).status_code == 200


def test_the_actions_controls_hold_from_the_first_request(ask):
    plan = {"controls": {"resource": "wallet"}}
    assert [ask(pay(), action=name, plan=plan).json()["ruling"] for name in "AB"] == ["granted", "resource_busy"]


@pytest.mark.parametrize("done", [False, True])
@pytest.mark.parametrize(
    ("first", "second"), [(False, False), (True, True), (True, False), (False, True), (["cents"],) * 2]
)
@pytest.mark.parametrize("other", [{"cents": 200, "at": 1}, {"cents": 100, "at": 2}, {"at": 1, "cents": 100}, None])
def test_another_payload_ends_as_it_does_with_the_guard(api, server, ask, done, first, second, other):
    def over_http(payload, same):
        permit = ask(pay(payload=payload, effect="payment", controls={"same": same}))
        if permit.status_code == 200:
            finish(api, permit)
            return permit.json()["payload"]
        return permit.json()["ruling"]

    def guarded(payload, same):
        sent = []
        try:
            with rledger.Ledger(server.url).action("B") as action:
                action.step("pay", lambda body, _: sent.append(body), payload, to="bank", effect="payment", same=same)
        except rledger.Halted as halted:
            return halted.verdict.reason
        return sent[0] if sent else "already_done"

    endings, payload = [], {"cents": 100, "at": 1}
    for action, run in (("A", over_http), ("B", guarded)):
        if done:
            run(payload, first)
        else:
            steps = [pay(payload=payload, effect="payment", controls={"same": first})]
            api.post("/v1/events", json=envelope("action.prepared", action, steps=steps))
        told, shown = run(other, second), api.get("/v1/case", params={"action": action}).json()
        endings.append((told, shown["reason"], len(shown["breaches"]), shown["steps"][0]["other_payloads"]))
    assert endings[0] == endings[1]


def test_another_intent_stays_refused_once_it_is_kept_out_and_the_first_gets_its_receipt(api, server, ask):
    server.ledger.apply_contract("[destinations.bank]\nsame = true", "ops", "test")
    finish(api, ask(pay()))
    rulings = ["payload_changed", "already_done"]
    assert [ask(pay(cents)).json()["ruling"] for cents in (200, 100)] == rulings
    decide(api, "accept", code="payload_changed")
    assert [ask(pay(cents)).json()["ruling"] for cents in (200, 100)] == rulings
    assert case(api)["state"] == "completed"


def test_another_intent_does_not_seal_the_plan(api, ask):
    finish(api, ask(pay(controls={"same": True}), seal=False))
    assert (ask(pay(200)).json()["ruling"], case(api)["open"]) == ("payload_changed", True)


@pytest.mark.parametrize("same", [False, True])
def test_a_worker_need_not_know_of_an_amendment(api, ask, same):
    finish(api, ask(pay(controls={"same": same})), outcome="failed", status=422)
    decide(api, "amend", step="pay", fields={"cents": 90})
    permit = ask(pay(controls={"same": same})).json()
    assert (permit["key"], permit["payload"]) == ("A:pay:v2", {"cents": 90})


@pytest.mark.parametrize(
    ("step", "plan", "says"),
    [
        (pay(), {"workflow": "refunds"}, "under the workflow 'payables', not 'refunds'"),
        ({"name": "other"}, None, "under the workflow 'payables', not 'default'"),
        (pay(200, destination="card"), {"workflow": "payables"}, "with the destination 'bank'"),
    ],
)
def test_another_workflow_or_destination_records_nothing(server, ask, step, plan, says):
    ask(pay(approval=True), plan={"workflow": "payables"})
    refused = ask(step, plan=plan)
    assert (problem(refused), types(server)) == ((400, "invalid_request"), PLANNED)
    assert says in refused.json()["detail"]


def test_a_stopped_action_takes_no_more_steps_and_its_compensation_is_asked_for_by_name(api, ask):
    finish(api, ask(pay(), seal=False))
    decide(api, "compensate", step="pay", **{"with": {"name": "refund"}})
    assert ask({"name": "notify"}).json()["ruling"] == "stopped"
    assert [step["name"] for step in case(api)["steps"]] == ["pay", "refund"]
    assert "is a compensation" in ask({"name": "refund"}).json()["detail"]
    assert ask("refund").status_code == 200


def test_an_imported_action_takes_no_step(api, server, ask):
    api.post("/v1/events", json=envelope("action.prepared", open=True) | {"source": "import:temporal"})
    assert (ask(pay()).json()["ruling"], types(server)) == ("imported", ["action.prepared", "attempt.requested"])


def test_the_http_pages_definition_gets_a_permit(api):
    (body,) = blocks("docs/http.md", "json")
    assert api.post("/v1/permits", json=json.loads(body)).json()["ruling"] == "granted"


def test_an_erased_action_gets_no_plan_and_no_permit(api, ask, tmp_path):
    permit = ask(pay())
    finish(api, permit)
    Shell(tmp_path / "ledger.db").json("erase", "A", "--actor", "ops", "--reason", "asked for", "--yes")
    assert ask(pay(), plan={"workflow": "other"}).json()["ruling"] == "erased"
    beat = api.post("/v1/heartbeats", json={"action": "A", "step": "pay", "attempt": permit.json()["attempt"]}).json()
    assert (beat["ruling"], beat["lease"]) == ("dropped", 0)


def test_it_needs_only_the_scope_publish_and_each_record_names_the_token(server):
    body = {"action": "A", "step": pay()}
    assert problem(server.client("ops", "read", "decide").post("/v1/permits", json=body)) == (403, "missing_scope")
    assert server.client("bot", "publish").post("/v1/permits", json=body).status_code == 200
    assert [each.header.principal.split()[0] for each in server.ledger.scan()] == ["bot"] * 4


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"step": {}}, "needs its `name`"),
        ({"step": pay(aproval=True)}, "`step` takes no `aproval`; did you mean `approval`?"),
        ({"step": pay(controls={"smae": True})}, "(at `step.controls`)"),
        ({"step": pay(controls={"same": ["sum"]})}, "`same` names 'sum'"),
        ({"step": pay(payload=[])}, "(at `step.payload`)"),
        ({"step": pay(), "payload": {}}, "`payload` goes inside `step`"),
        ({"step": pay(), "workflow": "w"}, "takes no `workflow`"),
        ({"step": pay(), "plan": {"steps": []}}, "`plan` takes no `steps`"),
        ({"step": pay(), "plan": {"priority": "soon"}}, "(at `plan.priority`)"),
        ({"step": pay(), "plan": "w"}, "`plan` must be an object"),
        ({"step": pay(), "seal": "false"}, "`seal` must be true or false"),
        ({"step": pay(), "action": None}, "`action`, the action's ID, is missing"),
        ({"step": "pay", "seal": False}, "go with a step's definition"),
    ],
)
def test_a_slip_in_a_definition_is_named_and_records_nothing(api, server, body, says):
    refused = api.post("/v1/permits", json={"action": "A"} | body)
    assert (problem(refused), types(server)) == ((400, "invalid_request"), [])
    assert says in refused.json()["detail"]
