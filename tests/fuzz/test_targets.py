"""Keeps the fuzz targets in working order, with what fuzzing has found. It needs no atheris."""

import pytest

from tests.cli.running import Shell
from tests.consumers.importers.histories import Temporal
from tests.fuzz.seeds import SEEDS, exports
from tests.fuzz.targets import TARGETS, resealed


@pytest.mark.parametrize("name", TARGETS)
def test_a_target_holds_for_its_seeds(name):
    seeds = list(SEEDS[name]())
    assert seeds
    for seed in seeds[:3]:
        TARGETS[name](seed)


@pytest.mark.parametrize(
    ("old", "new", "which"),
    [
        (b"[destinations.", b"[destinatOons.", "record 1 of '$contract'"),
        (rb"\"actor\":\"ops\",\"contract\"", rb"\"actor\"", "record 1 of '$contract'"),
        (rb"{\"error\":", rb"{\"mistake\":", "record 1 of '$dead-letters/"),
    ],
)
def test_an_export_with_good_hashes_and_an_unreadable_body_is_not_restored(tmp_path, old, new, which):
    shell = Shell(tmp_path / "ledger.db")
    said = shell("restore", "-", input=resealed(next(exports()).replace(old, new)), status=1).stderr
    assert which in said and "its body cannot be read" in said
    assert shell("export").stdout == ""


@pytest.mark.parametrize(
    ("name", "shown"), [("cut \ud83d", r"cut \ud83d"), ("whole 😀", "whole 😀"), (r"text \ud83d", r"text \ud83d")]
)
def test_half_a_character_in_a_history_is_spelt_out(tmp_path, name, shown):
    shell = Shell(tmp_path / "ledger.db")
    shell("import", "temporal", Temporal().activity(name, 1, 2, 3).end(4).save(tmp_path / "history.json"))
    (action,) = shell.actions("list")
    assert [step["name"] for step in shell.json("show", action)["steps"]] == [shown]


@pytest.mark.parametrize("digest", ["", "ab" * 31, "ab" * 32 + " ", "xy" * 32])
def test_a_badly_copied_digest_is_no_sign_of_a_rewrite(tmp_path, digest):
    said = Shell(tmp_path / "ledger.db")(
        "verify", "--checkpoint", "-", input=f'{{"count": 1, "digest": "{digest}"}}', status=1
    )
    assert "is no checkpoint" in said.stderr
