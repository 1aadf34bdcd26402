import re
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner

from cli.main import main
from projections.case.replay import replay
from projections.render.case_file import file_name, passages
from tests.story import Story, at

MARKUP = '"><script>alert(1)</script></style>'


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.text += data


@pytest.fixture
def story(tmp_path):
    told = Story(tmp_path / "ledger.db", '[destinations.default]\nlookup = "authoritative"\nlease = "1m"\n')
    yield told
    told.ledger.close()


def case_file(story, *options):
    arguments = ["--store", story.ledger.store.name, "replay", story.action, "--format", "html", *options]
    return CliRunner().invoke(main, arguments, catch_exceptions=False)


def windows(story):
    found = passages(replay(story.ledger, "A", at("1:00:00")).records)
    return [(each.start, each.end) for each in found if each.doubt]


def test_a_window_of_doubt_runs_from_the_lapsed_lease_to_the_readback(story):
    story.tell("0:00", "action.prepared")
    story.tell("0:05", "attempt.requested", attempt="1")
    story.tell("1:30", "attempt.requested", attempt="2")
    assert windows(story) == [(at("1:05"), None)]
    story.tell("7:25", "readback.recorded", result="found", reference="RET-1")
    story.tell("0:40", "attempt.failed", attempt="1", error="timeout")
    assert windows(story) == [(at("1:05"), at("7:25"))]
    text = Page(case_file(story).stdout).text
    for words in ("was unknown for 6 min 20 s", "Not allowed: May have happened", "Reported late at", 'lease = "1m"'):
        assert words in text
    assert all(each.record.hash.hex() in text for each in story.ledger.history("A"))


def test_a_blind_retry_does_not_end_the_doubt(story):
    story.tell("0:00", "action.prepared")
    story.tell("0:10", "attempt.failed", attempt="1", error="timeout")
    story.tell("0:20", "attempt.started", attempt="2")
    story.tell("0:30", "attempt.succeeded", attempt="2")
    assert windows(story) == [(at("0:10"), None)]
    assert "Broke a rule Sent again without checking" in Page(case_file(story).stdout).text


def test_a_case_file_up_to_a_record_holds_nothing_later(story):
    story.tell("0:00", "action.prepared")
    story.tell("0:10", "attempt.succeeded", attempt="1", reference="RET-1")
    story.apply('[owners.default]\nowner = "finance"\n')
    text = Page(case_file(story, "--until", "1").stdout).text
    assert "with 1 of its 2 records" in text and "RET-1" not in text and "finance" not in text


@pytest.mark.parametrize("link", ["javascript:alert(1)", "https://example.com/" + MARKUP])
def test_users_text_stays_text_and_nothing_is_fetched(story, link):
    story.action = MARKUP
    story.apply(f"# {MARKUP}\n")
    step = {"name": MARKUP, "destination": MARKUP, "payload": {MARKUP: "pay \u202e001"}}
    story.tell("0:00", "action.prepared", intent=MARKUP, workflow=MARKUP, link=link, steps=[step])
    story.tell("0:01", "attempt.failed", step=MARKUP, attempt=MARKUP, message=MARKUP + "\x1b[2J")
    story.tell("0:02", "exception.raised", code=MARKUP, category="business", message=MARKUP, evidence=[MARKUP])
    story.tell("0:03", "readback.recorded", step=MARKUP, result="found", reference=MARKUP, observed={"a": MARKUP})
    story.deliver(MARKUP.encode(), key=MARKUP)
    html = case_file(story).stdout
    page = Page(html)
    assert MARKUP in page.text and "pay \\u202e001" in page.text and not re.search("[\u202e\x1b]", html)
    assert not page.tags & {"script", "link", "img", "iframe"} and not re.search(r"url\(|@import", html)
    assert [value for name, value in page.attributes if name in ("href", "src")] == [link] * link.startswith("https")
    assert html.count("</style>") == 1 and "style" not in dict(page.attributes)


def test_any_id_gives_a_safe_file_name_of_its_own():
    assert (file_name("REF-208", None), file_name("REF-208", 3)) == ("case-REF-208.html", "case-REF-208.record-3.html")
    names = [
        file_name(action, None) for action in ("a/b", "a:b", "a-b", '../"x"', "注文", "払戻", "x" * 255, "x" * 254)
    ]
    assert len(set(names)) == len(names) and all(re.fullmatch(r"case-[\w-]{1,90}\.html", each, re.A) for each in names)


def test_html_and_json_exclude_each_other(story):
    story.tell("0:00", "action.prepared")
    assert case_file(story, "--json").exit_code == 2
