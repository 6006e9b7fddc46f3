"""The preferences that planning.skl states change the plan when a user overrides them."""

import pytest

from skilllog import BadInput, Library

TABLES = {name: {"inputs": {"rows": "table"}, "outputs": {"out": "table"}} for name in ("dedupe", "sort")}


def second_input(library):
    return library.plan(steps=["dedupe", "sort"], have="a.csv").steps[1].inputs[0].source


def test_a_wiring_preference_can_be_raised(library_of):
    assert second_input(library_of(TABLES)) == "out"
    assert second_input(library_of(TABLES, 'use planning. extend wiring_preference("at_hand", 55).')) == "a.csv"


def test_an_unknown_trait_is_refused_by_name(library_of):
    with pytest.raises(BadInput, match="no trait `oldest`; there are distinct, named"):
        second_input(library_of(TABLES, 'use planning. extend wiring_preference("oldest", 1).'))


def test_a_word_for_the_original_can_be_added(library_of):
    asked = {"steps": ["dedupe", "sort the uploaded table"], "have": ["a.csv", "b.csv"]}
    assert library_of(TABLES).plan(**asked).steps[1].inputs[0].source == "out"
    library = library_of(TABLES, 'use planning. extend original_word("uploaded").')
    assert library.plan(**asked).steps[1].inputs[0].source == "b.csv"


DEFAULT_CUP = {"front": "metadata:\n  default-thing: cup"}


@pytest.mark.parametrize(
    ("more", "asked", "param", "usual", "overridden"),
    [
        ({}, {"have": "near(mug)"}, {"request_value_price": 0.5}, "mug", "{thing}"),
        ({}, {}, {"unbound_price": 0.5}, "{thing}", "pan"),
        ({}, {}, {"contract_value_price": 0}, "{thing}", "pan"),
        (DEFAULT_CUP, {"have": ["thing=mug", "near(cup)"]}, {"non_default_price": 0.5}, "mug", "cup"),
        (
            {},
            {"steps": ["wash the mug"], "have": ["held(pan)", "thing=pan", "thing=mug"]},
            {"unmentioned_value_price": 0},
            "mug",
            "pan",
        ),
        ({}, {"steps": ["wash the mug by pan"], "have": "held(pan)"}, {"misplaced_value_price": 5}, "pan", "mug"),
    ],
)
def test_each_binding_price_decides_a_value(library_of, more, asked, param, usual, overridden):
    skills = {
        "take": {"adds": ["held({thing})"], "params": ["thing"]},
        "wash": {"requires": ["held({thing})"], "adds": ["washed"], "params": ["thing"], **more},
        "boil": {"requires": ["hot(pan)", "near(pan)"]},
    }

    def thing(**params):
        return library_of(skills, params=params).plan(goal="washed", **asked).steps[-1].bindings["thing"]

    assert (thing(), thing(**param)) == (usual, overridden)


@pytest.mark.parametrize(("name", "value"), [("thing", "sesame"), ("pin", "{pin}"), ("passcode", "{passcode}")])
@pytest.mark.parametrize("contract", ["params: [%s]", "adds: ['open({%s})']"])
def test_a_parameter_that_is_a_credential_is_not_bound_by_words(make_library, contract, name, value):
    library = Library.open(make_library({"unlock": ""}, {"unlock/contract.yaml": contract % name}))
    assert library.plan(steps="unlock the sesame").steps[0].bindings.get(name, f"{{{name}}}") == value
