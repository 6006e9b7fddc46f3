"""Repairs, validators, adapters and contracts from a language model, here a scripted server."""

import json

import pytest

from skilllog import BadInput, Library

CONTRACT = {"goal": "plot", "inputs": {"rows": "Tables/CSV"}, "outputs": {"picture": "chart"}}


def question(request):
    return json.loads(request["messages"][1]["content"])


def test_a_failing_skill_is_repaired_from_its_traces_and_not_retired(shelf, stub, endpoint):
    shelf.add("parse", body="Open the file.\nRun `parse --old` on it.\n", validators=["it has rows"])
    shelf.ran("parse", failed=5, trace="unknown flag --old")
    edit = {"cause": "a flag is gone", "edits": [{"old": "--old", "new": "--new"}]}
    stub.script = [{**edit, "edits": [{"old": "nowhere", "new": "x"}]}, edit]
    library = shelf.open().maintained(endpoint=endpoint)
    assert library.skills["parse"].body == "Open the file.\nRun `parse --new` on it.\n"
    assert question(stub.requests[0])["traces"] == ["unknown flag --old"]
    assert library.maintain(endpoint=endpoint).actions == []


def test_a_skill_that_the_model_cannot_repair_is_retired(shelf, stub, endpoint):
    shelf.add("parse").add("other", validators=["it has rows"]).ran("parse", failed=5, trace="?")
    stub.script = [{"edits": []}]
    assert list(shelf.open().maintained(endpoint=endpoint).skills) == ["other"]


def test_an_empty_validator_or_adapter_is_not_accepted(shelf, stub, endpoint):
    shelf.add("export", outputs={"y": "report/csv"}).add("post", inputs={"y": "report/json"}, validators=["it is sent"])
    stub.answer = lambda request: {"check": "always passes", "fails_when": "never", "steps": "Pass it on."}
    result = shelf.open().maintain(endpoint=endpoint)
    assert result.actions == [] and [each.action for each in result.open] == ["add_validator", "add_adapter"]


def test_real_ones_are_and_the_questions_are_limited(shelf, stub, endpoint):
    shelf.add("export", outputs={"y": "report/csv"}).add("post", inputs={"y": "report/json"}, outputs={"z": "receipt"})
    steps = "Read the CSV header, then write one JSON object for each row, with the header's names as keys."
    stub.answer = lambda request: {"check": "every row has an amount", "fails_when": "one is blank", "steps": steps}
    library = shelf.open()
    result = library.maintain(apply=True, endpoint=endpoint, most_questions=2)
    assert [each.action for each in result.actions] == ["add_adapter", "add_validator"]
    assert (len(stub.requests), len(result.open)) == (2, 1)
    assert "report-csv-to-json" in [step.skill for step in library.plan(goal=["receipt"]).steps]


@pytest.fixture
def prose(shelf):
    return shelf.add("plot").add("parse", outputs={"y": "table/csv"})


def test_a_draft_is_checked_reuses_types_and_is_written_only_on_request(prose, stub, cli):
    stub.script = [{"inputs": ["rows"]}, CONTRACT]
    command = ("draft", "plot", "-L", prose.root, "--llm-url", stub.url, "--llm-model", "stub")
    files, found = prose.files(), cli(*command, "--format", "json").json
    assert (found["contract"]["inputs"], found["new_types"]) == ({"rows": "table/csv"}, ["chart"])
    assert question(stub.requests[0])["types"] == {"table": ["csv"]}
    assert prose.files() == files and prose.open().log() == []
    assert cli(*command, "--write").status == 0
    assert (prose.root / "plot/contract.yaml").read_text().startswith("# Drafted by stub")
    assert prose.open().query("comp(A, B)") == [{"A": "parse", "B": "plot"}]


def test_a_logged_draft_counts_and_can_be_exported(prose, out):
    library = prose.open(actor="agent")
    assert library.draft("plot", contract=CONTRACT, apply=True).entry == 1
    assert library.draft("plot", contract=CONTRACT, apply=True).entry == 1
    assert library.query('amended(S, "draft", _) and dep(_, S)') == [{"S": "plot"}]
    text = library.draft("plot").text
    assert library.export("contracts") == f"--- # plot/contract.yaml\n{text}"
    library.maintain(out=out)
    assert (out / "plot/contract.yaml").read_text() == library.draft("plot", write=True).file.read_text() == text
    assert Library.open(prose.root).query("amended(S, _, _)") == []


def test_a_draft_does_not_clear_a_skill_s_failures(shelf, out):
    library = shelf.add("flaky").ran("flaky", ok=1, failed=3).open()
    library.draft("flaky", contract={"goal": "parse"}, apply=True)
    library.maintain(out=out)
    rates = [each.health().of("flaky").failure_rate for each in (library, Library.open(out))]
    library.draft("flaky", write=True)
    assert [*rates, shelf.open().health().of("flaky").failure_rate] == [0.75] * 3
    assert shelf.add("flaky", "rewritten").open().health().of("flaky").failure_rate is None


def test_a_draft_never_overrides_the_author(prose):
    library = prose.open()
    library.draft("parse", contract="goal: parse\noutputs: {y: text}", write=True)
    assert (prose.root / "parse/contract.yaml").read_text().endswith('outputs: {"y": "table/csv"}\ngoal: parse\n')


@pytest.mark.parametrize(
    ("contract", "cause"),
    [
        ({"input": {"x": "a"}}, "did you mean `inputs`"),
        ({"validators": ["true"]}, "can never fail"),
        ({}, "no key"),
        ([1], "not an object"),
        (None, "no draft"),
    ],
)
def test_a_bad_draft_is_refused(prose, contract, cause):
    with pytest.raises(BadInput, match=cause):
        prose.open().draft("plot", contract=contract, apply=True)
