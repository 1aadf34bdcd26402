"""The decorator: what it keeps, what it refuses, and how arguments and results pass through the ledger."""

import asyncio
import inspect
from dataclasses import dataclass
from datetime import date

import pytest
from pydantic import BaseModel, Field, SecretStr, field_validator

import rledger
from rledger._drivers.threads import drive
from rledger._tools.calls import NoResult, Tool, ToolOptions
from tests.guarding import CONTRACT
from tests.rledger.tools.desk import Desk, decide


def refund(order: int, cents: int = 100, *, key: str = "") -> str:
    """Refunds an order."""


def test_the_signature_and_docstring_are_kept(world):
    guarded = world.guard().tool(identity=["order"])(refund)
    assert (guarded.__name__, guarded.__doc__) == ("refund", "Refunds an order.")
    assert inspect.signature(guarded) == inspect.signature(refund) and not inspect.iscoroutinefunction(guarded)


def test_the_key_is_hidden_from_the_agent(world):
    guarded = world.guard().tool(identity=["order"], key="key")(refund)
    assert str(inspect.signature(guarded)) == "(order: int, cents: int = 100) -> str"
    assert "key" not in guarded.__annotations__ and "key" in refund.__annotations__
    with pytest.raises(TypeError, match="key"):
        guarded(7, key="the model's own")


@pytest.mark.parametrize(
    ("key_format", "key"), [(None, "refund/7:call:v1"), ("hex", "22010fd29ff45fbb9d6947ad3b24ff43")]
)
def test_a_retry_has_the_same_pinned_key(world, key_format, key):
    desk = Desk(world, rledger.Failed("not_sent"), key_format=key_format, wait=60)
    assert desk.call() == "P-1" and [each for _, each in desk.bank.calls] == [key, key]


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"identity": ["ordr"]}, r"`identity` names 'ordr', which is none of its arguments \(order, cents, key\)"),
        ({"identity": "order"}, "must be a list"),
        ({"identity": []}, "must be a list"),
        ({"identity": ["order", "order"]}, "twice"),
        ({"identity": ["key"], "key": "key"}, "`identity` names 'key'"),
        ({"key": "idempotency"}, "`key` names"),
        ({"key": ["key"]}, "`key` names"),
        ({"same": ["amount"]}, "`same` names"),
        ({"same": "cents"}, "`same` is"),
        ({"same": []}, "`same` is"),
        ({"effect": "pay"}, "`effect` is one of"),
        ({"key_format": "short"}, "`key_format` is one of"),
        ({"to": ""}, "`to` is"),
        ({"approval": "yes"}, "`approval` is"),
        ({"readback": "find"}, "must be functions"),
        ({"readback": asyncio.sleep}, "cannot be async"),
        ({"wait": -1}, "`wait` is"),
    ],
)
def test_a_bad_option_is_one_error_at_the_start(world, options, problem):
    ledger = world.guard()
    with pytest.raises(rledger.Error, match=f"the tool 'refund'.*{problem}"):
        ledger.tool(**{"identity": ["order"]} | options)(refund)
    ledger.tool(identity=["order"])(refund)


def test_a_function_that_no_runner_could_call_is_refused_at_the_start(world):
    def stream(order):
        yield

    def loose(order, **more): ...

    def method(self, order): ...

    tool = world.guard().tool(identity=["order"])
    tool(refund)
    for function, problem in [
        (stream, "not yield"),
        (loose, "must name each"),
        (method, "no `self`"),
        (lambda order: None, "with a name"),
        (refund, "already"),
    ]:
        with pytest.raises(rledger.Error, match=problem):
            tool(function)


def test_a_bound_method_is_a_tool(world):
    class Till:
        def refund(self, order: int):
            return f"R-{order}"

    assert world.guard().tool(identity=["order"])(Till().refund)(7) == "R-7"


@pytest.mark.parametrize(
    ("options", "halts"),
    [({"effect": "record"}, []), ({}, ["note", "cents"]), ({"same": ["cents"]}, ["cents"]), ({"same": False}, [])],
)
def test_which_other_arguments_halt_a_repeat(world, options, halts):
    desk = Desk(world, **options)
    desk.call()
    assert [name for name in ("note", "cents") if desk.call(**{name: 1}) != "P-1"] == halts
    assert desk.effects == 1


