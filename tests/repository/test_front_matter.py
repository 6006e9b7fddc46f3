import random
import re

import pytest

from skilllog.engine.repository import Field

INVALID = "invalid_front_matter"
KEYS = "name: knot\ndescription: Tie a knot.\n"


@pytest.fixture
def load(read):
    def load(text):
        reading = read({"folder/SKILL.md": text})
        [skill] = reading.skills
        return skill, reading.problems

    return load


def kinds(problems):
    return [problem.kind for problem in problems]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_line_endings(load, ending):
    skill, problems = load(f"--- \n{KEYS}---\t\nPull.\n".replace("\n", ending))
    assert (skill.id, skill.description, skill.body, skill.body_line) == ("knot", "Tie a knot.", "Pull.\n", 5)
    assert not problems


@pytest.mark.parametrize(
    "text",
    [
        f"\n\n---\n{KEYS}---\nPull.\n",
        f"<!--\nA\nlong\nlicence\nnotice\n-->\n---\n{KEYS}---\nPull.\n",
        f"# Knots\n\n---\n{KEYS}---\nPull.\n",
        f"{KEYS}---\nPull.\n",
        f"---\n{KEYS}...\nPull.\n",
        f"---\n{KEYS}Pull.\n",
        f"---\n{KEYS}\n# Knots\n\nPull.\n",
        f"---\n{KEYS}\nPull.\n\n---\n\nMore.\n",
        f"---\n{KEYS}\nNote: be gentle.\nPull.\n\n---\n\nMore.\n",
        f"----\n{KEYS}----\nPull.\n",
        "---\nName: knot\nDESCRIPTION: Tie a knot.\n---\nPull.\n",
        "---\nname:knot\ndescription:Tie a knot.\n---\nPull.\n",
        "---\nname: knot\n  description: Tie a knot.\n---\nPull.\n",
        "---\n\tname: knot\n\tdescription: Tie a knot.\n---\nPull.\n",
        f"---\ndescription: Older.\n{KEYS}---\nPull.\n",
    ],
)
def test_odd_layouts_load_with_one_problem(load, text):
    skill, problems = load(text)
    assert (skill.id, skill.description) == ("knot", "Tie a knot.")
    assert text.split("\n")[skill.body_line - 1 :] == skill.body.split("\n")
    assert "Pull." in skill.body
    [problem] = problems
    assert problem.skill == "knot" and ("front_matter" in problem.kind or problem.kind == "unquoted_symbol")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("", "no_front_matter"),
        ("# Knots\n", "no_front_matter"),
        ("---\n---\nPull.\n", "no_front_matter"),
        ("---", "front_matter_fence"),
        ("---\nJust prose.\n---\n", INVALID),
        (f"# Writing skills\n\n```\n---\n{KEYS}---\n```\n", "no_front_matter"),
    ],
)
def test_without_front_matter_the_folder_names_the_skill(load, text, kind):
    skill, problems = load(text)
    assert (skill.id, skill.description, kinds(problems)) == ("folder", None, [kind])


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *(
            (text, text)
            for text in [
                "Tie it. Use when: ropes meet, as in #4.",
                "Use when:",
                "[Beta] Tie it.",
                "[TODO: fill in]",
                "{rope} gets tied.",
                "{{placeholder}}",
                "*Always* tie it.",
                "&more rope",
                "!important knots",
                "@sailors tie it.",
                "`tie` a knot.",
                "%rope used",
                "- tie it",
                "> tie it",
                '"Bowline" is a knot.',
                '"Bowline" or "hitch"',
                '"Never closed',
                "A bell \x07 rings.",
            ]
        ),
        ("'The sailor's knot.'", "The sailor's knot."),
        ('"Say "heave" and pull."', 'Say "heave" and pull.'),
        (r'"See C:\knots\index"', r"See C:\knots\index"),
        (r'"Tie \ud83e\udea2"', "Tie \U0001faa2"),
        (r'"Half \ud83e"', r"Half \ud83e"),
        ("Tie it.\n  Use when: ropes meet.\n  Not for: chains.", "Tie it. Use when: ropes meet. Not for: chains."),
        ("Tie it,\nthen pull.", "Tie it, then pull."),
        ("\n  Use when: ropes meet.", "Use when: ropes meet."),
        ("\n  - Tie it.\n  - Pull it.", "Tie it. Pull it."),
        ("|\nTie it.\nPull it.", "Tie it.\nPull it."),
    ],
)
def test_a_value_that_is_not_yaml_loads_as_meant(load, written, meant):
    skill, problems = load(f"---\nname: knot # short\ndescription: {written}\ndepends-on: [rope]\n---\n")
    assert (skill.id, skill.description) == ("knot", meant)
    assert [(edge.written, edge.line) for edge in skill.edges] == [("rope", 4 + written.count("\n"))]
    assert Field("description", meant, 3) in skill.fields
    assert kinds(problems) in ([INVALID], ["unquoted_value"], ["unquoted_symbol"])
    assert "strict clients skip" in problems[0].message


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (">-\n  Tie\n  it.", "Tie it."),
        ("|\n  Tie: #1\n  ---\n  it.", "Tie: #1\n---\nit."),
        ('"Knot #1" # a remark', "Knot #1"),
        ("For C# ropes", "For C# ropes"),
        ("One\u2028line", "One\u2028line"),
        ("!!str Tie it.", "Tie it."),
        ("", None),
    ],
)
def test_valid_yaml_has_no_problem(load, written, meant):
    skill, problems = load(f"---\ndescription: {written}\nlicense: MIT\n---\n")
    assert (skill.description, kinds(problems)) == (meant, ["inner_fence"] if "---" in written else [])
    assert skill.fields[-1] == Field("license", "MIT", 3 + written.count("\n"))


