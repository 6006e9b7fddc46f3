"""What an OpenAPI file becomes, and what a bad one cannot do."""

import json
import re

import pytest
import yaml

from skilllog import BadInput, Library


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


@pytest.mark.parametrize(
    ("name", "dump"),
    [("shop.json", json.dumps), ("shop.openapi.YAML", lambda data: "\ufeff" + yaml.dump(data).replace("\n", "\r\n"))],
)
def test_each_operation_becomes_a_sound_skill(imports, bookshop, name, dump):
    assert len(imports.run(dump(bookshop), name).skills) == 5
    assert imports.contract("shop-search-books")["inputs"] == {
        "query": {"json": "string", "description": "Words of the title"},
        "sort": {"json": "string", "optional": True, "enum": ["newest", "oldest"], "default": "newest"},
    }
    assert imports.contract("shop-delete-book") == {
        "effect": "destructive",
        "inputs": {"id": {"json": "integer"}},
        "outputs": {},
    }
    assert imports.rows('field("shop-get-book", "metadata.operation", V)') == {("GET /books/{id}",)}
    assert not Library.open(imports.root).check().findings


def test_a_body_gives_inputs(imports):
    properties = {
        "id": {"type": "integer", "readOnly": True},
        "name": {"type": ["string", "null"]},
        "kind": {"const": "shelf"},
        "books": {"type": "array", "items": {"properties": {"uri": {"type": "string"}}}},
        "size": {"anyOf": [{"type": "integer"}, {"type": "null"}]},
    }
    body = {"content": {"application/json": {"schema": {"properties": properties, "required": ["name", "kind"]}}}}
    imports.paths({"/shelves/{name}": {"put": {"operationId": "put", "requestBody": body}}})
    assert imports.contract("shop-put") == {
        "effect": "writing",
        "inputs": {
            "name": {"json": "string"},
            "body.name": {"json": "string"},
            "kind": {"json": "string", "value": "shelf"},
            "books[].uri": {"json": "string", "list": True, "optional": True},
            "size": {"json": "integer", "optional": True},
        },
    }


def body_inputs(imports, schema, parameters=()):
    body = {"content": {"application/json": {"schema": schema}}}
    imports.paths({"/a": {"post": {"operationId": "a", "parameters": parameters, "requestBody": body}}})
    return imports.contract("shop-a")["inputs"]


def test_branches_require_what_all_require_and_allow_what_any_allows(imports):
    def branch(kind, own, size):
        return {
            "required": ["email", "kind", own],
            "properties": {"email": {}, "kind": {"const": kind}, own: {}, **size},
        }

    schema = {
        "properties": {"size": {"enum": ["s", "m"]}},
        "oneOf": [branch("a", "team", {"size": {"const": "s"}}), {"anyOf": [branch("b", "org", {})] * 2}],
    }
    assert body_inputs(imports, schema) == {
        "size": {"json": "string", "optional": True, "enum": ["s", "m"]},
        "email": {"json": "string"},
        "kind": {"json": "string", "enum": ["a", "b"]},
        "team": {"json": "string", "optional": True},
        "org": {"json": "string", "optional": True},
    }


def test_all_of_allows_only_the_choices_that_every_part_does(imports):
    wide, narrow = {"enum": ["a", "b", "c"]}, {"enum": ["b", "c", "d"]}
    many = {"oneOf": [{"const": f"c{n}"} for n in range(300)]}
    parts = [{"properties": {"x": wide, "y": {"allOf": [wide, narrow]}, "z": many}}, {"properties": {"x": narrow}}]
    enums = {name: slot.get("enum") for name, slot in body_inputs(imports, {"allOf": parts}).items()}
    assert enums == {"x": ["b", "c"], "y": ["b", "c"], "z": None}


def test_a_wrapper_gives_way_to_what_it_holds(imports):
    state = {"properties": {"name": {"enum": ["open", "shut"], "default": "open"}}}
    task = {"properties": {"title": {}, "state": state}, "required": ["title"]}
    assert body_inputs(imports, {"properties": {"data": task}}) == {
        "data.title": {"json": "string"},
        "data.state.name": {"json": "string", "optional": True, "enum": ["open", "shut"], "default": "open"},
    }


