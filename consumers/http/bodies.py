"""Reads the JSON body of a call that has no envelope. A mistake in it gets a 400."""

from collections.abc import Iterator
from contextlib import contextmanager
from decimal import InvalidOperation
from difflib import get_close_matches

import msgspec

from consumers.http.events import read_body, require_json
from consumers.http.problems import ProblemError
from consumers.http.service import Call
from ledger.rules.events.decode import UnreadableError
from ledger.rules.events.types import MAX_DEPTH
from ledger.rules.events.values import Fields, depth, from_json


async def read_fields(request: Call) -> Fields:
    require_json(request)
    try:
        fields = from_json((await read_body(request)).decode("utf-8-sig"))
    except InvalidOperation:
        raise invalid("the body holds a number with too large an exponent") from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise invalid(f"the body cannot be read as JSON: {error}") from None
    if not isinstance(fields, dict) or depth(fields) >= MAX_DEPTH:
        raise invalid(f"the body must be a JSON object, nested less than {MAX_DEPTH} levels deep")
    return {name: value for name, value in fields.items() if value is not None}


def require_known(shape: type[msgspec.Struct], fields: Fields, taker: str) -> None:
    """An event may have unknown fields, but here a misspelt `step` would silently mean `main`."""
    known = shape.__struct_encode_fields__
    for name in fields:
        if name not in known:
            nearest = "".join(f"; did you mean `{match}`?" for match in get_close_matches(name[:100], known, 1))
            raise invalid(f"{taker} takes no `{name[:100]}`{nearest}")


@contextmanager
def as_invalid(member: str = "") -> Iterator[None]:
    """Refuses an unreadable event. `member` is where the body has the event's data, unless that is its top level."""
    try:
        yield
    except UnreadableError as error:
        cause = str(error).replace("`event.subject`", "`action`").replace("`subject`", "`action`")
        if member:
            raise invalid(cause.replace("(at `data", f"(at `{member}")) from None
        raise invalid(cause.replace(" (at `data`)", "").replace("(at `data.", "(at `")) from None


def invalid(detail: str) -> ProblemError:
    return ProblemError(400, "invalid_request", detail)
