import pytest

KEYS = "name: knot\ndescription: Tie a knot.\n"


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("", "Start the file with"),
        ("# Knots\n", "Start the file with"),
        ("---\n---\nPull.\n", "Start the file with"),
        (f"---\n{KEYS}Pull.\n", "Put `---` alone"),
        (f"\n---\n{KEYS}---\n", "Put `---` alone"),
        (f"---\n{KEYS}name: knot\n---\n", "Give each key once"),
        (f"---\n{KEYS.title().replace('Knot', 'knot')}---\n", "in lower case"),
        (f"---\n{KEYS}deep: {'[' * 500}{']' * 500}\n---\n", "deeply nested"),
        ("---\nname: knot\ndescription: Use when: asked\n---\n", "Quote the value"),
    ],
    ids=range(9),
)
def test_the_help_fits_the_fault(found, text, cure):
    [finding] = found({}, {"knot/SKILL.md": text}, only=["invalid_front_matter", "missing_field"])
    assert finding.rule == "invalid_front_matter" and cure in finding.help
