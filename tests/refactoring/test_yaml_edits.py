import random

import pytest
import yaml

from skilllog.engine.files import YamlEditError, edit_yaml, load_yaml
from skilllog.engine.repository import split_front_matter

TEXT = """# ours
a: 'one'  # first
list:
- x  # why
- y

flow: {k: v, n: [1, 2]}
deep:
    b: |
      text
    c:
# last
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("change", "old", "new"),
    [
        ({"a": "it's"}, "'one'", "'it''s'"),
        ({"list": ["x", "y", "no"]}, "- y\n", "- y\n- 'no'\n"),
        ({"list": ["x"]}, "- y\n", ""),
        ({"flow": {"k": "v, w", "n": [1, 2, 3]}}, "v, n: [1, 2]", '"v, w", n: [1, 2, 3]'),
        (
            {"deep": {"b": "more\n", "c": True, "d": {"e": 1}}},
            "text\n    c:",
            "more\n    c: true\n    d:\n        e: 1",
        ),
        ({"deep": {"c": None}}, "    b: |\n      text\n", ""),
    ],
)
def test_only_what_differs_is_touched(change, old, new, ending):
    after = edit_yaml(TEXT.replace("\n", ending), load_yaml(TEXT) | change)
    assert after == TEXT.replace(old, new).replace("\n", ending)


def test_any_mapping_can_become_any_other():
    rng = random.Random(1)

    def value(depth):
        kind = rng.choice([str, list, dict]) if depth else str
        if kind is str:
            return rng.choice(["a", "a: b", "", "no", "x,y", "é #", "two\nlines", "[", 1, None, True])
        items = {rng.choice("abcd"): value(depth - 1) for _ in range(rng.randrange(4))}
        return items if kind is dict else list(items.values())

    for _ in range(300):
        before, wanted = ({key: value(2) for key in rng.sample("abcd", 3)} for _ in range(2))
        text = yaml.safe_dump(before, default_flow_style=rng.choice([None, False]))
        assert yaml.safe_load(edit_yaml(text, wanted)) == wanted


@pytest.mark.parametrize("text", ["a: &x 1\nb: *x\n", "a: 1\na: 2\n", "a: b: c\n", "- a\n", "[" * 5000])
def test_what_cannot_be_changed_safely_is_refused(text):
    with pytest.raises(YamlEditError):
        edit_yaml(text, {"a": 3})


@pytest.mark.parametrize(("ending", "mark"), [("\n", ""), ("\r\n", "\ufeff"), ("\r", "")])
def test_front_matter_is_split_as_it_is_saved(ending, mark):
    pieces = tuple(each.replace("\n", ending) for each in (f"{mark}---\n", "a: b\n", "--- \n", "Text.\n---\n"))
    assert split_front_matter("".join(pieces)) == pieces
    assert split_front_matter(unclosed := "".join(pieces[:2])) == ("", "", "", unclosed)
