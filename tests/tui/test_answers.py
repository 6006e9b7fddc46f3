"""Tables, empty answers and the first questions."""

import pytest
from rich.cells import cell_len

from skilllog import Library, Table
from skilllog.render import table_lines
from skilllog.tui.interpreter import starter_queries

WORDS = "Reviews and guides the engineering of prompts, 日本語のとても長い説明がここに続いています and more"


def lines_of(columns, rows, width):
    return [each.plain for each in table_lines(Table("", tuple(columns), rows), width)]


def test_cells_wrap_between_words_and_an_id_stays_whole():
    assert lines_of(
        "SD", [("marketing:copy-editing", "Edits copy that exists, one pass at a time"), ("b", "x")], 44
    ) == [
        "S                       D",
        "marketing:copy-editing  Edits copy that",
        "                        exists, one pass at",
        "                        a time",
        "b                       x",
    ]


@pytest.mark.parametrize("width", [20, 33, 80, 160])
@pytest.mark.parametrize("columns", ["A", "ABC", "ABCDEFGHI"])
def test_every_line_fits_and_a_single_row_is_whole(columns, width):
    cell = f"{WORDS} skills/{'x' * 90}/SKILL.md"
    lines = lines_of(columns, [(cell,) * len(columns)], width)
    assert max(map(cell_len, lines)) <= width
    assert "".join(lines).count("x") == 90 * len(columns)


def test_a_long_cell_among_many_is_cut():
    lines = lines_of("D", [("word " * 500,), ("short",)], 40)
    assert len(lines) == 8 and lines[-2].endswith("word…")


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("skill(S) and mentions(S, _)", ["`mentions(S, _)` fails, since `mentions` has no rows in this library"]),
        ("length(S) > 9 and skill(S)", ["`skill(S)` has 2 rows, and `length(S) > 9` fails for each"]),
        ("needs(A, B) and needs(B, _)", ["`needs(A, B)` has 1 row, and `needs(B, _)` fails for it"]),
        (
            'needs("chart", S) or S = "chart" and 1 > 2',
            ['nothing matches `needs("chart", S)`', "`1 > 2` does not hold"],
        ),
        ('needs("chrt", S)', ["hint: no skill has the id `chrt`; did you mean `chart`?"]),
    ],
)
def test_an_empty_answer_says_which_condition_failed(cli, make_library, query, said):
    done = cli("-L", make_library({"report": "depends-on: chart", "chart": ""}), "--format", "json", stdin=query)
    assert done.json == [] and done.err.splitlines()[:-1] == said


@pytest.mark.parametrize("padding", [0, 20_000])
def test_the_first_questions_are_about_prose_where_no_edge_is_declared(make_library, padding):
    body = "Use the `base` skill.\n\n" + "word " * (padding // 5)
    files = {f"s{n}/SKILL.md": f"---\nname: s{n}\ndescription: Does it.\n---\n{body}" for n in range(20)}
    library = Library.open(make_library({"base": ""}, files))
    queries = [query for query, _ in starter_queries(library)]
    assert queries[0] == 'mention_line(S, "base", Line)' and "mentions(" in queries[1]
    assert all(map(library.query, queries))
