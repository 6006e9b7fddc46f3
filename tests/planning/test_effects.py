"""A step that writes or destroys is planned only where it is asked for."""

import pytest


def gives_email(about, **more):
    return {"about": about, "inputs": {"id": "user_id"}, "outputs": {"email": "email"}, **more}


ACCOUNTS = {
    "delete-user": gives_email("Permanently delete a user account.", validators=["it is gone"]),
    "update-user": gives_email("Change a user account."),
    "send-welcome": {"about": "Send a welcome message.", "inputs": {"to": "email"}, "outputs": {"sent": "receipt"}},
}
READER = {"get-user": gives_email("Look up an address.")}


def skills(plan):
    assert plan.ok, plan.missing
    return [step.skill for step in plan.steps]


def test_a_helper_is_read_only_else_of_unknown_effect_else_left_to_the_caller(library_of):
    def planned(more):
        return library_of(ACCOUNTS | more).plan("send a welcome message", have="user_id")

    assert planned({}).steps[0].assumed == ("email",)
    unknown = {"directory": gives_email("Welcome message directory.", validators=["fine"])}
    assert skills(planned(unknown)) == ["directory", "send-welcome"]
    assert skills(planned(unknown | READER)) == ["get-user", "send-welcome"]


def test_a_goal_asks_for_the_write_that_gives_it_and_for_no_other(library_of):
    library = library_of(ACCOUNTS)
    assert skills(library.plan(goal="receipt", have="email")) == ["send-welcome"]
    assert (
        "delete-user gives `email`, but is not added" in library.plan(goal="receipt", have="user_id").missing[0].message
    )
    assert skills(library_of(ACCOUNTS | READER).plan(goal="email", have="user_id")) == ["get-user"]


def test_a_destructive_step_that_is_asked_for_feeds_the_next(library_of):
    plan = library_of(ACCOUNTS).plan("delete the user and send a welcome message", have="user_id")
    assert skills(plan) == ["delete-user", "send-welcome"]


@pytest.mark.parametrize("task", ["show the user account", "user account details", "which user account was deleted"])
def test_words_that_only_resemble_a_destructive_skill_do_not_plan_it(library_of, task):
    assert not library_of({"delete-user": ACCOUNTS["delete-user"]}).plan(task, have="user_id").ok


def test_a_declared_prerequisite_or_state_may_write(library_of):
    library = library_of(
        {
            "create-folder": {"adds": ["ready"], "outputs": {"out": "folder"}},
            "clear-cache": None,
            "build": {"requires": ["ready"], "inputs": {"in": "folder"}, "front": "depends-on: clear-cache"},
        }
    )
    assert sorted(skills(library.plan(steps="build"))) == ["build", "clear-cache", "create-folder"]


@pytest.mark.parametrize(
    ("name", "more", "is_added"),
    [
        ("create-epics", {}, True),
        ("epics", {"front": "allowed-tools: Read, Write"}, True),
        ("update-epics", {"effect": "writing", "outputs": {"out": "epic/md"}}, True),
        ("create-epics", {"effect": "writing"}, False),
        ("publish-epics", {"outputs": {"out": "epic/md"}}, False),
        ("create-epics", {"outputs": {"out": "epic", "id": "epic_id"}, "inputs": {"in": "design_id"}}, False),
    ],
)
def test_a_skill_that_makes_a_document_is_added_for_it(library_of, name, more, is_added):
    stories = {"inputs": {"in": "epic"}, "outputs": {"out": "story"}}
    epics = {"inputs": {"in": "design"}, "outputs": {"out": "epic"}, **more}
    plan = library_of({name: epics, "create-stories": stories}).plan(have=["design", "design_id"], goal="story")
    assert [step.skill for step in plan.steps] == ([name, "create-stories"] if is_added else [])


def test_a_team_can_forbid_a_helper(library_of):
    library = library_of(ACCOUNTS | READER, 'extend not_a_helper("get-user", "it reads personal data").')
    assert skills(library.plan("send a welcome message", have="user_id")) == ["send-welcome"]


def test_a_wanted_step_goes_first_where_it_can_run(library_of):
    library = library_of(
        {"brew": {"wants": ["warm-pot", "grind"]}, "warm-pot": None, "grind": {"inputs": {"in": "beans"}}}
    )
    plan = library.plan(steps="brew")
    assert skills(plan) == ["warm-pot", "brew"] and "brew wants grind first, and the plan goes without it" in plan.notes
    assert skills(library.plan(steps="brew", have="beans")) == ["grind", "warm-pot", "brew"]
