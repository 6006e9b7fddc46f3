import asyncio

import pytest

from skilllog import BadInput, to_data

URL = "https://example.com/sales"
HOME = ["free_hand", "loose(egg)", "receptacle(table)"]


def messages(plan):
    return " | ".join(f"{gap.kind}: {gap.message}" for gap in plan.missing)


def runs(library):
    return [(row["S"], row["O"]) for row in sorted(library.query("run(S, O, _, N)"), key=lambda row: row["N"])]


@pytest.fixture
def plan(pipeline):
    plan = pipeline.plan(have=URL, goal="document")
    assert [step.skill for step in plan.steps] == ["download-export", "check-rows", "rows-to-json", "total-sales"]
    return plan


def test_the_planners_own_plan_passes_unchanged(pipeline, plan):
    assert pipeline.check_plan(to_data(plan)) == plan


def test_a_bare_list_is_wired_and_its_validator_recognised(pipeline):
    checked = pipeline.check_plan(["download-export", "check-rows", "rows-to-json"], have="url", goal="table/json")
    assert checked.ok and [step.after for step in checked.steps] == [(), (0,), (0,)]
    assert checked.steps[0].checked_by == (1,)


def test_each_fault_of_a_written_plan_is_explained(pipeline):
    def faults(*steps, **request):
        return messages(pipeline.check_plan({"steps": steps, **request}))

    assert "would close the gap: add tsv-to-csv, then rows-to-json" in faults(
        "read-mirror", "total-sales", have=["url"]
    )
    assert "needs `url`, which is not at hand and which no skill produces" in faults("read-mirror")
    assert "no earlier step gives; rows-to-json produces it" in faults("total-sales")
    unwired = faults("download-export", {"skill": "rows-to-json", "after": []}, have=["url"])
    assert "step 0 would give it, but is not wired to it" in unwired
    assert "the goal needs `document`" in faults("download-export", have=["url"], goal=["document"])
    assert "did you mean `total-sales`" in faults("total-sale")
    assert "step 0 is fed by step 1" in faults({"skill": "rows-to-json", "after": [1]}, "download-export")
    assert faults({"skill": "read-mirror", "assumed": ["url"]}) == ""


def test_state_prerequisites_and_conflicts_are_checked(household, library_of):
    steps = ["fetch", {"skill": "place", "bindings": {"object": "Egg", "place": "table"}}, {"skill": "heat"}]
    steps[2]["bindings"] = {"object": "egg", "watts": 800}
    found = messages(household.check_plan(steps, have=HOME))
    assert "heat needs the state `holding(egg)`, which step 1 (place) has removed" in found
    assert "no parameter `watts`" in found and "fetch needs" not in found
    library = library_of({"a": {"front": "depends-on: b\nconflicts-with: c"}, "b": None, "c": None})
    assert [gap.kind for gap in library.check_plan(["a", "b", "c"]).missing] == ["prerequisite", "conflict"]


def test_what_is_no_plan_is_bad_input(pipeline):
    steps = [3, {"skill": "a", "after": "0"}, {"skill": "a", "bindings": {"x": []}}, {"skill": "a", "inputs": [1]}]
    for written in [None, "text", {}, {"steps": [], "request": 1}, *([step] for step in steps)]:
        with pytest.raises(BadInput):
            pipeline.check_plan(written)


def test_repair_swaps_in_an_alt_with_the_adapter_that_it_needs(pipeline, plan):
    repair = pipeline.repair_plan(plan, 0, trace="timeout", task_id="t1")
    assert (repair.failed, repair.replacement, repair.request) == ("download-export", "read-mirror", None)
    skills = [step.skill for step in repair.plan.steps]
    assert skills == ["read-mirror", "tsv-to-csv", "check-rows", "rows-to-json", "total-sales"]
    assert pipeline.check_plan(repair.plan).ok
    assert [(entry.source, entry.task, entry.trace) for entry in pipeline.log()] == [
        ("download-export", "t1", "timeout")
    ]
    again = pipeline.repair_plan(to_data(repair), 0)
    assert again.plan is None and "it has failed in this task" in again.request.reasons[0].message


def test_with_no_alt_a_repair_request_carries_the_trace(pipeline, plan):
    request = pipeline.repair_plan(plan, 3, trace="KeyError: region").request
    assert (request.skill, request.step, request.trace) == ("total-sales", 3, "KeyError: region")
    assert runs(pipeline) == [("total-sales", "failed")]


def test_steps_that_are_done_stay_and_the_rest_keeps_its_wiring(library_of):
    def edit(action, goal):
        return {"goal": goal, "inputs": {"in": "note"}, "outputs": {"out": "note"}, "operation": [[action]]}

    library = library_of(
        {"trim": edit("T", "trim"), "spell": edit("A", "fix"), "proof": edit("B", "fix"), "sign": edit("S", "sign")}
    )
    plan = library.plan(steps=["trim", "spell", "sign"], have="note")
    repaired = library.repair_plan(plan, 1).plan
    assert [(step.skill, *step.after) for step in repaired.steps] == [("trim",), ("proof", 0), ("sign", 1)]
    assert (repaired.done, repaired.failed) == (1, ("spell",))


def test_steps_that_cannot_be_as_told_are_refused_and_nothing_is_recorded(pipeline, plan):
    for failed, done in [(9, None), (-1, None), (2, [2]), (3, [2]), ("1", None)]:
        with pytest.raises(BadInput):
            pipeline.repair_plan(plan, failed, done=done)
    assert pipeline.log() == []


