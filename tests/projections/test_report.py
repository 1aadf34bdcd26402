from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from projections.metrics.history import DAY
from projections.metrics.series import MOST_BUCKETS, buckets, peak_age, peak_backlog
from projections.render.charts import backlog_chart, staff_chart
from projections.render.report import dashboard, report
from tests.office import Office
from tests.story import at

MARKUP = '<script>alert("x")</script>'
LIMITS = '[operations]\nmax_open = 0\nmax_age = "1d"\nstaff_hours_per_day = 8'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], [], ""
        self.feed(html)
        self.text = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data

    def values(self, attribute):
        return [value for name, value in self.attributes if name == attribute]


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path / "ledger.db", LIMITS)
    office.open(MARKUP, workflow=MARKUP, steps=[{"name": "main", "destination": MARKUP}]).fail("0:00", "invalid")
    office.choose("1:00", "classify", cause=MARKUP).choose("30:00", "amend", fields={MARKUP: 1}, minutes=12)
    office.flag("31:00", MARKUP, "policy").tell("32:00", "attempt.requested", attempt="2")
    office.tell("33:00", "attempt.succeeded", attempt="3")
    office.tell("34:00", "review.recorded", actor="ops", expected=True, follow_up=f"Fix {MARKUP}")
    return office


def test_the_report_tells_the_story_in_words_and_four_charts(office):
    page = Page(report(office.ledger, at("2:00:00")))
    assert len(page.values("aria-label")) == 4
    for words in (
        "Pause before automating more Right now, the backlog is 1, and the limit is 0",
        "2 of the 5 safety checks fail.",
        "0.4 staff hours, of 8 available",
        "All are far below the limit of 8 hours.",
        "Refused: 1 attempt",
        "Not prevented: 1 attempt",
        f"Details not accepted · {MARKUP}",
        f"Put down to: {MARKUP} (1)",
        f"Corrected: {MARKUP} (1)",
        f"Fix {MARKUP}",
    ):
        assert words in page.text


def test_the_report_loads_nothing_and_runs_nothing(office):
    page = Page(report(office.ledger, at("2:00:00")))
    assert not {"script", "link", "img"} & set(page.tags)
    assert page.values("src") + page.values("href") == ["#report-checks"]


def test_the_dashboard_has_no_inline_style_and_links_its_cases(office):
    page = Page(dashboard(office.ledger, at("2:00:00"), case_url=lambda action: f"/case?action={action}"))
    assert not {"script", "style"} & set(page.tags)
    assert not page.values("style")
    assert f"/case?action={MARKUP}" in page.values("href")


@pytest.mark.parametrize(
    ("now", "start", "end"),
    [
        ("0:00", None, None),
        ("900000:00:00", None, None),
        ("2:00:00", "0:00", "0:00.000001"),
        ("2:00:00", "90:00:00", None),
        ("2:00:00", None, "0:00"),
        ("2:00:00", "0:00", "9000000:00:00"),
    ],
)
def test_any_window_can_be_drawn(office, now, start, end):
    html = report(office.ledger, at(now), start and at(start), end and at(end))
    assert "Waiting now" in html
    assert len(html) < 60_000


def test_a_week_spent_on_an_older_backlog_shows_that_work(tmp_path):
    office = Office(tmp_path / "ledger.db", "[operations]\nstaff_hours_per_day = 1")
    office.open("A").flag("0:00").choose("300:00:00", "cancel", minutes=14 * 60)
    text = Page(report(office.ledger, at("400:00:00"), at("232:00:00"))).text
    assert "People decided 1 review in this period, of which 1 had begun before it. They reported 14 hours" in text
    assert "The reviews that were decided took 2 staff hours a day, and the limit is 1." in text
    assert "Over 3 days 1 review" in text


def test_a_past_period_is_not_judged_by_the_queue_of_today(tmp_path):
    office = Office(tmp_path / "ledger.db", "[operations]\nmax_open = 1")
    for action in "AB":
        office.open(action).flag("0:00").choose("1:00:00", "cancel")
    text = Page(report(office.ledger, at("90:00:00"), at("0:00"), at("24:00:00"))).text
    assert "A limit was exceeded in this period The queue reached 2 cases, and the limit is 1." in text


def test_a_share_names_its_own_total(tmp_path):
    office = Office(tmp_path / "ledger.db").open("A").flag("0:00").choose("1:00", "cancel").open("B").flag("0:00")
    text = Page(report(office.ledger, at("1:00:00"))).text
    assert "0 of 2 reviews (0%) reached the last owner" in text
    assert "1 of 1 review (100%) had an answer within the target" in text


def test_bars_fill_the_chart_under_a_distant_limit_and_share_it_with_a_near_one():
    far, near = (backlog_chart([(0, DAY)] * 3, 0, DAY, limit) for limit in (500, 4))
    assert [(chart.percent(3), chart.draws_limit) for chart in (far, near)] == [(100, False), (75, True)]


def test_a_bar_of_several_days_says_so_and_the_last_is_divided_by_its_own_days():
    chart = staff_chart([day * DAY for day in range(21)], 60, 0, 21 * DAY, None)
    assert [bar.value for bar in chart.bars] == [1] * 11
    assert (chart.bars[0].label, chart.bars[-1].label) == ("1 Jan to 2 Jan", "21 Jan")
    assert chart.caption.endswith("the daily average in each span of up to 2 days.")


@given(st.integers(0, 2 * DAY), st.integers(1, 3 * DAY) | st.integers(1, 9_000 * DAY))
def test_any_period_is_cut_into_a_few_buckets(start, length):
    edges = buckets(start, start + length)
    assert (edges[0], edges[-1], edges) == (start, start + length, sorted(set(edges)))
    assert len(edges) - 1 <= MOST_BUCKETS


def test_an_empty_store_says_so(tmp_path):
    assert "Nothing to report" in report(Office(tmp_path / "ledger.db").ledger, at("0:00"))


@given(st.lists(st.tuples(st.integers(-10, 50), st.integers(0, 30)), max_size=8))
def test_a_charts_peaks_are_those_found_by_looking_at_every_instant(drawn):
    stays = [(began, began + lasted) for began, lasted in drawn]
    slices = [range(start, start + 10) for start in range(0, 40, 10)]
    ages = [[[time + 1 - began for began, ended in stays if began <= time < ended] for time in each] for each in slices]
    assert peak_backlog(stays, range(0, 41, 10)) == [max(map(len, each)) for each in ages]
    assert peak_age(stays, range(0, 41, 10)) == [max(max(at_once, default=0) for at_once in each) for each in ages]
