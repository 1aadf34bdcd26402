"""What the console does with requests, including those that its own pages would never send."""

import html
import re

import pytest

from consumers.console.routes import PAGES
from ledger.store import tokens

ROUTES = sorted((method, path) for page in PAGES for method in page.http_methods for path in page.paths)
WRITES = {
    "/case?action=A&seen=3&choice=retry": {"reason": "why"},
    "/blocker?id=permission_denied@erp&seen=3-99999999999999999&choice=retry": {"reason": "why"},
    "/note?action=A": {"text": "hello"},
    "/information?action=A": {"field:a": "1"},
}


class Person:
    def __init__(self, office, actor=None, *scopes):
        self.http = office.server.client()
        self.get = self.http.get
        if actor:
            self.signed_in = self.post(
                "/sign-in", **{"token": office.server.token(actor, *scopes)} if scopes else {"name": actor}
            )

    def csrf(self):
        return re.search(r'name="csrf" value="(\w+)"', self.get("/sign-in").text)[1]

    def post(self, path, /, headers=None, **form):
        return self.http.post(path, data={"csrf": self.csrf()} | form, headers=headers)

    def send(self, path, /, **form):
        """The text of the page that the form leads to."""
        return html.unescape(self.get(self.post(path, **form).headers["location"]).text)

    def confirm(self, path, /, **form):
        """Sends the form, and then agrees to what the next page says will follow."""
        hidden = re.findall(r'name="(nonce|agreed|first_sent)" value="([^"]*)"', self.send(path, **form))
        return self.send(path, **form, **dict(reversed(hidden)))

    def cases(self, path, **query):
        return re.findall(r'href="/case\?action=[^"]*"><bdi>(.*?)</bdi>', self.get(path, params=query).text)


@pytest.mark.parametrize(("method", "path"), [route for route in ROUTES if route[1] != "/sign-in"])
def test_every_page_needs_a_sign_in(office, method, path):
    token = office.server.token("ops", *tokens.SCOPES)
    nobody = Person(office)
    nobody.http.cookies.set("rledger_name", "ops")
    response = nobody.http.request(
        method, path, data={"csrf": nobody.csrf()}, headers={"Authorization": f"Bearer {token}"}
    )
    assert response.status_code == (303 if method == "GET" else 403)


@pytest.mark.parametrize("path", WRITES)
def test_nothing_is_recorded_without_the_scope_and_a_form_of_ones_own(office, path):
    office.fail(["A"], "permission")
    reader, ops = Person(office, "viewer", "read", "publish"), Person(office, "ops", "read", "decide")
    refused = [
        reader.post(path, **WRITES[path]),
        ops.post(path, **WRITES[path], csrf=""),
        ops.post(path, **WRITES[path], csrf=reader.csrf()),
        ops.post(path, **WRITES[path], headers={"Sec-Fetch-Site": "same-site"}),
    ]
    assert ([each.status_code for each in refused], office.count()) == ([403] * 4, 3)
    assert "data-choice" not in reader.get("/case?action=A").text

    ops.confirm(path, **WRITES[path], actor="another")
    last = office.ledger.history("A")[-1].record
    assert (office.count(), last.header.via) == (4, "console")
    assert b'"actor":"ops"' in last.body


def test_the_cookie_is_new_guarded_and_no_token(office):
    ops = Person(office)
    before, token = ops.csrf(), office.server.token("ops", "read")
    response = ops.post("/sign-in", token=token, headers={"X-Forwarded-Proto": "https"})
    cookie = response.headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax", "Secure"} <= set(cookie.split("; "))
    assert token not in cookie and ops.csrf() != before
    assert "default-src 'none'" in response.headers["content-security-policy"]


