import json

import pytest
import yaml

from skilllog import BadInput, Library


def record(skill_id, domain="ship", **contract):
    return {"skill_id": skill_id, "domain_type": domain, "contract": contract}


PACK = record(
    "pack",
    "pack_item",
    precondition={"item": "Vase", "fragile": True},
    operation=[{"name": "Wrap", "args": ["vase", 2]}],
    artifact={"packed": "{item}", "stage": "packed"},
    validator=["contains_action:Wrap", "arg_in_plan:item"],
)
SHIP = record(
    "ship",
    precondition={"stage": "packed", "city": "Oslo"},
    operation=[{"name": "Send", "args": ["{city}"]}],
    artifact={"delivered_to": "Oslo"},
    failure_modes=["Lost"],
)


@pytest.fixture
def imported(tmp_path):
    def imported(content, name="skills.json", root="imported"):
        (tmp_path / root).mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
        library = Library.open(tmp_path / root)
        library.import_file(tmp_path / name)
        return library

    return imported


def exported(library):
    return json.loads(library.export("skillops"))


def test_imported_skills_chain_and_take_parameters(imported):
    library = imported({"skills": [PACK, SHIP], "edges": []})
    plan = library.plan(have=["item=lamp", "fragile=true"], goal="delivered_to(Lima)")
    assert plan.actions == [("Wrap", "lamp", "2"), ("Send", "Lima")]
    assert [step.unverified for step in plan.steps] == [False, True]
    assert "`fragile(true)`" in library.plan(goal="delivered_to(Lima)").missing[0].message
    by_default = library.plan(have="fragile=true", goal="stage(packed)")
    assert by_default.actions == [("Wrap", "Vase", "2")] and "does not give `item`" in by_default.notes[0]


def test_a_declarative_validator_refuses_its_skill(imported):
    broken = record("wave", operation=[{"name": "Wave"}], artifact={"sent": "yes"}, validator=["contains_action:Send"])
    (gap,) = imported(broken).plan(goal="sent(yes)").missing
    assert gap.kind == "check" and "contains_action:Send" in gap.message


def test_yaml_as_people_save_it_comes_back_as_it_was(imported):
    text = yaml.safe_dump([PACK, SHIP]).replace("\n", "\r\n").encode("utf-8-sig")
    library = imported(text, "Skills.YML")
    back = exported(library)
    for before, after in zip((PACK, SHIP), back["skills"], strict=True):
        assert before["contract"].items() <= after["contract"].items()
    assert [(edge["src"], edge["edge_type"], edge["dst"]) for edge in back["edges"]] == [("pack", "dependency", "ship")]
    assert yaml.safe_load(library.export("yaml")) == back


def test_an_edited_contract_is_exported_as_edited(imported, tmp_path):
    library = imported(SHIP)
    file = tmp_path / "imported" / "ship" / "contract.yaml"
    file.write_text(file.read_text().replace("Send", "Post"))
    library.reload()
    assert exported(library)["skills"][0]["contract"]["operation"] == [{"name": "Post", "args": ["{city}"]}]


def test_our_own_contracts_survive_the_trip(imported, pipeline, household):
    requests = [{"have": "url", "goal": "document"}, {"have": ["free_hand", "loose(egg)"], "goal": "hot(egg)"}]
    for number, (library, request) in enumerate(zip((pipeline, household), requests, strict=True)):
        plan = library.plan(**request)
        assert plan.steps and imported(exported(library), root=f"copy{number}").plan(**request) == plan


def test_no_id_makes_a_write_leave_the_root(imported, tmp_path):
    ids = ["../out", "/abs", "a/b", "CON", "..", "Same", "same", "x" * 300, "\ud800\n---"]
    library = imported([record(each) for each in ids])
    assert sorted(path.name for path in tmp_path.iterdir()) == ["imported", "skills.json"]
    assert len(library.skills) == len(ids) and all("/" not in skill.path for skill in library.skills.values())
    assert sorted(each["skill_id"] for each in exported(library)["skills"])[:3] == ["..", "../out", "/abs"]


def test_a_second_import_changes_nothing_and_a_different_one_is_refused(imported, tmp_path):
    library = imported([PACK])
    assert library.import_file(tmp_path / "skills.json").skills == []
    with pytest.raises(BadInput, match="is there already and differs"):
        imported([SHIP, record("pack")])
    assert not (tmp_path / "imported" / "ship").exists()


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        ([PACK, 3], "a.json", "`skill_id` is text"),
        (record("a", validator="x"), "a.json", "a: `validator` must be a list"),
        (record("a", operation=[{}]), "a.json", "must have a `name`"),
        ([PACK, record("pack")], "a.json", "two different skills"),
        (b"a: [", "a.yaml", "is not YAML"),
        (b"a: &a [*a]", "a.yaml", "is not YAML"),
        (b"goal: x", "a.yaml", "holds no SkillOps skill"),
        ("skill_id: a".encode("utf-16"), "a.yaml", "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(imported, content, name, cause):
    with pytest.raises(BadInput, match=cause):
        imported(content, name)


def test_the_published_library_imports_plans_and_exports(shared, cli, tmp_path):
    formats = shared / "data" / "formats" / "skillops"
    saved = json.loads((formats / "saved-library.json").read_text())
    assert len(cli("import", formats / "library", "-L", tmp_path, "--format", "json").json["skills"]) == 12
    assert cli("export", "--format", "skillops", "-L", tmp_path).json == saved
    library = Library.open(tmp_path)
    for skill in saved["skills"]:
        given = skill["contract"]["precondition"]
        have = [f"{key}={value}" for key, value in given.items()]
        plan = library.plan(have=have, goal=f"task_completed({skill['domain_type']})")
        actions = skill["contract"]["operation"]
        assert plan.actions == [(each["name"], *(arg.format(**given) for arg in each["args"])) for each in actions]
        assert plan.steps[0].skill == (skill["parent_skill_id"] or skill["skill_id"])
    (step,) = library.plan("heat the egg and place it on the shelf").steps
    assert ("HeatObject", "egg") in step.actions and step.actions[-1] == ("PutObject", "egg", "shelf")
