"""The queue, a blocker's cases, and the search among all actions."""

from datetime import timedelta

from playwright.sync_api import expect

from tests.serving import envelope

ROLES = """
[owners.default]
owner = "operations"
respond_within = "4h"
[roles.operations]
members = ["ops"]
may = ["retry", "assign", "approve"]
"""


def decided(office, action, choice, **fields):
    office.tell(action, "decision.made", actor="ops", choice=choice, reason="why", **fields)


def denied(office, actions, message):
    office.send(
        *(envelope("action.prepared", each, steps=[{"name": "main", "destination": "erp"}]) for each in actions)
    )
    office.send(*(envelope("attempt.requested", each, attempt=1) for each in actions))
    office.send(*(envelope("attempt.failed", each, attempt=1, status=401, message=message) for each in actions))


def to_approve(action, workflow="payouts", **payload):
    steps = [{"name": "pay", "approval": True, "payload": payload}]
    return envelope("action.prepared", action, workflow=workflow, steps=steps)


def listed(page):
    return page.locator("tbody th > a").all_inner_texts()


def test_mine_has_my_roles_cases_and_a_filtered_row_decides_only_its_own(office, sign_in, assert_accessible):
    office.apply(ROLES)
    denied(office, [f"A-{n}" for n in range(5)], "token expired")
    office.wait(hours=1)
    denied(office, ["B-1", "B-2", "B-3"], "no such user")
    for action in ("B-1", "B-2", "B-3"):
        decided(office, action, "assign", to="night")
    page = sign_in("ops", "/?owner=ops")
    expect(page.locator(".notice")).to_contain_text("operations holds 5 cases")
    page.get_by_role("link", name="Mine (5)").click()
    expect(page.locator(".count")).to_have_text("5 of 8")
    assert_accessible(page)

    page.goto("/")
    expect(page.locator(".duty")).to_contain_text("Mixed operations (5), night (3)")
    expect(page.locator(".duty")).to_contain_text("Mixed first in 3 h, last in 4 h")
    page.locator(".blocker h2 a").click()
    expect(page.locator(".errors li")).to_have_text(
        ["token expired (HTTP 401) \xd7 5", "no such user (HTTP 401) \xd7 3"]
    )

    page.goto("/?owner=night")
    page.locator(".blocker h2 a").click()
    expect(page.locator(".notice")).to_contain_text("3 of 8 cases")
    assert listed(page) == ["B-1", "B-2", "B-3"]
    assert_accessible(page)
    retry = page.locator("[data-choice=retry]")
    retry.locator("summary").first.click()
    retry.get_by_label("Reason").fill("the user is back")
    retry.get_by_role("button").click()
    page.get_by_role("button", name="for 3 cases").click()
    expect(page.get_by_role("status")).to_contain_text("3 of 3")
    assert [office.state(action) for action in ("A-0", "B-1")] == ["blocked", "ready"]
    page.goto("/blocker?id=permission_denied@erp&owner=night")
    expect(page.locator("main")).to_contain_text("still holds 5 other cases")


def test_each_row_says_why_it_ranks_where_it_does(office, sign_in):
    office.apply(ROLES)
    denied(office, ["old"], "token expired")
    office.wait(hours=5)
    office.send(to_approve("usual", amount=1))
    office.fail(["twice"], "timeout", "bank")
    office.tell("twice", "readback.recorded", result="found", references=["TX-1", "TX-2"])
    page = sign_in("ops")
    expect(page.locator(".rank")).to_contain_text(["Urgent", "High priority: raised from normal", "Normal priority"])
    expect(page.locator(".blocker").last).to_contain_text("Needs an approval")


