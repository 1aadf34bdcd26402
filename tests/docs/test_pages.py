"""The pages say what the code does, and their links lead somewhere."""

import re
from itertools import pairwise
from urllib.parse import urlsplit

import pytest
from msgspec.structs import fields

from ledger.rules.contract.model import Contract
from ledger.rules.contract.parse import SECTIONS, read_contract
from ledger.rules.events.types import TYPES
from tests.docs.pages import ROOT, rows, tokens

PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/*.md"))]


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    found = (each.attrGet("href") or each.attrGet("src") for each in inline)
    return [url for url in map(urlsplit, filter(None, found)) if not url.scheme]


def anchors(page):
    titles = (title.content for token, title in pairwise(tokens(page)) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken(page):
    for link in links(page):
        target = page.parent / link.path if link.path else page
        if not target.exists() or (link.fragment and link.fragment not in anchors(target)):
            yield link.geturl()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    assert list(broken(page)) == []


def test_a_missing_page_and_a_missing_heading_are_noticed(tmp_path):
    (page := tmp_path / "a.md").write_text("# The `top`\n[a](#the-top) [b](a.md#gone) ![c](gone.png)")
    assert list(broken(page)) == ["a.md#gone", "gone.png"]


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) - {ROOT / link.path for link in links(PAGES[0])} == set()


@pytest.mark.parametrize("section", SECTIONS)
def test_the_contract_page_lists_every_key_with_its_default(section):
    listed = {key.strip("`"): said for title, (key, said, _) in rows("docs/contract.md") if f"[{section}" in title}
    assert set(listed) == {each.name for each in fields(SECTIONS[section])}
    # A default that is given in words, such as "no limit", is the absence of a value.
    lines = "".join(f"{key} = {said.strip('`')}\n" for key, said in listed.items() if said.startswith("`"))
    assert {key for key, said in listed.items() if not said.startswith("`")} == {
        each.name for each in fields(SECTIONS[section]) if each.default is None
    }
    table = section if section == "operations" else f"{section}.{'operations' if section == 'roles' else 'default'}"
    assert terms(read_contract(f"[{table}]\n{lines}"), section) == terms(Contract(), section)


def terms(contract, section):
    return {
        "destinations": contract.destination("any"),
        "workflows": contract.workflow("any"),
        "owners": contract.owners_of("business", "any"),
        "operations": contract.operations,
        "roles": contract.roles.get("operations", SECTIONS["roles"]()),
    }[section]


def test_the_events_page_lists_every_type_and_its_required_fields():
    listed = {
        cells[0].strip("`"): cells[1] for title, cells in rows("docs/events.md") if title in ("Facts", "Requests")
    }
    assert set(TYPES) - set(listed) == set()
    for name in set(TYPES) - {"step.added", "attempt.requested"}:  # These two refer to other rows.
        required = {each.encode_name for each in fields(TYPES[name]) if each.required}
        assert set(re.findall(r"\*\*`(\w+)`\*\*", listed[name])) == required, name
        if name != "decision.made":
            assert [each.name for each in fields(TYPES[name]) if f"`{each.name}`" not in listed[name]] == [], name


def test_every_file_that_contributing_names_exists():
    named = set(re.findall(r"`([\w/]+(?:\.py|\.toml|\.md|/))`", (ROOT / "CONTRIBUTING.md").read_text("utf-8")))
    folders = ("", "ledger/rules", "ledger/rules/events", "projections", "consumers", "consumers/console", "cli")
    assert len(named) > 40
    assert [name for name in named if not any((ROOT / folder / name).exists() for folder in folders)] == []
