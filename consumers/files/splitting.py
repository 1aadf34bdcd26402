"""Finds where each event in a stream of bytes begins and ends, so that a broken event does not spoil the others.

A JSON parser would stop at the first fault, and keep a huge value in memory. So this only counts brackets, and the
ledger parses each piece.
"""

import re
from hashlib import sha256

import msgspec

from ledger.intake import KEPT_OF_OVERSIZED, Delivery
from ledger.rules.events.types import MAX_EVENT_BYTES

_LONGEST_PIECE = 64 * 1024
_BLANK = re.compile(rb"(?:\s|\xef\xbb\xbf)*+")
_REST_OF_STRING = re.compile(rb'(?:[^"\\]++|\\.)*+(")?', re.DOTALL)
_UP_TO_BRACKET = re.compile(rb'(?:[^][{}"]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)
_UP_TO_COMMA = re.compile(rb'(?:[^][{}",]++|"(?:[^"\\]++|\\.)*+")*+', re.DOTALL)
_ARRAY = re.compile(rb"\[\s*+(?:[]{]|\Z)")
_AFTER_OBJECT = re.compile(rb"\s*+,?\s*+(?:\xef\xbb\xbf)?(?:[\[{]|\Z)")
_check_json = msgspec.json.Decoder(msgspec.Raw).decode


class _PartialEvent:
    """The bytes of one event so far. Past the limit, only their start, length and digest are kept."""

    def __init__(self, line: int, indent: int) -> None:
        self.line, self.indent = line, indent
        self.depth, self.in_string = 0, False
        self.to_end_of_line = False
        self.flat = False  # Pretty-printed without indentation, so an indent cannot show where the next begins.
        self.kept, self.size, self.digest = bytearray(), 0, sha256()
        self._blank = b""

    def add(self, part: bytes) -> None:
        # White space is kept back until something follows it, so that none trails the event.
        if stripped := part.rstrip():
            part, self._blank = self._blank + stripped, part[len(stripped) :]
        elif len(self._blank) <= MAX_EVENT_BYTES:
            part, self._blank = b"", self._blank + part
        self.size += len(part)
        self.digest.update(part)
        if len(self.kept) <= MAX_EVENT_BYTES:
            self.kept += part

    def is_cut_by(self, line: bytes, indent: int) -> bool:
        """Whether this line begins the next event, or closes the array, although this one has not ended."""
        if self.kept == b"{":
            self.flat = indent <= self.indent and line.startswith(b'"', indent)
        if self.flat:
            return line.startswith(b"{", indent) and not self.kept.endswith((b"[", b",", b":"))
        return (indent <= self.indent and line.startswith(b"{", indent)) or (
            indent < self.indent and line.startswith(b"]", indent)
        )


class Splitter:
    def __init__(self, name: str, principal: str) -> None:
        self._name, self._principal = name, principal
        self._found: list[Delivery] = []
        self._tail = b""
        self._line, self._indent, self._mid_line = 0, 0, False
        self._array_line = 0  # The line on which the open array began, or 0 outside an array.
        self._value: _PartialEvent | None = None

    def feed(self, chunk: bytes) -> list[Delivery]:
        """The events that end in this chunk."""
        lines = (self._tail + chunk).splitlines(keepends=True)
        self._tail = b"" if lines[-1].endswith(b"\n") else lines.pop()
        for line in lines:
            self._take(line)
        if len(self._tail) > _LONGEST_PIECE:
            # Scan a very long line in pieces, but never cut between CR and LF, or after an escaping backslash.
            backslashes = len(self._tail) - len(self._tail.rstrip(b"\\"))
            cut = len(self._tail) - (backslashes % 2 or self._tail.endswith(b"\r"))
            piece, self._tail = self._tail[:cut], self._tail[cut:]
            self._scan(piece)
        found, self._found = self._found, []
        return found

    def end(self) -> list[Delivery]:
        if self._tail:
            self._take(self._tail)
        if self._value:
            self._finish(self._value)
        elif self._array_line:
            problem = "the file is cut short: the array that begins here does not end, so events may be missing"
            origin = f"{self._name}:{self._array_line}"
            self._found.append(Delivery(b"[", origin, "file", self._principal, problem=problem))
        return self._found

    def _take(self, line: bytes) -> None:
        if self._value is None and not self._mid_line and line.startswith(b"{") and len(line) <= MAX_EVENT_BYTES:
            try:
                _check_json(line)
            except (msgspec.DecodeError, RecursionError):
                pass
            else:  # The fast path, for JSON Lines: the line is one whole event.
                self._line += 1
                self._found.append(Delivery(line.rstrip(), f"{self._name}:{self._line}", "file", self._principal))
                return
        self._scan(line)

    def _scan(self, piece: bytes) -> None:
        """Takes a line, or a part of a long one."""
        if not self._mid_line:
            self._line += 1
            self._indent = len(piece) - len(piece.lstrip())
            if self._value and self._value.is_cut_by(piece, self._indent):
                self._finish(self._value)
        self._mid_line = not piece.endswith((b"\n", b"\r"))
        at = 0
        while at < len(piece):
            if (value := self._value) is None:
                at = self._between(piece, at)
                continue
            end, ended = self._extent(value, piece, at)
            value.add(piece[at:end])
            if ended:
                self._finish(value)
            at = end

    def _between(self, piece: bytes, at: int) -> int:
        """Passes over what stands between events, or begins the next."""
        at = _end(_BLANK, piece, at)
        mark = piece[at : at + 1]
        if mark == b"]" and self._array_line:
            self._array_line = 0
        elif not self._array_line and _ARRAY.match(piece, at):
            self._array_line = self._line
        elif mark not in (b"", b","):
            self._value = _PartialEvent(self._line, self._indent)
            self._value.to_end_of_line = mark != b"{" and not self._array_line
            return at
        return at + 1

    def _extent(self, value: _PartialEvent, piece: bytes, at: int) -> tuple[int, bool]:
        """How far the value reaches in this piece, and whether it ends there."""
        if value.size > MAX_EVENT_BYTES and value.line == self._line and not self._array_line:
            value.to_end_of_line = True  # Too large whatever it holds, so its brackets need no counting.
        while at < len(piece) and not value.to_end_of_line:
            if value.in_string:
                rest = _REST_OF_STRING.match(piece, at)
                assert rest
                value.in_string, at = not rest[1], rest.end() if rest[1] else len(piece)
                continue
            at = _end(_UP_TO_BRACKET if value.depth else _UP_TO_COMMA, piece, at)
            mark = piece[at : at + 1]
            if not value.depth and mark in (b",", b"]"):
                return at, True
            at += len(mark)
            if mark == b'"':
                value.in_string = True
            elif mark in (b"{", b"["):
                value.depth += 1
            elif mark:
                value.depth = max(value.depth - 1, 0)
                if not value.depth and self._may_end(piece, at):
                    return at, True
                # Closed, but no new event follows: a stray brace, perhaps. Take the rest of the line too, so that
                # the first part is not mistaken for a whole event.
                value.to_end_of_line = not value.depth and not self._array_line
        if not self._mid_line:
            value.in_string = False  # No string spans lines, so a missing quote spoils only its own line.
        return len(piece), not self._mid_line and (value.to_end_of_line or not value.depth)

    def _may_end(self, piece: bytes, at: int) -> bool:
        return bool(_AFTER_OBJECT.match(piece, at)) or (bool(self._array_line) and piece.startswith((b",", b"]"), at))

    def _finish(self, value: _PartialEvent) -> None:
        whole = (value.size, value.digest.hexdigest()) if value.size > MAX_EVENT_BYTES else None
        body = bytes(value.kept[:KEPT_OF_OVERSIZED] if whole else value.kept)
        self._found.append(Delivery(body, f"{self._name}:{value.line}", "file", self._principal, whole=whole))
        self._value = None


def _end(pattern: re.Pattern[bytes], piece: bytes, at: int) -> int:
    match = pattern.match(piece, at)
    assert match, "each of these patterns also matches an empty string"
    return match.end()
