"""A table as people save it gives the clean file's rows, or a message that names the cause."""

import pytest

from skilllog.dsl import BadInput, Column
from skilllog.engine.datalog import read_table

COLUMNS = [Column("skill", "Skill"), Column("team_name", "Text"), Column("cost", "Number")]
HEADER = "skill,team_name,cost\n"
CLEAN = HEADER + "fetch,Web,1.5\ncafé,007,-2\n"

SAVED_AS = {
    "clean": CLEAN,
    "byte order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "semicolons": CLEAN.replace(",", ";"),
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "padding": CLEAN.replace(",", " ,\u00a0"),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "headings in words": CLEAN.replace(HEADER, "SKILL,Team Name,Cost\n"),
    "a title": 'Skill owners,,\n"Exported, by hand\n\n' + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n  \n"),
    "two files joined": CLEAN + CLEAN,
    "quotes": '"skill","team_name","cost"\n"fetch", "Web","1.5"\n"café","007","-2"\n',
    "other columns in another order": 'cost,note,team_name,skill\n15e-1,"a, b",Web,fetch\n-2,,007,café\n',
}

REFUSED = {
    "": "found no header row that names the columns `skill`, `team_name`, `cost`",
    "fetch,Web,1\n": "found no header row",
    "Owners\nskill,team,cost\n": "t.csv:2: the header has no column `team_name`",
    "skill,team_name,cost,Cost\n": "t.csv:1: two columns are called `cost`",
    HEADER + "fetch,Web\n": "t.csv:2: this row has 2 cells, and the header has 3",
    HEADER + "fetch,Web,1,5\n": "put a value that holds `,` in double quotes",
    HEADER + 'fetch,"Web,1\nmail,Web,2\n': "t.csv:2: this row is not CSV",
    HEADER + "fetch,Web,\n": "t.csv:2: `cost` takes a number, not an empty cell",
    HEADER + "fetch,Web,NaN\n": 'not "NaN"',
    HEADER + 'fetch,Web,"1,200"\n': 'not "1,200"',
    HEADER + "fetch,Web,9007199254740993\n": "declare an id as Text",
    "skill;team_name;cost\nfetch;Web;1.200\n": "could be a decimal or thousands",
    CLEAN + ",Web,1\n": "t.csv:4: `skill` takes a skill, not an empty cell",
    CLEAN + "Total,,-0.5\n": "t.csv:4: this row looks like a total",
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_same_rows(form):
    assert list(read_table("t.csv", SAVED_AS[form], COLUMNS).lines) == [("fetch", "Web", 1.5), ("café", "007", -2)]


@pytest.mark.parametrize("text", REFUSED)
def test_refused(text):
    with pytest.raises(BadInput) as raised:
        read_table("t.csv", text, COLUMNS)
    assert REFUSED[text] in str(raised.value)


def test_each_row_has_the_line_on_which_it_starts():
    text = "Owners\r\n" + HEADER + 'a,"two\r\nlines",1\r\n\r\ntotal,,2\r\n'
    assert read_table("t.csv", text, COLUMNS).lines == {("a", "two\nlines", 1): 3, ("total", "", 2): 6}


def test_lines_and_odd_rows_far_into_a_table():
    rows = [f"s{n},Web,{n}\n" for n in range(2000)]
    rows[700], rows[1200], rows[1700] = 'a,"two\nlines",1\n', " , ,\n", " SKILL ,Team Name,cost\n"
    lines = read_table("t.csv", HEADER + "".join(rows), COLUMNS).lines
    assert (len(lines), lines["s699", "Web", 699], lines["s1999", "Web", 1999]) == (1998, 701, 2002)
    with pytest.raises(BadInput, match=r"t\.csv:803: this row is not CSV"):
        read_table("t.csv", HEADER + "".join(rows[:800]) + 'b,"open,1\n', COLUMNS)


def test_a_header_alone_is_an_empty_table():
    assert read_table("t.csv", HEADER, COLUMNS).lines == {}


def test_one_column_is_found_among_others_whatever_the_separator():
    assert list(read_table("t.csv", "team;skill\nA, B;fetch\n", COLUMNS[:1])) == [("fetch",)]


def test_a_lone_value_that_equals_its_heading_is_not_dropped():
    with pytest.raises(BadInput, match=r"t\.csv:3: this row repeats the header"):
        read_table("t.csv", "skill\nfetch\nskill\n", COLUMNS[:1])
