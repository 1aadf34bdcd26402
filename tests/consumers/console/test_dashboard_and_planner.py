"""The two pages that record nothing, in a browser."""

from datetime import timedelta

from playwright.sync_api import expect

# Words that a line break has split, although they would fit on a line.
BROKEN_WORDS = """root => {
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT), broken = [];
  while (texts.nextNode()) for (const word of texts.currentNode.data.matchAll(/[A-Za-z]+/g)) {
    const range = new Range();
    range.setStart(texts.currentNode, word.index);
    range.setEnd(texts.currentNode, word.index + word[0].length);
    if (range.getClientRects().length > 1) broken.push(word[0]);
  }
  return broken;
}"""


def review(office, action, code="limit", minutes=None, **plan):
    office.tell(action, "action.prepared", **plan)
    office.tell(action, "exception.raised", code=code, category="business")
    if minutes:
        office.tell(action, "decision.made", actor="ops", choice="cancel", reason="not wanted", minutes=minutes)


def test_three_days_at_twice_the_limit_are_not_thinned_to_a_week(office, sign_in, assert_accessible):
    office.apply("[operations]\nstaff_hours_per_day = 1\nmax_open = 500")
    for day in range(3):
        review(office, f"A{day}", minutes=120)
        office.wait(days=1)
    page = sign_in("ops", "/dashboard", width=320)
    page.get_by_role("link", name="Past 7 days").click()
    expect(page.locator(".report-verdict")).to_contain_text("reviews take 2 staff hours a day, and the limit is 1.")
    expect(page.get_by_text("averages over 3 days, because the first record is from")).to_be_visible()
    assert page.get_by_role("list", name="New work a day").aria_snapshot().count("2 hours, over the limit") == 3
    assert page.locator(".report").evaluate(BROKEN_WORDS) == []
    assert_accessible(page)


def test_the_headline_names_busy_days_that_an_average_hides_and_a_week_with_no_decision(office, sign_in):
    office.apply("[operations]\nstaff_hours_per_day = 1")
    review(office, "waits")
    office.wait(days=20)
    page = sign_in("ops", "/dashboard?days=7")
    office.fail(["new"], "permission")
    office.tell("new", "decision.made", actor="ops", choice="cancel", reason="not wanted", minutes=120)
    page.reload()
    expect(page.locator(".report-verdict")).to_contain_text("At its busiest, new work came to 2 staff hours a day")
    page.get_by_role("link", name="Last week").click()
    expect(page.locator(".report-verdict h2")).to_have_text("Cases waited, and none was decided")


def test_a_period_includes_its_last_day_and_a_bad_date_is_named_at_its_field(office, sign_in, assert_accessible):
    today = office.ledger.clock().date()
    sunday = today + timedelta(days=6 - today.weekday())
    review(office, "old")
    office.wait(days=(sunday - today).days)
    office.tell("old", "decision.made", actor="ops", choice="cancel", reason="not wanted")
    office.wait(days=1)
    review(office, "monday", minutes=5)
    page = sign_in("ops", "/dashboard")
    page.get_by_role("link", name="Last week").click()
    last_day = page.get_by_label("Last day")
    expect(last_day).to_have_value(str(sunday))
    expect(page.get_by_text(f"to {sunday.day} {sunday:%b %Y}, both days included")).to_be_visible()
    page.get_by_label("First day").fill(str(sunday))
    page.get_by_role("button", name="Show").click()
    expect(page.locator(".report-period")).to_have_text(f"{sunday.day} {sunday:%b %Y}")
    expect(page.get_by_text("People decided 1 review in this period")).to_be_visible()
    assert_accessible(page)

    last_day.fill(str(sunday - timedelta(days=1)))
    page.get_by_role("button", name="Show").click()
    expect(last_day).to_have_accessible_description("The last day is before the first day. Choose a later one.")
    page.goto("/dashboard?from=2026-02-30&to=soon")
    expect(page.get_by_role("alert")).to_contain_text(["“2026-02-30” is not a date", "“soon” is not a date"])


def test_the_most_pressing_blocker_heads_the_causes_however_rare(office, sign_in):
    for n in range(24):
        review(office, f"A{n}", f"common{n // 2}")
    review(office, "urgent", "fraud_check", priority="critical")
    page = sign_in("ops", "/dashboard")
    page.locator(".report-causes a").first.click()
    expect(page.get_by_role("link", name="urgent", exact=True).first).to_be_visible()


def test_the_planner_holds_a_repeat_and_withdraws_a_brief_whose_answers_changed(office, sign_in, assert_accessible):
    page = sign_in("ops", "/planner", width=320, permissions=["clipboard-read", "clipboard-write"])
    brief, retries = page.locator(".brief"), page.get_by_label("How many")
    page.get_by_label("Which workflow").fill("<script>x</script>")
    page.get_by_label("Did the step fail").select_option(label="It completed")
    page.get_by_label("riskiest effect").select_option(label="A payment")
    page.get_by_label("Which recovery").select_option(label="Run this step again")
    retries.fill("many")
    retries.press("Enter")
    expect(retries).to_have_accessible_description("Enter a whole number from 0 to 999999.")
    expect(retries).to_be_in_viewport()
    retries.fill("0")
    retries.press("Enter")
    expect(brief.locator("h2")).to_have_text("Retry brief: <script>x</script>")
    expect(brief).to_contain_text("The retry would repeat a step that has completed")
    page.wait_for_load_state()
    assert brief.evaluate(BROKEN_WORDS) == []
    assert_accessible(page)
    page.get_by_role("button", name="Copy").click()
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert "**Hold**" in page.evaluate("navigator.clipboard.readText()")
    page.evaluate("() => { window.print = () => { window.printed = true } }")
    page.get_by_role("button", name="Print").click()
    assert page.evaluate("window.printed")

    for typed, printed in ("3", False), ("0", True), ("3", False):
        retries.fill(typed)
        page.emulate_media(media="print")
        assert (brief.is_visible(), retries.is_visible()) == (printed, False)
        page.emulate_media(media="screen")
    page.get_by_role("button", name="Write it again").click()
    expect(brief).to_contain_text("How many automatic retries are allowed? 3")
    page.get_by_role("link", name="Reset").click()
    expect(page.get_by_label("Which workflow")).to_have_value("")
    page.go_back()
    expect(page.get_by_role("heading", name="Retry planner")).to_be_visible()
    assert office.count() == 0
