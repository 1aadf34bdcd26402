import pytest

from consumers.envelopes import in_envelope
from ledger.rules.events.decode import UnreadableError, address, read_event

HEADERS = [("ce_specversion", "1.0"), ("CE_ID", "e1"), ("ce_type", "action.prepared"), ("ce_subject", "R-1")]
WHOLE = b'{"id":"e1","type":"action.prepared","subject":"R-1","data":{"workflow":"returns"}}'


def test_attributes_come_from_the_headers_and_the_data_keeps_its_bytes():
    headers = [*HEADERS, ("Content-Type", "application/json"), ("traceparent", "00")]
    assert in_envelope(headers, b'{"input": {"amount": 12.50}}\n', "ce_") == (
        b'{"specversion":"1.0","id":"e1","type":"action.prepared","subject":"R-1",'
        b'"datacontenttype":"application/json","data":{"input": {"amount": 12.50}}}'
    )


@pytest.mark.parametrize(
    "headers",
    [[], [("ce_traceparent", "00")], [*HEADERS, ("content-type", "application/cloudevents+json")], HEADERS],
)
def test_a_structured_event_is_left_as_it_is(headers):
    assert in_envelope(headers, WHOLE, "ce_") == WHOLE


def test_an_event_may_have_no_data():
    assert read_event(in_envelope(HEADERS, b"", "ce_")).subject == "R-1"


@pytest.mark.parametrize("data", [b'{},"subject":"R-2"', b"<xml/>", b"[1]", b'{"a":"\xff"}', b"[" * 5_000])
def test_data_that_is_no_json_object_is_unreadable_and_still_names_its_action(data):
    body = in_envelope(HEADERS, data, "ce_")
    with pytest.raises(UnreadableError):
        read_event(body)
    assert address(body) == ("R-1", "action.prepared")
