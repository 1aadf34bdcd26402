"""LangGraph and Pydantic AI, with a scripted model. The bank counts the effects."""

import threading
from contextlib import contextmanager
from datetime import date
from decimal import Decimal
from functools import wraps
from typing import Annotated, Literal

import pytest
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import InjectedToolArg, InjectedToolCallId
from langgraph.prebuilt import InjectedState, InjectedStore, ToolRuntime
from pydantic import BaseModel, Field
from pydantic_ai import ModelRetry, RunContext

import rledger
from tests.rledger.tools.agents import LangGraph, PydanticAI
from tests.rledger.tools.desk import REASON, decide

CALL = {"order": 7, "amount": "12.50", "payee": {"name": "Ann"}}
REWORDED = {"payee": {"country": "DE", "name": "Ann"}, "amount": 12.5, "order": "7", "speed": "normal"}
BOTH = pytest.mark.parametrize("framework", [LangGraph, PydanticAI])


class Payee(BaseModel):
    name: str
    country: str = "DE"


def bare_refund(paid, is_async):
    def refund(
        order: int,
        amount: Annotated[Decimal, Field(gt=0)],
        payee: Payee,
        speed: Literal["normal", "fast"] = "normal",
        day: date | None = None,
    ) -> str:
        """Refunds an order.

        Args:
            order: The order's number.
            amount: In euros.
            payee: Who gets it.
            speed: How soon.
            day: When.
        """
        paid.append((order, amount, payee))
        return f"R-{len(paid)}"

    @wraps(refund)
    async def awaited(*args, **kwargs):
        return refund(*args, **kwargs)

    return awaited if is_async else refund


@pytest.fixture
def ledger(embedded):
    with rledger.Ledger(embedded.location) as ledger:
        yield ledger


@pytest.fixture
def paid():
    return []


@pytest.fixture(params=["plain", "async"])
def bare(request, paid):
    return bare_refund(paid, request.param == "async")


def guard(ledger, function, **options):
    return ledger.tool(identity=["order"], effect="payment", wait=30, **options)(function)


@contextmanager
def running(ledger):
    stop = threading.Event()
    runner = threading.Thread(target=ledger.work, kwargs={"stop": stop})
    runner.start()
    try:
        yield
    finally:
        stop.set()
        runner.join()


@BOTH
def test_the_schema_is_the_bare_functions(ledger, bare, framework):
    schema = framework(guard(ledger, bare)).schema()
    assert schema == framework(bare).schema() and "In euros." in str(schema)


@BOTH
def test_the_schema_lacks_the_key(ledger, framework):
    def refund(order: "int", payee: "Payee") -> str:
        """Refunds an order."""

    expected = framework(refund).schema()

    def refund(order: "int", key: "str", payee: "Payee") -> str:
        """Refunds an order."""
        return key

    agent = framework(guard(ledger, refund, key="key"))
    assert agent.schema() == expected
    assert agent.turn({"order": 7, "payee": {"name": "Ann"}}) == ["refund/7:call:v1"]


@BOTH
@pytest.mark.parametrize(("is_guarded", "results"), [(True, ["R-1"] * 3), (False, ["R-1", "R-2", "R-3"])])
def test_a_regenerated_call_pays_once_and_unguarded_each_time(ledger, bare, paid, framework, is_guarded, results):
    agent = framework(guard(ledger, bare) if is_guarded else bare)
    heard = agent.turn(CALL, REWORDED) + agent.turn(REWORDED)
    assert (sorted(heard), len(paid)) == (results, len(set(results)))
    assert list(agent.heard) == ["call-1", "call-2", "call-3"]


@pytest.mark.parametrize(("is_guarded", "effects"), [(True, 1), (False, 2)])
def test_a_replayed_checkpoint_pays_once_and_unguarded_twice(ledger, bare, paid, is_guarded, effects):
    agent = LangGraph(guard(ledger, bare) if is_guarded else bare)
    agent.turn(CALL), agent.replay_tools()
    assert (agent.heard, len(paid)) == ({"call-1": f"R-{effects}"}, effects)


