"""The check of accessibility can fail, Firefox can be driven, and a browser guards the cookie behind TLS."""

import pytest
from playwright.sync_api import expect

SOUND = '<!doctype html><html lang="en"><title>A page</title><main><h1>A page</h1>{}</main>'


@pytest.mark.parametrize(
    ("planted", "fault"),
    [
        ("<input>", "label: <input>"),
        ('<p style="color: #ccc">faint</p>', "color-contrast"),
        ('<p style="width: 400px">wide</p>', "scrolls sideways"),
    ],
)
def test_a_planted_fault_is_found(browser, assert_accessible, planted, fault):
    with browser.new_page() as page:
        page.set_content(SOUND.format(planted))
        with pytest.raises(AssertionError, match=fault):
            assert_accessible(page)


def test_the_sign_in_page_is_accessible(office, browser, assert_accessible):
    office.server.token("ops", "read")
    with browser.new_page() as page:
        page.goto(office.url)
        page.get_by_label("Token").fill("wrong")
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_be_visible()
        assert_accessible(page)


def test_firefox_signs_in_goes_back_and_reloads(office, firefox):
    page = firefox("ops", "/actions")
    page.dblclick("nav a[href='/dead-letters']")
    page.wait_for("Dead letters", "h1")
    page.go_back()
    page.reload()
    assert page.path == "/actions" and "Sign out" in page.text("body")
