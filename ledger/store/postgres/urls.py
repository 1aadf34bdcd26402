"""Reads a PostgreSQL store's URL, and gives it a name that contains no password."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import quote, urlencode

import psycopg
from psycopg import pq
from psycopg.conninfo import conninfo_to_dict

from ledger.errors import StoreError


def read_url(url: str) -> dict[str, Any]:
    stated: dict[str, Any] | None = None
    with suppress(psycopg.Error, UnicodeError):  # libpq's message would quote the password.
        stated = conninfo_to_dict(url)
    if stated is None or _has_spilt_password(url, stated):
        raise StoreError(
            "the store's URL cannot be read; write postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE,"
            " with libpq's options, and percent-encode any @ / % & or space in the password"
        )
    return stated


def _has_spilt_password(url: str, stated: dict[str, Any]) -> bool:
    """An unescaped @ or / ends a password early. libpq takes the rest for a host, port or database, which we print."""
    user, after_user = re.split(r"(?<=@)|(?=/)|$", url.partition("://")[2], maxsplit=1)
    if user.endswith("@") and re.search(r"[?&]\w*password=", user):  # As in host?password=a@b, with no / before the ?
        return True
    return "@" in after_user.partition("?")[0] or not re.fullmatch(r"[\d,]*", stated.get("port", ""))


def name_of(stated: dict[str, Any]) -> str:
    """A URL of the same store, reached in the same way, without its secrets."""
    hidden = {each.keyword.decode() for each in pq.Conninfo.get_defaults() if each.dispchar}
    shown = {key: value for key, value in stated.items() if key not in hidden}
    user = f"{quote(shown.pop('user'), safe='')}@" if "user" in shown else ""
    place = ""
    # A socket's folder, an IPv6 address and a list of hosts stay options.
    if re.fullmatch(r"[\w.-]+", shown.get("host", ""), re.ASCII) and "," not in shown.get("port", ""):
        place = shown.pop("host") + (f":{shown.pop('port')}" if "port" in shown else "")
    database = quote(shown.pop("dbname", ""), safe="")
    options = urlencode(shown, safe="/:,", quote_via=quote)
    return f"postgresql://{user}{place}/{database}{options and '?'}{options}"
