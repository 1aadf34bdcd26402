"""Reads a client properties file. To Java a backslash starts an escape, and to librdkafka it is a character.

A file does not say which of the two it was written for. So we guess for each value, and warn or refuse when unsure.
No message quotes a value, because any line may contain a password.
"""

import re
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

import javaproperties

from ledger.errors import LedgerError

JAAS = "sasl.jaas.config"
KEYS = (
    *("bootstrap.servers", "client.id", "security.protocol", "session.timeout.ms", "request.timeout.ms"),
    *("sasl.mechanism", "sasl.username", "sasl.password", JAAS),
    *("ssl.ca.location", "ssl.certificate.location", "ssl.key.location", "ssl.key.password"),
    *("ssl.endpoint.identification.algorithm", "ssl.truststore.type", "ssl.keystore.type"),
)
_SYNONYMS = {
    "metadata.broker.list": "bootstrap.servers",
    "sasl.mechanisms": "sasl.mechanism",
    "ssl.truststore.location": "ssl.ca.location",
    "ssl.keystore.location": "ssl.certificate.location",
}
_ONLY_JAVA_HAS = (JAAS, "ssl.truststore.location", "ssl.truststore.type", "ssl.keystore.location", "ssl.keystore.type")
_SECURITY = ("ssl.", "sasl.", "security.")
_LONGEST_FILE = 1024 * 1024

# Java also knows \t, \n, \r and \f, but no setting has such a character: C:\temp\new.pem is a path.
_JAVA_ESCAPE = re.compile(r"""\\(?:[\\:=#! "']|u[0-9a-fA-F]{4})""")
_UNLESS_IT_CONTINUES_A_LINE = re.compile(r"\\\\|\\(?!$)", re.MULTILINE)
_SETTING = re.compile(r"\s*(?:[a-z]+(?:\.\w+)+\s*=|(?:ssl|sasl|security)\.[a-z.]+[:\s]\s*[^\s0-9])", re.IGNORECASE)


class _Entry(NamedTuple):
    where: str
    stated_key: str
    written: str
    """The value with all its backslashes, but for those that join lines."""

    @property
    def key(self) -> str:
        return _SYNONYMS.get(self.stated_key, self.stated_key)


def variable_for(key: str) -> str:
    return "RLEDGER_KAFKA_" + key.upper().replace(".", "_")


def read_file(path: str, overridden: Collection[str], warn: Callable[[str], None]) -> dict[str, str]:
    """The values of `KEYS`, except for those that are `overridden` anyway."""
    entries = {entry.key: entry for entry in _entries(_text(path), path)}
    for key, entry in entries.items():
        # Other clients' tuning keys are ignored. A security key is not, since the user would believe it in force.
        if key.startswith(_SECURITY) and key not in KEYS:
            raise LedgerError(
                f"{entry.where}: {_printable(key)} is not supported; "
                "docs/kafka.md lists the keys, and TLS files are PEM"
            )
    if entries.keys().isdisjoint(KEYS):
        raise LedgerError(f"{path} sets no Kafka client property; it should be UTF-8 lines of key=value")
    for_java = any(entry.stated_key in _ONLY_JAVA_HAS for entry in entries.values())
    wanted = (entry for key, entry in entries.items() if key in KEYS and key not in overridden)
    return {entry.key: _value(entry, for_java, warn) for entry in wanted}


def _text(path: str) -> str:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_LONGEST_FILE + 1)
    except OSError as error:
        raise LedgerError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LedgerError(f"{path} is not UTF-8; save it in that encoding") from None
    if len(text) > _LONGEST_FILE:
        raise LedgerError(f"{path} has more than {_LONGEST_FILE:,} characters, so it is no properties file")
    return text


def _entries(text: str, path: str) -> Iterator[_Entry]:
    # We double the backslashes and the parser halves them, so each value comes out as it was written.
    doubled, line = _UNLESS_IT_CONTINUES_A_LINE.sub(lambda match: match[0] * 2, text), 1
    for element in javaproperties.parse(doubled):
        if isinstance(element, javaproperties.KeyValue):
            entry = _Entry(f"{path}, line {line}", element.key.strip().lower(), element.value.strip())
            _check_joined_lines(entry, element.source)
            yield entry
        line += element.source.count("\n")


def _check_joined_lines(entry: _Entry, source: str) -> None:
    """A password or a folder that ends in a backslash would lose it, and swallow the next line."""
    joined = source.removesuffix("\n").split("\n")[1:]
    leads_nowhere = any(not line.strip() or line.lstrip().startswith("#") for line in joined)
    leads_nowhere |= javaproperties.KeyValue("", "", source).source_stripped != source.rstrip("\n")
    if any(map(_SETTING.match, joined)) or (leads_nowhere and entry.key in KEYS and entry.key != JAAS):
        raise LedgerError(
            f"{entry.where} ends in a backslash, which joins it to the next line for Java but not for librdkafka; "
            "remove it, or write it twice if it is part of the value"
        )


def _value(entry: _Entry, for_java: bool, warn: Callable[[str], None]) -> str:
    key, written = entry.key, entry.written
    if len(written) > 1 and written[0] == written[-1] and written[0] in "\"'":
        warn(f"Warning: {entry.where}: the quotes count as part of {key}. Remove them unless they are.")
    if "\\" not in written:
        return written
    to_be_sure = f"set {variable_for(key)}, which is taken as it is"
    if "\\" in _JAVA_ESCAPE.sub("", written):
        if (for_java or key == JAAS) and not key.endswith(".location"):
            raise LedgerError(
                f"{entry.where}: {key} has a lone backslash, which Java drops or takes for an escape; "
                f"write a backslash {'four times' if key == JAAS else 'twice'}, or {to_be_sure}"
            )
        return written
    if not for_java and key != "bootstrap.servers":
        warn(
            f"Warning: {entry.where}: the backslashes in {key} are read as Java's escapes, where librdkafka would "
            f"keep them all. To be sure of the value, {to_be_sure}."
        )
    return javaproperties.unescape(written)


def _printable(key: str) -> str:
    """If a line lacks its =, the password becomes part of the key. Such a key is not quoted."""
    return repr(key) if re.fullmatch(r"[a-z0-9._]+", key) and not re.search("(password|secret).", key) else "this key"
