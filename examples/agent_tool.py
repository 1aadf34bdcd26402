"""An AI agent's tool call. The model words it differently each time, and each ticket is still opened once.

python examples/agent_tool.py [STORE]
"""

import asyncio
import sys
import tempfile
from pathlib import Path

import rledger

tickets: dict[str, dict] = {}  # The outside world, which keeps its own count.
wordings = iter(["Parcel arrived damaged", "Damaged parcel, please help", "Wrong size", "Size is wrong"])


async def ask_model():
    """Stands in for a model that has chosen the tool `open_ticket`."""
    return {"title": next(wordings)}


async def open_ticket(payload, key):
    tickets[f"T-{len(tickets) + 1}"] = {"external_id": key, **payload}
    raise TimeoutError("the ticket was opened, and the answer never came")


async def find_tickets(payload, key):
    if "C-78" in key:
        raise TimeoutError("by now the search is down too")
    return [number for number, ticket in tickets.items() if ticket["external_id"] == key]


async def run_tool(ledger, conversation, arguments):
    """Returns what the model is told.

    The ID comes from the intent: one ticket for a conversation. A model's own tool-call ID is new on every try.
    """
    try:
        async with ledger.action(f"ticket/{conversation}", workflow="support-agent") as action:
            await action.model_calls(1)
            number = await action.step("open", open_ticket, arguments, to="helpdesk", readback=find_tickets)
    except rledger.Halted as halted:
        return f"Not confirmed ({halted.verdict.reason}). Do not promise a ticket, and do not open another."
    return f"Ticket {number} is open."


async def main(store):
    async with rledger.AsyncLedger(store, create=True) as ledger:
        for conversation in ("C-77", "C-77", "C-78", "C-78"):  # The agent tries everything twice.
            print(await run_tool(ledger, conversation, await ask_model()))
    print(f"tickets opened: {[ticket['title'] for ticket in tickets.values()]}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(main(sys.argv[1] if sys.argv[1:] else Path(folder, "rledger.db")))
