"""The facts that contracts state."""

from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b

from skilllog.dsl import Location, Row

from ..graph import SkillGraph
from ..repository import Contract, Entry, SlotDetail, normal_form, single_spaced
from .inputs import BulkInput, Input, Lines, PerSkill, SourcedRows


def contract_inputs(graph: SkillGraph) -> dict[str, Input]:
    def in_contract(stated: Callable[[Contract], Lines]) -> PerSkill:
        return PerSkill(graph, lambda skill: stated(skill.contract) if skill.contract else (), in_contract=True)

    def per_slot(stated: Callable[[SlotDetail], Iterable[Row]]) -> PerSkill:
        def rows(contract: Contract) -> Lines:
            return (((each.side, each.slot, *row), each.line) for each in contract.details for row in stated(each))

        return in_contract(rows)

    def per_input(stated: Callable[[SlotDetail], Iterable[Row]]) -> PerSkill:
        def rows(contract: Contract) -> Lines:
            inputs = (each for each in contract.details if each.side == "inputs")
            return (((each.slot, *row), each.line) for each in inputs for row in stated(each))

        return in_contract(rows)

    return {
        "contract_key": in_contract(_known_keys),
        "goal": in_contract(lambda contract: [((contract.goal,), contract.key_lines["goal"])] if contract.goal else ()),
        "declared_input": in_contract(lambda contract: _typed_slots(contract, "inputs")),
        "declared_output": in_contract(lambda contract: _typed_slots(contract, "outputs")),
        "parameter": in_contract(lambda contract: _entries(contract.params)),
        "precondition": in_contract(lambda contract: _entries(contract.requires)),
        "adds": in_contract(lambda contract: _entries(contract.adds)),
        "removes": in_contract(lambda contract: _entries(contract.removes)),
        "validator": in_contract(lambda contract: _entries(contract.validators)),
        "failure_mode": in_contract(lambda contract: _entries(contract.failure_modes)),
        "operation": BulkInput(lambda: _operations(graph)),
        "declared_effect": in_contract(
            lambda contract: [((contract.effect,), contract.key_lines["effect"])] if contract.effect else ()
        ),
        "wanted_name": in_contract(lambda contract: _entries(contract.wants)),
        "untyped_slot": per_slot(lambda slot: () if slot.is_typed else [(slot.json or "string",)]),
        "slot_description": per_slot(lambda slot: _present(slot.description)),
        "list_slot": per_slot(lambda slot: [()] if slot.list else ()),
        "slot_schema": per_slot(lambda slot: _present(*slot.of)),
        "slot_beside": per_slot(lambda slot: _present(*slot.beside)),
        "normal_form": BulkInput(lambda: _normal_forms(graph)),
        "slot_link": per_slot(lambda slot: _present(*slot.links)),
        "optional_input": per_input(lambda slot: [()] if slot.optional or _present(slot.default, slot.value) else ()),
        "input_default": per_input(lambda slot: _present(slot.default)),
        "input_value": per_input(lambda slot: _present(slot.value)),
        "input_choice": per_input(lambda slot: _present(*slot.enum)),
    }


def _present(*values: str | None) -> list[Row]:
    return [(value,) for value in values if value is not None]


def _normal_forms(graph: SkillGraph) -> SourcedRows:
    texts: set[str] = set()
    for skill in graph.skills.values():
        if skill.contract and skill.contract.details:
            texts |= {skill.name, *(field.value for field in skill.fields if field.key == "metadata.operation")}
            for each in skill.contract.details:
                texts.update(() if each.is_typed else (each.slot, each.description or "", *each.of))
    return (((text, normal_form(text)), "spelling") for text in texts)


def _known_keys(contract: Contract) -> Lines:
    return (((key,), line) for key, line in contract.key_lines.items() if getattr(contract, key) is not None)


def _typed_slots(contract: Contract, side: str) -> Lines:
    untyped = {each.slot for each in contract.details if each.side == side and not each.is_typed}
    slots = contract.inputs if side == "inputs" else contract.outputs
    return (((slot.name, slot.type, slot.format), slot.line) for slot in slots or () if slot.name not in untyped)


def _entries(entries: Iterable[Entry] | None) -> Lines:
    return (((entry.text,), entry.line) for entry in entries or ())


def _operations(graph: SkillGraph) -> Iterator[tuple[Row, Location]]:
    for skill in graph.skills.values():
        if skill.contract and (steps := skill.contract.operation):
            text = "; ".join(" ".join(step.words) for step in steps)
            yield (skill.id, text), graph.location(skill, steps[0].line, skill.contract.file)
        elif words := single_spaced(skill.body):
            digest = blake2b(words.encode(), digest_size=12).hexdigest()
            yield (skill.id, f"body {digest}"), graph.location(skill, skill.body_line)
