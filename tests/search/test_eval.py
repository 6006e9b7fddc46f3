"""`eval` runs a library's test requests."""

import json

import pytest

from skilllog import Library

SKILLS = {
    "ocr": "Extract text from scanned files",
    "billing": "Send invoices to customers",
    "chart": "Plot a bar chart",
}
OCR = [
    {"id": 1, "prompt": "get the text of a scanned page", "expected_output": "text"},
    {"id": 2, "prompt": "read the invoices that customers send"},
    {"id": 3, "prompt": "plot a chart", "expected_skill": None},
    {"id": 4, "prompt": "plot a bar", "expected_skill": "chart", "should_trigger": False},
]


@pytest.fixture
def library(make_library):
    def library(files=None):
        texts = {f"{name}/SKILL.md": f"---\nname: {name}\ndescription: {text}\n---\n" for name, text in SKILLS.items()}
        return make_library({}, texts | (files or {}))

    return library


def test_it_shows_who_takes_whose_request_and_gates(library, cli):
    root = library({"ocr/evals/evals.json": json.dumps({"skill_name": "ocr", "evals": OCR})})
    ran = cli("eval", "-L", root)
    assert ran.status == 1
    assert "billing takes from ocr" in ran.out and "ocr/evals/evals.json, request 2" in ran.out
    ran = cli("eval", "-L", root, "--fail-under", 0.75, "--format", "json")
    assert (ran.status, ran.json["score"]) == (0, 0.75)
    assert ran.json["confusions"] == [{"skill": "ocr", "taken_by": "billing", "count": 1}]


def test_mending_the_description_passes(library):
    root = library({"ocr/evals/evals.json": json.dumps({"evals": OCR})})
    (root / "ocr/SKILL.md").write_text(
        "---\nname: ocr\ndescription: Read scanned text, as invoices customers send\n---\n"
    )
    assert Library.open(root).eval().failed == 0


def test_a_request_that_is_not_for_a_skill_fails_where_it_takes_it(library, cli):
    cases = [{"query": "plot a bar chart", "should_trigger": False}]
    ran = cli("eval", "-L", library({"chart/Evals/Evals.JSON": "\ufeff" + json.dumps(cases)}))
    assert ran.status == 1 and "chart takes what is not for it" in ran.out


def test_lines_as_people_save_them(library, tmp_path):
    cases = [
        {"Query": "send invoices of scanned files to customers", "Skill": "ocr"},
        {"query": "tell a joke", "skill": None},
        {"query": "plot a bar chart", "skill": None},
    ]
    (file := tmp_path / "cases.jsonl").write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, cases)), "utf-8")
    opened = Library.open(library())
    assert [(each.passed, each.rank) for each in opened.eval(file).cases] == [(False, 2), (True, None), (False, None)]
    assert opened.eval(file, skills=["ocr"], k=2).score == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"query": "a", "skill": "ocr"}\n{"query"', "cases.jsonl:2: the line is not JSON"),
        ('{"query": "a", "skill": "orc"}', "cases.jsonl:1: there is no skill"),
        ('{"query": "a"}', "name the right skill"),
        ('[{"skill": "ocr"}]', "text under `query`"),
        ('{"query": "a", "skill": "ocr", "should_trigger": "no"}', "true or false"),
        ('{"evals": 3}', "neither a list"),
        ("", "holds no request"),
    ],
)
def test_a_bad_file_is_named(library, cli, tmp_path, text, cause):
    (file := tmp_path / "cases.jsonl").write_text(text)
    ran = cli("eval", file, "-L", library())
    assert ran.status == 2 and cause in ran.err


def test_nothing_to_run_is_no_pass(library, cli, tmp_path):
    root = library()
    assert cli("eval", "-L", root).status == 2
    (tmp_path / "outside.json").write_text(json.dumps(OCR))
    (root / "ocr/evals.json").symlink_to(tmp_path / "outside.json")
    ran = cli("eval", "-L", root)
    assert ran.status == 2 and "leaves the library" in ran.err
