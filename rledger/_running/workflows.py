"""A ledger's workflows: submitting an action to one, and one run of its function."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from rledger._block import Block
from rledger._client import ActionClient, Details, new_client
from rledger._failures import outcomes
from rledger._failures.authorship import Module
from rledger._introspection import never_ran
from rledger._json import as_name, as_read_by_the_ledger, copy_as_json
from rledger._running.backlog import Tried
from rledger._script import Apply, Connection, Fetch, Script
from rledger._step import halt
from rledger._values import Error, Halted, Reference, Unavailable, Verdict
from rledger._wire import Adoptable, Orders, Run, new_event, read_adoptable

F = TypeVar("F", bound=Callable[..., Any])
Body = Callable[[Block], Script[Any]]

_LONGEST_NAME = 255


@dataclass(frozen=True)
class Workflow:
    name: str
    body: Body
    is_async: bool
    worker: Module | None
    """The module that registered it."""
    is_tool: bool = False


@dataclass(frozen=True)
class RunEnd:
    """How a runner's run ended."""

    seen: int
    """How many records the action then had."""
    halted: Halted | None = None
    failure: BaseException | None = None
    was_stale: bool = False
    """The action had changed since it was listed, so the function was not run."""


@dataclass
class Workflows:
    connection: Connection
    by_name: dict[str, Workflow] = field(default_factory=dict)
    tried: Tried = field(default_factory=dict)
    """It outlasts a runner, so that calling `work` again does not wake what is parked."""
    has_worked: bool = False

    def add(self, workflow: Workflow) -> Workflow:
        if workflow.name in self.by_name:  # A runner could not tell which of them an action belongs to.
            raise Error(f"this ledger has a workflow or a tool named {workflow.name!r} already; define each only once")
        self.by_name[workflow.name] = workflow
        return workflow

    def submit(self, id: Reference, name: str, input: Any, details: Details) -> Script[Verdict]:
        """A ledger that has no workflow only submits, and cannot know which names the runners have."""
        name, known = checked_name(name), [each.name for each in self.by_name.values() if not each.is_tool]
        if name not in known and (known or name in self.by_name):
            raise Error(f"there is no workflow {name!r}; this ledger has {', '.join(map(repr, known)) or 'only tools'}")
        orders = yield from _record(new_client(self.connection, id, name, input, details, None), running=False)
        assert orders.verdict
        return orders.verdict

    def run_now(self, workflow: Workflow, id: Reference, input: Any, details: Details) -> Script[Any]:
        client = new_client(self.connection, id, workflow.name, input, details, workflow.worker)
        if (orders := (yield from _record(replace(client, steps={}), running=True))).erased:
            raise halt(client.id, orders)
        block = Block(client, may_seal=True, replays_all=True)
        yield from block.enter()
        return (yield from run_body(workflow.body, block))

    def resume(self, run: Run, before_contact: Callable[[str], None], *, announced: bool) -> Script[RunEnd]:
        """One run by a runner. The function's exception is recorded, and not raised."""
        workflow = self.by_name[run.workflow]
        client = new_client(self.connection, run.action, workflow.name, None, {}, workflow.worker)
        client.before_contact, block = before_contact, Block(client, may_seal=True, replays_all=True)
        yield from block.enter()
        if (at_start := client.orders).seen != run.seen:
            return RunEnd(at_start.seen, was_stale=True)
        if announced:
            reply = yield from client.turn(None, new_event("run.started"), seen=run.seen)
            if not reply.answers or (reply.orders.verdict and reply.orders.verdict.reason == "runner_gave_up"):
                return RunEnd(reply.orders.seen, was_stale=not reply.answers)
        halted: Halted | None = None
        failure: Exception | None = None
        try:
            yield from run_body(workflow.body, block)
        except Unavailable:
            raise
        except Exception as error:
            if isinstance(error, Halted) and error.action == run.action:
                halted = error
            else:
                failure = error
        if failure := failure or _left_undone(at_start, block):
            return (yield from self.report_failure(run.action, failure))
        return RunEnd(client.orders.seen, halted)

    def report_failure(self, action: str, failure: BaseException) -> Script[RunEnd]:
        event = new_event("run.failed", message=outcomes.describe(failure, self.connection.inspect_timeout))
        reply = yield from ActionClient(self.connection, action, None, {}).turn(None, event)
        return RunEnd(reply.orders.seen, failure=failure)

    def adoptable(self) -> Script[list[Adoptable]]:
        return read_adoptable((yield Fetch("adoptable", {"workflow": self.names()})))

    def adopt(self, action: str) -> Script[None]:
        yield from ActionClient(self.connection, action, None, {}).turn(None, new_event("action.submitted"))

    def names(self) -> list[str]:
        if not self.by_name:
            raise Error("this ledger has nothing to run; register a function with @ledger.workflow or @ledger.tool")
        return list(self.by_name)


def run_body(body: Body, block: Block) -> Script[Any]:
    """Runs it in a block that has been entered, and leaves the block."""
    try:
        result = yield from body(block)
    finally:
        block.ended = True
    yield from block.leave(normally=True)
    return result


def apply_function(function: Callable[[Any], Any], as_action: Callable[[Block], Any], block: Block) -> Script[Any]:
    result = yield Apply(function, as_action(block))
    if never_ran(result):
        raise Error(f"the workflow's function returned a {type(result).__name__}, and must do its work itself")
    return result


def _record(client: ActionClient, *, running: bool) -> Script[Orders]:
    """Hands the action to the runners. Most actions are new, so it tries that first."""
    submitted = new_event("action.submitted", running=running or None)
    while client.latest is None or client.latest.workflow is None:
        reply = yield from client.turn(
            None, client.new_plan(), submitted, seen=client.latest.seen if client.latest else 0
        )
        if reply.answers:
            return reply.orders
    orders = yield from client.fetch_orders()
    client.check_workflow(orders, running=True)
    given = client.prepared["input"]
    if not (given is None or orders.erased or as_read_by_the_ledger(copy_as_json(given, "input=")) == orders.input):
        raise Error(
            f"{client.id} was submitted with other input, which stands, and this one was not recorded; "
            "if both are wanted, give this one an ID of its own"
        )
    if orders.submitted or orders.imported or orders.is_closed:
        return orders
    return (yield from client.turn(None, submitted)).orders


def _left_undone(at_start: Orders, block: Block) -> Error | None:
    """The failure of a run that was to carry out a compensation, and never came to it."""
    due = at_start.verdict and at_start.verdict.step
    for undone, name in at_start.compensations.items():
        if name == due and name not in block.step_names:
            return Error(
                f"{undone!r} was ordered undone, and the function did not call action.compensate({undone!r}, …)"
            )
    return None


def checked_name(name: Any) -> str:
    if callable(name):
        raise Error('give the workflow a name, as in @ledger.workflow("refunds")')
    text = as_name(name)
    if not (0 < len(text) <= _LONGEST_NAME and text.isprintable()):
        raise Error(f"a workflow's name has 1 to {_LONGEST_NAME} printable characters, unlike {text!r:.80}")
    return text


def named_after(function: Callable[..., Any], wrapper: F) -> F:
    """Unlike `functools.wraps`, it leaves the wrapper its own signature."""
    for name in ("__module__", "__name__", "__qualname__", "__doc__"):
        setattr(wrapper, name, getattr(function, name, getattr(wrapper, name)))
    return wrapper