@pytest.mark.parametrize(("required", "other"), [(False, "query.name"), (True, "body.name")])
def test_a_query_parameter_hides_no_required_field(imports, required, other):
    query = {"name": "name", "in": "query", "required": required}
    inputs = body_inputs(imports, {"properties": {"name": {}}, "required": ["name"]}, [query])
    assert inputs == {"name": {"json": "string"}, other: {"json": "string"} | ({} if required else {"optional": True})}


def test_swagger_2_is_read(imports):
    book = {"$ref": "#/definitions/Book"}
    key = {"name": "id", "in": "path", "type": "integer"}
    tags = {"name": "tags", "in": "formData", "required": True, "type": "array", "items": {"enum": ["a", "b"]}}
    add = {"operationId": "add", "parameters": [{"name": "book", "in": "body", "schema": book}]}
    paths = {
        "/books": {"post": add | {"responses": {"201": {"schema": book}}}},
        "/books/{id}": {"parameters": [key], "put": {"operationId": "tag", "parameters": [tags]}},
    }
    properties = {"id": {"type": "integer", "readOnly": True}, "title": {"type": "string"}}
    imports.run({"swagger": "2.0", "paths": paths, "definitions": {"Book": {"properties": properties}}})
    assert imports.contract("shop-add")["inputs"] == {"title": {"json": "string", "optional": True}}
    assert imports.contract("shop-tag")["inputs"] == {
        "id": {"json": "integer"},
        "tags": {"json": "string", "list": True, "enum": ["a", "b"]},
    }
    assert imports.rows("dep(A, B)") == {("shop-add", "shop-tag")}


def test_openapi_3_2_is_read(imports):
    form = {"application/x-www-form-urlencoded": {"schema": {"properties": {"q": {}}, "required": ["q"]}}}
    stream = {"application/jsonl": {"itemSchema": {"properties": {"id": {}}}}}
    find = {"parameters": [{"name": "all", "in": "querystring", "content": form}]}
    item = {
        "query": find | {"operationId": "find", "responses": {"200": {"content": stream}}},
        "additionalOperations": {"COPY": {"operationId": "copy"}},
    }
    imports.run({"openapi": "3.2.0", "paths": {"/books": item}})
    assert imports.contract("shop-find") == {
        "effect": "read-only",
        "inputs": {"q": {"json": "string"}},
        "outputs": {"[].id": {"json": "string", "list": True}},
    }
    assert imports.rows('field(S, "metadata.operation", "COPY /books") and effect(S, E)') == {("shop-copy", "writing")}


def test_yaml_words_stay_text(imports):
    parameter = "{name: on, in: query, schema: {enum: [no, yes, 010], default: no}}"
    imports.run(f"openapi: 3.0\npaths:\n  /a:\n    get:\n      parameters: [{parameter}]\n", "shop.yml")
    assert imports.rows("input_choice(_, Slot, V)") == {("on", "no"), ("on", "yes"), ("on", "010")}


def test_circular_references_end(imports):
    node = {"allOf": [ref("Node")], "properties": {"id": {"type": "string"}, "parent": ref("Node")}}
    paths = {"/a": imports.get("a", ref("Node")), "/b": imports.get("b", ref("Loop"))}
    result = imports.paths(paths, Node=node, Loop=ref("Loop"))
    assert list(imports.contract("shop-a")["outputs"]) == ["id", "parent"]
    assert result.notes == ["$ref `#/components/schemas/Loop` is not followed: it leads only to other references"]


def test_schemas_that_multiply_stay_small(imports):
    schemas = {
        f"S{n}": {"allOf": [ref(f"S{n + 1}")] * 9, "properties": {f"p{m}_id": ref(f"S{n + 1}") for m in range(9)}}
        for n in range(30)
    }
    imports.paths({"/a": imports.get("a", ref("S0"))}, **schemas, S30={"type": "string"})
    assert 0 < len(imports.contract("shop-a")["outputs"]) <= 80


