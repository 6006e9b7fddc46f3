import json

from skilllog import Library
from skilllog.engine.llm import Endpoint

SKILL = "---\nname: frame\ndescription: Frames.\n---\nKeep `references/card.md` in mind.\n"


def test_a_model_answers_the_same_questions(stub, cli, make_library):
    root = make_library({}, {"frame/SKILL.md": SKILL})
    (asked,) = Library.open(root).review()
    stub.script += [{asked.id: "perhaps"}, {asked.id: "external"}]
    assert "saved 1 answer" in cli("review", "--llm-url", stub.url, "--llm-model", "small", "-L", root).out
    (sent,) = json.loads(stub.requests[0]["messages"][1]["content"])
    assert sent["evidence"][0]["text"] == "Keep `references/card.md` in mind."
    assert [each.reading for each in Library.open(root).review(all=True) if each.id == asked.id] == ["external"]


def test_an_endpoint_in_the_environment_answers_nothing(stub, cli, make_library, monkeypatch):
    monkeypatch.setenv("SKILLLOG_LLM_URL", stub.url)
    monkeypatch.setenv("SKILLLOG_LLM_MODEL", "small")
    assert "references/card.md" in cli("review", "-L", make_library({}, {"frame/SKILL.md": SKILL})).out
    assert not stub.requests


def test_a_draft_leaves_the_files_that_are_handed_on_to_review(stub, make_library):
    bodies = {"survey": "Save the findings to `site/survey.md`.", "price": "Read `site/survey.md` first."}
    root = make_library({}, {f"{name}/SKILL.md": f"---\nname: {name}\n---\n{body}\n" for name, body in bodies.items()})
    stub.script.append({"goal": "price a job", "inputs": {"notes": "text"}, "outputs": {"total": "number"}})
    draft = Library.open(root).draft("price", endpoint=Endpoint(stub.url, "small"))
    assert draft.contract == {"goal": "price a job", "outputs": {"total": "number"}}
