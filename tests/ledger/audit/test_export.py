"""The export's format, and the files that `verify` reads."""

import json
import re
from pathlib import Path

import pytest

from ledger.audit.lines import LONGEST_LINE, ExportLine, encode_line, line_of, read_record
from ledger.rules.events.values import to_json
from tests.story import event

PAGE = (Path(__file__).parents[3] / "docs" / "audit.md").read_text()


@pytest.fixture
def location(tmp_path):
    return str(tmp_path / "ledger.db")


@pytest.fixture
def lines(story, location, rledger):
    return [json.loads(line) for line in rledger(location, "export").stdout_bytes.splitlines()]


@pytest.fixture
def verify(rledger, tmp_path):
    def run(content, *arguments):
        text = content if isinstance(content, bytes) else "\n".join(map(json.dumps, content))
        return rledger(tmp_path / "none.db", "verify", "-", *arguments, input=text)

    return run


def test_events_rulings_and_actions_are_readable(story, location, rledger, lines):
    assert "Zoë Quillfeather" in rledger(location, "export").stdout
    assert (lines[5]["action"], lines[5]["n"], lines[5]["ruling"]) == ("R-2", 3, "attempt_running")
    assert json.loads(lines[5]["body"])["data"] == {"attempt": "2"}


@pytest.mark.parametrize(
    "body",
    [b"\xef\xbb\xbf" + event("1:00", "action.sealed"), b'{\n\t"a": 12.50 }\r\n', b"\xed\xa0\x80", b"\0" * 99, b""],
)
def test_a_line_gives_back_the_exact_bytes(story, body):
    story.deliver(body)
    [record] = story.ledger.scan(10)
    assert record.body.endswith(body)
    assert read_record(encode_line(line_of(record)), "here") == record
    assert read_record(to_json({"verdict": None} | json.loads(encode_line(line_of(record)))), "here") == record


def test_no_member_can_be_edited_or_left_out_unnoticed(lines, verify):
    assert verify(lines).exit_code == 0
    for place in (5, 7):
        for name, value in lines[place].items():
            other = value + 1 if isinstance(value, int) else ("3" if value[0] != "3" else "4") + value[1:]
            rest = {key: member for key, member in lines[place].items() if key != name}
            for line in (rest | {name: other}, rest):
                assert verify([*lines[:place], line, *lines[place + 1 :]]).exit_code == 1, name


@pytest.mark.parametrize(
    ("start", "words"),
    [
        (b'{"approved_by":"ops",', "'approved_by', which no hash covers"),
        (b'{"ruling":"granted",', "a member twice"),
        (b'{"extract":true,', "some lines say `extract`"),
        (b'{"body_base64":"e30=",', "both `body` and `body_base64`"),
    ],
)
def test_nothing_can_be_added_to_a_line(story, location, rledger, verify, start, words):
    held = rledger(location, "export").stdout_bytes.splitlines()
    held[5] = start + held[5][1:]
    result = verify(b"\n".join(held))
    assert result.exit_code == 1 and ":6: record 3 of 'R-2' (seq 6)" in result.stdout and words in result.stdout


def test_a_repeated_line_is_damage(lines, verify):
    assert "repeated or out of order" in verify([*lines[:3], lines[2], *lines[3:]]).stdout


def test_an_export_survives_other_tools(lines, verify):
    text = "\r\n\r\n".join(json.dumps(line, sort_keys=True) for line in lines)
    assert verify(text.encode("utf-8-sig")).exit_code == 0


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "holds no records"),
        (b"\xff\xfe{\x00", "is UTF-16"),
        (b'{"format":99}', "upgrade recovery-ledger"),
        (b'{"format":1,"seq":1,"act', ":1: it is not a record of an export"),
        (event("0:00", "action.prepared"), "it is not a record of an export"),
        (b'{"x":' + b"[" * 100_000, "it is not a record of an export"),
        (b"x" * (LONGEST_LINE + 1), "the line has more than"),
    ],
    ids=range(7),
)
def test_what_is_no_export_is_refused_by_name(verify, content, words):
    result = verify(content)
    assert result.exit_code == 1 and words in result.output


def test_an_extract_verifies_and_says_what_it_cannot_show(story, location, rledger, verify, tmp_path):
    extract = rledger(location, "export", "R-2", "$contract", "R-2").stdout_bytes
    held = [json.loads(line) for line in extract.splitlines()]
    assert [line["seq"] for line in held] == [1, 3, 5, 6, 10]
    assert (verify(extract).exit_code, "This is an extract" in verify(extract).stdout) == (0, True)
    assert "record 2 of 'R-2': it is missing" in verify(held[:2] + held[3:]).stdout
    (tmp_path / "checkpoint").write_text(rledger(location, "checkpoint").stdout)
    result = verify(extract, "--checkpoint", tmp_path / "checkpoint")
    assert result.exit_code == 1 and "chosen actions only" in result.stderr


def test_an_unknown_action_exports_nothing(story, location, rledger):
    result = rledger(location, "export", "R-1", "R-9")
    assert (result.exit_code, result.stdout) == (1, "") and "no action 'R-9'" in result.stderr


@pytest.mark.parametrize("command", ["export", "checkpoint", "verify"])
def test_a_missing_store_is_not_made(location, rledger, command):
    assert rledger(location, command).exit_code == 1 and not Path(location).exists()


def test_a_checkpoint_is_read_as_people_keep_it(story, location, rledger, tmp_path):
    def verify(content):
        (tmp_path / "kept").write_bytes(content)
        return rledger(location, "verify", "--checkpoint", tmp_path / "kept")

    text = rledger(location, "checkpoint").stdout
    as_json = rledger(location, "checkpoint", "--json").stdout
    for kept in (text.replace("\n", "\r\n"), "\ufeff" + text.upper(), text.replace("\n", " "), text * 2, as_json * 2):
        assert "The checkpoint of 10 records matches" in verify(kept.encode()).stdout
    for kept, words in [
        (b"", "is no checkpoint"),
        (text[:-5].encode(), "is no checkpoint"),
        ((text + text[:-5]).encode(), "is no checkpoint"),
        (text.encode("utf-16"), "is UTF-16"),
        (text.replace("checkpoint 1", "checkpoint 2").encode(), "has format 2"),
        (text.replace("count 10", "count 0").encode(), "checkpoint's digest"),
    ]:
        result = verify(kept)
        assert result.exit_code == 1 and words in result.output


def test_the_page_names_every_member_and_its_example_verifies(verify, tmp_path):
    assert [name for name in ExportLine.__struct_fields__ if f"`{name}`" not in PAGE] == []
    [line] = re.findall(r"```json\n(.*?)```", PAGE, re.DOTALL)
    [checkpoint] = re.findall(r"```text\n(rledger-checkpoint.*?)```", PAGE, re.DOTALL)
    (tmp_path / "checkpoint").write_text(checkpoint)
    assert verify([json.loads(line)], "--checkpoint", tmp_path / "checkpoint").exit_code == 0
