import pytest

from skilllog import Library


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("depends-on: [a, b]", [("depends_on", "a", 2, False), ("depends_on", "b", 2, False)]),
        ("similar_to: a, p:b,", [("similar_to", "a", 2, False), ("similar_to", "p:b", 2, False)]),
        ("Conflicts-With:\n- a\n- b", [("conflicts_with", "a", 3, False), ("conflicts_with", "b", 4, False)]),
        ("metadata:\n  composes-with: '[\"a\"]'", [("composes_with", "a", 3, False)]),
        ("specializes: a", [("specializes", "a", 2, False)]),
        ("prerequisite-skills: [a]", [("depends_on", "a", 2, False)]),
        ("dependencies: [git]", [("depends_on", "git", 2, True)]),
        ("requires:\n  bins: [git]\n  skills: [a]", [("depends_on", "a", 4, False)]),
        ("requires:\n- skill: a\n- name: git", [("depends_on", "a", 3, False), ("depends_on", "git", 4, True)]),
        ("depends-on:\n- version: 1\n  name: a", [("depends_on", "a", 4, False)]),
        ("depends-on: a@>=1, <2, b", [("depends_on", "a@>=1, <2", 2, False), ("depends_on", "b", 2, False)]),
        ('metadata:\n  dependencies: \'[{"name": "a"}]\'', [("depends_on", "a", 3, True)]),
        ("metadata:\n  openclaw:\n    requires: {bins: [git], skills: [a]}", [("depends_on", "a", 4, False)]),
        ('metadata: {"clawdbot":{"requires":{"skills":["@me/a"]}}}', [("depends_on", "me/a", 2, True)]),
        ('metadata: |\n  {"openclaw":\n   {"requires": {"skills": ["a"]}}}', [("depends_on", "a", 2, False)]),
        ('metadata:\n  openclaw: \'{"requires": {"skills": ["a"]}}\'', [("depends_on", "a", 3, False)]),
        ("metadata:\n  openclaw:\n    requires: [git]", []),
        ("metadata: '{\"openclaw\": '", []),
        ("requires:\n  bins: [git]", []),
        ("depends-on:", []),
        ("depends-on: null", []),
        ("other:\n  depends-on: a", []),
    ],
)
def test_declared_edges(read, keys, expected):
    reading = read({"s/SKILL.md": f"---\n{keys}\n---\n"})
    assert list(reading.skills[0].edges) == expected
    assert not reading.problems


def test_a_wrong_shape_is_reported_and_the_names_are_kept(read):
    reading = read({"s/SKILL.md": "---\ndepends-on:\n  - a\n  - {title: b}\n---\n"})
    assert [edge.written for edge in reading.skills[0].edges] == ["a"]
    assert [(problem.kind, problem.line) for problem in reading.problems] == [("invalid_edge", 4)]


def test_a_misspelt_key_is_reported(read):
    [problem] = read({"s/SKILL.md": "---\nconflict_with: a\nspecialized: yes\n---\n"}).problems
    assert (problem.kind, problem.line) == ("invalid_edge", 2)
    assert "`conflicts-with`" in problem.message


@pytest.mark.parametrize(
    ("source", "keys", "targets", "dangling"),
    [
        ("s", "depends-on: knot@^2.0, rope@latest, gone@1", ["knot", "rope"], ["gone@1"]),
        ("s", "depends-on: twin@v2, twin@old/twin, twin@lost/twin", ["twin@old/twin", "twin@v2"], ["twin@lost/twin"]),
        ("s", "requires: [numpy@2, '@types/knot', {skill: gone}, {name: git}]", [], ["gone"]),
        ("s", "metadata: {openclaw: {requires: {skills: [me/knot@1, me/far, sea/far, gone]}}}", ["knot"], ["gone"]),
        ("s", "depends-on: me/knot, me/far, sea/gone, sea/knot", ["knot"], ["sea/gone", "sea/knot"]),
        ("sea/s", "depends-on: land/gone", [], ["land/gone"]),
    ],
)
def test_what_a_version_or_an_owner_leads_to(make_library, source, keys, targets, dangling):
    twin = {"v2/SKILL.md": "---\nname: twin\n---\n"}
    with Library.open(make_library({source: keys, "knot": "", "sea/rope": "", "old/twin": ""}, twin)) as library:
        assert [row["B"] for row in library.query('depends_on("s", B)')] == targets
        assert [row["W"] for row in library.query("unresolved_edge(_, _, W, _, _)")] == dangling
