"""The guard: it runs a worker's outside calls under Recovery Ledger's permits, so that none takes effect twice.

ledger = rledger.Ledger("rledger.db", create=True)
with ledger.action("R-184", workflow="returns") as action:
    rma = action.step("create", create_return, {"item": "A1"}, to="returns", readback=find_returns, wait=30)
"""

from rledger._async import AsyncAction, AsyncLedger
from rledger._sync import Action, Ledger
from rledger._values import (
    Change,
    Changes,
    Decision,
    Due,
    Error,
    Failed,
    Found,
    Halted,
    Pending,
    Step,
    Unavailable,
    Verdict,
)

__all__ = [
    "Action",
    "AsyncAction",
    "AsyncLedger",
    "Change",
    "Changes",
    "Decision",
    "Due",
    "Error",
    "Failed",
    "Found",
    "Halted",
    "Ledger",
    "Pending",
    "Step",
    "Unavailable",
    "Verdict",
]
