"""Fills in the console's forms, as a person would."""

import re

from playwright.sync_api import expect


def opened(page, choice):
    form = page.locator(f"[data-choice={choice}]").first
    if not form.is_visible():
        page.get_by_text("Other choices").press("Enter")
    if form.get_attribute("open") is None:
        form.locator("summary").first.press("Enter")
    return form


def fill(form, **fields):
    """By the start of each label, with `_` for a space. `True` ticks a box."""
    for label, value in fields.items():
        field = form.locator("label").filter(has_text=_starting(label)).locator("input, textarea").first
        field.check() if value is True else field.fill(value)
    return form


def _starting(label):
    return re.compile(rf"^\s*{re.escape(label.replace('_', ' '))}")


def send(form):
    with form.page.expect_navigation():
        form.locator("button.primary").press("Enter")
    return form.page.locator("#sent")


def submit(page, choice, **fields):
    """Gives the form as it comes back, if it does."""
    return send(fill(opened(page, choice), **fields))


def decide(page, choice, **fields):
    send(submit(page, choice, **fields))
    expect(page.locator(".notice.good")).to_contain_text("Recorded")


def offered(page):
    return page.locator("[data-choice]").evaluate_all("all => all.map(each => each.dataset.choice)")
