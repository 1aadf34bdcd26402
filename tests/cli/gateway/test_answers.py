"""How a look-up's answer is read, and how arguments meet a schema."""

import json

import pytest
from mcp import types

from cli.gateway.arguments import ArgumentError, Schema
from cli.gateway.references import UnclearAnswerError, references_in
from cli.gateway.tools_file import ToolsFileError

NO_KNOWN_SIGNS = [
    *({"pageInfo": {"hasNextPage": True}}, {"pagination": {"next": "x"}}, {"links": [{"rel": "next"}]}),
    *({"page": 1, "total_pages": 3}, {"cursor": "abc"}, {"is_last": False}, {"LastEvaluatedKey": {"id": "R-9"}}),
    *({"total": 1}, {"statusCode": 503}, {"timed_out": True}, {"meta": {"errors": ["x"]}}, {"success": 0}),
    *({"message": "Rate limit exceeded"}, {"order": "8"}),
]


def said(*texts, **more):
    return types.CallToolResult(content=[types.TextContent(text=each) for each in texts], **more)


@pytest.mark.parametrize("form", [lambda value: said(json.dumps(value)), lambda value: said(structured_content=value)])
@pytest.mark.parametrize(
    ("answer", "path", "references"),
    [
        ([], None, []),
        (["R-1", 2], None, ["R-1", 2]),
        ({"result": []}, "result", []),
        ([{"id": "R-1"}], "id", ["R-1"]),
        ({"data": {"refunds": [{"bank": {"id": 7}}]}}, "data.refunds.bank.id", [7]),
        ({"refunds": [], "has_more": False, "error": None, "ok": True}, "refunds.id", []),
        ({"object": "list", "data": [], "has_more": False, "url": "/v1/refunds"}, "data.id", []),
        ({"order": "7", "refunds": [], "total": 0, "pageInfo": {"hasNextPage": False}}, "refunds.id", []),
        ({"refunds": [{"id": "R-1"}], "has_more": True}, "refunds.id", ["R-1"]),
    ],
)
def test_a_clear_answer_gives_its_references(form, answer, path, references):
    assert references_in(form(answer), path, {"order": "7"}) == references


def test_the_python_sdks_wrapper_is_taken_off():
    assert references_in(said(structured_content={"result": []}), None, {}) == []
    assert references_in(said(structured_content={"result": '[{"id": 1}]'}), "id", {}) == [1]


@pytest.mark.parametrize(
    "result",
    [
        said(),
        said(""),
        said("No refunds found."),
        said(structured_content={"result": "No refunds found."}),
        said("[]", is_error=True),
        said("[]", "The search timed out."),
        *(
            said(json.dumps(answer))
            for answer in (
                *(None, False, 0, {}, {"refunds": None}, {"refunds": {}}, {"refunds": ""}, {"orders": []}),
                *({"refunds": [each]} for each in ({}, None, {"id": None}, {"id": ""}, {"id": True}, [])),
                *({"refunds": []} | each for each in ({"error": "down"}, {"nextCursor": "2"}, {"has_more": True})),
                *({"refunds": []} | each for each in ({"ok": False}, {"status": "ERROR"}, {"incomplete_results": 1})),
                *({"refunds": []} | each for each in NO_KNOWN_SIGNS),
            )
        ),
    ],
)
def test_any_other_answer_is_neither_absent_nor_found(result):
    with pytest.raises(UnclearAnswerError):
        references_in(result, "refunds.id", {"order": "7"})


def schema(**properties):
    return Schema("tool", {"type": "object", "properties": properties})


def test_a_value_is_written_as_the_schema_wants_it_only_if_it_stays_equal():
    optional = schema(n={"anyOf": [{"type": "integer"}, {"type": "null"}]}, s={"type": "string"}, any={})
    assert optional.checked({"n": "7", "s": 7.0, "any": "7"}) == {"n": 7, "s": "7", "any": "7"}
    for wrong in ("7.5", "1e3", "true", float("nan")):
        with pytest.raises(ArgumentError):
            optional.checked({"n": wrong})


def test_a_default_that_the_schema_refuses_is_left_to_the_server():
    defaults = schema(a={"default": 1}, b={"type": "string", "default": None}, c={"type": "integer", "default": ""})
    assert defaults.with_defaults({}, ["a"]) == {"a": 1}


def test_a_pattern_that_python_cannot_read_is_left_to_the_server():
    patterns = schema(name={"pattern": r"^\p{L}+$"}, code={"pattern": "^[A-Z]+$"})
    assert patterns.checked({"name": "Zoë"}) == {"name": "Zoë"}
    with pytest.raises(ArgumentError, match="code"):
        patterns.checked({"code": "x"})


def test_a_schema_is_never_fetched_and_a_broken_one_is_named(tmp_path):
    (elsewhere := tmp_path / "schema.json").write_text("{}")
    with pytest.raises(ArgumentError, match="cannot be checked"):
        schema(a={"$ref": elsewhere.as_uri()}).checked({"a": 1})
    with pytest.raises(ToolsFileError, match="input schema for 'tool' is not valid"):
        schema(a={"type": "text"})
