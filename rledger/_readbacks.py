"""What a readback's answer says. Only an empty list of references says that the effect is absent."""

from collections import UserString
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any
from uuid import UUID

from rledger._failures.outcomes import is_pending
from rledger._introspection import attribute, class_names, is_response, never_ran, package_of
from rledger._json import copy_as_json
from rledger._values import Error, Found, Payload, is_reference

_NOT_LISTS = (str, UserString, bytes, bytearray, memoryview, Mapping, BaseException)
_HTTP_CLIENTS = {"aiohttp", "botocore", "http", "httpcore", "httpcore2", "httpx", "httpx2", "requests", "urllib3"}


def read_fully(answer: Any) -> Any:
    """Turns a generator or a query set into a list. That asks the destination, so it can raise like any readback."""
    if isinstance(answer, Found):
        return replace(answer, references=read_fully(answer.references))
    if isinstance(answer, list | tuple):
        return list(answer)
    listable = isinstance(answer, Iterable) and not isinstance(answer, _NOT_LISTS) and not _is_raw_data(answer)
    return list(answer) if listable else answer


def _is_raw_data(answer: object) -> bool:
    """A response, a file or a stream can be iterated too. That it is empty does not mean that nothing matched."""
    if is_response(answer) or is_response(attribute(answer, "response")) or callable(attribute(answer, "read")):
        return True
    if frame := attribute(answer, "gi_frame"):  # A generator, such as `response.iter_lines()`.
        return package_of(frame) in _HTTP_CLIENTS
    return any(name.partition(".")[0] in _HTTP_CLIENTS for name in class_names(answer))


@dataclass(frozen=True)
class KeyAnswer:
    """What the destination said of one key."""

    key: str
    data: Payload
    """As in `readback.recorded`."""
    amended: bool = False
    """Whether the key went with a payload that the step no longer has."""

    @property
    def result(self) -> str:
        return str(self.data["result"])

    @property
    def references(self) -> list[str]:
        return list(map(str, self.data.get("references") or ()))


def combine_answers(current: KeyAnswer, earlier: list[KeyAnswer], *, key_used: bool) -> tuple[Payload, bool]:
    """One readback for all of a step's keys, and whether it lists every match. It is `absent` only if each key is."""
    if not earlier:
        return current.data, True
    answers = [*earlier, current]
    found = [each for each in answers if each.result == "found"]
    # A readback that ignores the key finds the current key's effect under earlier keys too. That is no wrong effect.
    its_own = set(current.references) if key_used else set()
    wrong = [each for each in found if each.amended and not (each.references and its_own.issuperset(each.references))]
    pending = [each for each in answers if each.result == "pending"]
    unanswered = [each for each in answers if each.result == "inconclusive"]
    deciding = (wrong or pending or found[::-1] or unanswered or answers)[0]
    data = deciding.data | {"keys": {each.key: each.result for each in answers}}
    if deciding.result == "found":
        references = list(dict.fromkeys(reference for each in found for reference in each.references))
        data |= {"result": "mismatch" if wrong else "found", "references": references or None}
    complete = deciding.result != "found" or (not (pending or unanswered) and all(each.references for each in found))
    return data, complete


def readback_data(answer: Any) -> Payload:
    if is_pending(answer):
        return {"result": "pending"}
    references = answer
    if isinstance(answer, Found):
        if answer.references == []:
            # This could mean no match, or a match with no reference. A wrong guess would lose the effect or double it.
            raise Error("a readback returns [] if there is no match, or Found() for one without a reference")
        references = [] if answer.references is None else answer.references
    if not isinstance(references, list) or not all(map(is_reference, references)):
        never_ran(references)  # Closes a coroutine, which Python would warn about.
        # Taking None or False for "absent" would let a forgotten `return` permit a second effect.
        raise Error(
            "a readback returns a list of references (strings or integers; empty if there are none), Found or Pending, "
            f"and this one returned {answer!r:.80}"
        )
    listed = [str(each) if isinstance(each, UUID) else each for each in references]
    if isinstance(answer, Found):
        observed = copy_as_json(answer.observed, "`observed`")
        return {"result": "found", "references": listed or None, "observed": observed}
    return {"result": "found", "references": listed} if listed else {"result": "absent"}
