"""Every form records once, and never over a colleague."""

import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from ledger.rules.events.types import Decision, Note
from projections.queries import lists
from tests.consumers.console.filling import fill, opened, send, submit
from tests.serving import serving

BLOCKER = "/blocker?id=permission_denied@erp"


def by_people(office, action="A"):
    entries = office.ledger.case(action).entries
    made = (each.data for each in entries if isinstance(each.data, Decision | Note))
    return [data.text if isinstance(data, Note) else data.to or data.choice for data in made]


def colleague(office, action, choice, **data):
    office.tell(action, "decision.made", actor="kim", choice=choice, reason="kim's reason", **data)


def as_sent(form):
    return form.evaluate("form => [form.getAttribute('action'), Object.fromEntries(new FormData(form))]")


def test_a_double_click_back_and_reload_record_once(office, sign_in):
    office.fail("A", "permission")
    page = sign_in("ops", "/case?action=A")
    sent = submit(page, "retry", Reason="a secret reason")
    page.reload()
    assert "secret" not in page.url
    sent.get_by_role("button", name="Record it").dblclick()
    expect(page.locator(".notice.good")).to_contain_text("a secret reason")
    colleague(office, "A", "hold")
    page.go_back()
    page.reload()
    expect(page.locator(".notice.good")).to_contain_text(re.compile("a secret reason.*Since then.*kim", re.DOTALL))

    submit(page, "note", Note="rang the bank")
    page.go_back()
    page.reload()
    expect(submit(page, "note", Note="rang the bank")).to_contain_text("You have already recorded this")
    assert by_people(office) == ["retry", "hold", "rang the bank"]


def test_two_servers_record_a_form_once_and_ask_if_it_comes_with_other_answers(office, sign_in, request, tmp_path):
    office.fail("A", "permission")
    page = sign_in("ops", "/case?action=A")
    address, fields = as_sent(fill(opened(page, "note"), Note="first").locator("form"))
    on_postgres = request.node.callspec.params["office"] == "postgresql"
    location = request.getfixturevalue("postgres_url") if on_postgres else tmp_path / "ledger.db"
    with serving(location, office.ledger.clock) as second, ThreadPoolExecutor(4) as pool:
        clients = [server.client() for server in (office.server, second) * 2]
        cookie = {"Cookie": "; ".join(f"{each['name']}={each['value']}" for each in page.context.cookies())}
        answers = list(pool.map(lambda client: client.post(address, data=fields, headers=cookie), clients))
        assert {each.headers["location"] for each in answers} == {"/case?action=A&recorded=4"}
        other = page.request.post(second.url + address, form=fields | {"text": "second"}, max_redirects=0)
    page.goto(other.headers["location"])
    expect(page.get_by_role("alert")).to_contain_text(re.compile("already recorded.*first", re.DOTALL))
    send(page.locator("#sent"))
    assert (by_people(office), lists.dead_letters(office.ledger)) == (["first", "second"], [])


def test_an_old_page_shows_what_a_colleague_did_and_asks(office, sign_in, assert_accessible):
    office.fail("A", "permission")
    page = sign_in("ops", "/case?action=A")
    colleague(office, "A", "assign", to="kim")
    sent = submit(page, "assign", To="ops", Reason="mine")
    expect(sent.get_by_role("alert")).to_contain_text("kim's reason")
    assert_accessible(page)
    colleague(office, "A", "hold")
    expect(send(sent).get_by_role("alert")).to_contain_text("Hold")
    assert by_people(office) == ["kim", "hold"]
    send(sent)
    assert by_people(office) == ["kim", "hold", "ops"]


def test_information_does_not_replace_a_colleagues_unasked(office, sign_in):
    office.tell("A", "action.prepared")
    office.tell("A", "exception.raised", code="bad", category="business", needs=["tax id"])
    page = sign_in("ops", "/case?action=A")
    office.tell("A", "information.provided", fields={"tax id": "CERT-1"})
    colleague(office, "A", "resolve")
    before, sent = office.count(), submit(page, "information", tax_id="007")
    expect(sent.get_by_role("alert").last).to_contain_text(re.compile("CERT-1.*Resolve", re.DOTALL))
    assert (send(sent).count(), office.count()) == (1, before)
    send(send(fill(sent, Replace=True)))
    assert office.ledger.case("A").entries[-1].data.fields == {"tax id": "007"}


@pytest.mark.parametrize("ending", ["expired", "cookie gone"])
def test_an_ended_sign_in_keeps_what_was_typed_and_sends_nothing_by_itself(office, sign_in, ending):
    office.fail("A", "permission")
    page = sign_in("ops", "/case?action=A")
    office.wait(hours=12) if ending == "expired" else page.context.clear_cookies()
    submit(page, "note", Note="a long story")
    expect(page.get_by_role("status")).to_contain_text("What you typed is kept")
    page.get_by_label("Token").fill(office.server.token("ops", "read", "decide"))
    page.keyboard.press("Enter")
    expect(page.locator("#sent").get_by_role("textbox")).to_have_value("a long story")
    assert by_people(office) == []
    assert "a long story" not in sign_in("ops", page.url).content()
    send(page.locator("#sent"))
    assert by_people(office) == ["a long story"]


def test_a_blockers_decision_is_made_once_and_not_over_a_colleague(office, sign_in, assert_accessible):
    office.fail("ABC", "permission")
    page = sign_in("ops", BLOCKER)
    sent = submit(page, "assign", To="ops", Reason="mine")
    expect(sent).to_contain_text("would be recorded for 3 of 3 cases")
    assert_accessible(page)
    address, fields = as_sent(sent)
    colleague(office, "C", "assign", to="kim")
    office.fail(["later"], "permission")
    sent.get_by_role("button", name="Record for 3 cases").dblclick()
    expect(page.get_by_role("status")).to_contain_text("Recorded for 2 of 3 cases")
    expect(page.locator("tbody tr").first).to_contain_text("kim's reason")
    assert_accessible(page)

    colleague(office, "B", "assign", to="kim")
    page.request.post(address, form=fields)
    page.reload()
    page.go_back()
    expect(page.get_by_role("status")).to_contain_text("Recorded for 2 of 3 cases")
    assert [by_people(office, each) for each in ("A", "B", "C", "later")] == [["ops"], ["ops", "kim"], ["kim"], []]


def test_firefox_records_once_after_a_double_click_back_and_reload(office, firefox):
    office.fail("AB", "permission")
    page = firefox("ops", BLOCKER)
    page.click("[data-choice=retry] summary")
    page.fill("[data-choice=retry] [name=reason]", "renewed")
    page.dblclick("[data-choice=retry] button")
    page.wait_for("would be recorded for 2 of 2")
    page.reload()
    page.dblclick("#sent button")
    page.wait_for("Recorded for 2 of 2")
    page.reload()
    page.go_back()
    page.wait_for("Recorded for 2 of 2")

    page.goto("/case?action=A")
    page.click("#decide .others > summary")
    page.click("[data-choice=cancel] summary")
    page.fill("[data-choice=cancel] [name=reason]", "withdrawn")
    page.dblclick("[data-choice=cancel] button")
    page.wait_for("What will follow")
    page.reload()
    page.dblclick("#sent button")
    page.wait_for("withdrawn", ".notice.good")
    page.go_back()
    page.reload()
    page.wait_for("withdrawn", ".notice.good")
    assert (by_people(office, "A"), by_people(office, "B")) == (["retry", "cancel"], ["retry"])
