import json

import igraph
import pytest

from skilllog import BadInput, Library, Refused

SKILLS = dict.fromkeys("abcd", "")


def edge(words):
    source, type_, target = words.split()
    return {"source": source, "type": type_, "target": target, "origin": "online", "reason": "r"}


def step(action, task, **about):
    evidence = [{"reason": f"in {task}", "task_id": task, "recorded_at": "2026-01-02T03:04:05Z"}]
    return {"action": action, "applied_at": "2026-01-02T03:04:05Z", "reason": "r", "evidence": evidence, **about}


def graph(edges, history=()):
    return {"schema_version": "skillgraph.v1", "nodes": {}, "edges": list(map(edge, edges)), "history": list(history)}


@pytest.fixture
def bring(make_library, tmp_path):
    def bring(data, root="library"):
        (tmp_path / "graph.json").write_text(data if isinstance(data, str) else json.dumps(data), encoding="utf-8")
        library = Library.open(make_library(SKILLS, root=root))
        return library, library.import_file(tmp_path / "graph.json")

    return bring


def edges(library):
    return {" ".join(row.values()) for row in library.query("edge(A, T, B) and (A < B or not symmetric(T))")}


FULL = graph(
    ["a depends_on b", "d specializes c", "a composes_with c"],
    [
        step("add_edge", "t1", edge=edge("c similar_to d")),
        step("retype_edge", "t2", from_edge=edge("c similar_to d"), to_edge=edge("d specializes c")),
        step("remove_edge", "t3", edge=edge("a composes_with c")),
        step("add_edge", "t4", edge=edge("b conflicts_with d")),
        step(
            "rollback_edge",
            "(last)",
            reverted=[
                {"undid": "add_edge", "removed": edge("b conflicts_with d")},
                {"undid": "remove_edge", "restored": edge("a composes_with c")},
            ],
        ),
    ],
)


def test_import_keeps_the_edges_and_the_history(bring):
    library, _ = bring("\ufeff" + json.dumps(FULL))
    assert edges(library) == {"a depends_on b", "d specializes c", "a composes_with c"}
    assert [(each.summary, each.task) for each in library.log()][2:] == [
        ("add c similar_to d", "t1"),
        ("retype d similar_to c to specializes", "t2"),
        ("remove a composes_with c", "t3"),
        ("add b conflicts_with d", "t4"),
        ("rollback of entry 6", None),
        ("rollback of entry 5", None),
    ]
    assert (library.log()[2].time, library.log()[2].reason) == ("2026-01-02T03:04:05Z", "in t1")


def test_importing_again_changes_nothing_even_after_an_edit(bring):
    library, _ = bring(FULL)
    library.edit_edge("remove", "a", "depends_on", "b", reason="wrong")
    assert bring(FULL)[1].entries == []


def test_export_then_import_gives_the_same_graph_and_history(bring):
    library, _ = bring(FULL)
    library.rollback(entry=7, reason="again")
    exported = library.export()
    copy, _ = bring(exported, root="copy")
    assert edges(copy) == edges(library) and "b conflicts_with d" in edges(copy)
    assert json.loads(copy.export())["history"] == json.loads(exported)["history"]
    assert bring(exported)[1].entries == []


def test_the_list_of_edges_has_the_last_word(bring):
    library, _ = bring(graph([], [step("add_edge", "t1", edge=edge("a depends_on b"))]))
    assert edges(library) == set()


def test_an_import_that_breaks_an_invariant_logs_nothing(bring, make_library):
    with pytest.raises(Refused, match="cycle"):
        bring(graph(["c depends_on d", "a depends_on b", "b depends_on a"]))
    assert Library.open(make_library({})).log() == []


def test_an_edge_to_a_missing_skill_waits_for_it(bring, make_library):
    _, result = bring(graph(["a depends_on e"]))
    assert "no skill `e`" in result.notes[0]
    assert edges(Library.open(make_library({"e": ""}))) == {"a depends_on e"}


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("{", "not JSON"),
        ({**FULL, "schema_version": "skillgraph.v2"}, "only skillgraph.v1"),
        (graph(["a loves b"]), "edge 1: there is no edge type"),
        (graph(["x depends_on y"]), "none of its skills"),
        (graph([], [step("add_edge", "t", edge=[])]), "history entry 1: `edge` must be an object"),
        (graph([], [step("paint_edge", "t")]), "history entry 1: the action"),
    ],
)
def test_a_bad_file_is_named(bring, data, message):
    with pytest.raises(BadInput, match=message):
        bring(data)