def test_the_loser_of_a_race_to_be_first_is_an_ordinary_repeat(world):
    desk, send_at_once = Desk(world), world.on_turn

    def overtaken(send, body):
        if b"action.prepared" in body:
            world.on_turn = send_at_once
            assert desk.call("7", cents="1200") == "P-1"
        return send(body)

    world.on_turn = overtaken
    assert (desk.call(7), world.show().state, desk.effects) == ("P-1", "completed", 1)


class Dollars(BaseModel):
    cents: int

    @field_validator("cents")
    @classmethod
    def from_dollars(cls, value):
        return value * 100


class Login(BaseModel):
    password: SecretStr


class Hidden(BaseModel):
    account: str = Field("default", exclude=True)


@dataclass
class Unannotated:
    cents: int


@pytest.mark.parametrize(
    ("kind", "value"),
    [
        (Dollars, Dollars(cents=12)),
        (Login, Login(password="secret")),
        (Hidden, Hidden(account="other")),
        (None, Unannotated(12)),
        (None, date(2026, 3, 2)),
        (object, object()),
    ],
)
def test_a_value_that_a_runner_would_get_wrong_is_refused_before_anything_is_recorded(world, kind, value):
    def pay(order, detail):
        pytest.fail("it was called")

    pay.__annotations__, ledger = {"detail": kind} if kind else {}, world.guard()
    with pytest.raises(rledger.Error, match=r"the argument 'detail' of 'pay' .*runner"):
        ledger.tool(identity=["order"])(pay)(7, value)
    assert not ledger.changes()


@pytest.mark.parametrize("fields", [{"cents": "a lot"}, {"tip": 5}])
def test_an_amendment_that_does_not_fit_the_function_is_not_sent(world, fields):
    desk = Desk(world, approval=True)
    desk.call(), desk.amend(**fields), desk.decide("approve"), desk.work()
    assert (world.show().reason, desk.bank.calls) == ("rejected_input", [])


def test_a_runner_gives_a_number_as_the_text_that_the_function_asks_for(world):
    desk = Desk(world, approval=True)
    desk.call("7", note=12), desk.decide("approve"), desk.work()
    assert [payload for payload, _ in desk.bank.calls] == [{"order": 7, "cents": 1200, "note": "12"}]


class Receipt(BaseModel):
    number: str
    is_error: bool = False


RECEIPT, FIELDS = Receipt(number="R-1"), {"number": "R-1", "is_error": False}


@pytest.mark.parametrize(
    ("result", "again"),
    [
        (0, 0),
        ("", ""),
        ("Refunded. " * 100, "Refunded. " * 100),
        ({"number": "R-1"}, {"number": "R-1"}),
        (RECEIPT, FIELDS),
        ([RECEIPT], [FIELDS]),
        (object(), "Done. There is no result to show."),
    ],
    ids=lambda value: type(value).__name__,
)
def test_a_repeat_gets_the_first_result_as_json(world, result, again):
    classified = []

    @world.guard().tool(identity=["order"], classify=classified.append)
    def refund(order):
        return result

    assert refund(7) is result and refund(7) == again
    assert len(classified) == 1 and classified[0] is result


def test_no_result_is_called_done_and_a_result_marked_as_an_error_is_not(world):
    @world.guard().tool(identity=["order"], wait=0)
    def refund(order):
        return None if order == 7 else Receipt(number="", is_error=True)

    assert refund(7) == refund(7) == "Done. There is no result to show."
    assert refund(8).startswith("Outcome unknown")


def test_a_tool_that_sends_no_key_is_never_resent(world):
    world.story.apply(CONTRACT + 'resend_unknown = true\nkey_lifetime = "24h"')
    paid = []

    @world.guard().tool(identity=["order"], wait=60)
    def refund(order):
        paid.append(order)
        raise TimeoutError

    with pytest.raises(rledger.Error, match="safe only for calls made with key="):
        refund(7)
    assert paid == [7]


def test_a_tool_without_a_function_may_lack_an_argument_that_same_names(world):
    ledger, options = world.guard(), ToolOptions(["order"], same=["cents"], approval=True)
    tool = Tool(ledger._workflows, "refund", lambda payload, key: "R-1", options, is_async=False, worker=None)
    with pytest.raises(NoResult, match="waits for a person's approval"):
        drive(ledger._connection, tool.call({"order": 7}))
    decide(world.story.ledger, "approve")
    assert drive(ledger._connection, tool.call({"order": 7})) == "R-1"
    with pytest.raises(NoResult, match="other arguments"):
        drive(ledger._connection, tool.call({"order": 7, "cents": 5}))
