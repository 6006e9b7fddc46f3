import json
import random

import pytest

from skilllog import Library, Refused, Source
from skilllog.engine.datalog.demand import solver
from skilllog.engine.repository import EDGE_TYPES
from skilllog.engine.search import ModelUnavailable, Suggestion, matching
from skilllog.engine.workspace import Session


def ids(found):
    return [each.id for each in found]


def test_the_three_channels(example):
    result = Library.open(example).search("mail a newsletter; remove phone numbers", k=2)
    assert sorted(ids(result.matches)) == ["anonymize-rows", "send-campaign"]
    assert list(map(str, result.edges)) == ["send-campaign depends_on anonymize-rows"]
    assert [(each.id, each.match) for each in result.conflicts] == [("enrich-contacts", "anonymize-rows")]


def test_neighbours_carry_their_way_and_mentions_stand_apart(example):
    library = Library.open(example)
    result = library.search("table elements of an HTML page", k=1)
    ways = {each.id: list(map(str, each.via)) for each in result.neighbors}
    assert ids(result.neighbors)[0] == "fetch-page"
    assert ways["render-page"] == ["extract-tables depends_on fetch-page", "render-page specializes fetch-page"]
    assert "pick-palette" not in ways  # three steps away
    assert [each.id for each in result.neighbors if each.from_prose] == ["check-table"]
    assert ids(library.search("table elements of an HTML page", k=1, depth=0).mentions) == ["check-table"]
    assert "render-page" not in ids(library.search("table elements of an HTML page", k=1, depth=1).neighbors)


def test_a_search_is_one_question_with_the_same_answer_from_the_evaluator(example, monkeypatch):
    asked, ask = [], Session.ask
    monkeypatch.setattr(Session, "ask", lambda self, question: asked.append(1) or ask(self, question))
    result = Library.open(example).search("table elements of an HTML page")
    assert result.neighbors and len(asked) == 1
    monkeypatch.setattr(solver, "MAX_WORK", 5)
    assert Library.open(example).search("table elements of an HTML page") == result


def test_a_conflict_is_never_walked(make_library):
    result = Library.open(make_library({"zebra": "conflicts-with: b", "b": "depends-on: c", "c": ""})).search("zebra")
    assert (ids(result.neighbors), ids(result.conflicts)) == ([], ["b"])


def test_a_hub_cannot_flood_the_answer(make_library):
    users = {f"user{number}": "depends-on: hub" for number in range(300)}
    root = make_library({**users, "hub": "depends-on: base", "base": "", "with-stripes": "depends-on: hub"})
    (root / "hub" / "SKILL.md").write_text("---\nname: hub\ndescription: zebra okapi stripes\ndepends-on: base\n---\n")
    result = Library.open(root).search("zebra okapi stripes", k=1)
    assert ids(result.neighbors)[0] == "base" and "with-stripes" in ids(result.neighbors)
    assert (len(result.neighbors), result.omitted["neighbors"]) == (6, 296)


def test_rules_decide_what_is_listed(example):
    rules = 'extend unlisted("fetch-page"). replace step_weight("similar_to", "out", 1).'
    result = Library.open(example).with_rules(Source("t", rules)).search("HTML page table elements", k=1)
    assert ids(result.neighbors) == ["scrape-listings"]
    assert "fetch-page" not in ids(Library.open(example).with_rules(Source("t", rules)).search("download HTML").matches)


@pytest.mark.parametrize("seed", range(4))
def test_an_added_edge_never_evicts_a_match(example, tmp_path, seed):
    chance, library = random.Random(seed), Library.open(example, store=tmp_path / "log.sqlite")
    words = " ".join(skill.description for skill in library.skills.values()).split()
    queries = [" ".join(chance.sample(words, 4)) for _ in range(5)]
    before = [library.search(query) for query in queries]
    for _ in range(30):
        source, target = chance.sample(sorted(library.skills), 2)
        try:
            library.edit_edge("add", source, chance.choice(EDGE_TYPES), target, reason="seen")
        except Refused:
            continue
        assert [library.search(query).matches for query in queries] == [each.matches for each in before]
    assert [library.search(query).neighbors for query in queries] != [each.neighbors for each in before]


def test_similarity_is_computed_only_when_a_rule_reads_it(example, monkeypatch):
    asked = []
    similarity = matching.Matching.similarity
    monkeypatch.setattr(matching.Matching, "similarity", lambda self: asked.append(1) or similarity(self))
    library = Library.open(example)
    library.check()
    assert asked == []
    assert library.query('similarity("review-draft", B, S) and similarity(B, "review-draft", S) and S > 0')
    assert asked == [1]


def test_without_the_model_search_says_so_and_goes_by_words(cli, example, monkeypatch):
    def unavailable(model, progress):
        raise ModelUnavailable("it is not here")

    monkeypatch.setattr("skilllog.engine.search.open_embedder", unavailable)
    monkeypatch.setattr(matching, "_embedders", {})
    monkeypatch.delenv("SKILLLOG_MODEL")
    done = cli("search", "bar chart", "-L", example, "--format", "json")
    assert (done.status, done.json["matches"][0]["id"]) == (0, "draw-chart")
    assert "words alone: it is not here" in done.err
    assert cli("search", "bar chart", "-L", example, "--model", "mine").status == 2


def test_a_batch_answers_every_request_in_step(cli, example):
    requests = [
        '\ufeff{"query": "bar chart"}',
        "",
        "{",
        "[]",
        '{"query": 5}',
        "x" * 3_000_000,
        '{"query": "wiki", "k": 1}',
    ]
    done = cli("search", "--batch", "-L", example, stdin="\r\n".join(requests))
    answers = list(map(json.loads, done.out.splitlines()))
    assert done.status == 0
    assert ["error" in answer for answer in answers] == [False, True, True, True, True, False]
    assert (answers[1]["matches"], answers[1]["neighbors"], answers[1]["conflicts"]) == ([], [], [])
    assert [match["path"] for match in answers[-1]["matches"]] == ["reports/publish-report"]


def test_suggest_leaves_out_pairs_that_are_settled(example, tmp_path):
    library = Library.open(example, store=tmp_path / "log.sqlite")
    first = next(each for each in library.suggest() if not each.from_prose)
    assert first.type is None
    library.edit_edge("add", first.source, "composes_with", first.target, reason="try")
    library.edit_edge("remove", first.source, "composes_with", first.target, reason="no")
    left = [{each.source, each.target} for each in library.suggest()]
    assert left and {first.source, first.target} not in left and {"extract-tables", "fetch-page"} not in left


def test_suggestions_pass_the_gate_one_by_one_and_roll_back_as_a_task(make_library):
    library = Library.open(make_library(dict.fromkeys("abcd", "")))
    typed = [Suggestion(*pair, 0.5, "depends_on", "the model says so") for pair in ("ab", "bc", "ca", "cd")]
    applied = library.apply_suggestions([*typed, Suggestion("a", "d", 0.5, None, "")])
    assert [each.source + each.target for each in applied.entries] == ["ab", "bc", "cd"]
    assert [(each.entries[0].source, each.violations[0].rule) for each in applied.refused] == [("c", "acyclic")]
    library.rollback(task=applied.task, reason="undo")
    assert library.query("edge(A, T, B)") == []
