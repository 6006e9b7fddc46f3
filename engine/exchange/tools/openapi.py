"""Reads the operations of an OpenAPI 3.0 or 3.1 document."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from skilllog.dsl import BadInput

from .model import MOST_TOOLS, Data, Tool, ToolSet, is_true, mapping, one_line, prose
from .references import Node, References
from .schemas import Schemas, slot_name, wanted_words

_EFFECTS = {
    **dict.fromkeys(("get", "head", "options", "trace"), "read-only"),
    **dict.fromkeys(("post", "put", "patch"), "writing"),
    "delete": "destructive",
}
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
    if not re.match(r"3(\.[01]\b|$)", version):
        raise BadInput(f"{file} has OpenAPI version {version}; convert it to 3.0 or 3.1")
    references = References(data, file)
    schemas = Schemas(references)
    operations: list[_Operation] = []
    for operation in _operations(references):
        if len(operations) == MOST_TOOLS:
            raise BadInput(f"{file} is over the limit of {MOST_TOOLS:,} operations")
        operations.append(operation)
    if not operations:
        raise BadInput("; ".join([f"{file} has no operation under `paths`", *references.notes[:1]]))
    tools = [_tool(operation, references, schemas) for operation in operations]
    wanted = wanted_words(tool.inputs for tool in tools)
    by_id = {tool.name: tool.operation for tool in tools}
    for tool, operation in zip(tools, operations, strict=True):
        _add_results(tool, operation.node, references, schemas, wanted, by_id)
    title = one_line(mapping(data.get("info")).get("title"))
    source = _FORMAT_SUFFIX.sub("", file.stem) or title or file.stem
    return ToolSet("openapi", source, tools, references.notes, title, file)


def _operations(references: References) -> Iterator[_Operation]:
    paths = references.child(references.root, "paths")
    for path in paths.data:
        if isinstance(path, str) and path.startswith("/"):
            item = references.child(paths, path)
            for method in item.data:
                if method in _EFFECTS and isinstance(item.data[method], dict):
                    yield _Operation(method, one_line(path), item, references.child(item, method))


def _tool(operation: _Operation, references: References, schemas: Schemas) -> Tool:
    data, call = operation.node.data, f"{operation.method.upper()} {operation.path}"
    summary, description = (data.get(key) or operation.item.data.get(key) for key in ("summary", "description"))
    tool = Tool(
        call,
        one_line(data.get("operationId")) or call,
        prose(summary, 200),
        description if isinstance(description, str) else "",
        _EFFECTS[operation.method],
        {},
        None,
        deprecated=is_true(data.get("deprecated")),
    )
    for place, name, slot in (*_parameters(operation, references, schemas), *_body(operation, references, schemas)):
        if name in tool.inputs:
            # An API may take one value in the query or in the body; a path's `name` and a body's are two values.
            if tool.places[name] == "query" and place == "body":
                continue
            name = f"{place}.{name}"
        tool.inputs[name], tool.places[name] = slot, place
    return tool


def _parameters(operation: _Operation, references: References, schemas: Schemas) -> Iterator[tuple[str, str, Data]]:
    nodes = {("path", slot_name(name)): Node({}, "") for name in re.findall(r"\{([^{}]+)\}", operation.path)}
    for owner in (operation.item, operation.node):
        for node in references.children(owner, "parameters"):
            nodes[one_line(node.data.get("in")), slot_name(node.data.get("name"))] = node
    for (place, name), node in nodes.items():
        is_reserved = place == "header" and name.lower() in _RESERVED_HEADERS
        if name and place in ("path", "query", "header", "cookie") and not is_reserved:
            schema = _content(node, references) or references.child(node, "schema")
            required = place == "path" or is_true(node.data.get("required"))
            yield place, name, schemas.input([schema], required=required, description=node.data.get("description"))


def _body(operation: _Operation, references: References, schemas: Schemas) -> Iterator[tuple[str, str, Data]]:
    body = references.child(operation.node, "requestBody")
    if (schema := _content(body, references)) is None:
        return
    # Most files leave `required` off a body whose properties are required, so the properties decide.
    if not schemas.shape([schema]).is_list and (slots := schemas.inputs(schema)):
        yield from (("body", name, slot) for name, slot in slots.items())
    else:
        required, description = is_true(body.data.get("required")), body.data.get("description")
        yield "body", "body", schemas.input([schema], required=required, description=description)


def _content(owner: Node, references: References) -> Node | None:
    """The schema of a body or a response, in JSON where there is a choice."""
    content = references.child(owner, "content")
    media = min(content.data, key=lambda each: "json" not in str(each), default=None)
    return None if media is None else references.child(references.child(content, media), "schema")


def _add_results(
    tool: Tool, operation: Node, references: References, schemas: Schemas, wanted: set[str], by_id: dict[str, str]
) -> None:
    responses = references.child(operation, "responses")
    codes = sorted(code for code in responses.data if str(code).startswith("2")) or {"default"} & responses.data.keys()
    for code in codes:
        response = references.child(responses, code)
        if (schema := _content(response, references)) is not None and not tool.outputs:
            tool.outputs = schemas.outputs(schema, wanted)
        elif code == "204" and tool.outputs is None:
            tool.outputs = {}
        links = references.child(response, "links")
        for name in links.data:
            _add_link(tool, references.child(links, name).data, by_id)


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
