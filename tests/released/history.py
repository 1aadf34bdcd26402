"""What the released stores hold: every type of event and every choice, with the rulings and verdicts meant."""

from consumers.alerts import outbox
from consumers.kafka import positions
from ledger import restore_hold
from ledger.audit import erasing
from ledger.rules.events.values import to_json
from ledger.store import tokens
from ledger.writing.batch import Batch
from tests.story import Story, at, event

FIRST_CONTRACT = """
[destinations.bank]
lookup = "authoritative"
settle = "1m"
inconclusive_statuses = [418]

[destinations.mail]
lookup = "none"
"""
SECOND_CONTRACT = f"""{FIRST_CONTRACT}
[workflows.payables]
allowed_destinations = ["bank", "mail", "cards", "giro"]
max_model_calls = 20
resource_limit = 2
resource_period = "1d"

[destinations.cards]
same = ["amount"]
unique_references = true
ask_first = true
approval_over = {{ amount = 100 }}

[destinations.giro]
settle = "1m"
statement_lag = "1m"

[owners.default]
owner = "operations"
respond_within = "30m"

[operations]
max_open = 100

[roles.operations]
members = ["ops"]
amend = ["amount"]
may = [
    "approve", "resolve", "amend", "retry", "skip", "request_information", "confirm_done", "confirm_absent",
    "compensate", "accept", "cancel", "reject", "hold", "release", "assign", "escalate", "classify", "take_payload",
    "confirm_as_planned", "strike_reference",
]
"""
PAY = {
    "name": "pay",
    "destination": "bank",
    "effect": "payment",
    "payload": {"amount": 10, "payee": "Müller & 株式会社"},
}
CARD = PAY | {"destination": "cards", "controls": {"key_format": "uuid"}}
MAIL = {"name": "mail", "destination": "mail", "effect": "notification"}
REFUND = {"name": "refund", "destination": "bank", "payload": {"amount": -10}}


def plan(*steps, **data):
    return "action.prepared", {"workflow": "payables", "steps": steps, **data}, "recorded"


def fact(kind, **data):
    return kind, data, "recorded"


def attempt(what, name=1, step="pay", **data):
    return fact(f"attempt.{what}", step=step, attempt=name, **data)


def permit(name=1, step="pay", ruling="granted"):
    return "attempt.requested", {"step": step, "attempt": name}, ruling


def decide(choice, ruling="granted", actor="ops", **fields):
    return "decision.made", {"actor": actor, "choice": choice, "reason": "checked", **fields}, ruling


TIMEOUT = plan(PAY), permit(), attempt("failed", error="timeout", status=504)
PAID = plan(PAY), permit(), attempt("succeeded", reference="TX-1", response={"fee": 0})
ABSENT = fact("readback.recorded", step="pay", result="absent")
CHARGED = plan(CARD), ABSENT, permit(), attempt("succeeded", reference="CH-1")
ON_WALLET = plan(PAY, controls={"resource": "wallet/42"})
STATEMENT = {"file": "march.csv", "sha256": "5f" * 32}
ROW = STATEMENT | {"rows": [7], "reference": "B-1", "booked": "2026-03-02", "direction": "debit"}
WHOLE_MONTH = STATEMENT | {"covers_from": "2026-03-01T00:00:00Z"}
PAID_TWICE = *PAID, fact("readback.recorded", step="pay", result="found", references=["TX-1", "TX-2"])
WAIT = fact("note.added", actor="ops", text="Still waiting")

