"""The public surface, one fact a line. `python -m tests.released.listing` adds new facts to the lists in surface/."""

import inspect
import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import get_args

import click
import msgspec
from msgspec import inspect as types

import rledger
from ledger.rules.contract.parse import SECTIONS
from ledger.rules.events.decode import Envelope
from ledger.rules.events.types import TYPES
from projections.opening import open_ledger
from tests.docs.generated import contexts
from tests.released import printed
from tests.servers import KafkaBroker, NotInstalled
from tests.serving import serving

LISTS = Path(__file__).with_name("surface")
_MADE_BY_THE_LEDGER = (rledger.Action, rledger.AsyncAction)


def python(_):
    for name in rledger.__all__:
        kind = getattr(rledger, name)
        yield name
        yield from (f"{name} is an {base.__name__}" for base in kind.__mro__[1:] if issubclass(base, Exception))
        if inspect.isfunction(kind.__init__) and kind not in _MADE_BY_THE_LEDGER:
            yield from _signature(name, kind.__init__)
        for member, value in inspect.getmembers(kind):
            if inspect.isfunction(value) and not member.startswith("_"):
                yield from _signature(f"{name}.{member}", value)
            elif member in ("__enter__", "__aenter__") or (isinstance(value, property) and not member.startswith("_")):
                yield f"{name}.{member}"
        yield from (f"{name}.{field}" for field in getattr(kind, "__dataclass_fields__", ()))
    verdict = rledger.Verdict(state="", reason="", next="", step=None, not_before=None, why="")
    for raised in (rledger.Halted("A", verdict), rledger.Failed()):
        yield from (f"{type(raised).__name__}.{name}" for name in vars(raised))


def _signature(name, function):
    yield f"{name}(){' async' * inspect.iscoroutinefunction(function)}"
    for place, each in enumerate(list(inspect.signature(function).parameters.values())[1:], 1):
        if each.kind is each.VAR_KEYWORD:
            (details,) = get_args(each.annotation)
            yield from (f"{name}({detail}) by keyword" for detail in details.__annotations__)
            continue
        default = "" if each.default is each.empty else f"={each.default!r}"
        yield f"{name}({each.name}{default}) {'by keyword' if each.kind is each.KEYWORD_ONLY else f'at {place}'}"


def commands(_):
    for context in contexts():
        yield (path := context.command_path)
        arguments = [each for each in context.command.params if isinstance(each, click.Argument)]
        for each in context.command.params:
            for word in [f"<{arguments.index(each) + 1}>"] if each in arguments else each.opts + each.secondary_opts:
                yield f"{path} {word}{' required' * each.required}"
                yield from (f"{path} {word} {choice}" for choice in getattr(each.type, "choices", ()))
                if each.envvar:
                    yield f"{path} {word} ${each.envvar}"


def events(_):
    yield from _fields("envelope", Envelope)
    for name, kind in TYPES.items():
        yield name
        yield from _fields(name, kind)


def stored(_):
    """Stored records and contracts are read with these types, so none of them may narrow."""
    _, definitions = msgspec.json.schema_components([Envelope, *TYPES.values(), *SECTIONS.values()])
    for name, definition in definitions.items():
        for field, schema in definition["properties"].items():
            yield from _accepted(f"{name}.{field}", schema)


def _accepted(path, schema):
    for inner in schema.get("anyOf", ()):
        yield from _accepted(path, inner)
    if isinstance(inner := schema.get("items"), dict):
        yield from _accepted(f"{path}[]", inner)
    # The words of an `enum` are listed with the events and the contract.
    bounds = {key: value for key, value in schema.items() if key not in ("anyOf", "items", "enum", "default")}
    if bounds:
        yield f"{path} {msgspec.json.encode(bounds, order='sorted').decode()}"


def contract(_):
    for name, kind in SECTIONS.items():
        yield from _fields(name, kind)


def _fields(path, kind):
    yield from _inside(f"{path} ", types.type_info(kind))


def _inside(path, kind):
    for field in getattr(kind, "fields", ()):
        default = "" if field.default in (msgspec.NODEFAULT, None) else f" = {_json(field.default)}"
        yield f"{path}{field.encode_name}{' required' if field.required else default}"
        yield from _inside(f"{path}{field.encode_name}.", field.type)
    yield from (f"{path.rstrip('.')} may be {word}" for word in getattr(kind, "values", ()))
    for inner in getattr(kind, "types", ()) or filter(None, [getattr(kind, "item_type", None)]):
        yield from _inside(path, inner)


def _json(value):
    return msgspec.json.encode(value).decode()


def http(folder):
    with serving(shutil.copyfile(printed.STORE / "sqlite.db", folder / "http.db")) as server:
        client = server.client("ops", "read")
        document = client.get("/openapi.json").json()
        yield from re.findall(r"(?m)^# (TYPE .*)", client.get("/metrics").text)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            yield (route := f"{method.upper()} {path}")
            yield from (f"{route} scope {each['token'][0]}" for each in operation.get("security", ()))
            for each in operation.get("parameters", ()):
                yield f"{route} ?{each['name']}{' required' * each['required']}"
            for media, body in operation.get("requestBody", {}).get("content", {}).items():
                yield f"{route} takes {media}"
                if path != "/v1/events":  # Events have a list of their own.
                    yield from _members(f"{route} takes ", body["schema"], document)
            for body in operation["responses"]["200"]["content"].values():
                yield from _members(f"{route} gives ", body["schema"], document)
    yield from _members("a problem has ", document["components"]["schemas"]["Problem"], document)


def _members(path, schema, document):
    if "$ref" in schema:
        schema = document["components"]["schemas"][schema["$ref"].rpartition("/")[2]]
    for name, member in schema.get("properties", {}).items():
        yield f"{path}{name}{' required' * (' takes ' in path and name in schema.get('required', ()))}"
        if name != "packet":  # It is what /v1/case gives.
            yield from _members(f"{path}{name}.", member, document)
    for inner in (*schema.get("oneOf", ()), *schema.get("anyOf", ()), *filter(None, [schema.get("items")])):
        yield from _members(path, inner, document)


def views(folder):
    open_ledger(str(folder / "views.db"), create=True).close()
    with closing(sqlite3.connect(folder / "views.db")) as database:
        for (view,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'view'").fetchall():
            for place, (column, *_) in enumerate(database.execute(f"SELECT * FROM {view}").description, 1):
                yield f"{view} {place:02} {column}"


PARTS = {each.__name__: each for each in (python, commands, printed.output, events, stored, contract, http, views)}


def pinned(name):
    return set((LISTS / f"{name}.txt").read_text("utf-8").splitlines())


def _add(name, facts):
    """Nothing is dropped, so that a removal goes on failing until someone deletes its line."""
    file = LISTS / f"{name}.txt"
    file.touch()
    file.write_text("".join(f"{line}\n" for line in sorted({*pinned(name), *facts})), "utf-8")


if __name__ == "__main__":
    LISTS.mkdir(exist_ok=True)
    with TemporaryDirectory() as scratch:
        for name, part in PARTS.items():
            _add(name, part(Path(scratch)))
        try:
            with KafkaBroker() as broker:
                _add("kafka", printed.over_kafka(Path(scratch), broker, "surface"))
        except NotInstalled as missing:
            print(f"kafka.txt is left as it is: {missing}")
