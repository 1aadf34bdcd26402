"""How to connect: a client properties file, in Java's or librdkafka's words, overridden by the environment."""

import re
import ssl
from collections.abc import Mapping
from typing import Any

import javaproperties

from ledger.errors import LedgerError

PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
KEYS = (
    *("bootstrap.servers", "client.id", "security.protocol", "session.timeout.ms"),
    *("sasl.mechanism", "sasl.username", "sasl.password", "sasl.jaas.config"),
    *("ssl.ca.location", "ssl.certificate.location", "ssl.key.location", "ssl.key.password"),
    *("ssl.endpoint.identification.algorithm", "ssl.truststore.type", "ssl.keystore.type"),
)
_LONGEST_FILE = 1024 * 1024
_SYNONYMS = {
    "metadata.broker.list": "bootstrap.servers",
    "sasl.mechanisms": "sasl.mechanism",
    "ssl.truststore.location": "ssl.ca.location",
    "ssl.keystore.location": "ssl.certificate.location",
}
_BROKER = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w-]{1,63}(?:\.[\w-]{1,63})*\.?)(?::([0-9]{1,5}))?", re.ASCII)
_JAAS_OPTION = re.compile(r"""(\w+)\s*=\s*(?:(["'])((?:\\.|(?!\2).)*)\2|([^\s;]+))""")


def read_properties(path: str | None, environment: Mapping[str, str]) -> dict[str, str]:
    """`sasl.password` is RLEDGER_KAFKA_SASL_PASSWORD in the environment, and so on."""
    properties = _read_file(path) if path else {}
    for key in KEYS:
        if value := environment.get("RLEDGER_KAFKA_" + key.upper().replace(".", "_")):
            properties[key] = value
    return properties


def _read_file(path: str) -> dict[str, str]:
    try:
        with open(path, encoding="utf-8-sig") as file:
            text = file.read(_LONGEST_FILE + 1)
        if len(text) > _LONGEST_FILE:
            raise LedgerError(f"{path} has more than {_LONGEST_FILE:,} characters, so it is no properties file")
        stated = javaproperties.loads(text)
    except OSError as error:
        raise LedgerError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise LedgerError(f"{path} is not UTF-8; save it in that encoding") from None
    except javaproperties.InvalidUEscapeError:
        raise LedgerError(f"{path} has a bad \\u escape; write each backslash twice") from None
    properties = {_SYNONYMS.get(key.lower(), key.lower()): value.strip() for key, value in stated.items()}
    for key in properties:
        # A shared file has tuning that is not for us. A security setting that we passed over would mislead.
        if key.startswith(("ssl.", "sasl.", "security.")) and key not in KEYS:
            raise LedgerError(f"{path}: {key!r} is not supported; docs/kafka.md lists the keys, and TLS files are PEM")
    if properties.keys().isdisjoint(KEYS):
        raise LedgerError(f"{path} sets no Kafka client property; it should be UTF-8 lines of key=value")
    return properties


def client_options(brokers: str | None, properties: Mapping[str, str]) -> dict[str, Any]:
    """The arguments that all of kafka-python's clients take."""
    protocol = _one_of(properties, "security.protocol", PROTOCOLS)
    options: dict[str, Any] = {
        "bootstrap_servers": _brokers(brokers or properties.get("bootstrap.servers", "")),
        "client_id": properties.get("client.id", "rledger"),
        "security_protocol": protocol,
    }
    for layer in ("SASL", "SSL"):
        if layer not in protocol and (stray := [key for key in properties if key.startswith(f"{layer.lower()}.")]):
            raise LedgerError(f"Kafka's {stray[0]} is set, but security.protocol is {protocol}, which has no {layer}")
    if "SASL" in protocol:
        options |= _sasl(properties)
    if "SSL" in protocol:
        options["ssl_context"] = _tls(properties)
    return options


def session_timeout(properties: Mapping[str, str]) -> int:
    """How long a dead consumer keeps its partitions. The default is the least that brokers allow by default."""
    stated = properties.get("session.timeout.ms", "6000")
    if not re.fullmatch(r"[0-9]{3,7}", stated):
        raise LedgerError(f"Kafka's session.timeout.ms is {stated!r}; give milliseconds, such as 6000")
    return int(stated)


def _brokers(text: str) -> list[str]:
    brokers = text.replace(",", " ").split()
    if not brokers:
        raise LedgerError("no Kafka broker is named; give --kafka HOST:PORT before the command, or set RLEDGER_KAFKA")
    # Java's clients take a listener's name in front, so it is often pasted along.
    brokers = [re.sub(r"^\w+://", "", broker) for broker in brokers]
    for number, broker in enumerate(brokers, 1):
        if not (match := _BROKER.fullmatch(broker)) or not 0 < int(match[2] or 9092) < 65536:
            # What is wrong with it may be that it holds a password, so it is not repeated.
            raise LedgerError(f"Kafka broker {number} of {len(brokers)} is not HOST:PORT, such as localhost:9092")
    return brokers


def _one_of(properties: Mapping[str, str], key: str, choices: tuple[str, ...]) -> str:
    value = properties.get(key, choices[0]).upper()
    if value not in choices:
        raise LedgerError(f"Kafka's {key} is {properties[key]!r}; it must be one of {', '.join(choices)}")
    return value


def _sasl(properties: Mapping[str, str]) -> dict[str, str]:
    jaas = {
        name: re.sub(r"\\(.)", r"\1", quoted) or bare
        for name, _, quoted, bare in _JAAS_OPTION.findall(properties.get("sasl.jaas.config", ""))
    }
    options = {"sasl_mechanism": _one_of(properties, "sasl.mechanism", MECHANISMS)}
    for name in ("username", "password"):
        if not (value := properties.get(f"sasl.{name}") or jaas.get(name)):
            raise LedgerError(f"SASL needs sasl.{name} in --kafka-config, or RLEDGER_KAFKA_SASL_{name.upper()}")
        options[f"sasl_plain_{name}"] = value
    return options


def _tls(properties: Mapping[str, str]) -> ssl.SSLContext:
    path = properties.get("ssl.ca.location")
    try:
        context = ssl.create_default_context(cafile=path)
        if path := properties.get("ssl.certificate.location"):
            # With no password at all, OpenSSL would stop to ask for one.
            context.load_cert_chain(path, properties.get("ssl.key.location"), properties.get("ssl.key.password", ""))
    except (OSError, ValueError) as error:
        raise LedgerError(f"cannot load {path} for TLS ({error}); certificates and keys must be PEM files") from None
    context.check_hostname = properties.get("ssl.endpoint.identification.algorithm", "https").lower() not in (
        "",
        "none",
    )
    return context
