"""A language model writes a plan's steps, and the rules wire and check them."""

import json

import pytest

from skilllog import Endpoint, Library

CONTRACTS = {
    "find-user": "inputs: {name: text}\noutputs: {id: user_id}",
    "get-user": "inputs: {id: user_id}\noutputs: {email: email}",
    "delete-user": "inputs: {id: user_id}\noutputs: {email: email}",
    "update-user": "inputs: {id: user_id}\noutputs: {email: email}",
    "send-welcome": "inputs: {to: email, tone: {type: text, enum: [warm, dry], default: dry}}\noutputs: {}",
}
TASK = "send a friendly welcome to ada"
FIND = {"skill": "find-user", "for": "ada", "values": {"name": "ada"}}
GOOD = {"steps": [FIND, {"skill": "send-welcome", "values": {"tone": "warm"}}]}


@pytest.fixture
def root(make_library):
    return make_library(
        dict.fromkeys(CONTRACTS, ""), {f"{name}/contract.yaml": text for name, text in CONTRACTS.items()}
    )


def planned(root, stub, *replies):
    stub.script += replies
    return Library.open(root).plan(TASK, endpoint=Endpoint(stub.url, "stub"))


def test_the_models_steps_are_wired_and_completed(root, stub):
    plan = planned(root, stub, GOOD)
    assert [(step.skill, step.after) for step in plan.steps] == [
        ("find-user", ()),
        ("get-user", (0,)),
        ("send-welcome", (1,)),
    ]
    assert [wire.value for step in plan.steps for wire in step.inputs] == ["ada", None, None, "warm"]
    assert json.loads(stub.requests[0]["messages"][1]["content"])["request"] == TASK


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ([FIND, {"skill": "delete-user"}], "does not ask for delete-user"),
        ([FIND, {"skill": "update-user"}, {"skill": "send-welcome"}], "does not ask for update-user"),
        ([{"skill": "wave"}], "no skill `wave`"),
        ([{"skill": "get-user", "values": {"id": 7}}], "a step must look it up"),
        ([{"skill": "send-welcome", "values": {"tone": "loud"}}], "one of dry, warm"),
        ([{"skill": "send-welcome", "values": {"cc": "x"}}], "no input `cc`"),
        ("send it", "must be a list"),
    ],
)
def test_the_model_is_told_what_the_rules_refuse(root, stub, steps, told):
    assert len(planned(root, stub, {"steps": steps}, GOOD).steps) == 3
    assert told in stub.requests[1]["messages"][-1]["content"]


def test_with_no_usable_reply_the_planner_reads_the_words_itself(root, stub):
    plan = planned(root, stub, *[{"steps": [{"skill": "delete-user"}]}] * 3)
    assert plan.steps[-1].skill == "send-welcome" and "delete-user" not in [step.skill for step in plan.steps]
    assert plan.notes[0].startswith("planned without the language model")


def test_the_model_may_say_that_there_is_no_plan(root, stub):
    assert [gap.kind for gap in planned(root, stub, {"steps": []}).missing] == ["match"]


def test_the_command_takes_an_endpoint(root, stub, cli):
    stub.script.append(GOOD)
    outcome = cli("plan", TASK, "-L", root, "--llm-url", stub.url, "--llm-model", "stub")
    assert outcome.status == 0 and "a language model wrote the steps" in outcome.out
