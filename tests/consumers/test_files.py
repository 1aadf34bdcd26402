import gzip
import io
import json
import os
import tracemalloc
from hashlib import sha256

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from consumers.files.read import Deliveries, batches
from consumers.files.splitting import Splitter
from ledger.errors import LedgerError
from ledger.intake import DeadLetter, read

TRICKY = 'a "quoted" }{ ][ , \\ é\n'
EVENTS = [
    {"id": str(n), "type": "action.prepared", "subject": f"A{n}", "data": {"intent": TRICKY, "steps": [{"name": "a"}]}}
    for n in range(3)
]
LINES = [json.dumps(each, ensure_ascii=False).encode() for each in EVENTS]
BOM = b"\xef\xbb\xbf"


def pretty(value, indent=2):
    return json.dumps(value, indent=indent).encode()


FORMS = {
    "lines": b"\n".join(LINES) + b"\n",
    "no last line break": b"\n".join(LINES),
    "BOM, CRLF and blank lines": BOM + b"\r\n \r\n".join(LINES) + b"\r\n\r\n",
    "CR": b"\r".join(LINES),
    "joined files, each with a BOM": b"".join(BOM + line + b"\n" for line in LINES),
    "indented lines": b"".join(b"  " + line + b" \n" for line in LINES),
    "nothing between": b"".join(LINES),
    "commas but no brackets": b",\n".join(LINES),
    "array on one line": json.dumps(EVENTS).encode(),
    "array with an event a line": b"[\n" + b",\n".join(LINES) + b"\n]",
    "array with a last comma": b"[ " + b" , ".join(LINES) + b", ]",
    "pretty array": pretty(EVENTS),
    "pretty array from Windows": BOM + pretty(EVENTS, "\t").replace(b"\n", b"\r\n"),
    "pretty array with no indent": pretty(EVENTS, 0),
    "pretty objects": b"\n".join(map(pretty, EVENTS)),
    "pretty objects with no indent": b"\n".join(pretty(each, 0) for each in EVENTS),
    "two arrays": pretty(EVENTS[:1]) + b"\n[]\n" + pretty(EVENTS[1:]),
}


def stream(content):
    return Deliveries(io.BytesIO(content), "f")


def outcomes(content):
    """Each event's subject, and each dead letter's origin and cause."""
    contents = ((each, read(each)) for each in stream(content))
    return [
        f"{each.origin} {got.letter.error}" if isinstance(got, DeadLetter) else got.subject for each, got in contents
    ]


@pytest.mark.parametrize("form", FORMS)
def test_each_form_reads_as_the_clean_file(form):
    assert [json.loads(each.body) for each in stream(FORMS[form])] == EVENTS


@pytest.mark.parametrize("content", [b"", BOM, b"\n\n", b"[]", b"[\n]\n"])
def test_an_empty_file_has_no_events(content):
    assert outcomes(content) == []


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"Export of 2 March {draft", "not JSON"),
        (b"[INFO] export begins", "not JSON"),
        (b"[1, 2]", "not a JSON object"),
        (b'{"id":"x","type":"note.added","subject":"B","data":{"text":"caf\xe9"}}', "not UTF-8"),
        (b"\xff\xfe bad", "not UTF-8"),
        (b'{"id":"x","type":"attempt.faild","subject":"B"}', "unknown type"),
        (b'{"id":"x","type":"action.sealed","subject":"B"},"time":"2026-03-02T09:00:00Z"}', "not JSON"),
        (b'{"a":' * 100 + b"1" + b"}" * 100, "64 levels"),
        (b'{"a":' * 50_000 + b"1" + b"}" * 50_000, "64 levels"),
        (b'{"a":"' + b"x" * 2**20 + b'"}', "1,048,584 bytes"),
    ],
    ids=lambda value: repr(value[:20]),
)
@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_bad_line_is_one_dead_letter_and_costs_no_other(line, cause, place):
    got = outcomes(b"\n".join([*LINES[:place], line, *LINES[place:]]))
    letter = got.pop(place)
    assert got == ["A0", "A1", "A2"]
    assert letter.startswith(f"f:{place + 1} ") and cause in letter


