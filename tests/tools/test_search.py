"""The bundle, over imported tools."""

from skilllog import Library
from skilllog.engine.search import request_parts


def bundle(imports, query):
    return {each.id: each.needed_by for each in Library.open(imports.root).search(query, k=1).bundle}


def test_a_bundle_follows_the_chain_of_producers(imports, bookshop):
    imports.run(bookshop)
    assert bundle(imports, "biography") == {
        "shop-get-author": None,
        "shop-get-book": "shop-get-author",
        "shop-search-books": "shop-get-book",
    }


def test_a_producer_that_writes_is_not_brought_in(imports, bookshop):
    bookshop["paths"]["/search"] = {"post": bookshop["paths"]["/search"]["get"]}
    imports.run(bookshop)
    assert list(bundle(imports, "readers reviews")) == ["shop-list-reviews"]


def test_each_part_of_a_request_is_covered(imports):
    said = {"a": "Weather forecast", "b": "Translate text", "c": "Shuffle cards", "d": "Count sheep"}
    imports.run({"tools": [{"name": name, "description": text} for name, text in said.items()]})
    library = Library.open(imports.root, params={"least_fit": 0.01})
    found = library.search("weather forecast, then translate text", k=1)
    assert len(found.matches) == 1 and {each.id for each in found.bundle} == {"shop-a", "shop-b"}


def test_a_path_is_a_part_of_its_own():
    assert request_parts("Save the news to /home/pdf/news.md") == ["write a md file", "Save the news to"]
    assert request_parts("Get the news") == []