# An action's events are two minutes apart. Its reason is the one that stands at the end.
UNDER_THE_FIRST = {
    "read-back": (
        "confirmed",
        plan(PAY, intent="Pay invoice 1", priority="high", deadline="2126-01-01T00:00:00Z", input={"invoice": 1}),
        permit(),
        attempt("heartbeat"),
        attempt("failed", error="timeout"),
        permit(2, ruling="unconfirmed_attempt"),
        fact("readback.recorded", step="pay", result="found", references=["TX-1"], observed={"amount": 10}),
        fact("usage.recorded", model_calls=3),
        fact("note.added", actor="ops", text="Seen on the statement"),
        fact("review.recorded", actor="ops", expected=True, contained=True, follow_up="Raise the timeout", minutes=5),
    ),
    "erased": ("confirmed", plan(PAY, input={"name": "personal data"}, controls={"resource": "wallet/7"}), *PAID[1:]),
    "in doubt/1": ("unconfirmed_attempt", *TIMEOUT, decide("assign", to="operations"), decide("escalate")),
}
UNDER_THE_SECOND = {
    "approved": (
        "confirmed",
        plan(open=True, sources={"invoice": "1"}),
        fact("step.added", **PAY, approval=True),
        fact("action.sealed"),
        fact("source.changed", sources={"invoice": "2"}),
        decide("approve", "not_authorized", actor="guest"),
        decide("approve"),
        *PAID[1:],
    ),
    "resolved": (
        "first_attempt",
        plan(PAY),
        fact("exception.raised", code="no_order", category="business", needs=["order"], evidence={"rows": 0}),
        decide("request_information", needs=["buyer"]),
        fact("information.provided", fields={"order": "PO-1", "buyer": "B-1"}),
        decide("resolve", code="no_order"),
        decide("hold"),
        decide("release"),
    ),
    "amended": (
        "accepted",
        plan(PAY, MAIL),
        permit(),
        attempt("failed", status=422),
        decide("amend", step="pay", fields={"amount": 11}),
        permit(2),
        attempt("failed", 2, error="permission"),
        decide("classify", cause="expired token"),
        decide("retry", step="pay", new_key=True),
        permit(3),
        attempt("succeeded", 3, reference="TX-3"),
        decide("skip", step="mail"),
    ),
    "seen": ("confirmed", *TIMEOUT, decide("confirm_done", step="pay", reference="TX-1")),
    "not seen": (
        "cancelled",
        *TIMEOUT,
        decide("confirm_absent", "too_early", step="pay"),
        fact("note.added", actor="ops", text="Waiting for it to settle"),
        decide("confirm_absent", step="pay"),
        decide("cancel"),
    ),
    "rejected": ("rejected", plan(PAY), decide("reject")),
    "compensated": (
        "compensated",
        *PAID,
        decide("compensate", step="pay", **{"with": REFUND}),
        permit(step="refund"),
        attempt("succeeded", step="refund", reference="TX-2"),
    ),
    "twice": (
        "accepted",
        *PAID,
        attempt("started", 2),
        attempt("succeeded", 2, reference="TX-2"),
        fact("readback.recorded", step="pay", result="found", references=["TX-1", "TX-2"]),
        decide("accept"),
    ),
    "blind retry": ("possible_duplicate", *TIMEOUT, attempt("started", 2), attempt("succeeded", 2, reference="TX-2")),
    "outside": ("first_attempt", plan(PAY | {"destination": "other bank"}), decide("accept")),
    "overdue": (
        "first_attempt",
        plan(PAY, deadline="2026-03-01T00:00:00Z"),
        fact("usage.recorded", model_calls=21),
        decide("retry"),
    ),
    "given up": ("effects_standing", *PAID, decide("compensate", step="pay", **{"with": REFUND}), decide("cancel")),
    "submitted": (
        "runner_gave_up",
        plan(open=True),
        fact("action.submitted", running=True),
        fact("run.started"),
        *[fact("run.failed", message="KeyError: 'customer'")] * 5,
        decide("retry"),
        *[fact("run.failed", message="KeyError: 'order'")] * 5,
    ),
    "unreadable": ("unreadable_event", plan(PAY)),
    "rerun": ("confirmed", *PAID, fact("step.rerun", step="pay", payload={"amount": 73})),
    "overrun": ("confirmed", plan(PAY), permit(), WAIT, WAIT, attempt("succeeded", within_permit=False)),
    "reported late": ("confirmed", plan(PAY), permit(), WAIT, WAIT, attempt("succeeded", within_permit=True)),
    "proves nothing": ("unconfirmed_attempt", plan(PAY), permit(), attempt("failed", status=418, within_permit=True)),
    "own word": ("conflict", plan(PAY), fact("exception.raised", code="conflict", category="business")),
    "one step": (
        "deadline_passed",
        plan(PAY, MAIL | {"after": []}, deadline="2026-03-01T00:00:00Z"),
        decide("retry", step="pay"),
    ),
    "holder": ("unconfirmed_attempt", ON_WALLET, *TIMEOUT[1:]),
    "waiter": ("resource_busy", ON_WALLET, permit(ruling="resource_busy")),
    "one too many": ("resource_limit", ON_WALLET),
    "charged": ("confirmed", *CHARGED),
    "replayed": ("shared_reference", *CHARGED),
    "corrected": (
        "approval_required",
        plan(CARD),
        permit(ruling="ask_first"),
        fact("step.rerun", step="pay", payload=PAY["payload"] | {"amount": 101}),
        decide("take_payload", step="pay"),
    ),
    "kept": (
        "confirmed",
        plan(PAY | {"controls": {"same": True, "key_format": "hex"}}),
        *PAID[1:],
        ("attempt.requested", {"step": "pay", "attempt": 2, "payload": {"amount": 73}}, "payload_changed"),
        decide("accept"),
    ),
    "asked before the restore": ("ask_first", plan(CARD), decide("confirm_absent", step="pay")),
    "misread": (
        "confirmed",
        *PAID,
        fact("readback.recorded", step="pay", result="found", observed={"amount": "10"}, statement=ROW),
        decide("confirm_as_planned", step="pay"),
    ),
    "missing": (
        "evidence_conflict",
        *PAID,
        fact("readback.recorded", step="pay", result="missing", statement=STATEMENT),
    ),
    "not on the statement": (
        "safe_retry",
        plan(PAY | {"destination": "giro"}),
        *TIMEOUT[1:],
        WAIT,
        WAIT,
        decide("confirm_absent", step="pay", statement=WHOLE_MONTH),
    ),
    "unexplained": ("accepted", plan(statement=ROW), decide("accept")),
    "reversed": (
        "reversal_confirmed",
        *PAID,
        fact("readback.recorded", step="pay", result="reversed", reference="TX-1"),
        decide("confirm_absent", step="pay"),
        fact("readback.recorded", step="pay", result="found", reference="TX-1"),
    ),
    "extra reversed": (
        "confirmed",
        *PAID_TWICE,
        fact("readback.recorded", step="pay", result="reversed", reference="TX-2"),
        decide("confirm_done", step="pay"),
    ),
    "extra undone": (
        "confirmed",
        *PAID_TWICE,
        decide("compensate", step="pay", reference="TX-2", **{"with": REFUND}),
        permit(step="refund"),
        attempt("succeeded", step="refund", reference="TX-3"),
    ),
    "mistyped": ("confirmed", *PAID_TWICE, decide("strike_reference", step="pay", reference="TX-2")),
    "scheduled": ("scheduled", plan(PAY, controls={"not_before": "2126-01-01T00:00:00Z"})),
    "put off": (
        "scheduled",
        plan(PAY),
        permit(),
        attempt("failed", status=401),
        decide("retry", controls={"not_before": "2126-01-01T00:00:00Z"}),
    ),
}
REASONS = {action: reason for action, (reason, *_) in (UNDER_THE_FIRST | UNDER_THE_SECOND).items()}

