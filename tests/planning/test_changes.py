"""A step that changes something is the one asked for, on the thing that the request names. The tools are imported."""

import json
from dataclasses import asdict

import pytest

from skilllog import BadInput, Library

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

    assert plan.ok, plan.missing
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


def doubts(plan):
    assert plan.steps and not plan.ok and {gap.kind for gap in plan.missing} == {"unsure"}, plan
    return " ".join(gap.message for gap in plan.missing)


def test_a_change_that_would_drop_a_value_is_a_draft(library):
    for task, have, value in [
        ("delete pet Rex", (), "Rex"),
        ("book a visit for pet Rex", (), "Rex"),
        ("delete pets 7 and 8", (), "8"),
        ("delete 3 pets", (), "3"),
        ("delete pet 7", "pet_id=9", "7"),
        ("book a visit for pet p-7", (), "p-7"),
        ("update owner 3", "emial=x", "emial=x"),
    ]:
        assert f"takes `{value}`" in doubts(library.plan(task, have=have)), task
        assert f"takes `{value}`" in doubts(library.plan(steps=task, have=have)), task
    assert not library.plan("cancel the visit 3 days from now").ok


def test_no_item_of_an_unfiltered_list_is_destroyed(library):
    for task in ("delete the pet", "cancel the visit", "terminate a host", "reboot the host", "delete my pet"):
        assert "=VALUE" in doubts(library.plan(task)) and "=VALUE" in doubts(library.plan(steps=task)), task
    assert "nothing picks one out" in doubts(library.plan("list pets and delete the pet"))
    assert "nothing picks one out" in doubts(library.plan(steps="clinic-delete-pet"))
    assert calls(library.plan("delete the first pet")) == "list-pets() delete-pet(#0)"
    assert calls(library.plan(steps=["clinic-list-pets", "clinic-delete-pet"])) == "list-pets() delete-pet(#0)"
    assert calls(library.plan(steps="clinic-delete-pet", have="petId=7")) == "delete-pet(7)"


def test_a_draft_is_not_run_or_passed_by_a_check_until_its_doubts_are_deleted(library):
    draft = library.plan("delete pet Rex")
    with pytest.raises(BadInput, match="the plan is a draft"):
        library.repair_plan(draft, 0)
    with pytest.raises(BadInput, match="the plan is a draft"):
        library.execute(draft, lambda step, inputs: pytest.fail(step.skill))
    assert doubts(library.check_plan(draft)) == doubts(draft)
    assert library.check_plan(asdict(draft) | {"missing": []}).ok


def tools(tmp_path, **schemas):
    listed = [
        {"name": name, "inputSchema": {"properties": dict.fromkeys([*needed, *rest], TEXT), "required": needed}}
        for name, (needed, rest) in schemas.items()
    ]
    (tmp_path / "chat.json").write_text(json.dumps({"tools": listed}), encoding="utf-8")
    (root := tmp_path / "chat").mkdir()
    (library := Library.open(root)).import_files([tmp_path / "chat.json"])
    return library


def test_a_caller_may_list_operations_and_give_each_its_own_values(library):
    have = ["clinic-list-owners.name=Jane", "name=Jo"]
    plan = library.plan(steps=["GET /owners", "PUT /owners/{ownerId}"], have=have)
    assert calls(plan) == "list-owners('Jane') update-owner(#0, 'Jo')"


def test_tools_that_are_named_take_their_values_from_the_words_and_never_from_their_names(library):
    for task, steps, expected in [
        ("get rid of pet 7", ["deletePet"], "delete-pet(7)"),
        ("drop a visit of pet 7", ["listVisits", "DELETE /visits/{visitId}"], "list-visits(7) cancel-visit(#0)"),
        ("delete the pet Rex", ["listPets", "delete_pet"], "list-pets() delete-pet(#0)"),
        ("change the email of owner 3 to 'x'", ["updateOwner"], "update-owner(3, 'x')"),
    ]:
        assert calls(library.plan(task, steps=steps)) == expected, task
    assert "takes `8`" in doubts(library.plan("delete pets 7 and 8", steps="deletePet"))
    assert "did you mean `name`" in doubts(library.plan(steps="listOwners", have="nmae=Jane"))


