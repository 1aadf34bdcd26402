"""People at work in the system's Chromium."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.consumers.console.filling import decide, fill, offered, opened, send, submit
from tests.serving import envelope

ROLES = """
[roles.operations]
members = ["ops", "second"]
may = ["amend", "approve", "confirm_done", "confirm_absent", "retry", "resolve", "reject"]
amend = ["amount"]
"""


def test_an_unknown_outcome_is_found_from_the_queue_and_resolved(office, sign_in):
    office.fail(["R/184 b"], "timeout")
    office.wait(hours=1)
    page = sign_in("ops")
    page.get_by_role("link", name="R/184 b").click()
    expect(page.locator(".case-window")).to_contain_text("The outcome has been unknown for 1 h")
    assert "found" in offered(page) and "retry" not in offered(page)

    decide(page, "found", One=True, Match_1="RMA-77", Reason="seen in the portal")
    assert office.state("R/184 b") == "completed"
    assert office.ledger.case("R/184 b").entries[-1].data.reference == "RMA-77"
    assert page.evaluate("document.cookie") == ""


def test_a_recommendation_is_marked_and_a_stale_page_comes_back_with_what_was_typed(office, sign_in):
    office.apply(ROLES)
    office.tell("A", "action.prepared")
    office.tell("A", "exception.raised", code="late", category="business", recommendation="resolve")
    page = sign_in("ops", "/case?action=A")
    expect(page.locator("[data-choice=resolve]")).to_contain_text("suggested by the workflow")
    expect(page.locator(".choice[open]")).to_have_count(0)

    form = fill(opened(page, "resolve"), Reason='a "good"\ncustomer')
    office.tell("A", "information.provided", fields={"fraud": True})
    form = send(form)
    expect(page.get_by_role("alert")).to_contain_text("This case has changed")
    expect(page.get_by_role("alert")).to_contain_text("fraud")
    expect(form.get_by_label("Reason")).to_have_value('a "good"\ncustomer')
    assert office.state("A") == "needs_decision"

    send(form)
    assert (office.state("A"), office.ledger.case("A").entries[-1].data.reason) == ("ready", 'a "good"\ncustomer')


def test_one_decision_clears_200_cases_and_none_that_came_later(office, sign_in):
    actions = [f"INV-{number}" for number in range(200)]
    office.fail(actions, "permission")
    page = sign_in("ops")
    page.locator("a[href^='/blocker']").first.click()
    expect(page.get_by_role("heading", name="Decide all 200 cases")).to_be_visible()
    office.fail(["later"], "permission")

    before = office.count()
    form = submit(page, "retry", Reason="the credential is renewed")
    expect(page.get_by_role("status")).to_contain_text("would be recorded for 200 of 200 cases")
    assert office.count() == before
    send(form)
    expect(page.get_by_role("status")).to_contain_text("Recorded for 200 of 200 cases")
    assert {office.state(action) for action in actions} == {"ready"}
    assert (office.state("later"), office.count()) == ("blocked", before + 200)


def test_script_tags_in_every_field_show_as_text_and_no_page_is_wider_than_a_phone(office, sign_in):
    def x(name):
        return f'"\'></textarea></title><script>alert("{name}")</script><xss>'

    action, names = x("action"), []

    def f(name):
        names.append(name)
        return x(name)

    office.apply(f"[owners.default]\nowner = '''{f('owner')}'''")
    step = {"name": f("step"), "destination": f("destination"), "key": f("key"), "payload": {f("field"): f("value")}}
    about = {name: f(name) for name in ("workflow", "workflow_version", "intent", "input")} | {"execution": x("run")}
    attempt = {"step": x("step"), "attempt": f("attempt")}
    raised = {name: f(name) for name in ("code", "message", "evidence", "impact")}
    office.send(
        envelope(
            "action.prepared",
            action,
            steps=[step],
            sources={f("source"): f("version")},
            link="javascript:alert(1)",
            **about,
        ),
        envelope("attempt.failed", action, error=f("error"), message=f("failure"), **attempt)
        | {"id": f("id"), "source": f("sender")},
        envelope(
            "readback.recorded",
            action,
            step=x("step"),
            result="pending",
            reference=f("reference"),
            observed={"a": f("observed")},
        ),
        envelope("exception.raised", action, category="business", needs=[f("needs")], **raised),
        envelope("information.provided", action, fields={f("provided"): 1}),
        envelope("note.added", action, actor=f("author"), text=f("note")),
        envelope("review.recorded", action, actor="ops", follow_up=f("follow_up")),
        envelope("decision.made", action, actor="ops", choice="classify", reason=f("reason"), cause=f("cause")),
        envelope(f("type"), action),
        envelope("action.prepared", "B", steps=[step], **about),
        envelope("exception.raised", "B", category="business", **raised),
    )
    office.wait(hours=1)
    page, texts = sign_in(f("actor"), width=360), []

    def look():
        expect(page.locator("xss, script:not([src]), a[href^=javascript]")).to_have_count(0)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, page.url
        texts.append(page.locator("body").text_content())

    for path, query in [
        ("/", {}),
        ("/", {"owner": x("filter")}),
        ("/actions", {"q": "<script>"}),
        ("/dashboard", {}),
        ("/case", {"action": action}),
        ("/case", {"action": action, "until": 4}),
        ("/blocker", {"id": f"{x('code')}@{x('workflow')}"}),
    ]:
        assert page.goto(f"{path}?{urlencode(query)}").ok
        look()
    submit(page, "resolve", Reason=f("typed"))
    page.get_by_role("button", name="Record for 1 case").wait_for()
    look()
    page.goto("/dead-letters")
    look()
    page.locator("tbody th a").click()
    page.get_by_text("As it came").wait_for()
    look()
    page.goto(f"/case?{urlencode({'action': f('unknown')})}")
    look()
    shown = "".join(texts).replace("\\", "")
    assert [name for name in ["action", *names] if f'<script>alert("{name}")</script>' not in shown] == []


def test_the_planner_writes_copies_prints_and_resets_a_brief_and_stores_nothing(office, sign_in):
    page = sign_in("ops", "/planner")
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_label("Which workflow").fill("<script>x</script>")
    page.get_by_label("riskiest effect").select_option("payment")
    page.get_by_label("Which recovery").select_option("full_rerun")
    page.get_by_label("How many").fill("many")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("Enter a whole number")
    page.get_by_label("How many").fill("3")
    page.keyboard.press("Enter")
    expect(page.locator(".brief h2")).to_have_text("Retry brief: <script>x</script>")
    page.wait_for_load_state()

    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert "**Reconcile first**" in page.evaluate("navigator.clipboard.readText()")
    page.evaluate("() => { window.print = () => { window.printed = true } }")
    page.get_by_role("button", name="Print").click()
    assert page.evaluate("window.printed")
    page.emulate_media(media="print")
    assert (page.locator(".brief").is_visible(), page.get_by_label("How many").is_visible()) == (True, False)
    page.emulate_media(media="screen")
    page.get_by_role("link", name="Reset").click()
    expect(page.get_by_label("Which workflow")).to_have_value("")
    assert office.count() == 0
