import json
import subprocess
import sys

HAVE = ["free_hand", "loose(egg)", "loose(mug)", "loose(pan)", "receptacle(table)"]


def run(script, stdin=""):
    return subprocess.run([sys.executable, script], input=stdin, capture_output=True, text=True, check=True).stdout


def test_the_household_contracts_compose_into_goals_that_no_task_type_has(household):
    plan = household.plan(have=HAVE, goal=["hot(egg)", "clean(egg)", "in(egg, table)"])
    assert [step.skill for step in plan.steps] == ["fetch", "clean", "heat", "place"]
    plan = household.plan(have=HAVE, goal=[f"in({thing}, table)" for thing in ("egg", "mug", "pan")])
    assert [step.skill for step in plan.steps] == ["fetch", "place"] * 3
    assert all(number - 1 in step.after for number, step in enumerate(plan.steps) if number)


def test_goals_that_undo_each_other_are_named(household):
    (gap,) = household.plan(have=HAVE, goal=["hot(egg)", "cold(egg)"]).missing
    assert "heat removes `cold(egg)`" in gap.message and "cool removes `hot(egg)`" in gap.message


def test_solve_answers_each_line(examples):
    params = {"object_target": "Bread", "parent_target": "Shelf", "object_sliced": True}
    task = json.dumps({"task_type": "pick_cool_then_place_in_recep", "pddl_params": params})
    good, bad = map(json.loads, run(examples / "household" / "solve.py", f"{task}\r\nnonsense\n").splitlines())
    assert [action for action in good["plan"] if action[0] != "GotoLocation"] == [
        ["PickupObject", "knife"],
        ["SliceObject", "bread"],
        ["PutObject", "knife", "shelf"],
        ["PickupObject", "bread"],
        ["CoolObject", "bread"],
        ["PutObject", "bread", "shelf"],
    ]
    assert bad["plan"] == [] and "error" in bad


def test_the_pipeline_is_repaired_and_gives_its_report(examples):
    printed = run(examples / "pipeline" / "run.py")
    assert printed.endswith("download-export failed, and read-mirror took its place\n- north: 17\n- south: 7\n")


def test_a_plan_runs_against_an_mcp_server_and_is_repaired(examples, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    assert run(examples / "mcp" / "run.py").splitlines() == [
        "find_customer({'name': 'Ada Lovelace'})",
        "get_last_order({'customer': 'c-1'})",
        "track_parcel({'order': 'o-17'})",
        "read_depot_scans({'order': 'o-17'})",
        "",
        "track-parcel failed, and read-depot-scans took its place",
        "left the depot in Leeds",
    ]