@BOTH
def test_another_amount_halts(ledger, bare, paid, framework):
    agent = framework(guard(ledger, bare))
    agent.turn(CALL)
    assert agent.turn(CALL | {"amount": 15})[0].startswith("This call was not sent.") and len(paid) == 1


@BOTH
def test_an_agent_is_resumed_after_an_approval(embedded, ledger, bare, paid, framework):
    agent = framework(refund := guard(ledger, bare, approval=True))
    with running(ledger):
        assert all(each.startswith("Not done yet") for each in agent.turn(CALL) + agent.turn(REWORDED))
        action = refund.action_id(**agent.last_arguments())
        assert (ledger.wait(action, 0).state, paid) == ("awaiting_approval", [])
        decide(embedded.ledger, "approve", action)
        assert ledger.wait(action, 30).state == "completed"
    assert paid == [(7, Decimal("12.50"), Payee(name="Ann"))]
    assert (agent.turn(REWORDED), len(paid)) == (["R-1"], 1)


@BOTH
def test_an_agent_hears_a_rejection(embedded, ledger, bare, paid, framework):
    agent = framework(guard(ledger, bare, approval=True))
    with running(ledger):
        agent.turn(CALL)
        cursor = ledger.changes("now").cursor
        decide(embedded.ledger, "reject")
        assert ("refund/7", True) in [(each.action, each.closed) for each in ledger.changes(cursor, wait=30)]
        (same,), (other,) = agent.turn(REWORDED), agent.turn(CALL | {"amount": 1})
    assert same.startswith("Not done, and it will not be: a person rejected it.") and REASON in same
    assert "These arguments will not be sent." in other and REASON in other and paid == []


@pytest.mark.parametrize(("is_guarded", "effects"), [(True, 1), (False, 2)])
def test_a_frameworks_own_retry_is_no_proof(ledger, paid, is_guarded, effects):
    def refund(order: int):
        paid.append(order)
        if len(paid) == 1:
            raise ModelRetry("It timed out. Try again.")

    agent = PydanticAI(ledger.tool(identity=["order"], wait=0)(refund) if is_guarded else refund)
    agent.turn({"order": 7}), agent.turn({"order": 7})
    assert len(paid) == effects


@pytest.mark.parametrize(
    "hint",
    [
        RunContext,
        RunContext[int],
        RunnableConfig,
        RunnableConfig | None,
        ToolRuntime,
        ToolRuntime[int, dict],
        Annotated[str, InjectedToolCallId],
        Annotated[str, InjectedToolArg()],
        Annotated[dict, InjectedState("user")],
        Annotated[object, InjectedStore()],
        "Annotated[str, InjectedToolCallId]",
        "RunContext[NotImportedYet]",
    ],
)
def test_an_injected_parameter_is_refused_at_the_start(ledger, hint):
    def refund(given, order: int): ...

    refund.__annotations__["given"] = hint
    with pytest.raises(rledger.Error, match="cannot take 'given', which a framework fills in"):
        guard(ledger, refund)


def test_a_tool_calls_id_is_refused_by_its_name_and_a_context_by_its_class(ledger):
    def notify(order: int, tool_call_id: str): ...

    def refund(ctx, order: int): ...

    with pytest.raises(rledger.Error, match="cannot take 'tool_call_id'"):
        guard(ledger, notify)
    with pytest.raises(rledger.Error, match="cannot take 'ctx'"):
        guard(ledger, refund)(RunContext.__new__(RunContext), 7)
    assert not ledger.changes()


@BOTH
def test_an_unguarded_tool_takes_the_context_and_calls_the_guarded_one(ledger, paid, framework):
    @ledger.tool(identity=["order"], effect="payment")
    def refund(order: int):
        paid.append(order)
        return "R-1"

    def in_langgraph(order: int, runtime: ToolRuntime):
        """Refunds an order."""
        return f"{runtime.tool_call_id} {refund(order)}"

    def in_pydantic_ai(ctx: RunContext, order: int):
        return f"{ctx.tool_call_id} {refund(order)}"

    agent = framework(in_langgraph if framework is LangGraph else in_pydantic_ai)
    assert (agent.turn({"order": 7}) + agent.turn({"order": 7}), paid) == (["call-1 R-1", "call-2 R-1"], [7])
