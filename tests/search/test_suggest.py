import pytest

from skilllog.dsl import BadInput
from skilllog.engine.repository import Contract, Entry, Slot
from skilllog.engine.search import Index, suggest
from skilllog.engine.search.texts import what_it_needs


def pairs(suggestions):
    return [frozenset((found.source, found.target)) for found in suggestions]


def test_candidates_are_untyped_distinct_and_best_first(skills, embedder):
    found = suggest(Index(skills, embedder))
    assert {"pdf", "ocr"} in pairs(found)[:2]
    assert len(set(pairs(found))) == len(found)
    assert all(pair.type is None and pair.source != pair.target and 0 < pair.score <= 1 for pair in found)
    assert found == sorted(found, key=lambda pair: -pair.score)


def test_a_prerequisite_points_at_the_skill_that_supplies_it(skills, embedder):
    by_need = [found for found in suggest(Index(skills, embedder)) if "needs" in found.reason]
    assert [(found.source, found.target) for found in by_need] == [("mail", "chart")]


def test_a_contract_points_from_an_input_to_an_output(skill, skills, embedder):
    slot = (Slot("data", "waveform", "flac", 1),)
    maker = skill("record", "Listen", contract=Contract("c", {}, outputs=slot))
    taker = skill("transcribe", "Type", contract=Contract("c", {}, inputs=slot))
    found = suggest(Index([*skills, maker, taker], embedder))
    assert ("transcribe", "record") in [(pair.source, pair.target) for pair in found if "needs" in pair.reason]


def test_known_pairs_are_left_out_in_either_direction(skills, embedder):
    index = Index(skills, embedder)
    rest = pairs(suggest(index, known=[("chart", "mail"), ("pdf", "ocr")]))
    assert set(pairs(suggest(index))) - set(rest) == {frozenset(("chart", "mail")), frozenset(("pdf", "ocr"))}


def test_only_keeps_the_pairs_of_some_skills(skills, embedder):
    found = pairs(suggest(Index(skills, embedder), only=["ocr"]))
    assert found and all("ocr" in pair for pair in found)
    with pytest.raises(BadInput, match="no skill orc"):
        suggest(Index(skills, embedder), only=["orc"])


@pytest.mark.parametrize("size", [0, 1])
def test_too_few_skills_for_a_pair(skills, embedder, size):
    assert suggest(Index(skills[:size], embedder)) == []


@pytest.mark.parametrize(
    ("body", "needs"),
    [
        ("## 1. Prerequisites\nA map\n### Also\nA pen\n## Steps\nWalk", "A map A pen"),
        ("**Requires:** a map\nand a pen\n\nWalk", "a map and a pen"),
        ("## Requirements\n```sh\n# Steps\npip install x\n```\nA map", "A map"),
        ("```\n## Prerequisites\n```\nWalk", ""),
    ],
)
def test_needs_are_read_from_prose(skill, body, needs):
    assert what_it_needs(skill("walk", "Walk", body)) == needs


def test_needs_start_with_the_contract(skill):
    contract = Contract("c", {}, inputs=(Slot("x", "table", "csv", 1),), requires=(Entry("signed in", 2),))
    assert what_it_needs(skill("walk", "Walk", "Requires: a map", contract)) == "table csv signed in a map"
