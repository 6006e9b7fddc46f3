import pytest

from skilllog import BadInput, Library

NEEDS = "Requires the `{}` skill.\n"


def skill(name, body="", keys=""):
    return f"---\nname: {name}\ndescription: Does {name}.\n{keys}---\n{body}"


def confirmed(root):
    """The root, once its owner has confirmed every edge as it is read."""
    with Library.open(root) as library:
        library.save_answers({each.id: each.reading for each in library.review(all=True) if each.kind == "edge"})
    return root


@pytest.fixture
def make_library(make_library):
    return lambda *skills, **files: confirmed(make_library(*skills, **files))


@pytest.fixture
def root(make_library):
    bodies = {"sail": NEEDS.format("rig") + "For a lake, use the `row` skill instead.\n", "rig": "", "row": ""}
    root = make_library({}, {f"skills/{name}/SKILL.md": skill(name, body) for name, body in bodies.items()})
    with Library.open(root) as library:
        library.edit_edge("add", "row", "composes_with", "rig", reason="seen together")
    return root


def declared(root):
    return {" ".join(row.values()) for row in Library.open(root).query("declared_edge(A, Type, B)")}


def test_it_is_a_diff_until_written_and_then_there_is_no_more_to_do(cli, root, snapshot):
    before = snapshot(root / "skills")
    outcome = cli("adopt", "-L", root)
    assert "+metadata:\n+  depends-on: rig\n" in outcome.out
    assert "sail depends_on rig, from skills/sail/SKILL.md:5: Requires" in outcome.err
    assert outcome.status == 0 and snapshot(root / "skills") == before
    written = cli("adopt", "-L", root, "--write", "--format", "json").json
    assert written["written"] and [each["origin"] for each in written["adopted"]] == ["log", "prose"]
    assert [(each["type"], each["reason"]) for each in written["skipped"]] == [("similar_to", "unsure")]
    assert declared(root) == {"sail depends_on rig", "row composes_with rig"}
    assert cli("adopt", "-L", root, "--write").err.endswith("nothing to adopt\n")
    assert cli("adopt", "-L", root, "--edge", "sail depends_on rig").status == 0


def test_an_unconfirmed_edge_is_written_only_when_it_is_named(cli, root):
    (root / "skilllog-answers.tsv").unlink()
    assert "2 edges only read from prose" in cli("adopt", "--origin", "prose", "-L", root, "--write").err
    assert not declared(root)
    cli("adopt", "--edge", "sail depends_on rig", "-L", root, "--write")
    assert declared(root) == {"sail depends_on rig"}


@pytest.mark.parametrize(
    ("arguments", "edges"),
    [
        (["sail"], {"sail depends_on rig"}),
        (["rig"], {"rig composes_with row"}),
        (["--type", "similar-to"], {"sail similar_to row"}),
        (["--origin", "log"], {"row composes_with rig"}),
        (["--origin", "prose", "--type", "depends_on"], {"sail depends_on rig"}),
        (["--edge", "skills/sail depends_on rig"], {"sail depends_on rig"}),
    ],
)
def test_edges_are_chosen(cli, root, arguments, edges):
    assert cli("adopt", *arguments, "-L", root, "--write").status == 0
    assert declared(root) == edges


@pytest.mark.parametrize(
    "arguments", [["gone"], ["--type", "x"], ["--origin", "x"], ["--edge", "sail"], ["--edge", "rig depends_on sail"]]
)
def test_a_bad_choice_writes_nothing(cli, root, arguments):
    assert cli("adopt", *arguments, "-L", root, "--write").status == 2
    assert not declared(root)


def test_an_edge_that_the_gate_refuses_is_named_and_the_rest_are_written(cli, make_library):
    ring = {f"{a}/SKILL.md": skill(a, NEEDS.format(b)) for a, b in ("ab", "bc", "ca")}
    root = make_library({}, ring)
    for _ in range(2):
        outcome = cli("adopt", "-L", root, "--write")
        assert outcome.status == 1 and "refused: c depends_on a: c -> a is part of a cycle" in outcome.err
        assert declared(root) == {"a depends_on b", "b depends_on c"}


def test_a_teams_error_on_declarations_refuses_too(cli, root):
    rule = 'invariant no_needs(A) error if declared_edge(A, "depends_on", _) message "{A} has a need".'
    (root / "team.skl").write_text(rule)
    refused = cli("adopt", "-L", root, "--rules", root / "team.skl", "--format", "json").json["refused"]
    assert [(each["target"], each["reason"]) for each in refused] == [("rig", "no_needs")]


def test_a_pair_gets_one_edge_from_prose_unless_another_is_chosen(make_library):
    files = {"a/SKILL.md": skill("a", NEEDS.format("b")), "b/SKILL.md": skill("b", "Pair with the `a` skill.\n")}
    with Library.open(make_library({}, files)) as library:
        adoption = library.adopt(write=True)
        assert [*map(str, adoption.adopted), adoption.skipped[0].reason] == ["a depends_on b", "settled"]
        assert library.adopt(edges=[("b", "composes_with", "a")]).files


