"""Values that the caller gives or quotes reach the right slot."""

import pytest

TRAVEL = {
    "get-weather": {
        "about": "Get the weather forecast for a city.",
        "inputs": {
            "city": "text",
            "units": {"type": "text", "enum": ["metric", "imperial"], "default": "metric"},
            "days": {"json": "integer", "optional": True},
            "version": {"type": "text", "value": "2"},
        },
        "outputs": {"report": "forecast"},
    },
    "pack-bag": {"about": "Suggest luggage.", "inputs": {"weather": "forecast"}, "outputs": {"out": "checklist"}},
    "find-route": {
        "about": "Find a route.",
        "goal": "route",
        "inputs": {"origin": "place", "destination": "place"},
        "outputs": {"out": "route"},
    },
    "ask-pilot": {"goal": "route", "inputs": {"start": "place", "end": "place"}, "outputs": {"out": "route"}},
    "show-ticket": {"about": "Show a ticket.", "inputs": {"id": "ticket_id"}, "outputs": {"out": "pass"}},
}


@pytest.fixture
def travel(library_of):
    return library_of(TRAVEL)


def values(plan, number=-1):
    assert plan.ok, plan.missing
    return {wire.slot: "?" if wire.assumed else wire.value for wire in plan.steps[number].inputs}


@pytest.mark.parametrize(
    ("task", "have", "more"),
    [
        ("get the weather forecast", ["city=Oslo"], {}),
        ("get the weather forecast", ["City = Oslo", "days=3", "units=Imperial"], {"days": 3, "units": "imperial"}),
        ('get the weather forecast for "Oslo"', [], {}),
        ("get the weather forecast in Oslo for three days in imperial", [], {"days": 3, "units": "imperial"}),
        ("I have a trip to 'Oslo'. Get the weather forecast.", [], {}),
    ],
)
def test_values_reach_their_slots_with_defaults_for_the_rest(travel, task, have, more):
    plan = travel.plan(task, have=have)
    assert values(plan) == {"city": "Oslo", "units": "metric", "version": "2", **more}
    assert not plan.notes
    assert values(travel.check_plan(plan)) == values(plan)


def test_a_list_may_be_given_item_by_item_or_as_json(library_of):
    library = library_of({"tag": {"inputs": {"sizes": {"json": "integer", "list": True}}}})
    for have in (["sizes=1", "sizes=2"], "sizes=[1, 2]"):
        assert values(library.plan(steps="tag", have=have)) == {"sizes": [1, 2]}


def test_a_helper_gets_its_values_too(travel):
    for plan in (travel.plan(goal="checklist", have="city=Oslo"), travel.plan('suggest luggage for "Oslo"')):
        assert values(plan, 0)["city"] == "Oslo" and plan.steps[1].after == (0,)


def test_a_value_may_be_named_by_its_type_and_a_quotation_is_no_identifier(travel):
    assert values(travel.plan("show the ticket", have="ticket_id=T7")) == {"id": "T7"}
    draft = travel.plan('show the ticket "to the moon"')
    assert draft.steps[0].inputs[0].assumed and "takes `to the moon`" in draft.missing[0].message


@pytest.mark.parametrize(
    ("task", "have"),
    [
        ("find a route", ["destination=Rome", "origin=Oslo"]),
        ("find a route", ["place=Oslo", "place=Rome"]),
        ('find a route to "Rome" from "Oslo"', []),
        ("find a route to Rome from Oslo", []),
        ("find a route between 'Oslo' 'Rome'", []),
        ("find a route to Rome", ["origin=Oslo"]),
    ],
)
def test_two_slots_of_one_type_get_two_values(travel, task, have):
    assert values(travel.plan(task, have=have)) == {"origin": "Oslo", "destination": "Rome"}


def test_a_second_value_that_is_not_there_is_asked_for(travel):
    for plan in (travel.plan("find a route", have="place=Oslo"), travel.plan("find a route from Oslo")):
        assert values(plan) == {"origin": "Oslo", "destination": "?"}
        assert any("`destination` of find-route" in note for note in plan.notes)


def test_a_value_that_does_not_fit_or_that_nothing_takes_is_said(travel):
    (gap,) = travel.plan("get the weather forecast", have="units=kelvin").missing
    assert gap.message == "get-weather takes one of imperial, metric for `units`, not `units=kelvin`"
    assert "takes a JSON integer" in travel.plan("get the weather forecast", have="days=many").missing[0].message
    assert "no step takes `town=Oslo`" in travel.plan("get the weather forecast", have="town=Oslo").notes
    written = [{"skill": "get-weather", "inputs": [{"slot": "days", "value": "x"}, {"slot": "city", "value": "Oslo"}]}]
    assert [gap.kind for gap in travel.check_plan(written).missing] == ["parameter"]


def test_values_are_performed_and_survive_a_repair(travel):
    seen = []

    def perform(step, inputs):
        seen.append(inputs)
        return step.skill == "ask-pilot" and {"out": "north"}

    assert travel.execute(travel.plan("find a route to Rome from Oslo"), perform).ok
    assert seen == [{"origin": "Oslo", "destination": "Rome"}, {"start": "Oslo", "end": "Rome"}]
