"""A second import."""

import shutil

import pytest

from skilllog import BadInput, Library

CONTRACT, SKILL = "shop-search-books/contract.yaml", "shop-search-books/SKILL.md"


@pytest.fixture
def search(imports, bookshop):
    """The operation that a test changes, after a first import."""
    imports.run(bookshop)
    return bookshop["paths"]["/search"]["get"]


def files(root):
    return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}


def test_the_same_file_changes_nothing(imports, bookshop, search):
    imports.edit(CONTRACT, "inputs:", "# ours\ninputs:")
    before = files(imports.root)
    assert imports.run(bookshop).changes == []
    assert files(imports.root) == before


def test_changes_arrive_beside_edits(imports, bookshop, search):
    imports.edit(CONTRACT, "inputs:\n  query: {", "validators: [check]  # ours\ninputs:\n  query: {type: title, ")
    imports.edit(SKILL, "metadata:", "similar-to: other\nmetadata:")
    imports.edit(SKILL, "## Result", "Mind the quota.\n\n## Result")
    search["parameters"][0]["description"] = "Any words"
    search["parameters"][1] = {"name": "page", "in": "query"}
    (change,) = imports.run(bookshop).changes
    assert change.details == ["inputs.query.description changed", "inputs.sort removed", "inputs.page added"]
    assert change.kept == []
    assert imports.contract("shop-search-books")["inputs"] == {
        "query": {"type": "title", "json": "string", "description": "Any words"},
        "page": {"json": "string", "optional": True},
    }
    assert "# ours" in (imports.root / CONTRACT).read_text()
    assert all(each in (imports.root / SKILL).read_text() for each in ("similar-to", "Mind the quota", "- page"))


def test_where_both_changed_the_edit_stays_and_is_told_once(imports, bookshop, search):
    imports.edit(SKILL, "Search for books by title", "Our words")
    search["summary"] = "Their words"
    assert imports.run(bookshop).changes[0].kept == ["description"]
    assert imports.rows('description("shop-search-books", D)') == {("Our words.",)}
    assert imports.run(bookshop).changes == []


def test_a_moved_skill_is_followed_and_a_deleted_one_stays_deleted(imports, bookshop, search):
    imports.edit(SKILL, "name: shop-search-books", "name: find")
    (imports.root / "shop-search-books").rename(imports.root / "find")
    shutil.rmtree(imports.root / "shop-delete-book")
    search["summary"] = "New words"
    result = imports.run(bookshop)
    assert result.skills == ["find"] and "was deleted" in result.notes[0]
    assert imports.rows('description("find", D)') == {("New words.",)}
    assert len(imports.rows("skill(S)")) == 4


def test_an_operation_that_is_gone_keeps_its_folder(imports, bookshop, search):
    del bookshop["paths"]["/search"]
    assert [(each.skill, each.change) for each in imports.run(bookshop).changes] == [("shop-search-books", "gone")]
    assert (imports.root / SKILL).exists()


def test_a_broken_edit_is_left_and_takes_the_change_once_mended(imports, bookshop, search):
    imports.edit(CONTRACT, "inputs:", "inputs: [[")
    search["parameters"].pop()
    assert "is not valid YAML" in imports.run(bookshop).notes[0]
    imports.edit(CONTRACT, "inputs: [[", "inputs:")
    assert imports.run(bookshop).changes[0].details == ["inputs.sort removed"]


def test_with_no_record_every_difference_is_an_edit(imports, bookshop, search):
    shutil.rmtree(imports.root / ".skilllog-imports")
    imports.edit(CONTRACT, "default: newest", "default: oldest")
    assert [each.kept for each in imports.run(bookshop).changes] == [["inputs.sort.default"]]
    assert imports.rows("input_default(_, _, V)") == {("oldest",)}


def test_line_endings_are_kept(imports, bookshop, search):
    file = imports.root / CONTRACT
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    search["parameters"].pop()
    imports.run(bookshop)
    assert b"sort" not in file.read_bytes() and b"\n" not in file.read_bytes().replace(b"\r\n", b"")


def test_nothing_is_written_through_a_link_that_leaves_the_root(imports, bookshop, search):
    outside = (imports.root / "shop-search-books").rename(imports.sources / "outside")
    (imports.root / "shop-search-books").symlink_to(outside)
    before = files(outside)
    search["summary"] = "New words"
    assert "leaves the library" in imports.run(bookshop).notes[0]
    assert files(outside) == before


def test_two_files_of_one_name_are_refused(imports, bookshop):
    both = [imports.write(bookshop, name) for name in ("a/shop.json", "b/shop.json")]
    with pytest.raises(BadInput, match="--name"):
        Library.open(imports.root).import_files(both)
    assert not list(imports.root.iterdir())


@pytest.mark.parametrize("stem", ["shop", "openapi"])
@pytest.mark.parametrize("title", ["Shop", "shop!"])
def test_another_api_of_the_same_name_is_refused_until_it_is_named(imports, stem, title):
    def api(title, *paths):
        return {"openapi": "3.0.3", "info": {"title": title}, "paths": {f"/{x}": imports.get(x) for x in paths}}

    imports.run(api("Shop", "health", "books"), f"a/{stem}.json")
    before = files(imports.root)
    other = imports.write(api(title, "health", "pets" if title == "Shop" else "books"), f"b/{stem}.json")
    with pytest.raises(BadInput, match=rf"`shop` already names the tools of \.\./sources/a/{stem}\.json"):
        Library.open(imports.root).import_files([imports.write(api("Third", "x"), "third.json"), other])
    assert files(imports.root) == before
    result = Library.open(imports.root).import_file(other, name="b")
    assert {each.change for each in result.changes} == {"added"}
    assert before.items() <= files(imports.root).items()


def test_another_tool_list_of_the_same_name_replaces_the_first_only_on_request(imports):
    imports.run({"tools": [{"name": "get_host"}]}, "a/tools.json")
    other = imports.write({"tools": [{"name": "get_pet"}]}, "b/tools.json")
    with pytest.raises(BadInput, match="--name tools"):
        Library.open(imports.root).import_file(other)
    result = Library.open(imports.root).import_file(other, name="tools")
    assert [(each.skill, each.change) for each in result.changes] == [
        ("tools-get-pet", "added"),
        ("tools-get-host", "gone"),
    ]


def test_a_file_that_has_moved_updates_its_skills_and_says_so(imports, bookshop, search):
    search["summary"] = "New words"
    result = imports.run(bookshop, "moved/shop.json")
    assert result.skills == ["shop-search-books"]
    assert result.notes == ["`shop` came from ../sources/shop.json, and now follows ../sources/moved/shop.json"]
    assert imports.run(bookshop, "moved/shop.json").notes == []
