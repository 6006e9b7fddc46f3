"""The rules' `symmetric` relation is the one list of the edge types that hold both ways."""

import json

import pytest

from skilllog import SYMMETRIC_TYPES, Library, Source
from skilllog.engine.repository import Edge

BACKBONE = "replace backbone(A, B) if depends_on(A, B)."
TEAM = f'extend symmetric("specializes"). {BACKBONE}'
SKILLS = {"a": "", "b": "specializes: a", "c": ""}


@pytest.fixture(params=[TEAM, f'extend symmetric(T) if T = "specializes". {BACKBONE}'], ids=["fact", "rule"])
def root(make_library, request):
    return make_library(SKILLS, {"team.skl": request.param, "skilllog.toml": 'rules = ["team.skl"]'})


def pairs(library):
    return {row["A"] + row["B"] for row in library.query("specializes(A, B)")}


def test_the_public_list_is_that_of_the_pack(make_library):
    listed = {row["T"] for row in Library.open(make_library(SKILLS)).query("symmetric(T)")}
    assert listed == SYMMETRIC_TYPES == {"composes_with", "similar_to", "conflicts_with"}
    assert [len(Edge("a", type_, "b").spellings) for type_ in ("similar_to", "specializes")] == [2, 1]


def test_edits_and_the_replay_take_either_end_of_a_team_s_type(root):
    library = Library.open(root)
    assert "overrides the edge declared" in library.edit_edge("remove", "a", "specializes", "b", reason="r").note
    library.edit_edge("add", "c", "specializes", "a", reason="r")
    assert "one more observation" in library.edit_edge("add", "a", "specializes", "c", reason="r").note
    assert pairs(library) == pairs(Library.open(root)) == {"ac", "ca"}


def test_show_and_the_exports_give_a_team_s_type_once(root, tmp_path):
    library = Library.open(root)
    assert [(each.source, each.target, each.origin) for each in library.edges("a")] == [("a", "b", "b/SKILL.md:4")]
    assert library.export("dot").count("dir=none") == library.export("dot").count("->") == 1
    assert library.export("mermaid").count('---|"specializes"|') == 1
    assert library.export("graphml").count('<data key="symmetric">true') == 1
    library.edit_edge("remove", "a", "specializes", "b", reason="r")
    library.edit_edge("add", "c", "specializes", "a", reason="r")
    assert 'extend distrusted("b", "specializes", "a").' in library.export("skl")
    assert len(json.loads(library.export("skillgraph", tmp_path / "graph.json"))["edges"]) == 1
    other = Library.open(root, store=tmp_path / "other.sqlite")
    other.import_file(tmp_path / "graph.json")
    assert pairs(other) == {"ac", "ca"}


def test_typed_rules_replay_the_same_log_their_own_way(make_library):
    library = Library.open(make_library(SKILLS))
    library.with_rules(Source("team", TEAM)).edit_edge("remove", "a", "specializes", "b", reason="r")
    assert (pairs(library), pairs(library.with_rules(Source("team", TEAM)))) == ({"ba"}, set())


def test_the_log_can_be_read_while_the_rules_are_broken(root):
    Library.open(root).edit_edge("add", "a", "similar_to", "c", reason="r")
    (root / "team.skl").write_text("extend symmetric(")
    assert [each.summary for each in Library.open(root).log()] == ["add a similar_to c"]
