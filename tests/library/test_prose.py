import json
from xml.etree import ElementTree

import pytest

from skilllog import Library, to_data
from skilllog.engine.edits import ProseEdge
from skilllog.engine.references import scanning
from skilllog.engine.views import map_of
from skilllog.render import details_lines


@pytest.fixture
def write(tmp_path):
    """Takes each skill's body, or its body and front matter. Gives the root."""

    def write(**skills):
        for name, text in skills.items():
            body, front = (text, "") if isinstance(text, str) else text
            folder = tmp_path / "library" / name.replace("_", "-")
            folder.mkdir(parents=True, exist_ok=True)
            about = front if front.startswith("description") else f"description: Does {name.split('_')[0]}.\n{front}"
            (folder / "SKILL.md").write_text(f"---\nname: {folder.name}\n{about}\n---\n{body}\n", newline="")
        return tmp_path / "library"

    return write


@pytest.fixture
def parsed(monkeypatch):
    """The texts that are parsed."""
    texts, walk = [], scanning.Walk
    monkeypatch.setattr(scanning, "Walk", lambda text: (texts.append(text), walk(text))[1])
    return texts


def edges(root, **options):
    return {tuple(row.values()) for row in Library.open(root, **options).query("prose_edge(A, T, B)")}


@pytest.mark.parametrize(
    ("body", "type_"),
    [
        ("> **PREREQUISITE:** Read `../cut-mount/SKILL.md` for sizes.", "depends_on"),
        ("Requires `oil-hinge`, `wax-back` and `cut-mount`.", "depends_on"),
        ("## Prerequisites\n\n- [The mount](../cut-mount/SKILL.md)", "depends_on"),
        ("## Prerequisites\n\n| What | Why |\n|---|---|\n| `cut-mount` | sizes |", "depends_on"),
        pytest.param(
            "## Related skills\n\n- **cut-mount**: Use for card. NOT for glass.",
            "similar_to",
            marks=pytest.mark.xfail(strict=True, reason="the reader lets the heading outweigh the words"),
        ),
        ("1. Measure.\n2. Run `cut-mount --bevel`.", "depends_on"),
        ('Then `Skill("cut-mount", "bevel")`.', "depends_on"),
        ('Go on:\n\n```\nSkill(skill="cut-mount", args="bevel")\n```', "depends_on"),
        ('Optionally:\n\n```\nSkill("cut-mount")\n```', "composes_with"),
        ("Invoke the cut-mount skill.\r\n\r\nPair with `cut-mount`.", "depends_on"),
        ("If it is installed, invoke `cut-mount`.", "composes_with"),
        ("It pairs well with oil-hinge and cut-mount.", "composes_with"),
        ("## Related skills\n\n- **cut-mount**: USE after framing. NOT for glass.", "composes_with"),
        ("To cut card, use **cut-mount** instead.", "similar_to"),
        ("Do not use this skill when:\n\n- the card is uncut (`cut-mount`)", "similar_to"),
        ("This is used by `cut-mount`.", None),
        ("Never invoke `cut-mount` here.", None),
        ("It requires nothing. A `cut-mount` is square.", None),
        ("1. Use the cut-mount knife.", None),
        ("```\nrequires cut-mount\n```\n\n<!-- Requires `cut-mount`. -->", None),
        ("Requires [](../cut-mount/SKILL.md)", None),
    ],
)
def test_words_give_a_type(write, body, type_):
    assert edges(write(frame=body, cut_mount="")) == ({("frame", type_, "cut-mount")} if type_ else set())


def test_a_description_names_skills_with_no_markup(write):
    about = "description: Frames. For card, see cut-mount. For panes, see glass. Use wood or frame."
    root = write(frame=("", about), cut_mount="", glass="", wood="")
    assert edges(root) == {("frame", "similar_to", "cut-mount"), ("frame", "similar_to", "glass")}


def test_why_and_show_give_the_sentence_and_its_place(write, cli):
    root = write(frame="Measure twice.\nThen sand. You must run `cut-mount`\nnow. Wipe.", cut_mount="")
    sentence = "You must run `cut-mount` now."
    proof = cli("why", 'prose_edge("frame", "depends_on", "cut-mount")', "-L", root).out
    assert any(sentence in line and "frame/SKILL.md:7" in line for line in proof.splitlines())
    edge = ProseEdge("frame", "depends_on", "cut-mount", "frame/SKILL.md:7", sentence)
    assert Library.open(root).show("frame").prose_edges == [edge]
    shown = cli("show", "frame", "-L", root).out
    assert f"Read from prose\n  frame depends_on cut-mount  [frame/SKILL.md:7]\n    {sentence}" in shown