@pytest.mark.parametrize("name", ["007", "1.10", "no", "true", "null", "2024-01-02"])
def test_names_stay_text(load, name):
    assert load(f"---\nname: {name}\n---\n")[0].id == name


@pytest.mark.parametrize(
    ("written", "kept", "line"), [("Knot #1 first", "Knot", 2), ("#1 first", None, 2), ("Knot\n  #1 first", "Knot", 3)]
)
def test_a_comment_cuts_the_description(load, written, kept, line):
    skill, [problem] = load(f"---\ndescription: {written}\n---\n")
    assert (skill.description, problem.kind, problem.line) == (kept, "truncated_description", line)
    assert "#1 first" in problem.message


def test_fields_are_dotted_with_one_per_item(load):
    skill, problems = load("---\nbase: &b {size: 1.0}\nmetadata:\n  <<: *b\n  tags:\n    - a\n    - b\n---\n")
    assert skill.fields == (
        ("base.size", "1.0", 2),
        ("metadata.size", "1.0", 2),
        ("metadata.tags", "a", 6),
        ("metadata.tags", "b", 7),
    )
    assert not problems


def test_a_bad_nested_value_keeps_its_neighbours(load):
    skill, _ = load("---\nmetadata:\n\tnote: a: b\n\tdepends-on:\n\t\t- rope\n\t\t- @sail\n---\n")
    assert skill.fields[0] == ("metadata.note", "a: b", 3)
    assert [edge.written for edge in skill.edges] == ["rope", "@sail"]


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("extra", "limit"),
    [
        ("deep: " + "[" * 100_000 + "\n", "nesting limit"),
        ("deep:\n  " + "- " * 50_000 + "\n", "nesting limit"),
        ("".join(f"{' ' * n}k:\n" for n in range(500)), "nesting limit"),
        (ALIAS_BOMB, "aliases"),
        ("deep:\n  ? " + "k" * 2000 + "\n  : v\n", "key length limit"),
    ],
    ids=["flow", "lists", "mappings", "aliases", "key"],
)
def test_a_value_over_a_limit_is_refused_by_name(load, extra, limit):
    skill, [problem] = load(f"---\n{KEYS}{extra}---\n")
    assert skill.description == "Tie a knot."
    assert limit in problem.message


@pytest.mark.parametrize(
    ("content", "kind", "cause"),
    [
        (f"---\n{KEYS}---\n".encode("utf-16"), "unreadable", "UTF-8"),
        (f"---\n{KEYS}---\n".encode("utf-16-le"), "unreadable", "UTF-8"),
        ("---\ndescription: café\n---\n".encode("cp1252"), "unreadable", "UTF-8"),
        (b"x" * (8 * 2**20 + 1), "unreadable", "size limit"),
        (b"---\nkey: " + b"x" * 2**19 + b"\n---\n", "front_matter_limit", "size limit"),
    ],
    ids=["utf-16", "utf-16-le", "cp1252", "file", "front-matter"],
)
def test_an_unread_skill_keeps_its_place(load, content, kind, cause):
    skill, [problem] = load(content)
    assert (skill.id, skill.description, problem.kind) == ("folder", None, kind)
    assert cause in problem.message


def test_byte_order_mark(load):
    skill, problems = load(f"\ufeff---\n{KEYS}---\n")
    assert (skill.id, kinds(problems)) == ("knot", ["byte_order_mark"])


PIECES = [
    *("\n", "\n", "\n  ", "\r\n", "\t", " ", ": ", ": ", "- ", "---", "---\n", "...", "<!--", "-->", "```"),
    *("name", "description", "inputs", "depends-on", "<<", "&a ", "*a", "!<%ff>", "\\ud800"),
    *"[]{},#&*!|>'\"%@`?:\\a\x85\u2028\ufeff",
]


def test_random_text_always_gives_a_skill(read):
    chance = random.Random(1)
    texts = ["".join(chance.choices(PIECES, k=chance.randrange(25))) for _ in range(1000)]
    files = {f"s{n}/SKILL.md": f"---\n{text}\n---\n" for n, text in enumerate(texts)}
    reading = read(files | {f"s{n}/contract.yaml": text for n, text in enumerate(texts)})
    assert len({skill.id for skill in reading.skills}) == len(texts)


def test_a_damaged_file_always_gives_a_skill_with_its_body_in_place(read):
    """Fences are damaged too. Some pieces come thousands of times, on which a pattern that backtracks would hang."""
    chance, texts = random.Random(2), []
    for number in range(600):
        text = f"---\n{KEYS}depends-on: [a, b]\n---\nPull.\n"
        for _ in range(chance.randint(1, 4)):
            start = chance.randrange(len(text))
            damage = "".join(chance.choices(PIECES, k=chance.randrange(4))) * (1 if number % 20 else 3000)
            text = text[:start] + damage + text[start + chance.randrange(6) :]
        texts.append(text)
    reading = read({f"{number}/SKILL.md": text for number, text in enumerate(texts)})
    assert len({skill.id for skill in reading.skills}) == len(texts)
    for skill in reading.skills:
        lines = re.split("\r\n?|\n", texts[int(skill.path)].removeprefix("\ufeff"))
        assert not skill.body or skill.body.split("\n") == lines[skill.body_line - 1 :]
