import json

import pytest

from skilllog import BadInput, Library, Source

BROAD = 6  # with this many matches asked for, a bundle holds them all


@pytest.fixture
def library(tmp_path):
    def library(*, rules="", **skills):
        """Each skill is its description, then optionally more front matter and a body."""
        for name, given in skills.items():
            description, front, body = (*given, "", "")[:3] if isinstance(given, tuple) else (given, "", "")
            (tmp_path / name).mkdir()
            text = f"---\nname: {name}\ndescription: {description}\n{front}\n---\n{body}\n"
            (tmp_path / name / "SKILL.md").write_text(text)
        return Library.open(tmp_path).with_rules(Source("t", rules))

    return library


def ids(found):
    return [each.id for each in found]


def kinds(result):
    return {each.id: each.kind for each in result.left_out}


def test_a_match_brings_declared_logged_and_prose_needs_at_any_depth(library):
    opened = library(
        top=("zebra", "depends-on: second, first", "Requires the `told` skill."),
        second=("x", "depends-on: deep"),
        **dict.fromkeys(["first", "deep", "logged", "told", "stranger"], "x"),
    )
    opened.edit_edge("add", "deep", "depends_on", "logged", reason="seen")
    bundle = opened.search("zebra", depth=0).bundle
    assert [(each.id, each.needed_by, each.certain) for each in bundle] == [
        ("top", None, True),
        ("second", "top", True),
        ("first", "top", True),
        ("deep", "second", True),
        ("logged", "deep", True),
        ("told", "top", False),
    ]
    assert [each.reason for each in bundle[:2]] == ["match 1", "top depends on it"]


def test_a_dependency_that_the_library_lacks_is_named(library):
    opened = library(top=("zebra", "depends-on: base"), base=("x", "depends-on: ghost\nrequires: ffmpeg"))
    result = opened.search("zebra")
    assert (ids(result.bundle), kinds(result)) == (["top", "base"], {"ghost": "missing"})
    assert result.left_out[0].reason.startswith("base depends on it")


def test_mutual_dependencies_are_listed_once(library):
    result = library(a=("zebra okapi", "depends-on: b"), b=("zebra", "depends-on: a, b")).search("zebra okapi", k=BROAD)
    assert [(each.id, each.reason) for each in result.bundle] == [("a", "match 1"), ("b", "match 2; a depends on it")]


def test_a_reading_is_followed_one_step_until_it_is_confirmed(library):
    chain = {f"step-{n}": ("x", "", f"Requires the `step-{n + 1}` skill.") for n in range(1, 3)}
    opened = library(top=("zebra", "", "Requires the `step-1` skill."), **chain, **{"step-3": "x"})
    assert ids(opened.search("zebra").bundle) == ["top", "step-1"]
    opened.log_answers({each.id: "depends_on" for each in opened.review(all=True)})
    assert ids(opened.search("zebra").bundle) == ["top", "step-1", "step-2", "step-3"]


def test_only_matches_that_stand_out_are_loaded_unless_many_are_asked_for(library):
    opened = library(best="zebra okapi", cats="lion tiger", weak="zebra", **dict.fromkeys("abcd", "x"))
    result = opened.search("zebra okapi lion tiger")
    assert (set(ids(result.bundle)), len(result.matches)) == ({"best", "cats"}, 3)
    assert set(ids(opened.search("zebra okapi lion tiger", k=BROAD).bundle)) == {"best", "cats", "weak"}


def test_each_part_of_a_request_gets_its_match(library):
    opened = library(best="count zebra okapi stripes", feed="feed lions", **dict.fromkeys("abcd", "x"))
    bundle = opened.search("count the zebra and okapi stripes, then feed lions", k=1).bundle
    assert [(each.id, each.reason) for each in bundle] == [("best", "match 1"), ("feed", 'matches "feed lions"')]


def test_a_contract_brings_the_producer_of_what_it_requires_and_no_more(library, tmp_path):
    library(chart="zebra", rows="x", wipe="x", hues="x", scrape="x")
    contracts = {
        "chart": "inputs: {data: table, colours: {type: palette, optional: true}}",
        "rows": "inputs: {page: page}\noutputs: {data: table}",
        "scrape": "outputs: {page: page}",
        "wipe": "outputs: {data: table}\neffect: destructive",
        "hues": "outputs: {colours: palette}",
    }
    for name, text in contracts.items():
        (tmp_path / name / "contract.yaml").write_text(text)
    bundle = Library.open(tmp_path).search("zebra").bundle
    assert [each.reason for each in bundle] == ["match 1", "chart can take its table from it"]


