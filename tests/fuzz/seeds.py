"""Well-formed inputs for each target to start from."""

import json
from itertools import groupby

from ledger.audit.checkpoint import Checkpoint
from ledger.audit.lines import encode_line, line_of
from ledger.rules.events.values import to_json
from tests.consumers.importers.histories import charged_twice, redriven
from tests.fuzz.targets import DEMO, new_ledger, split


def cases():
    """The demo's events: one action of each shape."""
    lines = sorted(
        (DEMO / "events.jsonl").read_bytes().splitlines(), key=lambda line: json.loads(line).get("subject", "")
    )
    found = [list(case) for _, case in groupby(lines, lambda line: json.loads(line).get("subject"))]
    return list({tuple(json.loads(line)["type"] for line in case): b"\n".join(case) for case in found}.values())


def files():
    arrays = [json.dumps(list(map(json.loads, case.splitlines()[:3])), indent=2).encode() for case in cases()[:4]]
    return [*cases(), *arrays]


def contracts():
    return [(DEMO / "contract.toml").read_bytes(), (DEMO.parent / "commands/admins/starter.toml").read_bytes()]


def exports():
    for case in cases()[:8]:
        with new_ledger() as ledger:
            ledger.apply_contract('[destinations.default]\nlease = "30s"', "ops", "seed")
            ledger.record(split(case + b"\nbroken"))
            yield b"\n".join(encode_line(line_of(record)) for record in ledger.scan())


def checkpoints():
    one = Checkpoint(count=12, digest="ab" * 32)
    return [str(one).encode(), f"{one}\n{one}\n".encode(), to_json(one)]


SEEDS = {
    "reading": files,
    "events": cases,
    "contract": contracts,
    "temporal": lambda: [to_json({"events": charged_twice().events})],
    "stepfunctions": lambda: [to_json({"events": redriven().events})],
    "export": exports,
    "checkpoint": checkpoints,
}
