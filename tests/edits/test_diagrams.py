"""What `export` draws beyond stated edges."""

import igraph
import pytest

from skilllog import BadInput, Library


def part(name, body="", front=""):
    return f"---\nname: {name}\ndescription: Handles {name}.\n{front}---\n{body}"


@pytest.fixture
def library(make_library):
    files = {
        ".claude-plugin/plugin.json": '{"name": "farm"}',
        "skills/sow/SKILL.md": part("sow", "Ask the `soil-tester` agent.\n"),
        "skills/reap/SKILL.md": part("reap", "Like `sow`.\n"),
        "agents/soil-tester.md": part("soil-tester"),
        ".cursor/agents/soil-tester.md": part("soil-tester"),
        "commands/harvest.md": part("harvest", "Use the `reap` skill.\n"),
    }
    return Library.open(make_library({}, files))


def test_each_format_draws_parts_and_mentions_and_no_mirror(library, tmp_path):
    mermaid, dot = library.export("mermaid"), library.export("dot")
    assert mermaid.count("-.->") == dot.count("->") == 3
    assert 'subgraph p0["plugin farm"]' in mermaid and '>"/harvest"]' in mermaid
    assert mermaid.count('(["agent soil-tester"])') == dot.count('"agent soil-tester", shape=ellipse') == 1
    assert 'subgraph cluster_0 { label="plugin farm";' in dot
    library.export(out=tmp_path / "g.graphml")
    read = igraph.Graph.Read_GraphML(str(tmp_path / "g.graphml"))
    assert sorted(read.vs["kind"]) == ["agent", "command", "plugin", "skill", "skill"]
    assert sorted(read.es["type"]) == ["mentions"] * 3 + ["ships"] * 4
    assert "soil-tester" not in library.export("skillgraph")


def test_around_keeps_a_part_and_its_neighbours(cli, library):
    drawn = cli("export", "--format", "dot", "--around", "/harvest", "-L", library.roots[0]).out
    assert "farm:reap" in drawn and "sow" not in drawn
    assert library.export("dot", around=["farm"]) == library.export("dot")
    for form, name, cause in (("dot", "plough", "there is no skill, agent"), ("skl", "sow", "only a diagram")):
        with pytest.raises(BadInput, match=cause):
            library.export(form, around=[name])


def test_mermaid_gives_up_mentions_to_stay_within_its_limits(make_library):
    names = [f"s-{number}" for number in range(34)]
    body = "".join(f"Called by `{name}`.\n\n" for name in names[:20])
    files = {f"{name}/SKILL.md": part(name, body) for name in names}
    library = Library.open(make_library({}, files | {"z/SKILL.md": part("z", front="depends-on: s-0\n")}))
    drawn = library.export("mermaid")
    assert drawn.count("->|") == 500 and '-->|"depends_on"|' in drawn and "161 arrows are left out." in drawn
    assert library.export("dot").count("->") == 661
