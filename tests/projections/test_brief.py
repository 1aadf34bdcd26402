from html import escape, unescape
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from msgspec.structs import replace

from ledger.rules.planner.inputs import EXAMPLE
from projections.render.brief import as_html, as_html_fragment, as_markdown, as_text, write_brief
from tests.ledger.rules.test_planner import SAFE, safe

MARKUP = '<script>alert("x")</script> [a](http://example.com) *b* `c` &amp; \\ {{ 1 }} #'


@pytest.mark.parametrize("render", [as_text, as_markdown, as_html, as_html_fragment])
def test_every_format_gives_the_whole_brief(render):
    page = " ".join(unescape(str(render(write_brief(EXAMPLE)))).split())
    for words in (
        "Lead intake to CRM",
        "Ask the destination what happened before anything is sent again; hold the proposed recovery.",
        *("R1", "P1", "A1", "F1", "G1"),
        "Must (C2): Narrow the scope",
        "Should (C14)",
        "the prior result",
        "resend the stored input",
        "scope=full_rerun" if render in (as_text, as_markdown) else "Run the whole workflow again",
        "A low risk is no permission",
    ):
        assert words in page


def test_each_path_has_its_own_decision():
    situations = [SAFE, safe(effect="record"), safe(outcome="complete"), safe(outcome="unknown")]
    situations += [safe(error=error) for error in ("permission", "invalid_data", "conflict", "unknown")]
    assert len({write_brief(each).decision.split(";")[0] for each in situations}) == 8


def test_questions_follow_from_the_missing_controls():
    question = "How long does the destination remember an idempotency key?"
    assert question not in as_text(write_brief(SAFE))
    assert question in as_text(write_brief(safe(idempotency="unknown")))


def test_a_label_stays_text_in_html():
    brief = write_brief(replace(SAFE, workflow=MARKUP))
    article = ElementTree.fromstring(str(as_html_fragment(brief)))
    assert article.find("h2").text == f"Retry brief: {MARKUP}"
    assert "<script" not in as_html(brief)


def test_a_label_stays_text_in_markdown():
    page = MarkdownIt().render(as_markdown(write_brief(replace(SAFE, workflow=MARKUP))))
    assert page.splitlines()[0] == f"<h1>Retry brief: {escape(MARKUP)}</h1>"


def test_the_fragment_suits_a_strict_content_security_policy():
    elements = list(ElementTree.fromstring(str(as_html_fragment(write_brief(EXAMPLE)))).iter())
    assert {element.tag for element in elements}.isdisjoint({"script", "style", "link", "img"})
    assert {name for element in elements for name in element.attrib} == {"class", "scope", "data-answer"}
