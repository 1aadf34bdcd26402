"""A worker that still runs a released guard works against today's server. Each zip is that release's `rledger/`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from consumers.submitting import compose, submit
from tests.serving import serving

CONTRACT = '[destinations.default]\nlookup = "authoritative"\nlease = "1s"\nsettle = "0s"\nbackoff = "0s"'
WORKER = """
import json, sys
sys.path.insert(0, sys.argv[1])
import rledger

assert rledger.__file__.startswith(sys.argv[1])
effects, faults = [], {"LOST:pay:v1": "lost", "UNANSWERED:pay:v1": "unanswered", "REFUSED:pay:v1": "refused"}

def pay(payload, key):
    fault = faults.pop(key, None)
    if fault == "refused":
        raise rledger.Failed(status=422)
    if fault != "lost":
        effects.append([key, payload["cents"]])
    if fault:
        raise TimeoutError
    return key

def find(payload, key):
    return [its for its, _ in effects if its == key]

ledger, results = rledger.Ledger(sys.argv[2]), []
for name in sys.argv[3:] or [each.action for each in ledger.due()]:
    try:
        with ledger.action(name) as action:
            results.append(action.step("pay", pay, {"cents": 100}, readback=find, wait=60))
    except rledger.Halted as halted:
        results.append(halted.verdict.reason)
print(json.dumps([results, effects]))
"""


@pytest.mark.parametrize("guard", sorted(Path(__file__).parent.glob("guard-*.zip")), ids=lambda path: path.stem)
def test_a_released_guard_works_against_this_server(tmp_path, guard):
    with serving(tmp_path / "ledger.db") as server:

        def work(*actions):
            command = [sys.executable, "-c", WORKER, guard, server.url, *actions]
            return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=tmp_path).stdout)

        server.ledger.apply_contract(CONTRACT, "ops", "test")
        results, effects = work("PLAIN", "PLAIN", "LOST", "UNANSWERED", "REFUSED")
        assert results == ["PLAIN:pay:v1", "PLAIN:pay:v1", "LOST:pay:v1", "UNANSWERED:pay:v1", "rejected_input"]
        assert effects == [["PLAIN:pay:v1", 100], ["LOST:pay:v1", 100], ["UNANSWERED:pay:v1", 100]]

        amend = {"actor": "ops", "reason": "a typo", "choice": "amend", "step": "pay", "fields": {"cents": 90}}
        submit(server.ledger, compose("REFUSED", "decision.made", amend, via="cli", principal=""))
        assert work() == [["REFUSED:pay:v2"], [["REFUSED:pay:v2", 90]]]
