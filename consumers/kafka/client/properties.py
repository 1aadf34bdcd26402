"""How to connect: a client properties file, in Java's or librdkafka's words, overridden by the environment."""

import re
import ssl
from collections.abc import Callable, Mapping
from typing import Any

from consumers.kafka.client.properties_file import JAAS, KEYS, read_file, variable_for
from ledger.errors import LedgerError

PROTOCOLS = ("PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL")
MECHANISMS = ("PLAIN", "SCRAM-SHA-256", "SCRAM-SHA-512")
_BROKER = re.compile(r"(\[[0-9a-fA-F:.]+\]|[\w-]{1,63}(?:\.[\w-]{1,63})*\.?)(?::([0-9]{1,5}))?", re.ASCII)
_JAAS_OPTION = re.compile(r"""\b(\w+)\s*=\s*(?:(["'])((?:\\.|(?!\2)[^\\])*)\2|([^\s;]+))""")
_JAAS_ESCAPE = re.compile(r"""\\([\\"'])""")


def read_properties(
    path: str | None, environment: Mapping[str, str], warn: Callable[[str], None] = lambda _: None
) -> dict[str, str]:
    """`sasl.password` is RLEDGER_KAFKA_SASL_PASSWORD in the environment, and so on."""
    overrides = {key: value for key in KEYS if (value := environment.get(variable_for(key)))}
    return (read_file(path, overrides, warn) if path else {}) | overrides


def client_options(brokers: str | None, properties: Mapping[str, str]) -> dict[str, Any]:
    """The arguments that all of kafka-python's clients take."""
    protocol = _one_of(properties, "security.protocol", PROTOCOLS)
    options: dict[str, Any] = {
        "bootstrap_servers": _brokers(brokers or properties.get("bootstrap.servers", "")),
        "client_id": properties.get("client.id", "rledger"),
        "security_protocol": protocol,
    }
    if "request.timeout.ms" in properties:
        options["request_timeout_ms"] = _milliseconds(properties, "request.timeout.ms", 10_000)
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
    return _milliseconds(properties, "session.timeout.ms", 6_000)


def _milliseconds(properties: Mapping[str, str], key: str, default: int) -> int:
    stated = properties.get(key) or str(default)
    if not re.fullmatch(r"[0-9]{3,10}", stated) or not 100 <= int(stated) < 2**31:
        raise LedgerError(f"Kafka's {key} is {_printable(stated)}; give at least 100 milliseconds, such as {default}")
    return int(stated)


def _printable(value: str) -> str:
    """Only a single word is quoted in an error. More may be several settings on one line, a password among them."""
    return repr(value) if re.fullmatch(r"[\w.,-]{0,30}", value) else "not a single word"


def _brokers(text: str) -> list[str]:
    brokers = text.replace(",", " ").split()
    if not brokers:
        raise LedgerError("no Kafka broker is named; give --kafka HOST:PORT before the command, or set RLEDGER_KAFKA")
    # Java's clients take a listener's name in front, so it is often pasted along.
    brokers = [re.sub(r"^\w+://", "", broker) for broker in brokers]
    for number, broker in enumerate(brokers, 1):
        if not (match := _BROKER.fullmatch(broker)) or not 0 < int(match[2] or 9092) < 65536:
            # The message does not quote it, because it may contain a password.
            raise LedgerError(f"Kafka broker {number} of {len(brokers)} is not HOST:PORT, such as localhost:9092")
    return brokers


def _one_of(properties: Mapping[str, str], key: str, choices: tuple[str, ...]) -> str:
    value = properties.get(key, choices[0]).upper()
    if value not in choices:
        raise LedgerError(f"Kafka's {key} is {_printable(properties[key])}; it must be one of {', '.join(choices)}")
    return value


def _jaas_option(config: str, name: str) -> str:
    """Undoes JAAS's own escapes inside quotes. Those of the properties file have been undone already."""
    options = {each: (quoted, bare) for each, _, quoted, bare in _JAAS_OPTION.findall(config)}
    quoted, bare = options.get(name, ("", ""))
    if "\\" in _JAAS_ESCAPE.sub("", quoted) or bare.startswith(("'", '"')):
        raise LedgerError(
            f"the {name} in {JAAS} has a lone backslash, which JAAS drops, or lacks its closing quote; write a "
            f"backslash four times in a file and twice in the environment, or set {variable_for(f'sasl.{name}')}"
        )
    return str(_JAAS_ESCAPE.sub(r"\1", quoted) or bare)


def _sasl(properties: Mapping[str, str]) -> dict[str, str]:
    options = {"sasl_mechanism": _one_of(properties, "sasl.mechanism", MECHANISMS)}
    for name in ("username", "password"):
        if not (value := properties.get(f"sasl.{name}") or _jaas_option(properties.get(JAAS, ""), name)):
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
        named = (path or "").partition("=")[0]  # Cut off any other setting on that line, which may be a password.
        raise LedgerError(f"cannot load {named} for TLS ({error}); certificates and keys must be PEM files") from None
    algorithm = properties.get("ssl.endpoint.identification.algorithm", "https")
    context.check_hostname = algorithm.lower() not in ("", "none")
    return context