def test_the_name_of_a_step_fills_no_slot(tmp_path):
    get = operation("/tags/{Tag}", "getTag", "Get a tag", query=["query"])
    get["parameters"] = [each | {"required": True, "schema": TEXT} for each in get["parameters"]]
    (tmp_path / "mail.json").write_text(json.dumps({"openapi": "3.0.3", "paths": {"/tags/{Tag}": {"get": get}}}))
    (tmp_path / "mail").mkdir()
    (library := Library.open(tmp_path / "mail")).import_files([tmp_path / "mail.json"])
    assert calls(library.plan(steps="GET /tags/{Tag}")) == "get-tag(?, ?)"
    assert "give `Tag=VALUE`" in library.check_plan(["getTag"]).missing[0].message


def test_a_name_that_is_no_tools_is_not_matched_by_its_words(library):
    for step, meant in [("clinic-delete-pets", "clinic-delete-pet"), ("DELETE /pets/{id}", "DELETE /pets/{petId}")]:
        plan = library.plan(steps=step, have="petId=7")
        assert not plan.steps and f"did you mean `{meant}`" in plan.missing[0].message


def test_a_written_plan_may_give_a_calls_arguments_and_a_goal_an_ids_short_name(library):
    assert calls(library.check_plan([{"skill": "GET /pets/{petId}", "inputs": {"petId": 7}}])) == "get-pet(7)"
    assert "did you mean `petId`" in library.check_plan([{"skill": "getPet", "inputs": {"pet": 7}}]).missing[0].message
    assert calls(library.plan(goal="visitId", have="petId=7")) == "list-visits(7)"


def test_the_rules_are_evaluated_once_for_the_library_and_once_for_each_request(library, monkeypatch):
    asked, ask = [], type(library.session).ask
    monkeypatch.setattr(type(library.session), "ask", lambda *given: asked.append(given) or ask(*given))
    for count, request in enumerate([{"task": "show pet 7 and delete it"}, {"steps": "list pets"}, {"goal": "pet_id"}]):
        assert library.plan(**request).ok and len(asked) == count + 2


@pytest.mark.parametrize("secret", ["token", "apiKey", "X-Api-Key", "client_secret", "password"])
def test_a_credential_is_never_filled_from_words(tmp_path, secret):
    library = tools(tmp_path, send_ping=([secret], []))
    for task in ("send a ping 'hello'", f"send a ping with the {secret} 'hello'"):
        plan = library.plan(task)
        assert "`hello` in" in doubts(plan) and plan.steps[0].inputs[0].assumed
    assert calls(library.plan("send a ping")) == "send-ping(?)"
    assert calls(library.plan("send a ping", have=f"{secret}=s3")) == "send-ping('s3')"


def test_a_value_that_two_slots_could_take_is_a_guess(tmp_path):
    library = tools(tmp_path, send_ping=(["room"], ["label"]))
    assert "`hi` may not be meant for `room`" in doubts(library.plan("send a ping 'hi'"))
    assert calls(library.plan("send a ping to room 'hi'")) == "send-ping('hi')"


def test_a_new_value_does_not_take_the_slot_of_the_thing_that_is_changed(tmp_path):
    library = tools(tmp_path, rename_tag=(["tag", "name"], []))
    assert calls(library.plan("rename the tag 'old' to 'new'")) == "rename-tag('old', 'new')"