@pytest.mark.parametrize("ending", ["revoked", "expired", "signed out"])
def test_a_sign_in_ends(office_on_each_store, ending):
    office = office_on_each_store
    ops = Person(office, "ops", "read")
    kept = {"Cookie": f"rledger={ops.http.cookies['rledger']}"}
    assert ops.get("/").status_code == 200
    assert ops.get("/v1/queue").status_code == 401  # The API takes no cookie, so it needs no CSRF check.
    if ending == "revoked":
        tokens.revoke(office.ledger.store, tokens.listed(office.ledger.store)[0].id, office.ledger.clock())
    elif ending == "expired":
        office.wait(hours=12)
    else:
        ops.post("/sign-out")
    assert office.server.client().get("/", headers=kept).status_code == 303


def test_a_token_that_may_not_read_does_not_sign_in(office):
    person = Person(office)
    assert "with the scope read" in person.send("/sign-in", token=office.server.token("bot", "publish", "decide"))
    assert "no token of this ledger" in person.send("/sign-in", token="wrong")
    assert person.get("/").status_code == 303


@pytest.mark.parametrize(
    ("then", "goes"),
    [("/blocker?id=a%40b", "/blocker?id=a%40b"), ("//pages.example", "/"), ("/\\pages.example", "/"), ("https:x", "/")],
)
def test_a_sign_in_leads_only_to_the_consoles_own_pages(office, then, goes):
    person = Person(office)
    response = person.http.post("/sign-in", params={"then": then}, data={"csrf": person.csrf(), "name": "ops"})
    assert response.headers["location"] == goes


def test_with_no_tokens_a_decision_needs_a_name_and_a_local_page(office):
    office.fail(["A"], "permission")
    path, ops = "/case?action=A&seen=3&choice=retry", Person(office, "équipe; nuit")
    assert Person(office).post(path, reason="why").status_code == 403
    assert ops.post(path, reason="why", headers={"Origin": "https://pages.example"}).status_code == 403
    assert ops.get("/", headers={"Host": "pages.example"}).status_code == 403
    ops.confirm(path, reason="why")
    assert (office.count(), office.ledger.case("A").entries[-1].data.actor) == (4, "équipe; nuit")


@pytest.mark.parametrize(
    ("choice", "form", "says"),
    [
        ("retry", {"reason": " "}, "Give a reason"),
        ("retry", {"minutes": "1,5"}, "Give a number of minutes"),
        ("amend", {"field:amount": "12,50"}, "is a number such as 1250.50, and '12,50' is not"),
        ("amend", {"field:amount": ""}, "Fill in at least one field"),
        ("amend", {"new_name": "a"}, "Give the new field a value"),
        ("amend", {"new_name": "a", "new_value": "[" * 500 + "]" * 500}, "too deeply nested"),
        ("retry", {"not_before": "soon"}, "Give a date and a time of day"),
    ],
)
@pytest.mark.parametrize(
    "path", ["/case?action=A&seen=3", "/blocker?id=permission_denied@erp&seen=3-99999999999999999"]
)
def test_a_slip_is_named_keeps_what_was_typed_and_records_nothing(office, path, choice, form, says):
    office.fail(["A"], "permission")
    form = {"reason": "my long reason"} | form
    text = Person(office, "ops").confirm(f"{path}&choice={choice}", **form)
    assert says in re.sub("[“”]", "'", text) and form["reason"] in text and office.count() == 3


def test_what_was_typed_survives_a_choice_that_is_gone(office):
    office.fail(["A"], "timeout")
    office.wait(hours=1)
    office.tell("A", "readback.recorded", result="found", reference="RMA-1")
    text = Person(office, "ops").confirm("/case?action=A&seen=3&choice=found&step=main", found="nothing", reason="none")
    assert "This case has changed" in text and "RMA-1" in text and ">none</textarea>" in text
    assert office.state("A") == "completed"


def test_an_absence_does_not_cover_an_attempt_that_settled_after_the_look(office):
    office.fail(["settled"], "timeout")
    office.wait(hours=1)
    office.fail(["fresh"], "timeout")
    ops = Person(office, "ops")
    listed = ops.get("/blocker?id=unconfirmed_attempt@erp").text
    form = html.unescape(re.search(r'action="([^"]*confirm_absent[^"]*)"', listed)[1])
    office.wait(minutes=30)  # The person looks at the destination at once, and comes back later.
    assert "would be recorded for 1 of 2 cases" in ops.send(form, reason="neither is there", looked="2024-03-04T10:00")
    assert "Not possible for 1 case" in ops.confirm(form, reason="neither is there", looked="2024-03-04T10:00")
    assert office.state("fresh") == "outcome_unknown" != office.state("settled")