def test_a_team_adds_a_wording(write, tmp_path):
    root, rules = write(frame="Setzt `cut-mount` voraus.", cut_mount=""), tmp_path / "team.skl"
    rules.write_text('extend wording("depends_on", 7, "anywhere", "setzt <skill> voraus").')
    assert ("frame", "depends_on", "cut-mount") not in edges(root)
    assert edges(root, rules=[rules]) == {("frame", "depends_on", "cut-mount")}


def test_a_teams_wording_overrules_the_reader(write, tmp_path):
    root, rules = write(frame="Requires `cut-mount`.", cut_mount=""), tmp_path / "team.skl"
    rules.write_text('extend wording("none", 1, "anywhere", "requires <skill>").')
    assert (len(edges(root)), edges(root, rules=[rules])) == (1, set())


@pytest.mark.parametrize(
    ("text", "is_named"),
    [
        ("See `framers/workshop@cut-mount` for card.", True),
        ("Offer: `[A] Run /cut-mount to go on`", True),
        (("", "see_next: Use cut-mount for card."), True),
        (("", "tags: [cut-mount]"), False),
        ("See https://example.org/framers/cut-mount", False),
    ],
)
def test_a_whole_name_counts_under_any_qualifier_or_key(write, text, is_named):
    root = write(frame=text, cut_mount="")
    assert Library.open(root).count('mentions("frame", "cut-mount")') == len(edges(root)) == is_named


def test_every_back_end_reads_the_same(write):
    root = write(frame="Requires `cut-mount`. For panes, see `glass`.", cut_mount="Pair with `frame`.", glass="")
    assert len(edges(root)) == 3
    assert edges(root, engine="duckdb") == edges(root)


def test_no_check_fails_and_no_edit_is_refused_for_prose(write):
    library = Library.open(write(frame=("Requires `glass`.", ""), glass="Requires `frame`."))
    assert not [each for each in library.check().findings if each.severity == "error"]
    assert library.edit_edge("add", "frame", "conflicts_with", "glass", reason="they clash").accepted
    assert library.count("prose_edge(A, T, B)") == 2
    assert library.prose_edges() == []


def test_a_search_reads_only_the_skills_that_it_reaches(write, parsed):
    root = write(frame="Requires `glass`.", glass="Requires `wipe`.", wipe="", far="Requires `frame`, far away.")
    result = Library.open(root).search("frame", k=1)
    assert [(each.id, each.from_prose) for each in result.neighbors] == [("glass", True), ("wipe", True)]
    assert "Does glass." in parsed
    assert not any("far" in text for text in parsed)


def test_a_text_is_parsed_once_and_still_meets_a_new_skill(write, parsed):
    root = write(frame="Requires `glass`. Pair with `wipe`.", glass="")
    first = edges(root)
    parsed.clear()
    assert (edges(root), parsed) == (first, [])
    assert edges(write(wipe="")) == {*first, ("frame", "composes_with", "wipe")}


def test_search_marks_prose_and_prefers_stated_edges(write, cli):
    root = write(frame=("Requires `glass` and `wipe`.", "depends-on: wipe"), glass="", wipe="")
    found = json.loads(cli("search", "frame", "-k", 1, "-L", root, "--format", "json").out)
    assert [(each["id"], each["from_prose"]) for each in found["neighbors"]] == [("wipe", False), ("glass", True)]
    assert "frame depends_on glass (read from prose)" in cli("search", "frame", "-k", 1, "-L", root).out
    assert Library.open(root).search("frame glass", k=2).prose_edges == [("frame", "depends_on", "glass")]


def test_impact_marks_what_breaks_only_by_prose(write, cli):
    root = write(
        glass="",
        frame="Requires `glass`.",
        hang=("", "depends-on: frame"),
        etch=("Requires `glass`.", "depends-on: glass"),
        wipe=("", "description: Wipes. For panes, see glass."),
    )
    impact = Library.open(root).impact("glass")
    assert [(each.skill, each.from_prose) for each in impact.broken] == [
        ("etch", False),
        ("frame", True),
        ("hang", True),
    ]
    assert "wipe" in [each.skill for each in impact.dangling]
    assert "frame  depends on glass (read from prose)" in cli("impact", "glass", "-L", root).out


def test_select_brings_prose_needs_first_even_on_a_cycle(write, cli):
    root = write(frame="Requires `glass`.", glass=("Requires `frame`.", "depends-on: wipe"), wipe="")
    chosen = Library.open(root).select("frame").skills
    assert {each.id: each.from_prose for each in chosen} == {"wipe": True, "glass": True, "frame": False}
    assert chosen[0].id == "wipe"
    assert "glass  needed by frame (read from prose)" in cli("select", "frame", "-L", root).out


@pytest.mark.parametrize(
    ("front", "budget", "kind"),
    [("conflicts-with: hang", None, "conflict"), ("depends-on: gone", None, "incomplete"), ("", 35, "budget")],
)
def test_select_gives_up_a_prose_need_and_never_a_pick(write, front, budget, kind):
    library = Library.open(write(frame="Requires `glass`.", glass=("", front), hang=""))
    selection = library.select("frame", "hang", budget=budget)
    assert [each.id for each in selection.skills] == ["frame", "hang"]
    assert selection.is_usable
    assert [(each.id, each.kind) for each in selection.given_up] == [("glass", kind)]


