from dataclasses import replace

import pytest

from skilllog import Library
from skilllog.tui.app.widgets.finding_rows import finding_row

FAR = "../../c-level-advisor/ceo-advisor/scripts/and/a/good/way/further/down"


@pytest.fixture
def row(make_library):
    """Takes a finding's path, message and skills. Gives what 80 columns show of its two lines."""
    (model,) = Library.open(make_library({"report": "depends-on: gone"})).check().findings

    def row(path, message, *skills):
        finding = replace(model, path=path, message=message, skills=skills)
        names = {skill: skill.rpartition(":")[2] for skill in skills}
        return [each.plain[:76].strip() for each in finding_row(finding, 76, names).split()]

    return row


def test_a_path_keeps_the_end_that_tells_it_apart(row):
    for end in ("strategy_analyzer.py", "cash/model.py", "risk/model.py"):
        message, _ = row("agents/ceo.md", f"there is no `{FAR}/{end}`; did you mean `{FAR}/new/{end}`?")
        assert message.startswith("✗ there is no `../../") and f"{end}`;" in message


def test_the_verb_and_a_quoted_phrase_outlast_long_names(row):
    skills = ("marketing:site-architecture-for-large-shops", "marketing:a-rival-with-a-very-long-name-indeed")
    message, _ = row("skills/site/SKILL.md", f'{skills[0]} and {skills[1]} both claim "topic clusters"', *skills)
    assert message.startswith("✗ site-arch") and message.endswith('indeed both claim "topic clusters"')


def test_an_id_to_write_keeps_its_plugin(row):
    message, _ = row("skills/a/SKILL.md", "kit:a names `old:b`; did you mean `kit:b`?", "kit:a", "kit:b")
    assert message == "✗ a names `old:b`; did you mean `kit:b`?"


def test_the_second_line_has_the_place_and_its_source(row):
    assert row(".codex/chart/SKILL.md", "is empty") == ["✗ is empty", ".codex/chart:4 │ depends-on: gone"]