EXACT = b'{"id": 1, "type": "action.prepared", "subject": "digits", "data": {"steps": [{"name": "main", "payload": {"amount": 12.50}}]}}'  # noqa: E501
HOLDING_LETTER = b'{"id": "cut", "type": "attempt.succeeded", "subject": "unreadable", "data": {}}'
STRAY_LETTER = b"\xff\x00 no JSON at all"
CONSUMED = positions.Consumed("topic-1", {0: 7, 1: 0})
END = "42:00:00"


def write(location):
    """Makes the store, and returns its token's secret."""
    story = Story(location, FIRST_CONTRACT)
    ledger = story.ledger
    _tell(story, UNDER_THE_FIRST, hour=0)
    story.apply(SECOND_CONTRACT)
    _tell(story, UNDER_THE_SECOND, hour=10)
    story.now = at(END)
    rulings = [story.deliver(body, "kafka").ruling for body in (EXACT, EXACT, HOLDING_LETTER, STRAY_LETTER)]
    assert rulings == ["recorded", "duplicate", "dead_letter", "dead_letter"], rulings
    backdated = event("0:00", "attempt.requested", {"attempt": 1}, action="digits", id="2")
    assert story.deliver(backdated).ruling == "granted"
    _call_back(story)
    erasing.erase(ledger, "erased", actor="privacy", why="erasure request")
    with ledger.store.writing() as tx:
        restore_hold.place(tx, story.now, actor="ops", why="a drill")
        restore_hold.release(tx, ledger.store.name, story.now, "ops")
    ledger.write_locked(Batch.record_hold_changes)
    request = event(END, "attempt.requested", {"step": "pay", "attempt": 1}, action="asked before the restore", id="3")
    assert story.deliver(request).ruling == "ask_first"
    with ledger.store.writing() as tx:
        positions.mark_consumed(tx, positions.Topic("recovery.events", CONSUMED.topic_id, (0, 1)), CONSUMED.offsets)
    outbox.enqueue(ledger.store, outbox.find_new(ledger, story.now, capacity=True))
    _, secret = tokens.create(ledger.store, "ops", ["read", "decide"], story.now)
    erasing.scrub(ledger)
    ledger.close()
    return secret


def _call_back(story):
    """One is delivered at once, one after its wait, one is ambiguous, one still waits, and one is erased."""

    def callback(number, result, **names):
        data = {"destination": "psp", "result": result, **names}
        return story.deliver(to_json({"id": number, "source": "psp", "type": "callback.received", "data": data})).action

    def tell(action, kind, **data):
        story.deliver(event(END, kind, data, action=action, id=kind, source="payables"))

    callback(1, "found", reference="too old")
    old = erasing.callbacks_waiting_since(story.ledger, at("99:00:00"))
    assert erasing.erase_waiting_callbacks(story.ledger, old, actor="privacy", why="retention") == (1, 1)
    for action, key in (("called back", "C-1"), ("twin 1", "C-2"), ("twin 2", "C-2")):
        tell(action, "action.prepared", steps=[{"name": "main", "destination": "psp", "key": key}])
    tell("called back", "attempt.requested", attempt=1)
    assert callback(2, "reversed", reference="PSP-1") is None
    assert callback(3, "found", key="C-1", reference="PSP-1", observed={"amount": 100}) == "called back"
    assert [callback(4, "reversed", key="C-2"), callback(5, "pending", key="C-3")] == [None, None]


def _tell(story, cases, *, hour):
    for place, (action, (_, *lines)) in enumerate(cases.items(), hour):
        for n, (kind, data, ruling) in enumerate(lines):
            time = f"{place}:{2 * n}:00"
            story.now = at(time)
            outcome = story.deliver(event(time, kind, data, action=action, id=str(n + 1), source="payables"))
            assert outcome.ruling == ruling, (action, kind, outcome)
