"""The types that rules infer for imported tools, and how a team corrects them."""

import pytest

from skilllog import Library

ID = {"type": "integer"}


def listing(**properties):
    return {"properties": {"results": {"type": "array", "items": {"properties": {"id": ID, **properties}}}}}


def test_an_id_feeds_only_calls_that_take_its_entity(imports, bookshop):
    imports.run(bookshop)
    assert imports.rows("dep(A, B)") == {
        ("shop-search-books", "shop-get-book"),
        ("shop-search-books", "shop-delete-book"),
        ("shop-search-books", "shop-list-reviews"),
        ("shop-get-book", "shop-get-author"),
    }
    assert "slot_schema" in str(Library.open(imports.root).why('dep("shop-search-books", "shop-get-book")'))


def test_the_ids_of_two_apis_stay_apart(imports, bookshop):
    imports.run(bookshop)
    imports.run(bookshop, "rival.json")
    edges = imports.rows("dep(A, B)")
    assert len(edges) == 8 and all(a[:4] == b[:4] for a, b in edges)


def test_an_id_with_no_schema_name_is_known_by_its_path_or_its_neighbours(imports):
    imports.paths(
        {
            "/people/{id}": imports.get("person", {"properties": {"id": ID, "name": {}, "portrait": {}}}),
            "/films/{id}": imports.get("film", {"properties": {"id": ID, "name": {}, "length": {}}}),
            "/films/popular": imports.get("popular", listing()),
            "/films/{id}/cast": imports.get("cast", listing(name={}, portrait={}, role={})),
            "/films/{id}/tags": imports.get("tags", listing(name={})),
        }
    )
    assert imports.rows("produces(S, Type, _)") == {("shop-popular", "shop.film_id"), ("shop-cast", "shop.person_id")}


def test_an_input_called_uuid_takes_an_id_where_no_answer_has_a_uuid(imports):
    imports.paths({"/vaults": imports.get("vaults", listing()), "/vaults/{vaultUuid}/log": imports.get("log")})
    assert imports.rows("dep(A, B)") == {("shop-vaults", "shop-log")}


def test_a_name_is_a_key_only_of_a_thing_that_has_a_path(imports):
    needs = [{"name": name, "in": "query", "required": True} for name in ("first_name", "team_name")]
    people = imports.get("people", listing(first_name={}, team_name={}))
    imports.paths({"/people": people, "/teams": {"get": {"operationId": "find", "parameters": needs}}})
    assert imports.rows("produces(S, Type, _)") == {("shop-people", "shop.team_name")}


def test_an_id_comes_from_the_call_and_the_field_that_are_about_its_entity(imports):
    sites = listing(latest={"properties": {"site_id": ID}})
    paths = {"/domains": imports.get("domains", listing(site_id=ID)), "/sites": imports.get("sites", sites)}
    imports.paths(paths | {"/sites/{site_id}/log": imports.get("log")})
    first, second = Library.open(imports.root).plan(steps="shop-log").steps
    assert (first.skill, second.inputs[0].source) == ("shop-sites", "results[].id")


def test_a_nested_id_is_that_of_the_object_around_it(imports):
    body = {"properties": {"title": {}, "vault": {"properties": {"id": ID}}}}
    add = {"post": {"operationId": "add", "requestBody": {"content": {"application/json": {"schema": body}}}}}
    imports.paths({"/vaults": imports.get("vaults", listing()), "/items": add, "/items/{id}": imports.get("item")})
    assert imports.rows('requires_slot("shop-add", "vault.id", Type, _)') == {("shop.vault_id",)}


def test_a_link_ties_slots_that_no_name_does(imports):
    links = {
        "a": {"operationId": "wait", "parameters": {"path.handle": "$response.body#/job/ticket"}},
        "b": {"operationRef": "#/paths/~1{token}~1log/get", "parameters": {"token": "$response.body#/job/ticket"}},
    }
    start = imports.get("start", {"properties": {"job": {"properties": {"ticket": {}}}}}, links=links)
    imports.paths({"/start": start, "/{handle}": imports.get("wait"), "/{token}/log": imports.get("log")})
    assert imports.rows("dep(A, B)") == {("shop-start", "shop-wait"), ("shop-start", "shop-log")}


def test_a_type_in_the_contract_wins(imports, bookshop):
    imports.run(bookshop)
    imports.edit("shop-list-reviews/contract.yaml", "  id: {", "  id: {type: shop.author_id, ")
    assert imports.rows('dep(A, "shop-list-reviews")') == {("shop-get-book",)}


def test_rules_correct_the_inference(imports):
    film = {"properties": {"maker": {"properties": {"id": ID}}, "user_id": ID}}
    imports.paths({"/users/{id}": imports.get("user"), "/film": imports.get("film", film)})
    assert imports.rows("produces_slot(_, Slot, _, _)") == {("user_id",)}
    rules = imports.write('extend entity_alias("maker", "user").\nextend not_a_key("shop-film", "user_id").', "a.skl")
    assert imports.rows("produces_slot(_, Slot, _, _)", rules=[rules]) == {("maker.id",)}


@pytest.mark.parametrize("word", ["gid", "uuid", "key", "sid"])
@pytest.mark.parametrize("parameter", ["{entity}_{word}", "{word}"])
def test_an_apis_own_word_for_an_id_is_found_inside_data(imports, word, parameter):
    thing = {"properties": {word: {"type": "string"}, "title": {"type": "string"}}}
    one, many = ({"properties": {"data": each}} for each in (thing, {"type": "array", "items": thing}))
    paths = {}
    for entity in ("task", "project"):
        paths[f"/{entity}s"] = imports.get(f"list-{entity}s", many)
        paths[f"/{entity}s/{{{parameter.format(entity=entity, word=word)}}}"] = imports.get(f"get-{entity}", one)
    fields = {"title": {}, "project": {"description": f"The {word} of the project."}}
    body = {"content": {"application/json": {"schema": {"properties": {"data": {"properties": fields}}}}}}
    paths["/tasks"]["post"] = imports.get("add-task", one)["get"] | {"requestBody": body}
    imports.paths(paths)
    assert {(a.removeprefix("shop-"), b.removeprefix("shop-")) for a, b in imports.rows("dep(A, B)")} == {
        ("list-tasks", "get-task"),
        ("add-task", "get-task"),
        ("list-projects", "get-project"),
        ("list-projects", "add-task"),
    }
    plan = Library.open(imports.root).plan(steps="shop-add-task", have=["title=Wash", "project=p1"])
    assert plan.ok and {wire.slot: wire.value for wire in plan.steps[0].inputs} == {
        "data.title": "Wash",
        "data.project": "p1",
    }
