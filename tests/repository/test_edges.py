import pytest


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
        ("requires:\n  bins: [git]\n  skills: [a]", [("depends_on", "a", 4, True)]),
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
    reading = read({"s/SKILL.md": "---\ndepends-on:\n  - a\n  - {name: b}\n---\n"})
    assert [edge.written for edge in reading.skills[0].edges] == ["a"]
    assert [(problem.kind, problem.line) for problem in reading.problems] == [("invalid_edge", 4)]


def test_a_misspelt_key_is_reported(read):
    [problem] = read({"s/SKILL.md": "---\nconflict_with: a\nspecialized: yes\n---\n"}).problems
    assert (problem.kind, problem.line) == ("invalid_edge", 2)
    assert "`conflicts-with`" in problem.message
