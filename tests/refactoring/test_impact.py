from skilllog import Library


def test_what_breaks_dangles_and_starves(cli, make_library):
    skills = {"gone": "", "middle": "depends-on: gone", "top": "depends-on: middle", "logged": "", "reader": ""}
    files = {
        "talker/SKILL.md": "---\nname: talker\n---\n\nUse `gone`.\n",
        "gone/contract.yaml": "outputs: {page: html}",
        "reader/contract.yaml": "inputs: {page: html}\nvalidators: [gone]",
    }
    root = make_library(skills, files)
    with Library.open(root) as library:
        library.edit_edge("add", "logged", "composes_with", "gone", reason="they go well together")
    impact = cli("impact", "gone", "-L", root, "--format", "json").json
    assert {each.pop("from_prose") for each in impact["broken"]} == {False}
    assert [tuple(each.values()) for each in impact["broken"]] == [("middle", "gone", 1), ("top", "middle", 2)]
    assert [tuple(each.values()) for each in impact["dangling"]] == [
        ("logged", "composes_with", "log entry 1: they go well together"),
        ("middle", "depends_on", "middle/SKILL.md:4"),
        ("reader", "validator", "reader/contract.yaml:2"),
        ("talker", "mentions", "talker/SKILL.md:5"),
    ]
    assert impact["starved"] == [{"skill": "reader", "type": "html", "from_prose": False}]
    assert "top  depends on middle" in cli("impact", "gone", "-L", root).out
    assert cli("impact", "top", "-L", root).out == "Nothing breaks or dangles without top.\n"
    assert "did you mean `gone`" in cli("impact", "gnoe", "-L", root).err


def test_with_no_part_it_ranks_the_skills_by_what_breaks_at_any_depth(cli, make_library):
    skills = {"base": "", "alone": "", "middle": "depends-on: base", "left": "depends-on: middle"}
    skills |= {"right": "depends-on: [middle, left]"}
    files = {
        "talker/SKILL.md": "---\nname: talker\n---\n\nUsed by `right`.\n",
        "docs/ja-JP/left/SKILL.md": "---\nname: left\ndepends-on: middle\n---\n",
    }
    root = make_library(skills, files)
    ranked = [tuple(each.values()) for each in cli("impact", "-L", root, "--format", "json").json]
    assert ranked == [("base", 3, 1), ("middle", 2, 2), ("left@left", 1, 1), ("right", 0, 1)]
    assert cli("impact", "-L", root).out.splitlines()[1].split() == ["3", "1", "base"]


def test_the_mentions_in_one_skill_share_a_line(cli, make_library):
    root = make_library({"gone": ""}, {"talker/SKILL.md": "---\nname: talker\n---\nLike `gone`.\n\nLike `gone`.\n"})
    assert cli("impact", "gone", "-L", root).out == "Dangles (1)\n  talker  mentions, at talker/SKILL.md:4, 6\n"
