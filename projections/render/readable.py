"""Times, payloads and the ledger's sentences, as HTML that is easy to read. Users' text stays text."""

import re
from datetime import datetime
from itertools import islice
from os.path import commonprefix
from typing import Any

from markupsafe import Markup, escape

from ledger.rules.choices import CHOICES
from ledger.rules.events.times import TICK, in_utc, parse_time, stamp
from ledger.rules.events.values import to_json
from projections.case.words.titles import choice_title

# Controls, and the marks that hide or reorder text: with one of those, a payload could be made to read as another.
_INVISIBLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200b\u200e\u200f\u2028-\u202e\u2060\u2066-\u2069\ufeff\ud800-\udfff]"
)
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# Quoted text comes first, so that a name which looks like a time stays as it is.
_TO_RETELL = re.compile(
    r"""(?<!\w)'(?P<name>[^']{1,300})'(?!\w)|"[^"]{0,300}"|“[^“”]*”|`(?P<code>[^`]{1,80})`"""
    r"|(?<![^\s(])(?P<time>\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,6})?Z)(?![\w-])"
)
_LOOKS_LIKE_NO_TEXT = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?|true|false")
_DEEPEST = 3  # Tables within tables. Below that, a value is shown as JSON.


def visible(value: Any) -> Any:
    """Spells out the characters that cannot be seen."""
    if type(value) is not str:
        return value
    return _INVISIBLE.sub(lambda match: ascii(match[0])[1:-1], value)


def shortened(text: str, most: int = 300) -> str:
    return text if len(text) <= most else f"{text[:most]}… ({len(text) - most:,} more characters)"


def time_html(time: datetime, earliest: bool = False, seconds: bool = False) -> Markup:
    """In UTC and to the minute, until `console.js` makes it local.

    `earliest` marks a time from which something is allowed. It is rounded up, and keeps its seconds.
    """
    exact = in_utc(time)
    shown = exact + TICK * (-exact.microsecond % 1_000_000) if earliest else exact
    seconds = seconds or (earliest and shown.second > 0)
    clock = f"{shown:%H:%M:%S}" if seconds else f"{shown:%H:%M}"
    # The `tabindex` lets a tap show the exact time, and adds no stop for the keyboard.
    day = f"{shown.day} {_MONTHS[shown.month - 1]} {shown.year}"
    return Markup(
        f'<time datetime="{stamp(exact)}" title="{stamp(exact)}" tabindex="-1" '
        f'data-shown="{shown:%Y-%m-%d}T{clock}Z">{day}, {clock} UTC</time>'
    )


def told(sentence: str) -> Markup:
    """One of the ledger's sentences, with readable times, and with choices under their titles."""
    text, parts, end = visible(shortened(sentence, 2000)), [], 0
    for match in _TO_RETELL.finditer(text):
        parts += [text[end : match.start()], _retold(match)]
        end = match.end()
    return Markup().join([*parts, text[end:]])


def _retold(match: re.Match[str]) -> str:
    if match["name"]:
        return f"“{match['name']}”"
    if code := match["code"]:
        return f"“{choice_title(code)}”" if code in CHOICES else Markup("<code>{}</code>").format(code)
    try:
        return time_html(parse_time(match["time"]), earliest=True) if match["time"] else match[0]
    except ValueError:
        return match[0]


def difference_html(value: Any, other: Any) -> Markup:
    """As `payload_html`, for a value that is shown beside another. A long text begins near where the two part."""
    if isinstance(value, str) and isinstance(other, str):
        alike = len(commonprefix([value, other]))  # noqa: RUF071 (they are texts, not paths)
        value = f"… {value[alike - 40 :]}" if alike > 200 else value
    return payload_html(value, 10)


def payload_html(value: Any, rows: int = 40) -> Markup:
    """Any JSON value, as a table of at most `rows` rows in all. It says how much it leaves out."""
    return _Payload(rows).html(value, 0)


class _Payload:
    def __init__(self, rows: int) -> None:
        self.rows_left = rows
        self.characters_left = rows * 200

    def html(self, value: Any, depth: int) -> Markup:
        if value is None or value in ("", [], {}):
            return Markup('<span class="case-quiet">{}</span>').format("no value" if value is None else "empty")
        if isinstance(value, dict | list | tuple) and depth < _DEEPEST:
            return self._table(value, depth)
        if not isinstance(value, str):
            return self._text(to_json(value).decode())
        kind = Markup(' <small class="case-quiet">(text)</small>') if _LOOKS_LIKE_NO_TEXT.fullmatch(value) else ""
        return self._text(value) + kind

    def _table(self, value: Any, depth: int) -> Markup:
        rows = []
        for name, member in islice(value.items() if isinstance(value, dict) else enumerate(value, 1), self.rows_left):
            if self.rows_left <= 0:
                break
            self.rows_left -= 1
            heading = escape(visible(shortened(str(name), 80)))
            rows.append(f'<tr><th scope="row">{heading}</th><td>{self.html(member, depth + 1)}</td></tr>')
        if left_out := len(value) - len(rows):
            rows.append(f'<tr><td colspan="2" class="case-quiet">{left_out:,} more not shown</td></tr>')
        return Markup(f'<table class="payload">{"".join(rows)}</table>')

    def _text(self, text: str) -> Markup:
        # One long value, such as the body of an email, is worth reading. Many would make the page too large.
        most = max(80, self.characters_left // 2)
        html = Markup('<span class="case-text">{}</span>').format(visible(shortened(text, most)))
        self.characters_left -= len(html)
        return html
