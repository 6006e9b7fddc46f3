"""The facts that a library's files state: here those of skills and their contracts, and the rest from their modules."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from hashlib import blake2b

from skilllog.dsl import Location, Row

from ..graph import SkillGraph
from ..repository import Contract, Entry, Skill, SlotDetail, normal_form, single_spaced
from .bundle_facts import BundleFacts
from .catalogue_facts import CatalogueFacts
from .client_facts import ClientFacts
from .inputs import BulkInput, Input, Lines, PerDocument, PerSkill, SourcedRows
from .part_facts import PartFacts
from .portability_facts import PortabilityFacts
from .reading_facts import reading_inputs
from .reference_facts import reference_inputs
from .similarity_facts import similarity_inputs
from .text_facts import text_inputs


def file_inputs(graph: SkillGraph) -> dict[str, Input]:
    def unresolved(skill: Skill) -> Lines:
        for edge, candidates in graph.unresolved.get(skill.id, ()):
            yield (edge.type, edge.written, float(edge.line), float(len(candidates))), edge.line

    return {
        **PartFacts.inputs(graph),
        **text_inputs(graph),
        **reference_inputs(graph),
        **similarity_inputs(graph),
        **ClientFacts.inputs(graph),
        **CatalogueFacts.inputs(graph),
        **BundleFacts.inputs(graph),
        **PortabilityFacts.inputs(graph),
        **_contract_inputs(graph),
        **reading_inputs(graph),
        "skill": PerSkill(graph, lambda skill: [((), 1)]),
        "name": PerSkill(graph, lambda skill: [((skill.name,), _line_of(skill, "name"))]),
        "description": PerSkill(graph, _description),
        "path": PerSkill(graph, lambda skill: [((skill.path,), 1)]),
        "file": PerSkill(graph, lambda skill: [((graph.file_fact(skill.root, skill.file),), 1)]),
        "plugin": PerSkill(graph, lambda skill: [((skill.plugin,), 1)] if skill.plugin else ()),
        "field": PerSkill(graph, lambda skill: (((key, value), line) for key, value, line in skill.fields)),
        "field_line": PerSkill(graph, _field_lines),
        "body": PerSkill(graph, lambda skill: [((skill.body,), skill.body_line)]),
        "declared_edge": PerSkill(graph, lambda skill: [(edge[1:], line) for edge, line in graph.declared_by(skill)]),
        "unresolved_edge": PerSkill(graph, unresolved),
        "version": PerSkill(
            graph, lambda skill: [((each,), skill.body_line) for each in graph.amended.versions(skill)]
        ),
        "body_section": PerDocument(
            graph, lambda: graph.skills, partial(_sections, graph), lambda: graph.scanner.scan_all(whole=False)
        ),
    }


def _line_of(skill: Skill, key: str) -> int:
    return next((field.line for field in skill.fields if field.key == key), 1)


def _description(skill: Skill) -> Lines:
    return [((skill.description,), _line_of(skill, "description"))] if skill.description else ()


def _field_lines(skill: Skill) -> Lines:
    first = {field.key: field.line for field in reversed(skill.fields)}
    return (((key, float(line)), line) for key, line in first.items())


def _sections(graph: SkillGraph, skill: Skill) -> Lines:
    """The title and line of each section of a body. A heading with nothing under it is no section."""
    headings = graph.scanner.scan(skill).headings
    # The title of the whole skill says what it does, as in "Data validation".
    sections = headings[1:] if headings and headings[0].level == 1 else headings
    lines = {each.title.lower(): each.line for each in reversed(sections) if not each.is_empty}
    return (((title,), line) for title, line in reversed(lines.items()))


def _contract_inputs(graph: SkillGraph) -> dict[str, Input]:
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