def test_a_case_that_left_the_blocker_is_listed_and_not_counted_as_refused(office):
    office.fail(["stays", "leaves"], "permission")
    ops = Person(office, "ops")
    listed = ops.get("/blocker?id=permission_denied@erp").text
    form = html.unescape(re.search(r'action="([^"]*choice=cancel[^"]*)"', listed)[1])
    ops.confirm("/case?action=leaves&seen=3&choice=retry", reason="renewed")
    text = ops.confirm(form, reason="withdrawn")
    assert "changed after you opened the list: 1 case" in text and "<bdi>leaves</bdi>" in text and "refused" not in text
    assert (office.state("stays"), office.state("leaves")) == ("cancelled", "ready")


def test_information_and_a_compensation_reach_the_worker(office):
    office.fail(["A"], "timeout")
    office.tell("A", "attempt.succeeded", attempt=1)
    office.tell("B", "action.prepared")
    office.tell("B", "exception.raised", code="bad", category="invalid", needs=["tax id"])
    ops = Person(office, "ops")
    assert 'name="field:tax%20id"' in ops.get("/case?action=B").text
    ops.confirm("/information?action=B&seen=2", **{"field:tax%20id": "007"})
    assert (office.state("B"), office.ledger.case("B").entries[-1].data.fields) == ("ready", {"tax id": "007"})
    undoing = {"with": "undo", "field:amount": "40", "field:to": "002"}
    ops.confirm("/case?action=A&seen=4&choice=compensate&step=main", reason="why", **undoing)
    assert office.tell("A", "attempt.requested", step="undo", attempt=1).permit.payload == {"amount": 40, "to": "002"}


def test_the_queue_groups_filters_and_searches(office_on_each_store):
    office = office_on_each_store
    office.fail(["Inv-1", "Inv-2", "Inv-3", "Inv-4", "Inv-5"], "permission")
    office.wait(minutes=1)
    office.fail(["100%", "Été"], "timeout", "bank")
    office.tell("Été", "attempt.succeeded", attempt=1, reference="TX-9")
    office.tell("Inv-5", "decision.made", actor="ops", choice="assign", to="night", reason="why")
    ops = Person(office)
    assert ops.cases("/") == ["Inv-1", "Inv-2", "Inv-3", "100%"]
    assert "6 cases held by 2 blockers" in ops.get("/").text
    assert (ops.cases("/", owner="night"), ops.cases("/", next="reconcile")) == (["Inv-5"], ["100%"])
    found = [ops.cases("/actions", q=text) for text in ("NV-2", "%", "_", "Ét", "TX-9", "Inv-4:main:v1")]
    assert found == [["Inv-2"], ["100%"], [], ["Été"], ["Été"], ["Inv-4"]]
    assert ops.cases("/actions", state="completed") == ["Été"]


@pytest.mark.parametrize(
    ("path", "status"),
    [
        *((path, 200) for path in ("/", "/actions", "/dashboard", "/dashboard?days=7", "/dead-letters", "/planner")),
        *((path, 200) for path in ("/statements", "/callbacks")),
        *((path, 404) for path in ("/case?action=none", "/blocker?id=none", "/dead-letter?id=none")),
        *((path, 400) for path in ("/case", "/?owner=%00", "/actions?offset=-1")),
    ],
)
def test_an_empty_store_and_a_wrong_address_get_a_page(office, path, status):
    response = Person(office).get(path)
    assert (response.status_code, response.headers["content-type"]) == (status, "text/html; charset=utf-8")


def test_the_case_file_is_a_download(office):
    office.fail(["A"], "timeout")
    response = Person(office).get("/case-file?action=A")
    assert (
        response.headers["content-disposition"].startswith("attachment")
        and "The outcome has been unknown" in response.text
    )


