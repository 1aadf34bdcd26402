"""Well-formed inputs for each target to start from."""

import json
from itertools import groupby

from ledger.audit.checkpoint import Checkpoint
from ledger.audit.lines import encode_line, line_of
from ledger.rules.events.values import to_json
from tests.consumers.importers.histories import charged_twice, redriven
from tests.consumers.statements.files import MARCH, balances, camt, entry, payment, workbook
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


def statements():
    german = "Anfangssaldo;2.000,00\nKey;Datum;Amount;S/H;Saldo\nA;5. März 26;1.234,56 €;S;765,44\nSumme;;1.234,56;;\n"
    period = "<FrToDt><FrDtTm>2026-03-01T00:00:00</FrDtTm><ToDtTm>2026-03-31T23:59:59Z</ToDtTm></FrToDt>"
    batch = entry("3", "<Btch><NbOfTxs>2</NbOfTxs></Btch>", payment("A", "1"), payment("B", "2"))
    return [
        MARCH.encode(),
        camt(period + balances(5, 2) + batch, "<ElctrncSeqNb>2</ElctrncSeqNb>" + entry("1", payment("C"))).encode(),
        workbook(March=[["Key", "Amount"], ["A", 1.5]]),
        german.encode("cp1252"),
        MARCH.replace("2026-03-02", '"05/03/2026"').encode("utf-16"),
    ]


SEEDS = {
    "reading": files,
    "events": cases,
    "contract": contracts,
    "temporal": lambda: [to_json({"events": charged_twice().events})],
    "stepfunctions": lambda: [to_json({"events": redriven().events})],
    "export": exports,
    "checkpoint": checkpoints,
    "statement": statements,
}