def test_the_file_that_skilldag_saves(shared, make_library):
    file = shared / "data" / "formats" / "skilldag" / "skillgraph.json"
    original = json.loads(file.read_text())
    library = Library.open(make_library(dict.fromkeys(original["nodes"], "")))
    library.import_file(file)
    exported = json.loads(library.export())
    triples = [
        {(each["source"], each["type"], each["target"]) for each in data["edges"]} for data in (original, exported)
    ]
    assert triples[0] == triples[1]
    assert [sorted(each) for each in exported["history"]] == [sorted(each) for each in original["history"]]


def test_learnt_edges_become_rules_that_need_no_log(make_library, tmp_path):
    root = make_library({**SKILLS, "a": "depends-on: b"})
    library = Library.open(root, store=tmp_path / "log.sqlite")
    library.edit_edge(
        "retype", "a", "depends_on", "b", to="similar_to", reason='x\nextend edge("c", "depends_on", "d").'
    )
    library.export(out=root / "learnt.skl")
    assert edges(Library.open(root, rules=root / "learnt.skl")) == edges(library) == {"a similar_to b"}


def test_names_stay_text_in_diagrams(make_library, tmp_path):
    name = 'x"] --> <b>&\\N'
    library = Library.open(make_library({"a": ""}, {"x/SKILL.md": f"---\nname: '{name}'\ndepends-on: a\n---\n"}))
    assert 'n1 [label="x\\"] --> <b>&amp;\\\\N"];\n    n1 -> n0' in library.export("dot")
    assert 'n0["x#34;#93; --#62; #60;b#62;#38;#92;N"]' in library.export("mermaid")
    library.export(out=tmp_path / "graph.graphml")
    read = igraph.Graph.Read_GraphML(str(tmp_path / "graph.graphml"))
    assert (read.vs["name"], read.es["type"], read.get_edgelist()) == (["a", name], ["depends_on"], [(1, 0)])


def test_a_reviewed_edge_is_not_exported_again_and_can_be_removed(make_library, tmp_path):
    root = make_library(SKILLS)
    first = Library.open(root, store=tmp_path / "first.sqlite")
    first.edit_edge("add", "a", "depends_on", "b", reason="seen")
    first.export(out=root / "learnt.skl")
    make_library({}, {"skilllog.toml": 'rules = "learnt.skl"'})
    first.reload()
    assert "extend" not in first.export("skl")
    assert "still holds by a rule" in first.rollback(reason="undo").note
    clone = Library.open(root)
    with pytest.raises(BadInput, match="export to a new file"):
        clone.export(out=root / "learnt.skl", force=True)
    assert clone.edit_edge("remove", "a", "depends_on", "b", reason="wrong").note is None
    clone.export(out=root / "more.skl")
    assert edges(clone) == edges(Library.open(root, rules=root / "more.skl", store=tmp_path / "none.sqlite")) == set()


@pytest.mark.parametrize("name", ["team.skl", "a/contract.yaml", "notes.json"])
def test_an_export_overwrites_only_an_earlier_export(cli, make_library, name):
    root = make_library(SKILLS, {name: "goal: mine\n"})
    assert cli("export", root / name, "-L", root).status == 2
    assert (root / name).read_text() == "goal: mine\n"
    assert [cli("export", root / "g.dot", "-L", root, "--format", "json").status for _ in range(2)] == [0, 0]
    assert (root / "g.dot").read_text().startswith("digraph")
    assert cli("export", root / name, "-L", root, "--force").status == 0


def test_an_edge_that_is_not_trusted_yet_travels_as_it_is(bring, make_library):
    library = Library.open(make_library(SKILLS, root="strict"), params={"trust_after": 2})
    assert "does not count yet" in library.edit_edge("add", "a", "depends_on", "b", reason="seen").note
    assert [each.summary for each in bring(library.export())[1].entries] == ["add a depends_on b"]


def test_an_import_says_which_entries_it_reverses(bring, make_library):
    library = Library.open(make_library(SKILLS))
    for action in ("add", "remove"):
        library.edit_edge(action, "a", "depends_on", "b", reason="seen")
    _, result = bring(graph(["a depends_on b"], [step("add_edge", "t", edge=edge("a depends_on b"))]))
    assert result.notes == ["this reverses log entry 2 on a depends_on b"]