def test_a_write_needs_its_own_verb_and_every_word(tmp_path):
    library = tools(tmp_path, submit_order=(["order_id"], []))
    assert "may not ask for chat-submit-order" in doubts(library.plan(steps="refund the submitted order 7"))
    assert 'accounts for "courier"' in doubts(library.plan("submit order 7 by courier"))
    assert calls(library.plan("submit order 7")) == "submit-order('7')"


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
        "update me on host web1",
        "delete no pets",
        "delete all pets except pet 7",
        "do not reboot and terminate host web1",
        "show pet 7 rather than delete it",
    ):
        verbs = {step.skill.split("-")[1] for step in library.plan(task).steps}
        assert verbs <= {"get", "list", "host"}, task
    for task, expected in {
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


def test_a_run_reads_a_tools_own_json_and_has_the_caller_pick(library):
    plan, done = library.plan("delete owner Jane Doe"), []

    def run(found, pick=lambda step, slot, items, answer: next(x["id"] for x in answer["result"] if x["email"])):
        return library.execute(plan, lambda step, inputs: done.append(inputs) if step.after else found, pick=pick)

    with pytest.raises(BadInput, match="give `pick`"):
        run([], pick=None)
    assert "clinic-list-owners found none" in run([]).stopped
    assert "none was picked" in run([{"id": 1}], lambda step, slot, items, answer: None).stopped
    assert not done and not library.query('run(_, "failed", _, _)')
    assert run([{"id": 1, "email": ""}, {"id": 2, "email": "j"}]).ok and done == [{"ownerId": 2}]


@pytest.mark.parametrize(("task", "tries"), [("show pet 7", 2), ("delete pet 7", 1)])
def test_a_passing_fault_is_retried_only_on_a_step_that_reads(library, task, tries):
    seen = []

    def perform(step, inputs):
        seen.append(inputs)
        if len(seen) == 1:
            raise TimeoutError

    assert library.execute(library.plan(task), perform).ok == (tries == 2) and len(seen) == tries


def test_a_mistake_in_the_callers_function_is_not_logged_against_the_tool(library):
    with pytest.raises(KeyError):
        library.execute(library.plan("show pet 7"), lambda step, inputs: inputs["pet"])
    assert not library.query("run(_, _, _, _)")


def test_arguments_nest_as_the_slots_say(library):
    inputs = {"data.title": "a", "data.tags[].name": ["b"], "id": 1}
    nested = {"data": {"title": "a", "tags": [{"name": "b"}]}, "id": 1}
    assert library.plan("show pet 7").steps[0].arguments(inputs) == nested


@pytest.mark.parametrize("task", ["delete pets before pet 7", "delete the pets above pet 7", "delete pets since pet 7"])
def test_a_change_does_not_take_the_bound_of_a_range_for_its_object(library, task):
    assert not library.plan(task).ok and not library.plan(steps=task).ok


def with_tool(tmp_path, name, *slots):
    schema = {"properties": dict.fromkeys(slots, TEXT), "required": slots}
    tool = {"name": name, "description": name.replace("_", " "), "inputSchema": schema}
    (tmp_path / "box.json").write_text(json.dumps({"tools": [tool]}), encoding="utf-8")
    (tmp_path / "box").mkdir()
    library = Library.open(tmp_path / "box")
    library.import_files([tmp_path / "box.json"])
    return library


@pytest.mark.parametrize(
    ("slots", "task", "is_ok"),
    [
        (("source", "destination"), "move the file from a.txt to b.txt", True),
        (("source", "destination"), "move to b.txt the file a.txt", False),
        (("destination", "source"), "move the file a.txt to b.txt", False),
        (("new", "old"), "move the file a.txt to b.txt", False),
    ],
)
def test_two_files_reach_a_change_by_their_cues_and_not_by_their_order(tmp_path, slots, task, is_ok):
    plan = with_tool(tmp_path, "move_file", *slots).plan(task)
    if is_ok:
        assert plan.missing == ()
    else:
        assert "may not be meant for" in doubts(plan)


def test_a_file_is_not_deleted_for_what_lies_in_it(tmp_path):
    library = with_tool(tmp_path, "delete_file", "path")
    assert library.plan(steps="delete the file called a.txt").missing == ()
    assert "`a.txt` itself" in doubts(library.plan(steps="delete the files in a.txt"))


@pytest.mark.parametrize(
    "slot",
    ["otp", "passcode", "github_pat", "license_key", "pin", "PIN", "cardPin", "pin_number", "pass_code", "mfaCode"],
)
def test_no_kind_of_credential_is_filled_from_words(tmp_path, slot):
    plan = with_tool(tmp_path, "send_report", slot).plan(steps="send the report 'hush'")
    assert [wire.value for wire in plan.steps[0].inputs] == [None]
