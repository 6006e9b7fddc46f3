"""A step that changes something is the one asked for, on the thing that the request names. The tools are imported."""

import json

import pytest

from skilllog import Library

TEXT = {"type": "string"}


def operation(path, name, summary, result=None, query=(), body=()):
    keys = [each[1:-1] for each in path.split("/") if "{" in each]
    parameters = [{"name": key, "in": "path", "required": True, "schema": {"type": "integer"}} for key in keys]
    parameters += [{"name": each, "in": "query", "schema": TEXT} for each in query]
    schema = {"$ref": f"#/components/schemas/{result.strip('[]')}"} if result else {}
    schema = {"type": "array", "items": schema} if result and "[" in result else schema
    data = {"operationId": name, "summary": summary, "parameters": parameters}
    data["responses"] = {"200": {"content": {"application/json": {"schema": schema}}} if result else {}}
    if body:
        data["requestBody"] = {"content": {"application/json": {"schema": {"properties": dict.fromkeys(body, TEXT)}}}}
    return data


def clinic():
    paths = {}
    for method, path, *about in [
        ("get", "/owners", "listOwners", "List owners", "[Owner]", ["name"]),
        ("put", "/owners/{ownerId}", "updateOwner", "Update an owner", "Owner", (), ["name", "email"]),
        ("delete", "/owners/{ownerId}", "deleteOwner", "Delete an owner"),
        ("get", "/owners/{ownerId}/pets", "listOwnerPets", "List the pets of an owner", "[Pet]"),
        ("get", "/pets", "listPets", "List pets", "[Pet]"),
        ("get", "/pets/{petId}", "getPet", "Get a pet", "Pet"),
        ("delete", "/pets/{petId}", "deletePet", "Delete a pet and its vaccinations"),
        ("get", "/pets/{petId}/visits", "listVisits", "List the visits of a pet", "[Visit]"),
        ("post", "/pets/{petId}/visits", "bookVisit", "Book a visit for a pet", "Visit"),
        ("delete", "/visits/{visitId}", "cancelVisit", "Cancel a visit"),
        ("get", "/pets/{petId}/vaccinations", "listVaccinations", "List the vaccinations of a pet", "[Vaccination]"),
    ]:
        paths.setdefault(path, {})[method] = operation(path, *about)
    fields = {"Owner": "email", "Pet": "species", "Visit": "date", "Vaccination": "vaccine"}
    schemas = {name: {"properties": {"id": {"type": "integer"}, field: TEXT}} for name, field in fields.items()}
    return {"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}}


def ops():
    host = {"properties": {"host_id": TEXT}, "required": ["host_id"]}
    tools = [
        {"name": f"{verb}_host", "description": f"{verb.title()} a host.", "inputSchema": host}
        for verb in ("get", "reboot", "terminate", "update")
    ]
    uptime = {"name": "host_uptime", "description": "Uptime of a host.", "inputSchema": host}
    return {"tools": [{"name": "list_hosts", "description": "List hosts."}, uptime, *tools]}


@pytest.fixture
def library(tmp_path):
    (root := tmp_path / "skills").mkdir()
    for name, data in {"clinic": clinic(), "ops": ops()}.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(data), encoding="utf-8")
    library = Library.open(root)
    library.import_files([tmp_path / "clinic.json", tmp_path / "ops.json"])
    return library


def calls(plan):
    """Each call with its inputs: a literal, "#0" for the result of step 0, or "?" for what the caller must supply."""

    def shown(wire):
        return "?" if wire.assumed else f"#{wire.step}" if wire.value is None else repr(wire.value)

    return " ".join(f"{step.skill.partition('-')[2]}({', '.join(map(shown, step.inputs))})" for step in plan.steps)


def test_a_destructive_tool_acts_only_on_the_verbs_own_object(library):
    for task in (
        "delete the email of owner Jane Doe",
        "delete the owner's email",
        "delete the owner email",
        "remove the vaccinations of the pets of Jane Doe",
        "remove the vaccinations from pet 7",
        "delete pet 7's vaccinations",
        "remove everything from owner 3",
    ):
        assert [gap.kind for gap in library.plan(task).missing] == ["match"], task
    assert not library.plan(steps="delete the email of the owner", have="owner_id=3").ok
    assert calls(library.plan("cancel the visit of pet 7")) == "list-visits(7) cancel-visit(#0)"
    assert calls(library.plan("delete all of the pets of owner 3")) == "list-owner-pets(3) delete-pet(#0)"


