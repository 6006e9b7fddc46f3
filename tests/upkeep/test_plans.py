"""A plan that failed or was unverified before an action works after it, in the log and in the written folders."""

import pytest

from skilllog import Library


@pytest.fixture
def maintained(shelf, out):
    def maintained(expected):
        library = shelf.open()
        assert [(each.action, *each.skills) for each in library.maintain(apply=True, out=out).actions] == [expected]
        written = Library.open(out)
        assert library.maintain().actions == written.maintain().actions == []
        return library, written

    return maintained


def test_repair(shelf, out, maintained):
    job = {"goal": "parse", "inputs": {"x": "page"}, "validators": ["contains_action:Parse"]}
    shelf.add("parse", outputs={"y": "table"}, operation=[["Guess"]], **job).ran("parse", failed=4)
    shelf.add("scrape", outputs={"y": "table"}, operation=[["Parse"]], files={"run.py": "pass"}, **job)
    shelf.add("plot", front="depends-on: parse", inputs={"y": "table"}, outputs={"z": "chart"}, validators=["has axes"])
    request = {"have": ["page"], "goal": ["chart"]}
    assert not shelf.ran("scrape", ok=3).open().plan(**request).ok
    for library in maintained(("repair", "parse", "scrape")):
        plan = library.plan(**request)
        assert ([step.skill for step in plan.steps], plan.actions) == (["parse", "plot"], [("Parse",)])
    assert (out / "parse/run.py").read_text() == "pass"


def test_add_validator(shelf, maintained):
    shelf.add("parse", goal="get rows", inputs={"x": "page"}, outputs={"y": "table"})
    shelf.add(
        "query", goal="get rows", inputs={"x": "database"}, outputs={"y": "table"}, validators=["it has a header"]
    )
    shelf.add("plot", inputs={"y": "table"}, outputs={"z": "chart"}, validators=["it has axes"])
    request = {"have": ["page"], "goal": ["chart"]}
    assert shelf.open().plan(**request).steps[0].unverified
    for library in maintained(("add_validator", "parse", "query")):
        step = library.plan(**request).steps[0]
        assert (step.skill, step.unverified, step.checks) == ("parse", False, ("it has a header",))


def test_add_adapter(shelf, out, maintained):
    shelf.add("export", inputs={"x": "ledger"}, outputs={"y": "report/csv"})
    shelf.add("post", inputs={"y": "report/json"}, outputs={"z": "receipt"})
    shelf.add("tools/csv-to-json", body="Run `python convert.py` on the file.\n", files={"convert.py": "import csv"})
    request = {"have": ["ledger"], "goal": ["receipt"]}
    assert [gap.kind for gap in shelf.open().plan(**request).missing] == ["adapter"]
    for library in maintained(("add_adapter", "report-csv-to-json", "csv-to-json")):
        assert [step.skill for step in library.plan(**request).steps] == ["export", "report-csv-to-json", "post"]
        assert "convert.py" in library.skills["report-csv-to-json"].body
    assert (out / "tools/report-csv-to-json/convert.py").read_text() == "import csv"