def test_a_line_cut_at_any_byte_is_kept_as_it_came():
    for cut in range(1, len(LINES[1])):
        lines = [LINES[0], LINES[1][:cut].rstrip(), LINES[2]]
        assert [each.body for each in stream(b"\n".join(lines))] == lines


@pytest.mark.parametrize("content", [FORMS["pretty array"], FORMS["array on one line"]])
def test_an_array_cut_at_any_byte_gives_its_whole_events_and_one_dead_letter(content):
    for cut in range(1, len(content)):
        *whole, letter = outcomes(content[:cut])
        assert whole == ["A0", "A1", "A2"][: len(whole)]
        assert letter.startswith("f:"), cut
    assert whole == ["A0", "A1", "A2"] and "cut short" in letter


@pytest.mark.parametrize("damage", [(b'"A1"', b'"A1'), (b'"A1",', b'"A1"'), (b'"A1"', b'{"A1"'), (b'"A1"', b"[[")])
def test_a_broken_event_in_a_pretty_array_costs_no_other(damage):
    first, letter, last = outcomes(pretty(EVENTS).replace(*damage))
    assert (first, letter.split()[0], last) == ("A0", "f:15", "A2")


def test_what_is_no_object_in_an_array_is_a_dead_letter():
    got = outcomes(b"[" + b",".join([LINES[0], b'"a, b"', b"null", b"[1,2]", LINES[1]]) + b"]")
    assert got == ["A0", *["f:1 the event is not a JSON object"] * 3, "A1"]


@pytest.mark.parametrize("around", [(b"", b"\r\n"), (b"[", b",")], ids=["line", "array"])
def test_an_oversized_event_is_never_held_whole(around):
    huge = b'{"subject":"B","type":"attempt.failed","data":"' + b'x\\"}' * 4_000_000 + b'"}'
    file = stream(around[0] + huge + around[1] + LINES[0] + b"]" * len(around[0]))
    tracemalloc.start()
    first, second = file
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(huge) / 3
    assert (first.whole, first.body) == ((len(huge), sha256(huge).hexdigest()), huge[: 64 * 1024])
    assert (read(first).halts, second.body) == ("B", LINES[0])


def test_an_event_of_exactly_the_limit_is_read():
    start = b'{"id":"x","type":"action.sealed","subject":"B","pad":"'
    assert outcomes(start.ljust(2**20 - 2, b"x") + b'"}\r\n') == ["B"]


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_utf16_is_named(encoding):
    with pytest.raises(LedgerError, match=r"f is UTF-16.*save it as UTF-8"):
        list(stream(FORMS["lines"].decode().encode(encoding)))


def test_a_compressed_file_is_named():
    with pytest.raises(LedgerError, match="compressed"):
        list(stream(gzip.compress(FORMS["lines"])))


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*LINES, pretty(EVENTS), *map(str.encode, '{}[]",\\\n\r x')])), st.integers(1, 40))
def test_where_a_chunk_ends_makes_no_difference_and_no_text_is_lost(parts, size):
    content, splitter = b"".join(parts), Splitter("f", "")
    found = [each for at in range(0, len(content), size) for each in splitter.feed(content[at : at + size])]
    found += splitter.end()
    assert found == list(stream(content))
    frame = b"[], \r\n"
    assert b"".join(each.body for each in found).translate(None, frame) == content.translate(None, frame)


def test_a_slow_pipe_holds_nothing_back():
    source, sink = os.pipe()
    with open(source, "rb") as file, open(sink, "wb", buffering=0) as writer:
        batched = batches(Deliveries(file, "-"))
        for line in LINES:
            writer.write(line + b"\n")
            assert [each.body for each in next(batched)] == [line]


def test_a_file_comes_in_full_batches():
    assert list(map(len, batches(stream((LINES[0] + b"\n") * 20_500)))) == [10_000, 10_000, 500]