def test_a_bulk_approval_shows_its_amounts_and_adds_only_what_is_alike(office, sign_in, assert_accessible):
    office.send(
        *(to_approve(f"P-{n}", amount=5, currency="EUR", invoice=10_000 + n) for n in range(3)),
        to_approve("P-big", amount=5_000_000, currency="EUR", invoice=7),
        *(to_approve(f"Y-{n}", amount="700.50", currency="JPY", invoice=8) for n in range(2)),
    )
    page = sign_in("ops", "/blocker?id=approval_required@payouts", width=320)
    euros, yen = page.locator(".figures:not(.flagged) li").all_inner_texts()
    assert "largest 5,000,000 in P-big" in euros and "total 5,000,015 for 4 cases" in euros
    assert "total 1,401.00 for 2 cases" in yen
    expect(page.locator("tr", has_text="far above the rest")).to_contain_text(["P-big"])
    expect(page.locator("tr", has_text="P-2")).to_contain_text("10002")
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert_accessible(page)


def test_an_emptied_page_shows_the_last_one_that_has_rows(office, sign_in):
    office.send(*(to_approve(f"P-{n:02}", f"flow-{n:02}", amount=n) for n in range(26)), envelope("note.nothing", "X"))
    office.send(envelope("callback.received", destination="bank", reference="TX-1", result="reversed"))
    page = sign_in("ops")
    page.get_by_role("link", name="Next").click()
    expect(page.locator(".blocker")).to_have_count(1)
    decided(office, "P-25", "approve")
    page.reload()
    expect(page.locator(".blocker")).to_have_count(25)
    for path in ("/actions?", "/blocker?id=approval_required@flow-01&", "/dead-letters?", "/callbacks?"):
        page.goto(f"{path}offset=300")
        expect(page.locator("tbody tr").first).to_be_visible()


def test_the_search_ignores_case_and_spaces_and_has_filters(office, sign_in, assert_accessible):
    office.fail(["Inv-1", "100%"], "permission")
    office.wait(days=2)
    office.fail(["Été"], "timeout", "bank")
    office.tell("Été", "attempt.succeeded", attempt=1, reference="RMA-9")
    start = office.ledger.clock() + timedelta(days=1)
    steps = [{"name": "main", "payload": {"invoice": "INV-77"}}]
    office.tell("later", "action.prepared", steps=steps, controls={"not_before": start.isoformat()})
    page = sign_in("ops")
    page.get_by_role("link", name="1 action scheduled for later").click()
    expect(page.locator("tbody tr")).to_contain_text(["7 Mar 2024"])
    assert_accessible(page)

    def found(label, text):
        page.goto("/actions")
        page.get_by_label(label).fill(text)
        with page.expect_navigation():
            page.get_by_role("button", name="Search").click()
        return listed(page)

    texts = ("rma-9", " RMA -9\u200b", "éTÉ", "inv-1:MAIN:v1", "%", "_")
    assert [found("Part of an ID", text) for text in texts] == [["Été"], ["Été"], ["Été"], ["Inv-1"], ["100%"], []]
    assert found("Destination", "bank") == ["Été"]
    assert found("Opened until", "2024-03-04") == ["100%", "Inv-1"]
    assert found("Payload field", "invoice = INV-77") == ["later"]
    assert found("Payload field", "invoice") == []
    expect(page.get_by_role("alert")).to_contain_text("invoice=INV-77")


def test_huge_payloads_leave_a_blockers_page_small_and_say_what_is_left_out(office):
    office.send(*(to_approve(f"P-{n}", amount=n, text="<" * 900_000) for n in range(8)))
    response = office.server.client().get("/blocker?id=approval_required@payouts")
    assert len(response.content) < 100_000
    assert "cover only 6 of the 8 cases" in response.text and "total" not in response.text
    assert response.text.count("Too large to show here") == 2


def test_a_true_difference_stands_out_among_numbers_that_were_given_as_text(office, sign_in, assert_accessible):
    actions = [f"P{number:02}" for number in range(40)]
    office.fail(actions, "timeout")
    for action in actions:
        seen = 900 if action == "P39" else "100"
        office.tell(action, "readback.recorded", result="found", reference=action, observed={"amount": seen})
    page = sign_in("ops", "/blocker?id=wrong_effect@erp")
    expect(page.get_by_text("In 1 case, it is more than a number written as text")).to_be_visible()
    expect(page.locator(".case-changed > *")).to_have_text(["P39", "amount", "900", "100"])
    assert_accessible(page)
