"""How the result of a call that has succeeded is recorded."""

from typing import Any

from rledger._json import copy_as_json
from rledger._script import log
from rledger._values import Payload, UnreadableError, is_reference


def success_variants(result: Any) -> list[Payload]:
    """The ways to record this result, fullest first. The last is empty, so the success itself is always recorded."""
    try:
        response = copy_as_json(result, "the result")
    except UnreadableError as error:
        log.warning("A rerun will get None for a step, because %s", error)
        return [{}]
    if is_reference(result):
        number = response if type(response) is int else None  # A reference is stored as text, so keep the type too.
        return [{"reference": response, "response": number}, {"response": response}, {}]
    return [{}] if response is None else [{"response": response}, {}]