def test_weighing_producers_reads_no_description_or_name_of_a_skill_that_is_none(make_library, monkeypatch):
    contracts = {"chart/contract.yaml": "inputs: {data: table}", "rows/contract.yaml": "outputs: {data: table}"}
    library = Library.open(make_library({"chart": "", "rows": "", "other": ""}, contracts))
    for name in ("description", "name"):
        monkeypatch.setattr(library.session.store.inputs[name], "rows", lambda: pytest.fail("it read every skill"))
    assert [each.id for each in library.search("chart").bundle] == ["chart", "rows"]


def test_a_worse_match_gives_way_with_all_that_it_needs(library):
    result = library(
        best="zebra okapi",
        rival=("zebra", "depends-on: own, foe"),
        own="x",
        foe=("x", "conflicts-with: best"),
        alike=("zebra", "similar-to: best"),
        narrow=("zebra", "specializes: best"),
    ).search("zebra okapi", k=BROAD)
    assert ids(result.bundle) == ["best"] and len(result.matches) == 4
    assert kinds(result) == {"rival": "conflict", "alike": "redundant", "narrow": "redundant"}
    assert "it needs foe, which conflicts with best" in [each.reason for each in result.left_out]


def test_a_need_is_never_redundant_and_a_prose_need_never_costs_a_match(library):
    result = library(
        best=("zebra", "depends-on: base\nsimilar-to: base", "Requires the `foe` skill."),
        base=("x", "conflicts-with: foe"),
        foe="x",
    ).search("zebra")
    assert (ids(result.bundle), kinds(result)) == (["best", "base"], {"foe": "conflict"})


def test_one_of_several_copies_is_loaded(library):
    body = "Count the stripes. " * 20
    result = library(best=("zebra okapi", "depends-on: base", body), copy=("zebra", "", body), base=("x", "", body))
    result = result.search("zebra okapi", k=BROAD)
    assert (ids(result.bundle), kinds(result)) == (["best"], {"copy": "copy", "base": "copy"})


@pytest.mark.parametrize(
    ("budget", "expected"), [(999, "best base small"), (205, "best base"), (199, "small"), (1, "")]
)
def test_a_budget_takes_a_match_whole_or_not_at_all(library, budget, expected):
    opened = library(
        best=("zebra okapi", "depends-on: base", "a" * 400), base=("x", "", "b" * 400), small=("zebra", "", "c" * 40)
    )
    result = opened.search("zebra okapi", k=BROAD, budget=budget)
    assert ids(result.bundle) == expected.split()
    assert sum(each.tokens for each in result.bundle) <= budget
    assert set(kinds(result).values()) == ({"budget"} if budget < 999 else set())


def test_a_skill_that_only_a_user_may_start_is_named_only_as_a_missing_need(library):
    opened = library(wipe=("zebra okapi", "disable-model-invocation: true"), look=("zebra", "depends-on: wipe"))
    result = opened.search("zebra okapi")
    assert (ids(result.matches), ids(result.bundle), result.neighbors) == (["look"], ["look"], [])
    assert [each.reason for each in result.left_out] == ["look depends on it, but only a user may start it"]
    offered = Library.open(opened.roots, params={"offer_user_only": 1}).search("zebra okapi", k=BROAD)
    assert ids(offered.bundle) == ["wipe", "look"]


def test_rules_decide_what_is_needed(library):
    rules = 'extend bundle_need(A, B, "goes with", 0.6) if composes_with(A, B).'
    result = library(rules=rules, a=("zebra", "composes-with: b"), b="x").search("zebra")
    assert [each.reason for each in result.bundle] == ["match 1", "a goes with it"]


def test_fits_tells_a_served_request_from_a_chance_word_whatever_k(example):
    library = Library.open(example)
    served, unserved = library.search("draw a bar chart"), library.search("who won the bar quiz in Leeds last winter")
    assert served.fits and served.matches[0].description == library.skills["draw-chart"].description
    assert not unserved.fits and ids(unserved.bundle)[0] == unserved.matches[0].id
    assert 0 < unserved.fit < served.fit <= 1 and library.search("draw a bar chart", k=1).fit == served.fit
    assert not library.search("zzz").fits


def test_the_command_takes_a_budget_and_says_when_nothing_fits(cli, example):
    assert "Nothing fits" in cli("search", "who won the bar quiz in Leeds last winter", "-L", example).out
    assert "extract-tables depends on it" in cli("search", "table elements of an HTML page", "-L", example).out
    requests = [{"query": "bar chart", "budget": budget} for budget in (None, 1, 0, "9")]
    done = cli("search", "--batch", "-L", example, stdin="\n".join(map(json.dumps, requests)))
    answers = list(map(json.loads, done.out.splitlines()))
    assert [(bool(each["bundle"]), each["fits"], "error" in each) for each in answers] == [
        (True, True, False),
        (False, True, False),
        (False, False, True),
        (False, False, True),
    ]
    with pytest.raises(BadInput):
        Library.open(example).search("bar chart", budget=0)
