import pytest

from skilllog.engine.repository.readers.manifests import read_apm

MANIFEST = """name: boat
dependencies:
  apm:
    - acme/knots/skills/bend#v1.0.0
    - ./packages/rope  # local
    - git: https://example.org/acme/sails.git
      path: skills/reef
      ref: main
      alias: sails
    - path: ../anchor
    - {name: tides, marketplace: harbour, version: "~2.1"}
    - id: acme/charts
  mcp: [acme/radio]
devDependencies:
  apm: [acme/tests]
"""


def read(text):
    faults = []
    return list(read_apm(text, lambda kind, line, message: faults.append(line))), faults


def test_each_item_is_given_with_its_line():
    entries = [
        ("acme/knots/skills/bend#v1.0.0", 4),
        ("./packages/rope", 5),
        ("https://example.org/acme/sails.git/skills/reef#main", 6),
        ("../anchor", 10),
        ("tides@harbour#~2.1", 11),
        ("acme/charts", 12),
    ]
    assert read(MANIFEST) == (entries, [])


@pytest.mark.parametrize("text", ["", "name: a", "dependencies:", "dependencies: {mcp: [a]}", "dependencies:\n  apm:"])
def test_nothing_declared_is_no_fault(text):
    assert read(text) == ([], [])


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("- a", 1),
        ("name: a\ndependencies: [b]", 2),
        ("dependencies:\n  apm: a/b", 2),
        ("a: b\nc: d: e", 2),
        ("[" * 999, 1),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_broken_file_is_one_fault(text, line):
    assert read(text) == ([], [line])


def test_a_broken_item_hides_no_other():
    assert read("dependencies:\n  apm:\n  - ref: main\n  - [x]\n  - a/b") == ([("a/b", 5)], [3, 4])
