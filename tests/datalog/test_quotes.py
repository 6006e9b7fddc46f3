"""A proof over a library ends at the lines that its facts were read from."""

from skilllog import Library


def quotes(root, fact):
    with Library.open(root) as library:
        return [step.text for _, step in library.why(fact).outline() if step.kind == "quote"]


def test_a_line_is_quoted_once(make_library):
    root = make_library({"report": "depends-on: chart", "chart": ""})
    assert quotes(root, 'needs("report", "chart") and edge("report", _, "chart")') == ["depends-on: chart"]


def test_a_long_line_is_cut_around_the_value(make_library):
    root = make_library({"chart": ""}, {"a.json": f'\n{{"a": "{"x" * 500}", "tier": "paid", "z": "{"y" * 500}"}}'})
    [quote] = quotes(root, 'setting("a.json", "tier", _)')
    assert '"tier": "paid"' in quote and quote[0] == quote[-1] == "…" and len(quote) < 200
