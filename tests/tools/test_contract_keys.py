"""A contract's slot details, effect and soft dependencies."""

import pytest

from skilllog.engine.repository import Contract, Slot, contract_data, contract_text, normal_name, parse_contract

FULL = """
effect: Read_Only
wants: warm-up
inputs:
  city: {type: Place/Name, description: Where to look}
  units: {enum: [metric, imperial], default: metric}
  days: {json: integer, optional: yes, list: true}
  version: {type: text, value: 2}
  hint: {type: text}
outputs:
  id: {of: Station, beside: [name], links: read/station}
"""


def test_an_old_contract_is_a_plain_one():
    contract, _ = parse_contract("inputs: {page: html/bytes}")
    assert contract == Contract("contract.yaml", {"inputs": 1}, inputs=(Slot("page", "html", "bytes", 1),))


def test_every_key_survives_being_written_again():
    contract, faults = parse_contract(FULL)
    data = contract_data(contract)
    assert not faults and data["effect"] == "read-only" and data["inputs"]["hint"] == "text"
    assert data["inputs"]["city"] == {"type": "place/name", "description": "Where to look"}
    assert contract_data(parse_contract(contract_text(data))[0]) == data


def test_each_key_is_a_fact(imports):
    for name in ("look", "warm-up"):
        (imports.root / name).mkdir()
        (imports.root / name / "SKILL.md").write_text(f"---\nname: {name}\n---\n")
    (imports.root / "look/contract.yaml").write_text(FULL)
    assert imports.rows("optional_input(_, Slot)") == {("units",), ("days",), ("version",)}
    assert imports.rows("input_value(_, Slot, V)") == {("version", "2")}
    assert imports.rows('list_slot(_, "inputs", N) and requires_slot(_, N, T, _)') == {("days", "number")}
    assert imports.rows("effect(S, E)") == {("look", "read-only"), ("warm-up", "unknown")}
    assert imports.rows("wants(A, B) and not depends_on(A, B)") == {("look", "warm-up")}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("effect: harmless", "not `harmless`"),
        ("inputs: {a: {optinal: true}}", "did you mean `optional`"),
        ("inputs: {a: {optional: maybe}}", "neither `true` nor `false`"),
        ("inputs: {a: {default: [1]}}", "put it in quotes"),
        ("inputs: {a: {json: date}}", "none of string"),
    ],
)
def test_a_wrong_key_is_told_and_the_others_are_kept(text, cause):
    contract, (fault,) = parse_contract(f"goal: look\n{text}")
    assert cause in fault and contract_data(contract) == {"goal": "look"}


def test_names_are_spelt_one_way():
    assert {normal_name(each) for each in ("movieIDs", "movie-id", "MovieId", "MOVIES_ID")} == {"movie_id"}
    assert normal_name("HTTPStatus companies addresses branches URIs") == "http_status_company_address_branch_uri"
