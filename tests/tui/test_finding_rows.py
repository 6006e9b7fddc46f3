from dataclasses import replace

import pytest

from skilllog import Library
from skilllog.tui.app.widgets.finding_table import FindingTable

FAR = "../../c-level-advisor/ceo-advisor/scripts"


@pytest.fixture
def rows(make_library):
    """Takes each finding's path, message and skills. Gives the rows at 80 columns, each with single spaces."""
    (model,) = Library.open(make_library({"report": "depends-on: gone"})).check().findings

    def rows(*given):
        findings = [replace(model, path=path, message=message, skills=skills) for path, message, *skills in given]
        table = FindingTable(findings, lambda skill: skill.rpartition(":")[2])
        drawn = [table.row(each, 76) for each in findings]
        assert all(each.cell_len <= 76 for each in drawn)
        return [" ".join(each.plain.split()) for each in drawn]

    return rows


def test_a_path_keeps_the_end_that_tells_it_apart(rows):
    ends = ("strategy_analyzer.py", "cash/model.py", "risk/model.py")
    messages = (f"there is no `{FAR}/{end}`; did you mean `{FAR}/new/{end}`?" for end in ends)
    assert rows(*(("agents/c-level/cs-ceo-advisor.md", message) for message in messages)) == [
        "c-level/cs-ceo-advisor.md:4 there is no `…/strategy_analyzer.py`; did…",
        "c-level/cs-ceo-advisor.md:4 there is no `…/scripts/cash/model.py`; did…",
        "c-level/cs-ceo-advisor.md:4 there is no `…/scripts/risk/model.py`; did…",
    ]


def test_a_quoted_phrase_outlasts_the_names_before_it(rows):
    def shared(name, phrase):
        skills = (f"marketing-skills:{name}", "marketing-skills:a-rival-with-a-very-long-name-indeed")
        return f"skills/{name}/SKILL.md", f'{skills[0]} and {skills[1]} both claim "{phrase}"', *skills

    assert rows(shared("site-architecture", "topic clusters"), shared("context", "brand voice")) == [
        'site-architecture:4 … both claim "topic clusters"',
        'context:4 … both claim "brand voice"',
    ]


def test_files_that_end_the_same_keep_the_folder_that_differs(rows):
    assert rows((".codex/chart/SKILL.md", "is empty"), (".gemini/chart/SKILL.md", "is empty")) == [
        ".codex/chart:4 is empty",
        ".gemini/chart:4 is empty",
    ]