def test_a_failing_validator_blames_the_step_it_checks_and_the_run_goes_on(pipeline, plan):
    def perform(step, inputs):
        if step.skill == "check-rows":
            return "download-export" not in inputs["rows"]
        return {slot: f"{step.skill}({', '.join(inputs.values())})" for slot in step.outputs}

    execution = pipeline.execute(plan, perform)
    assert execution.ok and [each.replacement for each in execution.repairs] == ["read-mirror"]
    assert execution.outputs[4] == {"report": f"total-sales(rows-to-json(tsv-to-csv(read-mirror({URL}))))"}
    assert ("download-export", "ok") not in runs(pipeline) and runs(pipeline)[0] == ("download-export", "failed")
    assert len(runs(pipeline)) == 6 and "no row is lost" in execution.unchecked


@pytest.mark.parametrize("fault", ["raises", "gives nothing", "fails its check"])
def test_a_run_that_cannot_be_repaired_ends_with_a_request(pipeline, plan, fault):
    def perform(step, inputs):
        if step.skill == "total-sales" and fault != "fails its check":
            return int("region") if fault == "raises" else None
        return dict.fromkeys(step.outputs, "data")

    execution = pipeline.execute(plan, perform, verify=lambda sentence, step, outputs: "region" not in sentence)
    expected = {"raises": "ValueError", "gives nothing": "gave no `report`", "fails its check": "does not pass"}
    assert not execution.ok and expected[fault] in execution.request.trace
    assert list(execution.outputs) == [0, 1, 2]


def test_an_assumed_input_must_be_given_before_a_run(pipeline):
    plan, seen = pipeline.plan(steps="total-sales"), []

    def perform(step, inputs):
        seen.append(inputs)
        return {"report": ""}

    with pytest.raises(BadInput, match="assumes `table/json`"):
        pipeline.execute(plan, perform)
    assert pipeline.execute(plan, perform, values={"table/json": [1]}).ok and seen == [{"rows": [1]}]
    with pytest.raises(BadInput, match="no plan to run"):
        pipeline.execute(pipeline.plan(goal="nothing"), perform)


def test_a_written_plan_is_held_to_what_it_claims(pipeline):
    def faults(first):
        return messages(pipeline.check_plan([{"skill": "download-export", **first}, "rows-to-json"], have="url"))

    assert "lists step 1 under `checked_by`, which does not check it" in faults({"checked_by": [1]})
    assert "lists step 7 under `checked_by`" in faults({"checked_by": [7]})
    assert "has no input `link`" in faults({"inputs": [{"slot": "link", "source": "url"}]})
    misnamed = {"skill": "rows-to-json", "inputs": [{"slot": "rows", "source": "table", "step": 0}]}
    assert "has no output `table`" in messages(pipeline.check_plan(["download-export", misnamed], have="url"))
    with pytest.raises(BadInput, match="did you mean `after`"):
        faults({"afer": []})
    with pytest.raises(BadInput, match="did you mean `goal`"):
        pipeline.check_plan({"steps": [], "goals": ["document"]})


def test_a_slip_of_the_callers_is_no_failure_of_a_skill(pipeline, plan):
    for written, perform, verify in [
        (to_data(plan), dict, None),
        (plan, None, None),
        (plan, lambda step: True, None),
        (plan, lambda step, inputs: True, lambda sentence: True),
    ]:
        with pytest.raises(BadInput):
            pipeline.execute(written, perform, verify=verify)
    with pytest.raises(BadInput, match="list of step numbers"):
        pipeline.repair_plan(plan, 1, done=0)
    assert pipeline.log() == []


async def perform_later(step, inputs):
    await asyncio.sleep(0)
    if step.skill == "download-export":
        raise TimeoutError("no answer")
    return dict.fromkeys(step.outputs, step.skill)


def test_async_functions_are_awaited_and_their_failures_repaired(pipeline, plan):
    async def refuse(sentence, step, outputs):
        return step.skill != "total-sales"

    for execution in (
        pipeline.execute(plan, perform_later),
        pipeline.execute(plan, lambda step, inputs: perform_later(step, inputs)),
        asyncio.run(pipeline.execute_async(plan, perform_later)),
    ):
        assert execution.ok and execution.repairs[0].replacement == "read-mirror"
    assert "does not pass" in pipeline.execute(plan, perform_later, verify=refuse).request.trace


def test_blocking_inside_an_event_loop_and_cancelling_are_no_failures_of_a_skill(pipeline, plan):
    async def cancelled(step, inputs):
        raise asyncio.CancelledError

    async def inside():
        with pytest.raises(BadInput, match="execute_async"):
            pipeline.execute(plan, perform_later)
        with pytest.raises(asyncio.CancelledError):
            await pipeline.execute_async(plan, cancelled)

    asyncio.run(inside())
    assert pipeline.log() == []


def test_an_alt_that_gives_the_wrong_type_is_named(library_of):
    def count(action, gives):
        return {"goal": "count", "inputs": {"in": "table"}, "outputs": {"out": gives}, "operation": [[action]]}

    library = library_of({"sum": count("A", "number"), "tell": count("B", "text")})
    (reason,) = library.repair_plan(library.plan(have="table", goal="number"), 0).request.reasons
    assert reason.message == "with tell in its place, the plan still needs sum, which has failed"
