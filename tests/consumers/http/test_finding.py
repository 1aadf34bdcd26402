"""The filters of `GET /v1/actions`."""

import pytest

from tests.serving import envelope, problem


def test_the_filters_combine_with_pages(api):
    for n in range(8):
        step = {"name": "main", "destination": "bank" if n else "mail", "payload": {"odd": n % 2, "to": "Doe, J"}}
        opened = {"time": f"2024-02-0{n + 1}T12:00:00Z"}
        api.post("/v1/events", json=envelope("action.prepared", f"A{n}", steps=[step]) | opened)
    api.post("/v1/events", json=envelope("note.added", "A0", actor="ops", text="a month later"))

    def page(query):
        answer = api.get(f"/v1/actions?{query}").json()
        return [each["action"] for each in answer["items"]], answer["next_offset"]

    evens = "destination=bank&field=odd=0&field=to%3DDoe,+J&limit=2"
    assert (page(evens), page(f"{evens}&offset=2")) == ((["A2", "A4"], 2), (["A6"], None))
    assert page("opened_from=2024-02-07&opened_to=2024-02-08") == (["A6"], None)
    assert page("from=2024-02-07&to=2024-02-08T01:00:00%2B01:00") == (["A0", "A6"], None)


@pytest.mark.parametrize(
    ("query", "words"),
    [
        ("field=amount", "`field`: 'amount' is not NAME=VALUE"),
        ("&".join(["field=a=1"] * 21), "`field`"),
        ("opened_to=March", "`opened_to`: 'March' is not a date"),
        ("from=2024-02-02&to=2024-02-01", "`from` must be before `to`"),
    ],
)
def test_a_mistyped_filter_is_named(api, query, words):
    answer = api.get(f"/v1/actions?{query}")
    assert problem(answer) == (400, "invalid_request") and words in answer.json()["detail"]