def test_a_reference_to_a_file_in_the_folder_is_followed(imports):
    imports.write("properties: {id: {$ref: '../id.json'}}", "parts/Book.yaml")
    imports.write({"type": "integer"}, "id.json")
    assert not imports.paths({"/a": imports.get("a", {"$ref": "parts/Book.yaml"})}).notes
    assert imports.contract("shop-a")["outputs"] == {"id": {"json": "integer", "of": ["Book"]}}


@pytest.mark.parametrize("target", ["../private.json", "%2e%2e/private.json", "link.json", "{path}", "{uri}"])
def test_a_reference_never_leaves_the_folder(imports, target):
    private = imports.write({"properties": {"private": {}}}, "../private.json").resolve()
    (imports.sources / "link.json").symlink_to(private)
    result = imports.paths({"/a": imports.get("a", {"$ref": target.format(path=private, uri=private.as_uri())})})
    assert "leaves the file's folder" in result.notes[0]
    assert "private" not in imports.contract("shop-a")["outputs"]


def test_a_reference_never_reaches_the_network(imports):
    import socket

    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        url = f"http://127.0.0.1:{own.getsockname()[1]}/a.json"
        assert "never reaches the network" in imports.paths({"/a": imports.get("a", {"$ref": url})}).notes[0]
        with pytest.raises(BlockingIOError):
            own.accept()


def test_names_cannot_steer_a_write(imports):
    (imports.root / "shop-mine").mkdir()
    names = ["../up", str(imports.sources / "x"), "a\\b", "A/B", ".git", "..", "检索", "x" * 300, "mine", "a\0\ud800"]
    result = imports.paths({f"/{n}": imports.get(name) for n, name in enumerate(names)})
    assert len(set(result.skills)) == len(names)
    assert all(re.fullmatch("shop(-[a-z0-9]+)+", skill) and len(skill) <= 64 for skill in result.skills)
    assert {each.name for each in imports.root.parent.rglob("*") if each.is_dir()} == {
        *result.skills,
        *("skills", "sources", "shop-mine", ".skilllog-imports"),
    }
    assert not list((imports.root / "shop-mine").iterdir())


def test_text_stays_text(imports):
    said = "Hi\n---\ndepends-on: x\n\n!`echo hi` \x1b[2J [docs](/docs/a.md)"
    imports.paths({"/a": {"get": {"operationId": "a", "summary": said, "description": said}}})
    text = (imports.root / "shop-a/SKILL.md").read_text()
    assert "echo hi" in text and not {"`", "\x1b"} & set(text)
    assert not Library.open(imports.root).check().findings


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.json", '{"swagger": "1.2"}', "only 2.0 and 3.0 to 3.2"),
        ("a.json", '{"openapi": "3.1.0", "paths": []}', "no operation"),
        ("a.yaml", "openapi: [", "is not YAML"),
        ("a.yaml", "openapi: !!bool maybe", "is not YAML"),
        ("a.yaml", "openapi: " + "[" * 5000 + "]" * 5000, "nesting"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named_and_nothing_is_written(imports, name, text, cause):
    with pytest.raises(BadInput, match=cause):
        imports.run(text, name)
    assert not list(imports.root.iterdir())


@pytest.mark.parametrize("wrong", [None, 7, "text", [[]], {"a": {"$ref": 1}}])
def test_a_value_of_any_shape_anywhere_is_no_crash(imports, bookshop, wrong):
    from skilllog.engine.exchange import read_openapi

    def holders(value):
        for key in range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ():
            yield value, key
            yield from holders(value[key])

    for holder, key in [*holders(bookshop["paths"]), *holders(bookshop["components"])]:
        holder[key], was = wrong, holder[key]
        assert len(read_openapi(bookshop, imports.sources / "shop.json").tools) >= 3
        holder[key] = was


@pytest.mark.parametrize(
    ("method", "path", "name", "effect"),
    [
        ("get", "/books", "deleteBooks", "destructive"),
        ("post", "/books.delete", "go", "destructive"),
        ("get", "/books/deleted", "deletedBooks", "read-only"),
    ],
)
def test_an_operation_that_deletes_is_destructive_by_any_method(imports, method, path, name, effect):
    imports.paths({path: {method: {"operationId": name}}})
    assert [each for _, each in imports.rows("effect(S, E)")] == [effect]
