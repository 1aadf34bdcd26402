"""Seeded random histories: every kind of event, on a coarse clock so that many share an instant."""

import random

from ledger.rules.choices import CHOICES
from tests.story import event

CONTRACTS = (
    """
    [destinations.default]
    settle = "20s"
    lease = "30s"
    [destinations.shop]
    lookup = "authoritative"
    [destinations.cards]
    key_lifetime = "4m"
    resend_unknown = true
    [destinations.erp]
    lookup = "authoritative"
    verify = true
    [workflows.default]
    stall_after = "1m"
    max_model_calls = 3
    [owners.default]
    respond_within = "1m"
    backup = "duty"
    """,
    '[destinations.default]\nlookup = "authoritative"\nsettle = "10s"\n[destinations.erp]\npaused = true',
)
STEPS = ("one", "one", "one", "two", "undo")
ERRORS = ("timeout", "timeout", "not_sent", "not_sent", "invalid", "permission", "conflict")
RESULTS = ("found", "absent", "absent", "absent", "pending", "inconclusive", "mismatch")
STATEMENT = {"file": "march.csv", "sha256": "5f" * 32, "rows": [7]}
CORRECTIONS = ("confirm_done", "confirm_absent", "confirm_absent", "confirm_as_planned", "strike_reference")
CORRECTIONS += ("compensate", "compensate", "retry", "skip")


def _step(chance, name):
    destination = chance.choice(["shop", "shop", "cards", "erp", "crm"])
    return {
        "name": name,
        "destination": destination,
        "payload": {"n": chance.choice([1, 1, 1, 2])},
        "effect": "payment",
    }


def _plan(chance):
    if chance.random() < 0.02:
        return "action.prepared", {"steps": [], "statement": STATEMENT}
    names = ["one", "two"][: chance.randint(1, 2)]
    return "action.prepared", {"steps": [_step(chance, name) for name in names], "open": chance.random() < 0.3}


def _fact(chance):
    about = {"step": chance.choice(STEPS), "attempt": chance.randint(1, 4)}
    reference = chance.choice([None, "R1", "R1", "R2"])
    readback = {"step": about["step"], "result": chance.choice(RESULTS), "reference": reference}
    raised = {"code": chance.choice("xy"), "category": chance.choice(["invalid", "business", "policy"])}
    weighted = [
        (1, _plan(chance)),
        (2, ("step.added", _step(chance, chance.choice(["one", "two", "three"])))),
        (1, ("step.rerun", {"step": about["step"], "payload": {"n": about["attempt"] + 10 * chance.random()}})),
        (1, ("action.sealed", {})),
        (1, ("source.changed", {"sources": {"order": chance.randint(1, 2)}})),
        (6, ("attempt.started", about)),
        (2, ("attempt.heartbeat", about)),
        (4, ("attempt.succeeded", about | {"reference": reference})),
        (10, ("attempt.failed", about | {"error": chance.choice(ERRORS)})),
        (8, ("readback.recorded", readback)),
        (1, ("readback.recorded", readback | {"result": "found", "references": ["R1"], "observed": {"n": 1}})),
        (1, ("exception.raised", raised | {"needs": chance.choice([[], ["order"]])})),
        (1, ("information.provided", {"fields": {"order": 1}})),
        (1, ("usage.recorded", {"model_calls": 2})),
        (0.3, ("readback.recorded", {"result": "unreadable"})),
    ]
    weights, facts = zip(*weighted, strict=True)
    return chance.choices(facts, weights)[0]


def _request(chance):
    if chance.random() < 0.5:
        return "attempt.requested", {"step": chance.choice(STEPS), "attempt": chance.randint(1, 6)}
    fields = {"fields": {"n": 3}, "needs": ["order"], "with": _step(chance, "undo"), "to": "x", "cause": "y"}
    decision = {"actor": "ops", "reason": "a test", "choice": chance.choice([*CHOICES]), "step": chance.choice(STEPS)}
    if decision["choice"] == "strike_reference":
        fields["reference"] = "R1"
    return "decision.made", decision | fields


def _failing_function(seed, action, clock):
    """In some rounds, a runner's function fails until the runner gives up, or nearly."""
    chance = random.Random(f"{seed} {clock}")
    if chance.random() > 0.1:
        return []
    facts = [
        ("action.submitted", {}),
        *chance.choices([("run.failed", {"message": "KeyError"}), ("run.started", {})], [4, 1], k=6),
    ]
    return [
        event(str(max(clock - 10 * place, 0)), kind, data, action=action, id=f"r{clock}-{place}")
        for place, (kind, data) in enumerate(facts)
    ]


def _second_thoughts(seed, action, clock):
    """Some histories go on: effects are doubled, reversed, missed by a statement, corrected and undone singly."""
    chance, runs = random.Random(f"{seed} later"), []
    for place in range(chance.choice([0, 0, 4, 10])):
        clock += chance.choice([0, 60, 600])
        step, references = chance.choice(["one", "one", "one", "undo"]), ["R1", "R2", "R3", None]
        success = {"step": step, "attempt": chance.randint(1, 8), "reference": chance.choice(references)}
        result = chance.choice(["reversed", "reversed", "missing", "found", "found"])
        readback = {"step": step, "result": result, "reference": chance.choice(references)}
        readback |= chance.choice([{}, {"statement": STATEMENT}, {"observed": {"n": "1"}}])
        facts = chance.sample([("attempt.succeeded", success), ("readback.recorded", readback)], chance.randint(0, 2))
        decision = {"actor": "ops", "reason": "a test", "choice": chance.choice(CORRECTIONS), "step": step}
        decision |= {"reference": chance.choice(references), "new_key": True}
        decision["with"] = _step(chance, chance.choice(["undo", "undo again"]))
        for name, run in ("f", facts), ("d", [("decision.made", decision)]):
            clock += chance.choice([0, 200])
            runs.append([event(str(clock), *it, action=action, id=f"{name}{place}-{n}") for n, it in enumerate(run)])
    return runs


def history(seed, action):
    """Runs of events. Each run is one request, or facts that may arrive in any order."""
    chance, runs, clock, ids = random.Random(seed), [], 0, iter(range(10**6))

    def made(second, kind, data):
        return event(str(max(second, 0)), kind, data, action=action, id=f"e{next(ids)}")

    facts, seen = [made(0, *_plan(chance))] if chance.random() < 0.9 else [], set()
    for _ in range(chance.randint(1, 8)):
        for _ in range(chance.randint(0, 3)):
            clock += chance.choice([0, 0, 10, 60])
            facts.append(made(clock - chance.choice([0, 0, 0, 50]), *_fact(chance)))
        facts += _failing_function(seed, action, clock) if facts and clock not in seen else []
        seen.add(clock)
        runs += [facts, [made(clock, *_request(chance))]]
        facts = []
    runs.append([made(clock + 10 * chance.randint(0, 2), *_fact(chance)) for _ in range(chance.randint(0, 4))])
    return runs + _second_thoughts(seed, action, clock + 20)