@pytest.mark.parametrize(
    "page", ["/case?action=A&seen=3&choice=found", "/blocker?id=cannot_verify@erp&seen={seen}&choice=confirm_absent"]
)
def test_an_absence_counts_from_when_the_person_says_they_looked(office, page):
    office.apply('[destinations.erp]\nlookup = "none"')
    office.fail(["A"], "timeout")
    office.wait(hours=1)
    ops = Person(office, "ops")
    shown = ops.get("/blocker?id=cannot_verify@erp").text
    assert 'name="looked"' in shown
    path = page.format(seen=re.search(r"seen=([0-9-]+)", shown)[1])
    for looked, says in (
        ("noon", "give a date"),
        ("2024-03-05T09:00:00Z", "to come"),
        ("2024-03-04T09:01:00Z", "too early"),
    ):
        assert says in ops.confirm(path, found="nothing", reason="not there", looked=looked).lower()
        assert office.state("A") == "outcome_unknown"
    ops.confirm(path, found="nothing", reason="not there", looked="2024-03-04T09:30:00Z")
    assert office.state("A") == "ready"


def test_whoever_approves_is_shown_what_a_rerun_asked_for(office):
    office.tell("A", "action.prepared", steps=[{"name": "main", "approval": True, "payload": {"to": "001"}}])
    office.tell("A", "step.rerun", payload={"to": "<b>002"})
    ops = Person(office, "ops")
    for path in ("/case?action=A", "/blocker?id=approval_required@default"):
        assert "asked for again with other details" in ops.get(path).text
    assert "&lt;b&gt;002" in ops.get("/case?action=A").text


def test_a_case_links_to_its_resources_holder_and_shows_a_changed_payload_as_text(office):
    step = {"name": "main", "payload": {"payee": "Acme"}, "controls": {"same": True}}
    for action in ("<holder>", "waiter"):
        office.tell(action, "action.prepared", steps=[step], controls={"resource": "wallet/42"})
        office.tell(action, "attempt.requested", attempt=1)
    office.wait(hours=2)
    person = Person(office, "ops")
    assert person.cases("/case", action="waiter") == ["&lt;holder&gt;"]
    assert person.cases("/").count("&lt;holder&gt;") == 2
    office.tell("waiter", "step.rerun", payload={"payee": "<b>Acme Ltd"})
    page = person.get("/case", params={"action": "waiter"}).text
    assert "&lt;b&gt;Acme Ltd" in page and "<b>Acme" not in page
    assert 'data-choice="take_payload"' in page


def test_a_blockers_retry_can_be_spread(office):
    office.fail("AB", "permission")
    address = "/blocker?id=permission_denied@erp&seen=6-99999999999999999&choice=retry"
    person = Person(office, "ops")
    assert "Choose one of the periods" in person.confirm(address, reason="back", spread="soon")
    person.confirm(address, reason="back", spread="10m")
    assert [office.state(action) for action in "AB"] == ["ready", "waiting"]


def test_a_reference_is_struck_out_and_a_duplicate_is_undone(office):
    office.tell("A", "action.prepared")
    office.tell("A", "readback.recorded", result="found", references=["B1", "B2", "TX-1"])
    ops = Person(office, "ops")
    assert set(re.findall(r'name="reference"[^>]* value="([^"]+)"', ops.get("/case?action=A").text)) == {
        "B1",
        "B2",
        "TX-1",
    }
    assert "strike_reference" not in ops.get("/blocker?id=duplicate_effect@default").text
    ops.confirm("/case?action=A&seen=2&choice=strike_reference&step=main", reason="the API's name", reference="TX-1")
    undoing = {"reference": "B2", "with": "refund", "new_name": "why", "new_value": "twice"}
    assert "“refund” undoes B2" in ops.confirm(
        "/case?action=A&seen=3&choice=undo_extra&step=main", reason="2", **undoing
    )
    office.tell("A", "attempt.succeeded", step="refund", attempt=1)
    assert office.state("A") == "completed"
