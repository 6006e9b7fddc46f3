import random
import subprocess
import sys
from dataclasses import replace

import bm25s
import pytest

from skilllog.engine.repository import DeclaredEdge
from skilllog.engine.search import Index, similar_pairs, stems, vectors
from skilllog.engine.search.clauses import pieces
from skilllog.engine.search.embedder import no_progress
from skilllog.engine.search.postings import Bm25, bm25_query
from skilllog.engine.search.texts import full_text


def ids(matches):
    return [match.id for match in matches]


@pytest.fixture
def many(skill):
    chance, words = random.Random(0), [f"word{n}" for n in range(300)]
    return [skill(f"s{n}", " ".join(chance.sample(words, 6))) for n in range(700)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("extracting a table", "pdf"), ("PDFPLUMBER", "pdf"), ("scanned pdf", "ocr"), ("中文 翻译", "fanyi")],
)
def test_words_match_by_stem_in_any_case_and_in_the_body(skills, query, expected):
    best = Index(skills, None).search(query)[0]
    assert (best.id, best.path) == (expected, f"at/{expected}")


def test_meaning_finds_what_shares_no_word(skills, toy):
    assert Index(skills, None).search("mend automobile") == []
    assert ids(Index(skills, toy).search("mend automobile", 1)) == ["garage"]


def test_a_second_need_is_not_crowded_out_by_the_first(skill, skills):
    alike = [skill(f"scan{n}", "Straighten scanned invoices") for n in range(3)]
    index = Index([*skills, *alike, skill("archive", "Compress folders")], None)
    assert ids(index.search("straighten scanned invoices and compress", 2)) == ["scan0", "archive"]


def test_asking_for_more_only_lengthens_the_list(many, embedder):
    index, query = Index(many, embedder), "word1 word2 word3, word4 word5 word6"
    longer = index.search(query, 40)
    assert len(longer) == len(set(ids(longer))) == 40
    assert index.search(query, 5) == longer[:5]
    assert [match.score for match in longer] == sorted((match.score for match in longer), reverse=True)


def test_every_skill_can_be_listed(many, toy):
    assert len(Index(many, toy).search("word1", 10_000)) == len(many)


def test_edges_do_not_change_matches(skills, embedder):
    linked = [replace(skill, edges=(DeclaredEdge("depends_on", "garage", 1),)) for skill in skills]
    assert Index(linked, embedder).search("garage pdf") == Index(skills, embedder).search("garage pdf")


@pytest.mark.parametrize("query", ["the", "?!", "\udc80 pdf", "\0", "pdf, " * 20_000], ids=range(5))
@pytest.mark.parametrize("size", [1, 2, 6])
def test_odd_queries_give_finite_scores(skills, embedder, query, size):
    matches = Index(skills[:size], embedder).search(query, 3)
    assert all(abs(match.score) < 100 for match in matches)
    assert len(matches) == min(size, 3 if embedder else 2 * ("pdf" in query))


def test_nothing_to_search_or_nothing_to_search_for(skill, skills, embedder):
    empty = Index([], embedder)
    assert (empty.search("pdf"), empty.fits(["pdf"], 1), similar_pairs(empty, 3)) == ([], [{}], {})
    assert Index(skills, embedder).search(" \n") == Index(skills, embedder).search("pdf", 0) == []
    assert Index([skill("a", None)], None).search("pdf") == []


def test_a_request_is_cut_into_clauses():
    assert pieces("First, read the file. Then plot it all,\nplease") == [
        "First, read the file.",
        "Then plot it all, please",
    ]
    assert [len(piece.split()) for piece in pieces(" ".join(map(str, range(45))))] == [20, 20, 5]


def test_only_a_changed_skill_is_embedded_again(skills, toy):
    Index(skills, toy).search("pdf")
    toy.seen.clear()
    changed = [replace(skills[0], description="Bake bread"), replace(skills[1], path="moved"), *skills[2:]]
    assert ids(Index(changed, toy).search("bread", 1)) == ["pdf"]
    assert toy.seen == ["pdf: Bake bread", "bread"]


def test_another_model_does_not_share_vectors(skills, toy):
    Index(skills, toy).search("pdf")
    toy.key, toy.seen = "another", []
    Index(skills, toy).search("pdf")
    assert len(toy.seen) == len(skills) + 1


def test_a_stopped_run_keeps_its_vectors(many, toy):
    def stop(task, done, total):
        if task == "Embedding skills" and done > 300:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Index(many, toy, stop).search("word1")
    Index(many, toy).search("word1")
    assert len(toy.seen) == len(many) + 1


def test_a_ruined_cache_changes_no_answer(skills, toy, folder):
    expected = Index(skills, toy).search("pdf")
    assert Index(skills, toy).search("pdf") == expected
    for file in folder.iterdir():
        file.write_bytes(b"rubbish" * 1000)
    assert Index(skills, toy).search("pdf") == expected


def test_the_graph_of_a_large_library_finds_what_exact_search_does(many, toy, monkeypatch):
    exact = set(similar_pairs(Index(many, toy), 3))
    monkeypatch.setattr(vectors, "MAX_EXACT_COMPARISONS", 0)
    built, loaded = similar_pairs(Index(many, toy), 3), similar_pairs(Index(many, toy), 3)
    assert built == loaded
    assert len(exact.intersection(built)) > 0.9 * len(exact)
    assert ids(Index(many, toy).search(many[7].description, 1)) == ["s7"]


def test_closeness_is_a_standard_score_of_every_skill(skills, embedder):
    found = Index(skills, embedder).closeness("repair a car")
    assert list(found) == [skill.id for skill in skills]
    assert found["garage"] > 2 > 0 > found["pdf"] and sum(found.values()) == pytest.approx(0, abs=1e-5)


def test_words_are_weighed_as_bm25s_weighs_them(skills):
    texts, peer = list(map(full_text, skills)), bm25s.BM25(k1=1.5, b=0.75, method="lucene")
    peer.index(list(map(stems, texts)), show_progress=False)
    found = Bm25.of(texts, no_progress).dot(bm25_query("plot scanned pdf files"))
    assert found.any() and found == pytest.approx(peer.get_scores(stems("plot scanned pdf files")))


def test_an_updated_index_equals_a_fresh_one(many, skill, embedder):
    index, later = Index(many, embedder), [skill("new", "word1 okapi"), *many[300:], replace(many[5], body="word2")]
    index.search("word1")
    index.update(later)
    assert index.search("word1 word2 okapi", 50) == Index(later, embedder).search("word1 word2 okapi", 50)


def test_similar_pairs_are_listed_once(skills, embedder):
    pairs = similar_pairs(Index(skills, embedder), 3)
    assert [pair for pair, score in pairs.items() if score >= 0.4] == [("ocr", "pdf")]


def test_importing_loads_no_heavy_library():
    code = "import sys, skilllog.engine.search, skilllog.engine.llm; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "onnxruntime", "openai", "torch", "usearch", "huggingface_hub"} & set(loaded)
