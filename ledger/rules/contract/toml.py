"""Reads TOML, and refuses input that would exhaust the parser's memory or stack."""

import re
import tomllib
from typing import Any

# tomllib's time and memory grow with the square of a key's parts: 60 KB of "a.a.a" take more than a gigabyte.
_ENDLESS_KEY = re.compile(r"""(?:^|[\[{,])(?:[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+\.){64}""", re.M)


class NotUtf8Error(ValueError):
    """The message names the line, and says what to do."""


def text_of_file(content: bytes) -> str:
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise NotUtf8Error(f"line {line} is not UTF-8; save the file as UTF-8, not UTF-16 or ANSI") from None


def from_toml(text: str) -> dict[str, Any]:
    """Raises `ValueError`."""
    if _ENDLESS_KEY.search(text):
        raise ValueError("a key has more than 64 parts")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
