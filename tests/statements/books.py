"""A ledger with payments in March, and a bank that writes its statement as a CSV file."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import count

from ledger.rules.events.values import to_json
from tests.cli.running import Shell

CONTRACT = """
[destinations.bank]
lookup = "none"
statement_lag = "3d"
retry_for = "36500d"
"""
HEADER = ("Booking date", "End-to-end ID", "Transaction", "Amount", "Status")
COLUMNS = ("--key", "End-to-end ID", "--reference", "Transaction", "--compare", "amount=Amount")
MARCH = ("--from", "2026-03-01", "--to", "2026-04-01", "--complete")
APRIL = ("--from", "2026-04-01", "--to", "2026-05-01", "--complete")
_IDS = count(1)


def day(number, hour=13):
    """Days count from 1 March, so 32 is 1 April."""
    return datetime(2026, 3, 1, hour, tzinfo=UTC) + timedelta(days=number - 1)


def row(action, on, reference, amount="-25.00", status="booked", key=None):
    return str(day(on).date()), f"{action}:main:v1" if key is None else key, reference, str(amount), status


USUAL = row("USUAL", 10, "TX-0", "-7.00")


class Books:
    def __init__(self, location, folder, contract=CONTRACT):
        self.shell, self.folder, self._events = Shell(location), folder, []
        self.shell.apply(contract)

    def tell(self, action, time, kind, **data):
        self._events.append(to_json({"id": next(_IDS), "subject": action, "type": kind, "time": time, "data": data}))

    def plan(self, action, on, amount=Decimal("25.00"), **step):
        step = {"name": "main", "destination": "bank", "effect": "payment", "payload": {"amount": amount}} | step
        self.tell(action, day(on), "action.prepared", steps=[step])

    def attempt(self, action, time, name="1", *, reference=None, **failure):
        self.tell(action, time, "attempt.started", attempt=name)
        kind, result = ("attempt.failed", failure) if failure else ("attempt.succeeded", {"reference": reference})
        self.tell(action, time + timedelta(seconds=5), kind, attempt=name, **result)

    def paid(self, action, on, reference, amount=Decimal("25.00"), **step):
        self.plan(action, on, amount, **step)
        self.attempt(action, day(on), reference=reference)

    def timed_out(self, action, on, amount=Decimal("25.00"), **step):
        self.plan(action, on, amount, **step)
        self.attempt(action, day(on), error="timeout")

    def save(self):
        if self._events:
            self.shell("ingest", "-", input=b"\n".join(self._events))
            self._events.clear()

    def write(self, rows, name="march.csv", header=HEADER):
        (path := self.folder / name).write_text("".join(",".join(cells) + "\n" for cells in (header, *rows)))
        return path

    def words(self, file, options, columns=COLUMNS):
        self.save()
        path = self.write(file) if isinstance(file, list) else file
        return "reconcile", path, "--destination", "bank", *columns, "--actor", "finance", *options

    def reconcile(self, file, *options, columns=COLUMNS):
        return self.shell.json(*self.words(file, options, columns))

    def refusal(self, file, *options, columns=COLUMNS, status=1):
        """The message of a run that must record nothing."""
        words = self.words(file, options, columns)
        before = self.records()
        message = self.shell(*words, status=status).stderr
        assert self.records() == before
        return message

    def case(self, action):
        self.save()
        return self.shell.json("show", action)

    def reason(self, action):
        return self.case(action)["reason"]

    def reasons(self):
        return Counter(each["reason"] for each in self.shell.json("list"))

    def decide(self, action, choice, *options, status=0):
        return self.shell("decide", action, choice, "--actor", "ops", "--reason", "looked", *options, status=status)

    def records(self):
        return len(self.shell("export").stdout.splitlines())


def outcomes(result):
    return {item["action"]: item["outcome"] for item in result["items"]}


def item_of(result, action):
    (item,) = (each for each in result["items"] if each["action"] == action)
    return item
