import pytest

RULES = ["shared_trigger", "common_trigger"]
CLAIM = 'Use when the user says "don\'t close up" or "cash report".'


@pytest.fixture
def between(found, skill_text):
    """The findings on skills with these descriptions, which are named a, b and so on."""

    def between(*texts):
        files = {f"{n}/SKILL.md": skill_text(n, description=f">-\n  {t}") for n, t in zip("abcde", texts, strict=False)}
        return [(each.severity, each.message) for each in found({}, files, RULES)]

    return between


@pytest.mark.parametrize(
    "text",
    [
        "Triggers on \u201cDon\u2019t Close  Up\u201d.",
        "It's for the users' doors. Use when asked 'don't close up,' or 'lock it.'",
        'Not for 5" pipes. Triggers: \u2018DON\u2019T CLOSE UP?\u2019',
        'Use on "a b" and "don\'t close up." For "the rest", see a instead.',
    ],
)
def test_a_phrase_is_the_same_in_any_quotes_and_letter_case(between, text):
    assert between(CLAIM, text) == [("warning", 'b and a both claim "don\'t close up"')]


@pytest.mark.parametrize(
    "text",
    [
        'Locks. Do not use when asked for "x y", "cash report".',
        'If asked for "cash report", see a.',
        'Has a "cash report" tab.',
    ],
)
def test_a_doubtful_claim_is_a_note(between, text):
    assert [severity for severity, _ in between(CLAIM, text)] == ["note"]


def test_a_pair_has_one_finding_and_so_has_boilerplate(between):
    many = "Use on " + ", ".join(f'"step {number}"' for number in range(9))
    assert between(many, many) == [("warning", 'b and a both claim "step 0" and 8 more phrases')]
    assert between(*['Use on "help me".'] * 5) == [("note", '5 skills quote "help me", so it tells none of them apart')]


def test_when_to_use_counts_and_a_skill_does_not_clash_with_itself(found):
    skills = {
        "a": "when_to_use: 「店を閉める」",
        "b": "when_to_use:\n- x\n- 请说「店を閉める」",
        "c": "when_to_use: a 'b c' 'b c'",
    }
    assert [(each.severity, each.path, each.line) for each in found(skills, only=RULES)] == [
        ("warning", "b/SKILL.md", 6)
    ]
