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
    assert {each.pop("from_prose") for each in impact["broken"] + impact["dangling"]} == {False}
    assert [tuple(each.values()) for each in impact["broken"]] == [("middle", "gone", 1), ("top", "middle", 2)]
    assert [tuple(each.values()) for each in impact["dangling"]] == [
        ("logged", "composes_with", "log entry 1: they go well together"),
        ("middle", "depends_on", "middle/SKILL.md:4"),
        ("reader", "validator", "reader/contract.yaml:2"),
        ("talker", "mentions", "talker/SKILL.md:5"),
    ]
    assert impact["starved"] == [{"skill": "reader", "type": "html"}]
    assert "top  depends on middle" in cli("impact", "gone", "-L", root).out
    assert cli("impact", "top", "-L", root).out == "Nothing breaks or dangles without top.\n"
    assert "did you mean `gone`" in cli("impact", "gnoe", "-L", root).err
