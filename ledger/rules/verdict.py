"""A verdict, and what the tables in `reasons.py` and `refusals.py` say of each of their rows."""

from __future__ import annotations

from datetime import datetime
from typing import Literal

from msgspec import Struct

# An action's states. A step may also be confirmed, pending, skipped or stopped.
STATES = (
    *("ready", "in_flight", "waiting", "outcome_unknown", "awaiting_confirmation", "awaiting_information"),
    *("awaiting_approval", "needs_decision", "blocked", "completed", "compensated", "cancelled"),
)
Stage = Literal["evidence", "action", "readiness", "ending", "step"]


class Refusal(Struct, frozen=True, kw_only=True, eq=False):
    """A name under which a request is refused, or a breach is recorded."""

    code: str
    deed: str = ""  # How the report words what the worker asked for or did, as in "Retrying too soon".
    gate: Literal["bounded_execution", "security_containment"] | None = None
    """The check of the release gate that a breach of this name fails."""
    labelled: bool = False  # Prometheus counts it under a label of its own, and not as "other".
    excused: bool = False  # An attempt made in spite of it is too early but harmless, and so no breach.


class Reason(Refusal, frozen=True, kw_only=True, eq=False):
    """Why an action or a step is in its state. Every reason can also refuse a permit."""

    stage: Stage
    rank: int  # Where several reasons apply, the lowest rank wins. Among steps of equal rank, the first listed wins.
    state: str
    next: Literal["attempt", "wait", "reconcile", "provide_information", "decide", "none"]
    category: str = "business"
    halts: Literal["nothing", "its step", "all steps", "all steps and compensations"] = "nothing"
    lifted_by: tuple[str, ...] = ()  # The choices that end it.
    by_destination: bool = False
    """Cases share a blocker if they share the step's destination. Otherwise they must share the workflow."""
    urgent: bool = False  # Harm has been done, so the case goes before every priority.
    in_doubt: bool = False  # Nobody knows how many effects the step had. The metrics measure how long that lasts.
    resendable: bool = False  # It gives way to `safe_resend` where the destination remembers keys.
    outlasts_stop: bool = False  # For the stage "action": it still applies once a person has stopped the action.
    stalls: bool = False  # The case joins the queue once it has had this reason for `stall_after`.
    exception: bool = False
    """It stands for exceptions that a workflow raised, and the verdict shows their code in place of this one."""
    why: str = ""  # The sentence about one case. `assessment/explain.py` fills in the names in braces.
    alert: str = ""  # What an alert asks its reader to do.
    # The three parts of its entry in docs/reasons.md.
    happened: str
    do_not: str = ""
    do: str = ""

    @property
    def on_its_way(self) -> bool:
        """Workers or the clock will move it on, and nothing about it is in doubt."""
        return self.next in ("wait", "attempt") or self.state == "ready"

    def verdict(self, step: str | None = None, not_before: datetime | None = None) -> Verdict:
        return Verdict(self, self.state, self.code, self.next, step, not_before)


class BriefVerdict(Struct, frozen=True):
    state: str
    reason: str
    next: str
    step: str | None


class PublicVerdict(BriefVerdict, frozen=True):
    not_before: datetime | None


class Verdict(Struct, frozen=True, gc=False):
    kind: Reason  # Its row in the table of reasons. Ask this what the verdict means, since `reason` may be any text.
    state: str
    reason: str  # The code that people see: the row's own, an exception's, `safe_resend` or `accepted`.
    next: str
    step: str | None = None
    not_before: datetime | None = None
    raised_as: str | None = None  # An exception's own category.
    clash_format: int = 0
    """Not 0 if an exception's code is also one of the ledger's own words. It is then the format of its record."""
    waits_for: str | None = None  # The action that has its resource.

    @property
    def refusal(self) -> str:
        """The name under which it refuses a permit. An exception's code must not pass for one of the ledger's."""
        return f"exception_{self.reason}" if self.clash_format else self.reason

    @property
    def cause(self) -> str:
        """The first part of its blocker's ID. Records of format 1 had no prefix here, and keep their meaning."""
        return self.refusal if self.clash_format > 1 else self.reason

    @property
    def category(self) -> str:
        return self.raised_as or self.kind.category

    @property
    def closed(self) -> bool:
        return self.next == "none" and self.kind.stage == "ending"
