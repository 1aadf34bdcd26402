"""Who held a store's permits and who released them can be read from its records."""

import json

from cli.settings import system_user
from tests.cli.running import Shell, planned


def changes(shell):
    bodies = (json.loads(json.loads(line)["body"]) for line in shell("export", "$hold").stdout.splitlines())
    return [(body["type"], body["actor"]) for body in bodies]


def test_placing_and_releasing_are_records_with_an_actor(location):
    shell = Shell(location)
    shell.tell("A", planned())
    for words in (["--hold", "--actor", "ops"], ["--hold"], ["--release"], ["--release"]):
        shell("restore", *words)
    assert changes(shell) == [("$hold.placed", "ops"), ("$hold.released", system_user())]
    assert shell.json("verify")["passed"] and shell.actions("list") == ["A"]


def test_a_restored_store_equals_its_source_until_its_next_record_and_then_tells_of_the_hold(tmp_path):
    old, new = Shell(tmp_path / "old.db"), Shell(tmp_path / "new.db")
    old.tell("A", planned())
    new("restore", "-", "--actor", "ops", input=old("export").stdout)
    assert new("export").stdout == old("export").stdout
    new.tell("A", ("1:00", "attempt.requested", {"attempt": 1}))
    rulings = [(line["type"], line["ruling"]) for line in map(json.loads, new("export").stdout.splitlines())]
    assert rulings[1:] == [("$hold.placed", "recorded"), ("attempt.requested", "restored")]
    assert changes(new) == [("$hold.placed", "ops")]
    assert new.json("verify")["passed"]
