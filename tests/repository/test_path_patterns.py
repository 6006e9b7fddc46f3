import pytest

from skilllog.engine.repository import fit_of, fitting, type_and_format


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("./site/survey.md", ("site/survey", "md")),
        ("jobs/[slug]/QUOTE.md", ("jobs/*/QUOTE", "md")),
        ("${OUT_DIR}/quote-{client}-<date>.YML", ("quote-*", "yaml")),
        ("notes/YYYY-MM-DD-visit.md", ("notes/*-visit", "md")),
        ("notes/YYYY-MM-DD-HH.mm.md", ("notes/*", "md")),
        ("notes/visit_yyyymmddThhmmss.md", ("notes/visit_*", "md")),
        ("notes/DD-MM-YYYY-summary.md", ("notes/*-summary", "md")),
        ("notes/YYYY/mm-addendum.md", ("notes/*/mm-addendum", "md")),
        ("visits/VNNN_notes.md", ("visits/V*_notes", "md")),
        ("models/CNN.md", ("models/CNN", "md")),
        ('"$JOB"/site/survey.md', ("site/survey", "md")),
        ("jobs/**/*.json", ("jobs/**/*", "json")),
        ("site\\survey.md", ("site/survey", "md")),
    ],
)
def test_a_placeholder_is_a_wildcard_and_the_extension_is_the_format(written, expected):
    assert type_and_format(written) == expected


@pytest.mark.parametrize(
    ("first", "second", "fit"),
    [
        ("site/survey", "site/survey", "same"),
        ("survey", "site/survey", "ending"),
        ("jobs/*/quote", "jobs/roof/quote", "wildcard"),
        ("jobs/**/*", "jobs/*/quote-*", "wildcard"),
        ("site/*", "site/survey", "wildcard"),
        ("site/survey", "office/survey", None),
        ("site/*", "survey", None),
        ("*", "*", None),
        ("site/visit-*", "site/*-draft", None),
        ("site/visit-*", "site/quote-*", None),
    ],
)
def test_two_types_fit_where_one_file_could_match_both(first, second, fit):
    assert fit_of(first, second) == fit_of(second, first) == fit
    assert {how for a, b, how in fitting({first, second}) if (a, b) == (first, second)} == {fit} - {None}
