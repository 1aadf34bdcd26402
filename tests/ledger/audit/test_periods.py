"""`export --from --to`: what it has, what `verify` says of it, and that it never passes for a whole store."""

import json

import pytest

from ledger.audit.lines import read_record
from ledger.errors import DamageError

FROM_FIVE = ("--from", "2026-03-02T09:00:05Z")
FIFTH_SECOND = (*FROM_FIVE, "--to", "2026-03-02T09:00:06Z")


def seqs(result):
    return [json.loads(line)["seq"] for line in result.stdout_bytes.splitlines()]


def test_a_period_gives_whole_cases_and_the_contracts(story, location, rledger):
    expected = {
        FIFTH_SECOND: [1, 2, 4, 7],  # R-2 has records before and after it, and R-3 begins at its end.
        ("--to", "2026-03-02T09:00:01Z"): [1, 2, 4, 7],
        ("--from", "2026-03-02T09:00:06Z", "--to", "2026-03-03"): [1, 3, 5, 6, 9, 10],
        ("--from", "2027-01-01"): [1, 8],  # A dead letter is dated when it came.
    }
    assert {words: seqs(rledger(location, "export", *words)) for words in expected} == expected


def test_verify_says_what_the_extract_has_and_what_it_cannot_show(story, location, rledger):
    extract = rledger(location, "export", *FIFTH_SECOND).stdout_bytes
    assert rledger(location, "verify", "-", input=extract).stdout.splitlines() == [
        "The hashes hold for 4 records of 1 action.",
        "This is an extract. It cannot show that a case has no further records, or that no case is left out.",
        "Its cases' records are dated from 2026-03-02T09:00:00Z to 2026-03-02T09:00:05Z.",
        "It has each contract under which they were recorded.",
    ]
    result = json.loads(rledger(location, "verify", "-", "--json", input=extract).stdout)
    assert (result["passed"], result["extract"], result["digest"]) == (True, True, None)
    dates = {"first": "2026-03-02T09:00:00Z", "last": "2026-03-02T09:00:05Z"}
    assert result["extent"] == dates | {"contracts": 1, "contracts_needed": 1}
    lines = extract.splitlines(keepends=True)
    assert "It lacks contract 1" in rledger(location, "verify", "-", input=b"".join(lines[1:])).stdout
    for damaged in (extract.replace(b"1250", b"1251"), b"".join(lines[:2] + lines[3:])):
        assert rledger(location, "verify", "-", input=damaged).exit_code == 1


def test_an_erased_case_is_in_its_period_and_verifies(story, location, rledger):
    assert rledger(location, "erase", "R-1", "--reason", "asked", "--no-scrub").exit_code == 0
    extract = rledger(location, "export", *FIFTH_SECOND).stdout_bytes
    assert b"Quillfeather" not in extract
    assert json.loads(rledger(location, "verify", "-", "--json", input=extract).stdout)["erased"] == ["R-1"]


@pytest.mark.parametrize("period", [FIFTH_SECOND, ("--from", "2020-01-01")], ids=["with gaps", "with none"])
def test_a_period_is_never_restored(story, location, rledger, tmp_path, period):
    extract = rledger(location, "export", *period).stdout_bytes
    result = rledger(tmp_path / "new.db", "restore", "-", input=extract)
    assert result.exit_code == 1 and "needs an export of all records" in result.stderr
    assert not (tmp_path / "new.db").exists()
    with pytest.raises(DamageError, match="from an extract"):  # As a restore from the ledger topic would read it.
        read_record(extract.splitlines()[0], "here")


def test_an_extract_that_has_lost_its_mark_shows_its_gaps(story, location, rledger, tmp_path):
    unmarked = rledger(location, "export", *FIFTH_SECOND).stdout_bytes.replace(b'"extract":true,', b"")
    result = rledger(tmp_path / "new.db", "restore", "-", input=unmarked)
    assert result.exit_code == 1 and "it is missing" in result.stderr and not (tmp_path / "new.db").exists()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("--to", "2020-01-01"), 1, "is dated in that period"),
        (("--from", "2026-03-02", "--to", "2026-03-02"), 2, "--from must be before --to"),
        (("R-1", *FROM_FIVE), 2, "actions or a period"),
    ],
)
def test_a_mistaken_period_exports_nothing(story, location, rledger, words, status, message):
    result = rledger(location, "export", *words)
    assert (result.exit_code, result.stdout) == (status, "") and message in result.stderr