def test_an_identifier_or_a_name_in_the_words_reaches_its_slot(library):
    for task, expected in {
        "delete pet 7": "delete-pet(7)",
        "just delete pet #7 now": "delete-pet(7)",
        "delete the pet with id 7": "delete-pet(7)",
        "book a visit for pet 7": "book-visit(7)",
        "show pet 7 and delete it": "get-pet(7) delete-pet(7)",
        "delete owner Jane Doe": "list-owners('Jane Doe') delete-owner(#0)",
        "delete the pets of owner Jane Doe": "list-owners('Jane Doe') list-owner-pets(#0) delete-pet(#1)",
        "reboot host web1": "reboot-host('web1')",
        'terminate host "web-1"': "terminate-host('web-1')",
        "terminate web1": "terminate-host('web1')",
    }.items():
        assert calls(library.plan(task)) == expected, task


def test_a_change_that_would_drop_a_value_is_refused(library):
    for task, have, value in [
        ("delete pet Rex", (), "Rex"),
        ("delete pets 7 and 8", (), "8"),
        ("delete 3 pets", (), "3"),
        ("delete pet 7", "pet_id=9", "7"),
        ("book a visit for pet p-7", (), "p-7"),
    ]:
        (gap,) = library.plan(task, have=have).missing
        assert gap.kind == "parameter" and f"takes `{value}`" in gap.message, task
    assert not library.plan("cancel the visit 3 days from now").ok


def test_no_item_of_an_unfiltered_list_is_destroyed(library):
    for task, expected in {
        "delete the pet": "delete-pet(?)",
        "cancel the visit": "cancel-visit(?)",
        "terminate a host": "terminate-host(?)",
        "reboot the host": "reboot-host(?)",
        "list pets and delete the pet": "list-pets() delete-pet(?)",
        "delete the first pet": "list-pets() delete-pet(#0)",
    }.items():
        assert calls(library.plan(task)) == expected, task


def test_no_change_is_planned_unasked(library):
    for task in (
        "list terminated hosts",
        "terminated hosts",
        "updated hosts",
        "check whether host web1 needs a reboot",
        "when was host web1 rebooted",
        "give me an update on host web1",
        "should I delete pet 7?",
        "I can't update host web1",
        "you must not delete pet 7",
        "delete no pets",
        "delete all pets except pet 7",
        "do not reboot and terminate host web1",
        "show pet 7 rather than delete it",
    ):
        verbs = {step.skill.split("-")[1] for step in library.plan(task).steps}
        assert verbs <= {"get", "list", "host"}, task
    for task, expected in {
        "update me on host web1": "get-host('web1')",
        "update host web1": "update-host('web1')",
        "what is the uptime of host web1": "host-uptime('web1')",
        "do not delete pet 7, just show it": "get-pet(7)",
    }.items():
        assert calls(library.plan(task)) == expected, task
    assert calls(library.plan("do not delete the pet, just show it", have="pet_id=9")) == "get-pet(9)"


def test_a_new_value_reaches_the_slot_that_the_clause_names(library):
    for task, slot in {
        "update the email of owner 3 to 'x'": "email",
        "update the name of owner 3 to 'x'": "name",
    }.items():
        [step] = library.plan(task).steps
        assert {wire.slot: wire.value for wire in step.inputs} == {"ownerId": 3, slot: "x"}
    assert calls(library.plan("rename owner Jane Doe to 'Bob'")) == "list-owners('Jane Doe') update-owner(#0, 'Bob')"
    assert "takes `123`" in library.plan("update the phone of owner Jane Doe to '123'").missing[0].message


def test_a_write_that_can_be_undone_says_what_is_left_to_choose_from_a_list(library):
    plan = library.plan("book a visit for pet Rex")
    assert calls(plan) == "list-pets() book-visit(#0)"
    assert any("no step takes `Rex`" in note for note in plan.notes)
