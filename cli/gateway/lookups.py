"""A look-up tool as a readback: what it is asked. `references` reads its answer."""

import re
from collections.abc import Iterator
from typing import Any

from cli.gateway.arguments import Schema
from cli.gateway.references import references_in
from cli.gateway.server.upstream import Upstream
from cli.gateway.tools_file import Entry, ToolsFileError
from rledger._values import Payload

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")


class LookUp:
    def __init__(self, upstream: Upstream, place: str, entry: Entry, guarded: Schema) -> None:
        assert entry.readback and entry.identity
        self._upstream, self._key, self._timeout = upstream, entry.key, entry.timeout
        self._tool, self._path = entry.readback.tool, entry.readback.references
        self._schema, self._identity = Schema(self._tool, upstream.tools[self._tool].input_schema), entry.identity
        by_name = {name: f"{{{name}}}" for name in (*entry.identity, entry.key) if name in self._schema.properties}
        self._template = by_name if entry.readback.arguments is None else entry.readback.arguments
        if problem := next(self._problems(guarded), None):
            raise ToolsFileError(f"{place}.arguments: {problem}")

    async def __call__(self, payload: Payload, key: str) -> list[str | int]:
        """Whatever this raises is recorded as `inconclusive`."""
        sent = payload | ({self._key: key} if self._key else {})
        arguments = self._schema.checked(_filled(self._template, sent))
        return references_in(await self._upstream.call(self._tool, arguments, self._timeout), self._path, arguments)

    def _problems(self, guarded: Schema) -> Iterator[str]:
        """Each of these would make the search miss the effect, or find another action's."""
        for name in (name for name in self._template if name not in self._schema.properties):
            yield f"{self._tool!r} has no argument {name!r} ({', '.join(self._schema.properties) or 'it has none'})"
        for name in (name for name in self._schema.required if name not in self._template):
            yield f'{self._tool!r} needs {name!r}; give it a value, or an argument of the call as "{{NAME}}"'
        used = set()
        for value in _values_in(self._template):
            if not isinstance(value, str | int | float):
                yield f"{value} is no JSON value; put it in quotes"
            elif named := _name_in(value):
                used.add(named)
            elif _PLACEHOLDER.search(str(value)):
                yield f'{value!r} has text around a name in braces, which must be the whole value, as in "{{order}}"'
        for name in sorted(used - guarded.properties.keys()):
            yield f"{{{name}}} is no argument of the call ({', '.join(guarded.properties)})"
        if self._key not in used and not used.issuperset(self._identity):
            needed = " and ".join(f'"{{{name}}}"' for name in self._identity)
            by_key = f', or "{{{self._key}}}"' if self._key else ""
            yield f"{self._tool!r} must be given {needed}{by_key}; otherwise it may find another action's effect"


def _name_in(value: Any) -> str | None:
    match = _PLACEHOLDER.fullmatch(value) if isinstance(value, str) else None
    return match[1] if match else None


def _values_in(template: Any) -> Iterator[Any]:
    if isinstance(template, dict | list):
        for each in template.values() if isinstance(template, dict) else template:
            yield from _values_in(each)
    else:
        yield template


def _filled(template: Any, sent: Payload) -> Any:
    """An optional argument that the call did not have is left out of the search too."""

    def is_known(value: Any) -> bool:
        return (name := _name_in(value)) is None or name in sent

    if isinstance(template, dict):
        return {name: _filled(each, sent) for name, each in template.items() if is_known(each)}
    if isinstance(template, list):
        return [_filled(each, sent) for each in template if is_known(each)]
    return sent[name] if (name := _name_in(template)) else template
