"""The chain of calls behind a request, on an API of its own and with no model."""

import pytest

from skilllog import Library


def call(operation, about, inputs=None, outputs=None, effect="read-only"):
    front = f"metadata:\n  source: shelf\n  operation: {operation}"
    return {"about": about, "front": front, "effect": effect, "inputs": inputs or {}, "outputs": outputs or {}}


def listed(type_):
    return {"type": type_, "list": True}


BOOK, AUTHOR, LIST = ({f"{name}_id": f"{name}_id"} for name in ("book", "author", "list"))
BOOKS = {"books[].id": listed("book_id")}
SHELF = {
    "search-books": call("GET /search/books", "Search books.", {"query": "text"}, BOOKS),
    "search-authors": call("GET /search/authors", "Search authors.", {"query": "text"}, {"id": listed("author_id")}),
    "popular-books": call("GET /books/popular", "Get popular books.", {}, BOOKS),
    "author-books": call("GET /authors/{author_id}/books", "Get an author's books.", AUTHOR, BOOKS),
    "book-reviews": call("GET /books/{book_id}/reviews", "Get reviews.", BOOK),
    "book-chapter": call("GET /books/{book_id}/chapters/{n}", "Get a chapter.", BOOK | {"chapter": "integer"}),
    "my-lists": call("GET /me/lists", "Get the user's lists.", {}, {"lists[].id": listed("list_id")}),
    "saved-books": call("GET /me/books", "Get saved books.", {}, BOOKS),
    "create-list": call("POST /me/lists", "Create a list.", {"name": "text"}, {"id": "list_id"}, "writing"),
    "add-book": call("POST /lists/{list_id}/books", "Add a book to a list.", LIST | BOOK, {}, "writing"),
    "remove-book": call("DELETE /me/books", "Remove a saved book.", BOOK, BOOKS, "destructive"),
    "remove-author": call("DELETE /me/authors", "Remove a saved author.", AUTHOR, {}, "destructive"),
}


@pytest.fixture
def shelf(write_skills):
    return Library.open(write_skills(SHELF))


def calls(plan):
    assert plan.ok, plan.missing
    return [(step.skill, *(wire.value or wire.step for wire in step.inputs)) for step in plan.steps]


def test_a_name_is_searched_for_as_its_kind_and_its_id_is_handed_on(shelf):
    for task, expected in {
        "show the reviews of the book Pride and the Pen": [("search-books", "Pride and the Pen"), ("book-reviews", 0)],
        "reviews of a popular book": [("popular-books",), ("book-reviews", 0)],
        "reviews of books by the author Jane Austen": [
            ("search-authors", "Jane Austen"),
            ("author-books", 0),
            ("book-reviews", 1),
        ],
        'the third chapter of "Emma"': [("search-books", "Emma"), ("book-chapter", 0, 3)],
        "get popular books and show their reviews": [("popular-books",), ("book-reviews", 0)],
    }.items():
        plan = shelf.plan(task)
        assert calls(plan) == expected, task
        assert plan.steps[-1].inputs[0].one_of and plan.steps[-1].role == "requested"
        assert calls(shelf.check_plan(plan)) == expected


def test_a_name_with_no_capital_or_quotes_is_not_guessed(shelf):
    plan = shelf.plan("reviews of the book emma")
    assert not plan.ok and 'no step accounts for "emma"' in plan.missing[-1].message


def test_an_id_at_hand_needs_no_search(shelf):
    assert calls(shelf.plan("show the reviews", have="book_id=b7")) == [("book-reviews", "b7")]


@pytest.mark.parametrize("name", ["pet_id", "petId", "vet.pet_id"])
def test_an_id_at_hand_reaches_an_imported_slot_of_its_type(write_skills, name):
    tools = {
        "list-pets": call("GET /pets", "List pets.", {}, {"[].id": listed("vet.pet_id")}),
        "delete-pet": call("DELETE /pets/{id}", "Delete a pet.", {"id": "vet.pet_id"}, {}, "destructive"),
    }
    library = Library.open(write_skills(tools))
    assert calls(library.plan("delete the pet", have=f"{name}=p7")) == [("delete-pet", "p7")]
    plan = library.plan("list the pets and delete the pet", have=f"{name}=p7")
    assert calls(plan) == [("list-pets",), ("delete-pet", "p7")]


def test_a_thing_is_created_only_where_the_request_asks_for_a_new_one(shelf):
    new = shelf.plan("add the book Emma to a new list called 'Summer'")
    assert calls(new) == [("search-books", "Emma"), ("create-list", "Summer"), ("add-book", 1, 0)]
    assert calls(shelf.plan("add the book Emma to my list")) == [
        ("search-books", "Emma"),
        ("my-lists",),
        ("add-book", 1, 0),
    ]


def test_a_destructive_call_needs_its_verb_and_a_clear_object(shelf):
    assert calls(shelf.plan("remove my saved book")) == [("saved-books",), ("remove-book", 0)]
    assert calls(shelf.plan("show my saved books")) == [("saved-books",)]
    assert "may mean remove-" in shelf.plan("remove what I saved").missing[0].message
    assert not shelf.plan("remove my account").ok


def test_what_the_tools_cannot_do_gets_no_plan_or_a_draft(shelf):
    assert not shelf.plan("what is the weather in Oslo").ok
    assert not shelf.plan("publish the book Emma").ok
    assert (
        'no step accounts for "spoilers"'
        in shelf.plan("show reviews with spoilers of the book Emma").missing[0].message
    )
