"""Says in plain words what is wrong with a dead letter, and finds the place in its bytes."""

import json
import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

_AROUND = 8_000  # The characters shown on each side of the fault.
_MOST_MARKS = 200
_BAD_BYTES = range(0xDC80, 0xDD00)  # As `surrogateescape` decodes them.
_NOT_PLAIN = re.compile(r"[^\t\n\r -~]")
_UNSEEN = frozenset({"Cc", "Cf", "Cs", "Zs", "Zl", "Zp"})
_FIELD = re.compile(r"\(at `[^`]*\.(\w+)(?:\[\d+\])*`\)$")
_MEND = "Ask the sender to correct it and send it again, or download it, correct it and load it"
_WHOLE = "Ask the sender for the whole message. Do not guess the rest"


class Cause(Struct, frozen=True):
    title: str
    advice: str


_CAUSES = {
    "the event is not UTF-8": Cause("It has a byte that is not valid text", "Have it saved as UTF-8 and sent again"),
    "the (event|file) is cut short": Cause("It is cut off before its end", _WHOLE),
    "the event is not (a )?JSON": Cause("It is not written as an event must be", _MEND),
    "the event has .* bytes": Cause("It is too large", "Ask the sender to send it again, with a link to the long part"),
    "unknown type": Cause("Its type is not one that the ledger knows", f"If it is meant for the ledger: {_MEND}"),
    "the ID .* came before": Cause(
        "It reuses the ID of another message", "Ask the sender which is right. If both are, this one needs its own ID"
    ),
    "offsets .* were deleted": Cause(
        "Messages were lost before they were read", "Ask whoever runs Kafka to recover them, or the senders to resend"
    ),
    "the message ": Cause("It is packed in a way that the ledger does not read", "Pass this page to the sender"),
    "Missing ": Cause("A field is missing", _MEND),
    r".*\(at `": Cause("A field has a value that is not allowed", _MEND),
}


class Piece(Struct, frozen=True):
    text: str
    unseen: bool = False
    """`text` is the name of something that cannot be seen."""
    fault: bool = False


class Marked(Struct, frozen=True, kw_only=True):
    pieces: list[Piece]
    before: int
    after: int
    """The numbers of characters that are left out."""
    line: int | None
    column: int


def plain_cause(error: str) -> Cause:
    found = (cause for start, cause in _CAUSES.items() if re.match(start, error))
    return next(found, Cause("The ledger could not take it", _MEND))


def marked(kept: bytes, error: str) -> Marked:
    """The text around the fault, in which whatever cannot be seen is named."""
    text = kept.decode(errors="surrogateescape")
    fault = _fault(text, error)
    place = fault.start if fault else 0
    start = max(place - _AROUND, 0)
    end = min(start + 2 * _AROUND, len(text))
    pieces = list(_pieces(text[start:end]))
    if fault:
        own = list(_pieces(text[place : fault.stop], fault=True)) or [Piece("it ends here", True, True)]
        pieces = [*_pieces(text[start:place]), *own, *_pieces(text[fault.stop : end])]
    line, column = text.count("\n", 0, place) + 1, place - text.rfind("\n", 0, place)
    return Marked(pieces=pieces, before=start, after=len(text) - end, line=line if fault else None, column=column)


def _fault(text: str, error: str) -> range | None:
    if error.startswith("the event is not UTF-8") and (bad := re.search("[\udc80-\udcff]", text)):
        return range(*bad.span())
    if error.startswith("the event is cut short"):
        return range(len(text), len(text) + 1)
    if error.startswith("the event is not JSON") and (place := _end_of_json(text, error)) is not None:
        return range(place, place + 1)
    field = "type" if error.startswith("unknown type") else (named := _FIELD.search(error)) and named[1]
    if not field or error.startswith("Missing "):
        return None
    # A payload may have a field of the same name. Then nothing is marked, rather than the wrong one.
    members = list(re.finditer(rf'"{field}"\s*:\s*(?:"(?:[^"\\]|\\.){{0,300}}"|[-+.\w]{{1,300}})?', text))
    return range(members[0].start(), min(members[0].end(), members[0].start() + 600)) if len(members) == 1 else None


def _end_of_json(text: str, error: str) -> int | None:
    """The error's own byte is often a little past the fault, so the standard parser is asked first."""
    mark = int(text.startswith("\ufeff"))
    try:
        json.loads(text[mark:])
    except json.JSONDecodeError as found:
        return mark + found.pos
    except (ValueError, RecursionError):
        pass
    if not (byte := re.search(r"\(byte (\d+)\)$", error)):
        return None
    return mark + len(text[mark:].encode(errors="surrogateescape")[: int(byte[1])].decode(errors="ignore"))


def _pieces(text: str, *, fault: bool = False) -> Iterator[Piece]:
    odd = re.finditer(r"[^ -~]", text) if fault else _NOT_PLAIN.finditer(text)
    unseen, end = (match for match in odd if unicodedata.category(match[0]) in _UNSEEN), 0
    for _, match in zip(range(_MOST_MARKS), unseen, strict=False):
        if match.start() > end:
            yield Piece(text[end : match.start()], False, fault)
        yield Piece(_name(match[0]), True, fault)
        end = match.end()
    if end < len(text):
        yield Piece(text[end:], False, fault)


def _name(character: str) -> str:
    if (code := ord(character)) in _BAD_BYTES:
        return f"byte 0x{code - 0xDC00:02X}"
    name = {"\n": "line break", "\t": "tab", "\ufeff": "byte order mark"}.get(character)
    return f"{name or unicodedata.name(character, 'control character').lower()} U+{code:04X}"
