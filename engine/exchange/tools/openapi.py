"""Reads the operations of a Swagger 2.0 or OpenAPI 3.0 to 3.2 document."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skilllog.dsl import BadInput

from .model import MAX_TOOLS, Data, Tool, ToolSet, is_true, mapping, one_line, prose
from .references import Node, References
from .schemas import Schemas, slot_name, wanted_words

_EFFECTS = {
    **dict.fromkeys(("get", "head", "options", "trace", "query"), "read-only"),
    **dict.fromkeys(("post", "put", "patch"), "writing"),
    "delete": "destructive",
}
_DELETING_NAME = re.compile(r"(?i:delete|destroy|purge)(?![a-z])")
_DELETING_PATH = re.compile(r"[/.:](?:delete|destroy|purge)/?$")
# Where a parameter goes, by its `in`. A whole place has one schema for all of its fields.
_PLACES = {"path": "path", "query": "query", "header": "header", "cookie": "cookie", "formData": "body"}
_WHOLE_PLACES = {"body": "body", "querystring": "query"}
# The specification has parameters with these names ignored.
_RESERVED_HEADERS = ("accept", "content-type", "authorization")
_FORMAT_SUFFIX = re.compile(r"(?:^|[._-])(?:openapi|swagger|oas|api|spec|schema|index)\d*$", re.IGNORECASE)
_FROM_BODY = "$response.body#/"


class _Operation(NamedTuple):
    method: str
    path: str
    item: Node
    node: Node


def is_openapi(data: object) -> bool:
    return isinstance(data, dict) and ("openapi" in data or "swagger" in data)


def read_openapi(data: Data, file: Path) -> ToolSet:
    version = data.get("openapi", data.get("swagger"))
    version = one_line(str(version))[:20] if isinstance(version, str | int | float) else "unknown"
    if not re.match(r"2(\.0)?$|3(\.[012]\b|$)", version):
        raise BadInput(f"{file} has OpenAPI version {version}; only 2.0 and 3.0 to 3.2 can be read")
    schemas, notes = Schemas(), list[str]()
    operations = list(islice(_operations(References(data, notes, file).root), MAX_TOOLS + 1))
    if len(operations) > MAX_TOOLS:
        raise BadInput(f"{file} is over the limit of {MAX_TOOLS:,} operations")
    if not operations:
        raise BadInput("; ".join([f"{file} has no operation under `paths`", *notes[:1]]))
    tools = [_tool(operation, schemas) for operation in operations]
    wanted = wanted_words(tool.inputs for tool in tools)
    by_id = {tool.name: tool.operation for tool in tools}
    for tool, operation in zip(tools, operations, strict=True):
        _add_results(tool, operation.node, schemas, wanted, by_id)
    title = one_line(mapping(data.get("info")).get("title"))
    source = _FORMAT_SUFFIX.sub("", file.stem) or title or file.stem
    return ToolSet("openapi", source, tools, notes, title, file)


def _operations(root: Node) -> Iterator[_Operation]:
    paths = root.child("paths")
    for path in paths.data:
        if isinstance(path, str) and path.startswith("/"):
            item = paths.child(path)
            for method in item.data:
                if method in _EFFECTS and isinstance(item.data[method], dict):
                    yield _Operation(method, one_line(path), item, item.child(method))
            others = item.child("additionalOperations")
            for method in filter(one_line, others.data):
                yield _Operation(one_line(method).lower(), one_line(path), item, others.child(method))


def _effect(operation: _Operation) -> str:
    """The method's effect, unless the operation's name says worse: many APIs delete by POST, and some by GET."""
    if _DELETING_NAME.match(one_line(operation.node.data.get("operationId"))) or _DELETING_PATH.search(operation.path):
        return "destructive"
    return _EFFECTS.get(operation.method, "writing")


def _tool(operation: _Operation, schemas: Schemas) -> Tool:
    data, call = operation.node.data, f"{operation.method.upper()} {operation.path}"
    summary, description = (data.get(key) or operation.item.data.get(key) for key in ("summary", "description"))
    name = one_line(data.get("operationId")) or call
    tool = Tool(call, name, prose(summary, 200), description, _effect(operation), {})
    tool.deprecated = is_true(data.get("deprecated"))
    for place, name, slot in _parameters(operation, schemas):
        if name in tool.inputs:
            # An API may take one value in the query or in the body; a path's `name` and a body's are two values.
            if tool.places[name] == "query" and place == "body" and "optional" in slot:
                continue
            if "optional" in tool.inputs[name] and "optional" not in slot:
                moved = f"{tool.places[name]}.{name}"
                tool.inputs[moved], tool.places[moved] = tool.inputs[name], tool.places[name]
            else:
                name = f"{place}.{name}"
        tool.inputs[name], tool.places[name] = slot, place
    return tool


def _parameters(operation: _Operation, schemas: Schemas) -> Iterator[tuple[str, str, Data]]:
    in_path = re.findall(r"\{([^{}]+)\}", operation.path)
    nodes = {("path", slot_name(name)): operation.node.resolved({}) for name in in_path}
    for owner in (operation.item, operation.node):
        for node in owner.children("parameters"):
            nodes[one_line(node.data.get("in")), slot_name(node.data.get("name"))] = node
    for (place, name), node in nodes.items():
        is_reserved = place == "header" and name.lower() in _RESERVED_HEADERS
        if place in _WHOLE_PLACES:
            yield from _fields(_WHOLE_PLACES[place], node, schemas)
        elif name and place in _PLACES and not is_reserved:
            # In Swagger 2.0 a parameter is its own schema.
            schema = _schema(node) or node
            required, description = place == "path" or is_true(node.data.get("required")), node.data.get("description")
            yield _PLACES[place], name, schemas.input(schema, required=required, description=description)
    yield from _fields("body", operation.node.child("requestBody"), schemas)


def _fields(place: str, whole: Node, schemas: Schemas) -> Iterator[tuple[str, str, Data]]:
    """The inputs of a body, or of a query string that one schema describes."""
    if (schema := _schema(whole)) is None:
        return
    # Most files leave `required` off a body whose properties are required, so the properties decide.
    if not schemas.shape(schema).is_list and (slots := schemas.inputs(schema)):
        yield from ((place, name, slot) for name, slot in slots.items())
    else:
        required, description = is_true(whole.data.get("required")), whole.data.get("description")
        yield place, place, schemas.input(schema, required=required, description=description)


def _schema(owner: Node) -> Node | None:
    """The schema of a parameter, a body or a response, in JSON where there is a choice."""
    content = owner.child("content")
    if not content.data:
        return owner.child("schema") if "schema" in owner.data else None
    media = content.child(min(content.data, key=lambda each: "json" not in str(each)))
    if "itemSchema" in media.data and "schema" not in media.data:
        return media.resolved({"items": media.data["itemSchema"]})
    return media.child("schema")


def _add_results(tool: Tool, operation: Node, schemas: Schemas, wanted: set[str], by_id: dict[str, str]) -> None:
    responses = operation.child("responses")
    codes = sorted(code for code in responses.data if str(code).startswith("2")) or {"default"} & responses.data.keys()
    for code in codes:
        response = responses.child(code)
        if (schema := _schema(response)) is not None and not tool.outputs:
            tool.outputs = schemas.outputs(schema, wanted)
        elif code == "204" and tool.outputs is None:
            tool.outputs = {}
        links = response.child("links")
        for name in links.data:
            _add_link(tool, links.child(name).data, by_id)


def _add_link(tool: Tool, link: Data, by_id: dict[str, str]) -> None:
    target = by_id.get(one_line(link.get("operationId")))
    if found := re.fullmatch(r"#/paths/([^/]+)/(\w+)", unquote(one_line(link.get("operationRef")))):
        target = f"{found[2].upper()} {_unescaped(found[1])}"
    for parameter, expression in mapping(link.get("parameters")).items():
        if target and one_line(expression).startswith(_FROM_BODY):
            steps = one_line(expression).removeprefix(_FROM_BODY).split("/")
            path = "".join("[]" if step.isdigit() else f".{_unescaped(step)}" for step in steps).lstrip(".")
            if path := slot_name(path):
                tool.outputs = tool.outputs or {}
                tool.outputs.setdefault(path, {"json": "string"})
                tool.links.append((path, target, re.sub(r"^(?:path|query|header|cookie)\.", "", slot_name(parameter))))


def _unescaped(step: str) -> str:
    return step.replace("~1", "/").replace("~0", "~")
