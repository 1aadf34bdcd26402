"""An AI agent's tools. The model repeats its calls in other words, and each still has one effect.

python examples/agent_tool.py [STORE]
"""

import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import rledger

tickets: dict[str, dict] = {}  # The outside world, which keeps its own count.
refunds: list[int] = []


def find_tickets(payload, key):
    return [number for number, ticket in tickets.items() if ticket["external_id"] == key]


def define_tools(ledger):
    """Give these functions to any framework."""

    @ledger.tool(identity=["conversation"], to="helpdesk", readback=find_tickets, key="key")
    def open_ticket(conversation: str, title: str, key: str) -> str:
        """Opens the ticket of a conversation, and returns its number."""
        tickets[f"T-{len(tickets) + 1}"] = {"external_id": key, "title": title}
        raise TimeoutError("the ticket was opened, and the answer never came")

    @ledger.tool(identity=["order"], to="bank", effect="payment", approval=True)
    def refund(order: int, cents: int) -> str:
        """Refunds an order, and returns the refund's number."""
        refunds.append(cents)
        return f"RF-{len(refunds)}"

    return open_ticket, refund


def decide(store, action, choice, reason):
    """A person does this, with `rledger decide` or in the console."""
    program = [Path(sysconfig.get_path("scripts"), "rledger"), "--store", store]
    subprocess.run([*program, "decide", action, choice, "--actor", "ops", "--reason", reason], check=True)


def main(store):
    with rledger.Ledger(store, create=True) as ledger:
        open_ticket, refund = define_tools(ledger)
        print(open_ticket("C-77", "Parcel arrived damaged"))
        print(open_ticket("C-77", "Damaged parcel, please help"))

        print(refund(4417, 1200))
        print(refund(4418, 99000))
        decide(store, refund.action_id(4417), "approve", "the photo shows the damage")
        decide(store, refund.action_id(4418), "reject", "more than the order cost")
        ledger.work(until_idle=True)  # The runner. It carries out what was approved, with or without the agent.
        print(refund("4417", 1200))
        print(refund("4418", 99000))
    print(f"tickets opened: {[ticket['title'] for ticket in tickets.values()]}, refunds paid: {refunds}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(sys.argv[1] if sys.argv[1:] else Path(folder, "rledger.db"))
