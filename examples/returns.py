"""A return is created and the customer is told, although the returns service loses its answer and the job runs twice.

python examples/returns.py [STORE]
"""

import sys
import tempfile
from pathlib import Path

import rledger

returns: dict[str, dict] = {}  # The outside world, which keeps its own count.
outbox: list[dict] = []


def create_return(payload, key):
    rma = f"RMA-{len(returns) + 1}"
    returns[rma] = {"client_reference": key, **payload}
    raise TimeoutError("the return was created, and the answer never came")


def find_returns(payload, key):
    return [rma for rma, stored in returns.items() if stored["client_reference"] == key]


def send_mail(payload, key):
    outbox.append(payload)
    return f"MSG-{len(outbox)}"


def handle(ledger, request_id, item):
    with ledger.action(request_id, workflow="returns", intent=f"Take {item} back") as action:
        rma = action.step("create", create_return, {"item": item}, to="returns", readback=find_returns, wait=30)
        action.step("notify", send_mail, {"rma": rma}, to="mail", effect="notification")
    print(f"{request_id} is {action.verdict.state}, as {rma}")


def main(store):
    with rledger.Ledger(store, create=True) as ledger:
        handle(ledger, "R-184", "A1")
        handle(ledger, "R-184", "A1")  # The queue delivers the job again.
    print(f"returns created: {len(returns)}, mails sent: {len(outbox)}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else Path(folder, "rledger.db"))
