import pytest

from skilllog import Library, Source

BODY = " ".join(f"step{number}" for number in range(150))
REVIEW = "Review a workload on {} against the well architected framework, and report risks, costs and remedies."


def pairs(findings):
    return [(each.rule, *each.skills) for each in findings]


def test_copies_are_duplicates_but_siblings_and_stubs_are_not(found, skill_text):
    other = BODY.replace("step", "part")
    files = {
        "a/SKILL.md": skill_text("a", BODY),
        "b-copy-of-it/SKILL.md": skill_text("b-copy-of-it", BODY.replace("step70 ", "changed ")),
        "create-plan/SKILL.md": skill_text("create-plan", f"Create it now, anew. {other}"),
        "update-plan/SKILL.md": skill_text("update-plan", f"Update it with care. {other}"),
        "x/SKILL.md": skill_text("x", "Follow the steps."),
        "y/SKILL.md": skill_text("y", "Follow the steps."),
    }
    findings = found({}, files)
    assert pairs(findings) == [("duplicate", "b-copy-of-it", "a")]
    assert findings[0].message == "the body is 93% the same as that of a"


def test_descriptions_compete_unless_the_differing_word_is_the_trigger(found, skill_text):
    descriptions = {
        "one": "Extract text and tables from PDF files. Use when working with scanned reports.",
        "two": "Extract tables and text from PDF documents, when working with scanned reports.",
        "review-aws": REVIEW.format("aws"),
        "review-azure": REVIEW.format("azure"),
        "read-word": "Convert word files to plain markdown text for later search. For excel, take its sibling.",
        "read-excel": "Convert excel files to plain markdown text for later search. For word, take its sibling.",
    }
    findings = found({}, {f"{name}/SKILL.md": skill_text(name, "", text) for name, text in descriptions.items()})
    assert pairs(findings) == [("overlapping_description", "two", "one")]
    assert "extract, tables, text, pdf" in findings[0].message
    assert findings[0].line == 3


def test_twins_are_reported_and_an_alias_is_not(found, make_library):
    (make_library({"kept": ""}) / "alias").symlink_to("kept")
    assert pairs(found({"a/twin": "", "b/twin": ""})) == [("duplicate_name", "twin@b/twin", "twin@a/twin")]


def test_the_floor_decides_which_pairs_are_looked_for(found, make_library, skill_text):
    half = " ".join(BODY.split()[:80] + [f"other{number}" for number in range(70)])
    texts = {"a": (BODY, "Rake dry autumn leaves."), "b": (half, "Rake dry gravel paths.")}
    files = {f"{name}/SKILL.md": skill_text(name, *text) for name, text in texts.items()}
    assert pairs(found({}, files)) == []
    low = {"likeness_floor": 0.3, "overlap_likeness": 0.4, "overlap_words": 2}
    assert sorted(pairs(found({}, files, params=low))) == [
        ("similar_body", "b", "a"),
        ("similar_description", "b", "a"),
    ]
    (high,) = found({}, files, params={"likeness_floor": 0.7})
    assert high.message == "the param overlap_likeness is 0.65, but only pairs from 0.7 to 1 alike are found"

    library = Library.open(make_library({}, files))
    typed = library.with_rules(Source("typed", "param $likeness_floor = 0.3."))
    assert [each.count("body_similarity(A, B, _, _, _)") for each in (library, typed, library)] == [0, 1, 0]


@pytest.mark.parametrize(
    ("names", "severities"),
    [
        ({"s/a": "a", "s/a-copy": "a", "s/b": "b"}, ["warning"]),
        ({"cli/a": "a", "web/a": "a"}, ["note"]),
        ({"cli/a": "a", "web/a": "a", "web/b": "a"}, ["note", "warning"]),
        ({"s/a": "a", "s/a-zh": "a", "s/b": "b", "s/b-zh": "b"}, ["note", "note"]),
    ],
)
def test_only_the_odd_name_among_neighbours_is_a_warning(found, skill_text, names, severities):
    files = {f"{path}/SKILL.md": skill_text(name) for path, name in names.items()}
    assert sorted(each.severity for each in found({}, files, ["duplicate_name"])) == severities


@pytest.mark.parametrize(("folder", "severity"), [("s", "warning"), ("other", "note")])
@pytest.mark.parametrize(("body", "rule"), [(BODY, "duplicate"), ("Do it anew.", "overlapping_description")])
def test_a_whole_copy_is_a_warning_only_beside_its_original(found, skill_text, folder, severity, body, rule):
    said = REVIEW.format("aws")
    files = {"s/a/SKILL.md": skill_text("a", BODY, said), f"{folder}/b/SKILL.md": skill_text("b", body, said)}
    assert [each.severity for each in found({}, files, [rule])] == [severity]