def test_the_log_replays_and_its_removals_stand(root):
    with Library.open(root) as library:
        library.edit_edge("add", "sail", "similar_to", "row", reason="alike")
        library.edit_edge("remove", "sail", "similar_to", "row", reason="not alike")
        assert [each.reason for each in library.adopt(write=True).skipped] == ["removed"]
    with Library.open(root) as library:
        assert len(library.log()) == 3 and not library.query("learnt_edge(A, Type, B)")
        library.edit_edge("remove", "row", "composes_with", "rig", reason="no longer")
        assert not library.query("composes_with(A, B)")


def test_an_edge_that_is_not_trusted_yet_waits_to_be_chosen_singly(root):
    (root / "skilllog.toml").write_text("[params]\ntrust_after = 2\n")
    with Library.open(root) as library:
        assert [each.reason for each in library.adopt(origin="log").skipped] == ["distrusted"]
        assert library.adopt(edges=["row composes_with rig"]).files


def test_only_an_original_is_written(make_library):
    text = skill("sail", NEEDS.format("rig"))
    made = skill("made", "<!-- Auto-generated. Do not edit. -->\n\n" + NEEDS.format("rig"))
    files = {"skills/sail/SKILL.md": text, ".cursor/skills/sail/SKILL.md": text, "skills/made/SKILL.md": made}
    with Library.open(make_library({"skills/rig": "", "skills/row": ""}, files)) as library:
        library.edit_edge("add", ".cursor/skills/sail", "depends_on", "row", reason="seen")
        adoption = library.adopt(write=True)
        assert [each.path for each in adoption.files] == ["skills/sail/SKILL.md"] and len(adoption.adopted) == 2
        assert [(each.source, each.reason) for each in adoption.refused] == [("made", "generated")]
        assert not library.adopt().files


@pytest.mark.parametrize(("ending", "mark"), [("\n", ""), ("\r\n", "\ufeff")])
@pytest.mark.parametrize(
    "keys",
    [
        "<metadata:\n  depends-on: rig\n>",
        "metadata:  # ours\n<  depends-on: rig\n>license: MIT\n",
        "metadata:\n    note: |\n      Café ☕\n<    depends-on: rig\n>\n# last\nlicense: MIT\n",
        'metadata: {"a": "b"<, "depends-on": "rig">}\n',
        "dependencies: [numpy]\n<metadata:\n  depends-on: rig\n>",
        "depends-on: row<, rig>  # why\n",
        "depends-on:< rig>\n",
        "depends_on: ['row'<, 'rig'>]\n",
        "depends-on: [<rig>]\n",
        "depends-on:\n- row  # why\n<- rig\n>license: MIT\n",
        "depends-on:\n  - name: row\n    version: 1\n<  - rig\n>",
        'metadata:\n  depends-on: "row<, rig>"\n',
        """metadata:\n  depends-on: '["row"<, "rig">]'\n""",
        "metadata:\n  depends-on: |-\n    row<, rig>\n  a: b\n",
        "similar_to:\n  - row\n<depends_on:\n  - rig\n>",
    ],
)
def test_the_files_style_is_kept(make_library, keys, ending, mark):
    def text(keys):
        return (mark + skill("sail", NEEDS.format("rig"), keys).replace("\n", ending)).encode()

    head, added, tail = keys.replace("<", ">").split(">")
    root = make_library({"rig": "", "row": ""}, {"sail/SKILL.md": text(head + tail)})
    assert not Library.open(root).adopt(write=True).refused
    assert (root / "sail/SKILL.md").read_bytes() == text(head + added + tail)


@pytest.mark.parametrize("keys", ["metadata: text\n", "a: b: c\n", "a: &x [row]\ndepends-on: *x\n"])
def test_front_matter_that_cannot_take_an_edge_is_named(make_library, keys):
    root = make_library({"rig": "", "row": ""}, {"sail/SKILL.md": skill("sail", NEEDS.format("rig"), keys)})
    adoption = Library.open(root).adopt(write=True)
    assert [each.reason for each in adoption.refused] == ["front_matter"] and not adoption.files


def test_a_twin_is_written_by_its_path(make_library):
    with Library.open(make_library({"p/twin": "", "q/twin": "", "user": ""})) as library:
        library.edit_edge("add", "user", "depends_on", "q/twin", reason="seen")
        assert "+  depends-on: q/twin\n" in library.adopt().files[0].diff
        with pytest.raises(BadInput, match="could be"):
            library.adopt("twin")


def test_words_that_send_the_reader_elsewhere_never_cost_a_pick(root):
    with Library.open(root) as library:
        assert library.adopt(types="similar_to", write=True).adopted
        assert {each.id for each in library.select("sail", "row").skills} == {"sail", "row", "rig"}


def test_adopting_after_a_whole_review_drops_no_file_that_plans_use(make_library):
    text = skill("survey", "Save the findings to `site/survey.md`.\n\nSave the list to `site/parts.csv`.\n")
    root = make_library({}, {"survey/SKILL.md": text})
    library = Library.open(root, params={"sure_confidence": 0.5})
    assert not library.review()
    first, second = library.review(all=True)
    library.save_answers({first.id: "writes"})
    assert [each.id for each in library.review()] == [second.id]
    library.save_answers({second.id: "writes"})
    assert not library.review()
    library.adopt(write=True)
    assert library.plan(goal="site/survey.md").ok and library.plan(goal="site/parts.csv").ok