def test_a_prose_need_that_is_installed_already_does_not_stop_a_copy(write, tmp_path):
    (tmp_path / "out/glass").mkdir(parents=True)
    selection = Library.open(write(frame="Requires `glass`.", glass="")).select("frame", out=tmp_path / "out")
    assert [file.parent.name for file in (tmp_path / "out").glob("*/SKILL.md")] == ["frame"]
    assert selection.not_copied[0].startswith("glass, since")


def test_select_names_a_dependency_that_is_no_skill(write, cli):
    root = write(frame=("", "requires: [cut-mount, glass]"), glass="")
    assert "`cut-mount`" in cli("select", "frame", "-L", root).out


def test_suggest_lists_a_prose_pair_once_and_first(write):
    library = Library.open(write(frame="Requires `glass`.", glass="Pair with `frame`.", wipe=""))
    first, *others = to_data(library.suggest())
    assert [first[key] for key in ("source", "type", "target", "from_prose")] == ["frame", "depends_on", "glass", True]
    assert first["reason"] == "read from prose at frame/SKILL.md:6: Requires `glass`."
    assert all({each["source"], each["target"]} != {"frame", "glass"} for each in others)


def test_diagrams_mark_prose_and_a_file_to_import_leaves_it_out(write):
    library = Library.open(write(frame="For panes, use `glass` instead. Used by `hang`.", glass="", hang=""))
    assert library.export("mermaid").splitlines()[-2:] == [
        '    n0 -.->|"similar_to, read from prose"| n1',
        '    n0 -.->|"mentions"| n2',
    ]
    assert 'n0 -> n1 [label="similar_to, read from prose", style=dotted];' in library.export("dot")
    data = ElementTree.fromstring(library.export("graphml")).iterfind(".//{*}edge/{*}data[@key='from_prose']")
    assert [each.text for each in data] == ["true", "false"]
    assert json.loads(library.export("skillgraph"))["edges"] == []


def test_a_type_from_a_team_stays_text_in_mermaid(write, tmp_path):
    (rules := tmp_path / "team.skl").write_text(r'extend wording("a\"|<b>", 9, "anywhere", "<skill>").')
    drawn = Library.open(write(frame="See `glass`.", glass=""), rules=[rules]).export("mermaid")
    assert drawn.endswith('n0 -.->|"a#34;#124;#60;b#62;, read from prose"| n1\n')


def test_a_rule_on_declared_edges_is_pointed_to_prose_where_there_are_none(cli, make_library, tmp_path):
    root = make_library({"base": ""}, {"top/SKILL.md": "---\nname: top\n---\nRequires `base`.\n"})
    (rules := tmp_path / "team.skl").write_text(
        'needed(S) if needs(_, S).\ninvariant is_needed(S) note if needed(S) message "{S} is needed".'
    )

    def hinted():
        commands = ("check",), ("query", "needed(S)"), ("query", "depends_on(A, A)"), ("query", "mentions(A, A)")
        return ["prose_edge(" in cli(*each, "--rules", rules, "-L", root).err for each in commands]

    assert hinted() == [True, True, True, False]
    cli("adopt", "--edge", "top depends_on base", "--write", "-L", root)
    assert not any(hinted())


@pytest.mark.parametrize("form", ["{}", "| a | b |\n|---|---|\n| {} | c |"])
def test_a_long_sentence_is_quoted_in_whole_words(write, form):
    filler = "contradicts " * 30
    root = write(glass="", frame="## Related\n\n" + form.format(f"It {filler}and requires `glass` which {filler}it."))
    library = Library.open(root)
    library.save_answers({each.id: "depends_on" for each in library.review(all=True)})
    (edge,) = library.prose_edges()
    assert edge.sentence == f"…{'contradicts ' * 15}and requires `glass` which{' contradicts' * 16}…"


def test_a_long_mention_is_quoted_in_whole_words(write):
    filler = "contradicts " * 30
    library = Library.open(write(glass="", frame=f"It {filler}the `glass` skill {filler}it."))
    library.save_answers({each.id: "none" for each in library.review(all=True)})
    (edge,) = map_of(library.session).edges
    assert edge.sentence == f"…{'contradicts ' * 9}the `glass` skill{' contradicts' * 9}…"


def test_show_wraps_between_names_under_the_indent(write):
    root = write(glass="", **{f"window_frame_{n}": "It is called by `glass`." for n in range(4)})
    lines = [each.plain for each in details_lines(Library.open(root).show("glass"), width=40)]
    assert lines[-3:] == ["Mentioned by", "  window-frame-0, window-frame-1,", "  window-frame-2, window-frame-3"]
