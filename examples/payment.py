"""A card is charged, the goods cannot be shipped, a person orders a refund, and a worker makes it once.

python examples/payment.py [STORE]
"""

import subprocess
import sys
import sysconfig
import tempfile
from decimal import Decimal
from pathlib import Path

import rledger

movements: list[tuple[str, Decimal]] = []  # The bank, which keeps its own count.


def charge(payload, key):
    movements.append((key, payload["amount"]))
    return f"PAY-{len(movements)}"


def refund(payload, key):
    movements.append((key, -Decimal(str(payload["amount"]))))
    raise TimeoutError("the refund was made, and the answer never came")


def find_movements(payload, key):
    return [f"PAY-{place}" for place, (stored, _) in enumerate(movements, 1) if stored == key]


def ship(payload, key):
    raise rledger.Failed("invalid", "the item is discontinued")


def work_on(ledger, order_id, amount=None):
    """Starts an order, or resumes one from its ID alone."""
    try:
        with ledger.action(order_id, workflow="orders", input={"amount": amount}) as action:
            if "charge" in action.to_compensate:
                action.compensate("charge", refund, readback=find_movements, wait=30)
            else:
                payment = action.step(
                    "charge", charge, action.input, to="bank", effect="payment", readback=find_movements, wait=30
                )
                action.step("ship", ship, {"paid_by": payment}, to="warehouse")
    except rledger.Halted as halted:
        print(halted)
    else:
        print(f"{order_id} is {action.verdict.state}")


def order_refund(store):
    """What the owner of the case types, or clicks in the console."""
    program = [Path(sysconfig.get_path("scripts"), "rledger"), "--store", store]
    decision = ["decide", "O-31", "compensate", "--step", "charge", "--with", "refund", "--set", "amount=129.90"]
    subprocess.run([*program, *decision, "--actor", "finance", "--reason", "cannot ship"], check=True)


def main(store):
    with rledger.Ledger(store, create=True) as ledger:
        work_on(ledger, "O-31", Decimal("129.90"))
        order_refund(store)
        for due in ledger.due(workflow="orders"):
            work_on(ledger, due.action)
    print(f"movements at the bank: {', '.join(str(amount) for _, amount in movements)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else Path(folder, "rledger.db"))
